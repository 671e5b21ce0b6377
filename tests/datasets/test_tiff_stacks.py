import re

import numpy as np
import pytest
import tifffile
import writers as w
from expected import problems, warnings

ZCHW = w.noise((4, 2, 9, 11), "u2")


def assert_has(document, values, channel_axis):
    channels = values.reshape(1, -1) if channel_axis is None else np.moveaxis(values, channel_axis, 0)
    channels = channels.reshape(len(channels), -1).astype("f8") / document["scale"]
    assert document["count"] == [channels.shape[1]] * len(channels)
    assert document["mean"] == pytest.approx(channels.mean(1), rel=1e-12)
    assert document["std"] == pytest.approx(channels.std(1), rel=1e-12)


def plain_pages(pages, **first):
    def write(file):
        with tifffile.TiffWriter(file) as writer:
            for number, page in enumerate(pages):
                writer.write(page, metadata=None, **(first if number == 0 else {}))

    return w.written(write)


def ome(*images):
    pixels = '<Image><Pixels DimensionOrder="{}" SizeX="11" SizeY="9" SizeC="2" SizeZ="{}">{}</Pixels></Image>'
    return '<OME UUID="urn:uuid:1">' + "".join(pixels.format(*image) for image in images) + "</OME>"


@pytest.mark.parametrize("byteorder", "<>")
@pytest.mark.parametrize("truncate", [False, True])
def test_imagej_stacks(pixstat, byteorder, truncate):
    options = {"imagej": True, "byteorder": byteorder, "truncate": truncate}
    document = pixstat.one(w.tiff(ZCHW, metadata={"axes": "ZCYX", "Labels": ["DAPI", "β€"] * 4}, **options))
    assert_has(document, ZCHW, 1)
    assert (document["channels"], document["images"]["used"], warnings(document)) == (["DAPI", "β€"], 1, [])
    rgb = w.noise((5, 9, 11, 3))
    assert_has(pixstat.one(w.tiff(rgb, photometric="rgb", metadata={"axes": "ZYXS"}, **options)), rgb, 3)


@pytest.mark.parametrize("truncate", [False, True])
def test_a_stack_that_is_cut_short_is_left_out(pixstat, truncate):
    whole = w.tiff(ZCHW, imagej=True, truncate=truncate)
    assert problems(pixstat.write({"a.tif": whole, "b.tif": whole[:1200]}).scan()) == {"b.tif": "truncated"}


@pytest.mark.parametrize("axes", ["TZC", "TCZ", "ZTC", "ZCT", "CTZ", "CZT"])
@pytest.mark.parametrize("kind", ["ome", "shaped"])
def test_named_axes_in_every_order(pixstat, axes, kind):
    values = w.noise([{"T": 3, "Z": 5, "C": 2}[letter] for letter in axes] + [9, 11], "u2")
    metadata = {"axes": axes + "YX", "Channel": {"Name": ["DAPI", "GFP"]}}
    document = pixstat.one(w.tiff(values, ome=kind == "ome", metadata=metadata, compression="zlib"))
    assert_has(document, values, axes.index("C"))
    assert warnings(document) == [] and (kind != "ome" or document["channels"] == ["DAPI", "GFP"])


def test_ome_with_rgb_samples(pixstat):
    rgb = w.noise((5, 9, 11, 3))
    assert_has(pixstat.one(w.tiff(rgb, photometric="rgb", ome=True, metadata={"axes": "ZYXS"})), rgb, 3)


def test_ome_planes_lie_where_tiffdata_says(pixstat):
    pages = ZCHW.reshape(8, 9, 11)
    swapped = '<TiffData IFD="1"/><TiffData IFD="0" FirstC="1"/>'
    description = ome(("XYCZT", 1, swapped), ("XYZCT", 2, '<TiffData IFD="2" PlaneCount="4"/>'))
    assert_has(pixstat.one(plain_pages(pages, description=description)), pages[[[1, 2, 3], [0, 4, 5]]], 0)


def test_ome_planes_in_other_files_count_once(pixstat):
    run = '<TiffData FirstZ="{0}" PlaneCount="2"><UUID FileName="{1}.tif">urn:uuid:{0}</UUID></TiffData>'
    description = ome(("XYCZT", 2, run.format(0, "a") + run.format(1, "b")))
    for z, name in enumerate("ab"):
        own = description.replace('UUID="urn:uuid:1"', f'UUID="urn:uuid:{z}"')
        pixstat.write({f"{name}.tif": plain_pages(ZCHW[z], description=own)})
    assert_has(pixstat.scan(), ZCHW[:2], 1)


def test_ome_images_of_another_size_are_named(pixstat):
    description = ome(("XYCZT", 1, '<TiffData PlaneCount="2"/>'), ("XYCZT", 1, '<TiffData IFD="2" PlaneCount="2"/>'))
    document = pixstat.one(plain_pages([*ZCHW[0], *ZCHW[1, :, :4, :4]], description=description))
    assert_has(document, ZCHW[0], 0)
    assert warnings(document) == ["images_missing"]


def test_the_advice_for_unexplained_pages_works(pixstat):
    pages = w.noise((5, 9, 11))
    pixstat.write({"a.tif": plain_pages(pages)})
    (warning,) = pixstat.scan()["warnings"]
    bands, slices = (pixstat.scan(".", *advice.split()) for advice in re.findall(r"--axes [A-Z]+", warning["message"]))
    assert_has(bands, pages, 0)
    assert_has(slices, pages, None)
    assert warnings(bands) == warnings(slices) == []


@pytest.mark.parametrize(
    "axes, shape", [("ZCHW", (5, 2, 9, 11)), ("CNHW", (2, 5, 9, 11)), ("HWC", (9, 11, 6)), ("NHWC", (2, 9, 11, 6))]
)
def test_axes_follow_tifffiles_shape(pixstat, axes, shape):
    values = w.noise(shape, "u2")
    assert_has(pixstat.one(w.tiff(values), "--axes", axes), values, axes.index("C"))


def test_one_page_ignores_axes_and_others_must_fit(pixstat):
    pixstat.write({"a.tif": w.tiff(ZCHW[0, 0]), "b.tif": plain_pages(ZCHW[0])})
    document = pixstat.scan(".", "--axes", "ZCHW")
    assert_has(document, ZCHW[0, 0], None)
    assert problems(document) == {"b.tif": "mismatch"}


def test_options_apply_to_each_slice(pixstat):
    taken = w.noise((4, 9, 11), "?")
    mask = w.tiff(taken.astype("u1"), imagej=True, metadata={"axes": "ZYX"})
    pixstat.write({"d/a.tif": w.tiff(ZCHW, imagej=True), "m/a.tif": mask})
    pixstat.write({f"s/{z}.tif": w.tiff(ZCHW[z], planarconfig="separate") for z in range(4)})
    assert_has(pixstat.scan("d", "--crop", "5"), ZCHW[..., 2:7, 3:8], 1)
    assert_has(pixstat.scan("d", "--mask", "m"), np.moveaxis(ZCHW, 1, 3)[taken], 1)
    assert_has(pixstat.scan("d", "--histogram", "--covariance"), ZCHW, 1)
    assert pixstat.scan("d", "--resize", "6")["std"] == pixstat.scan("s", "--resize", "6")["std"]


def test_a_fourth_float_band_marked_as_alpha(pixstat):
    values = w.noise((9, 11, 4), "f4")
    (warning,) = pixstat.one(w.tiff(values, photometric="rgb"))["warnings"]
    assert_has(pixstat.scan("image", *re.search(r"--color \w+", warning["message"])[0].split()), values, 2)
