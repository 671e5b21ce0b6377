"""Makes a folder like CIFAR-10's Python version, in Python 2's form, out of a folder of its PNGs."""

import sys
from pathlib import Path

import numpy as np
from PIL import Image

sys.path.append(str(Path(__file__).parents[1] / "support"))
from download_writers import cifar_batch, python2_pickle  # noqa: E402


def write_batches(pngs: Path, folder: Path) -> None:
    images = np.stack([np.array(Image.open(path).convert("RGB")) for path in sorted(pngs.rglob("*.png"))])
    content = python2_pickle(cifar_batch(images))
    folder.mkdir()
    for number in range(1, 6):
        (folder / f"data_batch_{number}").write_bytes(content)
