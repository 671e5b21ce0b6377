"""The Normalization layer in PyTorch. What is saved is loaded by a process that has no pixstat."""

import importlib.util
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from models import MEAN, STD, document
from PIL import Image
from program import BINARY
from torch import nn

os.environ.update(PIXSTAT_BINARY=str(BINARY), HF_HUB_OFFLINE="1", HF_HUB_DISABLE_TELEMETRY="1",
                  MLFLOW_DISABLE_TELEMETRY="true")

import pixstat as package  # noqa: E402
from pixstat.torch import Normalization  # noqa: E402

PIXELS = torch.from_numpy(np.random.default_rng(0).integers(0, 256, (2, 3, 4, 5), np.uint8))
NORMALIZED = torch.from_numpy((PIXELS.numpy() / 255 - MEAN[:, None, None]) / STD[:, None, None]).float()


def exported(pixstat, name="doc.json"):
    pixstat("export", name, "--to", "pytorch", "-o", "normalization.py")
    spec = importlib.util.spec_from_file_location("normalization", os.path.abspath("normalization.py"))
    sys.modules["normalization"] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.Normalization


@pytest.fixture(params=["package", "export"])
def make(request, pixstat):
    """Makes the layer of a document, in both ways."""
    if request.param == "package":
        return lambda name="doc.json", **options: Normalization(package.load(name), **options)
    return lambda name="doc.json", **options: exported(pixstat, name)(**options)


def close(got, expected, tolerance=1e-5):
    torch.testing.assert_close(got, expected, atol=tolerance, rtol=0)


def test_pixels_and_scaled_floats_give_the_same(make):
    for given in (PIXELS, PIXELS / 255, (PIXELS / 255).double()):
        close(make()(given), NORMALIZED)
    close(make(floats=False)(PIXELS), NORMALIZED)
    with pytest.raises(TypeError, match="integer pixels"):
        make(floats=False)(PIXELS / 255)


@pytest.mark.parametrize("axis, arrange", [
    (-3, lambda x: x[0]), (1, lambda x: x), (-1, lambda x: x.movedim(1, -1)), (-4, lambda x: torch.stack([x] * 3, 2)),
    (-3, lambda x: x.contiguous(memory_format=torch.channels_last)),
])
def test_the_channel_axis(make, axis, arrange):
    close(make(channel_axis=axis)(arrange(PIXELS)), arrange(NORMALIZED))


def test_other_channels_are_refused_and_not_broadcast(make):
    for wrong in (PIXELS.movedim(1, -1), PIXELS[:, :1]):
        with pytest.raises(ValueError, match="expected 3 channels"):
            make()(wrong)


def ct():
    return document("ct.json", [20], [50], dtype="int16", scale=2, options={"clip": "-160,240", "scale": 2})


CT = torch.tensor([-1000, 0, 100, 3000], dtype=torch.int16).view(1, 1, 2, 2)
CT_NORMALIZED = (torch.tensor([-160.0, 0, 100, 240]).view(1, 1, 2, 2) - 40) / 100


def test_it_clips_where_the_scan_did(make):
    close(make(ct())(CT), CT_NORMALIZED)
    close(make(ct())(CT / 2), CT_NORMALIZED)


@pytest.mark.parametrize("convert, dtype", [
    (nn.Module.half, torch.half), (nn.Module.bfloat16, torch.bfloat16),
    (lambda model: model.to(torch.half), torch.half), (lambda model: model.half().float(), torch.float),
])
def test_large_values_survive_low_precision(make, convert, dtype):
    name = document("pressure.json", [101325.5], [4], dtype="float32", scale=1)
    values = torch.tensor([101321.5, 101333.5]).view(1, 1, 1, 2)
    close(convert(nn.Sequential(make(name)))(values), torch.tensor([[[[-1, 2]]]], dtype=dtype))
    with torch.autocast("cpu", torch.half):
        close(make(name)(values), torch.tensor([[[[-1.0, 2]]]]))


def network(layer):
    torch.manual_seed(0)
    return nn.Sequential(layer, nn.Conv2d(3, 2, 3), nn.BatchNorm2d(2))


def test_training_moves_nothing(make):
    before = make().state_dict()
    model = network(make()).train()
    torch.distributed.init_process_group("gloo", f"file://{os.path.abspath('store')}", rank=0, world_size=1)
    try:
        parallel = nn.parallel.DistributedDataParallel(model)
        optimizer = torch.optim.AdamW(parallel.parameters(), lr=1, weight_decay=1)
        for _ in range(2):
            parallel(PIXELS).square().sum().backward()
            optimizer.step()
    finally:
        torch.distributed.destroy_process_group()
    torch.optim.swa_utils.update_bn([PIXELS], model)
    converted = nn.SyncBatchNorm.convert_sync_batchnorm(model)
    close(converted[0].state_dict(), before, 0)
    assert list(converted[0].parameters()) == []


