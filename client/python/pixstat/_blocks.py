"""Reads an array a block at a time. The extension module asks for the blocks as it does for the chunks of a file."""

import bisect
import importlib
import itertools
import math
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ._arrays import as_array, is_masked
from ._errors import DataError

# Small chunks are read together, since each call into their library takes up to milliseconds.
_WANTED_BLOCK_BYTES = 4 << 20
# A chunk of whole images that is larger is handed over in slices, and so is not in memory twice.
_MAX_BLOCK_BYTES = 256 << 20
# Pieces that wait for a block which a condition has left out must not pile up.
_MAX_WAITING_BYTES = 1 << 30

Region = tuple[slice, ...]


@dataclass
class _Piece:
    """Whole chunks that are read at once. Where they are no block, they are kept until all their samples have gone."""

    untaken: int
    lock: threading.Lock = field(default_factory=threading.Lock)
    samples: Any = None


def _chunk_sizes(array: Any) -> list[Sequence[int]]:
    """For each axis, those of all its chunks. Samples that are stored in no chunks can be cut anywhere."""
    chunks = array.chunks
    if chunks is None and hasattr(array, "encoding"):  # xarray without Dask knows the chunks of its file.
        chunks = [array.encoding.get("preferred_chunks", {}).get(name, 1) for name in array.dims]
    return [sizes if isinstance(sizes, Sequence) else [sizes] for sizes in chunks or [1] * len(array.shape)]


def _block_shape(shape: Sequence[int], chunk: Sequence[int], sample_bytes: int) -> list[int]:
    block = [max(min(sizes), 1) for sizes in zip(shape, chunk)]
    if math.prod(block) * sample_bytes > _MAX_BLOCK_BYTES and block[-2:] == list(shape[-2:]):
        block = [1] * len(block)
    for axis in reversed(range(len(block))):
        times = max(_WANTED_BLOCK_BYTES // (math.prod(block) * sample_bytes), 1)
        block[axis] = min(block[axis] * times, max(shape[axis], 1))
    return block


def _borders(size: int, chunks: Sequence[int], block: int) -> Sequence[int]:
    """Of the pieces along one axis: those of the chunks that come closest to a block's."""
    if len(chunks) == 1:
        return range(0, size + (step := max(chunks[0], block)), step)
    borders = [0]
    for start, end in itertools.pairwise(itertools.accumulate(chunks, initial=0)):
        if end - borders[-1] > block and start > borders[-1]:
            borders.append(start)
    return [*borders, size]


def _within(part: Region, whole: Region) -> Region:
    return tuple(slice(own.start - outer.start, own.stop - outer.start) for own, outer in zip(part, whole))


def _size(region: Region) -> int:
    return math.prod(int(span.stop - span.start) for span in region)


class Blocks:
    """An array as a grid of blocks of one shape. Each of its own chunks is read once, even if they differ in size."""

    def __init__(
        self, array: Any, label: str, name: str = "", dimensions: Sequence[str] = (), texts: Mapping[str, str] = {}
    ) -> None:
        if any(map(math.isnan, array.shape)):
            raise DataError(f"{label} has a shape that is not known; call its compute_chunk_sizes() first")
        self.name, self.dimensions, self.texts = name, list(dimensions), dict(texts)
        self.shape = list(map(int, array.shape))
        self._numpy = importlib.import_module("numpy")  # The array's library has imported it.
        self.dtype = array.dtype if isinstance(array.dtype, self._numpy.dtype) else self._numpy.dtype(object)
        chunks = _chunk_sizes(array) if hasattr(array, "chunks") else [[1]] * len(self.shape)
        self.block_shape = _block_shape(self.shape, [max(sizes) for sizes in chunks], max(self.dtype.itemsize, 1))
        self._borders = list(map(_borders, self.shape, chunks, self.block_shape))
        self._array, self._label = array, label
        self._pieces: dict[tuple[int, ...], _Piece] = {}
        self._lock = threading.Lock()
        self.samples_read = 0
        # Dask and Zarr read side by side. h5py may be locked by the thread that called, and others are not known.
        is_computed = hasattr(array, "__dask_graph__") and array.__dask_graph__() is not None
        self.is_thread_safe = is_computed or hasattr(array, "store") or isinstance(array, self._numpy.ndarray)
        self.call: Callable[[Callable[[], Any]], Any] = lambda work: work()

    def read(self, cell: Sequence[int]) -> Any:
        """The bytes of the block at this position, with padding past the array's end."""
        starts = [index * step for index, step in zip(cell, self.block_shape)]
        region = tuple(slice(at, min(at + step, size)) for at, step, size in zip(starts, self.block_shape, self.shape))
        spans = [
            range(bisect.bisect_right(borders, span.start) - 1, bisect.bisect_left(borders, span.stop))
            for borders, span in zip(self._borders, region)
        ]
        parts = [self._take(index, region) for index in itertools.product(*spans)]
        block = parts[0][1]
        if list(block.shape) != self.block_shape:
            block = self._numpy.zeros(self.block_shape, self.dtype)
            for place, samples in parts:
                block[_within(place, region)] = samples
        return self._numpy.ascontiguousarray(block).reshape(-1).view("u1")

    def _take(self, index: tuple[int, ...], wanted: Region) -> tuple[Region, Any]:
        """What this piece has of a region, and where that lies."""
        whole = tuple(slice(at[i], min(at[i + 1], size)) for at, i, size in zip(self._borders, index, self.shape))
        part = tuple(slice(max(a.start, b.start), min(a.stop, b.stop)) for a, b in zip(whole, wanted))
        with self._lock:
            piece = self._pieces.pop(index, None) or _Piece(_size(whole))
            piece.untaken -= _size(part)
            self.samples_read += _size(part)
            if piece.untaken > 0:
                while (len(self._pieces) - 1) * _size(whole) * self.dtype.itemsize > _MAX_WAITING_BYTES:
                    del self._pieces[next(iter(self._pieces))]
                self._pieces[index] = piece
        with piece.lock:
            if piece.samples is None:
                piece.samples = self.call(lambda: self._fetch(whole))
        return part, piece.samples[(*_within(part, whole), ...)]

    def _fetch(self, region: Region) -> Any:
        samples = as_array(self._array[region])
        if is_masked(samples) and samples.mask.any():
            raise DataError(f"{self._label} is a masked array; fill it with NaN, or with the value of nodata")
        samples = self._numpy.asarray(samples)
        shape = tuple(span.stop - span.start for span in region)
        if samples.shape != shape or not self._numpy.can_cast(samples.dtype, self.dtype):
            raise DataError(
                f"{self._label} gave {samples.dtype} of the shape {samples.shape}, but promised {self.dtype} of {shape}"
            )
        return samples.astype(self.dtype, copy=False)
