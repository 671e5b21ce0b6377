"""Arrays of xarray, h5py, Zarr and Dask, which are read in blocks. Expected numbers come from xarray and NumPy."""

import pickle
import subprocess
import sys
import threading
import time

import dask.array
import h5py
import numpy as np
import pixstat
import pytest
import torch
import xarray
import zarr
from conftest import PIXELS, check

RANDOM = np.random.default_rng(1)
# 36 MB, which is several blocks.
LARGE = RANDOM.integers(0, 256, (47, 500, 510, 3), np.uint8)


def in_h5py(values, chunks):
    return h5py.File(f"{time.monotonic_ns()}.h5", "w").create_dataset("images", data=values, chunks=chunks)


def in_zarr(values, chunks):
    return zarr.create_array({}, data=values, chunks=chunks, compressors=None)


def in_xarray(values, chunks):
    return xarray.DataArray(dask.array.from_array(values, chunks))


each_library = pytest.mark.parametrize("held", [in_h5py, in_zarr, dask.array.from_array, in_xarray])


class Watched:
    """Counts how often each sample is read, and by which threads."""

    def __init__(self, values, chunks=None):
        self.values, self.chunks = values, chunks
        self.shape, self.dtype, self.ndim = values.shape, values.dtype, values.ndim
        self.reads, self.regions, self.threads = np.zeros(values.shape, np.uint8), [], set()

    def __getitem__(self, region):
        self.reads[region] += 1
        self.regions.append(region)
        self.threads.add(threading.get_ident())
        return self.values[region]


def computed(watched, chunks):
    """Dask cannot make a part of such a chunk without making all of it."""
    return dask.array.from_array(watched, chunks, name=False, meta=np.ndarray).map_blocks(np.copy)


def weather(calendar="standard"):
    times = xarray.date_range("2017-12-25", periods=12, freq="D", calendar=calendar, use_cftime=calendar != "standard")
    upper, surface = ("time", "level", "lat", "lon"), ("time", "lat", "lon")
    variables = {
        "z": (upper, RANDOM.normal([[[54000]], [[13700]]], 900, (12, 2, 18, 36)).astype("f4"), {"units": "m2 s-2"}),
        "t2m": (surface, RANDOM.normal(280, 20, (12, 18, 36)), {"units": "K"}),
        "wind": (upper, RANDOM.normal([[[7]], [[1]]], 9, (12, 2, 18, 36)).astype("f4")),
        "crs": ((), 0),
        "station": ("time", list("abcdefghijkl")),
    }
    variables["t2m"][1][:, :3] = np.nan
    return xarray.Dataset(variables, {"time": times, "level": [500, 850], "lat": np.arange(18), "lon": np.arange(36)})


def check_channels(result, expected):
    assert sorted(result.channels) == sorted(expected)
    arrays = [expected[name].astype("f8") for name in result.channels]
    assert result.mean == pytest.approx([float(array.mean()) for array in arrays], rel=1e-12)
    assert result.std == pytest.approx([float(array.std()) for array in arrays], rel=1e-12)


def channels_of(data):
    levels = {f"{prefix}{level}": data[name].sel(level=level)
              for name, prefix in (("z", "z"), ("wind", "wind_")) for level in data.level.values if name in data}
    return levels | {"t2m": data.t2m}


@each_library
@pytest.mark.parametrize("values, chunks, options", [
    (PIXELS, (3, 5, 5, 2), {}),
    (PIXELS.astype(">i2"), (10, 8, 12, 3), {}),
    (PIXELS[0], (4, 4, 3), {}),
    (PIXELS[0, ..., 0], (4, 4), {}),
    (PIXELS.transpose(0, 3, 1, 2).astype("f4"), (4, 1, 8, 12), {"quantiles": [0.3], "covariance": True}),
    (PIXELS.transpose(3, 0, 1, 2), (1, 4, 8, 12), {"axes": "CZHW"}),
    (PIXELS, (1, 8, 12, 3), {"resize": 6, "crop": 4}),
])
def test_it_counts_as_the_numpy_array_does(held, values, chunks, options):
    ours, expected = pixstat.scan(held(values, chunks), **options), pixstat.scan(values, **options)
    for key in ("mean", "std", "channels", "count", "images", "fingerprint", "quantiles"):
        assert ours.document.get(key) == expected.document.get(key)