def test_an_empty_layer_says_so_and_takes_all_from_a_state_dict(pixstat):
    layer = Normalization()
    with pytest.raises(ValueError, match="no numbers yet"):
        layer(PIXELS)
    layer.load_state_dict(Normalization(ct()).state_dict())
    close(layer(CT), CT_NORMALIZED)
    layer.load_state_dict(exported(pixstat)().state_dict())
    close(layer(PIXELS), NORMALIZED)


def test_adapt_scans_a_path(pixstat):
    np.save("a.npy", PIXELS.numpy())
    layer = Normalization()
    layer.adapt("a.npy", axes="NCHW")
    for adapted in (layer, Normalization.adapt(Path("a.npy"), axes="NCHW", floats=False)):
        values = adapted(PIXELS).movedim(1, 0).flatten(1)
        close(torch.stack([values.mean(1), values.std(1, correction=0)]), torch.tensor([[0.0] * 3, [1] * 3]))
    assert not adapted.floats


def test_torch_compile(pixstat):
    model = network(Normalization("doc.json")).eval()
    close(torch.compile(model, fullgraph=True)(PIXELS), model[1:](NORMALIZED))


# The stranger's own class has other numbers, so that the right ones can only come from the files.
MODELS = """
import lightning, torch
from huggingface_hub import PyTorchModelHubMixin
from normalization import Normalization

def network(layer=None):
    return torch.nn.Sequential(layer or Normalization(), torch.nn.Conv2d(3, 2, 3), torch.nn.BatchNorm2d(2))

class Hub(torch.nn.Module, PyTorchModelHubMixin):
    def __init__(self):
        super().__init__()
        self.net = network()

class Lit(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.net = network()

    def training_step(self, batch):
        return self.net(batch).sum()

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=0)
"""
STRANGER = """
import importlib.util, mlflow.pytorch, onnxruntime, safetensors.torch, torch
from their_models import Hub, Lit, network
assert importlib.util.find_spec("pixstat") is None
onnxruntime.disable_telemetry_events()

def loaded(state):
    model = network()
    model.load_state_dict(state)
    return model.eval()

def in_onnx(name):
    return lambda x: torch.from_numpy(onnxruntime.InferenceSession(name).run(None, {"x": x.numpy()})[0])

pixels = torch.load("pixels.pt")
either = {
    "m.pth": loaded(torch.load("m.pth")), "m.safetensors": loaded(safetensors.torch.load_file("m.safetensors")),
    "script.pt": torch.jit.load("script.pt"), "hub": Hub.from_pretrained("hub").net.eval(),
    "m.ckpt": Lit.load_from_checkpoint("m.ckpt").net.eval(), "mlflow": mlflow.pytorch.load_model("mlflow"),
}
fixed = {"traced.pt": torch.jit.load("traced.pt"), "m.pt2": torch.export.load("m.pt2").module(),
         "m.onnx": in_onnx("m.onnx"), "traced.onnx": in_onnx("traced.onnx")}
with torch.no_grad():
    outputs = {name: [model(pixels), model(pixels / 255)] for name, model in either.items()}
    torch.save(outputs | {name: [model(pixels)] for name, model in fixed.items()}, "outputs.pt")
"""


def run_stranger(python, code):
    Path("stranger.py").write_text(code)
    subprocess.run([python, "-B", "-E", "stranger.py"], check=True)


def test_every_format_loads_without_pixstat_and_verifies(pixstat):
    import lightning
    import mlflow.pytorch
    import safetensors.torch

    exported(pixstat, document("other.json", [0.9], [0.9]))
    Path("their_models.py").write_text(MODELS)
    theirs = {}
    exec(MODELS, theirs)
    model = network(Normalization("doc.json")).eval()
    torch.save(model.state_dict(), "m.pth")
    safetensors.torch.save_file(model.state_dict(), "m.safetensors")
    torch.jit.script(model).save("script.pt")
    torch.jit.trace(model, PIXELS).save("traced.pt")
    torch.export.save(torch.export.export(model, (PIXELS,)), "m.pt2")
    for name, dynamo in (("m.onnx", True), ("traced.onnx", False)):
        torch.onnx.export(model, (PIXELS,), name, input_names=["x"], dynamo=dynamo, verbose=False)
    mlflow.pytorch.save_model(model, "mlflow", pip_requirements=["torch"])
    hub, lit = theirs["Hub"](), theirs["Lit"]()
    hub.net = lit.net = model
    hub.save_pretrained("hub")
    trainer = lightning.Trainer(max_epochs=1, barebones=True)
    trainer.fit(lit, iter([PIXELS]))  # It keeps the model in eval mode.
    trainer.save_checkpoint("m.ckpt")
    torch.save(PIXELS, "pixels.pt")

    run_stranger(sys.executable, STRANGER)
    outputs = torch.load("outputs.pt")
    assert len(outputs) == 10
    for name, results in outputs.items():
        close(results, [model[1:](NORMALIZED).detach()] * len(results))
        assert pixstat.findings(name, "--strict") == set(), name
        pixstat("attach", "doc.json", name)
        report = pixstat.inspect(name)
        assert pixstat.findings(name, "--strict") == set() and report["warnings"] == [], name
        record = report["statements"][-1]["record"]
        assert record["normalizes_itself"] and record["feed"] == report["feed"]
        assert "uint8 pixels" in report["feed"], name


