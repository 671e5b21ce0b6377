"""An audit by hand: each image's histogram, the MD5 of its pixels and a perceptual hash. It compares no hashes."""

import hashlib

import imagehash
import numpy as np
from common import show, summed_in_pool
from PIL import Image


def audit(paths: list[str]) -> np.ndarray:
    total, hashes = np.zeros(768, np.int64), []
    for path in paths:
        image = Image.open(path).convert("RGB")
        total += image.histogram()
        hashes.append((hashlib.md5(image.tobytes()).digest(), imagehash.phash(image)))
    return total


counts, value = summed_in_pool(audit).reshape(3, 256), np.arange(256.0)
show(counts.sum(1), counts @ value, counts @ value**2)