@each_library
def test_it_stands_wherever_an_array_does(held):
    array = held(PIXELS, (3, 8, 12, 3))
    check(pixstat.scan([array, array]))
    check(pixstat.scan([{"pixels": array, "label": 1}]))
    check(pixstat.Accumulator().update(held(PIXELS[:4], (3, 8, 12, 3))).update(PIXELS[4:]).result())
    layer = pixstat.torch.Normalization(channel_axis=-1).adapt(array)
    assert layer(torch.from_numpy(PIXELS)).mean().item() == pytest.approx(0, abs=1e-5)


@each_library
@pytest.mark.parametrize("form", [lambda mask: mask, lambda mask: mask[..., None], lambda mask: mask[0]])
def test_masks(held, form):
    mask = form(PIXELS[..., 0] > 100)
    taken = PIXELS[np.broadcast_to(mask.squeeze(), PIXELS.shape[:3])]
    lazy, lazy_mask = held(PIXELS, (3, 8, 12, 3)), held(mask, (4, 4, 4, 1)[:mask.ndim])
    for pair in ((lazy, lazy_mask), (lazy, mask), (PIXELS, lazy_mask)):
        check(pixstat.Accumulator().update(*pair).result(), taken)
    with pytest.raises(pixstat.DataError, match="its mask must have"):
        pixstat.Accumulator().update(PIXELS[:, 1:], lazy_mask)


@pytest.mark.parametrize("chunks", [None, (1, 500, 510, 3), (7, 100, 100, 1), (47, 64, 64, 3), (20, 500, 510, 3)])
def test_whole_chunks_are_read_once_by_the_calling_thread(chunks):
    array = Watched(LARGE, chunks)
    assert pixstat.scan(array).mean == pixstat.scan(LARGE).mean
    assert array.reads.min() == array.reads.max() == 1
    assert array.threads == {threading.get_ident()}
    assert 3 <= len(array.regions) < 20
    assert all(span.start % size == 0 for region in array.regions for span, size in zip(region, chunks or ()))


@pytest.mark.parametrize("chunks", [((2, 11, 10, 11, 13), 500, 510, 3), ((1, 2) * 15 + (2,), (200, 300), (500, 10), 3)])
def test_dask_computes_uneven_chunks_once(chunks):
    array = Watched(LARGE)
    assert pixstat.scan(computed(array, chunks)).std == pixstat.scan(LARGE).std
    assert array.reads.min() == array.reads.max() == 1


def test_a_chunk_that_is_larger_than_a_files_may_be():
    calls = []

    def chunk():
        calls.append(1)
        return np.broadcast_to(np.arange(1100, dtype="u2")[:, None, None], (1100, 1000, 1000))

    result = pixstat.scan(dask.array.from_delayed(dask.delayed(chunk)(), (1100, 1000, 1000), "u2"), axes="NHW")
    assert result.mean == [549.5] and len(calls) == 1


PEAK = """
import re, h5py, numpy, pixstat
def peak(): return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) >> 10
file = h5py.File("sparse.h5", "w")
images = file.create_dataset("images", {shape}, "u1", chunks={chunks}, fillvalue=51)
mask = file.create_dataset("mask", images.shape[:-1], "u1", chunks=images.chunks[:-1], fillvalue=1) if {masks} else None
accumulator, before = pixstat.Accumulator(threads=2, axes={axes!r}), peak()
print(accumulator.update(images, mask).result(quiet=True).mean[0], peak() - before)
"""