class Shifting(nn.Conv2d):
    def forward(self, x):
        return super().forward(x.flip(2) * 2)


def test_a_graph_that_is_hard_to_follow_gets_no_wrong_advice(pixstat):
    model = nn.Sequential(Normalization("doc.json"), Shifting(3, 1, 1)).eval()
    for example, feed in ((PIXELS, "feed it uint8 pixels"), (PIXELS / 255, "feed it floats from 0 to 1")):
        torch.jit.trace(model, example).save("m.pt")
        assert feed in pixstat.inspect("m.pt")["feed"] and pixstat.findings("m.pt", "--strict") == {"unfollowed"}
    torch.jit.freeze(torch.jit.script(network(model[0]).eval())).save("m.pt")
    pixstat("attach", "doc.json", "m.pt")
    assert "does not normalize" not in pixstat.inspect("m.pt")["feed"] and pixstat.findings("m.pt") == {"unknown"}


OLD_PYTORCH = """
import torch
from normalization import Normalization
assert torch.__version__.startswith("1.13")
layer = Normalization()
torch.save(layer.state_dict(), "old.pth")
torch.jit.script(layer).save("old.pt")
layer.load_state_dict(torch.load("new.pth"))
torch.save(layer.half()(torch.load("ct.pt")).float(), "outputs.pt")
"""


def test_state_dicts_pass_between_pytorch_1_and_2(pixstat):
    exported(pixstat)
    torch.save(Normalization(ct()).state_dict(), "new.pth")
    torch.save(CT, "ct.pt")
    run_stranger("/usr/bin/python3", OLD_PYTORCH)
    close(torch.load("outputs.pt"), CT_NORMALIZED, 1e-3)
    layer = Normalization()
    layer.load_state_dict(torch.load("old.pth"))
    close(layer(PIXELS), NORMALIZED)
    close(torch.jit.load("old.pt")(PIXELS), NORMALIZED)
    assert pixstat.findings("old.pth") == pixstat.findings("old.pt") == set()


def test_a_clip_is_read_back_from_every_graph(pixstat):
    model = nn.Sequential(Normalization(ct()), nn.Conv2d(1, 1, 1)).eval()
    torch.jit.script(model).save("script.pt")
    torch.jit.trace(model, CT).save("traced.pt")
    torch.export.save(torch.export.export(model, (CT / 2,)), "m.pt2")
    torch.onnx.export(model, (CT,), "m.onnx", dynamo=False)
    unclipped = document("whole.json", [20], [50], dtype="int16", scale=2, min=[-500], max=[1500])
    for name in ("script.pt", "traced.pt", "m.pt2", "m.onnx"):
        assert pixstat.findings(name, against="ct.json") == set(), name
        assert pixstat.findings(name, against=unclipped) == {"different"}, name


README_STRANGER = """
import importlib.util, torch
assert importlib.util.find_spec("pixstat") is None
model, pixels = torch.export.load("model.pt2").module(), torch.load("pixels.pt")
torch.save(model(pixels), "outputs.pt")
for wrong in (pixels / 255, pixels.float(), pixels.movedim(1, -1), pixels[..., :200]):
    try:
        model(wrong)
    except (RuntimeError, AssertionError):
        continue
    raise SystemExit(f"it took {wrong.dtype} {wrong.shape}")
"""


def test_the_readme_releases_a_model_that_cannot_be_fed_wrongly(pixstat):
    random = np.random.default_rng(0)
    for index in range(4):
        os.makedirs(f"data/train/{index % 2}", exist_ok=True)
        Image.fromarray(random.integers(0, [250, 150, 90], (20 + index, 30, 3), np.uint8)).save(
            f"data/train/{index % 2}/{index}.png")
    code = re.search(r"```python\n(.*?)```", (Path(__file__).parents[2] / "README.md").read_text(), re.DOTALL)[1]
    assert len(code.splitlines()) <= 10
    names = {}
    exec(code, names)
    values = names["model"][0](names["images"]).movedim(1, 0).flatten(1)
    close(torch.stack([values.mean(1), values.std(1, correction=0)]), torch.tensor([[0.0] * 3, [1] * 3]), 1e-4)

    torch.save(names["images"][:1], "pixels.pt")
    run_stranger(sys.executable, README_STRANGER)
    close(torch.load("outputs.pt"), names["model"](names["images"][:1]), 1e-4)
    assert package.verify("model.pt2", names["stats"], strict=True)
    assert "normalizes by itself: feed it uint8 pixels" in pixstat("inspect", "model.pt2")
