"""--where, --group-by NAME and columns of splits, in lists and tables of text. tests/cluster has the typed tables."""

import csv
import io
import json
import shlex

import numpy as np
import pytest
import writers as w
from expected import advised, answer, assert_is_of, problems, warnings
from PIL import Image

IMAGES = w.noise((12, 8, 8, 3))
SPLITS = ["train"] * 5 + ["val", "test"] + ["train"] * 3 + ["val"] * 2
TRAIN, VAL = ([row for row, split in enumerate(SPLITS) if split == name] for name in ("train", "val"))
SITES = ["Ulm", "Bad Tölz", "", "a/b", "a", "Ulm"] * 2
FOLDS = [row % 3 + 1 for row in range(12)]
NAMES = [f"{row}.png" for row in range(12)]


def png(pixels):
    Image.fromarray(pixels).save(content := io.BytesIO(), "PNG")
    return content.getvalue()


def npy(array):
    np.save(content := io.BytesIO(), array)
    return content.getvalue()


def table(separator=",", **columns):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([columns, *zip(*columns.values())])
    return text.getvalue().encode()


def json_lines(**columns):
    return "".join(json.dumps(dict(zip(columns, row))) + "\n" for row in zip(*columns.values())).encode()


FILES = dict(zip(NAMES, map(png, IMAGES)))
LISTS = {"a.csv": table, "a.tsv": lambda **columns: table("\t", **columns), "a.jsonl": json_lines}


def listed(pixstat, name="a.csv", folder="", **columns):
    pixstat.write({f"d/{folder}{path}": content for path, content in FILES.items()})
    pixstat.write({f"d/{name}": LISTS.get(name, table)(file_name=NAMES, **columns)})
    return "d", "--list", f"d/{name}"


def assert_rows(document, rows):
    assert_is_of(document, *IMAGES[list(rows)])


def warning(document, kind):
    return next(one for one in document["warnings"] if one["kind"] == kind)


@pytest.mark.parametrize("name", LISTS)
def test_a_list_selects_splits_and_groups(pixstat, name):
    scan = listed(pixstat, name, split=SPLITS, site=SITES)
    assert_rows(document := pixstat.scan(*scan), TRAIN)
    assert (document["split"], warnings(document)) == ("train", [])
    assert_rows(pixstat.scan(*scan, "--split=val"), VAL)
    assert_rows(pixstat.scan(*scan, "--split=all"), range(12))
    assert_rows(pixstat.scan(*scan, "--where", "site = Ulm, Bad Tölz"), [0, 1, 7])
    assert_rows(named := pixstat.scan(*scan, "--where=split!=test"), TRAIN + VAL)
    assert warnings(named) == ["splits"]
    groups = pixstat.scan(*scan, "--group-by=site")["groups"]
    assert groups.keys() == {"Ulm", "Bad Tölz", "(empty)", "a/b", "a"}
    assert groups["Ulm"]["mean"] == pytest.approx(IMAGES[[0, 5, 6, 11]].mean((0, 1, 2)) / 255, abs=1e-15)


@pytest.mark.parametrize("heading, words", [
    ("Usage", ["Training", "PublicTest", "PrivateTest"]),
    ("data set", ["train", "valid", "test"]),
    ("official_split", ["TRAIN", "dev", "holdout"]),
    ("fold", ["train_val", "val_seen", "unlabelled"]),
    ("is_training_img", [1, 0, ""]),
    ("is_valid", [False, True, ""]),
])
def test_spellings_of_splits(pixstat, heading, words):
    cells = [words[["train", "val", "test"].index(split)] for split in SPLITS]
    scan = listed(pixstat, stage=["II"] * 12, **{heading: cells})
    assert_rows(pixstat.scan(*scan), TRAIN)
    assert_rows(pixstat.scan(*scan, "--split=val"), VAL)


def test_several_flags(pixstat):
    scan = listed(pixstat, **{f"is_{name}": [split == name for split in SPLITS] for name in ("val", "test")})
    assert_rows(pixstat.scan(*scan), TRAIN)
    assert_rows(pixstat.scan(*scan, "--split=test"), [6])


def test_columns_that_only_look_like_splits(pixstat):
    document = pixstat.scan(*listed(pixstat, label=SPLITS, stage=["I", "II"] * 6, is_valid=range(12), subset=FOLDS))
    assert_rows(document, range(12))
    assert warnings(document) == []


def test_the_list_decides_over_the_folders(pixstat):
    paths = [f"{'train' if row % 2 else 'val'}/{row}.png" for row in range(12)]
    pixstat.write({"a.csv": table(path=paths, split=SPLITS), **dict(zip(paths, FILES.values()))})
    assert_rows(pixstat.scan("--list=a.csv"), TRAIN)


@pytest.mark.parametrize("heading, condition, rows", [
    ("kfold", "kfold!=1", [row for row in range(12) if row % 3]),
    ("partition", "partition=1", range(0, 12, 3)),
])
def test_numbers_cannot_say_which_rows_train(pixstat, heading, condition, rows):
    scan = listed(pixstat, "labels.csv", **{heading: FOLDS})
    assert_rows(document := pixstat.scan(*scan), range(12))
    assert advised(warning(document, "folds")) == [[f"--where={condition}"]]
    assert_rows(chosen := pixstat.scan(*scan, "--where", condition), rows)
    assert warnings(chosen) == []


