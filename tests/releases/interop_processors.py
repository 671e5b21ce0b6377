"""Every processor class of the installed transformers, and every distinct config of timm: verify says ok exactly when
the loader's output has mean 0 and std 1. A class that is new or has changed fails here."""

import json
import os
import re
import shutil

import numpy as np
import pytest
import torch
from models import read, write
from PIL import Image

os.environ.update(HF_HUB_OFFLINE="1", HF_HUB_DISABLE_TELEMETRY="1", TRANSFORMERS_VERBOSITY="error")

import timm  # noqa: E402
import transformers  # noqa: E402
from transformers.models.auto import image_processing_auto, video_processing_auto  # noqa: E402

BASES = transformers.ImageProcessingMixin, transformers.BaseVideoProcessor
CLASSES = [
    name
    for name in dir(transformers)
    if re.fullmatch(r"(?!Auto|Base|TimmWrapper).+(Image|Video)Processor(Pil)?", name)
    and issubclass(getattr(transformers, name), BASES)
]
# What a class needs to run here. OCR and a video's timestamps would need programs and fonts.
SETTINGS = {
    "LayoutLM": {"apply_ocr": False},
    "Ernie4_5_VLMoeVideo": {"draw_on_frames": False},
    "ImageGPT": {"clusters": [[-1, -1, -1], [1, 1, 1]]},
}
COLOURS = np.array([[200, 90, 40], [120, 60, 10]], np.uint8)
MEAN, STD = COLOURS.mean(0), COLOURS.std(0)


def run(processor, name, image):
    """The tensors of pixels that it gives the model."""
    if isinstance(processor, transformers.BaseVideoProcessor):
        output = processor(videos=[np.stack([np.asarray(image)] * 4)], do_sample_frames=False, return_tensors="pt")
    elif name.startswith(("SuperGlue", "LightGlue", "EfficientLoFTR")):
        output = processor([image, image], return_tensors="pt")
    elif name.startswith("VitMatte"):
        output = {"pixel_values": processor(image, image.convert("L"), return_tensors="pt")["pixel_values"][:, :3]}
    elif name.startswith("VitPose"):
        output = processor(image, boxes=[[[16, 16, 32, 32]]], return_tensors="pt")
    else:
        output = processor(image, return_tensors="pt")
    if torch.is_tensor(output):
        return [output]
    keys = [key for key in output if re.search("pixel_values|^images$|patches$", key) and torch.is_tensor(output[key])]
    return [output[key] for key in keys if output[key].is_floating_point()]


def share_at(tensor, value):
    return ((tensor - value).abs() < 0.05).float().mean().item()


def is_normalized(processor, name):
    """The dataset is two plain images, so mean 0 and std 1 means +1 for all of one and -1 for all of the other. Padding
    is whatever the two outputs have in common."""
    bright, dark = (run(processor, name, Image.new("RGB", (64, 64), tuple(colour))) for colour in COLOURS)
    pairs = [(a[a != b], b[a != b]) for a, b in zip(bright, dark)]
    return bool(pairs) and all(len(a) > 0 and min(share_at(a, 1), share_at(b, -1)) > 0.9 for a, b in pairs)


@pytest.fixture
def plain_images(pixstat):
    os.mkdir("data")
    for index, colour in enumerate(COLOURS):
        Image.new("RGB", (8, 8), tuple(colour)).save(f"data/{index}.png")
    pixstat("data", "-o", "doc.json")


def saved(name, **more):
    settings = next((values for start, values in SETTINGS.items() if name.startswith(start)), {})
    getattr(transformers, name)(**settings | more).save_pretrained("m")


@pytest.mark.parametrize("name", CLASSES)
def test_a_class(pixstat, plain_images, name):
    saved(name)
    pixstat("attach", "doc.json", "m", "--force")
    findings = pixstat.findings("m")
    assert "unknown" not in findings
    assert (findings == set()) == is_normalized(getattr(transformers, name).from_pretrained("m"), name), findings


@pytest.mark.parametrize("name", [name for name in CLASSES if not name.endswith("Pil")])
def test_a_class_with_only_the_numbers_in_its_config(pixstat, plain_images, name):
    """Every other setting is then the class's default."""
    kind, file = ("video", "video_") if "VideoProcessor" in name else ("image", "")
    settings = next((values for start, values in SETTINGS.items() if name.startswith(start)), {})
    numbers = {"image_mean": list(MEAN / 255), "image_std": list(STD / 255)}
    write(f"m/{file}preprocessor_config.json", {f"{kind}_processor_type": name} | numbers | settings)
    assert (pixstat.findings("m") == set()) == is_normalized(getattr(transformers, name).from_pretrained("m"), name)


