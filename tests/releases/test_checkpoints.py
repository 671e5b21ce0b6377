"""inspect and verify read PyTorch's checkpoints."""

import argparse
import os
import pickle
import struct
import zipfile
from pathlib import Path

import numpy as np
import pytest
from checkpoints import Tensor, checkpoint, conv, legacy_checkpoint, members_of, state_as_safetensors, zipped
from models import IMAGENET, MEAN, STD, document, read, write

SAVERS = {"m.pth": checkpoint, "old.pt": legacy_checkpoint, "m.safetensors": state_as_safetensors,
          "m.ckpt": lambda state: checkpoint({"epoch": 3, "state_dict": state}, protocol=4)}


def state(mean=MEAN, std=STD, names=("mean", "std"), channels=3):
    return {names[0]: Tensor(np.reshape(mean, (-1, 1, 1))), names[1]: Tensor(std), "conv.weight": conv(channels)}


@pytest.mark.parametrize("name", SAVERS)
@pytest.mark.parametrize("mean, std, kinds", [
    (MEAN, STD, ""), (MEAN, STD**2, "variance_as_std"), (*IMAGENET.values(), "preset"), (MEAN * 255, STD * 255, "units")
])
def test_a_record_does_not_hide_wrong_buffers(pixstat, name, mean, std, kinds):
    pixstat("attach", "doc.json", write(name, SAVERS[name](state(mean, std))))
    assert pixstat.findings(name, "--strict") == set(kinds.split())
    assert pixstat.inspect(name)["mean"] == pytest.approx(mean)


@pytest.mark.parametrize("name", SAVERS)
def test_a_record_alone_is_not_ok(pixstat, name):
    pixstat("attach", "doc.json", write(name, SAVERS[name]({"conv.weight": conv()})))
    assert "no loader reads" in pixstat.said
    text = pixstat("verify", name, "--against", "doc.json")
    assert "record_only" in text and "ok" not in text.split() and "ok:" not in text
    assert pixstat.findings(name, "--strict") == {"record_only"}
    report = pixstat.inspect(name)
    assert not report["normalizes_itself"] and "(x / 255 - mean) / std" in report["feed"] == report["record"]["feed"]


@pytest.mark.parametrize("names, factor", [
    (("pixel_mean", "pixel_std"), 255), (("module.img_mean", "module.img_std"), 1), (("norm._mean", "norm._std"), 1),
    (("data_preprocessor.mean", "data_preprocessor.std"), 255), (("imageMean", "imageStd"), 1),
])
def test_usual_names(pixstat, names, factor):
    assert pixstat.findings(write("m.pth", checkpoint(state(MEAN * factor, STD * factor, names)))) == set()
    report = pixstat.inspect("m.pth")
    assert report["key"] == names[0] and report["normalizes_itself"]
    assert f"floats from 0 to {factor}," in report["feed"]


@pytest.mark.parametrize("save", [checkpoint, state_as_safetensors])
def test_other_means_are_not_the_inputs(pixstat, save):
    others = {"conv.weight": conv(out=3), "mean": Tensor(np.ones(512)), "std": Tensor(np.ones(512))}
    for prefix in ("bn.running_", "criterion.vgg.", "latents_", "head.", "target_"):
        others |= {prefix + name: Tensor([0.1, 0.2, 0.3]) for name in ("mean", "std", "var")}
    assert pixstat.inspect(write("m.pt", save(others)))["statements"] == []


@pytest.mark.parametrize("save", [checkpoint, state_as_safetensors])
def test_our_batchnorm_in_front_of_a_model(pixstat, save):
    front = {"0.running_mean": Tensor(MEAN), "0.running_var": Tensor(STD**2 - 1e-5)}
    assert pixstat.inspect(write("m.pt", save(front | {"1.weight": conv()})))["std"] == pytest.approx(STD)
    learned = front | {"0.weight": Tensor(np.ones(3)), "1.weight": conv()}
    assert pixstat.inspect(write("m.pt", save(learned)))["statements"] == []
    pixstat("export", "doc.json", "--to", "batchnorm", "-o", "n.safetensors")
    assert pixstat.findings("n.safetensors", "--strict") == set()


@pytest.mark.parametrize("form", [
    list, tuple, np.array, np.ndarray.tolist, Tensor, lambda values: Tensor(values, "f8"),
    lambda values: [Tensor(each) for each in values],
])
@pytest.mark.parametrize("protocol", [2, 5])
def test_hyperparameters_in_every_form(pixstat, form, protocol):
    numbers = {"mean": form(MEAN), "std": form(STD**2)}
    for beside in ({"hyper_parameters": numbers}, {"args": argparse.Namespace(**numbers)}, numbers):
        write("m.ckpt", checkpoint({"state_dict": {"conv.weight": conv()}, "seen": {1, 2}} | beside, protocol))
        assert pixstat.findings("m.ckpt") == {"variance_as_std"}
    assert not pixstat.inspect("m.ckpt")["normalizes_itself"]


