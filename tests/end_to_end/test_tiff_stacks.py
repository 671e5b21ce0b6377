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


@pytest.mark.parametrize("order", ["czt", "ctz", "zct", "ztc", "tcz", "tzc", "xyzct", "default"])
def test_imagej_names_the_order_of_its_pages(pixstat, order):
    axes = order.replace("default", "czt")[-3:][::-1]
    values = w.noise([{"t": 3, "z": 5, "c": 2}[letter] for letter in axes] + [9, 11], "u2")
    labels = np.array(["DAPI", "GFP"])[np.indices(values.shape[:3])[axes.index("c")]].ravel().tolist()
    description = f"ImageJ=1.54f\nimages=30\nchannels=2\nslices=5\nframes=3\norder={order}\n"
    tags = tifffile.imagej_metadata_tag({"Labels": labels}, "<")
    document = pixstat.one(plain_pages(values.reshape(30, 9, 11), description=description, extratags=tags))
    assert_has(document, values, axes.index("c"))
    assert document["channels"] == ["DAPI", "GFP"]


def test_imagejs_palette_only_displays_a_single_page(pixstat):
    values, green = w.noise((9, 11)), np.outer([0, 257, 0], np.arange(256)).astype("u2")
    assert_has(pixstat.one(w.tiff(values, photometric="palette", colormap=green, imagej=True)), values, None)
    inverting = w.tiff(values, photometric="miniswhite", description="ImageJ=1.54f\n", metadata=None)
    assert_has(pixstat.one(inverting), values, None)
    ordinary = pixstat.one(w.tiff(values, photometric="palette", colormap=green))
    assert_has(ordinary, np.dstack([0 * values, values, 0 * values]), 2)


@pytest.mark.parametrize("axes, shape", [
    ("CYX", (4, 9, 11)), ("YXC", (9, 11, 4)), ("ZCYX", (5, 4, 9, 11)), ("ZYX", (3, 9, 11)), ("TYX", (4, 9, 11)),
    ("YXZ", (9, 11, 3)), ("CZYX", (2, 3, 9, 11)), ("TCZYX", (5, 2, 4, 9, 11)),
])
def test_tifffiles_axes_win_over_its_rgb(pixstat, axes, shape):
    values = w.noise(shape)
    planes = "separate" if axes.endswith("YX") else "contig"
    content = w.tiff(values, photometric="rgb", planarconfig=planes, metadata={"axes": axes})
    channel = axes.index("C") if "C" in axes else None
    assert_has(document := pixstat.one(content), values, channel)
    assert warnings(document) == []
    middle = values.take(range(2, 7), axes.index("Y")).take(range(3, 8), axes.index("X"))
    assert_has(pixstat.scan("image", "--crop", "5"), middle, channel)
