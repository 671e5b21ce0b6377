"""--mask and --background."""

import numpy as np
import pytest
import writers as w
from expected import assert_is_of, flags, preprocessed, problems, warnings
from PIL import Image

RGB = np.array(w.picture())
TAKEN = w.noise((23, 37), "?", 1)


def only(pixels, taken):
    return pixels[taken][None]


def palette_mask(name):
    """Index 0 is white and index 1 black, so that going by colour would give the opposite."""
    image = Image.fromarray(TAKEN.astype("u1"), "P")
    image.putpalette([255, 255, 255, 0, 0, 0])
    return w.encode(image, name)


MASKS = {
    "bits.png": w.png_of(TAKEN),
    "ones.png": w.png_of(TAKEN.astype("u1")),
    "deep.png": w.png_of(TAKEN.astype("u2") * 256),
    "palette.png": palette_mask("PNG"),
    "palette.bmp": palette_mask("BMP"),
    "blue.png": w.png_of((TAKEN[..., None] * [0, 0, 1]).astype("u1")),
    "interlaced.png": w.interlaced_png((TAKEN[..., None] * [0, 9, 0]).astype("u1")),
    "opaque.png": w.png_of((TAKEN[..., None] * [1, 0, 0, 0] + [0, 0, 0, 255]).astype("u1")),
    "bits.bmp": w.encode(Image.fromarray(TAKEN), "BMP"),
    "negative.tif": w.tiff(-TAKEN.astype("i2"), tile=(16, 16)),
    "float.tif": w.tiff(np.where(TAKEN, 0.25, np.nan).astype("f4")),
    "white_is_zero.tif": w.tiff(~TAKEN, photometric="miniswhite"),
}


@pytest.mark.parametrize("name", MASKS)
def test_every_sort_of_mask(pixstat, name):
    pixstat.write({f"images/x/{name[:-4]}.bmp": w.encode(Image.fromarray(RGB), "BMP"), f"masks/x/{name}": MASKS[name]})
    assert_is_of(pixstat.scan("images", "--mask", "masks"), only(RGB, TAKEN))


def test_masks_that_leave_nothing_earn_a_warning(pixstat):
    pixstat.write({"images/a.png": w.png_of(RGB), "masks/a.png": w.png_of(TAKEN & False)})
    assert warnings(pixstat.scan("images", "--mask", "masks")) == ["no_values"]


def test_a_second_folder_of_masks_is_refused(pixstat):
    assert "--mask takes one name" in pixstat.command(".", "--mask=a", "--mask=b", code=2)[1]


def test_a_sample_with_one_filled_mask_knows_no_error(pixstat):
    pixstat.write({f"images/{i}.png": w.png(i) for i in range(6)})
    pixstat.write({f"masks/{i}.png": w.png_of(TAKEN & (i == 0)) for i in range(6)})
    documents = [pixstat.scan("images", "--mask=masks", "--sample=5", f"--seed={seed}") for seed in range(4)]
    assert any(document["count"][0] for document in documents)
    assert all(document["sampling"]["mean_error"] == [None] * 3 for document in documents)


@pytest.mark.parametrize("interpolation", ["bicubic", "cv-area"])
def test_a_flat_background_of_doubles_stays_background(pixstat, interpolation):
    flat = w.tiff(np.full((31, 31), 0.1))
    assert pixstat.one(flat, "--background=0.1", "--resize=13", "--interpolation", interpolation)["count"] == [0]


@pytest.mark.parametrize("source", ["images.tar", "images/a.b.png"])
def test_other_sources(pixstat, source):
    files = {"a.b.png": w.png_of(RGB)}
    pixstat.write({"images.tar": w.tar(files), "images/a.b.png": files["a.b.png"], "m/a.b.png": w.png_of(TAKEN)})
    document = pixstat.scan(source, "--mask", str(pixstat.folder / "m") + "/")
    assert_is_of(document, only(RGB, TAKEN))
    assert document["options"] == {"mask": "m"}


@pytest.mark.parametrize("line", ["../images/a.png", "{}/images/a.png"])
def test_a_path_that_leaves_the_source_finds_no_mask_outside_the_folder(pixstat, line):
    """Or else each image is its own mask."""
    listed = line.format(pixstat.folder).encode()
    pixstat.write({"images/a.png": w.png_of(RGB), "masks/b.png": w.png_of(TAKEN), "lists/train.txt": listed})
    assert "no mask" in pixstat.refusal("--list", "lists/train.txt", "--mask", "masks")


