"""Data that exists only inside a program."""

import copy
import json
import pickle
import subprocess
import sys
import threading
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pixstat
import pytest
import torch
from conftest import PIXELS, check, encoded
from PIL import Image

TENSOR = torch.from_numpy(PIXELS).permute(0, 3, 1, 2).contiguous()


class Pairs(torch.utils.data.Dataset):
    def __len__(self):
        return len(TENSOR)

    def __getitem__(self, index):
        return TENSOR[index % len(TENSOR)], index


def refilled():
    buffer = np.empty_like(PIXELS[0])
    for pixels in PIXELS:
        buffer[:] = pixels
        yield buffer


@pytest.mark.parametrize("source, options", [
    (lambda: PIXELS, {}),
    (lambda: PIXELS[::-1, :, ::-1], {}),
    (lambda: np.asfortranarray(PIXELS), {}),
    (lambda: np.frombuffer(PIXELS.tobytes(), np.uint8).reshape(PIXELS.shape), {}),
    (lambda: TENSOR, {"axes": "NCHW"}),
    (lambda: TENSOR.to(memory_format=torch.channels_last), {"axes": "NCHW"}),
    (Pairs, {"axes": "CHW"}),
    (lambda: torch.utils.data.DataLoader(Pairs(), batch_size=3, num_workers=1), {"axes": "NCHW", "key": 0}),
    (refilled, {"axes": "HWC"}),
    (lambda: map(Image.fromarray, PIXELS), {}),
    (lambda: [encoded(pixels) for pixels in PIXELS], {}),
    (lambda: [{"photo": Image.fromarray(pixels).convert("RGBA"), "label": 1} for pixels in PIXELS], {}),
    (lambda: np.array([f"data/{index}.png" for index in range(10)]), {}),
])
def test_sources(source, options):
    result = pixstat.scan(source(), **options)
    check(result)
    assert (result.mean, result.std) == (pixstat.scan("data").mean, pixstat.scan("data").std)


@pytest.mark.parametrize("decode", [True, False])
def test_a_hugging_face_dataset(decode):
    import datasets

    images = [{"bytes": encoded(pixels), "path": None} for pixels in PIXELS]
    dataset = datasets.Dataset.from_dict({"image": images, "label": range(10)})
    check(pixstat.scan(dataset.cast_column("image", datasets.Image(decode=decode))))


