"""Makes files of each format: with the field's own libraries where they can, and by the specification where not."""

import io
import struct
import subprocess
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path

import numpy as np
import tifffile
from PIL import Image


def noise(shape, dtype="u1", seed=0):
    """Values over the whole range of an integer type, or around 3 for floats."""
    random, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind in "fb":
        return (random.normal(3, 2, shape) if dtype.kind == "f" else random.random(shape) < 0.3).astype(dtype)
    return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, endpoint=True).astype(dtype)


def picture(mode="RGB", size=(37, 23), seed=0):
    """Noise whose channels differ clearly, so that a swap shows."""
    width, height = size
    if mode == "I;16":
        return Image.fromarray(noise((height, width), "u2", seed))
    rgba = Image.fromarray(noise((height, width, 4), seed=seed) // np.array([1, 2, 3, 1], np.uint8))
    if mode == "P":
        return rgba.convert("RGB").quantize(100)
    return Image.frombytes("CMYK", size, rgba.tobytes()) if mode == "CMYK" else rgba.convert(mode)


def written(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def written_by(write: Callable[[Path], object]) -> dict[str, bytes]:
    """The files that `write` leaves in a folder."""
    with tempfile.TemporaryDirectory() as name:
        write(folder := Path(name))
        return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def converted(command: str, png: bytes) -> dict[str, bytes]:
    def write(folder: Path) -> None:
        (folder / "in.png").write_bytes(png)
        subprocess.run(command + " && rm in.png", shell=True, cwd=folder, check=True, capture_output=True)

    return written_by(write)


def encode(image, name, **options):
    return written(lambda file: image.save(file, name, **options))


def png(seed=0, mode="RGB"):
    return encode(picture(mode, seed=seed), "PNG")


def png_file(width, height, depth, color, data, interlace=0, chunks=()):
    header = struct.pack(">IIBBBBB", width, height, depth, color, 0, 0, interlace)
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        for kind, body in [(b"IHDR", header), *chunks, (b"IDAT", data), (b"IEND", b"")]
    )


def png_of(pixels):
    return encode(Image.fromarray(pixels), "PNG")


def interlaced_png(rgb):
    adam7 = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)]
    rows = [b"\0" + row.tobytes() for x, y, across, down in adam7 for row in rgb[y::down, x::across] if row.size]
    return png_file(rgb.shape[1], rgb.shape[0], 8, 2, zlib.compress(b"".join(rows)), interlace=1)


def exif(orientation):
    tags = Image.Exif()
    tags[0x112] = orientation
    return tags.tobytes()


def tiff(samples, nodata=None, photometric="minisblack", extratags=(), **options):
    tags = [*extratags, *([(42113, "s", 0, nodata, True)] if nodata else [])]
    return written(lambda file: tifffile.imwrite(file, samples, photometric=photometric, extratags=tags, **options))


def bare_tiff(data, width, height, bits, tags=None):
    """One strip, big-endian, for what tifffile does not write. Each tag is one LONG."""
    tags = {256: width, 257: height, 258: bits, 259: 1, 262: 1, 273: 8, 278: height, 279: len(data), **(tags or {})}
    entries = b"".join(struct.pack(">HHII", tag, 4, 1, value) for tag, value in sorted(tags.items()))
    return b"MM\0*" + struct.pack(">I", 8 + len(data)) + data + struct.pack(">H", len(tags)) + entries + bytes(4)