@pytest.mark.parametrize("name", CLASSES)
def test_a_class_without_numbers_keeps_its_defaults(pixstat, name):
    kind, file = ("video", "video_") if "VideoProcessor" in name else ("image", "")
    settings = next((values for start, values in SETTINGS.items() if name.startswith(start)), {})
    config = {f"{kind}_processor_type": name, "do_normalize": True} | settings
    path = write(f"m/{file}preprocessor_config.json", config)
    processor = getattr(transformers, name).from_pretrained("m")
    expected = [
        (np.ravel(mean).tolist(), np.ravel(getattr(processor, f"{start}image_std")).tolist())
        for start in ("", "high_res_")
        if (mean := getattr(processor, f"{start}image_mean", None)) is not None
    ]
    assert [(each["mean"], each["std"]) for each in pixstat.inspect("m")["statements"]] == expected
    pixstat("attach", "doc.json", "m")
    assert read(path) == config


def test_a_model_type_gets_the_class_that_transformers_gives_it(pixstat):
    def verdict(file, config, model):
        shutil.rmtree("m", ignore_errors=True)
        write("m/config.json", model)
        write(f"m/{file}", config | {"image_mean": 0.5, "image_std": 0.5})
        return pixstat.inspect("m")

    for model_type, classes in image_processing_auto.IMAGE_PROCESSOR_MAPPING_NAMES.items():
        name = next(filter(None, classes.values())).removesuffix("Pil")
        named = verdict("preprocessor_config.json", {"image_processor_type": name}, {})
        assert verdict("preprocessor_config.json", {}, {"model_type": model_type}) == named, model_type
    for model_type, name in video_processing_auto.VIDEO_PROCESSOR_MAPPING_NAMES.items():
        if name:
            named = verdict("video_preprocessor_config.json", {"video_processor_type": name}, {})
            assert verdict("video_preprocessor_config.json", {}, {"model_type": model_type}) == named, model_type


@pytest.mark.parametrize("name, change", [
    ("EfficientNetImageProcessor", {"image_std": list(np.sqrt(STD / 255))}),
    ("EfficientNetImageProcessor", {"include_top": False}),
    ("VivitImageProcessor", {"image_mean": list(MEAN / 127.5 - 1), "image_std": list(STD / 127.5)}),
])
def test_numbers_that_make_up_for_another_formula_are_right(pixstat, plain_images, name, change):
    saved(name, **{"image_mean": list(MEAN / 255), "image_std": list(STD / 255)} | change)
    assert is_normalized(getattr(transformers, name).from_pretrained("m"), name) and pixstat.findings("m") == set()


@pytest.fixture
def photo(pixstat):
    """Bright in its middle and dark at its edges, so that its numbers tell how it was cropped."""
    if "PIXSTAT_TEST_DATA" not in os.environ:
        pytest.skip("set PIXSTAT_TEST_DATA to the folder of real datasets")
    folder = os.path.join(os.environ["PIXSTAT_TEST_DATA"], "kodak")
    name = min(name for name in os.listdir(folder) if name.endswith(".png"))
    pixels = np.asarray(Image.open(os.path.join(folder, name)).convert("RGB").resize((360, 240)))
    y, x = np.ogrid[-1:1:240j, -1:1:360j]
    image = Image.fromarray((pixels * (1 - (x * x + y * y) / 2)[..., None]).astype(np.uint8))
    image.save("photo.png")
    return image


def attach_with_own_geometry(pixstat):
    """False if pixstat does not claim to know it."""
    geometry = pixstat.inspect("m").get("geometry")
    if geometry is not None:
        pixstat("photo.png", *(f"--{key}={value}" for key, value in geometry.items()), "-o", "doc.json")
        pixstat("attach", "doc.json", "m", "--force")
    return geometry is not None


def assert_standard(channels_first):
    values = channels_first.reshape(-1, *channels_first.shape[-3:])[0].flatten(1)
    np.testing.assert_allclose([values.mean(1), values.std(1)], [[0] * 3, [1] * 3], atol=0.01)


