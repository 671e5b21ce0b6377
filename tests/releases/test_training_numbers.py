"""attach ships what training used: given numbers, the size, floats from memory, each input, and the card."""

import json
from pathlib import Path

import numpy as np
import pytest
from checkpoints import checkpoint, conv
from conftest import snapshot
from models import IMAGENET, MEAN, STD, document, read, safetensors, write


@pytest.fixture
def folder(pixstat):
    write("m/config.json", {"model_type": "vit"})
    write("m/model.safetensors", safetensors())


def test_a_preset_is_attached_with_its_origin_and_verifies(pixstat, folder):
    pixstat("attach", "--preset", "ImageNet", "--resize", "256", "--crop", "224", "m")
    config, record = read("m/preprocessor_config.json"), read("m/pixstat.json")
    assert (config["image_mean"], config["image_std"], config["crop_size"]["width"]) == (*IMAGENET.values(), 224)
    assert record["origin"] == "imagenet" and "dataset" not in record and "images" not in record
    assert "preset (allowed)" in pixstat("verify", "m", "--against", "doc.json")
    write("m/preprocessor_config.json", config | {"image_mean": 0.5, "image_std": 0.5})
    assert pixstat.findings("m") == {"preset"}


@pytest.mark.parametrize("factor", [1, 255])
def test_given_numbers_in_either_units(pixstat, folder, factor):
    pixstat("attach", "--mean", *map(str, MEAN * factor), "--std", str((STD * factor).tolist()), "m")
    assert read("m/preprocessor_config.json")["image_std"] == pytest.approx(STD)
    assert read("m/pixstat.json")["origin"] == "given" and pixstat.findings("m", "--strict") == set()


def test_one_given_pair_stands_for_all_channels(pixstat, folder):
    for release in ("m", write("m.bin", b"weights")):
        pixstat("attach", "--mean", "0.4734", "--std", "0.2516", release)
        assert pixstat.findings(release) == set()
    assert read("m/preprocessor_config.json")["image_mean"] == [0.4734] * 3


def test_given_numbers_get_no_allowance_for_sampling(pixstat, folder):
    pixstat("attach", "--mean", *map(str, MEAN + 0.02), "--std", *map(str, STD), "m")
    assert pixstat.findings("m", against=document("few.json", images={"used": 200})) == {"different"}


@pytest.mark.parametrize("arguments", [
    "--mean 0.5", "--mean 0.5 --std 0", "--mean 0.5,0.5 --std 1,1,1", "--preset imagnet", "doc.json --preset clip",
    "--preset clip --mean 0.5 --std 0.5", "doc.json --crop 224", "doc.json --input =a",
    "doc.json --interpolation bicubic",
])
def test_numbers_that_are_not_clear_are_refused(pixstat, folder, arguments):
    before = snapshot()
    pixstat("attach", "m", *arguments.split(), code=2)
    assert snapshot() == before


def test_the_size_goes_with_the_numbers_or_is_warned_of(pixstat):
    name = document("sized.json", options={"resize": 36, "crop": 32, "interpolation": "bicubic"})
    for target in ("pytorch", "keras", "dali", "c-header", "openvino", "markdown", "stac-mlm", "bioimageio"):
        text = pixstat("export", name, "--to", target)
        assert "resize the shorter side to 36 (bicubic) and crop the centre to 32x32" in text
    pixstat("export", name, "--to", "open_clip")
    assert "cannot tell open_clip" in pixstat.said
    write("m/preprocessor_config.json", {"image_processor_type": "ViTImageProcessor", "size": 224})
    pixstat("attach", name, "m")
    assert "its own size is kept" in pixstat.said and read("m/preprocessor_config.json")["size"] == 224
    pixstat("attach", name, "m", "--force")
    assert pixstat.inspect("m")["geometry"] == {"resize": 36, "crop": "32x32", "interpolation": "bicubic"}
    write("m/preprocessor_config.json", {"image_processor_type": "SamImageProcessor"})
    pixstat("attach", name, "m", "--force")
    assert "set its size yourself" in pixstat.said


def in_memory(low=0, high=1, factor=1, **more):
    keys = {"dtype": "float32", "scale": 1, "min": [low] * 3, "max": [high] * 3, "options": {}} | more
    return document("memory.json", MEAN * factor, STD * factor, **keys,
                    dataset={"sources": ["(memory)"], "fingerprint": "xxh3:" + "cd" * 16})


