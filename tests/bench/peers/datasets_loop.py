"""Hugging Face's datasets with two workers and NumPy. Its Arrow copy of the Parquet file stays between rounds."""

import os
import sys

os.environ |= {"HF_HOME": f"{sys.argv[1]}.hf", "HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import datasets  # noqa: E402
import numpy as np  # noqa: E402
from common import show  # noqa: E402


def sums(row: dict) -> dict[str, np.ndarray]:
    pixels = np.asarray(row["image"].convert("RGB")).reshape(-1, 3).astype(np.float64)
    ones = np.ones(len(pixels))
    return {"sums": np.concatenate([[len(pixels)] * 3, ones @ pixels, ones @ np.square(pixels, out=pixels)])}


datasets.disable_progress_bars()
rows = datasets.Dataset.from_parquet(sys.argv[1])
summed = rows.map(sums, num_proc=2, remove_columns=["image"], load_from_cache_file=False, keep_in_memory=True)
show(*np.sum(list(summed["sums"]), axis=0).reshape(3, 3))
