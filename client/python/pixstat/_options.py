"""Turns Python values into the text that the program and the server take. The program or server validates it."""

import os
from collections.abc import Iterable, Mapping
from typing import Union

from ._errors import UsageError

Source = Union[str, "os.PathLike[str]"]
Sources = Union[Source, Iterable[Source]]
Options = dict[str, Union[bool, str, list[str]]]

REPEATABLE = ("include", "exclude", "quantiles", "group", "keep", "drop")
_COMMAND_LINE_ONLY = ("help", "json", "output", "server", "upload", "version")


def source_names(sources: Sources) -> list[str]:
    several = [sources] if isinstance(sources, (str, bytes, os.PathLike)) else sources
    return [_without_nul("a source", os.fsdecode(source)) for source in several]


def normalized(options: Mapping[str, object]) -> Options:
    """Drops the options that are None."""
    for name in options:
        if name in _COMMAND_LINE_ONLY:
            raise UsageError(f"{name} is an option of the command line only")
        if not name.isidentifier():
            raise UsageError(f"there is no option {name!r}; write names with underscores, as in group_by")
    return {name: _value(name, value) for name, value in options.items() if value is not None}


def _value(name: str, value: object) -> bool | str | list[str]:
    if hasattr(value, "tolist"):  # NumPy's and PyTorch's numbers and arrays.
        value = value.tolist()
    if isinstance(value, bool):
        return value
    if isinstance(value, (str, bytes, os.PathLike)) or not isinstance(value, Iterable):
        return _text(name, value)
    items = [_text(name, item) for item in value]
    if name in REPEATABLE:
        return items
    if name == "shard" and len(items) == 2:
        return "/".join(items)
    if name in ("mean", "std") or (name, len(items)) in (("clip", 2), ("nodata", 2), ("blend", 3)):
        return ",".join(items)
    if name == "shape":
        return "x".join(items)
    if name in ("resize", "crop") and len(items) == 2:
        return _square(name, *items)
    raise UsageError(f"{name} takes one value, not {value!r}; only options such as include take several")


def _square(name: str, first: str, second: str) -> str:
    if first != second:
        raise UsageError(
            f"{name}=({first}, {second}) is (height, width) to torchvision and (width, height) to Pillow; "
            f"write it as 'WxH': '{second}x{first}' for the former, '{first}x{second}' for the latter"
        )
    return f"{first}x{second}"


def _text(name: str, value: object) -> str:
    if isinstance(value, (str, bytes, os.PathLike)):
        return _without_nul(name, os.fsdecode(value))
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**64:
        return str(int(value))  # As in sample=1e4.
    return str(value)


def _without_nul(name: str, text: str) -> str:
    if "\0" in text:
        raise UsageError(f"{name} takes text without NUL, not {text!r}")
    return text
