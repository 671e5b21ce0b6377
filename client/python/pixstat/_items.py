"""Finds the images in what a program has in memory. It imports no library that the program has not."""

import itertools
import os
from collections.abc import Iterable, Iterator, Mapping, Sized
from typing import Any, NamedTuple

from ._errors import DataError, UsageError

Key = str | int | None

_USUAL_KEYS = ("image", "img", "pixel_values", "images", "jpg", "png")
# By Pillow's mode: the one to convert it to, its struct code and its channels.
_PILLOW_LAYOUTS = {"1": ("L", "B", 1), "L": ("L", "B", 1), "LA": ("L", "B", 1), "I": ("I", "i", 1), "F": ("F", "f", 1)}


class Item(NamedTuple):
    """As the extension module takes it."""

    name: str
    data: Any
    mask: Any = None
    is_picture: bool = False
    is_file: bool = False


def is_array(value: object) -> bool:
    return hasattr(value, "__dlpack__") or hasattr(value, "__array_interface__") or isinstance(value, memoryview)


def is_path(value: object) -> bool:
    """Encoded images have NUL bytes, and paths cannot."""
    return isinstance(value, (str, os.PathLike)) or (isinstance(value, bytes) and b"\0" not in value)


def _is_pillow(value: object) -> bool:
    return hasattr(value, "getbands") and hasattr(value, "tobytes")


def is_image(value: object) -> bool:
    is_cell = isinstance(value, Mapping) and value.keys() == {"bytes", "path"}  # Hugging Face's, not decoded.
    return is_cell or is_array(value) or _is_pillow(value) or isinstance(value, (bytes, bytearray))


def as_array(value: Any) -> Any:
    """The same memory, unless it is on a GPU or in a form that the module does not read."""
    if hasattr(value, "detach"):
        value = value.detach().cpu()
        return value.float() if str(value.dtype) == "torch.bfloat16" else value
    if hasattr(value, "flags") and hasattr(value, "dtype"):
        if not value.dtype.isnative or not value.flags.aligned or any(stride < 0 for stride in value.strides):
            return value.astype(value.dtype.newbyteorder("="), order="C")
    return value


def _pillow_pixels(image: Any, keeps_alpha: bool = False) -> memoryview:
    mode, code, channels = _PILLOW_LAYOUTS.get(image.mode, ("RGB", "B", 3))
    if keeps_alpha and code == "B" and (image.mode.endswith(("A", "a", "P")) or "transparency" in image.info):
        mode, channels = mode + "A", channels + 1
    if image.mode.startswith("I;16"):
        content, code, channels = image.tobytes("raw", "I;16N" if image.mode != "I;16" else "I;16"), "H", 1
    else:
        content = (image if image.mode == mode else image.convert(mode)).tobytes()
    return memoryview(content).cast(code, (image.height, image.width, channels))


def item_of(value: Any, name: str, mask: Any = None, keeps_alpha: bool = False) -> Item:
    if isinstance(value, Mapping) and is_image(value):
        if value["bytes"] is None:
            with open(value["path"], "rb") as file:
                return Item(name, file.read(), mask)
        value = value["bytes"]
    mask = None if mask is None else _pillow_pixels(mask) if _is_pillow(mask) else as_array(mask)
    if isinstance(value, (bytes, bytearray)):
        return Item(name, bytes(value), mask)
    if _is_pillow(value):
        return Item(name, _pillow_pixels(value, keeps_alpha), mask, True)
    if not is_array(value):
        raise DataError(f"{name} is a {type(value).__name__}, and not an array, a Pillow image or encoded bytes")
    if hasattr(value, "mask") and hasattr(value, "filled"):
        raise DataError(f"{name} is a masked array; give its data, and a mask that is true where pixels count")
    return Item(name, as_array(value), mask)


def _has_pixels(value: object) -> bool:
    """Labels are numbers, or arrays of one axis."""
    if isinstance(value, list):
        return bool(value) and _has_pixels(value[0])
    return is_image(value) and len(getattr(value, "shape", "HW")) >= 2


def _picked(row: Any, key: Any, name: str) -> Any:
    if key is not None:
        try:
            return row[key] if isinstance(row, (Mapping, tuple, list)) else getattr(row, str(key))
        except (LookupError, TypeError, AttributeError):
            raise DataError(f"{name} has no key {key!r}") from None
    if is_image(row) or not isinstance(row, (Mapping, tuple, list)):
        return row
    fields = row if isinstance(row, Mapping) else dict(enumerate(row))
    keys = [each for each, value in fields.items() if _has_pixels(value)]
    usual = [each for each in keys if each in _USUAL_KEYS]
    if len(keys) == 1 or len(usual) == 1:
        return fields[(usual or keys)[0]]
    if not keys:
        raise DataError(f"{name} holds no image")
    raise UsageError(f"{name} holds several images; choose one with {' or '.join(f'key={k!r}' for k in keys[:6])}")


def items_in(row: Any, key: Key, name: str, keeps_alpha: bool) -> list[Item]:
    value = _picked(row, key, name)
    if isinstance(value, (list, tuple)):  # A batch of images of several sizes.
        return [item_of(each, f"image {index} of {name}", None, keeps_alpha) for index, each in enumerate(value)]
    return [item_of(value, name, None, keeps_alpha)]


def rows_of(data: Any) -> tuple[Iterator[Any], int | None]:
    """With their number, if that is known."""
    try:
        count = len(data) if isinstance(data, Sized) else None
    except TypeError:  # A DataLoader of a stream.
        count = None
    if isinstance(data, Mapping):
        raise UsageError(f"cannot scan a dict; give one of its values, such as a split: {', '.join(map(repr, data))}")
    if isinstance(data, Iterable):
        return iter(data), count
    if count is not None and hasattr(data, "__getitem__"):  # It need not raise IndexError at its end.
        return (data[index] for index in range(count)), count
    raise UsageError(f"cannot scan a {type(data).__name__}; give paths, an array, a dataset or an iterable of images")


def peeked(rows: Iterator[Any]) -> tuple[list[Any], Iterator[Any]]:
    """A list with the first, if there is one, and all of them."""
    first = list(itertools.islice(rows, 1))
    return first, itertools.chain(first, rows)