def test_a_view_of_a_large_storage(pixstat):
    values = np.zeros(5_000_000)
    values[7:13] = np.transpose([MEAN, STD]).ravel()
    views = {name: Tensor(values, offset=at, shape=(3,), strides=(2,)) for name, at in (("mean", 7), ("std", 8))}
    assert pixstat.findings(write("m.pth", checkpoint(views))) == set()


@pytest.mark.parametrize("name", SAVERS)
@pytest.mark.parametrize("channels, kinds", [(1, {"different"}), (4, {"different"}), (13, {"different"}), (3, set())])
def test_a_checkpoint_with_other_channels_fails(pixstat, name, channels, kinds):
    layers = {"stem.weight": conv(channels, 6), "b.weight": conv(6, 16), "c.weight": conv(16, 64)}
    pixstat("attach", "doc.json", write(name, SAVERS[name](layers)))
    assert pixstat.findings(name) == kinds


def test_buffers_with_other_channels_fail(pixstat):
    assert pixstat.findings(write("m.pth", checkpoint(state([0.5] * 4, [0.2] * 4, channels=4)))) == {"different"}


def test_each_of_two_layers_is_judged_by_its_own_dataset(pixstat):
    layers = state(names=("rgb_norm.mean", "rgb_norm.std")) | state([0.3], [0.1], ("depth.mean", "depth.std"))
    write("m.pth", checkpoint(layers))
    depth = document("depth.json", [0.3], [0.1])
    assert pixstat.findings("m.pth") == pixstat.findings("m.pth", against=depth) == set()
    assert pixstat.findings("m.pth", "--input", "rgb") == set()
    assert pixstat.findings("m.pth", "--input", "depth") == {"different"}


@pytest.mark.parametrize("name, feed", [
    ("layer.pt", "uint8 pixels, and"), ("layer.pt2", "uint8 pixels in the shape (2, 3, 4, 5), and"),
    ("torchvision.pt", "floats from 0 to 1,"), ("buffers.pt", "floats from 0 to 1,"),
    ("traced.pt", "floats from 0 to 255 with channels last,"),
])
def test_the_code_of_a_program_is_followed(pixstat, name, feed):
    path = str(Path(__file__).parent / "programs" / name)
    assert pixstat.findings(path, "--strict") == set()
    assert pixstat.findings(path, against=document("other.json", MEAN[::-1], STD[::-1])) == {"channel_order"}
    assert pixstat.inspect(path)["feed"].startswith(f"The model normalizes by itself: feed it {feed}")


def layer(prefix="", mean=MEAN, std=STD, scale=255):
    buffers = {"mean": mean, "std": std, "pixel_scale": scale, "output_type": 0}
    return {prefix + name: Tensor(values) for name, values in buffers.items()}


@pytest.mark.parametrize("content, words", [
    (layer("0.") | layer("1."), "normalizes twice"), (layer(scale=0), "NaN"), (layer(std=[0, 1, 1]), "0 or negative"),
    (layer("a.") | layer("b.", [np.nan] * 3), "NaN"), (layer(mean=[], std=[]), "without numbers"),
])
def test_a_broken_layer_fails(pixstat, content, words):
    assert words in pixstat("verify", write("m.pth", checkpoint(content)), "--against", "doc.json", code=1)


def test_copies_of_a_model_and_its_metrics_are_no_fault(pixstat):
    content = {"model": layer("0."), "ema": layer("0."), "accuracy": {"mean": 0.91, "std": 0.02}}
    assert pixstat.findings(write("m.pth", checkpoint(content)), "--strict") == set()


def test_settings_that_a_callback_shares_are_found(pixstat):
    settings = {"mean": list(STD), "std": list(MEAN)}
    write("m.ckpt", checkpoint({"callbacks": {"x": settings}, "hyper_parameters": settings}))
    assert pixstat.findings("m.ckpt") == {"swapped"}


def test_a_layer_for_other_data_than_bytes_is_exported_as_it_is(pixstat):
    code = pixstat("export", write("m.pth", checkpoint(layer(mean=[12.5], std=[4], scale=1))), "--to", "pytorch")
    assert all(line in code for line in ("= [12.5]\n", "= [4.0]\n", "SCALE = 1.0\n"))


def test_a_recorded_preset_does_not_excuse_a_model_with_other_numbers(pixstat):
    pixstat("attach", "--preset", "imagenet", write("m.pth", checkpoint(layer())))
    assert pixstat.findings("m.pth") == {"different"}


