import ast
import configparser
import csv
import json
import re
import subprocess

import numpy as np
import pytest
from models import FINGERPRINT, MEAN, STD, document, write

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
    "detectron2": {"PIXEL_MEAN": M[::-1], "PIXEL_STD": S[::-1]},
    "dali": {"mean": M, "std": S},
    "opencv": {"mean": M, "scalefactor": K},
    "coreml": {"scale": K, "bias": -K * M},
    "tflite": {"mean": M, "std": S},
}


def value_of(key, text):
    return ast.literal_eval(re.search(rf'\b{key}"? ?[=:] ?(\[.*?\]|\(.*?\)|[-+.\de]+)', text)[1])


@pytest.mark.parametrize("target", KEYS)
def test_each_target_has_its_own_units_whatever_the_documents_scale(pixstat, target):
    for name in ("doc.json", document("raw.json", M, S, scale=1)):
        text = pixstat("export", name, "--to", target)
        for key, expected in KEYS[target].items():
            np.testing.assert_allclose(value_of(key, text), expected, rtol=1e-14)
        ast.parse(text if target != "detectron2" else "")
        assert "secret" not in text


def test_the_list_has_every_target(pixstat):
    names = {line.split()[0] for line in pixstat("export", "--list").splitlines()}
    assert names == {*KEYS, "deepstream", "c-header", "csv", "markdown", "batchnorm"}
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
        assert pixstat("export", name, "--to", target) == pixstat("export", numbered, "--to", target)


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
