"""--resize, --crop and --exif give Pillow's bytes."""

import io

import numpy as np
import pytest
import writers as w
from expected import assert_is_of, flags, pillow, pixels_of, preprocessed, problems
from PIL import Image, ImageOps

PILLOWS = ["bilinear", "bicubic", "lanczos", "nearest"]
INTERPOLATIONS = [*PILLOWS, "cv-linear", "cv-area"]
SIZES = [(1, 1), (1, 9), (7, 2), (16, 16), (17, 33), (33, 32), (65, 47), (131, 19), (100, 259)]
RGB = np.array(w.picture(size=(83, 61)))
FILES = {
    **{f"{mode} PNG": w.encode(w.picture(mode, (83, 61)), "PNG") for mode in ["1", "L", "LA", "P", "RGBA"]},
    "interlaced PNG": w.interlaced_png(RGB),
    "4:4:4 JPEG": w.encode(Image.fromarray(RGB), "JPEG", subsampling=0),
    "4:2:2 JPEG": w.encode(Image.fromarray(RGB), "JPEG", subsampling=1),
    "4:2:0 JPEG": w.encode(Image.fromarray(RGB), "JPEG", subsampling=2),
    "progressive JPEG": w.encode(Image.fromarray(RGB), "JPEG", progressive=True),
    "CMYK JPEG": w.encode(w.picture("CMYK", (83, 61)), "JPEG"),
    "interlaced GIF": w.encode(w.picture("P", (83, 61)), "GIF", interlace=True),
    "BMP": w.encode(Image.fromarray(RGB), "BMP"),
    "WebP": w.encode(Image.fromarray(RGB), "WEBP"),
    "tiled TIFF": w.tiff(RGB, photometric="rgb", tile=(16, 32)),
    "planar TIFF": w.tiff(RGB.transpose(2, 0, 1), photometric="rgb", planarconfig="separate", rowsperstrip=7),
}


def check(pixstat, images, *arguments, **steps):
    document = pixstat.scan(".", "--covariance", *arguments, *flags(**steps))
    expected = [preprocessed(image, **steps) for image in images]
    assert_is_of(document, *expected)
    pixels = pixels_of(*expected) / document["scale"]
    np.testing.assert_allclose(document["covariance"], np.atleast_2d(np.cov(pixels.T, ddof=0)), rtol=1e-9, atol=1e-15)


def upright(content):
    return ImageOps.exif_transpose(Image.open(io.BytesIO(content)))


def bands(samples, **options):
    return w.tiff(samples, planarconfig="contig", **options)


@pytest.mark.parametrize("interpolation", PILLOWS)
@pytest.mark.parametrize(
    "resize, crop", [(1, None), (16, None), (41, 29), ("50x3", None), ("33x47", "32x1"), ("17x16", 20), (23, "8x40")]
)
def test_awkward_sizes(pixstat, interpolation, resize, crop):
    images = [w.picture(size=size, seed=seed) for seed, size in enumerate(SIZES)]
    pixstat.write({f"{index}.png": w.encode(image, "PNG") for index, image in enumerate(images)})
    check(pixstat, images, resize=resize, crop=crop, interpolation=interpolation)


@pytest.mark.parametrize("crop", [1, 2, 14, 15, "30x5", "4x31", 260])
def test_crop_rounds_and_pads_as_torchvision(pixstat, crop):
    images = [w.picture("L", size, seed) for seed, size in enumerate(SIZES)]
    pixstat.write({f"{index}.png": w.encode(image, "PNG") for index, image in enumerate(images)})
    check(pixstat, images, crop=crop)


@pytest.mark.parametrize("name", FILES)
def test_every_way_of_storing(pixstat, name):
    pixstat.write({"image": FILES[name]})
    image = Image.fromarray(pillow(FILES[name]))
    check(pixstat, [image], crop="21x10")
    check(pixstat, [image], resize=40, crop=17, interpolation="bicubic")


def test_colour_is_converted_first(pixstat):
    pixstat.write({"a.png": w.png_of(RGB)})
    check(pixstat, [Image.fromarray(RGB).convert("L")], "--color", "gray", resize=20, interpolation="lanczos")


def test_arrays(pixstat):
    pixstat.write({"a.npy": w.npy(np.stack([RGB, RGB[::-1]]).transpose(0, 3, 1, 2))})
    check(pixstat, [Image.fromarray(RGB), Image.fromarray(RGB[::-1])], "--channels-first", resize=20, crop=11)


@pytest.mark.parametrize("name", ["4:2:0 JPEG", "progressive JPEG", "RGBA PNG", "tiled TIFF"])
def test_damage_outside_the_crop_is_found(pixstat, name):
    pixstat.write({"cut": FILES[name][:-150], "whole": FILES[name]})
    assert problems(pixstat.scan(".", "--crop", "2")) == {"cut": "truncated"}


