import ast
import configparser
import csv
import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from models import FINGERPRINT, MEAN, STD, document, read, write

M, S = 255 * MEAN, 255 * STD
K = 1 / S.mean()
KEYS = {
    "torchvision": {"mean": MEAN, "std": STD},
    "keras": {"mean": M, "variance": S**2},
    "huggingface": {"image_mean": MEAN, "image_std": STD, "rescale_factor": 1 / 255},
    "timm": {"mean": MEAN, "std": STD},
    "open_clip": {"mean": MEAN, "std": STD},
    "albumentations": {"mean": MEAN, "std": STD, "max_pixel_value": 255},
    "mmengine": {"mean": M, "std": S},
    "mmpretrain": {"mean": M, "std": S},
    "detectron2": {"PIXEL_MEAN": M[::-1], "PIXEL_STD": S[::-1]},
    "dali": {"mean": M, "std": S},
    "opencv": {"mean": M, "scalefactor": K},
    "coreml": {"scale": K, "bias": -K * M},
    "tflite": {"mean": M, "std": S},
    "monai": {"subtrahend": M, "divisor": S},
    "terratorch": {"means": M, "stds": S, "constant_scale": 1},
    "torchgeo": {"mean": M, "std": S},
}


def value_of(key, text):
    return ast.literal_eval(re.search(rf'\b{key}"? ?[=:] ?(?:torch.tensor\()?(\[.*?\]|\(.*?\)|[-+.\de]+)', text)[1])


@pytest.mark.parametrize("target", KEYS)
def test_each_target_has_its_own_units_whatever_the_documents_scale(pixstat, target):
    for name in ("doc.json", document("raw.json", M, S, scale=1)):
        text = pixstat("export", name, "--to", target)
        for key, expected in KEYS[target].items():
            np.testing.assert_allclose(value_of(key, text), expected, rtol=1e-14)
        ast.parse(text if target not in ("detectron2", "terratorch") else "")
        assert "secret" not in text


def test_the_list_has_every_target(pixstat):
    names = {line.split()[0] for line in pixstat("export", "--list").splitlines()}
    assert names == {*KEYS, "deepstream", "c-header", "csv", "markdown", "batchnorm", "nnunet", "lerobot", "openvino",
                     "pytorch", "metrics", "stac-mlm", "bioimageio", "class-weights"}
    pixstat("export", "doc.json", "--to", "kersa", code=2)
    assert "did you mean keras?" in pixstat.said


def test_the_output_may_not_be_the_input(pixstat):
    assert "would be lost" in pixstat.refusal("export", "doc.json", "--to", "csv", "-o", "./doc.json")


def test_one_scale_comes_with_its_error(pixstat):
    settings = configparser.ConfigParser()
    settings.read_string(pixstat("export", "doc.json", "--to", "deepstream"))
    np.testing.assert_allclose([float(word) for word in settings["property"]["offsets"].split(";")], M)
    assert settings["property"].getfloat("net-scale-factor") == pytest.approx(K)
    assert f"{100 * abs(K * S - 1).max():.3g}%" in pixstat.said


def test_the_c_header_compiles(pixstat):
    pixstat("export", document("tiny.json", [1, 1e-20], [1e-7, 0]), "--to", "c-header", "-o", "n.h")
    check = "PIXSTAT_CHANNELS == 2 && PIXSTAT_MEAN[1] == 1e-20f && PIXSTAT_STD[0] == 1e-7f && PIXSTAT_STD[1] == 1"
    write("main.c", f'#include "n.h"\nint main(void) {{ return !({check}); }}\n'.encode())
    subprocess.run("cc -std=c99 -pedantic -Werror main.c && ./a.out", shell=True, check=True)


def test_tables_hold_no_text_that_could_be_code(pixstat):
    name = document("odd.json", channels=["=cmd()", "*/", "|<b>"], options={"key": "`<b>`"})
    rows = list(csv.DictReader(pixstat("export", name, "--to", "csv").splitlines()))
    assert [(row["channel"], float(row["mean"]), float(row["std"])) for row in rows] == list(zip("123", MEAN, STD))
    card = pixstat("export", name, "--to", "markdown")
    assert "| 1 | 0.49139968 | 0.24703223 |" in card and FINGERPRINT in card and "<b>" not in card


def test_plain_channel_names_are_kept(pixstat):
    names = ["w1", "Cy5 (CD4+)", "www.example.org"]
    name = document("named.json", channels=names)
    assert [row["channel"] for row in csv.DictReader(pixstat("export", name, "--to", "csv").splitlines())] == names
    card = pixstat("export", name, "--to", "markdown")
    assert "| Cy5 (CD4+) |" in card and "| `www.example.org` |" in card
    write("m.safetensors", (8).to_bytes(8, "little") + b"{}      ")
    pixstat("attach", name, "m.safetensors")
    assert all(channel in pixstat("inspect", "m.safetensors", "--json") for channel in names)
    numbered = document("numbered.json", channels=["1", "2", "3"])
    for target in KEYS:
        text = pixstat("export", name, "--to", target)
        assert text.replace(", ".join(names), "1, 2, 3") == pixstat("export", numbered, "--to", target)