def bmp(pixels, bits, masks=None, os2=False, header_bytes=40):
    height, width = pixels.shape[:2]
    rows = b"".join(row.tobytes().ljust((width * bits + 31) // 32 * 4, b"\0") for row in pixels)
    if os2:
        header = struct.pack("<IHHHH", 12, width, height, 1, bits)
    else:
        header = struct.pack("<IiiHHI20x", header_bytes, width, height, 1, bits, 3 if masks else 0)
        header = (header + (struct.pack("<3I", *masks) if masks else b"")).ljust(header_bytes, b"\0")
    return b"BM" + struct.pack("<III", 14 + len(header) + len(rows), 0, 14 + len(header)) + header + rows


def exr(samples, names="RGB"):
    """Uncompressed rows of float32."""
    height, width, _ = samples.shape
    planes = samples.transpose(0, 2, 1)[:, np.argsort(list(names))].astype("<f4")
    box = struct.pack("<4i", 0, 0, width - 1, height - 1)
    channels = b"".join(name.encode() + b"\0" + struct.pack("<i4xii", 2, 1, 1) for name in sorted(names)) + b"\0"
    attributes = [
        (b"channels", b"chlist", channels),
        (b"compression", b"compression", b"\0"),
        (b"dataWindow", b"box2i", box),
        (b"displayWindow", b"box2i", box),
        (b"lineOrder", b"lineOrder", b"\0"),
        (b"pixelAspectRatio", b"float", struct.pack("<f", 1)),
        (b"screenWindowCenter", b"v2f", bytes(8)),
        (b"screenWindowWidth", b"float", struct.pack("<f", 1)),
    ]
    header = b"".join(b"%s\0%s\0%s%s" % (name, kind, struct.pack("<i", len(v)), v) for name, kind, v in attributes)
    header = b"v/1\x01\x02\0\0\0" + header + b"\0"
    rows = [struct.pack("<ii", y, planes[y].nbytes) + planes[y].tobytes() for y in range(height)]
    offsets = [len(header) + 8 * height + y * len(rows[0]) for y in range(height)]
    return header + struct.pack(f"<{height}Q", *offsets) + b"".join(rows)


def npy(array):
    return written(lambda file: np.save(file, array))


def npz(**arrays):
    return written(lambda file: np.savez_compressed(file, **arrays))


def idx(array):
    code = {"u1": 8, "i1": 9, "i2": 11, "i4": 12, "f4": 13, "f8": 14}[array.dtype.str[1:]]
    data = array.astype(array.dtype.newbyteorder(">")).tobytes()
    return struct.pack(f">xxBB{array.ndim}I", code, array.ndim, *array.shape) + data


def cifar(images, labels):
    return b"".join(bytes(labels) + image.transpose(2, 0, 1).tobytes() for image in images)


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, body):
    return varint(number << 3 | 2) + varint(len(body)) + body


def example(features):
    """A tf.Example of integers, and of lists of byte strings."""

    def feature(value):
        if isinstance(value, int):
            return field(3, field(1, varint(value)))
        return field(1, b"".join(field(1, item) for item in value))

    return field(1, b"".join(field(1, field(1, key.encode()) + field(2, feature(v))) for key, v in features.items()))


def masked_crc32c(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0x82F63B78 if crc & 1 else 0)
    crc ^= 0xFFFFFFFF
    return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)


def tfrecord(records):
    parts = (part for record in records for part in (struct.pack("<Q", len(record)), record))
    return b"".join(part + masked_crc32c(part) for part in parts)


RECORDIO_SIGNATURE = struct.pack("<I", 0xCED7230A)


def image_record(image, labels=()):
    """What mxnet.recordio.pack makes."""
    return struct.pack(f"<IfQQ{len(labels)}f", len(labels), 0, 7, 0, *labels) + image


def recordio(records):
    content = b""
    for record in records:
        cuts = [at for at in range(0, len(record), 4) if record[at:at + 4] == RECORDIO_SIGNATURE]
        parts = [record[start + 4:end] for start, end in zip([-4, *cuts], [*cuts, len(record)])]
        for flag, part in zip([1, *[2] * (len(cuts) - 1), 3] if cuts else [0], parts):
            content += RECORDIO_SIGNATURE + struct.pack("<I", flag << 29 | len(part)) + part + bytes(-len(part) % 4)
    return content


def tar(members, **options):
    """A member is bytes, or a link as (tarfile type, target)."""

    def write(file):
        with tarfile.open(fileobj=file, mode="w", **options) as archive:
            for name, content in members.items():
                entry = tarfile.TarInfo(name)
                if isinstance(content, tuple):
                    (entry.type, entry.linkname), content = content, b""
                entry.size = len(content)
                archive.addfile(entry, io.BytesIO(content))

    return written(write)


def zip_file(members, compression=zipfile.ZIP_STORED):
    def write(file):
        with zipfile.ZipFile(file, "w", compression) as archive:
            for name, content in members.items():
                archive.writestr(name, content)

    return written(write)


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 0x55]) + data[at:][1:]
