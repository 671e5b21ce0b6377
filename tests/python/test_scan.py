import json
import math
import os
import pickle
import re
import signal
import subprocess
import sys
import types
import warnings
from pathlib import Path

import numpy as np
import pixstat
import pytest
import samples
from harness import ENDLESS, PATIENCE, until
from program import BINARY
from processes import is_scanning, open_files_of, scans_of

pytestmark = pytest.mark.filterwarnings("error::pixstat.PixstatWarning")

CLEAN = "common/clean"


def test_the_numbers_are_those_of_arithmetic(site):
    samples.write(site.data, {"a.png": samples.flat(0, 4), "b.png": samples.flat(255, 4)})
    result = pixstat.scan(site.data)
    assert (result.mean, result.std) == ([0.5, 2 / 255, 3 / 255], [0.5, 0, 0])
    assert repr(result) == f"<pixstat.Result of 2 images: mean={result.mean}, std=[0.5, 0.0, 0.0]>"


def test_a_warning_names_the_argument_that_resolves_it(site):
    heights = np.arange(400, dtype="i2").reshape(1, 20, 20, 1)
    np.save(site.data / "heights.npy", np.where(heights % 3, heights, -9999).astype("i2"))
    with pytest.warns(pixstat.PixstatWarning) as issued:
        pixstat.scan("data", axes="NHWC")
    [warning] = [each.message for each in issued]
    assert (warning.kind, warning.advice) == ("spike", [pixstat.Advice({"nodata": -9999}, "without that value")])
    assert str(warning).endswith("\n  pixstat.scan('data', axes='NHWC', nodata=-9999)  # without that value")


def test_each_answer_to_a_question_is_a_call_that_works(site):
    samples.write(site.folder / "it's", {"a/0.png": samples.noise(0), "b/cut.png": b""})
    np.save("it's/0.npy", np.zeros((6, 96, 96), "u1"))
    with pytest.raises(pixstat.ScanError) as caught:
        pixstat.scan("it's", exclude="b", include=["*.np?", "a"], quiet=True)
    error = pickle.loads(pickle.dumps(caught.value))
    calls = str(error).splitlines()[1:]
    assert [each.options for each in error.advice][::3] == [{"axes": "CHW"}, {"exclude": ["0.npy"]}]
    assert eval(calls[-1].strip()).document["options"]["exclude"] == ["b", "0.npy"]


def test_a_folder_named_clean_does_not_change_the_function(site):
    samples.write(site.folder / "clean", samples.images(2))
    samples.write(site.folder / "noisy", samples.images(3))
    assert pixstat.clean("noisy", "keep.txt")["kept"] == 3
    assert sorted(Path("keep.txt").read_text().split()) == sorted(samples.images(3))


@pytest.mark.parametrize(
    "options, flags",
    [
        ({}, ""),
        ({"exclude": ["a/0*", "b/1*"], "include": "*.png"}, "--exclude a/0* --exclude b/1* --include *.png"),
        ({"histogram": True, "audit": False, "nodata": None, "group_by": 1}, "--histogram --group-by 1"),
        ({"quantiles": (0.25, 1), "covariance": np.True_}, "--quantiles 0.25,1 --covariance"),
        ({"quantiles": np.array([0.5]), "scale": np.float32(2)}, "--quantiles 0.5 --scale 2"),
        ({"layout": "files", "axes": "CHW", "shape": (3, 24, 24)}, "--layout files --axes CHW --shape 3x24x24"),
        ({"clip": (-160, 100.5), "stored": True}, "--clip -160,100.5 --stored"),
        ({"blend": (255, 128, 0), "nodata": (3, 9)}, "--blend #ff8000 --nodata 3,9"),
        ({"shard": (1, 2)}, "--shard 1/2"),
        ({"resize": "8x12", "crop": (6, 6)}, "--resize 8x12 --crop 6x6"),
        ({"sample": 4e0, "seed": 2**64 - 1}, f"--sample 4 --seed {2**64 - 1}"),
        ({"nodata": 0, "background": -1.5, "threads": 1}, "--nodata 0 --background -1.5"),
        ({"mask": Path(CLEAN), "exclude": "--audit"}, f"--mask {CLEAN} --exclude=--audit"),
    ],
)
def test_options_take_python_values(site, options, flags):
    assert pixstat.scan(CLEAN, quiet=True, **options).document == json.loads(site.scan(CLEAN, *flags.split()))


