"""A letterbox goes with the numbers, and never turns into a resize."""

import json

import pytest
from models import document, read, safetensors, write
from PIL import Image

WORDS = "letterbox to 48 wide and 32 high (OpenCV's INTER_LINEAR, padding with 114)"


@pytest.fixture
def boxed(pixstat):
    return document("boxed.json", options={"letterbox": "48x32"})


@pytest.mark.parametrize("target", ["torchvision", "pytorch", "keras", "mmengine", "c-header", "openvino", "markdown"])
def test_code_says_what_is_left_to_its_user(pixstat, boxed, target):
    text = pixstat("export", boxed, "--to", target)
    assert f"First {WORDS}." in text and "Resize(" not in text


@pytest.mark.parametrize("target", ["torchvision", "huggingface", "timm"])
@pytest.mark.parametrize("options", [{"letterbox": 32}, {"resize": 24, "crop": 32, "fill": 9}])
def test_a_loader_that_cannot_pad_so_gets_no_size(pixstat, target, options):
    plain = pixstat("export", "doc.json", "--to", target)
    assert pixstat("export", document("padded.json", options=options), "--to", target).endswith(plain)
    assert f"cannot tell {target} to" in pixstat.said and f"padding with {options.get('fill', 114)}" in pixstat.said


def test_targets_with_a_letterbox_of_their_own(pixstat, boxed):
    section = json.loads(pixstat("export", boxed, "--to", "open_clip"))["preprocess_cfg"]
    assert (section["size"], section["resize_mode"], section["fill_color"]) == ([32, 48], "longest", 114)
    assert "so it resizes with bilinear" in pixstat.said
    assert "max_size_hw=(32, 48)" in pixstat("export", boxed, "--to", "albumentations") and pixstat.said == ""
    (entry,) = json.loads(pixstat("export", boxed, "--to", "stac-mlm"))["mlm:input"]
    assert (entry["resize_type"], entry["input"]["shape"]) == ("pad", [-1, 3, 32, 48])


def test_open_clip_is_told_and_understood(pixstat, boxed):
    write("m/open_clip_config.json", {"model_cfg": {"vision_cfg": {"image_size": [32, 48]}}})
    pixstat("attach", boxed, "m", "--force")
    assert pixstat.inspect("m")["geometry"] == {"letterbox": "48x32", "fill": 114, "interpolation": "bilinear"}
    assert pixstat.findings("m", "--strict", against=boxed) == set()
    black = document("black.json", options={"letterbox": "48x32", "fill": 0})
    assert pixstat.findings("m", "--strict", against=black) == {"geometry"}


def test_another_loader_keeps_its_size(pixstat, boxed):
    write("m/preprocessor_config.json", {"image_processor_type": "ViTImageProcessor", "size": 224})
    pixstat("attach", boxed, "m", "--force")
    assert "set its size yourself" in pixstat.said and read("m/preprocessor_config.json")["size"] == 224
    assert pixstat.findings("m", "--strict", against=boxed) == {"geometry"}


def test_the_record_keeps_it_and_verify_repeats_it(pixstat):
    Image.new("RGB", (30, 10), (200, 10, 90)).save("a.png")
    pixstat("a.png", "--letterbox=16", "--fill=3", "-o", "a.json")
    pixstat("attach", "a.json", write("m.safetensors", safetensors()))
    assert "letterbox to 16x16 (OpenCV's INTER_LINEAR, padding with 3)" in pixstat.inspect("m.safetensors")["feed"]
    pixstat("verify", "m.safetensors", "--against", "a.png")
    assert "with --letterbox 16 --fill 3" in pixstat.said


def test_given_numbers_take_a_letterbox(pixstat):
    write("m.bin", b"weights")
    pixstat("attach", "--preset=imagenet", "--letterbox=640", "--resize=8", "m.bin", code=2)
    pixstat("attach", "--preset=imagenet", "--letterbox=640", "m.bin")
    assert read("m.bin.pixstat.json")["options"] == {"letterbox": 640}
