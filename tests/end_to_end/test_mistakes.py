"""A newcomer's first minute: the help, and mistakes on the command line with the commands that correct them."""

import json
import re
import shlex
import struct

import pytest
import writers as w

COMMANDS = "scan ls init clean serve watch merge compare report export attach inspect verify bake".split()
HEADER = json.dumps({"w": {"dtype": "F32", "shape": [1], "data_offsets": [0, 4]}}).encode()
WEIGHTS = struct.pack("<Q", len(HEADER)) + HEADER + bytes(4)


@pytest.fixture
def project(pixstat):
    """A dataset with two splits, the result of its scan, and a model."""
    images = {f"data/{split}/{seed}.png": w.png(seed) for split, seed in [("train", 0), ("train", 1), ("val", 2)]}
    pixstat.write(images | {"model/model.safetensors": WEIGHTS, "model.onnx": b"\x08\x07"})
    pixstat.saved("doc.json", "data")
    return pixstat


def refusal(pixstat, typed, code=2):
    """The message, and the commands that follow it."""
    output, errors = pixstat.command(*shlex.split(typed), code=code)
    assert output == ""
    offered = [line.split("  #")[0].removeprefix("  pixstat ") for line in errors.splitlines() if line[:3] == "  p"]
    return errors.splitlines()[0], offered


def run_all(pixstat, commands):
    for command in commands:
        pixstat.command(*shlex.split(command))


def groups_in(help_text):
    """Each heading, with the flags below it."""
    sections = [section.split("\n", 1) for section in help_text.split("\n\n") if ":\n  -" in section]
    return {heading: re.findall(r"^  (?:-\w, )?--([\w-]+)", body, re.M) for heading, body in sections}


def test_the_common_options_come_first(pixstat):
    groups = groups_in(pixstat.command("--help")[0])
    assert next(iter(groups)) == "Common options:" and {"output", "resize", "crop"} <= set(groups["Common options:"])
    assert max(map(len, groups.values())) <= 12
    assert groups_in(pixstat.command("inspect", "--help")[0]) == {"Options:": ["server", "json", "version", "help"]}


@pytest.mark.parametrize("command", COMMANDS)
def test_the_help_explains_its_words_and_the_table_of_commands_follows_it(pixstat, command):
    text = pixstat.command("help", command)[0]
    assert text == pixstat.command(command, "--help")[0] and max(map(len, text.splitlines())) <= 100
    for word in set(re.findall(r"\b(?:DOC|SOURCE|RELEASE)\b", text)):
        assert re.search(rf"^  {word} +A ", text, re.M), word
    rows = [line.split("\t") for line in pixstat.command("--describe")[0].splitlines()]
    described = [flag or line for name, flag, _, _, _, line in rows if name == command]
    listed = [word for heading, flags in groups_in(text).items() for word in [heading, *flags]]
    assert listed and described[-len(listed):] == listed


def test_help_and_version_are_commands_unless_a_source_has_that_name(pixstat):
    assert pixstat.command("help") == pixstat.command("help", "help") == pixstat.command("--help")
    assert pixstat.command("version") == pixstat.command("--version")
    verify_help = pixstat.command("verify", "--help")
    assert pixstat.command("--help", "verify") == verify_help
    pixstat.write({f"{name}/a.png": w.png() for name in ("help", "version", "verfy")})
    for name in ("help", "version", "verfy"):
        assert pixstat.command(name)[0].startswith("1 image")
    assert pixstat.command("help", "verify") == verify_help


