"""--input and --split on a stored document."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import samples
from models import read, write
from pytest import approx
from samples import sensor_values


@pytest.fixture(autouse=True)
def scanned(pixstat):
    samples.write_two_sensors(Path("data"))
    pixstat("data", "--histogram", "--group-by", 1, "-o", "both.json")


def stored_mean(pixstat, *arguments):
    return json.loads(pixstat("export", *arguments, "--to", "keras", "--numbers"))["mean"]


def comparison(pixstat, *arguments, code=0):
    return json.loads(pixstat("compare", *arguments, "--json", code=code))


def shift(sensor):
    train, val = sensor_values(sensor, "train"), sensor_values(sensor, "val")
    return list((val.mean(0) - train.mean(0)) / train.std(0))


@pytest.mark.parametrize("sensor", ["optical", "radar"])
@pytest.mark.parametrize("flags, splits", [
    ("", ["train"]), ("--split train", ["train"]), ("--split validation", ["val"]), ("--split all", ["train", "val"])])
def test_an_export_needs_no_new_scan(pixstat, sensor, flags, splits):
    shutil.rmtree("data")
    mean = stored_mean(pixstat, "both.json", "--input", sensor, *flags.split())
    assert mean == approx(sensor_values(sensor, *splits).mean(0))
    assert ("validation or test" in pixstat.said) == ("val" in splits)


def test_the_chosen_document_is_that_of_a_scan_with_the_choice(pixstat):
    choice = ["--input", "radar", "--split", "val"]
    pixstat("export", "both.json", "--document", *choice, "-o", "radar.json")
    assert read("radar.json") == json.loads(pixstat("data", "--histogram", "--group-by", 1, *choice, "--json"))
    assert stored_mean(pixstat, "radar.json") == approx(sensor_values("radar", "val").mean(0))
    assert "the split val" in pixstat.said
    assert stored_mean(pixstat, "radar.json", "--input", "optical", "--split", "train") == approx(
        sensor_values("optical", "train").mean(0))


def test_percentiles_are_of_the_choice(pixstat):
    exported = json.loads(pixstat("export", "both.json", "--to", "nnunet", "--input", "radar", "--split", "val"))
    [numbers] = exported["foreground_intensity_properties_per_channel"].values()
    assert numbers["median"] == np.median(sensor_values("radar", "val"))


@pytest.mark.parametrize("command", [
    "export both.json --to csv", "export both.json --to csv --input rader", "export both.json --to csv --group train",
    "attach both.json m.bin", "attach both.json m.bin --input image", "bake both.json m.bin -o out.onnx",
    "verify m.bin --against both.json", "verify m.bin --against data", "compare both.json one.json",
    "merge both.json --input sonar"])
def test_the_error_lists_the_inputs(pixstat, command):
    write("m.bin", b"weights")
    pixstat("data/train/optical", "-o", "one.json")
    assert pixstat(*command.split(), code=2) == ""
    assert "radar" in pixstat.said and ("optical" in pixstat.said or "rader" in command)


@pytest.mark.parametrize("command, words", [
    ("export both.json --to csv --input radar --split test", "val"),
    ("export both.json --to csv --input radar --split best", "takes train"),
    ("export both.json --to csv --input radar --split val --group val", "every split"),
    ("export both.json --document --to csv", "takes only"),
    ("export doc.json --to csv --split val", "no splits"),
    ("attach --preset clip m.bin --split val", "no splits"),
    ("compare both.json --split val", "twice")])
def test_a_choice_that_cannot_be_met(pixstat, command, words):
    pixstat(*command.split(), code=2)
    assert words in pixstat.said


def test_a_group_covers_every_split(pixstat):
    mean = stored_mean(pixstat, "both.json", "--input", "radar", "--group", "val")
    assert mean == approx(sensor_values("radar", "val").mean(0)) and pixstat.said == ""
    groups = comparison(pixstat, "both.json", "--input", "radar", "--group", "train", "--group", "val")
    assert groups["shift"] == approx(shift("radar"))


def test_a_left_out_series_is_exported(pixstat):
    pixstat(samples.write(Path("labelled"), samples.labelled()), "-o", "labelled.json")
    [labels] = [each["name"] for each in read("labelled.json")["series"] if each["role"] == "labels"]
    assert stored_mean(pixstat, "labelled.json", "--input", labels) == approx([0.5])
    pixstat("export", "labelled.json", "--to", "csv", "--input", "lables", code=2)


def test_splits_are_compared_for_each_input(pixstat):
    splits = ["both.json", "--split", "train", "--split", "val"]
    each = comparison(pixstat, *splits)
    assert each["inputs"] == ["optical"] * 3 + ["radar"] and each["shift"] == approx(shift("optical") + shift("radar"))
    assert each["images"] == [12, 6] and each["warnings"] == []
    train, val = np.sort(sensor_values("radar", "train"), 0), np.sort(sensor_values("radar", "val"), 0)
    radar = comparison(pixstat, *splits, "--input", "radar")
    assert "inputs" not in radar
    scale = read("both.json")["inputs"][1]["scale"]
    assert radar["wasserstein"] == approx([np.abs(train - val.repeat(2, 0)).mean() / scale])
    [failed] = comparison(pixstat, *splits, "--max-shift", 0.1, code=1)["failed"]
    assert "gray of radar" in failed["message"]


def test_one_name_is_of_each_document_that_has_it(pixstat):
    pixstat("data/val/radar", "-o", "new.json")
    assert comparison(pixstat, "both.json", "new.json", "--input", "radar")["shift"] == approx(shift("radar"))
    assert comparison(pixstat, "both.json", "new.json", "--input", "radar", "--split", "val", "--same-data")["ok"]
    assert comparison(pixstat, "both.json", "both.json", "--same-data")["shift"] == [0] * 4
    pixstat("compare", "new.json", "new.json", "--input", "radar", code=2)


def test_two_inputs_are_compared(pixstat):
    piped = Path("both.json").read_bytes()
    both = json.loads(pixstat("compare", "-", "--input", "optical", "--input", "radar", "--json", stdin=piped))
    optical, radar = sensor_values("optical", "train") / 255, sensor_values("radar", "train")
    assert both["std_ratio"] == approx(radar.std() / read("both.json")["inputs"][1]["scale"] / optical.std(0))


def test_each_input_of_a_model_gets_its_own(pixstat):
    write("m.bin", b"weights")
    pixstat("attach", "both.json", "m.bin", "--input", "rgb=optical")
    pixstat("attach", "both.json", "m.bin", "--input", "sar=radar")
    record = Path("m.bin.pixstat.json").read_text()
    assert not any(word in record for word in ("optical", "radar", "png", "train"))
    rgb, sar = json.loads(record)["inputs"]
    assert (rgb["name"], sar["name"], sar["images"]["used"]) == ("rgb", "sar", 6)
    assert np.multiply(sar["mean"], sar["scale"]) == approx(sensor_values("radar", "train").mean(0))
    for against in ("both.json", "data"):
        assert pixstat.findings("m.bin", "--input", "sar=radar", against=against) == set()
        wrong = ["--input", "sar=radar", "--split", "val", "--tolerance", 0.01]
        assert pixstat.findings("m.bin", *wrong, against=against) == {"different"}
    assert comparison(pixstat, "m.bin", "both.json", "--input", "sar=radar")["shift"] == [0]


def test_a_record_says_that_it_counts_more_than_the_training_split(pixstat):
    pixstat("attach", "both.json", write("m.bin", b"weights"), "--input", "radar", "--split", "all")
    assert "the split all" in pixstat.said and read("m.bin.pixstat.json")["options"]["split"] == "all"
    pixstat("export", "m.bin", "--to", "csv")
    assert "the split all" in pixstat.said


def test_a_lone_input_gives_the_model_no_name(pixstat):
    pixstat("data/train/optical", "-o", "one.json")
    pixstat("attach", "one.json", write("m.bin", b"weights"))
    assert "inputs" not in read("m.bin.pixstat.json")
    pixstat("attach", "one.json", write("n.bin", b"weights"), "--input", "rgb")
    [named] = read("n.bin.pixstat.json")["inputs"]
    assert (named["name"], named["mean"]) == ("rgb", read("m.bin.pixstat.json")["mean"])


def test_a_merge_chooses(pixstat):
    for index in range(3):
        pixstat("data", "--shard", f"{index}/3", "-o", f"{index}.json")
    merged = json.loads(pixstat("merge", "0.json", "1.json", "2.json", "--input", "radar", "--split", "val", "--json"))
    assert np.multiply(merged["mean"], merged["scale"]) == approx(sensor_values("radar", "val").mean(0))
