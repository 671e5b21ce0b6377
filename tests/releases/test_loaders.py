"""verify judges what each loader does, and says so where it cannot."""

import hashlib
import io
import json
import os
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import tifffile
from checkpoints import checkpoint
from models import FINGERPRINT, IMAGENET, MEAN, STD, document, model_info, openvino, read, safetensors, write
from PIL import Image

OURS = {"image_mean": list(MEAN), "image_std": list(STD)}
PRESET = {"image_mean": IMAGENET["mean"], "image_std": IMAGENET["std"]}
CLIP = PRESET | {"image_processor_type": "CLIPImageProcessor", "do_convert_rgb": True}
DEEP = np.random.default_rng(0).integers(0, 20000, (8, 8, 3), np.uint16)


@pytest.fixture
def deep(pixstat):
    tifffile.imwrite("deep.tif", DEEP, photometric="rgb")
    pixstat("deep.tif", "-o", "plain.json")
    pixstat("deep.tif", "--histogram", "-o", "deep.json")


@pytest.mark.parametrize("config", [CLIP, CLIP | {"rescale_factor": 1 / 255}])
def test_sixteen_bit_colour_is_attached_as_its_high_bytes(pixstat, deep, config):
    write("m/preprocessor_config.json", config)
    assert "--histogram" in pixstat.refusal("attach", "plain.json", "m", "--force")
    pixstat("attach", "deep.json", "m", "--force")
    assert "high 8 bits" in pixstat.said
    assert read("m/preprocessor_config.json")["image_mean"] == pytest.approx((DEEP >> 8).mean((0, 1)) / 255, rel=1e-12)
    assert pixstat.findings("m", against="deep.json") == pixstat.findings("m", against="deep.tif") == set()
    assert pixstat.findings("m", against="plain.json") == {"unknown"} and pixstat.inspect("m")["warnings"] == []

    numbers = {"image_mean": list(DEEP.mean((0, 1)) / 255), "image_std": list(DEEP.std((0, 1)) / 255)}
    write("m/preprocessor_config.json", config | numbers)
    assert pixstat.findings("m", against="deep.json")


@pytest.mark.parametrize(
    "target, divisor", [("timm", 255), ("open_clip", 255), ("huggingface", 255), ("detectron2", 1)]
)
def test_and_exported_so(pixstat, deep, target, divisor):
    assert "--histogram" in pixstat.refusal("export", "plain.json", "--to", target)
    assert str((DEEP[..., 1] >> 8).mean() / divisor)[:12] in pixstat("export", "deep.json", "--to", target)
    pixstat("deep.tif", "--color", "bands", "-o", "own.json")
    assert str(DEEP[..., 1].mean()) in pixstat("export", "own.json", "--to", target)


def test_deep_gray_that_pillow_would_clip_is_refused(pixstat):
    tifffile.imwrite("gray.tif", DEEP[..., 0])
    pixstat("gray.tif", "--histogram", "-o", "gray.json")
    assert "clips them to 255" in pixstat.refusal("export", "gray.json", "--to", "timm")


def test_a_name_does_not_hide_that_it_is_gray(pixstat):
    name = '<GDALMetadata><Item name="DESCRIPTION" sample="0" role="description">height</Item></GDALMetadata>'
    tifffile.imwrite("gray.tif", DEEP[..., 0], extratags=[(42112, "s", 0, name, True)])
    assert "height" in pixstat("gray.tif", "-o", "gray.json")
    assert "clips them to 255" in pixstat.refusal("export", "gray.json", "--to", "timm")


def test_bands_that_the_model_does_not_take_are_refused(pixstat):
    name = document("bands.json", [900] * 13, [90] * 13, dtype="uint16", scale=1)
    write("m/config.json", {"model_type": "vit", "num_channels": 3})
    assert "the model takes 3 channels" in pixstat.refusal("attach", name, "m")


@pytest.mark.parametrize("model, config, kind", [
    ({"model_type": "efficientnet"}, {}, "different"),
    ({"model_type": "mobilevit"}, {}, "different"),
    ({}, {"feature_extractor_type": "GLPNFeatureExtractor"}, "different"),
    ({"model_type": "of_next_year"}, {}, "unknown"),
    ({"model_type": "vit"}, {"image_processor_type": "NovelImageProcessorFast"}, "unknown"),
    ({"model_type": "vit"}, {"auto_map": {"AutoImageProcessor": "mine.Processor"}}, "unknown"),
])
def test_the_class_decides(pixstat, model, config, kind):
    write("m/config.json", model)
    if config:
        write("m/preprocessor_config.json", config)
    pixstat("attach", "doc.json", "m", "--force")
    assert pixstat.findings("m") == {kind}