def test_labels_are_left_out_with_a_warning(site):
    samples.write(site.data, samples.labelled())
    with pytest.warns(pixstat.PixstatWarning) as issued:
        result = pixstat.scan("data", foreground=True, group_by=1, split="all")
    assert sum("left out: 4 labels in 'labels'" in str(warning.message) for warning in issued) == 1
    series = [pixstat.Series("images", "images", 4, ["rgb/uint8"])]
    series.append(pixstat.Series("labels", "labels", 4, ["gray/uint8"]))
    assert result.series == series and result.document["count"] == [4 * 24 * 12] * 3
    assert pixstat.ls(site.data, split="all") == pixstat.Listing(series, ["images/train", "images/val"], 0)
    assert pixstat.scan("data", layout="files", quiet=True).series == []


def test_channel_files_have_their_names(site):
    samples.write(site.data, samples.stains("dapi", "gfp"))
    assert pixstat.scan("data", channel_pattern=r"_(\w+)\.").channels == ["dapi", "gfp"]
    assert [series.channel for series in pixstat.ls("data", channel_pattern=r"_(\w+)\.").series] == ["dapi", "gfp"]


def test_ls_needs_a_source(site):
    samples.write(site.folder / "ls", samples.images())
    with pytest.raises(pixstat.UsageError, match="name something to list"):
        pixstat.ls([])


def test_every_option_that_repeats_takes_a_list(site):
    pixstat.clean(CLEAN, "keep.txt", keep=["near", "blank"], drop=["gray"], include=["a", "b"])
    pixstat.save(pixstat.scan(CLEAN, group_by=1), "groups.json")
    assert pixstat.compare("groups.json", "groups.json", group=["a", "b"])["shift"] != [0, 0, 0]


@pytest.mark.parametrize("name", ["merge", "ls", "serve", "-", "--help", "-q", "a b; $(c)", "猫", os.fsdecode(b"\xff")])
def test_a_source_is_only_a_name(site, name):
    samples.write(site.folder / name, samples.images(3))
    assert pixstat.scan(name).document["images"]["used"] == 3


def test_several_sources_and_a_list_alone(site):
    both = pixstat.scan(Path(CLEAN, part) for part in "ab")
    assert both.document == json.loads(site.scan(f"{CLEAN}/a", f"{CLEAN}/b"))
    Path("list.txt").write_text(f"{CLEAN}/a/0.png\n")
    assert pixstat.scan(list=Path("list.txt")).mean == pixstat.scan(f"{CLEAN}/a/0.png").mean


@pytest.mark.parametrize(
    "options, words",
    [
        ({"histgram": True}, "did you mean histogram"),
        ({"histgram": False}, "did you mean histogram"),
        ({"group_by": True}, "group_by takes one value, not true"),
        ({"cache": False}, "cache takes one value, not false"),
        ({"audit": "no"}, "audit takes true or false"),
        ({"resize": (240, 320)}, "torchvision reads a pair as '320x240'"),
        ({"background": [0, 0, 255]}, "background takes one value"),
        ({"shard": (4, 4)}, "I from 0 to N - 1"),
        ({"version": True}, "there is no option 'version'"),
        ({"key": "a\0b"}, "without NUL"),
        ({"key=a": "b"}, "there is no option"),
    ],
)
def test_wrong_options_are_refused(options, words):
    with pytest.raises(pixstat.UsageError, match=re.escape(words)) as refusal:
        pixstat.scan(CLEAN, **options)
    assert "--help" not in str(refusal.value)


@pytest.mark.parametrize("source", ["data", "nowhere", "common/mixed"])
def test_errors_have_the_programs_message(site, source):
    with pytest.raises(pixstat.ScanError) as caught:
        pixstat.scan(source, strict=True)
    said = str(caught.value).replace("the option strict", "--strict")
    assert site.run(source, "--strict").stderr == f"error: {said}\n"


def test_warnings_point_to_the_caller():
    with pytest.warns(pixstat.PixstatWarning, match=r"could not use 2 files\n  'b/cut.png'") as caught:
        pixstat.scan("common/mixed")
    assert [warning.filename for warning in caught] == [__file__]
    assert pixstat.scan("common/mixed", quiet=True).document["images"]["failed"] == 2


