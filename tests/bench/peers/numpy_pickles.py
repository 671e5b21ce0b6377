"""CIFAR-10's batches loaded as torchvision does, and NumPy's mean and std."""

import json
import pickle
import sys
from pathlib import Path

import numpy as np

paths = sorted(Path(sys.argv[1]).glob("data_batch_*"))
batches = [pickle.loads(path.read_bytes(), encoding="latin1") for path in paths]
pixels = np.vstack([batch["data"] for batch in batches]).reshape(-1, 3, 1024)
print(json.dumps({"mean": (pixels.mean((0, 2)) / 255).tolist(), "std": (pixels.std((0, 2)) / 255).tolist()}))
