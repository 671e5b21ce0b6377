"""NVIDIA DALI's CPU pipeline: read, decode and reduce in its own threads."""

import os
from typing import Any

import numpy as np
from common import images, show
from nvidia.dali import fn, pipeline_def, types

BATCH = 100
paths = images()


@pipeline_def(batch_size=BATCH, num_threads=os.cpu_count(), device_id=None)
def pipeline() -> tuple[Any, ...]:
    data, _ = fn.readers.file(files=paths, pad_last_batch=True)
    image = fn.decoders.image(data, output_type=types.RGB)
    return image.shape(), fn.reductions.mean(image, axes=(0, 1)), fn.reductions.mean_square(image, axes=(0, 1))


pipe, total = pipeline(), np.zeros((3, 3))
pipe.build()
for start in range(0, len(paths), BATCH):
    shape, mean, square = (out.as_array()[: len(paths) - start].astype(float) for out in pipe.run())
    n = shape[:, 0] * shape[:, 1]
    total += [np.full(3, n.sum()), n @ mean, n @ square]
show(*total)
