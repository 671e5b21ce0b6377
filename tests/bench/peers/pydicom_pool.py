"""An expert's script for CT slices: one process a core, pydicom and NumPy."""

import numpy as np
import pydicom
from common import show, summed_in_pool
from pydicom.pixels import apply_modality_lut


def sums(paths: list[str]) -> np.ndarray:
    total = np.zeros((3, 1))
    for path in paths:
        dataset = pydicom.dcmread(path)
        values = apply_modality_lut(dataset.pixel_array, dataset).astype(np.float64, copy=False).ravel()
        total[:, 0] += values.size, values.sum(), np.einsum("i,i", values, values)
    return total


count, total, squares = summed_in_pool(sums)
show(count, total, squares, scale=1)
