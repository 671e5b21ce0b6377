"""A last band that is marked as alpha, and may be near infrared or a stain."""

import csv
import io

import numpy as np
import pytest
import writers as w
from expected import answer, assert_is_of, pixels_of, warnings

GEOTIFF = [(33550, "d", 3, (10.0, 10.0, 0.0), True)]
RGB = w.noise((20, 24, 3))


def marked(samples, extratags=GEOTIFF, **options):
    return w.tiff(samples, photometric="rgb", extrasamples=["unassalpha"], extratags=extratags, **options)


def with_last(band, colors=RGB):
    return np.dstack([colors, np.broadcast_to(band, colors.shape[:2]).astype(colors.dtype)])


INFRARED = with_last(w.noise((20, 24), seed=1))
CUT_OUT = with_last(w.noise((20, 24), "?") * 255)


@pytest.mark.parametrize("dtype, tags", [("u1", GEOTIFF), ("u2", []), ("i2", []), ("f4", [])])
@pytest.mark.parametrize("planes", ["contig", "separate"])
def test_a_graded_band_is_counted(pixstat, dtype, tags, planes):
    samples = w.noise((19, 21, 4), dtype)
    stored = samples if planes == "contig" else np.moveaxis(samples, 2, 0)
    assert_is_of(document := pixstat.one(marked(stored, tags, planarconfig=planes)), samples)
    assert warnings(document) == ["alpha_counted"] and document["warnings"][0]["options"] == {"color": "rgb"}
    assert_is_of(document := pixstat.scan("image", "--color", "rgb"), samples[..., :3])
    assert warnings(document) == []


@pytest.mark.parametrize("dtype, opaque", [
    ("u1", 255), ("u2", 65535), ("u2", 255), ("i2", 32767), ("f4", 1), ("f4", 255),
])
def test_clear_and_opaque_are_dropped(pixstat, dtype, opaque):
    colors = w.noise((20, 24, 3), dtype)
    samples = with_last(w.noise((20, 24), "?") * opaque, colors)
    assert_is_of(document := pixstat.one(marked(samples)), colors)
    assert (document["channels"], warnings(document)) == (["R", "G", "B"], [])
    assert pixstat.scan("image", "--resize", "7")["channels"] == ["R", "G", "B"]
    assert_is_of(pixstat.scan("image", "--color", "bands"), samples)


def test_an_ordinary_pictures_alpha_is_dropped(pixstat):
    assert_is_of(document := pixstat.one(marked(INFRARED, [])), RGB)
    assert warnings(document) == []


def test_gray_with_alpha_earns_a_warning(pixstat):
    content = w.tiff(INFRARED[..., 2:], planarconfig="contig", extrasamples=["unassalpha"], extratags=GEOTIFF)
    assert_is_of(document := pixstat.one(content), RGB[..., 2])
    assert warnings(document) == ["alpha_dropped"]


def test_one_graded_sample_in_a_large_file_is_found(pixstat):
    samples = np.zeros((1600, 1600, 4), "u1")
    samples[-1, -1, 3] = 7
    assert pixstat.one(marked(samples, tile=(256, 256), compression="zlib"))["max"] == [0, 0, 0, 7 / 255]


@pytest.mark.parametrize("images, channels, expected", [
    ([INFRARED, with_last(0), with_last(255)], 4, ["alpha_counted"]),
    ([CUT_OUT, CUT_OUT, RGB], 3, []),
    ([INFRARED, CUT_OUT, RGB, RGB], 3, ["alpha_unshared"]),
])
def test_a_dataset_is_counted_alike_and_whole(pixstat, images, channels, expected):
    pixstat.write({f"d/g{i}/a.tif": marked(it) if it.shape[2] == 4 else w.tiff(it, photometric="rgb")
                   for i, it in enumerate(images)})
    counted = [image[..., :channels] for image in images]
    options = ["--covariance", "--quantiles", "0.5", "--audit", "--group-by", "1"]
    assert_is_of(document := pixstat.scan("d", *options, "--strict", "--manifest", "m.csv"), *counted)
    assert warnings(document) == expected
    assert document["images"]["kinds"] == {"rgb/uint8" if channels == 3 else "4-band/uint8": len(images)}
    assert document["covariance"] == pytest.approx(np.cov(pixels_of(*counted).T / 255, bias=True), abs=1e-12)
    rows = list(csv.DictReader(io.StringIO((pixstat.folder / "m.csv").read_text())))
    assert {row["mode"] for row in rows} == set(document["images"]["kinds"])
    shards = [pixstat.saved(f"{i}.json", "d", *options, "--shard", f"{i}/3") for i in range(3)]
    merged = pixstat.merge(*shards)
    assert (answer(merged), merged["warnings"]) == (answer(document), document["warnings"])
    assert pixstat.merge(pixstat.saved("whole.json", "d"))["warnings"] == document["warnings"]


def test_a_merge_decides_again(pixstat):
    pixstat.write({"a/0.tif": marked(INFRARED), **{f"b/{i}.tif": w.tiff(RGB, photometric="rgb") for i in range(2)}})
    assert_is_of(merged := pixstat.merge(pixstat.saved("a.json", "a"), pixstat.saved("b.json", "b")), RGB, RGB, RGB)
    assert warnings(merged) == ["alpha_unshared"]


def test_a_stray_picture_does_not_cost_the_band(pixstat):
    pixstat.write({"a.tif": marked(INFRARED), "b.tif": marked(INFRARED), "c.png": w.encode(w.picture(), "PNG")})
    assert_is_of(pixstat.scan(), INFRARED, INFRARED)


def test_a_blank_band_joins_those_that_are_not_marked(pixstat):
    unmarked = w.tiff(INFRARED, planarconfig="contig")
    pixstat.write({"a.tif": unmarked, "b.tif": unmarked, "c.tif": marked(with_last(0))})
    assert_is_of(pixstat.scan(), INFRARED, INFRARED, with_last(0))


def test_opaque_is_neither_foreground_nor_nodata(pixstat):
    colors = RGB.copy()
    colors[:5], colors[5, :, 0] = 0, 255
    pixstat.write({"alpha": marked(with_last(255, colors), nodata="255"), "band": marked(with_last(9, colors))})
    assert_is_of(pixstat.scan("alpha", "--background", "0", "--nodata", "none"), colors[5:])
    assert_is_of(pixstat.scan("band", "--background", "0"), with_last(9, colors))
    complete = colors[(colors != 255).all(2)] / 255
    assert pixstat.scan("alpha", "--covariance")["covariance"] == pytest.approx(np.cov(complete.T, bias=True))