def test_code_that_normalizes_for_such_a_model_earns_a_warning(pixstat):
    write("m/model.pth", checkpoint(layer()))
    write("m/infer.py", f"Normalize({list(MEAN)}, {list(STD)})".encode())
    assert "infer.py:1 calls Normalize" in pixstat.inspect("m")["warnings"][0]


def test_no_pickle_is_run(pixstat):
    class Trap:
        def __reduce__(self):
            return os.system, ("touch ran",)

    assert pixstat.findings(write("m.pth", checkpoint(state() | {"trap": Trap()}))) == set()
    assert not Path("ran").exists()


def nested(levels):
    return b"\x80\x02" + b"]" * levels + b"a" * (levels - 1) + b"."


def doubling(levels):
    value = [1, "x"]
    for _ in range(levels):
        value = [value, value]
    return pickle.dumps(value, 2)


GOOD = members_of(state())


@pytest.mark.parametrize("content, words", [
    (np.random.default_rng(0).bytes(1000), "not a PyTorch file"),
    (b"", "empty"),
    (checkpoint(state())[:-40], "truncated"),
    (legacy_checkpoint(state())[:-1], "truncated"),
    (legacy_checkpoint(state())[:150], "cut short"),
    (zipped({"notes.txt": b"x"}), "no data.pkl"),
    (zipped({"data.pkl": GOOD["data.pkl"]}), "is missing"),
    (zipped(GOOD | {"data/3": b"1234"}), "too short"),
    (zipped(GOOD).replace(MEAN.astype("f4").tobytes(), bytes(12)), "CRC"),
    (zipped({"data.pkl": b"\x80\x02h\x05."}), "damaged"),
    (checkpoint(state() | {"mean": Tensor(MEAN, offset=2**62)}), "past its data"),
    (zipped({"data.pkl": nested(100_000)}), "400 levels"),
    (zipped({"data.pkl": b"\x80\x02" + b"N" * 2_100_000}), "2,000,000 values"),
    (zipped({"data.pkl": b"\x80\x04\x8e" + struct.pack("<Q", 2**60)}), "cut short"),
], ids=range(14))
def test_a_damaged_or_giant_checkpoint_is_refused_and_untouched(pixstat, content, words):
    write("x.pth", content)
    for command in (["attach", "doc.json"], ["inspect"], ["verify", "--against", "doc.json"], ["export", "--to=csv"]):
        assert words in pixstat.refusal(*command, "x.pth") and "x.pth" in pixstat.said


def test_a_pickle_that_unpacks_past_the_limit_is_not_unpacked(pixstat):
    with zipfile.ZipFile("x.pth", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("x/data.pkl", b"N" * 1000)
    write("x.pth", Path("x.pth").read_bytes().replace(struct.pack("<I", 1000), struct.pack("<I", 2**30)))
    assert "512 MiB" in pixstat.refusal("inspect", "x.pth")


def test_shared_values_are_walked_once(pixstat):
    assert pixstat.inspect(write("m.pth", zipped({"data.pkl": doubling(100)})))["statements"] == []
    shared = [Tensor(1)] * 4096
    assert pixstat.inspect(write("m.pth", checkpoint({f"a{i}.img_mean": shared for i in range(500)})))["mean"] is None


def test_a_checkpoint_that_was_damaged_after_attach_fails_and_its_record_opens(pixstat):
    pixstat("attach", "doc.json", write("m.pth", checkpoint(state())))
    write("m.pth", Path("m.pth").read_bytes()[:-1])
    assert pixstat.findings("m.pth") == {"unreadable", "weights_changed"}
    assert pixstat.inspect("m.pth")["record"] == read("m.pth.pixstat.json")


def test_our_layer_beside_a_processor_that_normalizes_does_it_twice(pixstat):
    write("m/model.safetensors", state_as_safetensors(state() | {"pixel_scale": Tensor(255)}))
    assert pixstat.findings("m", "--strict") == set() and "uint8 pixels" in pixstat.inspect("m")["feed"]
    write("m/preprocessor_config.json", {"image_mean": list(MEAN), "image_std": list(STD)})
    assert pixstat.findings("m") == {"different"}


def test_a_layers_clip_must_be_the_scans(pixstat):
    write("m.pth", checkpoint(state([40], [90], channels=1) | {"pixel_scale": Tensor(1), "clip": Tensor([-160, 240])}))
    for clip, kinds in (("-160,240", set()), ("-1000,240", {"different"})):
        name = document("ct.json", [40], [90], dtype="int16", scale=1, options={"clip": clip})
        assert pixstat.findings("m.pth", against=name) == kinds
