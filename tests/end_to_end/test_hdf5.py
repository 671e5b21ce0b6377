"""HDF5 and NetCDF, as h5py and netCDF4 write them."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest
import writers as w
from expected import answer, assert_is_of, problems, warnings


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


@pytest.mark.parametrize("size", [1024, 1 << 16, 1 << 21])
def test_a_user_block_of_any_size(pixstat, size):
    images = w.noise((7, 20, 24, 3))
    content = hdf5(pixstat, {"x": images}, file_options={"userblock_size": size}).read_bytes()
    assert_is_of(pixstat.scan(), *images)
    assert_is_of(pixstat.one(w.tar({"a.nc": content}), name="a.tar"), *images)
    assert_is_of(pixstat.one(b"Some notes\n" * 93 + content[1023:]), *images)
    assert "is not a valid HDF5 file" in pixstat.write({"a.h5": content[:size]}).refusal("a.h5")


def test_the_format_of_hdf5_2(pixstat):
    """Its compressed chunks have a new index. An older library must say that it is too old."""
    helper = Path(pixstat.binary).with_name("pixstat-hdf5")
    pixstat.write({"a.h5": Path(__file__).with_name("hdf5-2.h5").read_bytes()})
    if b"libhdf5.so.320" in subprocess.run(["ldd", helper], capture_output=True).stdout:
        assert pixstat.scan(".", "--scale=1")["mean"] == pytest.approx([126.8585, 127.3725, 126.8705], rel=1e-15)
    else:
        hdf5(pixstat, {"x": w.noise((2, 20, 24, 3))}, "b.h5")
        document = pixstat.scan()
        assert problems(document) == {"a.h5": "unsupported"} and "HDF5 2" in document["problems"][0]["message"]


def test_an_image_without_a_stored_chunk_is_left_out(pixstat):
    with h5py.File(pixstat.folder / "a.h5", "w") as file:
        file.create_dataset("x", (5, 20, 20, 3), "i2", chunks=(2, 8, 8, 3), fillvalue=-7)[:4, :9] = 100
        images = file["x"][:4]
    document = pixstat.scan()
    assert_is_of(document, *images)
    assert problems(document) == {"a.h5/x/4": "truncated"} and "never written" in document["problems"][0]["message"]
    # The last four rows of each image are in no chunk.
    assert (document["filled_share"], warnings(document)) == (4 / 20, ["filled"])
    assert "--strict does not allow" in pixstat.refusal(".", "--strict")


def test_contiguous_storage_that_was_never_allocated(pixstat):
    images = w.noise((2, 20, 20, 3))
    with h5py.File(hdf5(pixstat, {f"img{i}": image for i, image in enumerate(images)}), "a") as file:
        file.create_dataset("img2", (20, 20, 3), "u1")
    document = pixstat.scan()
    assert_is_of(document, *images)
    assert problems(document) == {"a.h5/img2": "truncated"} and "filled_share" not in document


def dataset_for_each(pixstat, images):
    with h5py.File(pixstat.folder / "a.h5", "w") as file:
        space = h5py.h5s.create_simple(images.shape[1:])
        for i, image in enumerate(images):
            h5py.h5d.create(file.id, b"img%d" % i, h5py.h5t.STD_U8LE, space).write(space, space, image)


@pytest.mark.skipif("PIXSTAT_SANITIZED" in os.environ, reason="a sanitizer's own memory is past any cap")
@pytest.mark.parametrize("kilobytes", [13_000, 16_000])
def test_a_lack_of_memory_in_the_library_is_not_damage(pixstat, kilobytes):
    dataset_for_each(pixstat, w.noise((10_000, 4, 4, 3)))
    helper = shlex.quote(str(Path(pixstat.binary).with_name("pixstat-hdf5")))
    pixstat.write({"bin/pixstat-hdf5": f"#!/bin/bash\nulimit -d {kilobytes} && exec {helper}".encode()})
    (pixstat.folder / "bin/pixstat-hdf5").chmod(0o755)
    pixstat.binary = shutil.copy(pixstat.binary, pixstat.folder / "bin")
    result = pixstat.run("a.h5")
    assert result.returncode != 0 and b"memory" in result.stderr and b"damaged" not in result.stderr


def test_a_dataset_for_each_image_takes_little_memory(pixstat):
    images = w.noise((20_000, 4, 4, 3))
    dataset_for_each(pixstat, images)
    assert_is_of(pixstat.scan(memory_mb=90), *images)
    assert_is_of(pixstat.scan(".", "--key", "img9999"), images[9999])


def test_cases_count_together_without_their_labels(pixstat):
    images = [w.noise((20 + i, 20, 3), seed=i) for i in range(3)]
    arrays = {f"case{i}/image": image for i, image in enumerate(images)}
    hdf5(pixstat, arrays | {f"case{i}/mask": np.zeros((20 + i, 20), "u1") for i in range(3)})
    assert_is_of(pixstat.scan(), *images)
    assert_is_of(pixstat.scan(".", "--key", "/case1"), images[1])


def test_what_may_be_a_pyramid_needs_a_key(pixstat):
    arrays = {f"volume/s{i}": w.noise((2, 80 >> i, 80 >> i, 3), seed=i) for i in range(3)}
    hdf5(pixstat, arrays)
    assert "--key volume/s1" in pixstat.refusal()
    assert "has no array 'other'" in pixstat.refusal(".", "--key", "other")
    assert_is_of(pixstat.scan(".", "--key", "s1"), *arrays["volume/s1"])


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


def netcdf(pixstat, kind, stored, attributes=None, **options):
    """The last rows of each image are not written. Returns the values that netCDF4 does not mask."""
    with netCDF4.Dataset(pixstat.folder / "a.nc", "w", format=kind) as file:
        for name, size in {"time": len(stored), "y": 20, "x": stored.shape[2]}.items():
            file.createDimension(name, size)
        variable = file.createVariable("v", stored.dtype, ("time", "y", "x"), **options)
        variable[:, : stored.shape[1]] = stored
        variable.setncatts(attributes or {})
    with netCDF4.Dataset(pixstat.folder / "a.nc") as file:
        return file["v"][:].compressed().astype("f8")


def assert_has_values(document, values):
    assert document["count"] == [values.size]
    assert [*document["mean"], *document["std"]] == pytest.approx([values.mean(), values.std()], rel=1e-12)


def numbers(dtype, rows=17):
    return (np.arange(3 * rows * 19) % 120).reshape(3, rows, 19).astype(dtype)


@pytest.mark.parametrize("kind", ["NETCDF4", "NETCDF3_64BIT_DATA"])
@pytest.mark.parametrize("dtype", ["i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"])
def test_the_default_fill_is_not_counted(pixstat, kind, dtype):
    values = netcdf(pixstat, kind, numbers(dtype))
    document = pixstat.scan("a.nc", "--scale=1")
    assert_has_values(document, values)
    assert values.size == 3 * 17 * 19 and warnings(document) == []


@pytest.mark.parametrize("kind", ["NETCDF4", "NETCDF3_64BIT_DATA"])
def test_white_is_no_default_fill(pixstat, kind):
    stored = numbers("u1", rows=20)
    stored[1, 2] = 255
    netcdf(pixstat, kind, stored)
    assert_has_values(pixstat.scan("a.nc", "--scale=1"), stored.ravel())


@pytest.mark.parametrize(
    "dtype, attributes, options, is_counted",
    [
        ("u1", {}, {"fill_value": False}, True),
        ("u2", {}, {"fill_value": False}, False),
        ("u2", {}, {"fill_value": 7}, True),
        ("u2", {"missing_value": 7}, {}, False),
        ("i2", {"_Unsigned": "true"}, {}, True),
    ],
)
def test_when_the_default_fill_is_data(pixstat, dtype, attributes, options, is_counted):
    stored = numbers(dtype, rows=20)
    stored[1, 2] = netCDF4.default_fillvals[dtype]
    values = netcdf(pixstat, "NETCDF4", stored, attributes, **options)
    assert_has_values(pixstat.scan("a.nc", "--scale=1"), values)
    assert (values.max() > 120) == is_counted


def test_plain_hdf5_has_no_default_fill(pixstat):
    images = np.full((2, 20, 20, 3), 65535, "u2")
    with h5py.File(hdf5(pixstat, {"x": images, "n": [0, 1]}), "a") as file:
        file["n"].make_scale()
        file["x"].dims[0].attach_scale(file["n"])
    assert_is_of(pixstat.scan(), *images)


@pytest.mark.filterwarnings("ignore:WARNING. valid_")
@pytest.mark.parametrize("kind", ["NETCDF4", "NETCDF3_CLASSIC"])
@pytest.mark.parametrize(
    "dtype, attributes",
    [
        ("i2", {"valid_range": np.int16([5, 100]), "scale_factor": 0.5, "valid_min": np.int16(50)}),
        ("i2", {"valid_range": [0.0, 100.0], "scale_factor": 2.0**-12}),
        ("i2", {"valid_max": np.int16(90), "_Unsigned": "true"}),
        ("i4", {"valid_min": np.int32(5), "valid_max": 7.5}),
        ("f4", {"valid_min": np.float32(2.5), "valid_max": np.float32(90)}),
    ],
)
def test_values_out_of_the_valid_range_are_not_counted(pixstat, kind, dtype, attributes):
    stored = numbers(dtype, rows=20)
    values = netcdf(pixstat, kind, stored, attributes)
    assert_has_values(pixstat.scan(), values)
    assert 0 < values.size < stored.size
    slope = attributes.get("scale_factor", 1)
    assert_has_values(pixstat.scan(".", "--nodata=60"), values[values != 60 * slope])
    assert_has_values(pixstat.scan(".", "--nodata=none"), stored.astype("f8") * slope)


def test_a_range_in_physical_units_is_not_held_against_packed_values(pixstat):
    stored = numbers("i2", rows=20)
    netcdf(pixstat, "NETCDF4", stored, {"valid_range": [100.0, 400.0], "scale_factor": 0.5, "add_offset": 250.0})
    assert_has_values(pixstat.scan(), stored * 0.5 + 250)


def test_most_of_a_dataset_and_of_its_labels_may_be_unwritten(pixstat):
    images = w.noise((3, 32, 32, 3))
    with h5py.File(pixstat.folder / "room.h5", "w") as file:
        file.create_dataset("images", (40, 32, 32, 3), "u1", chunks=(1, 32, 32, 3))[:3] = images
    document = pixstat.scan("room.h5")
    assert_is_of(document, *images)
    assert (document["images"]["failed"], warnings(document)) == (37, [])
    assert pixstat.merge(pixstat.saved("room.json", "room.h5"))["mean"] == document["mean"]

    with h5py.File(pixstat.folder / "labelled.h5", "w") as file:
        file["images"] = images
        file.create_dataset("masks", (3, 32, 32), "u1", chunks=(1, 32, 32))[0, :8] = 1
    document = pixstat.scan("labelled.h5", "--foreground", "--strict")
    assert_is_of(document, images[0, :8], images[1, :0], images[2, :0])


def test_a_time_step_that_was_never_written(pixstat):
    netcdf(pixstat, "NETCDF4", numbers("f4"), chunksizes=(1, 20, 19))
    with netCDF4.Dataset(pixstat.folder / "a.nc", "a") as file:
        file.createVariable("w", "f4", ("time", "y", "x"), chunksizes=(1, 10, 19))[:2, :10] = 5
    document = pixstat.scan("a.nc", "--key", "w")
    assert (document["count"], document["mean"], problems(document)) == ([380], [5], {"a.nc/w/2": "truncated"})
    assert "filled_share" not in document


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
