"""Our output in the real consumers, against NumPy."""

import json
import os
import re
import subprocess

import numpy as np
import pytest
import torch
from models import MEAN, STD, document, write
from PIL import Image
from safetensors.torch import load_file, save_file

os.environ.update(KERAS_BACKEND="torch", HF_HUB_OFFLINE="1", HF_HUB_DISABLE_TELEMETRY="1")

PIXELS = np.random.default_rng(0).integers(0, 256, (32, 32, 3), np.uint8)
NORMALIZED = (PIXELS / 255 - MEAN) / STD


def assert_normalized(channels_first):
    np.testing.assert_allclose(np.asarray(channels_first).transpose(1, 2, 0), NORMALIZED, atol=1e-5, rtol=0)


def snippet(pixstat, target, name="doc.json"):
    names = {}
    exec(pixstat("export", name, "--to", target), names)
    return names["normalize"]


def test_from_images_to_torchvision(pixstat):
    from torchvision.transforms import ToTensor, v2

    Image.fromarray(PIXELS).save("a.png")
    pixstat("a.png", "-o", "scanned.json")
    result = snippet(pixstat, "torchvision", "scanned.json")(ToTensor()(PIXELS))
    expected = (PIXELS - PIXELS.mean((0, 1))) / PIXELS.std((0, 1))
    np.testing.assert_allclose(result.permute(1, 2, 0), expected, atol=1e-5, rtol=0)
    steps = [v2.ToImage(), v2.ToDtype(torch.float32, scale=True), snippet(pixstat, "torchvision")]
    assert_normalized(v2.Compose(steps)(PIXELS))


def test_keras(pixstat):
    import keras

    layer = snippet(pixstat, "keras")
    assert_normalized(layer(PIXELS[None].astype("f4"))[0].permute(2, 0, 1))
    keras.Sequential([keras.Input((32, 32, 3)), layer]).save("ours.keras")
    assert pixstat.findings("ours.keras") == set()

    mistaken = keras.layers.Normalization(mean=list(MEAN[::-1]), variance=list(STD[::-1] ** 2))
    image = keras.Input((32, 32, 3))
    keras.Model(image, mistaken(keras.layers.Rescaling(1 / 255)(image))).save("theirs.keras")
    assert pixstat.findings("theirs.keras") == {"channel_order"}


def test_keras_operations_count_until_the_first_convolution(pixstat):
    import keras
    from keras.layers import Conv2D, Normalization

    def findings(build):
        image = keras.Input((4, 4, 3))
        keras.Model(image, build(image)).save("m.keras")
        return pixstat.findings("m.keras")

    def ours(values):
        return Normalization(mean=list(MEAN), variance=list(STD**2))(values)

    assert findings(lambda image: ours(Conv2D(3, 1)(ours(image / 255)))) == set()
    assert findings(lambda image: Conv2D(3, 1)(keras.applications.mobilenet_v2.preprocess_input(image))) == {"preset"}
    assert findings(lambda image: ours(Conv2D(3, 1)(image / 255))) == {"missing"}
    assert findings(lambda image: ours(ours(image / 255))) == {"different"}
    assert findings(lambda image: ours(image[..., ::-1] / 255)) == {"different"}


def test_keras_rescaling_counts(pixstat):
    from keras import Input, Sequential
    from keras.layers import Normalization, Rescaling

    def findings(*layers):
        Sequential([Input((4, 4, 3)), *layers]).save("m.keras")
        return pixstat.findings("m.keras")

    assert findings(Rescaling([1 / 255] * 3), Normalization(mean=list(MEAN), variance=list(STD**2))) == set()
    assert findings(snippet(pixstat, "keras"), Rescaling(1 / 255)) == {"different"}
    assert findings(Rescaling(1 / 127.5, -1)) == {"preset"}


@pytest.mark.parametrize("is_nested", [False, True])
def test_keras_numbers_from_adapt(pixstat, is_nested):
    import keras
    from keras.layers import Conv2D, Normalization, Rescaling

    def findings(axis, data_format="channels_last"):
        pixels = PIXELS[None, :3, :3] if data_format == "channels_last" else PIXELS[None, :3, :3].transpose(0, 3, 1, 2)
        layer = Normalization(axis=axis, name="mine")
        layer.adapt(pixels / 255)
        front = [Rescaling(1 / 255), layer]
        front = [keras.Sequential(front)] if is_nested else front
        keras.Sequential([keras.Input((3, 3, 3)), *front, Conv2D(1, 1, data_format=data_format)]).save("m.keras")
        return pixstat.findings("m.keras", against="a.png")

    Image.fromarray(PIXELS[:3, :3]).save("a.png")
    assert findings(-1) == findings(1, "channels_first") == set()
    assert findings(2) == findings(-1, "channels_first") == {"axis"}
    assert findings(None) == set()  # One pair for all channels.


