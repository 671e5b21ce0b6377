"""An expert's script: one process a core, Pillow's C histogram, no framework to import."""

import numpy as np
from common import show, summed_in_pool
from PIL import Image


def histogram(paths: list[str]) -> np.ndarray:
    total = np.zeros(768, np.int64)
    for path in paths:
        image = Image.open(path)
        total += (image if image.mode == "RGB" else image.convert("RGB")).histogram()
    return total


counts, value = summed_in_pool(histogram).reshape(3, 256), np.arange(256.0)
show(counts.sum(1), counts @ value, counts @ value**2)
