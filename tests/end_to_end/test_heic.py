"""HEIC as heif-enc writes it."""

import struct
import zlib

import numpy as np
import pytest
import writers as w
from expected import answer, assert_is_of, pillow, preprocessed, problems
from PIL import Image

# Even so, heif-enc 1.15 rounds colours on their way through YCbCr. Grays stay exact.
LOSSLESS = "-L -p chroma=444"


def heic(pixstat, content, options=LOSSLESS, ending="png"):
    command = f"cp in a.{ending}; heif-enc -p preset=ultrafast {options} -o out a.{ending}; rm a.{ending}"
    return pixstat.tool(command, content)


def deep_png(rgb):
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in rgb)
    return w.png_file(rgb.shape[1], rgb.shape[0], 16, 2, zlib.compress(rows))


def converted(pixstat, content):
    return pixstat.tool("cp in a.heic; heif-convert a.heic a.png; mv a.png out; rm a.heic", content)


@pytest.mark.parametrize("size", [(37, 23), (64, 80)], ids=["padded", "plain"])
def test_lossless_gray_is_the_source_s(pixstat, size):
    image = w.picture("L", size)
    assert_is_of(pixstat.one(heic(pixstat, w.encode(image, "PNG"))), np.array(image))


@pytest.mark.parametrize("mode", ["LA", "RGBA"])
def test_alpha_is_dropped_or_kept_as_a_band(pixstat, mode):
    image = w.picture("LA").convert(mode)
    content = heic(pixstat, w.encode(image, "PNG"))
    assert_is_of(pixstat.one(content), np.array(image.convert("RGB")))
    assert_is_of(pixstat.one(content, "--color", "bands"), np.array(image.convert("RGBA")))


@pytest.mark.parametrize("options", ["-q 60 -t 16", "--full_range_flag=0 --matrix_coefficients=1 -p chroma=422"])
def test_lossy_pixels_are_heif_convert_s(pixstat, options):
    content = heic(pixstat, w.png(), options)
    assert_is_of(pixstat.one(content), pillow(converted(pixstat, content)))


@pytest.mark.parametrize("bits", [10, 12])
def test_deep_samples_stay_as_stored(pixstat, bits):
    samples = w.noise((64, 66, 3), "u2")
    content = heic(pixstat, deep_png(samples), f"{LOSSLESS} -b {bits}")
    document, stored = pixstat.one(content), (samples >> (16 - bits)).reshape(-1, 3)
    assert (document["dtype"], document["scale"]) == ("uint16", 1)
    assert np.allclose([document["mean"], document["std"]], [stored.mean(0), stored.std(0)], rtol=0, atol=0.1)
    white = heic(pixstat, deep_png(samples | 0xFFFF), f"{LOSSLESS} -b {bits}")
    pixstat.write({"d/a.heic": white, "d/b.png": w.png_of(np.full((2, 2, 3), 255, "u1"))})
    assert pixstat.scan("d")["mean"] == [1, 1, 1]


def test_premultiplied_colours_are_divided_by_alpha(pixstat):
    image = w.picture("LA").convert("RGBA").convert("RGBa")
    content = heic(pixstat, w.png_of(np.array(image)), f"{LOSSLESS} --premultiplied-alpha")
    assert_is_of(pixstat.one(content), np.array(image.convert("RGBA"))[..., :3])


@pytest.mark.parametrize("box, turn", [(b"irot\3", "ROTATE_270"), (b"imir\1", "FLIP_LEFT_RIGHT")])
def test_it_is_turned_by_its_boxes_and_not_by_exif(pixstat, box, turn):
    jpeg = w.encode(w.picture("L", (80, 64)), "JPEG", exif=w.exif(6))
    content = heic(pixstat, jpeg, "-L", "jpg").replace(b"pixi\0", box)  # heif-enc 1.15 writes neither box.
    expected = preprocessed(Image.fromarray(pillow(jpeg)).transpose(Image.Transpose[turn]), crop="7x3")
    for flags in ([], ["--exif"]):
        assert_is_of(pixstat.one(content, "--crop", "7x3", *flags), expected)


def test_only_the_primary_image_counts(pixstat):
    first, second = (w.encode(w.picture("L", (64, 64), seed), "PNG") for seed in (1, 2))
    content = heic(pixstat.write({"first.png": first}), second, f"{LOSSLESS} first.png")
    assert_is_of(pixstat.one(content), pillow(first))
    primary = content.index(b"pitm") + 9
    assert_is_of(pixstat.one(content[:primary] + b"\2" + content[primary + 1:]), pillow(second))


def test_an_avif_with_the_major_brand_mif1_keeps_its_decoder(pixstat):
    avif = pixstat.tool("cp in a.png; avifenc -s 10 -y 420 a.png a.avif; mv a.avif out", w.png())
    expected, got = (answer(pixstat.one(content)) for content in (avif, avif.replace(b"ftypavif", b"ftypmif1")))
    assert got[:3] == expected[:3]


def test_cut_and_oversized_files_are_named(pixstat):
    content = heic(pixstat, w.encode(w.picture("RGB", (64, 64)), "PNG"))
    cuts = (30, content.index(b"meta") - 4, 200, content.index(b"mdat") - 4, len(content) // 2, len(content) - 1)
    files = {f"{size}.heic": content[:size] for size in cuts}
    expected = dict.fromkeys(files, "truncated")
    sides = content.index(b"ispe") + 8
    for side in (30_000, 40_000):
        files[f"{side}.heif"] = content[:sides] + struct.pack(">II", side, side) + content[sides + 8:]
        expected[f"{side}.heif"] = "too_large"
    whole = {f"whole-{name}": content for name in files}
    document = pixstat.one(w.tar(files | whole), name="a.tar")
    assert problems(document) == {f"a.tar/{name}": kind for name, kind in expected.items()}
    assert_is_of(document, *[pillow(converted(pixstat, content))] * len(whole))