@pytest.mark.parametrize("shape, chunks, axes, masks", [
    ((5000, 256, 256, 3), (16, 256, 256, 3), None, False),
    ((5000, 256, 256, 1), (16, 256, 256, 1), None, True),
    ((18000, 18000, 3), (512, 512, 3), None, False),
    ((1000, 1000, 1000), (64, 64, 64), "ZHW", False),
])
def test_memory_does_not_grow_with_the_array(shape, chunks, axes, masks):
    code = PEAK.format(shape=shape, chunks=chunks, axes=axes, masks=masks)
    mean, megabytes = map(float, subprocess.check_output([sys.executable, "-c", code]).split())
    assert mean == 0.2 and megabytes < 150


def test_h5py_may_be_locked_by_the_caller():
    results = []
    in_h5py(LARGE, True).file.visititems(lambda name, array: results.append(pixstat.scan(array)))
    assert results[0].mean == pixstat.scan(LARGE).mean


@pytest.mark.parametrize("error", [OSError, KeyboardInterrupt])
@pytest.mark.parametrize("wrapped", [lambda array: array, lambda array: computed(array, (5, -1, -1, -1))])
def test_an_error_of_the_library_passes_and_changes_nothing(wrapped, error):
    class Failing(Watched):
        def __getitem__(self, region):
            if region[0].start >= 20:
                raise error("the disk is gone")
            return self.values[region]

    accumulator = pixstat.Accumulator().update(PIXELS)
    with pytest.raises(error, match="the disk is gone"):
        accumulator.update(wrapped(Failing(LARGE)))
    check(accumulator.result())


@pytest.mark.parametrize("array, words", [
    (lambda: in_zarr(PIXELS.astype("c8"), PIXELS.shape), "item 0.* '<c8'"),
    (lambda: in_h5py(np.zeros((3, 64, 64), "u1"), None), r"item 0 has the shape \(3, 64, 64\)(.|\n)*axes='CHW'"),
    (lambda: (array := dask.array.from_array(PIXELS))[array[:, 0, 0, 0] > 9], "compute_chunk_sizes"),
    (lambda: dask.array.ma.masked_equal(dask.array.from_array(PIXELS), 7), "is a masked array"),
    (lambda: dask.array.from_array(PIXELS).map_blocks(np.sqrt, dtype="u1"), "gave float16 .* promised uint8"),
    (lambda: weather()[["station"]], "no images"),
])
def test_what_cannot_be_counted_is_named(array, words):
    with pytest.raises(pixstat.DataError, match=words):
        pixstat.scan(array())


@pytest.mark.parametrize("dimensions, order", [
    (("time", "band", "y", "x"), (0, 3, 1, 2)),
    (("band", "x", "sample", "y"), (3, 2, 0, 1)),
    (("lat", "lon", "channel", "time"), (1, 2, 3, 0)),
])
@pytest.mark.parametrize("name", [None, "reflectance"])
def test_the_names_of_dimensions_say_the_axes(dimensions, order, name):
    result = pixstat.scan(xarray.DataArray(PIXELS.transpose(order), dims=dimensions, name=name), crop="10x6")
    check(result, PIXELS[:, 1:7, 1:11])
    assert result.document["images"]["used"] == 10


def test_bands_have_the_names_of_their_coordinate():
    array = xarray.DataArray(PIXELS.astype("u2"), {"band": ["B04", "B08", "B11"]}, ("time", "y", "x", "band"))
    assert pixstat.scan(array).channels == ["B04", "B08", "B11"]