def test_a_keras_lambda_cannot_be_judged(pixstat):
    import keras

    halve = keras.layers.Lambda(lambda x: x / 2)
    keras.Sequential([keras.Input((4, 4, 3)), halve, snippet(pixstat, "keras")]).save("m.keras")
    assert pixstat.findings("m.keras") == {"unknown"}


def test_sixteen_bit_colour_is_normalized_as_pillow_sees_it(pixstat):
    import cv2
    import timm
    from transformers import CLIPImageProcessor

    cv2.imwrite("deep.png", np.random.default_rng(0).integers(0, 4096, (32, 32, 3), np.uint16))
    pixstat("deep.png", "--histogram", "-o", "deep.json")
    CLIPImageProcessor(size=32, crop_size=32).save_pretrained("m")
    pixstat("attach", "deep.json", "m", "--force")
    assert pixstat.findings("m", against="deep.png") == set()
    numbers = json.loads(pixstat("export", "deep.json", "--to", "timm"))["pretrained_cfg"]
    image = Image.open("deep.png")
    for values in (CLIPImageProcessor.from_pretrained("m")(image, return_tensors="pt")["pixel_values"][0],
                   timm.data.create_transform(32, crop_pct=1, **numbers)(image.convert("RGB"))):
        values = values.flatten(1)
        np.testing.assert_allclose([values.mean(1), values.std(1, correction=0)], [[0] * 3, [1] * 3], atol=1e-4)


@pytest.mark.parametrize("dtype, channels, low, high", [("u2", 13, 0, 4096), ("i2", 1, -1024, 3000)])
def test_bands_and_volumes_keep_their_own_units(pixstat, dtype, channels, low, high):
    from transformers import ViTImageProcessor

    values = np.random.default_rng(0).integers(low, high, (1, channels, 16, 16)).astype(dtype)
    np.save("a.npy", values)
    pixstat("a.npy", "--axes", "NCHW", "-o", "own.json")
    write("m/config.json", {"model_type": "vit", "num_channels": channels})
    pixstat("attach", "own.json", "m")
    assert pixstat.findings("m", against="own.json") == set()
    output = ViTImageProcessor.from_pretrained("m")(
        values[0].astype("f4"), do_resize=False, input_data_format="channels_first", return_tensors="pt"
    )["pixel_values"][0].flatten(1)
    expected = [[0] * channels, [1] * channels]
    np.testing.assert_allclose([output.mean(1), output.std(1, correction=0)], expected, atol=1e-4)


def test_the_video_processor_inside_processor_config(pixstat):
    from transformers import AutoVideoProcessor

    presets = {"image_mean": 0.5, "image_std": 0.5, "do_resize": False, "do_center_crop": False}
    write("m/processor_config.json", {"image_processor": presets, "video_processor": presets})
    write("m/config.json", {"model_type": "videomae"})
    pixstat("attach", "doc.json", "m", "--force")
    output = AutoVideoProcessor.from_pretrained("m")(videos=[PIXELS[None]], return_tensors="pt")
    assert_normalized(output["pixel_values"][0, 0])


def test_opencv_reads_deep_gray_as_its_comment_says(pixstat):
    deep = PIXELS[..., 0].astype("u2") * 200
    Image.fromarray(deep).save("a.png")
    pixstat("a.png", "-o", "deep.json")
    names, text = {"path": "a.png"}, pixstat("export", "deep.json", "--to", "opencv")
    exec(text, names)
    blob = names["normalize"](eval(re.search(r"cv2.imread\(.*?\)", text)[0], names))
    np.testing.assert_allclose(blob[0], [(deep - deep.mean()) / deep.std()], atol=1e-5, rtol=0)


def test_opencv_is_off_by_its_one_scale_alone(pixstat):
    blob = snippet(pixstat, "opencv")(np.ascontiguousarray(PIXELS[..., ::-1]))
    assert_normalized(blob[0] * (STD.mean() / STD)[:, None, None])


def processed(processor):
    return processor(Image.fromarray(PIXELS), do_resize=False, return_tensors="pt")["pixel_values"][0]


def test_transformers(pixstat):
    from transformers import AutoImageProcessor, ViTConfig, ViTImageProcessor, ViTModel

    assert_normalized(processed(ViTImageProcessor(**json.loads(pixstat("export", "doc.json", "--to", "huggingface")))))
    model = ViTModel(ViTConfig(hidden_size=8, num_hidden_layers=1, num_attention_heads=1, intermediate_size=8))
    model.save_pretrained("m")
    for release in ("m", "m/model.safetensors"):
        pixstat("attach", "doc.json", release)
    assert_normalized(processed(AutoImageProcessor.from_pretrained("m")))
    torch.testing.assert_close(ViTModel.from_pretrained("m").state_dict(), model.state_dict(), atol=0, rtol=0)

    other = ViTImageProcessor(do_rescale=False)
    other.save_pretrained("m")
    write("m/processor_config.json", {"image_processor": json.loads(other.to_json_string())})
    pixstat("attach", "doc.json", "m", "--force")
    assert_normalized(processed(AutoImageProcessor.from_pretrained("m")))
    assert pixstat.findings("m") == set()


