"""An expert's script: one process a core, cv2.imread and cv2.meanStdDev."""

import cv2
import numpy as np
from common import show, summed_in_pool

cv2.setNumThreads(0)


def sums(paths: list[str]) -> np.ndarray:
    total = np.zeros((3, 3))
    for path in paths:
        image = cv2.imread(path, cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION)
        mean, std = (v[::-1, 0] for v in cv2.meanStdDev(image))
        total += image.size // 3 * np.array([np.ones(3), mean, std**2 + mean**2])
    return total


show(*summed_in_pool(sums))