@pytest.mark.parametrize("scale", [1, 255])
def test_floats_of_0_to_1_are_images_for_a_loader_of_images(pixstat, folder, scale):
    name = in_memory(scale=scale)
    pixstat("attach", name, "m")
    config = read("m/preprocessor_config.json")
    assert (config["rescale_factor"], config["image_mean"]) == (1 / 255, pytest.approx(MEAN))
    assert pixstat.findings("m", "--strict", against=name) == pixstat.findings("m") == set()
    assert pixstat.inspect("m")["warnings"] == []
    for target in ("pytorch", "huggingface", "mmengine", "opencv", "albumentations"):
        assert pixstat("export", name, "--to", target) == pixstat("export", "doc.json", "--to", target)
    write("m/preprocessor_config.json", config | {"rescale_factor": 1})
    assert pixstat.findings("m", against=name) == {"units"}


@pytest.mark.parametrize("low, high, factor", [(0, 255, 255), (-2, 2.5, 1)])
def test_other_floats_are_asked_about(pixstat, folder, low, high, factor):
    assert "not between 0 and 1" in pixstat.refusal("attach", in_memory(low, high, factor), "m")
    assert "not between 0 and 1" in pixstat.refusal("export", "memory.json", "--to", "timm")
    assert "SCALE = 1.0" in pixstat("export", "memory.json", "--to", "pytorch")
    pixstat("attach", in_memory(low, high, factor, options={"color": "bands"}), "m")
    assert read("m/preprocessor_config.json")["rescale_factor"] == 1


@pytest.mark.parametrize("release", ["m.safetensors", "m.pth", "m"])
def test_a_second_input_joins_the_first(pixstat, release):
    write("m.safetensors", safetensors())
    write("m.pth", checkpoint({"rgb.weight": conv(), "radar.weight": conv(2)}))
    write("m/model.bin", b"weights")
    radar = document("radar.json", [-12, -19], [5, 4], dtype="float32", scale=1,
                     dataset={"fingerprint": "xxh3:" + "0" * 32})
    pixstat("attach", "doc.json", release, "--input", "rgb")
    pixstat("attach", radar, release, "--input", "radar")
    assert pixstat("attach", "doc.json", release, "--input", "rgb") == "nothing to change\n"
    report = pixstat.inspect(release)
    assert {each["input"]: each["mean"] for each in report["statements"]} == {"rgb": list(MEAN), "radar": [-12, -19]}
    assert [each["name"] for each in report["inputs"]] == ["rgb", "radar"] and report["warnings"] == []
    assert pixstat.findings(release) == pixstat.findings(release, against=radar) == set()
    assert pixstat.findings(release, "--input", "radar") == {"different"}
    assert pixstat.findings(release, "--input", "depth") == {"missing"}
    assert json.loads(pixstat("export", release, "--to", "metrics", "--input", "radar"))["mean_2"] == -19
    for arguments in (["attach", "doc.json", release], ["export", release, "--to", "csv"]):
        pixstat(*arguments, code=2)
        assert "--input: rgb, radar" in pixstat.said


def depth():
    return document("depth.json", [0.3], [0.1], dataset={"fingerprint": "xxh3:" + "0" * 32})


def test_a_second_input_hides_no_wrong_config(pixstat, folder):
    write("m/preprocessor_config.json", {"image_mean": [0.1, 0.2, 0.3], "image_std": list(STD)})
    pixstat("attach", "doc.json", "m", "--input", "rgb")
    pixstat("attach", depth(), "m", "--input", "depth", "--card")
    assert pixstat.findings("m") == {"different"} and pixstat.findings("m", against="depth.json") == set()
    assert "but not with the record's numbers" in Path("m/README.md").read_text()


def test_an_input_without_a_name_is_not_lost(pixstat):
    pixstat("attach", "doc.json", write("m.bin", b"weights"))
    pixstat("attach", depth(), "m.bin", "--input", "depth")
    assert "now called image" in pixstat.said
    assert pixstat.findings("m.bin") == pixstat.findings("m.bin", against="depth.json") == set()
    pixstat("attach", "doc.json", write("n.bin", b"weights"), "--input", "rgb")
    pixstat("attach", "depth.json", "n.bin", code=2)


