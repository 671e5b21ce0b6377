"""The datasets that the page is tried on, made from seeds."""

import io

import numpy as np
import samples
from PIL import Image

BANDS = 12
EMPTY_BAND = 4
# As a path, this is a folder whose name ends in "<", with another in it.
HOSTILE = """<!--<script></script><img src=x onerror="window.pwned=1"> 'a' &amp; {0} #?%41+\\"""


def tinted(seed, top):
    """Noise below `top`, in a size of its own."""
    pixels = np.random.default_rng(seed).integers(0, top, (20 + seed, 40 - seed, 3), np.uint8)
    return samples.encoded(Image.fromarray(pixels))


def gray():
    return samples.encoded(Image.linear_gradient("L"))


def bands():
    values = np.random.default_rng(0).normal(np.arange(BANDS) * 100, 20, (2, 8, 8, BANDS)).astype(np.float32)
    values[..., EMPTY_BAND] = np.nan
    file = io.BytesIO()
    np.save(file, values)
    return file.getvalue()


def photos():
    """Two splits that share an image, an archive, and two files that cannot be used."""
    return (
        {f"train/{seed}.png": tinted(seed, (250, 180, 90)) for seed in range(4)}
        | {f"test/{seed}.png": tinted(seed, (250, 180, 90)) for seed in range(3, 6)}
        | {"train/cut.png": tinted(6, 255)[:200], "test/empty.jpg": b""}
        | {"more.tar": samples.tar({"inside/dark.png": tinted(7, 10)})}
    )


def many_groups():
    """Of 1 to 14 images."""
    return {f"{size:02}x/{seed}.png": tinted(seed, 255) for size in range(1, 15) for seed in range(size)}


def hostile():
    return {
        f"{HOSTILE}/good.png": tinted(1, 255),
        f"{HOSTILE}/copy.png": tinted(1, 255),
        f"{HOSTILE}/bad.png": b"",
        "__proto__/good.png": tinted(2, 255),
    }


def common():
    folders = {
        "photos": photos(),
        "night": {f"{seed}.png": tinted(seed, 60) for seed in range(3)},
        "gray": {"0.png": gray()},
        "bands": {"a/cube.npy": bands(), "b/cube.npy": bands()},
        "nothing": {"notes.txt": b"no images here\n"},
    }
    files = {f"{folder}/{name}": content for folder, names in folders.items() for name, content in names.items()}
    return files | {"endless.tar.gz": samples.endless()}
