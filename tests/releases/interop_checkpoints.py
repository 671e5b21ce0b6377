"""Other people's models, as PyTorch itself saves them."""

import io
import zipfile

import lightning
import pytest
import safetensors.torch
import torch
from models import MEAN, STD, document
from omegaconf import OmegaConf
from torch import nn
from torchvision.transforms import Normalize, Resize

IMAGES = torch.zeros(2, 3, 4, 5)


class Buffers(nn.Module):
    def __init__(self, mean=MEAN, std=STD):
        super().__init__()
        self.register_buffer("mean", torch.tensor(mean).float())
        self.std = nn.Parameter(torch.tensor(std).float().view(3, 1, 1), requires_grad=False)
        self.conv = nn.Conv2d(3, 2, 1)

    def forward(self, x):
        return self.conv((x - self.mean[None, :, None, None]) / self.std)


GRAPHS = {
    "script.pt": lambda model, x, name: torch.jit.script(model).save(name),
    "traced.pt": lambda model, x, name: torch.jit.trace(model, x).save(name),
    "frozen.pt": lambda model, x, name: torch.jit.freeze(torch.jit.script(model)).save(name),
    "m.pt2": lambda model, x, name: torch.export.save(torch.export.export(model, (x,)), name),
}
SAVERS = GRAPHS | {
    "state.pth": lambda model, x, name: torch.save(model.state_dict(), name),
    "whole.pth": lambda model, x, name: torch.save(nn.Sequential(model), name, pickle_protocol=4),
    "legacy.pth": lambda model, x, name: torch.save(model, name, _use_new_zipfile_serialization=False),
    "half.pth.tar": lambda model, x, name: torch.save({"model": model.half().state_dict()}, name),
    "pytorch_model.bin": lambda model, x, name: torch.save(model.bfloat16().state_dict(), name),
    "m.safetensors": lambda model, x, name: safetensors.torch.save_model(model, name),
}


def saved(name, model, example=IMAGES):
    SAVERS[name](model.eval(), example, name)
    return name


@pytest.mark.parametrize("name", SAVERS)
def test_buffers_are_judged_and_not_the_record(pixstat, name):
    for mean, std, kinds in ((MEAN, STD, set()), (255 * MEAN, 255 * STD, {"units"}), (STD, MEAN, {"swapped"})):
        pixstat("attach", "doc.json", saved(name, Buffers(mean, std)))
        assert pixstat.findings(name, "--strict") == kinds
    pixstat("attach", "doc.json", saved(name, nn.Sequential(nn.Conv2d(3, 3, 1), nn.BatchNorm2d(3, affine=False))))
    assert pixstat.findings(name, "--strict") == {"record_only"}
    pixstat("attach", "doc.json", saved(name, nn.Conv2d(1, 3, 1), IMAGES[:, :1]))
    assert pixstat.findings(name) == {"different"}


@pytest.mark.parametrize("name", ["script.pt", "traced.pt", "frozen.pt", "whole.pth"])
def test_torchvisions_normalize_inside_a_model(pixstat, name):
    for factor, kinds in ((1, set()), (255, {"units"})):
        model = nn.Sequential(Normalize((factor * MEAN).tolist(), (factor * STD).tolist()), nn.Conv2d(3, 1, 1))
        assert pixstat.findings(saved(name, model)) == kinds


