"""NumPy's load, mean and std of a gzipped IDX file."""

import gzip
import json
import sys

import numpy as np

with gzip.open(sys.argv[1]) as file:
    pixels = np.frombuffer(file.read(), np.uint8, offset=16)
print(json.dumps({"mean": [pixels.mean() / 255], "std": [pixels.std() / 255]}))
