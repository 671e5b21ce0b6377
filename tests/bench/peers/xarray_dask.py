"""Each variable's mean and std on each level, by xarray with Dask's threads, in one pass over the chunks."""

import json
import sys
from pathlib import Path

import dask
import numpy as np
import xarray

source = Path(sys.argv[1])
if source.suffix == ".zarr":
    data = xarray.open_zarr(source)
else:
    data = xarray.open_mfdataset(sorted(source.glob("*.nc")), combine="nested", concat_dim="time", chunks={})
axes = ["time", "latitude", "longitude"]
# In float32, the results are wrong from the fourth digit on.
values = data.astype(np.float64)
results = dict(zip(("mean", "std"), dask.compute(values.mean(axes), values.std(axes))))
print(json.dumps({key: np.hstack([each[name] for name in sorted(each)]).tolist() for key, each in results.items()}))