def test_timm(pixstat):
    import timm
    from timm.models._hub import save_for_hf

    def transformed(model):
        config = {**timm.data.resolve_model_data_config(model), "input_size": (3, 32, 32), "crop_pct": 1}
        return timm.data.create_transform(**config)(Image.fromarray(PIXELS))

    overlay = json.loads(pixstat("export", "doc.json", "--to", "timm"))["pretrained_cfg"]
    assert_normalized(transformed(timm.create_model("test_resnet", pretrained_cfg_overlay=overlay)))
    save_for_hf(timm.create_model("test_resnet"), "m", safe_serialization=True)
    assert pixstat.findings("m") == {"preset"}
    pixstat("attach", "doc.json", "m", "--force")
    assert_normalized(transformed(timm.create_model("local-dir:m", pretrained=True)))


def test_timms_defaults_do_not_depend_on_the_architecture(pixstat):
    import timm
    from timm.models._hub import save_for_hf

    save_for_hf(timm.create_model("test_vit"), "m", safe_serialization=True)
    with open("m/config.json") as file:
        config = json.load(file)
    own = [config["pretrained_cfg"].pop(key) for key in ("mean", "std")]
    write("m/config.json", config)
    pixstat("attach", "doc.json", "m")
    loaded = timm.data.resolve_model_data_config(timm.create_model("local-dir:m", pretrained=True))
    report = pixstat.inspect("m")
    assert [report["mean"], report["std"]] == [list(loaded["mean"]), list(loaded["std"])] != own


def test_safetensors(pixstat, real_models):
    from safetensors import safe_open

    kinds = [torch.bfloat16, torch.float8_e4m3fn, torch.bool, torch.int64, torch.complex64]
    tensors = {str(kind): torch.ones(3, 2).to(kind) for kind in kinds}
    save_file({**tensors, "empty": torch.ones(0, 3), "scalar": torch.tensor(1.0)}, "kinds.safetensors")
    write("real.safetensors", (real_models / "mnist_cnn.safetensors").read_bytes())
    for name in ("kinds.safetensors", "real.safetensors"):
        before = {key: tensor.tolist() for key, tensor in load_file(name).items()}
        pixstat("attach", "doc.json", name)
        assert {key: tensor.tolist() for key, tensor in load_file(name).items()} == before
        with safe_open(name, "pt") as file:
            assert json.loads(file.metadata()["pixstat"])["mean"] == list(MEAN)


@pytest.mark.parametrize("module", [torch.nn.BatchNorm2d, torch.nn.SyncBatchNorm])
def test_batchnorm(pixstat, module):
    layer = module(3, affine=False).eval()
    pixstat("export", "doc.json", "--to", "batchnorm", "-o", "n.safetensors")
    layer.load_state_dict(load_file("n.safetensors"))
    assert_normalized(layer(torch.tensor(PIXELS / 255).float().permute(2, 0, 1)[None])[0])

    # Below 0.0032 the stored variance is negative.
    pixstat("export", document("tiny.json", [0, 0, 0], [1e-3, 0, 1e-9]), "--to", "batchnorm", "-o", "n.safetensors")
    layer.load_state_dict(load_file("n.safetensors"))
    np.testing.assert_allclose(layer(torch.ones(1, 3, 1, 1)).flatten(), [1000, 1, 1], rtol=1e-5)


# Debian has no safetensors package.
OLD_PYTORCH = """
import json, struct, numpy, torch
assert torch.__version__.startswith("1.13")
content = open("n.safetensors", "rb").read()
start = 8 + struct.unpack("<Q", content[:8])[0]
state = {}
for name, entry in json.loads(content[8:start]).items():
    if name != "__metadata__":
        data = content[start:][slice(*entry["data_offsets"])]
        state[name] = torch.tensor(numpy.frombuffer(data, {"F32": "f4", "I64": "i8"}[entry["dtype"]]))
        state[name] = state[name].reshape(entry["shape"])
for module in (torch.nn.BatchNorm2d, torch.nn.SyncBatchNorm):
    layer = module(3, affine=False).eval()
    layer.load_state_dict(state)
# Its SyncBatchNorm loads anywhere, but runs only on a GPU.
layer = torch.nn.BatchNorm2d(3, affine=False).eval()
layer.load_state_dict(state)
numpy.save("out.npy", layer(torch.tensor(numpy.load("in.npy"))).numpy())
"""


def test_batchnorm_in_debians_pytorch(pixstat):
    pixstat("export", "doc.json", "--to", "batchnorm", "-o", "n.safetensors")
    np.save("in.npy", (PIXELS / 255).astype("f4").transpose(2, 0, 1)[None])
    subprocess.run(["/usr/bin/python3", "-c", OLD_PYTORCH], check=True)
    assert_normalized(np.load("out.npy")[0])
