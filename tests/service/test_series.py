"""What a user sees of a dataset's layout: in the table, from pixstat ls, and through a server."""

import csv
import json
import os
import pty
import subprocess

import pytest
import samples
from harness import PATIENCE, flags_of

SENTENCE = ("counted: 2 images in 'images/train'; left out: 2 labels in 'labels/train' "
            "(to count them, set --layout to files)")
LEFT_OUT = "Left out: 2 labels in 'labels/train'."
IMAGES = {"role": "images", "place": "images/train", "images": 2, "kinds": ["rgb/uint8"], "name": "images",
          "patterns": ["images/*"], "input": "images", "channels": ["R", "G", "B"]}
LABELS = {"role": "labels", "place": "labels/train", "images": 2, "kinds": ["gray/uint8"], "name": "labels",
          "patterns": ["labels/*"], "input": None, "channels": ["gray"]}
PATTERN = r"^\d_(.*)\.png"


@pytest.fixture
def labelled(site):
    samples.write(site.data, samples.labelled() | {"notes.txt": b"nothing to see\n"})


def on_a_terminal(site, *arguments, **streams):
    screen, terminal = pty.openpty()
    assert site.spawn(*arguments, **({"stdout": terminal, "stderr": terminal} | streams)).wait(PATIENCE) == 0
    os.close(terminal)
    shown = b""
    with open(screen, "rb", buffering=0) as file, pytest.raises(OSError):  # Linux ends a terminal with EIO.
        while True:
            shown += file.read(4096)
    return shown.decode()


def test_a_terminal_shows_the_labels_once(site, labelled):
    shown = on_a_terminal(site, "data")
    assert shown.count("2 labels") == 1 and LEFT_OUT in shown
    assert f"warning: {SENTENCE}" in on_a_terminal(site, "data", "--json")
    assert f"warning: {SENTENCE}" in on_a_terminal(site, "data", stdout=subprocess.DEVNULL)


def test_redirected_streams_both_name_the_labels(site, labelled):
    result = site.run("data")
    assert SENTENCE in result.stderr and LEFT_OUT.encode() in result.stdout and b"Normalize(" in result.stdout
    assert b"Left out" not in site.run("data", "--layout", "files").stdout


def test_the_table_counts_samples_and_their_channel_files(site):
    samples.write(site.data, samples.stains("w1", "w2"))
    assert b"3 samples in 6 channel files" in site.run("data").stdout


def test_ls_shows_each_series_and_the_splits(site, labelled):
    result = site.run("ls", "data")
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.decode().splitlines() == [
        "2 images in the train split. 1 other file was skipped.",
        LEFT_OUT,
        "Other splits are left out: 2 files in val.",
        "",
        "series   files          role                kind         count",
        "images   images/train   images              rgb/uint8        2",
        "labels   labels/train   labels (left out)   gray/uint8       2",
        "Splits: images/train, images/val",
    ]
    listing = {"series": [IMAGES, LABELS], "splits": ["images/train", "images/val"], "skipped": 1, "warnings": []}
    assert json.loads(site.run("ls", "data", "--json").stdout).items() >= listing.items()


@pytest.mark.parametrize("flags, counts", [("--layout files", [8]), ("--exclude */val/*", [2, 2])])
def test_ls_takes_the_options_that_select_files(site, labelled, flags, counts):
    listing = json.loads(site.run("ls", "data", "--json", *flags.split()).stdout)
    assert [series["images"] for series in listing["series"]] == counts


@pytest.mark.parametrize(
    "arguments, code, words",
    [
        ("", 2, "name something to list"),
        ("data", 1, "no images in 'data'; found 1 other file"),
        ("none", 1, "none does not exist"),
        ("-", 2, "reads its source twice"),
        ("data --resize 8", 2, "no option --resize"),
    ],
)
def test_ls_says_why_there_is_no_listing(site, arguments, code, words):
    samples.write(site.data, {"notes.txt": b"nothing to see\n"})
    result = site.run("ls", *arguments.split())
    assert (result.returncode, result.stdout) == (code, b"") and words in result.stderr


def test_ls_says_that_it_could_decode_nothing(site):
    samples.write(site.data, {"cut.png": samples.noise(0)[:200]})
    assert b"could not decode the files that it tried" in site.run("ls", "data").stdout


def test_a_folder_named_ls_does_not_change_the_command(site, labelled):
    samples.write(site.folder / "ls", samples.images())
    assert site.run("ls").returncode == 2 and json.loads(site.scan("./ls"))["images"]["used"] == 6
    assert json.loads(site.run("ls", "data", "--json").stdout)["series"] == [IMAGES, LABELS]


@pytest.mark.parametrize(
    "files, options",
    [
        (samples.labelled(), {}),
        (samples.labelled(), {"layout": "files"}),
        (samples.labelled(), {"axes": "CHW", "shape": "3x24x24"}),
        (samples.stains("DAPI", "a&b"), {"channel_pattern": PATTERN}),
    ],
)
def test_a_server_and_an_upload_give_the_local_result(site, server, files, options):
    samples.write(site.data, files)
    here = site.scan("data", **options)
    assert json.loads(here)["options"] == options
    assert server.stats("data", **options) == here
    assert site.scan("data", server=server.url, **options) == here
    assert site.scan("data", server=server.url, upload=True, **options) == here


def test_foreground_works_on_a_server_but_not_on_an_upload(site, server, labelled):
    here = site.scan("data", foreground=True)
    assert json.loads(here)["count"] == [2 * 24 * 12] * 3
    assert server.stats("data", foreground="true") == site.scan("data", server=server.url, foreground=True) == here
    refused = site.run("data", *flags_of({"server": server.url, "upload": True, "foreground": True}))
    assert refused.returncode == 2 and "--foreground" in refused.stderr and "upload" in refused.stderr


def test_channel_names_stay_text(site, server):
    samples.write(site.data, samples.stains("DAPI", "=cmd|\x1b[2J*"))
    names = json.loads(site.scan("data", channel_pattern=PATTERN))["channels"]
    expected = [name if name == "DAPI" else str(number) for number, name in enumerate(names, 1)]
    exported = server.stats("data", channel_pattern=PATTERN, format="csv").decode()
    assert [row["channel"] for row in csv.DictReader(exported.splitlines())] == expected and len(expected) == 2
    for command in ["scan", "ls"]:
        shown = site.run(command, "data", "--channel-pattern", PATTERN).stdout
        assert b"\\x1b[2J" in shown and b"\x1b" not in shown


@pytest.mark.parametrize(
    "names, words", [(["w1", "w2"], None), (["w2", "w1"], "are in another order"), (["w1", "w3"], "differ")]
)
def test_compare_warns_of_other_channels(site, names, words):
    samples.write(site.data, samples.stains("w1", "w2"))
    document = json.loads(site.scan("data", output="a.json"))
    (site.folder / "b.json").write_text(json.dumps(document | {"channels": names}))
    warnings = json.loads(site.run("compare", "a.json", "b.json", "--json").stdout)["warnings"]
    expected = f"the channels {words}: w1, w2 in one and {', '.join(names)} in the other"
    assert [warning.split(";")[0] for warning in warnings] == ([expected] if words else [])


def test_help_keeps_a_long_option_apart_from_its_text(site):
    assert b"--channel-pattern REGEX  one file" in site.run("ls", "--help").stdout
