"""One process a core, in which libvips streams each image through its histogram."""

import os

import numpy as np
from common import show, summed_in_pool

os.environ["VIPS_CONCURRENCY"] = "1"


def histogram(paths: list[str]) -> np.ndarray:
    import pyvips  # Its threads would not survive the fork.

    pyvips.cache_set_max(0)
    total = np.zeros((3, 256), np.int64)
    for path in paths:
        counts = pyvips.Image.new_from_file(path, access="sequential").hist_find()
        total[:, :counts.width] += np.frombuffer(counts.write_to_memory(), np.uint32).reshape(counts.width, -1).T
    return total


counts, value = summed_in_pool(histogram), np.arange(256.0)
show(counts.sum(1), counts @ value, counts @ value**2)
