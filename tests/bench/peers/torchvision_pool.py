"""One process a core, which decodes batches with torchvision's decode_jpeg. OpenCV, the fastest here, sums them."""

import cv2
import numpy as np
import torch
from common import show, summed_in_pool
from torchvision.io import ImageReadMode, decode_jpeg, read_file

torch.set_num_threads(1)
cv2.setNumThreads(0)


def sums(paths: list[str]) -> np.ndarray:
    total = np.zeros((3, 3))
    for image in decode_jpeg([read_file(path) for path in paths], mode=ImageReadMode.RGB):
        mean, std = (column.ravel() for column in cv2.meanStdDev(image.permute(1, 2, 0).numpy()))
        total += image[0].numel() * np.stack([np.ones(3), mean, std**2 + mean**2])
    return total


show(*summed_in_pool(sums))
