"""C libraries that write the tests' files, or give their expected values."""

import ctypes
import ctypes.util
import os
import sys
from pathlib import Path


def c_library(name):
    """conda-forge's, where the build takes its libraries from there."""
    if "PIXSTAT_CONDA" not in os.environ:
        return ctypes.CDLL(ctypes.util.find_library(name))
    paths = [Path(prefix, f"lib/lib{name}.so") for prefix in (os.environ["PIXSTAT_CONDA"], sys.prefix)]
    return ctypes.CDLL(next(filter(Path.exists, paths)))
