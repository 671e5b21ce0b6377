"""For torch.distributed. It imports PyTorch only when it is called."""

import importlib
from typing import Any

from ._accumulator import Accumulator


def all_reduce(accumulator: Accumulator, group: Any = None) -> Accumulator:
    """Makes every rank's accumulator hold what all ranks have counted, and returns it. Every rank must call it, once.

    Without a process group, it changes nothing.
    """
    distributed = importlib.import_module("torch.distributed")
    if not (distributed.is_available() and distributed.is_initialized()):
        return accumulator
    parts: list[Any] = [None] * distributed.get_world_size(group)
    distributed.all_gather_object(parts, accumulator, group=group)
    for part in parts[1:]:  # In one order on every rank, for the same last bits.
        parts[0].merge(part)
    accumulator.__setstate__(accumulator.__getstate__() | {"document": parts[0].__getstate__()["document"]})
    return accumulator