@pytest.mark.parametrize("name, folder", [("a.csv", ""), ("labels.csv", "images/"), ("a.jsonl", "images/train/")])
def test_a_table_that_is_not_given_as_the_list(pixstat, name, folder):
    listed(pixstat, name, folder, split=SPLITS)
    assert_rows(document := pixstat.scan("d"), range(12))
    assert advised(warning(document, "splits_in_list")) == [[f"--list=d/{name}"]]
    assert_rows(pixstat.scan("d", f"--list=d/{name}"), TRAIN)
    packed = pixstat.one(pixstat.tool("tar cf out d", b""), name="d.tar")
    assert "advice" not in warning(packed, "splits_in_list")


def test_ids_in_kaggles_folders(pixstat):
    pixstat.write({f"d/train_images/{name}": content for name, content in FILES.items()})
    pixstat.write({"d/test_images/0.png": FILES["9.png"], "d/train_masks/0.png": FILES["8.png"]})
    pixstat.write({f"d/{name}.csv": table(image_id=range(12), split=SPLITS) for name in ("train", "all")})
    assert_rows(pixstat.scan("d", "--list=d/train.csv"), TRAIN)
    assert_rows(unsure := pixstat.scan("d", "--list=d/all.csv"), TRAIN[1:])
    assert "fits test_images/0.png, train_images/0.png" in unsure["problems"][0]["message"]


def test_rows_without_a_header_and_paths_with_spaces(pixstat):
    pixstat.write({f"my {name}": content for name, content in FILES.items() if name < "3"})
    pixstat.write({"7.png": FILES["7.png"], "8.png": FILES["8.png"], "9.png": FILES["9.png"]})
    pixstat.write({"a.txt": b"my 0.png 1\n7.png -1\n8.png 1\n9.png 0\nmy 1.png -1\n"})
    assert_rows(pixstat.scan("--list=a.txt", "--where=2=1"), [0, 8])


def test_unselected_files_are_not_read(pixstat):
    scan = listed(pixstat, fold=FOLDS)
    pixstat.write({"d/0.png": b"damaged"})
    (pixstat.folder / "d/3.png").unlink()
    assert problems(pixstat.scan(*scan, "--where=fold>1", "--strict")) == {}
    assert problems(pixstat.scan(*scan, "--where=fold<3")).keys() == {"0.png", "3.png"}


def test_refusals(pixstat):
    scan = listed(pixstat, fold=FOLDS)
    assert "no column 'flod' for --where; it has file_name, fold" in pixstat.refusal(*scan, "--where=flod=1")
    assert "no column 'site' for --group-by; it has file_name, fold" in pixstat.refusal(*scan, "--group-by=site")
    nothing = pixstat.refusal(*scan, "--where=fold=7")
    assert "--where selects nothing in the list d/a.csv; fold has values such as 1, 2, 3" in nothing
    pixstat.write({"a.npy": npy(IMAGES), "a.tar": w.tar(FILES), "b.jsonl": b'{"path": "d/0.png"}\n[1]\n'})
    for source in ["d", "d/0.png", "a.npy", "a.tar"]:
        for flags in [["--where=fold=1"], ["--group-by=fold"], ["--where=fold=1", "--sample=2"]]:
            assert "needs the column 'fold' of a table or a list" in pixstat.refusal(source, *flags)
    assert "needs the column 'fold'" in pixstat.command("ls", "d", "--where=fold=1", code=1)[1]
    assert "its row 2 is not a valid JSON object" in pixstat.refusal("--list=b.jsonl")


def test_members_of_an_archive(pixstat):
    pixstat.write({"set.tar": w.tar(FILES), "a.csv": table(path=NAMES, split=SPLITS, site=SITES)})
    for source, stdin in [("set.tar", b""), ("-", w.tar(FILES))]:
        document = pixstat.scan(source, "--list=a.csv", "--where=site!=Ulm", "--group-by=split", stdin=stdin)
        assert_rows(document, TRAIN[1:])
        assert {name: group["images"]["used"] for name, group in document["groups"].items()} == {"train": 7, "val": 1}
    pixstat.write({"b.csv": table(path=[f"set.tar/{name}" for name in NAMES], split=SPLITS)})
    assert_rows(pixstat.scan("--list=b.csv"), TRAIN)
    assert pixstat.scan("set.tar", "--list=a.csv", "--sample=3")["images"]["used"] == 3


GRAY = IMAGES[..., 0]
PIXELS = [" ".join(map(str, image.ravel())) for image in GRAY]


