"""Accumulator.update against PyTorch, on the same threads. It needs the wheel."""

import statistics
import timeit
from collections.abc import Callable

import pixstat
import torch


def seconds(work: Callable[[], object]) -> float:
    """A few milliseconds of calls would measure how threads wake up, and how PyTorch's go on spinning."""
    timer = timeit.Timer(work)
    calls, _ = timer.autorange()
    return statistics.median(timer.repeat(repeat=9, number=calls)) / calls


def in_pytorch(batch: torch.Tensor) -> object:
    values = batch.double()
    return values.mean((0, 2, 3)), values.var((0, 2, 3), correction=0)


print("\n| batch | pixstat, ms | PyTorch, ms | ratio |\n|---|--:|--:|--:|")
for dtype in (torch.uint8, torch.float32):
    for side in (224, 32):
        batch = (torch.rand(256, 3, side, side) * 255).to(dtype)
        accumulator = pixstat.Accumulator(axes="NCHW", threads=torch.get_num_threads())
        ours, theirs = seconds(lambda: accumulator.update(batch)), seconds(lambda: in_pytorch(batch))
        print(f"| {dtype}, 256×3×{side}×{side} | {ours * 1e3:.2f} | {theirs * 1e3:.2f} | {theirs / ours:.1f}× |")
