"""Seeded pixels that behave like real ones: a scene, and what sensors and labels make of it."""

import hashlib
import zlib

import numpy as np
from PIL import Image

HEIGHT, WIDTH, SLICES = 32, 40, 6


def random(*key):
    return np.random.default_rng(zlib.crc32(repr(key).encode()))


def digest(*key):
    return hashlib.sha256(repr(key).encode()).hexdigest()


def scene(*key):
    """A smooth field with a std of 1. Each key gives another."""
    source = random("scene", *key)
    grids = (Image.fromarray(source.normal(size=size).astype("f4")) for size in ((5, 6), (10, 12)))
    coarse, fine = (np.asarray(grid.resize((WIDTH, HEIGHT), Image.BICUBIC), "f8") for grid in grids)
    field = coarse + fine / 2
    return (field - field.mean()) / field.std() + source.normal(0, 0.15)


def volume(*key):
    turn = np.linspace(0, 1.2, SLICES)[:, None, None]
    return np.cos(turn) * scene(*key) + np.sin(turn) * scene("far", *key)


def cast(values, dtype="u1"):
    if np.dtype(dtype).kind != "f":
        values = np.clip(np.rint(values), np.iinfo(dtype).min, np.iinfo(dtype).max)
    return values.astype(dtype)


def gray(field, mean=115, std=45, dtype="u1", noise=0.1):
    """What a sensor makes of a scene."""
    grain = random(mean, std, zlib.crc32(field.tobytes())).normal(0, noise, field.shape)
    return cast(mean + std * (field + grain), dtype)


def mixed(field, band):
    """The same scene in another band or sequence, which shows some things of its own."""
    return 0.9 * field + 0.4 * scene(band, round(field.mean(), 4))


def bands(field, means, spread=0.3, dtype="u2"):
    return np.dstack([gray(mixed(field, at), mean, spread * abs(mean), dtype) for at, mean in enumerate(means)])


def photo(field, means=(124, 114, 100), std=45):
    return np.dstack([gray(mixed(field, at), mean, std) for at, mean in enumerate(means)])


def regions(field, values=(0, 255), dtype="u1"):
    """Flat regions that follow the scene. The first value is the background."""
    *outer, height, width = field.shape
    blocks = field.reshape(*outer, height // 4, 4, width // 4, 4).mean((-3, -1)).repeat(4, -2).repeat(4, -1)
    return np.array(values, dtype)[np.digitize(blocks, np.linspace(0.3, 1.8, len(values))[:-1])]


def blurred(field):
    return sum(np.roll(field, shift, 1) for shift in (-1, 0, 1)) / 3


def rain(*key):
    return np.repeat(random("rain", *key).random((HEIGHT // 4, WIDTH)) > 0.7, 4, 0) * gray(scene("rain", *key), 150, 30)


def ink(*key):
    """True on the letters of some lines of text."""
    return (random("ink", *key).random((HEIGHT, WIDTH)) < 0.35) & (np.arange(HEIGHT)[:, None] % 8 < 4)


def ct(field):
    return np.where(field < -0.6, gray(field, -980, 15, "i2"), gray(field, 20, 110, "i2", 0.3))
