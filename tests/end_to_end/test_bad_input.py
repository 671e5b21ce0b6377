import contextlib
import gzip
import os
import struct
import tarfile
import zlib

import numpy as np
import pytest
import writers as w
from expected import assert_is_of, pillow, problems

FORMATS = ["JPEG", "PNG", "TIFF", "WEBP", "GIF", "BMP", "PPM", "JPEG2000"]


def assert_costs_only_itself(pixstat, files, kinds):
    good = {f"good-{i}.png": w.png() for i in range(len(files))}
    document = pixstat.write({**good, **files}).scan(memory_mb=300)
    assert_is_of(document, *map(pillow, good.values()))
    assert problems(document).keys() == files.keys()
    assert set(problems(document).values()) <= kinds


@pytest.mark.parametrize("name", [*FORMATS, "AVIF", "EXR"])
def test_a_cut_image_costs_only_itself(pixstat, name):
    if name == "AVIF":
        content = pixstat.tool("cp in a.png; avifenc a.png out; rm a.png", w.png())
    else:
        content = w.exr(w.noise((9, 9, 3), "f4")) if name == "EXR" else w.encode(w.picture(), name)
    cuts = {f"cut-{tenths}.jpg": content[: len(content) * tenths // 10] for tenths in range(1, 10)}
    assert_costs_only_itself(pixstat, cuts, {"truncated", "corrupt"} if name == "EXR" else {"truncated"})


@pytest.mark.parametrize("name", ["JPEG", "PNG", "JPEG2000"])
def test_a_download_that_ends_in_zeros_is_left_out(pixstat, name):
    content = w.encode(w.picture(), name)
    unfinished = content[: len(content) * 2 // 3].ljust(len(content), b"\0")
    assert_costs_only_itself(pixstat, {"a.jpg": unfinished}, {"truncated", "corrupt"})


def test_no_flipped_byte_of_a_deflated_tiff_goes_unnoticed(pixstat):
    content = w.tiff(w.noise((40, 40)) // 64, compression="zlib")
    flips = {f"{at}.tif": w.flipped(content, at) for at in range(len(content) - 300, len(content))}
    start = content.index(b"\x78\x9c")
    for name, damaged in list(flips.items()):
        with contextlib.suppress(zlib.error):
            zlib.decompress(damaged[start:])
            del flips[name]  # Adler-32 misses a few.
    assert len(flips) > 290
    assert_costs_only_itself(pixstat, flips, {"corrupt"})


def resized_jpeg(side, **options):
    content = w.encode(w.picture(), "JPEG", **options)
    at = content.index(b"\xff\xc2" if options else b"\xff\xc0") + 5
    return content[:at] + struct.pack(">HH", side, side) + content[at:][4:]


def many_scans():
    content = w.encode(w.picture("L"), "JPEG", progressive=True)
    # An empty refinement cannot be repeated, but the first scan can, once it claims to be at full precision.
    first = content.index(b"\xff\xda")
    scan = bytearray(content[first:content.index(b"\xff\xc4", first)])
    scan[9] = 0
    return content[:first] + scan * 501 + b"\xff\xd9"


def tar_claiming(size):
    entry = tarfile.TarInfo("big.png")
    entry.size = size
    return entry.tobuf() + w.png() + bytes(4096)


def npy_claiming(shape):
    header = {"descr": "|u1", "fortran_order": False, "shape": shape}
    return w.written(lambda file: np.lib.format.write_array_header_1_0(file, header))


def test_what_is_past_a_limit_is_refused_before_it_is_allocated(pixstat):
    gif = w.encode(w.picture("P"), "GIF")
    files = {
        "pixels.png": w.png_file(100_000, 100_000, 8, 2, zlib.compress(bytes(100))),
        "side.png": w.png_file(2_000_000, 1, 16, 6, zlib.compress(bytes(100))),
        "pixels.jpg": resized_jpeg(65_500),
        "coefficients.jpg": resized_jpeg(40_000, progressive=True),
        "scans.jpg": many_scans(),
        "pixels.gif": gif[:6] + b"\xff" * 4 + gif[10:],
        "pixels.tif": w.bare_tiff(bytes(8), 2**19, 2**19, 8),
        "bands.tif": w.bare_tiff(bytes(5000), 1, 1, 8, {277: 5000}),
        "tile.tif": w.bare_tiff(bytes(8), 16, 16, 8, {322: 60_000, 323: 60_000}),
        "pixels.pgm": b"P5 900000 900000 255\n\0",
        "pixels.hdr": b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 30000 +X 30000\n\0\0\0\0",
        "arrays/pixels.npy": npy_claiming((1, 2**40, 2**40, 3)),
    }
    assert_costs_only_itself(pixstat, files, {"too_large"})


def test_a_size_that_is_only_claimed_costs_no_memory(pixstat):
    files = {
        "a.png": w.png_file(60_000, 60_000, 8, 2, zlib.compress(bytes(100))),
        "b.jpg": resized_jpeg(60_000),
        "arrays/c.npy": npy_claiming((30_000, 30_000, 3)),
    }
    assert_costs_only_itself(pixstat, files, {"corrupt", "truncated"})
    for size in (3 << 30, 5 << 30):
        assert "a.tar is cut short" in pixstat.write({"a.tar": tar_claiming(size)}).refusal("a.tar", memory_mb=300)


def test_a_file_past_the_limit_is_not_read(pixstat):
    pixstat.write({"a.png": w.png(), "huge.png": w.png(), "huge.tar": tar_claiming(5 << 30), "b.png": w.png()})
    for name in ("huge.png", "huge.tar"):
        os.truncate(pixstat.folder / name, (5 << 30) + 2048)  # Sparse.
    assert problems(pixstat.scan(memory_mb=300)) == {"huge.png": "too_large", "huge.tar/big.png": "too_large"}


def test_nesting_has_a_limit(pixstat):
    content = w.tar({"a.png": w.png()})
    for _ in range(7):
        content = w.tar({"a.tgz": gzip.compress(content)})
    assert pixstat.one(content)["images"]["used"] == 1
    assert "too deep" in pixstat.write({"image": w.tar({"a.tar": content})}).refusal("image")


def test_giants_are_streamed(pixstat):
    row = bytes([0]) + bytes([10, 20, 30]) * 12_000
    packer = zlib.compressobj(1)
    data = b"".join(packer.compress(row) for _ in range(5000)) + packer.flush()
    document = pixstat.one(w.png_file(12_000, 5000, 8, 2, data), "--scale", "1", memory_mb=100)
    assert (document["mean"], document["count"]) == ([10, 20, 30], [60_000_000] * 3)


def test_a_folder_that_cannot_be_listed_fails_and_a_file_costs_itself(pixstat):
    pixstat.write({"a.png": w.png(), "b.png": w.png(), "locked/c.png": w.png()})
    for name in ("b.png", "locked"):
        (pixstat.folder / name).chmod(0)
    # Permissions do not bind root unless it gives up its capabilities.
    prefix = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
    assert "cannot list ./locked: Permission denied" in pixstat.refusal(prefix=prefix)
    assert problems(pixstat.scan(".", "--exclude", "locked/*", prefix=prefix)) == {"b.png": "unreadable"}
    (pixstat.folder / "locked").chmod(0o700)
