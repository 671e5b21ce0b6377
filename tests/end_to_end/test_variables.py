"""Variables, levels and --where on coordinates. The expected numbers are xarray's."""

import json
import tarfile

import cftime
import h5py
import netCDF4
import numpy as np
import pytest
import writers as w
import xarray
from expected import assert_is_of, warnings

LEVELS = [1000, 850, 500]
CHANNELS = ["t1000", "t850", "t500", "t2m", "z1000", "z850", "z500"]
NAMES = ("time", "level", "lat", "lon")


def weather(times=10, start="2017-12-27", rows=12):
    rng = np.random.default_rng(times)

    def field(mean, *levels):
        step = np.arange(*levels or [1]).reshape(-1, *[1] * 2) * mean if levels else 0
        return (rng.normal(mean, mean / 20, (times, *levels, rows, 20)) + step).astype("f4")

    variables = {
        "t": (NAMES, field(250, 3), {"units": "K"}),
        "t2m": (NAMES[:1] + NAMES[2:], field(280), {"units": "K"}),
        "z": (NAMES, field(9000, 3), {"units": "m2 s-2"}),
    }
    days = (np.datetime64(start) + np.arange(times)).astype("M8[ns]")
    return xarray.Dataset(variables, dict(zip(NAMES, (days, LEVELS, np.linspace(55, -55, rows), np.arange(20.0)))))


def save(pixstat, data, name="a.nc", chunks=None):
    path = pixstat.folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    key = "chunks" if name.endswith(".zarr") else "chunksizes"
    sizes = dict(zip(NAMES, chunks or ()))
    encoding = {each: {key: [sizes[axis] for axis in data[each].dims]} for each in data if chunks}
    if name.endswith(".zarr"):
        data.to_zarr(path, encoding={each: {key: tuple(one[key])} for each, one in encoding.items()})
    else:
        data.to_netcdf(path, encoding=encoding, format="NETCDF3_64BIT" if name.startswith("classic") else "NETCDF4")
    return name


def by_channel(data, axis="level"):
    fields = {}
    for name, array in data.items():
        for level in array[axis].values if axis in array.dims else [None]:
            label = name if level is None else f"{name}{'' if len(name) == 1 else '_'}{level}"
            fields[label] = (array if level is None else array.sel({axis: level})).astype("f8")
    return fields


def assert_has(result, fields):
    assert result["channels"] == list(fields)
    assert result["count"] == [int(field.count()) for field in fields.values()]
    assert result["mean"] == pytest.approx([float(field.mean()) for field in fields.values()], rel=1e-12)
    assert result["std"] == pytest.approx([float(field.std()) for field in fields.values()], rel=1e-11)


STORES = [("classic.nc", None), ("a.nc", None), ("a.nc", (4, 2, 5, 7))]
STORES += [("a.zarr", (1, 3, 12, 20)), ("a.zarr", (3, 1, 7, 9))]


@pytest.mark.parametrize("name, chunks", STORES)
def test_each_variable_and_level_is_a_channel(pixstat, name, chunks):
    data = weather()
    document = pixstat.scan(save(pixstat, data, name, chunks))
    assert_has(document, by_channel(data))
    assert document["channels"] == CHANNELS and not warnings(document)
    assert document["summary"].startswith("10 samples of 3 variables in 7 channels")


@pytest.mark.parametrize("name, chunks", STORES)
@pytest.mark.parametrize(
    "conditions, selection",
    [
        (["time<2018"], {"time": slice(None, "2017")}),
        (["time>2017-12-28", "time <= 2018-01-03"], {"time": slice("2017-12-29", "2018-01-03")}),
        (["time=2017-12-28,2018-01"], {"time": ["2017-12-28", *[f"2018-01-0{day}" for day in range(1, 6)]]}),
        (["level!=850", "lat>=0", "lon=1,2,8,19"], {"level": [1000, 500], "lat": slice(90, 0), "lon": [1, 2, 8, 19]}),
    ],
)
def test_where_selects_as_xarray_does(pixstat, name, chunks, conditions, selection):
    data = weather()
    document = pixstat.scan(save(pixstat, data, name, chunks), *[f"--where={each}" for each in conditions])
    assert_has(document, by_channel(data.sel(selection)))


def test_where_reads_no_other_chunk(pixstat):
    data = weather()
    save(pixstat, data, "a.zarr", (5, 1, 12, 20))
    for chunk in [*pixstat.folder.glob("a.zarr/*/1.*"), *pixstat.folder.glob("a.zarr/[tz]/0.0.0.0")]:
        chunk.write_bytes(b"damaged")
    document = pixstat.scan("a.zarr", "--where=time<2018", "--where=level<1000", "--strict")
    assert_has(document, by_channel(data.sel(time="2017", level=[850, 500])))


