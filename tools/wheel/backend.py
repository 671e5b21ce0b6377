"""What pip calls to build pixstat. pip has not the C++ libraries, so `./run wheel` takes them from conda-forge."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

# From this version on, one wheel serves every Python.
STABLE_ABI_PYTHON = (3, 12)


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    # pip's isolation would hide the build environment's own packages.
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "PIP_"))}
    version = "{}.{}".format(*min(sys.version_info[:2], STABLE_ABI_PYTHON))
    printed = subprocess.check_output(["bash", "run", "wheel", version], env=environment, text=True)
    return Path(shutil.copy(printed.splitlines()[-1], wheel_directory)).name


class UnsupportedOperation(Exception):
    pass


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    raise UnsupportedOperation("pixstat is built from a checkout")
