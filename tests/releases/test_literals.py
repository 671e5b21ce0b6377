"""Numbers that are written out in training code, YAML and model cards."""

import json

import numpy as np
import pytest
from checkpoints import checkpoint, conv
from models import MEAN, STD, write

M, S = "0.4914, 0.4822, 0.4465", "0.247, 0.2435, 0.2616"
BIG_M, BIG_S = "125.3, 123.0, 113.9", "63.0, 62.1, 66.7"


def block(numbers):
    return "".join(f"\n  - {number}" for number in numbers.split(", "))


@pytest.mark.parametrize("name, text", [
    ("a.py", f"T.Normalize(({M}), ({S}))"),
    ("a.py", f"T.Normalize(mean=[{M}],  # red first\n   std=[{S}], inplace=True)"),
    ("a.py", f"v2.Normalize(std=[{S}], mean=[{M}])"),
    ("a.py", f"CIFAR10_MEAN: tuple[float, ...] = ({M})\nCIFAR10_STD = {S}"),
    ("a.py", f"mean, std = [{M}], [{S}]"),
    ("a.py", f"mean = [x / 255 for x in [{BIG_M}]]\nstd = np.array([{BIG_S}], dtype=np.float32) / 255."),
    ("a.py", "Normalize([125.3 / 255, 123.0 / 255, 113.9 / 255], [63.0 / 255, 62.1 / 255, 66.7 / 255])"),
    ("a.py", f"self.register_buffer('mean', torch.tensor([{M}]).view(1, 3, 1, 1))\n"
             f"self.register_buffer('std', torch.Tensor([{S}])[None, :, None, None])"),
    ("a.py", f"p.add_argument('--mean', type=float, nargs=3, default=[{M}])\np.add_argument('--std', default=({S}))"),
    ("a.py", f"img_norm_cfg = dict(mean=[{BIG_M}], std=[{BIG_S}], to_rgb=True)"),
    ("a.py", "img_norm_cfg = dict(mean=[113.9, 123.0, 125.3], std=[66.7, 62.1, 63.0], to_rgb=False)"),
    ("a.py", f"A.Normalize(mean=[{BIG_M}], std=[{BIG_S}], max_pixel_value=1.0)"),
    ("a.py", f"MEAN = [{M}]\nGaussianBlur(3, sigma=(0.1, 2.0)); GaussNoise(std=(1, 2))\nSTD = [{S}]"),
    ("a.py", f"stats = (({M}), ({S})); Normalize(*stats)"),
    ("a.py", f"MEAN = [{M}]; STD = [{S}]; Normalize(mean=MEAN, std=STD)"),
    ("a.py", "Normalize(0.4734, 0.2516)"),
    ("a.py", "Normalize([0.4734] * 3, [0.2516] * 3)"),
    ("a.yaml", f"mean: [{M}]\nstd: [{S}]"),
    ("a.yml", f"mean:{block(M)}\nstd: !!python/tuple{block(S)}"),
    ("config.json", f'{{"mean": [{M}],\n "std": [{S}]}}'),
    ("run.sh", f"python train.py --mean {M.replace(',', '')} --std {S.replace(',', '')}"),
    ("README.md", f"Images are normalized with mean ({M}) and standard deviation ({S})."),
    ("README.md", f"- **Mean:** `[{M}]`\n- **Std:** `[{S}]`"),
], ids=range(23))
def test_numbers_as_people_write_them(pixstat, name, text):
    write(name, f"\n\n{text}\n".encode())
    [statement] = pixstat.inspect(name)["statements"]
    assert (statement["file"], statement["line"]) == (name, 3)
    assert pixstat.findings(name, "--strict") == set()


@pytest.mark.parametrize("text", [
    "nn.init.normal_(w, mean=0.0, std=0.02)",
    "mean = x.mean((0, 2, 3))\nstd = x.std([0, 2, 3])",
    "mean = torch.zeros(3)\nstd = torch.ones(3)",
    f"# Normalize([{M}], [{S}])",
    f'"""\n>>> Normalize([{M}], [{S}])\n"""',
    "Normalize(mean=[-0.485 / 0.229, -0.456 / 0.224, -0.406 / 0.225], std=[1 / 0.229, 1 / 0.224, 1 / 0.225])",
    "Normalize([0, 0, 0], [1 / 0.229, 1 / 0.224, 1 / 0.225])",
    "target_means=[0.1, 0.1, 0.2, 0.2], target_stds=[0.1, 0.1, 0.2, 0.2]",
    "Normalize(mean=mean, std=std), Resize((224, 224))",
    "MEAN_AP = 0.5\nplt.Normalize(0, 1)\nF.normalize(x, 2, 1)",
    f"mean = [{M}][::-1]\nstd = [{S}][::-1]",
    f"mean = torch.tensor([{M}]).flip(0)\nstd = np.array([{S}]) ** 2",
], ids=range(12))
def test_other_numbers_are_not_taken(pixstat, text):
    assert pixstat.inspect(write("a.py", text.encode()))["statements"] == []


