"""The exact mean and standard deviation of each channel of an image dataset.

    stats = pixstat.scan("data/train", resize=256, crop=224)
    stats.mean, stats.std

`scan`, `scan_parquet` and `ls` run the pixstat program here, `Client` asks a server, and `dask.scan` uses a cluster.
"""

from . import dask
from ._client import Client
from ._errors import BinaryNotFoundError, PixstatError, PixstatWarning, ScanError, ServerError, UsageError
from ._local import ls, scan
from ._parquet import scan_parquet
from ._result import Result
from ._series import Listing, Series

__version__ = "0.1.0"
__all__ = [
    "BinaryNotFoundError",
    "Client",
    "Listing",
    "PixstatError",
    "PixstatWarning",
    "Result",
    "ScanError",
    "Series",
    "ServerError",
    "UsageError",
    "dask",
    "ls",
    "scan",
    "scan_parquet",
]
