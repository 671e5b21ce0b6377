"""The expert's script again, after what torchvision's Resize(256) and CenterCrop(224) do to a Pillow image."""

import numpy as np
from common import show, summed_in_pool
from PIL import Image


def histogram(paths: list[str]) -> np.ndarray:
    total = np.zeros(768, np.int64)
    for path in paths:
        image = Image.open(path)
        image = image if image.mode == "RGB" else image.convert("RGB")
        image = image.resize([256 * side // min(image.size) for side in image.size], Image.Resampling.BILINEAR)
        left, top = (round((side - 224) / 2) for side in image.size)
        total += image.crop((left, top, left + 224, top + 224)).histogram()
    return total


counts, value = summed_in_pool(histogram).reshape(3, 256), np.arange(256.0)
show(counts.sum(1), counts @ value, counts @ value**2)
