"""An expert's script for bands: one process a core, tifffile and NumPy."""

import numpy as np
import tifffile
from common import show, summed_in_pool


def sums(paths: list[str]) -> np.ndarray:
    rows = []
    for path in paths:
        image = tifffile.imread(path)
        pixels = image.reshape(-1, image.shape[-1]).astype(np.float64)
        count = np.full(pixels.shape[1], len(pixels))
        rows.append([count, np.einsum("ij->j", pixels), np.einsum("ij,ij->j", pixels, pixels)])
    return np.sum(rows, axis=0)


count, total, squares = summed_in_pool(sums)
show(count, total, squares, scale=1)
