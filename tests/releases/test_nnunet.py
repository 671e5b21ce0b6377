"""The export that updates nnU-Net's dataset_fingerprint.json, against NumPy."""

import json
import shlex
from pathlib import Path

import numpy as np
import pytest
import tifffile
from models import read, write
from PIL import Image

KEY = "foreground_intensity_properties_per_channel"
NAMES = ["std", "percentile_99_5", "percentile_00_5", "min", "median", "mean", "max"]
EXPORT = ("export", "stats.json", "--to", "nnunet")


def dataset(dtype="uint8", label_value=1):
    """Writes three cases of two channels, and returns what nnU-Net's formulas give for all foreground voxels."""
    random = np.random.default_rng(0)
    ending, save = (".png", lambda path, a: Image.fromarray(a).save(path))
    if dtype != "uint8":
        ending, save = (".tif", tifffile.imwrite)
    write("my data/dataset.json", {"channel_names": {"0": "phase", "1": "CT"}, "file_ending": ending,
                                   "labels": {"background": 0, "cell": 1}, "numTraining": 3})
    for folder in ("imagesTr", "labelsTr"):
        Path("my data", folder).mkdir()
    foreground = [[], []]
    for case in range(3):
        label = np.zeros((16, 16), "uint8")
        label[:case + 1, :5] = label_value
        save(f"my data/labelsTr/c_{case}{ending}", label)
        for channel, values in enumerate(foreground):
            low, high = (0, 255 - 100 * channel) if dtype == "uint8" else (-1000 * channel, 3000)
            image = random.uniform(low, high, label.shape).astype(dtype)
            save(f"my data/imagesTr/c_{case}_000{channel}{ending}", image)
            values.extend(image[label > 0].tolist())
    return {str(channel): dict(zip(NAMES, [np.std(v), *np.percentile(v, [99.5, 0.5, 0, 50]), np.mean(v), max(v)]))
            for channel, v in enumerate(foreground) if v}


def fingerprint(channels=("0", "1")):
    intensities = {channel: dict.fromkeys(NAMES, float("nan")) for channel in channels}
    content = {"spacings": [[999.0, 0.1, 1e-05]], KEY: intensities,
               "median_relative_size_after_cropping": float("nan"), "shapes_after_crop": [[1, 16, 16]]}
    return write("dataset_fingerprint.json", json.dumps(content, indent=4).encode())


def assert_close(found, expected):
    assert list(found) == list(expected)
    for channel, numbers in expected.items():
        assert found[channel] == pytest.approx(numbers, rel=1e-12)


@pytest.mark.parametrize("dtype, options", [("uint8", ["--histogram"]), ("int16", ["--quantiles=0.5", "--scale=7"]),
                                            ("float32", ["--histogram"])])
def test_only_the_intensities_change(pixstat, dtype, options):
    expected = dataset(dtype)
    pixstat("my data", "--foreground", *options, "-o", "stats.json")
    before = read(path := fingerprint())
    assert pixstat(*EXPORT, "-o", path) == ""
    assert "every case the same weight" in pixstat.said and pixstat.said.count("warning") == 1
    found = read(path)[KEY]
    assert_close(found, expected)
    assert list(found["0"]) == NAMES and found["0"]["max"] == expected["0"]["max"]
    assert json.dumps(read(path)) == json.dumps({**before, KEY: found})
    assert Path(path).read_text().startswith('{\n    "spacings"')
    assert json.loads(pixstat(*EXPORT)) == {KEY: found}
    assert "only a part of dataset_fingerprint.json" in pixstat.said


def test_the_error_has_the_command_that_counts_values(pixstat):
    expected = dataset()
    pixstat("my data", "--exclude", "it's *", "--clip", "-1,300", "-o", "stats.json")
    pixstat(*shlex.split(pixstat.refusal(*EXPORT).split("scan again with: pixstat ")[1]))
    assert read("stats.json")["options"]["exclude"] == ["it's *"]
    assert_close(json.loads(pixstat(*EXPORT))[KEY], expected)
    assert "clipped to [-1, 300]" in pixstat.said
    assert "--foreground --histogram" in pixstat.refusal("export", "doc.json", "--to", "nnunet")


def test_all_voxels_earn_a_warning(pixstat):
    dataset()
    pixstat("my data", "--histogram", "-o", "stats.json")
    pixstat(*EXPORT)
    assert "scan with --foreground" in pixstat.said


def test_a_file_that_does_not_fit_is_left_alone(pixstat):
    dataset()
    pixstat("my data", "--foreground", "--histogram", "-o", "stats.json")
    assert "does not exist" in pixstat.refusal(*EXPORT, "-o", "dataset_fingerprint.json")
    assert "has 1 channel, and the dataset has 2" in pixstat.refusal(*EXPORT, "-o", fingerprint("0"))
    assert "of channel 1" in pixstat.refusal(*EXPORT, "-o", fingerprint("02"))
    assert "is not a fingerprint" in pixstat.refusal(*EXPORT, "-o", "my data/dataset.json")
    assert "cut.json" in pixstat.refusal(*EXPORT, "-o", write("cut.json", b'{"spacings": [['))


def test_a_channel_without_values_is_refused(pixstat):
    dataset(label_value=0)
    pixstat("my data", "--foreground", "--histogram", "-o", "stats.json")
    assert "channel phase has no values" in pixstat.refusal(*EXPORT, "-o", fingerprint())


@pytest.mark.parametrize("ignore", [2, 3])
def test_the_ignore_label_is_mentioned_only_where_labels_have_it(pixstat, ignore):
    dataset()
    write("my data/dataset.json", read("my data/dataset.json") | {"labels": {"cell": 1, "ignore": ignore}})
    Image.fromarray(np.tri(16, dtype="u1") + 1).save("my data/labelsTr/c_1.png")
    scan = ["my data", "--foreground", "--histogram", "--cache", "cache"]
    for shard in range(2):
        pixstat(*scan, "--shard", f"{shard}/2", "-o", f"{shard}.json")
    for command in (scan, scan, ["merge", "0.json", "1.json"]):
        pixstat(*command, "-o", "stats.json")
        assert "ignore" not in pixstat.said
        assert list(json.loads(pixstat(*EXPORT))) == [KEY]
        assert ("ignore label" in pixstat.said) == (ignore == 2)
        pixstat(*EXPORT, "-o", fingerprint())
        assert ("ignore label" in pixstat.said) == (ignore == 2)
