import io
from fractions import Fraction
from math import isqrt

import numpy as np
from PIL import Image


def pillow(content, mode=None):
    """What a training loader sees."""
    image = Image.open(io.BytesIO(content))
    return np.array(image.convert(mode or ("L" if image.mode in ("1", "L", "LA") else "RGB")))


def exact(values, scale):
    distinct, times = np.unique(values, return_counts=True)
    pairs = [(Fraction(value), count) for value, count in zip(distinct.tolist(), times.tolist())]
    mean = sum(value * count for value, count in pairs) / values.size
    variance = sum((value - mean) ** 2 * count for value, count in pairs) / values.size / scale**2
    return float(mean / scale), float(Fraction(isqrt(int(variance * 4**200)), 2**200))


def pixels_of(*images):
    """A row for each pixel."""
    return np.concatenate([np.atleast_3d(image).reshape(-1, np.atleast_3d(image).shape[2]) for image in images])


def preprocessed(image, resize=None, crop=None, interpolation="bilinear"):
    """torchvision's Resize and CenterCrop on a Pillow image. A size is N or "WxH"."""

    def sides(text):
        return tuple(map(int, text.split("x")))

    if isinstance(resize, int):
        resize = "x".join(str(int(resize * side / min(image.size))) for side in image.size)
    if resize:
        image = image.resize(sides(resize), Image.Resampling[interpolation.upper()])
    if crop:
        size = (crop, crop) if isinstance(crop, int) else sides(crop)
        left, top = (round((has - to) / 2) if to <= has else -((to - has) // 2) for has, to in zip(image.size, size))
        image = image.crop((left, top, left + size[0], top + size[1]))
    return np.array(image)


def flags(**options):
    return [f"--{name}={value}" for name, value in options.items() if value is not None]


def assert_is_of(document, *images, nodata=None):
    """Integers must be right to the last digit, and floats to 1e-14."""
    pixels = pixels_of(*images)
    scale = 255 if pixels.dtype == np.uint8 else 1
    assert (document["dtype"], document["scale"]) == (pixels.dtype.name, scale)
    assert (document["images"]["used"], len(document["channels"])) == (len(images), pixels.shape[1])
    for channel, values in enumerate(pixels.T):
        values = values[np.isfinite(values) & (values != nodata)]
        got = [document[key][channel] for key in ("count", "mean", "std", "min", "max")]
        if not values.size:
            assert got == [0, None, None, None, None]
            continue
        mean, std = exact(values, scale)
        error = 1e-14 * max(abs(mean), std) if pixels.dtype.kind == "f" else 0
        assert abs(got[1] - mean) <= error and abs(got[2] - std) <= error
        assert [got[0], *got[3:]] == [values.size, values.min().item() / scale, values.max().item() / scale]


def problems(document):
    return {problem["path"]: problem["kind"] for problem in document["problems"]}


def advised(warning):
    """The flags of each piece of its advice."""
    return [
        [f"--{name.replace('_', '-')}={one}" for name, value in each["options"].items() for one in np.ravel(value)]
        for each in warning["advice"]
    ]


def warnings(document):
    return [warning["kind"] for warning in document["warnings"]]


def answer(document):
    return document["mean"], document["std"], document["images"]["used"], document["dataset"]["fingerprint"]