def test_the_geometry_that_is_read_is_the_classs_own(pixstat, photo):
    known = []
    for name in CLASSES:
        shutil.rmtree("m", ignore_errors=True)
        saved(name)
        if name.endswith("Pil") or not attach_with_own_geometry(pixstat):
            continue
        if pixstat.findings("m", "--strict", against="photo.png") == set():
            assert_standard(run(getattr(transformers, name).from_pretrained("m"), name, photo)[0])
            known.append(name)
    assert {f"{stem}ImageProcessor" for stem in ("ViT", "CLIP", "Siglip", "ConvNext", "DeiT", "Bit")} <= set(known)


GEOMETRIES = [["--resize=36", "--crop=32"], ["--resize=48x32", "--interpolation=bicubic"], ["--resize=32x32"],
              ["--resize=57", "--crop=49", "--interpolation=bicubic"]]


@pytest.mark.parametrize("options", GEOMETRIES, ids=" ".join)
def test_a_config_that_attach_makes_resizes_and_crops_as_the_scan_did(pixstat, photo, options):
    pixstat("photo.png", *options, "-o", "doc.json")
    steps = {}
    exec(pixstat("export", "doc.json", "--to", "torchvision"), steps)
    expected = steps["transform"](photo)
    assert_standard(expected)

    told, wrong = set(), []
    for name in CLASSES:
        kind, file = ("video", "video_") if "VideoProcessor" in name else ("image", "")
        shutil.rmtree("m", ignore_errors=True)
        write(f"m/{file}preprocessor_config.json", {f"{kind}_processor_type": name, "apply_ocr": False})
        pixstat("attach", "doc.json", "m", "--force")
        if "set its size yourself" not in pixstat.said:
            told.add(name)
            try:
                output = run(getattr(transformers, name).from_pretrained("m"), name, photo)[0]
                output = output.reshape(-1, *output.shape[-3:])[0]
                if output.shape != expected.shape or (output - expected).abs().mean() > 0.02:
                    wrong.append((name, output.shape))
            except Exception as error:
                wrong.append((name, str(error)[:80]))
    assert wrong == [] and {"ViTImageProcessor", "CLIPImageProcessor"} <= told, str(wrong)

    write("t/config.json", {"architecture": "resnet18", "pretrained_cfg": {}})
    pixstat("attach", "doc.json", "t", "--force")
    config = timm.data.resolve_data_config(read("t/config.json")["pretrained_cfg"])
    torch.testing.assert_close(timm.data.create_transform(**config)(photo), expected)


def test_a_resnet_without_a_processor_gets_the_scans_size(pixstat, photo):
    pixstat("photo.png", "--resize=36", "--crop=32", "-o", "doc.json")
    write("m/config.json", {"model_type": "resnet"})
    pixstat("attach", "doc.json", "m")
    output = transformers.AutoImageProcessor.from_pretrained("m")(photo, return_tensors="pt")["pixel_values"]
    assert output.shape == (1, 3, 32, 32) and pixstat.findings("m", "--strict") == set()
    assert_standard(output)


def timm_configs():
    distinct = {}
    for name in timm.list_pretrained():
        config = timm.get_pretrained_cfg(name)
        channels, height, width = config.input_size
        key = (channels, height == width, config.crop_pct, config.crop_mode, config.interpolation)
        key += (tuple(config.mean), tuple(config.std))
        distinct.setdefault(key, name)
    return sorted(distinct.values())


@pytest.mark.parametrize("name", timm_configs())
def test_a_timm_config(pixstat, photo, name):
    config = timm.get_pretrained_cfg(name).to_dict()
    write("m/config.json", {"architecture": name.partition(".")[0], "pretrained_cfg": config})
    assert pixstat.findings("m", against="photo.png")
    has_geometry = attach_with_own_geometry(pixstat)
    if not has_geometry:
        assert config["crop_mode"] == "border" or config["input_size"][1] != config["input_size"][2]
        pixstat("photo.png", "-o", "doc.json")
        pixstat("attach", "doc.json", "m", "--force")
    assert pixstat.findings("m", "--strict", against="photo.png") == set()
    with open("m/config.json") as file:
        config = timm.data.resolve_data_config(json.load(file)["pretrained_cfg"])
        steps = timm.data.create_transform(**config).transforms
    values = photo
    for step in steps if has_geometry else steps[-2:]:
        values = step(values)
    assert_standard(values)
