"""LERC, which liblerc and tiffcp write, and what libtiff cannot do."""

import ctypes
import json
import struct
import zlib

import numpy as np
import pytest
import writers as w
from expected import assert_is_of, problems
from libraries import c_library

LERC = 34887


def with_short(content, tag, old, new):
    entry = struct.pack("<HHIH", tag, 3, 1, old)
    assert entry in content
    return content.replace(entry, struct.pack("<HHIH", tag, 3, 1, new))


def lerc(planes, masks):
    """`planes` is planes x H x W x depth, and `masks` has none, one, or one for each."""
    planes, masks = np.ascontiguousarray(planes), np.ascontiguousarray(masks, "u1")
    count, height, width, depth = planes.shape
    blob, size = ctypes.create_string_buffer(2 * planes.nbytes + 9999), ctypes.c_uint()
    dtype = "i1 u1 i2 u2 i4 u4 f4 f8".split().index(planes.dtype.str[1:])
    status = c_library("Lerc").lerc_encodeForVersion(
        planes.tobytes(), 4, dtype, depth, width, height, count, len(masks), masks.tobytes() or None,
        ctypes.c_double(0), blob, len(blob), ctypes.byref(size))
    assert status == 0
    return blob.raw[:size.value]


def one_tile(blob, samples, **options):
    content = w.tiff(iter([blob]), shape=samples.shape, dtype=samples.dtype, tile=(16, 16), planarconfig="contig",
                     compression="zlib", **options)
    return with_short(content, 259, 8, LERC)


@pytest.mark.parametrize("dtype", ["u1", "i2", "u4", "f4", "f8"])
@pytest.mark.parametrize("switches", ["-c lerc -r 7", "-c lerc:s1 -t -w 16 -l 16", "-c lerc:s2 -B"])
def test_lerc_as_libtiff_writes_it(pixstat, dtype, switches):
    samples = w.noise((19, 21, 2), dtype)
    if "-B" in switches and dtype[0] == "f":
        samples = samples.round()  # libtiff swaps bytes first, and must not meet what looks like NaN.
    content = pixstat.tool(f"tiffcp {switches} in out", w.tiff(samples, planarconfig="contig"))
    assert_is_of(pixstat.one(content), samples)


def test_lerc_stores_alpha_as_its_mask(pixstat):
    samples = w.noise((19, 21, 4))
    samples[..., 3], samples[:4] = 255, 0
    content = pixstat.tool("tiffcp -c lerc -r 8 in out", w.tiff(samples, photometric="rgb"))
    assert_is_of(pixstat.one(content, "--color", "bands"), samples)


@pytest.mark.parametrize("dtype", ["f4", "f8", "i2"])
@pytest.mark.parametrize("wrap", [bytes, zlib.compress])
@pytest.mark.parametrize("by_band", [False, True])
def test_lercs_masks_hide_samples(pixstat, dtype, wrap, by_band):
    samples = (w.noise((16, 16, 3), "f4") * 100).astype(dtype)
    masks = ~w.noise((3 if by_band else 1, 16, 16), "?")
    blob = lerc(np.moveaxis(samples, 2, 0)[..., None] if by_band else samples[None], masks)
    content = one_tile(wrap(blob), samples[:13, :14], nodata="-9999" if dtype == "i2" else None)
    shown = np.where(np.moveaxis(masks, 0, 2), samples, -9999).astype(dtype)
    assert_is_of(pixstat.one(content), shown[:13, :14], nodata=-9999)


def test_what_cannot_be_decoded_is_unsupported_and_only_damage_is_corrupt(pixstat):
    samples = w.noise((16, 16, 2), "i2")
    blob, plain = lerc(samples[None], []), w.tiff(samples, planarconfig="contig")
    predicted = pixstat.tool("tiffcp -c lzw:2 in out", plain)
    files = {
        "masked.tif": (one_tile(lerc(samples[None], [samples[..., 0] > 0]), samples), "unsupported", "no nodata value"),
        "newer.tif": (one_tile(blob[:6] + b"\x63" + blob[7:], samples), "unsupported", "liblerc is too old"),
        "flipped.tif": (one_tile(w.flipped(blob, 200), samples), "corrupt", "LERC"),
        "cut.tif": (one_tile(blob[:200], samples), "corrupt", "LERC"),
        "xl.tif": (with_short(plain, 259, 1, 50002), "unsupported", "JPEG XL"),
        "predictor.tif": (with_short(predicted, 317, 2, 34892), "unsupported", "Predictor"),
    }
    pixstat.write({name: it[0] for name, it in files.items()} | {f"{i}.tif": plain for i in range(len(files))})
    document = pixstat.scan()
    assert problems(document) == {name: it[1] for name, it in files.items()}
    assert all(files[problem["path"]][2] in problem["message"] for problem in document["problems"])


def test_a_shortage_of_memory_in_libtiff_is_not_damage(pixstat):
    samples = np.tile(w.noise((64, 4096)), (128, 1))
    pixstat.write({"a.tif": pixstat.tool("tiffcp -c packbits -t -w 4096 -l 8192 in out", w.tiff(samples))})
    for memory_mb in range(40, 140, 12):  # The tile takes 32 MiB in pixstat, and as much again in libtiff.
        result = pixstat.run("a.tif", memory_mb=memory_mb, threads=1)
        assert b"corrupt" not in result.stdout + result.stderr
    assert json.loads(result.stdout)["mean"] == pytest.approx([samples.mean() / 255])
