"""Turns Python values into those of a JSON request. The program or the server validates them."""

import math
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import PurePath
from typing import Any, Union

Source = Union[str, "os.PathLike[str]"]
Sources = Union[Source, Iterable[Source]]
Options = dict[str, Any]
Splits = Union[str, Iterable[str]]
"""`train`, `val`, `test`, several of them, or `all`."""


def _name_of(path: Source | bytes) -> str:
    if not isinstance(path, PurePath):
        return os.fsdecode(path)
    # A server needs forward slashes, also from Windows. pathlib has made one slash of an address's two.
    return re.sub(r"^((?:https?|s3|hf):/)(?!/)", r"\1/", path.as_posix())


def source_names(sources: Sources) -> list[str]:
    return list(map(_name_of, [sources] if isinstance(sources, (str, bytes, os.PathLike)) else sources))


def file_name(path: Source) -> str:
    """The program must not take it for standard input or output."""
    name = _name_of(path)
    return "./-" if name == "-" else name


def normalized(options: Mapping[str, object]) -> Options:
    """Drops the options that are None."""
    return {name: _plain(value) for name, value in options.items() if value is not None}


def _plain(value: object) -> object:
    if hasattr(value, "tolist"):  # NumPy's and PyTorch's numbers and arrays.
        value = value.tolist()
    if isinstance(value, (str, bytes, os.PathLike)):
        return _name_of(value)
    if isinstance(value, Iterable):
        return list(map(_plain, value))
    if isinstance(value, float) and math.isfinite(value):
        return int(value) if value.is_integer() and abs(value) < 2**64 else value  # As in sample=1e4.
    return value if isinstance(value, int) else str(value)