@pytest.mark.parametrize("typed, code, corrected", [
    ("inspct model", 1, "inspect model"),
    ("exprot doc.json --to csv", 1, "export doc.json --to csv"),
    ("Verify --help", 1, "verify --help"),
    ("hlep", 1, "help"),
    ("help verfy", 2, "help verify"),
    ("--json ls data", 1, "ls --json data"),
    ("doc.json export --to csv", 1, "export doc.json --to csv"),
    ("data --colour=gray -q", 2, "data --color=gray -q"),
    ("data -resize 8", 2, "data --resize 8"),
    ("data -output a.json", 2, "data --output a.json"),
    ("data --color grey -q", 2, "data --color gray -q"),
    ("data --split tarin,val", 2, "data --split train,val"),
    ("clean data -o keep.txt --keep naer", 2, "clean data -o keep.txt --keep near"),
    ("export doc.json --to=kersa", 2, "export doc.json --to=keras"),
    ("attach model --preset imagnet", 2, "attach model --preset imagenet"),
    ("attach model --preset clip --resize 8 8", 2, "attach model --preset clip --resize 8x8"),
    ("data --resize 8 8 --json", 2, "data --resize 8x8 --json"),
    ("--crop '(8, 8)' data", 2, "--crop 8x8 data"),
    ("data --letterbox [8, 8]", 2, "data --letterbox 8x8"),
    ("data --resize 8 x 8", 2, "data --resize 8x8"),
    ("data --clip -160 240", 2, "data --clip -160,240"),
    ("data --clip -160 -20", 2, "data --clip -160,-20"),
    ("data --shape 3 32 32", 2, "data --shape 3x32x32"),
    ("data --shape 3,32,32", 2, "data --shape 3x32x32"),
    ("data --quantiles 0.1 0.9", 2, "data --quantiles 0.1,0.9"),
    ("data --nodata 0 5", 2, "data --nodata 0,5"),
    ("data --blend 0 0 255", 2, "data --blend 0,0,255"),
    ("data --shard 0 2", 2, "data --shard 0/2"),
    ("data --split train val", 2, "data --split train,val"),
    ("compare doc.json --split train val", 2, "compare doc.json --split train --split val"),
    ("attach model doc.json --card", 2, "attach doc.json model --card"),
    ("attach model/model.safetensors doc.json", 2, "attach doc.json model/model.safetensors"),
    ("export csv --to doc.json", 2, "export doc.json --to csv"),
    ("export doc.json csv", 2, "export doc.json --to csv"),
    ("export doc.json --to csv a.csv", 2, "export doc.json --to csv -o a.csv"),
    ("report a.html -o doc.json", 2, "report doc.json -o a.html"),
    ("report doc.json a.html", 2, "report doc.json -o a.html"),
    ("clean data keep.txt", 2, "clean data -o keep.txt"),
    ("data a.json", 1, "data -o a.json"),
    ("doc.json", 1, "report doc.json --table"),
    ("ls model/model.safetensors", 1, "inspect model/model.safetensors"),
    ("report doc.json -o a.pdf", 2, "report doc.json -o a.html"),
    ("export doc.json --to timm -oa.yaml", 2, "export doc.json --to timm -oa.json"),
    ("export doc.json --to batchnorm -o a.pt", 2, "export doc.json --to batchnorm -o a.safetensors"),
    ("export doc.json --document -o a.csv", 2, "export doc.json --document -o a.json"),
    ("clean data -o keep.json", 2, "clean data -o keep.txt"),
    ("clean data -o keep.txt --dropped a.xlsx", 2, "clean data -o keep.txt --dropped a.csv"),
    ("init data -o a.toml", 2, "init data -o a.yaml"),
])
def test_a_mistake_is_answered_with_the_command_that_works(project, typed, code, corrected):
    assert refusal(project, typed, code)[1] == [corrected]
    run_all(project, [corrected])


@pytest.mark.parametrize("typed, corrected", [
    ("verify doc.json --against model", "verify model --against doc.json"),
    ("verify data --against model/model.safetensors", "verify model/model.safetensors --against data"),
    ("verify model doc.json", "verify model --against doc.json"),
    ("bake model.onnx doc.json -o a.onnx", "bake doc.json model.onnx -o a.onnx"),
    ("bake doc.json model.onnx a.onnx", "bake doc.json model.onnx -o a.onnx"),
    ("bake doc.json model.onnx -o a.pt", "bake doc.json model.onnx -o a.onnx"),
])
def test_operands_in_the_wrong_place(project, typed, corrected):
    assert refusal(project, typed)[1] == [corrected]


@pytest.mark.parametrize("size", ["4 6", "4,6", "'(4, 6)'"])
def test_a_pair_of_sides_is_offered_in_both_orders(project, size):
    errors = project.command("data", "--resize", *shlex.split(size), code=2)[1]
    assert "--resize 6x4  # height 4 and width 6, as in torchvision\n" in errors
    assert "--resize 4x6  # width 4 and height 6, as in Pillow" in errors