def test_the_documents_and_the_caches_warnings_come_once_each(site, common):
    samples.write(site.data, {"0.png": samples.noise(0), "0.npy": b""})
    samples.settle(common)
    expected = re.findall("^warning: (.*)", site.run("data", CLEAN, "--cache", "data/0.png").stderr, re.M)
    with pytest.warns(pixstat.PixstatWarning) as caught:
        pixstat.scan(["data", CLEAN], cache="data/0.png")
    assert len(expected) == 2 and sorted(warning.message.args[0] for warning in caught) == sorted(expected)


def test_a_channel_without_values_is_nan(site):
    samples.write(site.data, {"a.png": samples.flat(9, 4)})
    assert list(map(math.isnan, pixstat.scan("data", nodata=2, quiet=True).mean)) == [False, True, False]


def test_exports_are_the_programs(site):
    Path("stats.json").write_bytes(site.scan(CLEAN, histogram=True))
    result = pickle.loads(pickle.dumps(pixstat.scan(CLEAN, histogram=True)))
    for line in site.run("export", "--list").stdout.decode().splitlines():
        target = line.split()[0]
        if target in ("lerobot", "class-weights"):  # They take only a result that has cameras, or classes.
            continue
        expected = site.run("export", "stats.json", "--to", target).stdout
        with warnings.catch_warnings(action="ignore"):
            assert result.export(target) == (expected if target == "batchnorm" else expected.decode())
    with pytest.raises(pixstat.UsageError, match="keras"):
        result.export("kreas")
    with pytest.raises(pixstat.ScanError, match="option histogram"):
        pixstat.scan(CLEAN).export("nnunet")
    with pytest.warns(pixstat.PixstatWarning, match="one scale"):
        pixstat.Result(json.loads(Path("stats.json").read_text())).export("opencv")


def test_to_torchvision_never_divides_by_zero(site, monkeypatch):
    monkeypatch.setitem(sys.modules, "torchvision.transforms", types.SimpleNamespace(Normalize=dict))
    samples.write(site.data, {"a.png": samples.flat(0, 4), "b.png": samples.flat(255, 4)})
    with pytest.warns(pixstat.PixstatWarning):
        assert pixstat.scan("data").to_torchvision() == {"mean": [0.5, 2 / 255, 3 / 255], "std": [0.5, 1, 1]}


def test_the_binary_is_looked_for(site, monkeypatch):
    monkeypatch.setenv("PIXSTAT_BINARY", "nowhere/pixstat")
    with pytest.raises(pixstat.BinaryNotFoundError, match="PIXSTAT_BINARY is nowhere/pixstat"):
        pixstat.scan(CLEAN)
    monkeypatch.delenv("PIXSTAT_BINARY")
    monkeypatch.setenv("PATH", str(site.data))
    with pytest.raises(pixstat.BinaryNotFoundError, match="not on PATH"):
        pixstat.scan(CLEAN)
    (site.data / "pixstat").symlink_to(BINARY)
    assert pixstat.scan(CLEAN).document["images"]["used"] == 6


@pytest.fixture
def endless_script(site):
    """A script in the middle of a scan, and its child."""
    script = f"import pixstat, signal; signal.signal(2, signal.default_int_handler); pixstat.scan({ENDLESS!r})"
    python = subprocess.Popen([sys.executable, "-B", "-c", script], stderr=subprocess.PIPE)
    site.processes.append(python)
    [child] = until(lambda: scans_of(python.pid))
    until(lambda: "endless" in " ".join(open_files_of(child)))
    yield python, child
    if is_scanning(child):
        os.kill(child, signal.SIGKILL)


@pytest.mark.parametrize("number, words", [(signal.SIGINT, b"KeyboardInterrupt"), (signal.SIGKILL, b"")])
def test_the_child_ends_with_the_script(endless_script, number, words):
    python, child = endless_script
    python.send_signal(number)
    assert words in python.communicate(timeout=PATIENCE)[1]
    until(lambda: not is_scanning(child))


def test_a_killed_child_is_an_error(endless_script):
    python, child = endless_script
    os.kill(child, signal.SIGKILL)
    assert b"pixstat was ended by a signal: Killed" in python.communicate(timeout=PATIENCE)[1]
