"""--resize, --crop and --exif against the real torchvision and OpenCV."""

import json
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps
from torchvision import transforms

SHAPES = [(1, 1), (2, 9), (16, 16), (32, 32), (33, 17), (47, 65), (19, 131), (375, 500)]


def noise(shape, dtype=np.uint8):
    return np.random.default_rng(shape).integers(0, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def saved(images, **options):
    Path("data").mkdir(exist_ok=True)
    for index, image in enumerate(images):
        Image.fromarray(image).save(f"data/{index}.png", **options)
    return images


def flag(size):
    """torchvision's sizes are (height, width)."""
    return str(size) if isinstance(size, int) else f"{size[1]}x{size[0]}"


def assert_has_the_values_of(pixstat, images, *arguments, rtol=1e-11):
    """One value that is off by one moves the mean by far more than the tolerance."""
    document = json.loads(pixstat("data", *arguments, "--scale", "1", "--json"))
    pixels = np.concatenate([np.reshape(image, (-1, len(document["channels"]))) for image in images]).astype(float)
    assert document["count"][0] == len(pixels)
    np.testing.assert_allclose([document["mean"], document["std"]], [pixels.mean(0), pixels.std(0)], rtol=rtol)


@pytest.mark.parametrize("interpolation", ["bilinear", "bicubic", "lanczos", "nearest"])
@pytest.mark.parametrize("resize, crop", [(256, 224), (17, 14), ((5, 40), (8, 13)), (31, (45, 2))])
def test_torchvision(pixstat, interpolation, resize, crop):
    mode = transforms.InterpolationMode(interpolation)
    steps = transforms.Compose([transforms.Resize(resize, mode), transforms.CenterCrop(crop)])
    images = [np.array(steps(Image.fromarray(image))) for image in saved([noise((*shape, 3)) for shape in SHAPES])]
    arguments = ["--resize", flag(resize), "--crop", flag(crop), "--interpolation", interpolation]
    assert_has_the_values_of(pixstat, images, *arguments)


def test_sixteen_bits(pixstat):
    images = saved([noise(shape, np.uint16) for shape in SHAPES])
    resized = [np.array(transforms.Resize(21)(Image.fromarray(image))) for image in images]
    assert_has_the_values_of(pixstat, resized, "--resize", "21")


@pytest.mark.parametrize("interpolation, code", [("cv-linear", cv2.INTER_LINEAR), ("cv-area", cv2.INTER_AREA)])
@pytest.mark.parametrize("size", [(16, 16), (23, 70)])
@pytest.mark.parametrize("channels, dtype", [((3,), np.uint8), ((), np.uint8), ((), np.uint16)])
def test_opencv(pixstat, interpolation, code, size, channels, dtype):
    images = saved([noise(shape + channels, dtype) for shape in SHAPES])
    resized = [cv2.resize(image, size[::-1], interpolation=code) for image in images]
    cropped = [np.array(transforms.CenterCrop(13)(Image.fromarray(image))) for image in resized]
    arguments = ["--resize", flag(size), "--crop", "13", "--interpolation", interpolation]
    # Builds of OpenCV round this one differently.
    rtol = 1e-5 if (dtype, code) == (np.uint16, cv2.INTER_LINEAR) else 1e-11
    assert_has_the_values_of(pixstat, cropped, *arguments, rtol=rtol)


@pytest.mark.parametrize("extension", ["jpg", "png", "webp", "tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif(pixstat, extension, orientation):
    tags = Image.Exif()
    tags[0x112] = orientation
    Path("data").mkdir()
    Image.fromarray(noise((25, 41))).save(f"data/a.{extension}", exif=tags)
    with open(f"data/a.{extension}", "rb") as file:
        upright = ImageOps.exif_transpose(Image.open(file)).convert("RGB")
    cropped = np.array(transforms.CenterCrop((4, 8))(upright))
    assert_has_the_values_of(pixstat, [cropped], "--exif", "--crop", "8x4", "--color", "rgb")
