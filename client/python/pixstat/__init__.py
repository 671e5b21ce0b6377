"""The exact mean and standard deviation of each channel of an image dataset.

    stats = pixstat.scan("data/train", resize=256, crop=224)
    stats.mean, stats.std

`scan` takes files or data in memory, and `Accumulator` takes batches as they come. `Client` asks a server, and
`dask.scan` uses a cluster.
"""

from . import dask
from . import torch as torch  # noqa: F401 - not in __all__, where it would replace PyTorch's name.
from ._accumulator import Accumulator
from ._client import Client
from ._documents import compare, load, merge
from ._errors import (
    Advice,
    BinaryNotFoundError,
    DataError,
    PixstatError,
    PixstatWarning,
    ScanError,
    ServerError,
    UsageError,
)
from ._local import clean, ls, scan
from ._manifest import read_manifest
from ._parquet import scan_parquet
from ._releases import Finding, Verdict, attach, bake, inspect, verify
from ._result import Result, export, save
from ._saved import SavedResult, Version
from ._series import LabelClass, ListedInput, Listing, Series, Variable
from ._watches import Watch

__version__ = "0.2.0"
__all__ = [
    "Accumulator",
    "Advice",
    "BinaryNotFoundError",
    "Client",
    "DataError",
    "Finding",
    "LabelClass",
    "ListedInput",
    "Listing",
    "PixstatError",
    "PixstatWarning",
    "Result",
    "SavedResult",
    "ScanError",
    "Series",
    "ServerError",
    "UsageError",
    "Variable",
    "Verdict",
    "Version",
    "Watch",
    "attach",
    "bake",
    "clean",
    "compare",
    "dask",
    "export",
    "inspect",
    "load",
    "ls",
    "merge",
    "read_manifest",
    "save",
    "scan",
    "scan_parquet",
    "verify",
]
