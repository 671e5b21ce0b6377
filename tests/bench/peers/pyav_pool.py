"""An expert's script for video: one process a core, PyAV and NumPy."""

import sys
from multiprocessing import get_context
from pathlib import Path

import av
import numpy as np
from common import show


def sums(path: Path) -> np.ndarray:
    total = np.zeros((3, 3))
    with av.open(str(path)) as container:
        container.streams.video[0].thread_count = 1
        for frame in container.decode(video=0):
            rows = frame.to_ndarray(format="rgb24").reshape(frame.height, -1)
            # Columns first, since NumPy is slow to sum along an axis of three.
            total[0] += frame.width * frame.height
            total[1] += rows.sum(0, np.uint32).reshape(-1, 3).sum(0)
            total[2] += np.square(rows, dtype=np.uint16).sum(0, np.uint32).reshape(-1, 3).sum(0)
    return total


with get_context("fork").Pool() as pool:
    show(*sum(pool.imap_unordered(sums, sorted(Path(sys.argv[1]).rglob("*.mp4")))))