@pytest.mark.parametrize("encode", [
    lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"), lambda text: text.replace("\n", "\r").encode(),
    lambda text: text.replace(" ", "\N{NO-BREAK SPACE}").encode(), lambda text: text.encode("latin-1"),
])
def test_files_as_editors_save_them(pixstat, encode):
    write("a.yaml", encode(f"name: caf\xe9  # d\xe9j\xe0\nmean:{block(M)}\nstd: [{S}]\n"))
    report = pixstat.inspect("a.yaml")
    assert report["line"] == 2 and np.allclose([report["mean"], report["std"]], [MEAN, STD], atol=1e-4)


def test_numbers_of_0_to_255_are_wrong_in_normalize(pixstat):
    for text in (f"Normalize([{BIG_M}], [{BIG_S}])", f"MEAN = [{BIG_M}]\nSTD = [{BIG_S}]\nNormalize(MEAN, STD)"):
        assert pixstat.findings(write("a.py", text.encode())) == {"units"}


@pytest.mark.parametrize("call, kinds", [
    ("STD, MEAN", {"swapped"}), ("mean=MEAN, std=MEAN", {"mean_as_std"}),
    ("IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD", {"preset"}),
])
def test_what_normalize_is_given_counts(pixstat, call, kinds):
    assert pixstat.findings(write("a.py", f"MEAN = [{M}]\nSTD = [{S}]\nT.Normalize({call})".encode())) == kinds


def test_a_yaml_keys_place_counts(pixstat):
    write("a.yaml", b"model:\n  bbox_coder:\n    means: [0.1, 0.1, 0.1, 0.1]\n    stds: [0.1, 0.1, 0.2, 0.2]\n")
    assert pixstat.inspect("a.yaml")["statements"] == []
    write("a.yaml", f"- _target_: torchvision.transforms.Normalize\n  mean: [{BIG_M}]\n  std: [{BIG_S}]\n".encode())
    assert pixstat.findings("a.yaml") == {"units"}


def test_another_datasets_row_in_a_table_is_passed_over(pixstat):
    write("a.py", f"{{'cifar': {{'mean': [{M}], 'std': [{S}]}}, 'mnist': {{'mean': [0.13], 'std': [0.31]}}}}".encode())
    assert pixstat.findings("a.py") == set()


@pytest.mark.parametrize("name, piece", [("a.md", b"channel|mean|std|"), ("a.py", b'mean",type='), ("a.py", b"mean")])
def test_one_endless_line_is_read_to_its_end(pixstat, name, piece):
    assert pixstat.inspect(write(name, piece * 100_000))["statements"] == []


def test_each_wrong_line_in_a_release_is_named(pixstat):
    write("m/model.pth", checkpoint({"conv.weight": conv()}))
    write("m/src/train.py", f"a = Normalize(({M}), ({S}))\nb = Normalize(({M}), (0.2023, 0.1994, 0.2010))".encode())
    write("m/README.md", f"# Model\n\nUse mean={M} and std={M}.".encode())
    pixstat("attach", "doc.json", "m")
    findings = json.loads(pixstat("verify", "m", "--against", "doc.json", "--json", code=1))["findings"]
    assert [(each["kind"], each["file"], each["line"]) for each in findings] == [
        ("mean_as_std", "README.md", 3), ("mean_of_image_stds", "src/train.py", 2)]
    assert "src/train.py:2" in pixstat("verify", "m", "--against", "doc.json", code=1)


@pytest.mark.parametrize("target, name", [
    *((target, "a.py") for target in "pytorch torchvision keras albumentations mmengine dali monai torchgeo".split()),
    *((target, "a.yaml") for target in ("detectron2", "terratorch", "bioimageio")), ("markdown", "a.md"),
])
def test_our_own_exports_verify(pixstat, target, name):
    pixstat("export", "doc.json", "--to", target, "-o", name)
    assert pixstat.findings(name, "--strict") == set()


def test_a_file_that_cannot_be_read_is_named(pixstat):
    assert "UTF-16" in pixstat.refusal("inspect", write("a.yaml", f"mean: [{M}]".encode("utf-16")))
    write("m/big.py", b" " * (17 << 20))
    assert "16,777,216 bytes" in pixstat.refusal("inspect", "m/big.py")
    assert "were not checked" in pixstat.inspect("m")["warnings"][0]
