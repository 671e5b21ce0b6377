"""An expert's script for NIfTI: one process a core, nibabel and NumPy."""

import sys
from multiprocessing import get_context
from pathlib import Path

import nibabel
import numpy as np
from common import show


def sums(path: Path) -> np.ndarray:
    voxels = nibabel.load(path).get_fdata().ravel("K")
    return np.array([[voxels.size], [voxels.sum()], [np.einsum("i,i->", voxels, voxels)]])


with get_context("fork").Pool() as pool:
    count, total, squares = np.sum(pool.map(sums, sorted(Path(sys.argv[1]).rglob("*.nii.gz")), 1), axis=0)
show(count, total, squares, scale=1)
