"""Weather like ERA5's at 1 degree: five variables on 13 pressure levels and four at the surface, every six hours."""

from pathlib import Path

import dask.array
import numpy as np
import xarray

LEVELS = [50, 100, 150, 200, 250, 300, 400, 500, 600, 700, 850, 925, 1000]
STEPS_IN_FILE = 24
LATITUDES, LONGITUDES = np.linspace(90, -90, 181), np.arange(360.0)


def field(seed: int, shape: tuple[int, ...]) -> np.ndarray:
    """Waves and a little noise, with the 16 bits of precision that ERA5's fields have."""
    rng = np.random.default_rng(seed)
    phase, mean = rng.uniform(0, 6, (2, *shape, 1, 1))
    waves = np.cos(np.radians(LATITUDES))[:, None] * (3 + np.sin(np.radians(5 * LONGITUDES) + phase))
    return (np.round((250 + mean + 10 * waves + rng.normal(0, 0.1, waves.shape)) * 1024) / 1024).astype("f4")


def days(files: int) -> xarray.Dataset:
    """Each file's fields are the same."""

    def variable(seed: int, *levels: int) -> tuple[list[str], dask.array.Array]:
        one = dask.array.from_array(field(seed, (STEPS_IN_FILE, *levels)), chunks=(1, *levels, -1, -1), name=False)
        return ["time", *["level"] * len(levels), "latitude", "longitude"], dask.array.concatenate([one] * files)

    upper = {name: variable(seed, len(LEVELS)) for seed, name in enumerate("qtuvz")}
    surface = {name: variable(seed) for seed, name in enumerate(["msl", "t2m", "u10", "v10"], 5)}
    times = np.datetime64("2000-01-01", "ns") + np.arange(files * STEPS_IN_FILE) * np.timedelta64(6, "h")
    axes = {"time": times, "level": LEVELS, "latitude": LATITUDES, "longitude": LONGITUDES}
    return xarray.Dataset(upper | surface, axes)


def write_netcdf(folder: Path, files: int) -> None:
    """With zlib and shuffle, as the Climate Data Store has them. The later files are links to the first."""
    folder.mkdir()
    data = days(1)
    encoding = {name: {"zlib": True, "complevel": 1, "chunksizes": each.data.chunksize} for name, each in data.items()}
    data.to_netcdf(folder / "era5_000.nc", encoding=encoding)
    for number in range(1, files):
        (folder / f"era5_{number:03}.nc").hardlink_to(folder / "era5_000.nc")


def write_zarr(store: Path, files: int) -> None:
    """With Blosc and a chunk for each time, as WeatherBench 2 has them."""
    days(files).to_zarr(store, zarr_format=2)
