"""Datasets, made from seeds."""

import gzip
import io
import struct
import tarfile
import time

import numpy as np
from PIL import Image

SETTLING_SECONDS = 2


def encoded(image, kind="PNG"):
    file = io.BytesIO()
    image.save(file, kind)
    return file.getvalue()


def noise(seed, kind="PNG", side=24, top=256):
    return encoded(Image.fromarray(np.random.default_rng(seed).integers(0, top, (side, side, 3), np.uint8)), kind)


def flat(value, side):
    """Small on disk, and slow to decode."""
    return encoded(Image.new("RGB", (side, side), (value, 2, 3)))


def member_header(name, size):
    header = tarfile.TarInfo(name)
    header.size = size
    return header.tobuf()


def member(name, content):
    return member_header(name, len(content)) + content + bytes(-len(content) % 512)


def tar(files):
    return b"".join(member(name, content) for name, content in files.items()) + bytes(1024)


def endless():
    """A .tar.gz that takes many minutes. An archive is cached only whole, so it stays that slow."""
    return gzip.compress(member("slow.png", flat(1, 3000)) * 50) * 1000


def images(count=6):
    return {f"{'ab'[seed % 2]}/{seed}.png": noise(seed) for seed in range(count)}


def blocked():
    """Images, and three files of which each fails a scan."""
    file = io.BytesIO()
    np.save(file, np.zeros((5, 3, 32, 32), np.uint8))
    arrays = {"arrays/x[1].npy": file.getvalue(), "packed.tar": tar({"w/w.npy": file.getvalue(), "z.png": noise(9)})}
    return images() | arrays | {"cut.tar": tar(images())[:3000], "notes.txt": b"words"}


def label():
    """For an image of noise(). Its right half is class 1."""
    return encoded(Image.fromarray(np.repeat(np.uint8([[0] * 12 + [1] * 12]), 24, axis=0)))


def labelled():
    """Four images in two splits, each with its label."""
    names = ["train/0.png", "train/1.png", "val/2.png", "val/3.png"]
    photos = {f"images/{name}": noise(seed) for seed, name in enumerate(names)}
    return photos | {f"labels/{name}": label() for name in names}


def stains(*names):
    """Three samples, with one gray file for each channel."""
    random = np.random.default_rng(0)
    paths = [f"{sample}_{name}.png" for sample in range(3) for name in names]
    return {path: encoded(Image.fromarray(random.integers(0, 256, (24, 24), np.uint8))) for path in paths}


def mixed():
    """Images, an archive, a damaged file and one that is no image."""
    return images() | {
        "a/photo.jpg": noise(10, "JPEG"),
        "b/cut.png": noise(11)[:200],
        "notes.txt": b"nothing to see\n",
        "shard.tar": tar({"a/x.png": noise(12), "b/y.png": noise(13), "b/cut.png": noise(14)[:210]}),
    }


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def settle(folder):
    """Waits until the cache takes every file in it."""
    changed = max(file.lstat().st_ctime for file in folder.rglob("*"))
    time.sleep(max(0, changed + SETTLING_SECONDS + 0.05 - time.time()))


def tiffs_with_sidecars():
    """Each has the values 0 to 15, of which a mask hides 8 and a nodata value 1."""

    def tiff(values):
        Image.frombytes("L", (4, 4), bytes(values)).save(content := io.BytesIO(), "TIFF")
        return content.getvalue()

    band = b'<PAMRasterBand band="1"><NoDataValue>3</NoDataValue></PAMRasterBand>'
    aux = b"<PAMDataset>" + b" " * 2000 + band + b"</PAMDataset>"
    images = dict.fromkeys(["a.tif", "a.tif.b.tif", "c.tif"], tiff(range(16)))
    return {**images, "a.tif.msk": tiff([0, 255] * 8), "c.tif.aux.xml": aux}


def metaimage(data_file):
    return f"NDims = 3\nDimSize = 20 10 10\nElementType = MET_UCHAR\nElementDataFile = {data_file}\n".encode()


def unusual_pairs():
    """Three more such units, whose files have other endings."""
    envi = detached_headers()["a.hdr"]
    nifti = struct.pack("<i36x8h14xh272x4s", 348, 3, 20, 10, 10, 1, 1, 1, 1, 2, b"ni1")
    return {"a.hdr": envi, "a.cube": b"\1" * 2000, "b.hdr": envi, "b.hyspex": b"\2" * 2000, "b.log": b"notes",
            "c.hdr.gz": gzip.compress(nifti), "c.img.gz": gzip.compress(b"\3" * 2000)}


def detached_headers():
    """Three units of 2,000 pixels, whose values are 1, 2 and 3."""
    envi = b"ENVI\nsamples = 50\nlines = 40\nbands = 1\ndata type = 1\n"
    headers = {"a.hdr": envi, "b.mhd": metaimage("b.raw"), "c.mhd": metaimage("more/voxels")}
    return headers | {name: bytes([i]) * 2000 for i, name in enumerate(["a.bsq", "b.raw", "more/voxels"], 1)}


def two_sensors():
    """The pixels of each file: samples with an RGB image and a 16-bit gray one, which are darker in val."""
    random, pixels = np.random.default_rng(0), {}
    for split, numbers, top in (("train", range(6), 256), ("val", range(6, 9), 128)):
        for number in numbers:
            pixels[f"{split}/optical/{number}.png"] = random.integers(0, top, (24, 24, 3), np.uint8)
            pixels[f"{split}/radar/{number}.png"] = random.integers(0, top * 200, (24, 24), np.uint16)
    return pixels


def write_two_sensors(folder):
    return write(folder, {name: encoded(Image.fromarray(pixels)) for name, pixels in two_sensors().items()})


def sensor_values(sensor, *splits):
    """A row for each stored pixel."""
    chosen = [pixels for name, pixels in two_sensors().items() if name.split("/")[:2] in [[s, sensor] for s in splits]]
    return np.concatenate([pixels.reshape(24 * 24, -1) for pixels in chosen]).astype(float)
