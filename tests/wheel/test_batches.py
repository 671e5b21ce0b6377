"""What a training script has at hand: a loader's batches, masks, rows, and arrays on a GPU."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pixstat
import pytest
import torch
from conftest import PIXELS, check, encoded
from PIL import Image


@pytest.mark.parametrize("shape, batch_size", [
    ((259, 3, 32, 32), 256), ((257, 3, 32, 32), 256), ((2, 3, 32, 32), 1), ((67, 1, 28, 28), 64), ((9, 3, 40, 24), 3),
])
def test_a_loaders_batches_need_no_axes(shape, batch_size):
    images = torch.rand(shape, generator=torch.Generator().manual_seed(0))
    loader = torch.utils.data.DataLoader(torch.utils.data.TensorDataset(images, torch.arange(len(images))), batch_size)
    of_images, of_pairs = pixstat.Accumulator(), pixstat.Accumulator()
    for pair in loader:
        of_images.update(pair[0])
        of_pairs.update(pair)
    for result in (pixstat.scan(loader), of_images.result(), of_pairs.result()):
        check(result, images.permute(0, 2, 3, 1), 1)
    check(pixstat.scan(pair), pair[0].permute(0, 2, 3, 1), 1)


@pytest.mark.parametrize("mode", ["P", "PA", "L", "1", "I"])
def test_a_pillow_mask_is_read_by_its_labels(mode):
    labels = PIXELS[0, ..., 0] % 3
    mask = Image.fromarray(labels > 0 if mode == "1" else labels)
    if mode.startswith("P"):
        mask.putpalette([255, 255, 255, 0, 0, 0, 0, 0, 9])  # The background is white, and a class is black.
    mask = mask.convert(mode)
    check(pixstat.Accumulator().update(Image.fromarray(PIXELS[0]), mask).result(), PIXELS[0][labels > 0])
    check(pixstat.Accumulator().update(PIXELS, mask).result(), PIXELS[:, labels > 0])


@pytest.mark.parametrize("held", [np.asarray, Image.fromarray, encoded])
def test_the_other_values_of_a_dict_select_and_group(held):
    rows = [{"image": held(each), "fold": np.int64(i % 5), "site": [None, "b"][i % 2]} for i, each in enumerate(PIXELS)]
    result = pixstat.scan(rows, key=["image"], where=["fold!=0", "fold<4"], group_by="site")
    check(result, PIXELS[[1, 2, 3, 6, 7, 8]])
    assert result.document["groups"]["b"]["mean"] == pytest.approx(PIXELS[[1, 3, 7]].mean((0, 1, 2)) / 255, rel=1e-14)
    with pytest.raises(pixstat.UsageError, match="item 0 has no column 'split'; it has fold.* site"):
        pixstat.scan(rows, where="split=train")
    with pytest.raises(pixstat.PixstatError, match="selects nothing"):
        pixstat.scan(rows, where="fold=7")


def test_what_has_no_columns_takes_no_condition():
    with pytest.raises(pixstat.UsageError, match="no column 'fold'"):
        pixstat.scan(PIXELS, where="fold=1")
    with pytest.raises(pixstat.UsageError, match="key takes one image from item 0"):
        pixstat.scan([{"left": PIXELS, "right": PIXELS}], key=["left", "right"])


def test_a_letterbox():
    padded = np.pad(PIXELS, [(0, 0), (2, 2), (0, 0), (0, 0)], constant_values=9)
    check(pixstat.scan(PIXELS, letterbox=12, fill=9), padded)
    check(pixstat.scan("data", letterbox=(12, 12), fill=9), padded)


class OnGpu:
    """What CuPy's array shows of itself."""

    def __init__(self, values):
        self._values, self.shape, self.dtype, self.strides = values, values.shape, values.dtype, values.strides
        self.flags = object()
        self.__cuda_array_interface__ = {"shape": self.shape, "typestr": self.dtype.str, "data": (0, False)}

    def __dlpack__(self, **options):
        raise BufferError("the memory is the GPU's")

    def __dlpack_device__(self):
        return 2, 0

    def __array__(self, dtype=None, copy=None):
        raise TypeError("Implicit conversion to a NumPy array is not allowed. Please use `.get()`")

    def get(self):
        return self._values.copy()


@pytest.fixture(params=["stand-in", "cupy", "torch"])
def on_gpu(request):
    if request.param == "stand-in":
        return OnGpu
    if not torch.cuda.is_available():
        pytest.skip("there is no GPU")
    return pytest.importorskip("cupy").asarray if request.param == "cupy" else lambda each: torch.tensor(each).cuda()


def test_arrays_on_a_gpu(on_gpu):
    mask = PIXELS[..., 0] > 100
    check(pixstat.scan(on_gpu(PIXELS)))
    check(pixstat.scan([(on_gpu(part), on_gpu(np.arange(5))) for part in (PIXELS[:5], PIXELS[5:])]))
    check(pixstat.Accumulator().update(on_gpu(PIXELS), on_gpu(mask)).result(), PIXELS[mask])


RANK = """
import json, sys, numpy, pixstat, torch, torch.distributed as distributed
backend, store, ranks, rank = sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4])
device = torch.device("cuda", rank) if backend == "nccl" else None
distributed.init_process_group(backend, "file://" + store, rank=rank, world_size=ranks, device_id=device)
accumulator = pixstat.Accumulator().update(torch.tensor(numpy.load("all.npy")[rank::ranks], device=device))
alone = pixstat.torch.all_reduce(accumulator, distributed.new_group([0])).images
print(json.dumps([alone, pixstat.torch.all_reduce(accumulator).result().document]))
distributed.destroy_process_group()
"""


@pytest.mark.parametrize("backend, ranks", [("gloo", 2), ("nccl", min(torch.cuda.device_count(), 2))])
def test_all_reduce_in_a_group_and_in_all(backend, ranks, monkeypatch):
    if ranks == 0:
        pytest.skip("there is no GPU")
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    monkeypatch.setenv("NCCL_SOCKET_IFNAME", "lo")
    np.save("all.npy", PIXELS)
    command = [sys.executable, "-c", RANK, backend, Path("store").absolute(), str(ranks)]
    for rank in [subprocess.Popen([*command, str(rank)], stdout=subprocess.PIPE) for rank in range(ranks)]:
        alone, document = json.loads(rank.communicate(timeout=120)[0].splitlines()[-1])
        assert alone == len(PIXELS) // ranks
        check(pixstat.Result(document))
