import time

import numpy as np
import pytest
import tifffile
import writers as w
from expected import answer, assert_is_of, problems, warnings

PIXELS = w.noise((20, 24, 3)) % 8
SHOWN = ~w.noise((20, 24), "?")
IMAGE = w.tiff(PIXELS, photometric="rgb")
MASK = w.tiff(SHOWN.astype("u1") * 255)


def aux(*values):
    band = '<PAMRasterBand band="{}"><NoDataValue>{:.14E}</NoDataValue></PAMRasterBand>'
    return f"<PAMDataset>{''.join(band.format(*pair) for pair in enumerate(values, 1))}</PAMDataset>".encode()


def assert_counts(document, pixels, shown):
    """`shown` has a value for each sample."""
    values = [pixels[..., band][shown[..., band]] for band in range(3)]
    assert document["count"] == [band.size for band in values]
    assert document["mean"] == pytest.approx([band.mean() / 255 for band in values], rel=1e-12)


FILES = {"a.tif": IMAGE, "a.tif.msk": MASK, "b.tif": IMAGE, "b.tif.aux.xml": aux(3, 3, 3), "c.tif": IMAGE}
ALL_PIXELS = np.stack([PIXELS] * 3)
ALL_SHOWN = np.stack([np.dstack([SHOWN] * 3), PIXELS != 3, PIXELS >= 0])


def test_an_internal_mask_comes_before_nodata(pixstat):
    def write(file):
        with tifffile.TiffWriter(file) as writer:
            writer.write(PIXELS, photometric="rgb", tile=(16, 16), extratags=[(42113, "s", 0, "3", True)])
            writer.write(PIXELS[::2, ::2], photometric="rgb", subfiletype=1)
            writer.write(SHOWN, photometric="mask", subfiletype=4)

    document = pixstat.one(w.written(write))
    assert_is_of(document, PIXELS[SHOWN][None])
    assert warnings(document) == []
    assert_is_of(pixstat.scan("image", "--crop", "10"), PIXELS[5:15, 7:17][SHOWN[5:15, 7:17]][None])
    assert_is_of(pixstat.scan("image", "--nodata", "none"), PIXELS)


def test_a_mask_turns_with_its_image(pixstat):
    pixstat.write({"a.tif": w.tiff(PIXELS, photometric="rgb", extratags=[(274, "H", 1, 6, True)]), "a.tif.msk": MASK})
    assert_is_of(pixstat.scan(".", "--crop", "10"), PIXELS[5:15, 7:17][SHOWN[5:15, 7:17]][None])


def test_each_band_may_have_its_own_mask_or_value(pixstat):
    shown = w.noise(PIXELS.shape, "?")
    pixstat.write({"a.tif": IMAGE, "a.tif.msk": w.tiff(shown.astype("u1"), planarconfig="contig")})
    pixstat.write({"b.tif": IMAGE, "b.tif.aux.xml": aux(1, 2, 3)})
    assert_counts(pixstat.scan("a.tif"), PIXELS, shown)
    assert_counts(pixstat.scan("b.tif"), PIXELS, PIXELS != [1, 2, 3])
    assert "different masks" in pixstat.refusal("a.tif", "--histogram")


def test_sidecars_come_with_their_images(pixstat):
    pixstat.write({f"d/{name}": content for name, content in FILES.items()})
    pixstat.write({"list.txt": b"a.tif\nb.tif\nc.tif\n"})
    shards = [pixstat.saved(f"{i}.json", "d", "--shard", f"{i}/2") for i in range(2)]
    for arguments in [[], ["--include", "*.tif"], ["--list", "list.txt"]]:
        assert_counts(pixstat.scan("d", *arguments), ALL_PIXELS, ALL_SHOWN)
    assert_counts(pixstat.merge(*shards), ALL_PIXELS, ALL_SHOWN)
    assert_is_of(pixstat.scan("d", "--nodata", "none"), *ALL_PIXELS)


