"""--letterbox against OpenCV, in the arithmetic of Ultralytics' LetterBox."""

import json
from pathlib import Path

import cv2
import numpy as np
import pytest

# Against the boxes below, these are shrunk, exactly halved, enlarged, only padded and left alone.
SHAPES = [(1, 1), (2, 9), (5, 64), (7, 64), (1, 200), (64, 64), (38, 64), (19, 32), (32, 32), (33, 17), (375, 500)]


def letterboxed(image, width, height, fill, code):
    ratio = min(height / image.shape[0], width / image.shape[1])
    size = [max(round(side * ratio), 1) for side in image.shape[1::-1]]
    resized = np.atleast_3d(cv2.resize(image, size, interpolation=code))
    margins = [round(gap / 2 + nudge) for gap in (height - size[1], width - size[0]) for nudge in (-0.1, 0.1)]
    bands = [cv2.copyMakeBorder(band, *margins, cv2.BORDER_CONSTANT, value=fill) for band in resized.transpose(2, 0, 1)]
    return np.dstack(bands)


def compared(pixstat, channels, dtype, width, height, fill=114, interpolation="auto"):
    """pixstat's document, and the pixels that it should be of."""
    random = np.random.default_rng(channels)
    images = [random.integers(0, 256, (*shape, channels)).astype(dtype) for shape in SHAPES]
    Path("data").mkdir()
    for index, image in enumerate(images):
        np.save(f"data/{index}.npy", image)
    options = [f"--letterbox={width}x{height}", f"--fill={fill}", f"--interpolation={interpolation}"]
    document = json.loads(pixstat("data", "--axes=HWC", *options, "--scale=1", "--histogram", "--json"))
    code = cv2.INTER_AREA if interpolation == "cv-area" else cv2.INTER_LINEAR
    return document, np.array([letterboxed(image, width, height, fill, code) for image in images]).reshape(-1, channels)


@pytest.mark.parametrize("channels", [1, 2, 3, 4, 5, 10])
@pytest.mark.parametrize("width, height", [(32, 32), (45, 14), (640, 640)])
def test_bytes_are_the_same(pixstat, channels, width, height):
    document, pixels = compared(pixstat, channels, "u1", width, height)
    assert document["histogram"]["counts"] == [np.bincount(band, minlength=256).tolist() for band in pixels.T]


@pytest.mark.parametrize("dtype, fill, interpolation, error", [
    ("u1", 0, "cv-area", 1e-9), ("u2", 999, "auto", 0.03), ("i2", -5, "auto", 0.03), ("f4", 0.5, "auto", 1e-4)])
def test_other_types_and_filters(pixstat, dtype, fill, interpolation, error):
    """Builds of OpenCV round 16 bits differently."""
    document, pixels = compared(pixstat, 3, dtype, 32, 32, fill, interpolation)
    expected = [pixels.mean(0, float), pixels.std(0, float)]
    np.testing.assert_allclose([document["mean"], document["std"]], expected, rtol=0, atol=error)
