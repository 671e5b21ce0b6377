"""Turns Python values into those of a JSON request. The program or the server validates them."""

import math
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any, Union

from ._errors import UsageError

Source = Union[str, "os.PathLike[str]"]
Sources = Union[Source, Iterable[Source]]
Options = dict[str, Any]
Splits = Union[str, Iterable[str]]
"""`train`, `val`, `test`, several of them, or `all`."""


def source_names(sources: Sources) -> list[str]:
    return list(map(os.fsdecode, [sources] if isinstance(sources, (str, bytes, os.PathLike)) else sources))


def file_name(path: Source) -> str:
    """The program must not take it for standard input or output."""
    name = os.fsdecode(path)
    if isinstance(path, os.PathLike):  # pathlib has made one slash of a URL's two.
        name = re.sub(r"^(https?:/)(?!/)", r"\1/", name)
    return "./-" if name == "-" else name


def only_key(key: Any, place: str) -> Any:
    """Where one image is taken from each row, a list may name only one."""
    if not isinstance(key, (list, tuple)):
        return key
    if len(key) > 1:
        raise UsageError(f"key takes one image from {place}, and not {len(key)}; scan one at a time")
    return key[0] if key else None


def normalized(options: Mapping[str, object]) -> Options:
    """Drops the options that are None."""
    return {name: _plain(value) for name, value in options.items() if value is not None}


def _plain(value: object) -> object:
    if hasattr(value, "tolist"):  # NumPy's and PyTorch's numbers and arrays.
        value = value.tolist()
    if isinstance(value, (str, bytes, os.PathLike)):
        return os.fsdecode(value)
    if isinstance(value, Iterable):
        return list(map(_plain, value))
    if isinstance(value, float) and math.isfinite(value):
        return int(value) if value.is_integer() and abs(value) < 2**64 else value  # As in sample=1e4.
    return value if isinstance(value, int) else str(value)