@pytest.mark.parametrize("dtype", ["i1", "u2", ">i2", "i4", "i8", "f2", "f4", "f8"])
def test_dtypes(dtype):
    values = (PIXELS // 2).astype(dtype)
    check(pixstat.scan(values), values, 1)


def test_tensors_that_need_a_step_first():
    values = TENSOR.bfloat16().requires_grad_()
    check(pixstat.scan(values, axes="NCHW"), PIXELS, 1)


def test_pillows_modes_count_as_in_a_file():
    images = [Image.fromarray(PIXELS[0]).convert(mode) for mode in ("RGB", "L", "P", "1", "CMYK")]
    check(pixstat.scan(images), [np.asarray(image.convert("RGB")) for image in images])
    deep = PIXELS[0, ..., 0].astype("u2") * 200
    check(pixstat.scan(Image.fromarray(deep)), deep[..., None], 1)


def test_an_array_is_not_copied():
    values = np.ones((100, 100, 100, 3), np.float32)
    tracemalloc.start()
    pixstat.scan(values)
    assert tracemalloc.get_traced_memory()[1] < values.nbytes / 10
    tracemalloc.stop()


def test_what_is_ambiguous_is_refused():
    with pytest.raises(pixstat.ScanError, match=r"axes='NCHW'\)  # 5 images"):
        pixstat.scan(TENSOR.reshape(5, 6, 8, 12))
    with pytest.raises(pixstat.UsageError, match="key=0 or key=1"):
        pixstat.scan([(PIXELS[0], PIXELS[1])])
    with pytest.raises(pixstat.UsageError, match="reads its source twice"):
        pixstat.scan(PIXELS, sample=2)


def test_damaged_bytes_are_left_out_and_named():
    with pytest.warns(pixstat.PixstatWarning, match="item 10"):
        check(pixstat.scan([*map(encoded, PIXELS), encoded(PIXELS[0])[:99]]))


@pytest.mark.parametrize("wrong, words", [
    (PIXELS.astype("f4"), "image 0 of batch 1 has 3 channels of float32"),
    (PIXELS[..., :1], "batch 1 has 1 channel"),
    (PIXELS[0], r"batch 1 has the shape \(8, 12, 3\)"),
    (PIXELS.astype("c8"), "batch 1 has a dtype"),
    ([PIXELS, PIXELS[..., :2]], "item 1 of batch 1 has 2 channels"),
    ("data", "batch 1 is a str"),
])
def test_a_wrong_batch_is_named_and_changes_nothing(wrong, words):
    accumulator = pixstat.Accumulator(axes="NHWC").update(PIXELS)
    before = accumulator.result().document
    with pytest.raises(ValueError, match=words):
        accumulator.update(wrong)
    assert accumulator.result().document == before


@pytest.mark.parametrize("form", [lambda mask: mask, lambda mask: mask[:, None].byte(), lambda mask: mask[0]])
def test_masks(form):
    mask = form(TENSOR[:, 0] > 100)
    taken = np.broadcast_to(mask.numpy().squeeze().astype(bool), PIXELS.shape[:3])
    check(pixstat.Accumulator(axes="NCHW").update(TENSOR, mask).result(), PIXELS[taken])
    with pytest.raises(pixstat.ScanError, match="its mask must have"):
        pixstat.Accumulator(axes="NCHW").update(TENSOR, mask[..., 1:])


def test_a_letterbox():
    padded = np.pad(PIXELS, [(0, 0), (2, 2), (0, 0), (0, 0)], constant_values=7)
    check(pixstat.Accumulator(axes="NHWC", letterbox=12, fill=7).update(PIXELS).result(), padded)
    with pytest.raises(ValueError, match="nothing to fill"):
        pixstat.Accumulator(fill=7)


def test_merging_pickling_and_copying():
    options = {"axes": "NHWC", "quantiles": [0.5], "covariance": True, "audit": True}
    parts = [pixstat.Accumulator(**options).update(part) for part in (PIXELS[:0], PIXELS[:3], PIXELS[3:])]
    whole = copy.deepcopy(parts[0])
    for part in parts:
        whole.merge(pickle.loads(pickle.dumps(part)))
    check(whole.result())
    check(pixstat.merge(part.result() for part in parts[1:]))
    assert whole.result().document["quantiles"] == pixstat.scan("data", quantiles=[0.5]).document["quantiles"]
    with pytest.raises(pixstat.UsageError, match="different options"):
        whole.merge(pixstat.Accumulator())
    with pytest.raises(pixstat.ScanError, match="no images"):
        parts[0].result()


def test_other_threads_run_during_an_update():
    accumulator = pixstat.Accumulator(axes="NHWC", threads=1)
    endless = np.broadcast_to(np.uint8(7), (200, 1000, 1000, 3))
    entered, ran = threading.Event(), []

    def update():
        entered.set()
        accumulator.update(endless)
        ran.append("update")

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # Now only a release lets this thread go on.
    try:
        thread = threading.Thread(target=update)
        thread.start()
        entered.wait()
        ran.append("main")
        thread.join()
    finally:
        sys.setswitchinterval(interval)
    assert ran == ["main", "update"]


RANK = """
import json, sys, numpy, pixstat, torch.distributed
rank = int(sys.argv[1])
torch.distributed.init_process_group("gloo", init_method="file://" + sys.argv[2], rank=rank, world_size=3)
accumulator = pixstat.Accumulator(axes="NHWC").update(numpy.split(numpy.load("all.npy"), [0, 7])[rank])
print(json.dumps(pixstat.torch.all_reduce(accumulator).result().document))
torch.distributed.destroy_process_group()
"""


def test_all_reduce_with_unequal_and_no_data(monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    np.save("all.npy", PIXELS)
    command = [sys.executable, "-c", RANK]
    store = Path("store").absolute()
    ranks = [subprocess.Popen([*command, str(rank), store], stdout=subprocess.PIPE) for rank in range(3)]
    documents = [json.loads(rank.communicate(timeout=120)[0].splitlines()[-1]) for rank in ranks]
    assert documents[0] == documents[1] == documents[2]
    check(pixstat.Result(documents[0]))


def test_a_long_scan_shows_its_progress(capsys):
    def slow():
        for pixels in PIXELS[:3]:
            yield pixels
            time.sleep(0.6)

    pixstat.scan(slow(), progress=True)
    assert "3 images" in capsys.readouterr().err


@pytest.mark.parametrize("steps", [("ours", "theirs"), ("theirs", "ours"), ("system", "ours", "theirs")])
def test_it_gets_along_with_another_cpp_runtime(steps):
    """Each step reads or writes numbers through its runtime's locale."""
    code = {
        "ours": "import pixstat; pixstat.Accumulator()",
        "theirs": "import torch; assert '1.5' in str(torch._C.parse_schema('f(float x=1.5) -> ()'))",
        "system": "import ctypes, sys; ctypes.CDLL(sys.base_prefix + '/lib/libstdc++.so.6', ctypes.RTLD_GLOBAL)",
    }
    subprocess.run([sys.executable, "-c", "\n".join(code[step] for step in steps)], check=True)


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_pillow_images_are_blended(mode):
    rgba = Image.fromarray(np.dstack([PIXELS[0], PIXELS[1, ..., 0]]))
    image = rgba.quantize(20) if mode == "P" else rgba.convert(mode)
    image.save("image.png")
    image = Image.open("image.png")
    blended = Image.alpha_composite(Image.new("RGBA", image.size, "#ff8000"), image.convert("RGBA"))
    check(pixstat.scan([image], blend="#ff8000"), np.array(blended)[..., :3])
