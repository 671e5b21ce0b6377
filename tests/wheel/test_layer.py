"""The Normalization layer, and releases, from data in memory."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pixstat
import pytest
import torch
from conftest import PIXELS
from PIL import Image
from pixstat.torch import Normalization
from torch.utils.data import DataLoader, TensorDataset

TENSOR = torch.from_numpy(PIXELS).permute(0, 3, 1, 2).contiguous()
LABELS = torch.arange(len(TENSOR))
NORMALIZED = (PIXELS - PIXELS.mean((0, 1, 2))) / PIXELS.std((0, 1, 2))


@pytest.mark.parametrize("source", [
    lambda: "data",
    lambda: sorted(Path("data").iterdir()),
    lambda: PIXELS,
    lambda: TENSOR,
    lambda: TensorDataset(TENSOR, LABELS),
    lambda: DataLoader(TensorDataset(TENSOR / 255, LABELS), batch_size=3),
    lambda: ((Image.fromarray(pixels), 0) for pixels in PIXELS),
])
def test_adapt_takes_what_scan_takes_and_then_pixels_or_floats(source):
    layer = Normalization.adapt(source())
    for given in (TENSOR, TENSOR / 255):
        np.testing.assert_allclose(layer(given).movedim(1, -1), NORMALIZED, atol=1e-5)


@pytest.mark.parametrize("axis, shape", [(-3, (3, 3, 3, 3)), (-1, (3, 3, 3, 3)), (1, (3, 3, 3, 3)), (-4, (3,) * 5),
                                         (1, (3,) * 5), (-1, (3,) * 5), (-3, (3,) * 5)])
def test_the_layers_axis_is_that_of_the_tensors(axis, shape):
    values = torch.from_numpy(np.random.default_rng(0).integers(0, 256, shape, np.uint8))
    layer = Normalization(channel_axis=axis)
    assert layer.adapt(DataLoader(TensorDataset(values), batch_size=2)) is layer
    np.testing.assert_allclose(layer.mean, values.movedim(axis, 0).flatten(1).double().mean(1) / 255, atol=1e-6)


RANKS = """
import sys, pixstat, torch
rank = int(sys.argv[1])
torch.distributed.init_process_group("gloo", f"file://{sys.argv[2]}", rank=rank, world_size=2)
data = torch.load("pixels.pt")
loader = torch.utils.data.DataLoader(data, 2, sampler=torch.utils.data.DistributedSampler(data))
print(pixstat.torch.Normalization.adapt(loader).mean.tolist())
torch.distributed.destroy_process_group()
"""


def test_every_rank_adapts_to_the_whole_dataset(tmp_path):
    torch.save(TENSOR, "pixels.pt")
    ranks = [subprocess.Popen([sys.executable, "-c", RANKS, rank, tmp_path / "store"], stdout=subprocess.PIPE)
             for rank in "01"]
    for rank in ranks:
        mean = json.loads(rank.communicate(timeout=120)[0].splitlines()[-1])
        np.testing.assert_allclose(mean, PIXELS.mean((0, 1, 2)) / 255, atol=1e-6)


def test_a_scan_of_totensor_batches_serves_a_transformers_processor():
    from transformers import ViTImageProcessor

    stats = pixstat.scan(DataLoader(TensorDataset(TENSOR / 255, LABELS), batch_size=4), key=0, axes="NCHW")
    Path("m").mkdir()
    Path("m/config.json").write_text('{"model_type": "vit"}')
    with pytest.warns(pixstat.PixstatWarning):
        pixstat.attach(stats, "m")
    output = ViTImageProcessor.from_pretrained("m")(Image.fromarray(PIXELS[0]), do_resize=False, return_tensors="pt")
    np.testing.assert_allclose(output["pixel_values"][0].movedim(0, -1), NORMALIZED[0], atol=1e-5)
    assert pixstat.verify("m", stats) and pixstat.verify("m", "data")
    with pytest.raises(pixstat.ScanError, match="scale=255"):
        pixstat.attach(pixstat.scan(TENSOR.float(), axes="NCHW"), "m", force=True)