@pytest.mark.parametrize(
    "calendar, units, first",
    [
        ("standard", "hours since 1-1-1 00:00:0.0", 17_523_000),
        ("gregorian", "days since 1582-10-01", -300),
        ("proleptic_gregorian", "days since 1582-10-01T12:00:00Z", -300),
        ("noleap", "days since 1850-01-01", 54_700),
        ("360_day", "minutes since 1999-12-30 23:00:00 -02:00", 0),
    ],
)
def test_calendars_agree_with_cftime(pixstat, calendar, units, first):
    numbers = first + np.arange(400) * {"h": 31, "d": 1.75, "m": 2111}[units[0]]
    values = np.random.default_rng(0).normal(size=(400, 4, 4))
    with netCDF4.Dataset(pixstat.folder / "a.nc", "w") as file:
        for name, size in zip(("time", "y", "x"), (None, 4, 4)):
            file.createDimension(name, size)
        file.createVariable("v", "f8", ("time", "y", "x"))[:] = values
        time = file.createVariable("time", "f8", "time")
        time[:], time.units, time.calendar = numbers, units, calendar
    texts = np.array([each.isoformat() for each in cftime.num2date(numbers, units, calendar)])
    for prefix in texts[200][:4], texts[150][:7], texts[45][:10], texts[399][:16]:
        taken = np.char.startswith(texts, prefix)
        assert_has(pixstat.scan("a.nc", f"--where=time={prefix}"), {"v": xarray.DataArray(values[taken])})


def test_another_calendar_is_refused_by_name(pixstat):
    attributes = {"units": "days since 2000-01-01", "calendar": "julian"}
    data = weather().assign_coords(time=("time", np.arange(10), attributes))
    assert "the calendar 'julian'" in pixstat.refusal(save(pixstat, data), "--where=time<2018")
    assert_has(pixstat.scan("a.nc"), by_channel(data))


@pytest.mark.parametrize("source", ["a.nc", "."])
@pytest.mark.parametrize(
    "option, message",
    [
        ("--where=tme<2018", "has no coordinate 'tme'; it has time, level, lat, lon"),
        ("--where=valid_time<2018", "has no coordinate 'valid_time'"),
        ("--where=member=1", "the coordinates are lat, level, lon, time"),
        ("--where=time<1990", "selects nothing: time runs from 2017-12-27 to 2018-01-05"),
        ("--where=level=7", "selects nothing: level runs from 500 to 1000"),
        ("--where=time<May", "time holds times, and 'May' is not a time"),
        ("--where=level=high", "level holds numbers, and 'high' is not a number"),
        ("--where=level~5", "one of = != < <= > >="),
        ("--key=zz", "there is no array 'zz'; the arrays are t, t2m, z"),
    ],
)
def test_a_wrong_name_lists_those_there_are(pixstat, source, option, message):
    save(pixstat, weather())
    result = pixstat.run(source, "--key=t", option)
    assert result.returncode in (1, 2) and not result.stdout and message in result.stderr.decode()


def in_folders(pixstat):
    """As WeatherBench has them: a folder for each variable, a file for each year, and constants beside them."""
    data = weather(rows=16)
    for year in "2017", "2018":
        save(pixstat, data[["t2m"]].sel(time=year), f"2m_temperature/t2m_{year}.nc")
        for level in 850, 500:
            save(pixstat, data[["z"]].sel(time=year, level=level), f"geopotential_{level}/z_{year}.nc")
    land = xarray.DataArray((np.indices((16, 20))[1] > 8).astype("f4"), dims=("lat", "lon"), attrs={"units": "1"})
    save(pixstat, xarray.Dataset({"land_sea_mask": land}), "constants.nc")
    return data.assign(land_sea_mask=land).sel(level=[500, 850])[["land_sea_mask", "t2m", "z"]]


def test_variables_in_files_of_their_own(pixstat):
    data = in_folders(pixstat)
    assert_has(pixstat.scan(), by_channel(data))
    earlier = pixstat.scan(".", "--where=time<2018")
    assert_has(earlier, by_channel(data.sel(time="2017")))
    assert warnings(earlier) == ["without_coordinate"]