def test_the_video_processor_inside_processor_config(pixstat):
    write("m/processor_config.json", {"image_processor": OURS, "video_processor": PRESET})
    assert pixstat.findings("m") == {"preset"}
    write("m/processor_config.json", {"image_processor": PRESET, "video_processor": PRESET})
    pixstat("attach", "doc.json", "m", "--force")
    assert all(OURS.items() <= section.items() for section in read("m/processor_config.json").values())


def test_a_channel_without_values_is_no_measurement(pixstat):
    name = document("empty.json", [0.5, None, 0.5], [0.2, None, 0.2])
    write("m/preprocessor_config.json", {})
    for command in (["export", name, "--to", "torchvision"], ["attach", name, "m", "--force"]):
        pixstat(*command)
        assert "channel G has no values, so it has no mean" in pixstat.said
    assert pixstat.findings("m", against=name) == {"unknown"}


def test_mmpretrain_has_its_own_key(pixstat):
    text = pixstat("export", "doc.json", "--to", "mmpretrain")
    assert ", to_rgb=True" in text and "bgr_to_rgb" not in text


@pytest.mark.parametrize("release", ["m", "m/model.xml"])
@pytest.mark.parametrize("entries, steps, kinds", [
    ({"mean_values": 255 * MEAN, "scale_values": 255 * STD, "reverse_input_channels": True}, [], ""),
    ({"mean_values": 255 * MEAN[::-1], "scale_values": 255 * STD[::-1]}, [], ""),
    ({"mean_values": 255 * MEAN, "scale_values": 255 * STD}, [], "channel_order"),
    ({"mean_values": [123.675, 116.28, 103.53], "scale_values": [58.395, 57.12, 57.375],
      "reverse_input_channels": "YES"}, [], "preset"),
    ({"mean_values": MEAN, "scale_values": STD, "reverse_input_channels": True}, [], "units"),
    ({"mean_values": MEAN[::-1], "scale_values": STD[::-1]}, [("Subtract", MEAN), ("Divide", STD)], "different"),
    ({"mean_values": 255 * MEAN[::-1], "scale_values": 255 * STD[::-1], "intensity_mode": "window"}, [], "unknown"),
])
def test_openvinos_numbers_count_whatever_the_record_says(pixstat, release, entries, steps, kinds):
    before = Path(openvino("m/model.xml", model_info(**entries), steps)).read_bytes()
    pixstat("attach", "doc.json", release)
    assert Path("m/model.xml").read_bytes() == before and pixstat.findings(release) == set(kinds.split())


@pytest.mark.parametrize("entries, numbers, is_rgb", [
    ({}, None, True),
    ({"labels": "a b"}, None, True),
    ({"model_type": "Classification"}, ([0], [1]), True),
    ({"model_type": "ssd", "scale_values": [255]}, ([0], [255]), False),
    ({"model_type": "YOLOv8"}, ([0], [255]), True),
    ({"model_type": "YOLO-seg"}, ([0], [255]), False),
])
def test_model_apis_defaults_are_kept(pixstat, entries, numbers, is_rgb):
    before = Path(openvino("m.xml", model_info(**entries))).read_bytes()
    report = pixstat.inspect("m.xml")
    assert (report["mean"], report["std"]) == (numbers or (None, None))
    pixstat("attach", "doc.json", "m.xml")
    assert Path("m.xml").read_bytes() == before and "--force" in pixstat.said
    pixstat("attach", "doc.json", "m.xml", "--force")
    written = ElementTree.parse("m.xml").find("rt_info/model_info/mean_values").get("value")
    assert np.array(written.split(), float) == pytest.approx(255 * (MEAN if is_rgb else MEAN[::-1]))
    assert pixstat.findings("m.xml") == set()