def test_a_record_of_several_inputs_opens_and_gives_one_to_another_model(pixstat):
    record = str(Path(__file__).parent / "pixstat-release-1-inputs.json")
    pixstat("attach", record, write("m.bin", b"weights"), "--input", "sar=radar")
    assert [(each["name"], each["mean"]) for each in read("m.bin.pixstat.json")["inputs"]] == [("sar", [-12, -19])]
    pixstat("attach", record, "m.bin", "--input", "sar=rader", code=2)
    assert "did you mean radar" in pixstat.said
    write("m.bin.pixstat.json", read(record))
    assert pixstat.findings("m.bin", "--input", "rgb") == set()


@pytest.mark.parametrize("before", [None, "---\nlicense: mit\n---\n# Model", "# Model\r\n\r\nText.\r\n"])
def test_the_card_has_one_section_that_stays_current(pixstat, tmp_path, before):
    write("m/model.pth", checkpoint({"conv.weight": conv()}))
    if before:
        write("m/README.md", before.encode())
    pixstat("attach", "doc.json", str(tmp_path / "m"), "--card")
    card = Path("m/README.md").read_bytes().decode()
    assert card.startswith(before or "<!--") and "| R | 0.49139968 | 0.24703223 |" in card
    assert not any(word in card for word in ("secret", "model.pth", tmp_path.name))
    assert card.count("\r\n") == (card.count("\n") if "\r" in (before or "") else 0)
    assert pixstat("attach", "doc.json", "m", "--card") == "nothing to change\n"
    assert pixstat.findings("m", "--strict") == {"record_only"}

    write("m/README.md", card.encode() + b"## Licence\n")
    pixstat("attach", "--preset", "clip", "m")
    card = Path("m/README.md").read_text()
    assert card.count("## Normalization") == 1 and "0.4913" not in card and card.endswith("-->\n## Licence\n")


def test_a_card_that_speaks_of_the_marks_keeps_its_text_and_an_edited_one_fails(pixstat, folder):
    before = "Between `<!-- pixstat:begin -->` and `<!-- pixstat:end -->` are the numbers.\n"
    write("m/README.md", before.encode())
    pixstat("attach", in_memory(), "m", "--card")
    card = Path("m/README.md").read_text()
    assert card.startswith(before) and "float32 values from 0 to 1" in card and pixstat.findings("m") == set()
    write("m/README.md", card.replace("| 0.49139968 |", "| 0.9 |").encode())
    assert pixstat.findings("m") == pixstat.findings("m/README.md") == {"different"}


def test_a_card_with_broken_marks_is_left_alone(pixstat, folder):
    write("m/README.md", b"<!-- pixstat:begin -->\nMy own text.")
    assert "once each" in pixstat.refusal("attach", "doc.json", "m", "--card")


def test_an_inputs_name_stays_text_in_the_card(pixstat):
    pixstat("attach", "doc.json", write("m.bin", b"weights"), "--card", "--input", "`<b>[x](y) <!-- pixstat:end -->")
    card = Path("README.md").read_text()
    assert card.count("<") == 2 and "](" not in card


def test_export_and_compare_take_a_release(pixstat):
    config = {"architecture": "resnet18", "pretrained_cfg": {"input_size": [3, 224, 224], "crop_pct": 0.875}}
    write("m/config.json", config)
    text = pixstat("export", "m", "--to", "torchvision")
    assert f"mean={IMAGENET['mean']}" in text and "Resize(256, transforms.InterpolationMode.BICUBIC)" in text
    np.save("a.npy", np.uint8([[[[0] * 3, [255] * 3]]]))
    pixstat("a.npy", "--axes", "NHWC", "-o", "a.json")
    comparison = json.loads(pixstat("compare", "m", "a.json", "--json"))
    assert comparison["shift"] == pytest.approx((0.5 - np.array(IMAGENET["mean"])) / IMAGENET["std"])
    pixstat("attach", "doc.json", "m")  # The config keeps its numbers, and they are what its loader applies.
    assert pixstat("export", "m", "--to", "torchvision") == text and "disagree" in pixstat.said
    assert "states no mean and std" in pixstat.refusal("export", write("m.safetensors", safetensors()), "--to", "csv")
