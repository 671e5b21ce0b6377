"""FITS files as astropy writes them."""

import gzip

import numpy as np
import pytest
import writers as w
from astropy.io import fits
from expected import assert_is_of, problems, warnings

IMAGE = w.noise((7, 9), "i2")


def file_of(*units):
    return w.written(fits.HDUList(list(units)).writeto)


def primary(array, **cards):
    unit = fits.PrimaryHDU(array)
    unit.header.update(cards)
    return file_of(unit)


def with_card(content, keyword, value, new_keyword=None):
    at = content.index(f"{keyword:8}=".encode())
    return content[:at] + f"{new_keyword or keyword:8}= {value:>20}".ljust(80).encode() + content[at + 80:]


def table():
    return fits.BinTableHDU.from_columns([fits.Column("a", "PJ()", array=[[1] * 900, [2]])])


def assert_pools(document, *arrays):
    values = np.concatenate([np.ravel(array).astype("f8") for array in arrays])
    assert document["count"] == [values.size]
    assert document["mean"] + document["std"] == pytest.approx([values.mean(), values.std()], rel=1e-12)


@pytest.mark.parametrize("dtype", ["u1", "i1", "i2", "u2", "i4", "u4", "f4", "f8"])
def test_every_type(pixstat, dtype):
    image = w.noise((7, 9), dtype)
    assert_is_of(pixstat.one(primary(image)), image)


def test_wide_integers_and_nan(pixstat):
    for wide, narrow in ("i8", "i4"), ("u8", "u4"):
        assert_is_of(pixstat.one(primary(w.noise((7, 9), narrow).astype(wide))), w.noise((7, 9), narrow))
    holed = np.where(IMAGE % 3 == 0, np.nan, IMAGE).astype("f4")
    assert_is_of(pixstat.one(primary(holed)), holed)


def test_scaling_and_blanks(pixstat):
    blank = int(IMAGE[2, 3])
    kept = IMAGE[IMAGE != blank].astype("f8")
    content = with_card(primary(IMAGE, A=0, B=0, BLANK=blank), "A", "2.5D-1", "BSCALE")
    content = with_card(content, "B", "+7. / K", "BZERO")
    assert_pools(pixstat.one(content), kept / 4 + 7)
    assert_pools(pixstat.one(content, "--stored"), kept)
    unsigned = with_card(with_card(content, "BSCALE", 1), "BZERO", 32768)
    assert_pools(pixstat.one(unsigned), kept + 32768)
    assert_pools(pixstat.one(unsigned, "--stored"), kept)


def test_planes_are_slices_unless_they_are_bands(pixstat):
    cube = w.noise((5, 7, 9), "f4")
    assert_pools(pixstat.one(primary(cube[None])), cube)
    assert_pools(pixstat.one(primary(cube[:3], CTYPE3="FREQ")), cube[:3])
    assert_is_of(pixstat.one(primary(cube[:3])), cube[:3].transpose(1, 2, 0))
    assert_is_of(pixstat.one(primary(cube, BANDS="ugriz")), cube.transpose(1, 2, 0))
    assert_is_of(pixstat.one(primary(cube), "--axes=CHW"), cube.transpose(1, 2, 0))


def test_extensions(pixstat):
    chips = [w.noise((7, 9), "u2", seed) for seed in range(3)]
    error = w.noise((7, 9), "f4")
    units = [fits.ImageHDU(array, name=name) for chip in chips for name, array in (("ERR", error), ("SCI", chip))]
    content = file_of(fits.PrimaryHDU(), table(), *units)
    assert_pools(document := pixstat.one(content), *chips)
    assert (document["images"]["used"], warnings(document)) == (1, [])
    assert_pools(pixstat.one(content, "--key=err"), error, error, error)
    assert_is_of(pixstat.one(content, "--key=5"), chips[1])
    assert "--key takes ERR, SCI" in pixstat.refusal("image", "--key=x")

    bands = file_of(fits.PrimaryHDU(IMAGE), fits.ImageHDU(chips[0], name="R"))
    assert_is_of(document := pixstat.one(bands), IMAGE)
    assert warnings(document) == ["images_missing"]
    assert warnings(pixstat.one(bands, "--key=R")) == []


def test_every_name_and_place(pixstat):
    content = primary(IMAGE)
    files = {"a.fits": content, "b.FIT": content, "c.fts": content[:2880 + IMAGE.nbytes],
             "d.fits.gz": gzip.compress(content)}
    others = {"run.fit": b"\x0e\x10\0\0\0\0\0\0.FIT", "stars.fits": file_of(fits.PrimaryHDU(), table()),
              "spectrum.fits": primary(IMAGE[0])}
    pixstat.write({f"d/{name}": it for name, it in (files | others).items()})
    pixstat.write({"d.zip": w.zip_file(files | others)})
    for source in ("d", "d.zip"):
        assert_is_of(pixstat.scan(source, "--strict"), *[IMAGE] * 4)
    assert_is_of(pixstat.scan("-", stdin=files["d.fits.gz"]), IMAGE)


def test_cut_hostile_and_compressed_files_are_named(pixstat):
    good, bare = primary(IMAGE, A=0), file_of(fits.PrimaryHDU())
    extended = file_of(fits.PrimaryHDU(), fits.ImageHDU(IMAGE))
    files = {
        "data.fits": (good[:2900], "truncated"),
        "header.fits": (good[:500], "truncated"),
        "extension.fits": (extended[:2884], "truncated"),
        "huge.fits": (with_card(with_card(good, "NAXIS1", 2**62), "NAXIS2", 2**62), "truncated"),
        "zeros.fits": (bare + bytes(5760), "corrupt"),
        "bits.fits": (with_card(good, "BITPIX", 12), "corrupt"),
        "axes.fits": (with_card(good, "NAXIS", 3), "corrupt"),
        "negative.fits": (with_card(good, "NAXIS1", -9), "corrupt"),
        "scale.fits": (with_card(good, "A", "1E999", "BSCALE"), "corrupt"),
        "groups.fits": (with_card(extended, "GCOUNT", 0)[:5760], "truncated"),
        "endless.fits": (good[:80] + b" " * (5 << 20), "too_large"),
        "many.fits": (bare + file_of(fits.PrimaryHDU(), fits.ImageHDU())[2880:] * 10_000, "too_large"),
        "rice.fits.fz": (file_of(fits.PrimaryHDU(), fits.CompImageHDU(IMAGE)), "unsupported"),
    }
    pixstat.write({name: content for name, (content, _) in files.items()})
    document = pixstat.write({f"good/{i}.fits": good for i in range(20)}).scan()
    assert_is_of(document, *[IMAGE] * 20)
    assert problems(document) == {name: kind for name, (_, kind) in files.items()}
    assert "tile compression" in pixstat.refusal("rice.fits.fz")