def test_an_ir_is_hashed_by_its_weights_and_a_damaged_one_is_untouched(pixstat):
    pixstat("attach", "doc.json", openvino("m.xml"), "--force")
    assert "conversion_parameters" in Path("m.xml").read_text()
    assert pixstat("attach", "doc.json", "m.xml", "--force") == "nothing to change\n"
    write("m.bin", b"other")
    assert pixstat.findings("m.xml") == {"weights_changed"}
    write("m.xml", Path("m.xml").read_bytes()[:-30])
    assert "truncated" in pixstat.refusal("attach", "doc.json", "m.xml")
    assert "not numbers" in pixstat.refusal("attach", "doc.json", openvino("m.xml", model_info(mean_values="1,2,3")))


def test_subfolders(pixstat):
    write("m/model_index.json", {})
    write("m/feature_extractor/preprocessor_config.json", CLIP)
    write("m/text_encoder/config.json", {"model_type": "clip_text_model"})
    write("m/unet/model.safetensors", safetensors())
    write("m/checkpoint-5/preprocessor_config.json", CLIP)
    assert pixstat.inspect("m")["file"] == "feature_extractor/preprocessor_config.json"
    pixstat("attach", "doc.json", "m", "--force")
    assert pixstat.findings("m") == set() and read("m/checkpoint-5/preprocessor_config.json") == CLIP
    assert os.listdir("m/text_encoder") == ["config.json"]
    write("m/unet/model.safetensors", safetensors(bytes(24)))
    assert pixstat.findings("m") == {"weights_changed"}


def test_records_of_the_first_release_cover_what_they_covered(pixstat):
    record = read(Path(__file__).parent / "pixstat-release-1.json")
    write("m/model.bin", b"weights")
    write("m/part/model.bin", b"more")
    write("m/model.pt2", checkpoint({}))
    write("m/pixstat.json", record)
    assert pixstat.findings("m") == set()
    xml = Path(openvino("old.xml")).read_bytes()
    write("old.xml.pixstat.json", record | {"weights": {"sha256": hashlib.sha256(xml).hexdigest()}})
    assert pixstat.findings("old.xml") == set()


def test_a_format_whose_own_numbers_are_not_read(pixstat):
    pixstat("attach", "doc.json", write("m.tflite", bytes(1 << 20) + b"TFLITE_METADATA"))
    assert pixstat.findings("m.tflite") == {"unknown"}


def test_other_data_and_geometry_fail_only_if_strict(pixstat):
    write("m/preprocessor_config.json", {"size": {"shortest_edge": 256}, "crop_size": 224})
    pixstat("attach", "doc.json", "m", "--force")
    other = document("other.json", images={"used": 60000}, dataset={"fingerprint": FINGERPRINT.replace("a", "c")})
    text = pixstat("verify", "m", "--against", other)
    assert "50,000 images" in text and "60,000 images" in text and "--resize 256 --crop 224" in text
    assert pixstat.findings("m", "--strict", against=other) == {"other_data", "geometry"}
    same = document("same.json", options={"resize": 256, "crop": 224})
    assert pixstat.findings("m", "--strict", against=same) == set()


def test_a_dataset_is_scanned_with_the_releases_own_crop(pixstat):
    pixels = np.zeros((8, 8, 3), np.uint8)
    centre = pixels[2:6, 2:6] = np.random.default_rng(0).integers(100, 256, (4, 4, 3))
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    write("data/a.png", file.getvalue())
    numbers = {"image_mean": list(centre.mean((0, 1)) / 255), "image_std": list(centre.std((0, 1)) / 255)}
    write("m/preprocessor_config.json", numbers | {"do_resize": False, "crop_size": 4})
    assert pixstat.findings("m", "--strict", against="data") == set()
    write("m/preprocessor_config.json", numbers | {"do_resize": False})
    assert pixstat.findings("m", against="data") == {"different"}


def test_the_tolerance(pixstat):
    write("m/preprocessor_config.json", OURS | {"image_mean": list(MEAN + 0.03 * STD)})
    assert pixstat.findings("m", "--tolerance", "0.029") and not pixstat.findings("m", "--tolerance", "0.031")
    pixstat("verify", "m", "--against", "doc.json", "--tolerance", "5%", code=2)


def test_compare_takes_a_record(pixstat):
    Image.fromarray(np.uint8([[0, 255]])).save("a.png")
    pixstat("a.png", "--histogram", "-o", "a.json")
    pixstat("attach", "doc.json", write("m.bin", b"weights"))
    comparison = json.loads(pixstat("compare", "m.bin.pixstat.json", "a.json", "--json"))
    assert comparison["shift"] == pytest.approx((0.5 - MEAN) / STD)