@pytest.mark.filterwarnings("ignore::UserWarning:zarr", "ignore::FutureWarning")
@pytest.mark.parametrize("opened", [
    lambda: xarray.load_dataset("era5.zarr", engine="zarr"),
    lambda: xarray.open_zarr("era5.zarr", chunks=None),
    lambda: xarray.open_zarr("era5.zarr").chunk(time=(3, 4, 5)),
])
def test_a_dataset_counts_as_its_file_does(opened):
    data = weather()
    data.to_zarr("era5.zarr", encoding={"z": {"chunks": (5, 1, 18, 36)}}, zarr_format=2)
    result, of_file = pixstat.scan(opened()), pixstat.scan("era5.zarr")
    check_channels(result, channels_of(data))
    assert sorted(zip(result.channels, result.mean)) == sorted(zip(of_file.channels, of_file.mean))
    assert result.document["images"]["used"] == of_file.document["images"]["used"]


def test_a_data_array_has_a_channel_for_each_level():
    z = weather().z
    result = pixstat.scan(z)
    check_channels(result, {"z500": z[:, 0], "z850": z[:, 1]})
    assert result.series[0].variable == pixstat.Variable("z", list(z.dims), list(z.shape), "m2 s-2", ["500", "850"])
    check_channels(pixstat.scan(z.rename(None).chunk()), {"images_500": z[:, 0], "images_850": z[:, 1]})


@pytest.mark.parametrize("calendar", ["standard", "noleap", "360_day"])
def test_keys_and_conditions(calendar):
    data = weather(calendar)
    result = pixstat.scan(data, key=["z", "t2m"], where=["time<2018", "level=850"], quiet=True)
    check_channels(result, channels_of(data[["z", "t2m"]].sel(time="2017", level=[850])))


@pytest.mark.parametrize("options, words", [
    ({"key": "q"}, "'q'.* t2m"),
    ({"where": "year_of_data<2018"}, "no coordinate 'year_of_data'.* level"),
    ({"where": "time<1999"}, "selects nothing: time runs from 2017-12-25 to 2018-01-05"),
])
def test_a_wrong_key_or_condition(options, words):
    with pytest.raises(pixstat.PixstatError, match=words):
        pixstat.scan(weather(), **options)


def test_datasets_as_batches():
    data = weather()
    days = [data.isel(time=slice(first, first + 4)) for first in (0, 4, 8)]
    check_channels(pixstat.scan(days, where="time<2018"), channels_of(data.sel(time="2017")))
    parts = [pickle.loads(pickle.dumps(pixstat.Accumulator().update(each))) for each in days]
    check_channels(parts[0].merge(parts[1]).merge(parts[2]).result(), channels_of(data))


def test_what_xarray_makes_of_a_dataset():
    data = weather()[["z", "t2m"]]
    check_channels(pixstat.scan(data.t2m, key="t2m"), {"t2m": data.t2m})
    check_channels(pixstat.scan(data.t2m.rename(None), where="time<2018"), {"images": data.t2m.sel(time="2017")})
    check_channels(pixstat.scan(data.z.stack(sample=("time", "level"))), {"z": data.z})
    surface = data[["t2m"]].assign(warm=data.t2m > 280)
    for form in (surface, surface.to_dataarray()):
        check_channels(pixstat.scan(form), dict(surface))


def test_a_dataset_takes_one_mask_for_all():
    data = weather()
    land = data.z[0, 0].drop_vars(["time", "level"]) > 54000
    expected = channels_of(data[["z", "wind", "t2m"]].where(land))
    check_channels(pixstat.Accumulator().update(data, land).result(), expected)
    with pytest.raises(pixstat.DataError, match=r"\.where\(mask\)"):
        pixstat.Accumulator().update(data, data.t2m > 0)


def test_a_long_array_shows_its_progress(capsys):
    class Slow(Watched):
        def __getitem__(self, region):
            time.sleep(0.2)
            return self.values[region]

    pixstat.scan(Slow(LARGE), progress=True)
    assert capsys.readouterr().err.count("%") > 2


def test_none_of_the_libraries_is_imported():
    code = "import sys, pixstat; pixstat.scan(memoryview(bytes(6)).cast('B', (2, 3)), quiet=True); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "xarray", "h5py", "zarr", "dask", "cupy", "torch"}.intersection(modules)
