"""--letterbox and --fill. tests/releases/interop_letterbox.py compares them with OpenCV itself."""

import json

import numpy as np
import pytest
import writers as w
from clips import assert_is_of_clips, clip, frames_of
from expected import answer, assert_is_of, flags, preprocessed, warnings
from PIL import Image
from test_dicom import dicom

# At 32, the sides of 64 x 5 and 64 x 7 end in a half, and that of 200 x 1 rounds to nothing.
SIZES = [(1, 1), (1, 9), (64, 5), (64, 7), (200, 1), (32, 32), (32, 19), (17, 33), (131, 19), (100, 259)]
RGB = np.array(w.picture(size=(83, 61)))


def centred(samples, width, height, fill):
    gaps = [to - has for to, has in zip((height, width), samples.shape)]
    margins = [(gap // 2, gap - gap // 2) for gap in gaps] + [(0, 0)] * (samples.ndim - 2)
    return np.pad(samples, margins, constant_values=fill)


def boxed(samples, width, height=None, fill=114, interpolation="bilinear"):
    image, height = Image.fromarray(samples), height or width
    ratio = min(width / image.width, height / image.height)
    size = "x".join(str(max(round(side * ratio), 1)) for side in image.size)
    return centred(preprocessed(image, size, None, interpolation), width, height, fill)


def pillows(side):
    return flags(letterbox=side, interpolation="bilinear")


@pytest.mark.parametrize("interpolation", ["bilinear", "lanczos", "nearest"])
@pytest.mark.parametrize("box, sides, fill", [(32, (32, 32), None), ("45x14", (45, 14), 0), (1, (1, 1), 255)])
def test_awkward_sizes(pixstat, interpolation, box, sides, fill):
    images = [np.array(w.picture(size=size, seed=seed)) for seed, size in enumerate(SIZES)]
    pixstat.write({f"{index}.png": w.png_of(image) for index, image in enumerate(images)})
    document = pixstat.scan(".", *flags(letterbox=box, fill=fill, interpolation=interpolation))
    assert_is_of(document, *(boxed(each, *sides, 114 if fill is None else fill, interpolation) for each in images))
    assert not {"default_padding", "padding_rounded"} & set(warnings(document))


def test_the_default_filter_is_opencvs_which_shrinks_without_smoothing(pixstat):
    document = pixstat.one(w.png_of(RGB[:60, :81]), "--letterbox=27")
    assert_is_of(document, centred(RGB[1:60:3, 1:81:3], 27, 27, 114))
    assert document["options"] == {"letterbox": 27}


@pytest.mark.parametrize("dtype, fill", [("u1", 7), ("i1", -7), ("u2", 60000), ("i2", -1024), ("u4", 2**31),
                                         ("i4", -70000), ("f2", -0.447), ("f4", 0.447), ("f8", 1e-9)])
@pytest.mark.parametrize("bands", [1, 2, 7])
def test_every_type_and_number_of_bands(pixstat, dtype, fill, bands):
    samples = (w.noise((5, 12, bands)) // 2).astype(dtype)
    document = pixstat.one(w.npy(samples), "--axes=HWC", *flags(letterbox=12, fill=fill), name="a.npy")
    assert_is_of(document, centred(samples, 12, 12, fill))
    assert "padding_rounded" not in warnings(document)


def test_a_fill_that_may_be_a_mistake_earns_a_warning_where_it_is_used(pixstat):
    deep = w.noise((5, 12), "u2")
    document = pixstat.one(w.png_of(deep), "--letterbox=12")
    assert_is_of(document, centred(deep, 12, 12, 114))
    assert warnings(document) == ["default_padding"]
    assert warnings(pixstat.scan("image", "--letterbox=12x5")) == []
    for fill, nearest in [(-3, 0), (1e300, 65535), (6.6, 7)]:
        document = pixstat.scan("image", *flags(letterbox=12, fill=fill))
        assert_is_of(document, centred(deep, 12, 12, nearest))
        assert warnings(document) == ["padding_rounded"]


def test_the_fill_of_a_rescaled_volume_is_physical(pixstat):
    frames = w.noise((3, 6, 10), "u2") // 64
    document = pixstat.one(dicom(frames, RescaleIntercept=-1024, RescaleSlope=2), "--letterbox=10", "--fill=-1000")
    expected = np.array([centred(2.0 * frame - 1024, 10, 10, -1000) for frame in frames])
    assert document["count"] == [300] and warnings(document) == []
    assert document["mean"] + document["std"] == pytest.approx([expected.mean(), expected.std()], rel=1e-14)


def test_each_frame_of_a_clip(pixstat):
    assert_is_of_clips(pixstat.one(clip(), *pillows(21)), [boxed(frame, 21) for frame in frames_of(clip())])


def test_an_image_is_turned_first(pixstat):
    content = w.encode(Image.fromarray(RGB), "PNG", exif=w.exif(6))
    assert_is_of(pixstat.one(content, "--exif", *pillows("40x20")), boxed(np.rot90(RGB, -1), 40, 20))


@pytest.mark.parametrize("choice", [["images", "--mask=masks"], [".", "--foreground"]])
def test_padding_is_outside_a_mask(pixstat, choice):
    taken = np.zeros(RGB.shape[:2], "u1")
    taken[:40, 20:] = 1
    for i in range(3):
        pixstat.write({f"images/{i}.png": w.png_of(RGB), f"masks/{i}.png": w.png_of(taken)})
    document = pixstat.scan(*choice, *pillows(30))
    assert_is_of(document, *[boxed(RGB, 30)[boxed(taken, 30, fill=0, interpolation="nearest") > 0][None]] * 3)


def test_padding_is_a_value_like_any_other(pixstat):
    gray = w.noise((5, 12)) // 4
    pixstat.write({"a.png": w.png_of(gray)})
    for option in ("--nodata=114", "--background=114"):
        assert_is_of(pixstat.scan(".", "--letterbox=12", option), gray)
    assert_is_of(pixstat.scan(".", "--letterbox=12", "--clip=0,100"), centred(gray, 12, 12, 100))
    document = pixstat.scan(".", "--letterbox=12", "--quantiles=0.5", "--audit")
    assert document["quantiles"]["values"] == [[114 / 255]]


def test_missing_values_stay_missing(pixstat):
    samples = np.full((8, 16), 0.25, "f4")
    samples[:, :8] = np.nan
    document = pixstat.one(w.tiff(samples), "--letterbox=8", "--fill=1")
    assert (document["count"], document["mean"]) == ([16 + 32], [(16 * 0.25 + 32) / 48])


def test_a_crop_pads_with_the_fill(pixstat):
    assert_is_of(pixstat.one(w.png_of(RGB), "--crop=3x70", "--fill=255"), centred(RGB[:, 40:43], 3, 70, 255))


@pytest.mark.parametrize("arguments, cause", [
    ("--letterbox 8 --resize 8", "takes no resize or crop"), ("--letterbox 8 --crop 8", "takes no resize or crop"),
    ("--fill 0", "nothing to fill"), ("--resize 9 --crop 8 --fill 3", "nothing to fill"),
    ("--letterbox 0", "--letterbox takes"), ("--letterbox 8 --fill nan", "--fill takes"),
])
def test_what_does_not_go_together_is_refused(pixstat, arguments, cause):
    assert cause in pixstat.write({"a.png": w.png_of(RGB)}).command(".", *arguments.split(), code=2)[1]


def test_a_flag_or_an_input_replaces_the_other_way_to_a_size(pixstat):
    def scan(project, *arguments):
        return pixstat.write({"pixstat.yaml": project.encode()}).scan(".", "--interpolation=bilinear", *arguments)

    pixstat.write({"a.png": w.png_of(RGB)})
    resized = preprocessed(Image.fromarray(RGB), 9)
    assert_is_of(scan("options: {letterbox: 20, fill: 3}"), boxed(RGB, 20, fill=3))
    assert_is_of(scan("options: {letterbox: 20, fill: 3}", "--resize=9"), resized)
    assert_is_of(scan("options: {resize: 9, crop: 8}", "--letterbox=20"), boxed(RGB, 20))
    both = "inputs: {a: {files: a.png, %s}}\noptions: {%s, fill: 3}"
    assert_is_of(scan(both % ("letterbox: 20", "resize: 9")), boxed(RGB, 20, fill=3))
    assert_is_of(scan(both % ("resize: 9", "letterbox: 20")), resized)
    for own in ("letterbox: 20, crop: 9", "fill: 3"):
        pixstat.command(".", "--project", f"inputs: {{a: {{files: a.png, {own}}}}}", code=2)


def test_shards_merge_only_if_they_mean_the_same(pixstat):
    pixstat.write({f"data/{i}.png": w.png(i) for i in range(8)})
    first = pixstat.saved("0.json", "data", "--shard=0/2", "--letterbox=40")
    spelled_out = flags(letterbox="40x40", fill=114, interpolation="cv-linear")
    second = pixstat.saved("1.json", "data", "--shard=1/2", *spelled_out)
    assert answer(pixstat.merge(first, second)) == answer(pixstat.scan("data", "--letterbox=40"))
    for name, value in [("fill", 0), ("interpolation", "bilinear")]:
        other = pixstat.saved("2.json", "data", "--shard=1/2", "--letterbox=40", f"--{name}={value}")
        difference = f"{name} is unset in one and {json.dumps(value)} in the other"
        assert difference in pixstat.command("merge", first, other, code=1)[1]
        assert difference in "".join(pixstat.command("compare", first, other))


def test_the_cache_tells_letterboxes_apart(pixstat):
    pixstat.write({"data/a.png": w.png_of(RGB)})
    for choice in 2 * [[], ["--fill=0"], ["--interpolation=bilinear"]]:
        arguments = ["data", "--letterbox=20", *choice]
        assert answer(pixstat.scan(*arguments, "--cache=cache")) == answer(pixstat.scan(*arguments))
