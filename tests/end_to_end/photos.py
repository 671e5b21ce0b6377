"""Pictures with enough features for a perceptual hash, and their copies."""

import io

import numpy as np
from PIL import Image
from writers import encode


def photo(seed, size=(64, 48)):
    coarse = np.random.default_rng(seed).integers(0, 256, (14, 14, 3), np.uint8)
    return Image.fromarray(coarse).resize(size, Image.BICUBIC)


def as_png(image, **options):
    return encode(image, "PNG", **options)


def as_jpeg(image):
    return encode(image, "JPEG", quality=70)


def halved(image):
    return image.resize((image.width // 2, image.height // 2), Image.BICUBIC)


def opened(content):
    return Image.open(io.BytesIO(content))