@pytest.mark.parametrize("resize, crop", [(11, None), ("50x41", 30), (None, "9x40")])
def test_masks_are_resized_with_nearest_and_padding_is_outside(pixstat, resize, crop):
    pixstat.write({"images/a.png": w.png_of(RGB), "masks/a.png": w.png_of(TAKEN)})
    taken = preprocessed(Image.fromarray(TAKEN.astype("u1")), resize, crop, "nearest") > 0
    document = pixstat.scan("images", "--mask", "masks", *flags(resize=resize, crop=crop))
    assert_is_of(document, only(preprocessed(Image.fromarray(RGB), resize, crop), taken))


@pytest.mark.parametrize("tagged", [False, True])
def test_a_mask_has_its_own_orientation(pixstat, tagged):
    mask = w.encode(Image.fromarray(TAKEN), "PNG", exif=w.exif(6)) if tagged else w.png_of(np.rot90(TAKEN, -1))
    pixstat.write({"images/a.png": w.encode(Image.fromarray(RGB), "PNG", exif=w.exif(6)), "masks/a.png": mask})
    assert_is_of(pixstat.scan("images", "--mask", "masks", "--exif"), only(RGB, TAKEN))


def test_bad_masks_are_named(pixstat):
    good = w.png_of(TAKEN)
    masks = {f"{index}.png": good for index in range(4)} | {"twice.png": good, "twice.tif": good, "cut.png": good[:60]}
    masks |= {"small.png": w.png_of(TAKEN[1:]), "missing.txt": b"no mask"}
    pixstat.write({f"masks/{name}": content for name, content in masks.items()})
    pixstat.write({f"images/{name[:-4]}.png": w.png_of(RGB) for name in masks})
    document = pixstat.scan("images", "--mask", "masks")
    expected = {"missing.png": "unreadable", "small.png": "mismatch", "twice.png": "mismatch", "cut.png": "truncated"}
    assert problems(document) == expected
    assert all("mask" in problem["message"] for problem in document["problems"])
    assert_is_of(document, *[only(RGB, TAKEN)] * 4)
    assert "not a folder" in pixstat.refusal("images", "--mask", "nowhere")


def test_an_empty_mask_leaves_no_values(pixstat):
    pixstat.write({"images/a.png": w.png_of(RGB), "masks/a.png": w.png_of(TAKEN & False)})
    arguments = ["images", "--mask", "masks", "--histogram", "--quantiles", "0.5", "--covariance", "--audit"]
    document = pixstat.scan(*arguments)
    assert document["mean"] == document["quantiles"]["values"][0] == document["covariance"][0] == [None] * 3
    assert (document["histogram"]["counts"], document["audit"]["darkest"]) == ([[]] * 3, [])
    pixstat.command(*arguments)


@pytest.mark.parametrize("dtype, value", [("u1", 0), ("u1", 255), ("i2", -1), ("f4", 0.1)])
@pytest.mark.parametrize("planar", [False, True])
def test_background_needs_every_channel(pixstat, dtype, value, planar):
    samples = np.where(w.noise((23, 37, 3), "?"), w.noise((23, 37, 3), dtype, 1), value).astype(dtype)
    stored, layout = (samples.transpose(2, 0, 1), "separate") if planar else (samples, "contig")
    content = w.tiff(stored, planarconfig=layout, tile=(16, 16))
    foreground = (samples != np.array(value, dtype)).any(axis=2)
    assert_is_of(pixstat.one(content, f"--background={value}"), only(samples, foreground))


def test_background_is_compared_last_and_without_alpha(pixstat):
    rgb = RGB * TAKEN[..., None]
    content = w.png_of(np.dstack([rgb, np.full(TAKEN.shape, 255, "u1")]))
    assert_is_of(pixstat.one(content, "--background", "0"), only(rgb, rgb.any(axis=2)))
    padded = preprocessed(Image.fromarray(rgb), 40, 50)
    assert_is_of(pixstat.one(content, *flags(background=0, resize=40, crop=50)), only(padded, padded.any(axis=2)))
