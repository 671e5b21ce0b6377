"""The exact mean and standard deviation of each channel of an image dataset.

    stats = pixstat.scan("data/train", resize=256, crop=224)
    stats.mean, stats.std

`scan` and `scan_parquet` run the pixstat program here, `Client` asks a server, and `dask.scan` uses a cluster.
"""

from . import dask
from ._client import Client
from ._errors import BinaryNotFoundError, PixstatError, PixstatWarning, ScanError, ServerError, UsageError
from ._local import scan
from ._parquet import scan_parquet
from ._result import Result

__version__ = "0.1.0"
__all__ = [
    "BinaryNotFoundError",
    "Client",
    "PixstatError",
    "PixstatWarning",
    "Result",
    "ScanError",
    "ServerError",
    "UsageError",
    "dask",
    "scan",
    "scan_parquet",
]