class Inline(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv2d(3, 2, 1)

    def forward(self, x):
        x = x.permute(0, 3, 1, 2).float() / 255
        x.sub_(torch.tensor([0.4914, 0.4822, 0.4465]).view(1, 3, 1, 1))
        return self.conv(x / torch.tensor([0.247, 0.2435, 0.2616]).reshape(-1, 1, 1))


class Twice(Buffers):
    def forward(self, x):
        mean = self.mean.view(3, 1, 1)
        return self.conv(((x - mean) / self.std - mean) / self.std)


class Unused(Buffers):
    def forward(self, x):
        return self.conv(x)


class NoBrackets(Buffers):
    def forward(self, x):
        return self.conv(x - self.mean.view(3, 1, 1) / self.std)


class Branching(Buffers):
    def forward(self, x):
        if x.dim() == 3:
            x = x[None]
        return self.conv((x.unsqueeze(0).squeeze(0) - self.mean.view(3, 1, 1)) / self.std)


class Volumes(Buffers):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv3d(3, 1, 1)

    def forward(self, x):
        return self.conv((x - self.mean.view(1, 3, 1, 1, 1)) / self.std.view(3, 1, 1, 1))


@pytest.mark.parametrize("name", GRAPHS)
def test_a_graph_counts_for_more_than_names(pixstat, name):
    assert pixstat.findings(saved(name, Inline(), IMAGES.movedim(1, -1).byte())) == set()
    assert "0 to 1" not in pixstat.inspect(name)["feed"] and pixstat.inspect(name)["normalizes_itself"]
    assert pixstat.findings(saved(name, Twice())) == {"different"}
    assert not pixstat.inspect(saved(name, Unused()))["normalizes_itself"] and pixstat.findings(name) == {"missing"}
    assert "different" in pixstat.findings(saved(name, NoBrackets()))
    assert pixstat.findings(saved(name, Volumes(), IMAGES[:, :, None])) == set()
    if name != "frozen.pt":  # Freezing drops the names, which serve where the graph cannot be followed.
        assert pixstat.findings(saved(name, Branching(MEAN, STD**2))) == {"variance_as_std"}
        assert pixstat.findings(saved(name, Branching()), "--strict") == {"unfollowed"}


def test_a_scripted_resize_with_its_enum(pixstat):
    model = nn.Sequential(Resize([4]), Normalize(MEAN.tolist(), STD.tolist()), nn.Conv2d(3, 1, 1))
    assert pixstat.findings(saved("script.pt", model), "--strict") == set()


@pytest.mark.parametrize("name", ["state.pth", "script.pt", "traced.pt", "m.pt2"])
def test_our_batchnorm_export_at_the_start(pixstat, name):
    pixstat("export", "doc.json", "--to", "batchnorm", "-o", "n.safetensors")
    model = nn.Sequential(nn.BatchNorm2d(3, affine=False), nn.Conv2d(3, 8, 1), nn.BatchNorm2d(8))
    model[0].load_state_dict(safetensors.torch.load_file("n.safetensors"))
    assert pixstat.findings(saved(name, model)) == set()
    model.train()(IMAGES)
    assert "different" in pixstat.findings(saved(name, model))


class Lit(lightning.LightningModule):
    def __init__(self, data):
        super().__init__()
        self.save_hyperparameters()
        self.conv = nn.Conv2d(3, 1, 1)

    def training_step(self, batch):
        return self.conv(batch).sum()

    def configure_optimizers(self):
        return torch.optim.Adam(self.parameters())


@pytest.mark.parametrize("wrap", [dict, OmegaConf.create])
def test_lightnings_hyperparameters(pixstat, wrap):
    trainer = lightning.Trainer(max_epochs=1, barebones=True)
    trainer.fit(Lit(wrap({"mean": MEAN.tolist(), "std": [0.2023, 0.1994, 0.2010]})), iter([IMAGES]))
    trainer.save_checkpoint("m.ckpt")
    assert pixstat.findings("m.ckpt") == {"mean_of_image_stds"}
    assert pixstat.inspect("m.ckpt")["key"] == "hyper_parameters.data.mean"


def test_a_program_in_the_layout_before_pytorch_2_8(pixstat):
    model, state = Buffers(MEAN, STD**2), io.BytesIO()
    torch.save(model.state_dict(), state)
    with zipfile.ZipFile(saved("m.pt2", model)) as new, zipfile.ZipFile("old.pt2", "w") as old:
        old.writestr("serialized_exported_program.json", new.read("m/models/model.json"))
        old.writestr("serialized_state_dict.pt", state.getvalue())
        old.writestr("version", "8.2")
    assert pixstat.findings("old.pt2") == {"variance_as_std"}


def test_a_checkpoint_without_crcs(pixstat):
    torch.serialization.set_crc32_options(False)
    try:
        saved("state.pth", Buffers())
    finally:
        torch.serialization.set_crc32_options(True)
    assert pixstat.findings("state.pth") == set()


def test_a_record_is_all_that_hub_and_mlflow_folders_have(pixstat, monkeypatch):
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    import mlflow.pytorch
    from huggingface_hub import PyTorchModelHubMixin

    class Hub(nn.Sequential, PyTorchModelHubMixin):
        pass

    Hub(nn.Conv2d(3, 1, 1)).save_pretrained("hub")
    mlflow.pytorch.save_model(nn.Conv2d(3, 1, 1), "mlflow", pip_requirements=["torch"])
    for folder in ("hub", "mlflow"):
        pixstat("attach", "doc.json", folder)
        assert pixstat.findings(folder, "--strict") == {"record_only"}


class TwoInputs(Buffers):
    def __init__(self):
        super().__init__()
        self.other = nn.Conv2d(2, 2, 1)

    def forward(self, rgb, radar):
        return super().forward(rgb) + self.other(radar)


def test_a_programs_input_without_numbers_is_named(pixstat):
    torch.export.save(torch.export.export(TwoInputs(), (IMAGES, IMAGES[:, :2].clone())), "m.pt2")
    assert "the input radar has no numbers" in pixstat("verify", "m.pt2", "--against", "doc.json", code=1)
    pixstat("attach", document("radar.json", [-12, -19], [5, 4], dtype="float32", scale=1), "m.pt2")
    assert pixstat.findings("m.pt2") == pixstat.findings("m.pt2", against="radar.json") == set()
    inputs = pixstat.inspect("m.pt2")["inputs"]
    assert [(each["name"], each["normalizes_itself"]) for each in inputs] == [("rgb", True), ("radar", False)]