def test_key_repeats_and_gives_the_order(pixstat):
    data = in_folders(pixstat)
    document = pixstat.scan(".", "--key=z", "--key=t2m")
    assert_has(document, by_channel(data[["z", "t2m"]]))
    assert document["options"]["key"] == ["z", "t2m"]
    assert_has(pixstat.scan(".", "--key=t2m"), by_channel(data[["t2m"]]))


def test_a_folder_its_tar_its_shards_its_cache_and_its_project_file_agree(pixstat):
    data = weather(40)
    save(pixstat, data, "data/train.zarr", (2, 3, 12, 20))
    save(pixstat, weather(4), "data/val.nc")
    with tarfile.open(pixstat.folder / "data.tar", "w") as tar:
        tar.add(pixstat.folder / "data", "")
    shards = [pixstat.saved(f"{i}.json", "data", f"--shard={i}/3") for i in range(3)]
    cached = [pixstat.scan("data", "--cache=cache") for _ in range(2)]
    pixstat.command("init", "data", "-o", "made.yaml")
    pixstat.write({"one.yaml": b"inputs: {weather: '*'}"})
    described = pixstat.scan("data", "--config=made.yaml")
    for document in pixstat.scan("data.tar"), pixstat.merge(*shards), *cached, described:
        assert_has(document, by_channel(data))
    named = pixstat.scan("data", "--config=one.yaml")
    assert dict(zip(named["channels"], named["mean"])) == dict(zip(CHANNELS, cached[0]["mean"]))


def test_a_sample_has_every_channel(pixstat):
    document = pixstat.scan(save(pixstat, weather(40)), "--sample=5")
    assert document["channels"] == CHANNELS and document["count"] == [5 * 12 * 20] * 7


def test_ls_lists_shapes_and_units(pixstat):
    save(pixstat, weather())
    rows = [line.split() for line in pixstat.command("ls", "a.nc")[0].splitlines()]
    assert "z time: 10, level: 3, lat: 12, lon: 20 m2 s-2 1000, 850, 500".split() in [row[:15] for row in rows]
    listed = json.loads(pixstat.command("ls", "a.nc", "--json")[0])
    assert [series["name"] for series in listed["series"]] == CHANNELS
    assert listed["series"][3]["variable"].items() >= {"name": "t2m", "shape": [10, 12, 20], "units": "K"}.items()


def test_each_grid_is_an_input(pixstat):
    coarse, fine = weather(), weather(rows=24).rename(z="g", t="q", t2m="d2m")[["d2m", "g"]]
    save(pixstat, coarse), save(pixstat, fine, "b.nc")
    document = pixstat.scan()
    assert document["mean"] is None
    assert_has(document["inputs"][0], by_channel(coarse))
    assert_has(document["inputs"][1], by_channel(fine))


@pytest.mark.parametrize("name", ["a.nc", "a.zarr"])
@pytest.mark.parametrize("axis, steps", [("depth", [0.5, 10.25, 99.5]), ("species", ["co", "no2", "o3"])])
def test_other_named_axes_are_levels_too(pixstat, name, axis, steps):
    data = weather().rename(level=axis, z="conc")[["conc"]].assign_coords({axis: steps})
    assert_has(pixstat.scan(save(pixstat, data, name)), by_channel(data, axis))
    assert_has(pixstat.scan(name, f"--where={axis}={steps[1]}"), by_channel(data.sel({axis: steps[1:2]}), axis))


def test_axes_can_pool_the_levels_or_read_them_together(pixstat):
    data = weather()[["z"]]
    assert_has(pixstat.scan(save(pixstat, data), "--axes=NZHW"), {"z": data.z.astype("f8")})
    together = pixstat.scan("a.nc", "--axes=NCHW", "--covariance")
    assert_has(together, by_channel(data))
    assert "covariance" in together


def test_an_empty_variable_is_named_and_series_of_stations_are_no_images(pixstat):
    data = weather().assign(flux=lambda it: it.t2m * np.nan, zonal=lambda it: it.t.mean("lon"))
    document = pixstat.scan(save(pixstat, data))
    assert document["channels"] == ["flux", *CHANNELS] and document["mean"][0] is None
    assert warnings(document) == ["empty_channels"]


