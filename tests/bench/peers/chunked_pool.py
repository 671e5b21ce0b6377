"""An expert's script for one HDF5 dataset or Zarr array of N x H x W x C: one process a core, and NumPy."""

import sys
from multiprocessing import get_context
from typing import Any

import numpy as np
from common import show

IMAGES_A_TASK = 256


def opened() -> Any:
    if sys.argv[1].endswith(".h5"):
        import h5py

        return h5py.File(sys.argv[1])["x"]
    import zarr

    return zarr.open(sys.argv[1], mode="r")


def sums(first: int) -> np.ndarray:
    array = opened()
    rows = []
    for start in range(first, min(first + IMAGES_A_TASK, array.shape[0]), array.chunks[0]):
        pixels = array[start:start + array.chunks[0]].reshape(-1, array.shape[-1]).astype(np.float64)
        count = np.full(pixels.shape[1], len(pixels))
        rows.append([count, np.einsum("ij->j", pixels), np.einsum("ij,ij->j", pixels, pixels)])
    return np.sum(rows, axis=0)


with get_context("fork").Pool() as pool:
    count, total, squares = np.sum(pool.map(sums, range(0, opened().shape[0], IMAGES_A_TASK)), axis=0)
show(count, total, squares, scale=1)