def test_a_number_after_a_value_is_a_source_if_it_exists(project):
    assert refusal(project, "data --background 0 0 0") == (
        "error: --background takes one value, not '0 0 0', and no file or folder is called '0'", [])
    document = project.write({"2024/a.png": w.png()}).scan("--crop", "8", "2024")
    assert (document["images"]["used"], document["count"]) == (1, [64] * 3)


def test_no_correction_shows_a_signed_query(project):
    errors = project.command("attach", "model", "http://127.0.0.1:1/a?sig=secret", "--resize", 8, 8, code=2)[1]
    errors += project.command("attach", "model", "http://127.0.0.1:1/a?sig=secret", code=2)[1]
    assert "wrong order" in errors and "secret" not in errors


def test_a_missing_folder_is_not_taken_for_a_command(pixstat):
    assert "did you mean" not in refusal(pixstat, "cat", 1)[0] + refusal(pixstat, "out/merged", 1)[0]
    assert "it is an option of a scan" in refusal(pixstat, "ls data --resize 8")[0]


@pytest.mark.parametrize("typed", [
    "attach data model", "export data --to csv", "compare doc.json data", "report data -o a.html", "merge data"])
def test_a_dataset_in_place_of_a_document_is_scanned_first(project, typed):
    message, offered = refusal(project, typed, 1)
    assert message.startswith("error: 'data' is a dataset, but this command needs the result of a scan")
    assert offered == ["scan data -o stats.json", typed.replace("data", "stats.json")]
    run_all(project, offered)


@pytest.mark.parametrize("content", [b"", b"mean: 0.5\n", WEIGHTS, w.png(), b'{"images": []}', b"[0.5]"])
def test_no_parser_speaks_of_a_file_that_is_something_else(pixstat, content):
    message = refusal(pixstat.write({"file": content}), "report file --table", 1)[0]
    assert message.startswith("error: file is not a pixstat document, which is the result of a scan: it is ")


@pytest.mark.parametrize("name, start", [
    ("a.csv", "channel,mean"), ("a.html", "<!"), ("a.md", "## Normalization"), ("a.h", "#ifndef"), ("a.py", "from ")])
def test_another_format_is_made_of_the_document(project, name, start):
    offered = refusal(project, f"data -o {name}")[1]
    assert offered[0] == "data -o a.json" and not (project.folder / name).exists()
    run_all(project, offered)
    assert (project.folder / name).read_text().startswith(start)


@pytest.mark.parametrize("name", ["doc.yaml", "doc.YML", "doc.txt", "doc.npy", "doc.json.gz"])
def test_a_name_that_promises_another_format_is_refused_before_the_scan(project, name):
    for command in ("missing", "merge missing.json"):
        message, offered = refusal(project, f"{command} -o {name}")
        assert "the output is JSON" in message and offered[0] == f"{command} -o doc-2.json"


def test_any_other_name_gets_json(project):
    for name in ("stats", "stats.v2", "stats.JSON"):
        assert json.loads((project.folder / project.saved(name, "data")).read_text())["images"]["used"] == 2
    assert project.command("data", "-o", "/dev/stdout")[0].startswith("{")


def test_failed_skipped_and_left_out_are_three_things(project):
    project.write({"data/train/cut.png": w.png()[:-40], "data/train/a.txt": b"a", "data/train/b.txt": b"b"})
    output, errors = project.command("data")
    assert output.splitlines()[:2] == ["2 images in the train split: 2 RGB. 1 file failed. 2 other files were skipped.",
                                       "Other splits are left out: 1 file in val."]
    assert errors.startswith("warning: could not use train/cut.png (truncated): ")


def test_a_scan_and_a_listing_say_the_same_of_no_images(project):
    (project.folder / "empty").mkdir()
    for command in ("scan", "ls"):
        assert refusal(project, f"{command} empty", 1)[0] == (
            "error: no images in 'empty'; it is empty, or has only hidden files")
        assert "no file is selected with --include\n" in project.command(command, "data", "--include=x", code=1)[1]


def test_ls_does_not_count_listed_paths_that_are_missing(project):
    names = ["train/0.png", "train/1.png", *(f"train/{number}.png" for number in range(10, 60))]
    output, errors = project.write({"list.txt": "\n".join(names).encode()}).command("ls", "data", "--list", "list.txt")
    assert output.startswith("2 images") and "could not use at least 50 files of the list" in errors
