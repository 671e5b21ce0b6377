"""The Normalization layer, and sums across torch.distributed. It imports PyTorch only when either is used."""

import contextlib
import importlib
from typing import TYPE_CHECKING, Any

from . import _items
from ._accumulator import Accumulator, scan_rows
from ._arrays import is_dataset
from ._local import scan
from ._result import Result

if TYPE_CHECKING:
    from ._adapting_layer import Normalization

__all__ = ["Normalization", "all_reduce"]


def __getattr__(name: str) -> Any:
    if name != "Normalization":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return importlib.import_module(f"{__package__}._adapting_layer").Normalization


def all_reduce(accumulator: Accumulator, group: Any = None) -> Accumulator:
    """Makes every rank's accumulator hold what all ranks have counted, and returns it. Every rank must call it, once.

    Without a process group, or on a rank outside `group`, it changes nothing. Under NCCL, each rank uses the GPU that
    it gave to `init_process_group` as `device_id`, or else to `torch.cuda.set_device`.
    """
    distributed = importlib.import_module("torch.distributed")
    if not (distributed.is_available() and distributed.is_initialized()) or distributed.get_rank(group) < 0:
        return accumulator
    parts: list[Any] = [None] * distributed.get_world_size(group)
    # Objects travel through the current GPU, which `device_id` does not set.
    device = getattr(group or distributed.group.WORLD, "bound_device_id", None)
    is_gpu = device is not None and device.type == "cuda"
    with importlib.import_module("torch").cuda.device(device) if is_gpu else contextlib.nullcontext():
        distributed.all_gather_object(parts, accumulator, group=group)
    for part in parts[1:]:  # In one order on every rank, for the same last bits.
        parts[0].merge(part)
    accumulator.__setstate__(accumulator.__getstate__() | {"document": parts[0].__getstate__()["document"]})
    return accumulator


def _axes_of(rank: int, channel_axis: int) -> str | None:
    """Those of a batch or an image that a layer with this channel axis takes."""
    from_end = -channel_axis if channel_axis < 0 else rank - channel_axis
    axes = {1: "NZHWC" if rank == 5 else "NHWC", 3: "NTCHW" if rank == 5 else "NCHW", 4: "NCZHW"}.get(from_end, "")
    # An item of a dataset lacks the batch's axis, so only an axis that counts from the end is certain there.
    return axes[-rank:] if rank == len(axes) or (channel_axis < 0 and rank == len(axes) - 1) else None


def _scan_for_layer(data: Any, channel_axis: int, options: dict[str, Any]) -> Result:
    """Scans as `pixstat.scan` does, but knows the axes of tensors, and sums over the ranks of a distributed loader."""
    if _items.is_path(data):
        return scan(data, **options)
    rows, count = _items.rows_of(data)
    first, rows = _items.peeked(rows)
    if all(map(_items.is_path, first)):
        return scan(rows, **options)
    quiet, progress = options.pop("quiet", False), options.pop("progress", None)
    item = _items.items_in(first[0], None if is_dataset(first[0]) else options.get("key"), "item 0", False)[0]
    if hasattr(item.data, "detach") and "axes" not in options:
        options["axes"] = _axes_of(item.data.dim(), channel_axis)
    accumulator = scan_rows(rows, count, False if quiet and progress is None else progress, options)
    is_one_share = hasattr(getattr(data, "sampler", None), "num_replicas")
    return (all_reduce(accumulator) if is_one_share else accumulator).result(quiet=quiet)