@pytest.mark.parametrize("order", [(0, 1, 2, 3, 4), (3, 1, 4, 2, 0), (0, 2, 4, 1, 3)])
@pytest.mark.parametrize("arguments", [[], ["--include", "*.tif"]])
def test_an_archive_gives_its_folders_answer(pixstat, order, arguments):
    members = dict(list(FILES.items())[i] for i in order)
    folder = pixstat.write({f"d/{name}": content for name, content in FILES.items()}).scan("d", *arguments)
    for name, content in {"d.tar": w.tar(members), "d.zip": w.zip_file(members)}.items():
        packed = pixstat.one(content, *arguments, name=name)
        assert (answer(packed), packed["images"], warnings(packed)) == (answer(folder), folder["images"], [])
    piped = pixstat.scan("-", *arguments, stdin=w.tar(members))
    if order == (0, 2, 4, 1, 3):
        assert warnings(piped) == ["sidecar_late"]
    else:
        assert (answer(piped), warnings(piped)) == (answer(folder), [])


def test_the_cache_notices_sidecars(pixstat):
    pixstat.write({"d/a.tif": IMAGE})
    for value in [None, 3, 4, None]:
        if value is None:
            (pixstat.folder / "d/a.tif.aux.xml").unlink(missing_ok=True)
        else:
            pixstat.write({"d/a.tif.aux.xml": aux(value, value, value)})
        time.sleep(2.1)  # A file that has just changed is not cached.
        assert_is_of(pixstat.scan("d", "--cache", "cache"), PIXELS, nodata=value)


def test_a_sidecar_that_cannot_be_used_is_named(pixstat):
    pixstat.write({"a.tif": IMAGE, "a.tif.msk": w.tiff(PIXELS[:5, :, 0]), "b.tif": IMAGE, "b.tif.msk": MASK[:60]})
    document = pixstat.write({"c.png": w.png_of(PIXELS), "c.png.msk": MASK, "d.tif": IMAGE}).scan()
    assert_is_of(document, PIXELS, PIXELS)
    assert problems(document) == {"a.tif": "mismatch", "b.tif": "truncated"}
    assert "sidecar_ignored" in warnings(document)


def with_gdal_items(pixels, *items, **options):
    text = f"<GDALMetadata>{''.join(items)}</GDALMetadata>"
    return w.tiff(pixels, photometric="rgb", extratags=[(42112, "s", 0, text, True)], **options)


def test_nodata_values_hide_pixels_of_that_colour(pixstat):
    pixels = PIXELS % 3
    item, others = '<Item name="NODATA_VALUES">0 1  2</Item>', pixels[(pixels != [0, 1, 2]).any(2)][None]
    assert_is_of(pixstat.one(with_gdal_items(pixels, item, nodata="1")), others)
    assert_is_of(pixstat.scan("image", "--nodata", "none"), pixels)
    assert_is_of(pixstat.scan("image", "--nodata", "2"), pixels, nodata=2)
    assert_is_of(pixstat.one(with_gdal_items(pixels, item.replace("0 ", ""))), pixels)  # As in GDAL.
    sidecar = b'<PAMDataset><Metadata><MDI key="NODATA_VALUES">0 1 2</MDI></Metadata></PAMDataset>'
    pixstat.write({"d/a.tif": w.tiff(pixels, photometric="rgb"), "d/a.tif.aux.xml": sidecar})
    assert_is_of(pixstat.scan("d"), others)


def test_the_bands_descriptions_name_the_channels(pixstat):
    def named(pixels, names):
        item = '<Item name="DESCRIPTION" sample="{}" role="description">{}</Item>'
        return pixstat.one(with_gdal_items(pixels, *(item.format(*pair) for pair in names.items())))["channels"]

    assert named(PIXELS, {2: "B02", 0: "B04 &amp;amp; more", 7: "absent"}) == ["B04 & more", "2", "B02"]
    names = dict(enumerate(["red", "green", "blue", "last"]))
    assert named(np.dstack([PIXELS, PIXELS[..., 0]]), names) == ["red", "green", "blue", "last"]
    assert named(np.dstack([PIXELS, SHOWN * np.uint8(255)]), names) == ["red", "green", "blue"]
    assert named(PIXELS, {0: "<broken"}) == ["R", "G", "B"]
