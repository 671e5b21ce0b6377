"""Finds the images in what a program has in memory. It imports no library that the program has not."""

import datetime
import itertools
import numbers
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from typing import Any, NamedTuple

from ._arrays import as_array, is_array, is_chunked, is_dataset, is_masked
from ._blocks import Blocks
from ._errors import DataError, UsageError
from ._variables import blocks_of

Key = str | int | Sequence[str] | None

_USUAL_KEYS = ("image", "img", "pixel_values", "images", "jpg", "png")
# By Pillow's mode: the one to convert it to, its struct code and its channels.
_PILLOW_LAYOUTS = {"1": ("L", "B", 1), "L": ("L", "B", 1), "LA": ("L", "B", 1), "I": ("I", "i", 1), "F": ("F", "f", 1)}


class Item(NamedTuple):
    """As the extension module takes it. What is read a block at a time is a list of Blocks, in `data` or `mask`."""

    name: str
    data: Any
    mask: Any = None
    is_picture: bool = False
    is_file: bool = False
    is_dataset: bool = False
    columns: dict[str, str] = {}

    def blocks(self) -> list[Blocks]:
        return [each for part in (self.data, self.mask) if isinstance(part, list) for each in part]


def is_path(value: object) -> bool:
    """Encoded images have NUL bytes, and paths cannot."""
    return isinstance(value, (str, os.PathLike)) or (isinstance(value, bytes) and b"\0" not in value)


def _is_pillow(value: object) -> bool:
    return hasattr(value, "getbands") and hasattr(value, "tobytes")


def is_image(value: object) -> bool:
    if is_dataset(value):
        return True
    is_cell = isinstance(value, Mapping) and value.keys() == {"bytes", "path"}  # Hugging Face's, not decoded.
    return is_cell or is_array(value) or _is_pillow(value) or isinstance(value, (bytes, bytearray))


def _pillow_pixels(image: Any, keeps_alpha: bool = False) -> memoryview:
    mode, code, channels = _PILLOW_LAYOUTS.get(image.mode, ("RGB", "B", 3))
    if keeps_alpha and code == "B" and (image.mode.endswith(("A", "a", "P")) or "transparency" in image.info):
        mode, channels = mode + "A", channels + 1
    if image.mode.startswith("I;16"):
        content, code, channels = image.tobytes("raw", "I;16N" if image.mode != "I;16" else "I;16"), "H", 1
    else:
        content = (image if image.mode == mode else image.convert(mode)).tobytes()
    return memoryview(content).cast(code, (image.height, image.width, channels))


def _mask_of(mask: Any, name: str) -> Any:
    if _is_pillow(mask):
        if mask.mode in ("P", "PA"):  # Its indices are the labels, whatever colours they have.
            return memoryview(mask.getchannel(0).tobytes()).cast("B", (mask.height, mask.width))
        pixels: Any = _pillow_pixels(mask)
        return pixels.cast("B").cast(pixels.format, pixels.shape[:2]) if pixels.shape[2] == 1 else pixels
    if is_chunked(mask) and len(mask.shape) > 2:
        return blocks_of(mask, f"the mask of {name}")[:1]
    if mask is not None and not is_array(mask):
        raise DataError(f"the mask of {name} is a {type(mask).__name__}, and not an array or a Pillow image")
    return as_array(mask)


def item_of(value: Any, name: str, mask: Any = None, keeps_alpha: bool = False) -> Item:
    mask = _mask_of(mask, name)
    if is_dataset(value) or is_chunked(value):
        return Item(name, blocks_of(value, name), mask, is_dataset=is_dataset(value))
    if isinstance(value, Mapping) and is_image(value):
        if value["bytes"] is None:
            with open(value["path"], "rb") as file:
                return Item(name, file.read(), mask)
        value = value["bytes"]
    if isinstance(value, (bytes, bytearray)):
        return Item(name, bytes(value), mask)
    if _is_pillow(value):
        return Item(name, _pillow_pixels(value, keeps_alpha), mask, True)
    if not is_array(value):
        raise DataError(f"{name} is a {type(value).__name__}, and not an array, a Pillow image or encoded bytes")
    if is_masked(value):
        raise DataError(f"{name} is a masked array; give its data, and a mask that is true where pixels count")
    return Item(name, as_array(value), mask)


def _has_pixels(value: object) -> bool:
    """Labels are numbers, or arrays of one axis."""
    if isinstance(value, list):
        return bool(value) and _has_pixels(value[0])
    return is_dataset(value) or (is_image(value) and len(getattr(value, "shape", "HW")) >= 2)


def _shape(value: Any) -> list[int]:
    return [len(value)] if isinstance(value, (list, tuple)) else list(getattr(value, "shape", []))


def is_labelled_batch(value: object) -> bool:
    """As a DataLoader gives it: the images, and then a label or a name for each."""
    if not isinstance(value, (list, tuple)) or len(value) < 2 or len(_shape(value[0])) < 3:
        return False
    return all(_shape(each) == _shape(value[0])[:1] and not _has_pixels(each) for each in value[1:])


def _picked(row: Any, key: Any, name: str) -> Any:
    if isinstance(key, (list, tuple)):
        if len(key) > 1:
            raise UsageError(f"key takes one image from {name}, and not {len(key)}; scan one at a time")
        key = key[0] if key else None
    if key is not None and not (is_chunked(row) and key == getattr(row, "name", None)):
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


def _columns(row: Any) -> dict[str, str]:
    """The numbers, times and text in a dict, as a CSV file would have them."""
    columns = {}
    for name, value in row.items() if isinstance(row, Mapping) and not is_dataset(row) else ():
        value = value.item() if getattr(value, "shape", None) == () else value
        if value is None or isinstance(value, (str, numbers.Real, datetime.date)):
            columns[str(name)] = "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
    return columns


def items_in(row: Any, key: Key, name: str, keeps_alpha: bool, with_columns: bool = False) -> list[Item]:
    value = _picked(row, key, name)
    if isinstance(value, (list, tuple)):  # A batch of images of several sizes.
        items = [item_of(each, f"image {index} of {name}", None, keeps_alpha) for index, each in enumerate(value)]
    else:
        items = [item_of(value, name, None, keeps_alpha)]
    return [item._replace(columns=_columns(row)) for item in items] if with_columns else items


def _is_one_item(data: Any) -> bool:
    """Otherwise it has rows, as the strings of NumPy, pandas and h5py do."""
    has_rows = getattr(getattr(data, "dtype", None), "kind", "") in ("U", "S", "O", "T")
    return is_path(data) or is_labelled_batch(data) or (is_image(data) and not has_rows)


def rows_of(data: Any) -> tuple[Iterator[Any], int | None]:
    """With their number, if that is known."""
    if _is_one_item(data):
        return iter([data]), 1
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