@pytest.mark.parametrize("name", ["JPEG", "PNG", "WEBP"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif(pixstat, name, orientation):
    content = w.encode(w.picture(size=(40, 25)), name, exif=w.exif(orientation))
    pixstat.write({"image": content})
    # The crop is off the centre by half a pixel each way, so that a mirror shows too.
    check(pixstat, [upright(content)], "--exif", resize="21x15", crop="8x4")


def test_exif_is_not_heeded_unasked(pixstat):
    pixstat.write({"a.png": w.encode(Image.fromarray(RGB), "PNG", exif=w.exif(6))})
    check(pixstat, [Image.fromarray(RGB)], crop="8x4")


def turned_tiff(orientation, **options):
    return w.tiff(RGB, photometric="rgb", extratags=[(274, "H", 1, orientation, True)], **options)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_of_tiff(pixstat, orientation):
    pixstat.write({"a.tif": turned_tiff(orientation, byteorder="<>"[orientation % 2], bigtiff=orientation > 4)})
    check(pixstat, [upright(w.encode(Image.fromarray(RGB), "PNG", exif=w.exif(orientation)))], "--exif", crop="8x4")


def test_tiff_is_turned_unasked_as_pillow_does(pixstat):
    pixstat.write({"a.tif": turned_tiff(3)})
    check(pixstat, [Image.fromarray(pillow(turned_tiff(3)))], crop="8x4")


@pytest.mark.parametrize("quarters", range(4))
@pytest.mark.parametrize("mirror", [None, 0, 1])
def test_avif_is_turned_and_then_mirrored(pixstat, quarters, mirror):
    stored = RGB[:11, :15]
    switches = f"--irot {quarters}" + ("" if mirror is None else f" --imir {mirror}")
    content = pixstat.tool(f"cp in a.png; avifenc -l -s 10 {switches} a.png out; rm a.png", w.png_of(stored))
    pixstat.write({"a.avif": content})
    turned = np.rot90(stored, quarters)
    check(pixstat, [Image.fromarray(turned if mirror is None else np.flip(turned, mirror))], "--exif", crop="8x4")


@pytest.mark.parametrize("tags", [b"", b"MM\0*\xff\xff\xff\xff", b"II*\0\x08\0\0\0\xff\xff", w.exif(9)[6:]])
def test_unreadable_exif_means_as_stored(pixstat, tags):
    content = w.encode(Image.fromarray(RGB), "JPEG", exif=b"Exif\0\0" + tags)
    pixstat.write({"a.jpg": content})
    check(pixstat, [Image.fromarray(pillow(w.encode(Image.fromarray(RGB), "JPEG")))], "--exif", crop="8x4")


@pytest.mark.parametrize("interpolation", PILLOWS)
@pytest.mark.parametrize("dtype, mode", [("u1", "u1"), ("i2", "i4"), ("u2", "i4"), ("f4", "f4")])
def test_bands_are_resized_each_as_pillow_would(pixstat, interpolation, dtype, mode):
    samples = w.noise((31, 45, 5), dtype)
    if mode == "i4":  # Far from the type's ends, which Pillow's 32 bits would overshoot.
        samples = samples // 4 + 9000
    steps = {"resize": 19, "crop": 16, "interpolation": interpolation}
    planes = [preprocessed(Image.fromarray(samples[..., band].astype(mode)), **steps) for band in range(5)]
    assert_is_of(pixstat.one(bands(samples), *flags(**steps)), np.dstack(planes).astype(dtype))


@pytest.mark.parametrize("interpolation", INTERPOLATIONS)
@pytest.mark.parametrize("dtype, gap", [("u1", 0), ("i2", -9999), ("f4", np.nan), ("f2", np.inf), ("f8", -9999)])
def test_gaps_do_not_bleed(pixstat, interpolation, dtype, gap):
    samples = np.where(w.noise((30, 40, 2), "?"), gap, [100, 200]).astype(dtype)
    pixstat.write({"a.tif": bands(samples, nodata=str(gap) if np.isfinite(gap) else None)})
    for resize in [13, 71]:
        document = pixstat.scan(".", "--scale", "1", *flags(resize=resize, interpolation=interpolation))
        assert document["min"] + document["max"] == pytest.approx([100, 200, 100, 200], rel=1e-6)
        assert 0.6 < document["count"][0] / (resize * (resize * 4 // 3)) < 0.8


@pytest.mark.parametrize("interpolation", INTERPOLATIONS)
def test_gaps_in_converted_pixels_do_not_bleed(pixstat, interpolation):
    gaps = {side: w.noise((side, side, 1), "?", side) for side in range(2, 60)}
    pixstat.write({f"{side}.png": w.png_of(np.where(gap, 7, [200] * 3).astype("u1")) for side, gap in gaps.items()})
    document = pixstat.scan(".", "--color", "gray", *flags(nodata=7, resize=21, interpolation=interpolation))
    assert document["min"] == document["max"] == [200 / 255]


def test_a_result_that_is_too_large_is_named(pixstat):
    pixstat.write({"thin.png": w.png_of(w.noise((1, 9000))), "square.png": w.png_of(w.noise((9, 9)))})
    assert problems(pixstat.scan(".", "--resize", "256")) == {"thin.png": "too_large"}
    assert "GiB" in pixstat.refusal("square.png", "--resize", "65536x65536", memory_mb=500)


@pytest.mark.parametrize("flag", ["--resize=0", "--resize=3x", "--crop=1x2x3", "--crop=65537", "--interpolation=box"])
def test_bad_values(pixstat, flag):
    assert flag.split("=")[0] + " takes" in pixstat.command(".", flag, code=2)[1]