@pytest.mark.parametrize("target", ["monai", "terratorch", "torchgeo"])
def test_every_band_is_named_in_order_and_as_text(pixstat, target):
    names = [f"B{number:02}" for number in range(1, 12)] + ["x\nimport os", "B8A"]
    text = pixstat("export", document("bands.json", [1] * 13, [2] * 13, channels=names), "--to", target)
    [line] = [line for line in text.splitlines() if "B01" in line]
    assert line.strip().startswith("#") and line.endswith("B10, B11, 12, B8A.") and "import os" not in text


def test_clipping_is_repeated_or_warned_of(pixstat):
    name = document("clipped.json", options={"clip": "-160,240.5"})
    for target in [*KEYS, "csv", "batchnorm", "markdown"]:
        pixstat("export", name, "--to", target, "-o", "out")
        clips = target in ("monai", "torchgeo", "markdown")
        assert ("clipped to [-160, 240.5]" in pixstat.said) != clips
        assert not clips or all(bound in Path("out").read_text() for bound in ("-160", "240.5"))
    write("m.bin", b"weights")
    for arguments in [("attach", name, "m.bin"), ("verify", "m.bin", "--against", "m.bin.pixstat.json")]:
        pixstat(*arguments)
        assert pixstat.said.count("clipped to [-160, 240.5]") == 1


def physical_document(pixstat, values, *options):
    """A scan of an array, marked as the scan of a file of measurements is."""
    np.save("a.npy", values[None])
    content = json.loads(pixstat("a.npy", "--json", *options))
    for totals in content["state"]["kinds"].values():
        totals["physical"] = True
    return write("physical.json", content)


def test_a_slope_and_intercept_are_warned_of_where_loaders_differ(pixstat):
    def warned(name):
        return {target for target in ("monai", "torchgeo", "keras")
                if pixstat("export", name, "--to", target) and "slope and intercept" in pixstat.said}

    values = np.arange(36).reshape(6, 6)
    assert warned(physical_document(pixstat, values.astype("i2"))) == set()
    assert warned(physical_document(pixstat, values / 2, "--stored")) == {"monai"}
    assert warned(physical_document(pixstat, values / 2)) == {"torchgeo", "keras"}
    pixstat("attach", "physical.json", write("m.bin", b"weights"))
    assert "slope and intercept" in pixstat.said
    assert warned("m.bin.pixstat.json") == {"torchgeo", "keras"}


@pytest.mark.parametrize(
    "dtype, options, words",
    [("i2", [], "int16, in physical units."), ("i2", ["--stored"], "int16, as stored."),
     ("f8", [], "float64, in physical units (after any slope and intercept)."),
     ("i2", ["--clip", "-160,20", "--scale", "2"],
      "int16, in physical units, clipped to [-160, 20], then divided by 2.")],
)
def test_the_table_and_the_report_say_what_the_values_are(pixstat, dtype, options, words):
    name = physical_document(pixstat, np.arange(36, dtype=dtype).reshape(6, 6), *options)
    assert f"Values are {words}\n" in pixstat("merge", name)
    assert f'"values":"{words[:-1]}"' in pixstat("report", name, "-o", "-")


def test_the_table_bounds_the_error_of_quantiles(pixstat):
    values = np.random.default_rng(0).normal(size=(600, 600))
    np.save("a.npy", values[None])
    bound = float(re.search(r"within (\S+) of the exact", pixstat("a.npy", "--quantiles=0.3", "-o", "a.json"))[1])
    assert abs(read("a.json")["quantiles"]["values"][0][0] - np.quantile(values, 0.3, method="inverted_cdf")) < bound
    assert bound < 1e-3 and "within" not in pixstat("a.npy", "--quantiles=0.3", "--clip=100,200")


def test_deep_data_keeps_its_scale(pixstat):
    name = document("deep.json", [0.1] * 4, [0.2] * 4, dtype="uint16", scale=10000)
    assert json.loads(pixstat("export", name, "--to", "huggingface"))["rescale_factor"] == 1e-4
    assert value_of("mean", pixstat("export", name, "--to", "dali")) == [1000] * 4
    assert "one or three channels" in pixstat.refusal("export", name, "--to", "coreml")


@pytest.mark.parametrize("target, key", [("torchvision", "std"), ("keras", "variance"), ("huggingface", "image_std")])
def test_no_std_of_0_is_written(pixstat, target, key):
    text = pixstat("export", document("flat.json", [0.5, None, 0.5], [0, None, 0.2]), "--to", target)
    assert value_of(key, text)[:2] == [1, 1]
    assert "channel R, G, so 1 is written" in pixstat.said


@pytest.mark.parametrize("target, std", [("batchnorm", 1e-5), ("keras", 1e-12), ("torchvision", 1e-6)])
def test_a_tiny_std_earns_a_warning(pixstat, target, std):
    pixstat("export", document("tiny.json", [0.5], [std]), "--to", target, "-o", "out")
    assert "precision" in pixstat.said


@pytest.mark.parametrize(
    "change, words",
    [({"schema": "pixstat/2"}, "pixstat/2"), ({"std": [0.2]}, "std"), ({"std": [-1] * 3}, "negative"),
     ({"scale": "255"}, "number"), ({"mean": [-3e38] * 3}, "--nodata")],
)
def test_a_bad_document_is_refused(pixstat, change, words):
    assert words in pixstat.refusal("export", document("bad.json", **change), "--to", "keras")