def test_a_csv_of_pixels(pixstat):
    usage = [{"train": "Training", "val": "PublicTest", "test": "PrivateTest"}[split] for split in SPLITS]
    pixstat.write({"fer.csv": table(emotion=FOLDS, pixels=PIXELS, Usage=usage)})
    pixstat.write({"fer.tar": w.tar({"fer.csv": (pixstat.folder / "fer.csv").read_bytes()})})
    for source in ["fer.csv", "fer.tar"]:
        assert_is_of(pixstat.scan(source), *GRAY[TRAIN])
        assert_is_of(pixstat.scan(source, "--where=emotion>=2", "--split=val"), *GRAY[VAL])
        assert_is_of(pixstat.scan(source, "--where=usage=PrivateTest"), GRAY[6])
        assert "has no column 'label'; it has emotion, Usage" in pixstat.refusal(source, "--where=label=1")
        nothing = pixstat.refusal(source, "--where=emotion=9")
        assert "--where selects nothing" in nothing and "emotion has values such as 1, 2, 3" in nothing


def test_tfrecords(pixstat):
    records = [w.example({"image": [content], "label": fold, "split": [split.encode()]})
               for content, fold, split in zip(FILES.values(), FOLDS, SPLITS)]
    assert_rows(pixstat.one(w.tfrecord(records), name="a.tfrecord"), TRAIN)
    assert_rows(document := pixstat.scan("a.tfrecord", "--where=label=2", "--group-by=label"), [1, 4, 7])
    assert list(document["groups"]) == ["2"]
    assert "has no column 'fold'; it has label, split" in pixstat.refusal("a.tfrecord", "--where=fold=2")


def test_what_the_list_lacks_passes_on_to_its_tables(pixstat):
    pixstat.write({f"{name}.csv": table(label=FOLDS[rows], pixels=PIXELS[rows])
                   for name, rows in [("a", slice(6)), ("b", slice(6, 12))]})
    scan = ["--list=list.csv", "--cache=cache", "--where=label=1", "--where=site!=x", "--group-by=site"]
    for splits, rows in [(["train", "val"], [0, 3]), (["val", "train"], [6, 9])]:
        pixstat.write({"list.csv": table(path=["a.csv", "b.csv", "c.csv"], site="pqx", split=[*splits, "val"])})
        assert_is_of(document := pixstat.scan(*scan), *GRAY[rows])
        assert list(document["groups"]) == ["p", "q"]


def test_shards_merge_and_may_be_empty(pixstat):
    scan = listed(pixstat, split=SPLITS, site=SITES, fold=FOLDS)
    for flags in [["--group-by=site"], ["--where=site=a/b"]]:
        whole = pixstat.scan(*scan, *flags)
        merged = pixstat.merge(*(pixstat.saved(f"{i}.json", *scan, *flags, f"--shard={i}/3") for i in range(3)))
        assert answer(merged) == answer(whole) and warnings(whole) == ["folds"]
        assert all(merged.get(key) == whole.get(key) for key in ("groups", "inputs", "warnings"))


def test_exports_take_a_group_and_name_no_file(pixstat):
    scan = listed(pixstat, site=SITES)
    pixstat.saved("s.json", *scan, "--group-by=site", "--where=file_name!=11.png")
    exported = pixstat.command("export", "s.json", "--group=a", "--to=torchvision", "--numbers")[0]
    assert json.loads(exported)["mean"] == pytest.approx(IMAGES[[4, 10]].mean((0, 1, 2)) / 255, abs=1e-6)
    pixstat.write({"model/config.json": b"{}", "model/model.safetensors": b"\2\0\0\0\0\0\0\0{}"})
    pixstat.command("attach", "s.json", "model")
    written = b"".join(file.read_bytes() for file in (pixstat.folder / "model").iterdir())
    assert b"pixstat-release" in written and b"11.png" not in written


def test_the_other_commands(pixstat):
    scan = listed(pixstat, split=SPLITS, site=SITES)
    assert "Splits: train, val, test" in pixstat.command("ls", *scan)[0]
    assert pixstat.scan(*scan, "--sample=4", "--where=site!=Ulm")["sampling"]["population"] == 7
    pixstat.scan(*scan, "--group-by=site", "--manifest=m.csv")
    rows = {row["path"]: (row["split"], row["group"]) for row in csv.DictReader(open(pixstat.folder / "m.csv"))}
    assert rows == {name: (split, site or "(empty)") for name, split, site in zip(NAMES, SPLITS, SITES)}
    printed = "".join(pixstat.command("clean", *scan, "--where=site!=Ulm", "-o", "keep.txt"))
    next_step = shlex.split(printed.partition("For their numbers: pixstat")[2].splitlines()[0])
    assert_rows(pixstat.scan(*next_step), TRAIN[1:])
    pixstat.write({"d/pixstat.yaml": b"options:\n  list: a.csv\n  where: [site!=Ulm]\n  group_by: site\n"})
    assert_rows(described := pixstat.scan("d"), TRAIN[1:])
    assert "a/b" in described["groups"]


def test_the_foreground_of_a_lists_training_rows(pixstat):
    scan = listed(pixstat, folder="images/", split=SPLITS, site=SITES)
    mask = np.zeros((8, 8), "u1")
    mask[:4] = 1
    pixstat.write({f"d/masks/{name}": png(mask) for name in NAMES})
    assert_is_of(pixstat.scan(*scan, "--foreground", "--where=site!=Ulm"), *IMAGES[TRAIN[1:], :4])
