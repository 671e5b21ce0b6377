"""HDF5 and NetCDF, as h5py and netCDF4 write them."""

import h5py
import netCDF4
import numpy as np
import pytest
import writers as w
from expected import answer, assert_is_of, problems


def hdf5(pixstat, arrays, name="a.h5", file_options=None, **options):
    with h5py.File(pixstat.folder / name, "w", **(file_options or {})) as file:
        for key, array in arrays.items():
            file.create_dataset(key, data=array, **options)
    return pixstat.folder / name


@pytest.mark.parametrize(
    "dtype, options",
    [
        ("u1", {}),
        (">i2", {"chunks": (3, 7, 9, 2), "compression": "gzip", "shuffle": True, "fletcher32": True}),
        ("f4", {"chunks": (1, 20, 24, 3), "compression": "lzf", "shuffle": True}),
        ("u1", {"chunks": (2, 20, 24, 3), "compression": "lzf"}),
        ("f8", {"chunks": (2, 8, 8, 1), "maxshape": (7, None, 24, 3), "file_options": {"libver": "latest"}}),
        ("u2", {"chunks": (7, 5, 5, 3), "file_options": {"userblock_size": 512}}),
        ("u2", {"file_options": {"userblock_size": 512}}),
    ],
)
def test_storage_does_not_change_the_answer(pixstat, dtype, options):
    images = w.noise((7, 20, 24, 3), dtype)
    hdf5(pixstat, {"train/x": images}, **options)
    document = pixstat.scan("a.h5")
    assert_is_of(document, *images)
    assert answer(document)[2:] == answer(pixstat.one(w.npy(images), name="a.npy"))[2:]


@pytest.mark.parametrize("options", [{}, {"chunks": (1, 5, 100, 130), "compression": "lzf"}])
def test_a_large_volume_is_decoded_in_parts(pixstat, options):
    volume = w.noise((2, 12, 300, 310), "i2").astype("i4") // 256
    hdf5(pixstat, {"ct": volume}, **options)
    document = pixstat.scan("a.h5", "--axes", "CZHW")
    assert_is_of(document, np.moveaxis(volume, 0, -1).reshape(-1, 310, 2))
    assert document == pixstat.scan("a.h5", "--axes", "CZHW", threads=1)


def test_unwritten_chunks_are_the_fill_value(pixstat):
    with h5py.File(pixstat.folder / "a.h5", "w") as file:
        file.create_dataset("x", (5, 20, 20, 3), "i2", chunks=(2, 8, 8, 3), fillvalue=-7)[3, :9] = 100
        images = file["x"][:]
    assert_is_of(pixstat.scan(), *images)


def test_cases_count_together_without_their_labels(pixstat):
    images = [w.noise((20 + i, 20, 3), seed=i) for i in range(3)]
    arrays = {f"case{i}/image": image for i, image in enumerate(images)}
    hdf5(pixstat, arrays | {f"case{i}/mask": np.zeros((20 + i, 20), "u1") for i in range(3)})
    assert_is_of(pixstat.scan(), *images)
    assert_is_of(pixstat.scan(".", "--key", "/case1"), images[1])


def test_different_arrays_need_a_key(pixstat):
    arrays = {f"s/band{i}": w.noise((2, 20, 20, 3), seed=i) for i in range(3)}
    hdf5(pixstat, arrays)
    assert "--key s/band1" in pixstat.refusal()
    assert "has no array 'other'" in pixstat.refusal(".", "--key", "other")
    assert_is_of(pixstat.scan(".", "--key", "band1"), *arrays["s/band1"])


def test_from_an_archive_and_a_pipe(pixstat):
    images = w.noise((6, 256, 256, 3))
    content = hdf5(pixstat, {"x": images}).read_bytes()
    assert_is_of(pixstat.scan("-", stdin=content), *images)
    assert_is_of(pixstat.one(w.tar({"a.h5": content}), name="a.tar"), *images)


def test_cut_and_damaged_files(pixstat):
    images = w.noise((4, 64, 64, 3))
    many = hdf5(pixstat, {"x": images}, chunks=(1, 64, 64, 3), fletcher32=True).read_bytes()
    one = hdf5(pixstat, {"x": images[0]}).read_bytes()
    document = pixstat.write({"a.h5": one[:-9], "b.h5": w.flipped(many, many.index(images[3].tobytes()))}).scan()
    assert problems(document) == {"a.h5": "truncated", "b.h5/x/3": "corrupt"}
    assert_is_of(document, *images[:3])
    assert "b.h5 is cut short" in pixstat.write({"b.h5": many[:-9]}).refusal()


def test_what_cannot_be_read_is_named(pixstat):
    images = w.noise((6, 20, 20, 3))
    hdf5(pixstat, {"x": images})
    hdf5(pixstat, {"x": images}, "filter.h5", scaleoffset=0)
    hdf5(pixstat, {"x": images}, "external.h5", external=[(str(pixstat.folder / "samples"), 0, images.size)])
    with h5py.File(pixstat.folder / "link.h5", "w") as file:
        file["x"] = h5py.ExternalLink("a.h5", "x")
    with h5py.File(pixstat.folder / "virtual.h5", "w") as file:
        layout = h5py.VirtualLayout(images.shape, "u1")
        layout[:] = h5py.VirtualSource("a.h5", "x", images.shape)
        file.create_virtual_dataset("x", layout)
    with h5py.File(pixstat.folder / "giant.h5", "w") as file:
        file.create_dataset("x", (10**6, 999, 999, 3), "u1", chunks=(1, 999, 999, 3))
    document = pixstat.scan()
    refused = {f"{name}.h5/x": "unsupported" for name in ("filter", "external", "link", "virtual")}
    assert problems(document) == refused | {"giant.h5/x": "too_large"}
    assert "scaleoffset" in str(document["problems"])
    assert_is_of(document, *images)


@pytest.mark.parametrize("records", [False, True])
@pytest.mark.parametrize("kind", ["NETCDF4", "NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA"])
def test_cf_attributes(pixstat, kind, records):
    stored = w.noise((3, 17, 19), "i2")
    stored[0, :2], stored[2, 5] = -1, 77
    with netCDF4.Dataset(pixstat.folder / "a.nc", "w", format=kind) as file:
        for name, size in {"time": None if records else 3, "y": 17, "x": 19}.items():
            file.createDimension(name, size)
        file.createVariable("time", "f8", ("time",))[:] = range(3)
        file.createVariable("northing", "f4", ("y", "x"))[:] = 1
        variable = file.createVariable("t2m", "i2", ("time", "y", "x"), fill_value=-1)
        variable[:] = stored
        variable.setncatts({"scale_factor": 0.5, "add_offset": 280.0, "_Unsigned": "true", "coordinates": "northing"})
        variable.missing_value = np.int16(77)
    values = stored.view("u2")[(stored != -1) & (stored != 77)]
    for flags, expected in (((), values * 0.5 + 280), (("--stored",), values)):
        document = pixstat.scan("a.nc", *flags)
        assert (document["count"], document["images"]["used"]) == ([values.size], 3)
        assert [*document["mean"], *document["std"]] == pytest.approx([expected.mean(), expected.std()], rel=1e-12)
    assert "cut short" in pixstat.write({"a.nc": (pixstat.folder / "a.nc").read_bytes()[:-20]}).refusal()
