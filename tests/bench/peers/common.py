"""What the peer programs share: the file list, a pool of one process a core, and the printed result."""

import json
import sys
from collections.abc import Callable
from multiprocessing import get_context
from pathlib import Path

import numpy as np

SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".tif", ".dcm"}


def images() -> list[str]:
    return sorted(str(p) for p in Path(sys.argv[1]).rglob("*") if p.suffix.lower() in SUFFIXES)


def summed_in_pool(work: Callable[[list[str]], np.ndarray]) -> np.ndarray:
    paths = images()
    with get_context("fork").Pool() as pool:
        return sum(pool.imap_unordered(work, [paths[i:i + 64] for i in range(0, len(paths), 64)]))


def show(count: np.ndarray, total: np.ndarray, squares: np.ndarray, scale: int = 255) -> None:
    mean = total / count
    std = (squares / count - mean**2) ** 0.5
    print(json.dumps({"mean": (mean / scale).tolist(), "std": (std / scale).tolist()}))
