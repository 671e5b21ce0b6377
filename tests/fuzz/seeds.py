"""Writes a first corpus for a harness: seeds.py HARNESS FOLDER."""

import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "datasets"))
import writers as w  # noqa: E402


def png():
    for mode in ("1", "L", "LA", "P", "RGB", "RGBA", "I;16"):
        yield w.encode(w.picture(mode, (9, 7)), "PNG")
    for color, depth in ((0, 2), (2, 16), (3, 4), (6, 8)):
        for interlace in (0, 1):  # The harness also deflates these rows itself.
            yield w.png_file(1, 1, depth, color, bytes(9), interlace, [(b"PLTE", bytes(range(48)))])
            yield w.png_file(5, 5, depth, color, bytes([1, 2, 3, 4] * 60), interlace, [(b"PLTE", bytes(range(48)))])


def npy():
    for dtype in ("u1", ">i2", "<f2", "<f8", "?", "<u4"):
        for shape in ((2, 5, 6, 3), (5, 6, 7), (5, 6, 3), (7,)):
            yield w.npy(w.noise(shape, dtype))
    yield w.npy(np.asfortranarray(w.noise((2, 5, 6, 3))))
    yield w.npz(x=w.noise((2, 5, 6, 3)), y=w.noise((2,)))


def idx():
    for dtype in ("u1", "i2", "f4"):
        for shape in ((2, 5, 6), (2, 3, 3, 3), (7,)):
            yield w.idx(w.noise(shape, dtype))


def tfrecord():
    image = w.encode(w.picture("RGB", (4, 4)), "PNG")
    yield w.example({"image/encoded": [image], "label": 3})
    yield w.example({"a": [image, image], "b": [b"text"]})
    yield w.example({"image_raw": [bytes(24)], "height": 2, "width": 4, "depth": 3})
    yield w.tfrecord([w.example({"image": [image]})])


def image():
    for name in ("JPEG", "GIF", "BMP", "PPM", "WEBP", "TIFF"):
        for mode in ("L", "RGB"):
            yield w.encode(w.picture(mode, (9, 7)), name)
    yield w.encode(w.picture("RGB", (9, 7)), "JPEG", progressive=True)
    for mode in ("1", "P", "CMYK", "YCbCr"):
        yield w.encode(w.picture(mode, (9, 7)), "TIFF")
    yield w.tiff(w.noise((5, 18, 18), "i2"), planarconfig="separate", tile=(16, 16), nodata="7", compression="zlib")
    yield w.bmp(w.noise((3, 5), "<u2"), 16, masks=(0xF800, 0x07E0, 0x001F))


harness, folder = sys.argv[1], Path(sys.argv[2])
folder.mkdir(parents=True, exist_ok=True)
for number, seed in enumerate(globals()[harness]()):
    (folder / f"seed-{number}").write_bytes(seed)
