"""Statistics of images in memory, from the same C++ code as a scan's."""

import functools
import importlib
import itertools
import json
import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from . import _items
from ._arrays import is_dataset
from ._block_server import BlockServer
from ._errors import BinaryNotFoundError, Call
from ._manifest import ManifestFile
from ._options import normalized
from ._process import Output
from ._progress import ProgressLine
from ._result import Result, result_of

# Encoded and Pillow images are counted this many at a time, on all cores.
_PICTURES_AT_ONCE = 64


def _core() -> Any:
    try:
        return importlib.import_module(f"{__package__}._core")
    except ModuleNotFoundError as error:
        raise BinaryNotFoundError(
            "data in memory needs the whole of pixstat, and this is only its Python package; "
            "on Linux, run this in its source folder: pip install ."
        ) from error


class Accumulator:
    """Gathers exact statistics batch by batch.

        accumulator = pixstat.Accumulator()
        for batch, _ in loader:
            accumulator.update(batch)
        accumulator.result().mean

    The options are those of `pixstat.scan`, except `sample` and `foreground`, which read their data twice. It can
    be pickled, and used from several threads.
    """

    def __init__(self, axes: str | None = None, **options: object) -> None:
        self._options = normalized({"axes": axes, **options})
        self._manifest = ManifestFile.taken_from(settings := dict(self._options))
        self._sums = _core().Accumulator(json.dumps(settings | {"manifest": self._manifest is not None}))
        self._blends = "blend" in self._options
        self._batches = itertools.count()

    def update(self, batch: Any, mask: Any = None) -> "Accumulator":
        """Adds an array, a tensor, a Pillow image or encoded bytes, or a list of them. Of a loader's pair of images
        and labels, it adds the images.

        After an error, nothing is added. Only the pixels where `mask` is not 0 count.
        It has the batch's shape without the channels, or is H x W.
        """
        name = f"batch {next(self._batches)}"
        batch = batch[0] if _items.is_labelled_batch(batch) else batch
        if isinstance(batch, (list, tuple)):
            masks = mask if isinstance(mask, (list, tuple)) else [mask] * len(batch)
            pairs = enumerate(zip(batch, masks, strict=True))
            items = [_items.item_of(each, f"item {i} of {name}", own, self._blends) for i, (each, own) in pairs]
        else:
            items = [_items.item_of(batch, name, mask, self._blends)]
        return self._add(items)

    def update_files(self, files: Mapping[str, bytes]) -> "Accumulator":
        """Adds files of any format by their paths. They count as those of a folder would."""
        return self._add([_items.Item(path, bytes(content), None, is_file=True) for path, content in files.items()])

    def _add(self, items: list[_items.Item]) -> "Accumulator":
        with Call("pixstat.Accumulator", (), self._options):
            self._count(items)
        return self

    def _count(self, items: list[_items.Item], on_progress: Callable[[float], None] = lambda share: None) -> None:
        if not (arrays := [blocks for item in items for blocks in item.blocks()]):
            self._sums.add(items)
            return
        samples = max(sum(math.prod(array.shape) for array in arrays), 1)
        count = functools.partial(self._sums.add, items)
        BlockServer(arrays).serve(count, lambda: on_progress(sum(array.samples_read for array in arrays) / samples))

    def merge(self, other: "Accumulator") -> "Accumulator":
        """Adds all that `other` has counted, and leaves that as it is."""
        self._sums.merge(other._sums)
        return self

    @property
    def images(self) -> int:
        """How many it has counted."""
        return int(self._sums.images())

    def result(self, *, quiet: bool = False) -> Result:
        """The statistics so far. More can be added afterwards."""
        result = result_of(Output(json.loads(self._sums.result())), quiet, Call(options=self._options))
        if self._manifest:
            self._sums.save_manifest(self._manifest.path)
            result._read_manifest = self._manifest.read
        return result

    def __getstate__(self) -> dict[str, Any]:
        return {"options": self._options, "document": self._sums.save()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Accumulator.__init__(self, **state["options"])
        self._sums.restore(state["document"])

    def __repr__(self) -> str:
        return f"<pixstat.Accumulator of {self.images:,} images>"


def scan_rows(rows: Iterator[Any], count: int | None, progress: bool | None, options: dict[str, Any]) -> Accumulator:
    """`key` names the variables of an xarray Dataset, and picks from any other row."""
    first, rows = _items.peeked(rows)
    key = None if any(map(is_dataset, first)) else options.get("key")
    accumulator = Accumulator(**(options if key is None else options | {"key": None}))
    with_columns = bool(options.get("where")) or isinstance(options.get("group_by"), str)
    waiting: list[_items.Item] = []
    with ProgressLine(progress) as line:
        for index, row in enumerate(rows):
            waiting += _items.items_in(row, key, f"item {index}", accumulator._blends, with_columns)
            # An array cannot wait, since a generator may fill the same one again.
            has_array = any(not item.is_picture and not isinstance(item.data, bytes) for item in waiting[-1:])
            if has_array or len(waiting) >= _PICTURES_AT_ONCE:
                accumulator._count(waiting, lambda share: line.advance((index + share) / count if count else None))
                waiting = []
                if line.is_on:
                    line.count(accumulator.images, (index + 1) / count if count else None)
        accumulator._count(waiting)
    return accumulator