def test_each_camera_of_a_robot_is_an_input(pixstat):
    cameras = {"cam0": w.noise((3, 4, 16, 20, 3)), "cam1": w.noise((3, 4, 16, 20, 3), seed=1) // 4}
    with h5py.File(pixstat.folder / "robot.hdf5", "w") as file:
        for demo in range(3):
            file[f"data/demo_{demo}/actions"], file[f"data/demo_{demo}/joints"] = np.ones((4, 7)), np.ones((4, 7, 3))
            for name, frames in cameras.items():
                file[f"data/demo_{demo}/obs/{name}"] = frames[demo]
    assert [each["name"] for each in pixstat.scan()["inputs"]] == list(cameras)
    for name, frames in cameras.items():
        assert_is_of(pixstat.scan(".", "--input", name), *frames.reshape(-1, 16, 20, 3))


@pytest.mark.parametrize("shape", [(16, 20), (3, 16, 20)])
def test_arrays_that_are_named_after_pressure_levels_are_no_samples(pixstat, shape):
    names = [f"{name}_{level}" for name in ("q", "t", "u", "v", "w", "z") for level in (500, 700, 850)]
    fields = {name: np.random.default_rng(i).normal(i, 1, shape) for i, name in enumerate(names)}
    with h5py.File(pixstat.folder / "a.h5", "w") as file:
        file.update(fields)
    axes = ["--axes=NHW"] * (len(shape) == 3)
    assert_has(pixstat.scan(".", *axes), {name: xarray.DataArray(field) for name, field in fields.items()})


def test_the_arrays_of_an_npz_are_variables_and_splits(pixstat):
    fields = {name: np.random.default_rng(i).normal(i, 1, (40, 1, 8, 8)) for i, name in enumerate(["u10", "v10"])}
    np.savez(pixstat.folder / "wind.npz", **fields)
    assert_has(pixstat.scan("wind.npz", "--axes=NCHW"), {name: xarray.DataArray(each) for name, each in fields.items()})
    images = w.noise((50, 28, 28))
    np.savez(pixstat.folder / "digits.npz", x_train=images[:40], x_test=images[40:], y_train=np.arange(40))
    assert_is_of(pixstat.scan("digits.npz"), *images[:40])


def test_a_level_is_not_pooled_with_the_variable_that_has_its_name(pixstat):
    data = weather().rename(t2m="z500")[["z", "z500"]]
    fields = dict(zip(["z1000", "z850", "z_500"], by_channel(data[["z"]]).values())) | by_channel(data[["z500"]])
    assert_has(pixstat.scan(save(pixstat, data)), fields)
    named = pixstat.write({"pixstat.yaml": b"inputs: {weather: '*'}"}).scan()
    assert_has(named, dict(sorted(fields.items())))


def test_fields_of_one_name_in_parallel_folders_are_inputs(pixstat):
    data = weather().rename(t2m="Band1")[["Band1"]]
    folders = {"rain": data / 100, "temperature": data}
    for name, fields in folders.items():
        for day in range(10):
            save(pixstat, fields.isel(time=day), f"{name}/{day}.nc")
    inputs = pixstat.scan()["inputs"]
    assert [each["name"] for each in inputs] == list(folders)
    for found, fields in zip(inputs, folders.values()):
        assert_has(found, by_channel(fields))


def test_a_time_is_never_compared_with_an_index(pixstat):
    save(pixstat, weather(), "a.zarr")
    assert "has no values for its axis time" in pixstat.refusal("a.zarr/z", "--where=time<2018")


def test_a_list_passes_on_the_conditions_that_it_has_no_column_for(pixstat):
    data = weather()
    save(pixstat, data), save(pixstat, weather(4), "b.nc")
    pixstat.write({"files.csv": b"path,model\na.nc,kept\nb.nc,other\n"})
    document = pixstat.scan("--list=files.csv", "--where=model=kept", "--where=time<2018")
    assert_has(document, by_channel(data.sel(time="2017")))


def test_a_file_for_each_time_is_taken_or_left_whole(pixstat):
    data = weather()[["t2m"]]
    for day in range(10):
        save(pixstat, data.isel(time=day), f"{day}.nc")
    document = pixstat.scan(".", "--where=lat>0", "--where=time<2018")
    assert_has(document, by_channel(data.sel(time="2017", lat=slice(90, 0))))


def test_too_many_levels_are_refused(pixstat):
    data = xarray.Dataset({"v": (("level", "plev", "y", "x"), np.zeros((65, 64, 2, 2), "f4"))})
    assert "has more than 4,096 levels" in pixstat.refusal(save(pixstat, data))


def test_numbered_bands_are_channels(pixstat):
    bands = {f"band{i}": np.random.default_rng(i).normal(i, 1, (16, 20)) for i in range(1, 4)}
    with h5py.File(pixstat.folder / "a.h5", "w") as file:
        file.update(bands)
    assert_has(pixstat.scan(), {name: xarray.DataArray(band) for name, band in bands.items()})
