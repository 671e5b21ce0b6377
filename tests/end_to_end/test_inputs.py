"""Splits, parallel series and inputs."""

import csv
import json
import random
import string
from pathlib import Path

import numpy as np
import pytest
import writers as w
from expected import advised, assert_is_of, exact, warnings
from PIL import Image

HERE = Path(__file__).parent
GAINS = {"dim": 0.2, "lit": 1}


def scene(seed, gain=1.0):
    """Smooth shapes under noise, like a photograph."""
    rng = np.random.default_rng(seed)
    shapes = np.array(Image.fromarray(rng.integers(30, 220, (4, 5, 3), "u1")).resize((40, 32), Image.BICUBIC))
    return ((shapes + rng.normal(0, 8, shapes.shape)).clip(0, 255) * gain).astype("u1")


def label(seed):
    return (scene(seed)[::8, ::8, 1].repeat(8, 0).repeat(8, 1) // 64).astype("u1")


def write(pixstat, images):
    return pixstat.write({f"data/{name}": w.png_of(pixels) for name, pixels in images.items()})


def numbers(entry):
    return list(zip(entry["mean"], entry["std"]))


def exact_of(images, scale=255):
    pixels = np.stack([np.atleast_3d(image) for image in images])
    return [exact(pixels[..., channel], scale) for channel in range(pixels.shape[3])]


def by_name(entries):
    return {entry["name"]: entry for entry in entries}


def splits(pattern, names=("train", "val", "test")):
    return {pattern.format(name, i): scene(10 * k + i, 1 - k / 4) for k, name in enumerate(names) for i in range(4)}


@pytest.mark.parametrize(
    "pattern, names",
    [
        ("{}/{}.png", ("train", "val", "test")),
        ("images/{}2017/cat/{}.png", ("train", "val", "test")),
        ("training_data/{}/{}.png", ("Training", "Validation", "Testing")),
        ("{}_{}.png", ("train", "valid", "testA")),
        ("{}/{}.png", ("TrainSet", "dev_data", "TestSet")),
        ("{}/train/{}.png", ("train", "val", "test")),
    ],
)
def test_the_result_is_that_of_the_training_split(pixstat, pattern, names):
    images = list(splits(pattern, names).values())
    document = write(pixstat, splits(pattern, names)).scan("data")
    assert_is_of(document, *images[:4])
    assert (document["split"], warnings(document)) == ("train", [])
    of_splits = document["inputs"][0]["splits"]
    assert [numbers(of_splits[name]) for name in of_splits] == [exact_of(images[k:k + 4]) for k in (0, 4, 8)]
    assert_is_of(pixstat.scan("data", "--split=val"), *images[4:8])
    assert_is_of(pixstat.scan("data", "--split=val,train"), *images[:8])
    assert_is_of(pixstat.scan("data", "--split=all"), *images)


@pytest.mark.parametrize(
    "names", [("bullet_train", "test_tube", "valley"), ("train", "truck", "tram"), ("train", "test", *"abcdefgh")]
)
def test_classes_are_no_splits(pixstat, names):
    images = {f"{name}/{i}.png": scene(10 * k + i) for k, name in enumerate(names) for i in range(3)}
    document = write(pixstat, images).scan("data")
    assert_is_of(document, *images.values())
    assert document["split"] is None
    assert "no split 'val'" in pixstat.command("data", "--split=val", code=2)[1]


def test_splits_that_the_user_names_all_count(pixstat):
    images = splits("{}/{}.png")
    write(pixstat, images).write({"all.txt": "\n".join(images).encode()})
    both = list(images.values())[:8]
    assert_is_of(pixstat.scan("data/train", "data/val"), *both)
    assert_is_of(pixstat.scan("data", "--include=*.png"), *both[:4])
    assert_is_of(pixstat.scan("data", "--list=all.txt"), *images.values())
    assert_is_of(pixstat.scan("data", "--layout=files"), *images.values())
    document = pixstat.scan("data", "--include=train", "--include=val")
    assert_is_of(document, *both)
    assert warnings(document) == ["splits"]
    [advice] = advised(document["warnings"][0])
    assert_is_of(pixstat.scan("data", "--include=train", "--include=val", *advice), *both[:4])


def test_the_table_says_what_was_understood(pixstat):
    images = splits("{}/images/{}.png") | {f"train/masks/{i}.png": label(i) for i in range(4)}
    table = write(pixstat, images | {"extra/0.png": scene(99)}).command("data")[0]
    opening = "4 images in the train split: 4 RGB.\nLeft out: 4 labels in 'train/masks'.\n"
    assert table.startswith(opening + "Other splits are left out: 4 files in val, 4 in test, 1 in no split.\n")
    train, val = (exact_of([images[f"{name}/images/{i}.png"] for i in range(4)]) for name in ("train", "val"))
    shift = max(abs(other - mean) / std for (mean, std), (other, _) in zip(train, val))
    assert f"Compared with train, the mean of val differs by {shift:.2f} std" in table
    assert pixstat.command("ls", "data")[0].startswith(opening.replace(": 4 RGB", ""))


def pairs(low="low/{}.png", high="high/{}.png", count=6):
    return {pattern.format(i): scene(i, gain) for pattern, gain in ((low, 0.2), (high, 1)) for i in range(count)}


@pytest.mark.parametrize(
    "low, high", [("dim/{}.png", "lit/{}.png"), ("{}_dim.png", "{}_lit.png"), ("s{}/dim.png", "s{}/lit.png")]
)
def test_parallel_series_that_differ_are_inputs(pixstat, low, high):
    images = list(pairs(low, high).values())
    document = write(pixstat, pairs(low, high)).scan("data", "--histogram")
    assert [document[key] for key in ("mean", "std", "channels", "input")] == [None] * 4
    inputs = by_name(document["inputs"])
    assert (numbers(inputs["dim"]), numbers(inputs["lit"])) == (exact_of(images[:6]), exact_of(images[6:]))
    assert pixstat.command("data")[0].count("Normalize(") == 2
    [warning] = document["warnings"]
    assert advised(warning) == [["--input=dim"], ["--input=lit"]]
    assert_is_of(pixstat.scan("data", "--input=dim"), *images[:6])
    assert_is_of(pixstat.scan("data", "--include", inputs["lit"]["patterns"][0]), *images[6:])
    assert_is_of(pixstat.scan("data", "--layout=files"), *images)
    assert "dim, lit" in pixstat.command("data", "--input=nothing", code=2)[1]


def test_two_cameras_are_one_input(pixstat):
    images = {f"{side}/{i}.png": np.roll(scene(i), k, 1) for k, side in enumerate(("left", "right")) for i in range(6)}
    document = write(pixstat, images).scan("data")
    assert_is_of(document, *images.values())
    assert [series["name"] for series in document["series"]] == ["left", "right"]
    assert_is_of(pixstat.scan("data", "--input=right"), *list(images.values())[6:])


def test_classes_with_the_same_numbers_are_one_answer(pixstat):
    images = {f"{name}/{i}.png": scene(i + 50 * k, GAINS[name]) for k, name in enumerate(GAINS) for i in range(8)}
    document = write(pixstat, images).scan("data")
    assert_is_of(document, *images.values())
    assert "series" not in document


@pytest.mark.parametrize("copies", [2, 5])
def test_numbered_copies_of_a_dataset_are_no_samples(pixstat, copies):
    """As in CIFAR-10, whose files are named after words that may be rare."""
    images = {f"frog/toad_s_{i:06}.png": scene(i) for i in range(20)} | {"frog/tree_frog_s_000123.png": scene(99, 0.2)}
    copied = {f"{copy:03}/{name}": image for copy in range(copies) for name, image in images.items()}
    assert_is_of(write(pixstat, copied).scan("data"), *copied.values())


def test_a_few_edited_copies_are_no_input(pixstat):
    images = {f"{name}/{i}.png": scene(i + 50 * k) for k, name in enumerate(["cat", "dog"]) for i in range(20)}
    images |= {f"cat/{i} (edited).png": scene(i, 0.2) for i in range(4)}
    assert_is_of(write(pixstat, images).scan("data"), *images.values())


@pytest.mark.parametrize(
    "patterns, sample",
    [
        (["cat/im{}.png", "cat/mask{}.png"], "cat/{}"),
        (["imagesTr/c_000{}_0000.png", "imagesTr/c_000{}_0001.png", "labelsTr/c_000{}.png"], "c_000{}"),
        (["p{0}0/p{0}0_T1w.png", "p{0}0/p{0}0_PD.png", "p{0}0/p{0}0_1st_seg.png"], "p{0}0/p{0}0"),
    ],
)
def test_the_files_of_a_sample_share_its_name(pixstat, patterns, sample):
    for i in range(4):
        images = {pattern.format(i): scene(i, 1 - k / 2)[..., 0] for k, pattern in enumerate(patterns[:-1])}
        write(pixstat, images | {patterns[-1].format(i): label(i)})
    pixstat.scan("data", "--manifest=m.csv")
    expected = {pattern.format(i): sample.format(i) for pattern in patterns for i in range(4)}
    assert {row["path"]: row["sample"] for row in manifest(pixstat)} == expected


def test_classes_beside_roles_do_not_become_roles(pixstat):
    images = {}
    for k, name in enumerate(["cat", "dog", "owl"]):
        images |= {f"{name}/{role}/{i}.png": scene(i + 9 * k, GAINS[role]) for role in GAINS for i in range(4)}
    inputs = by_name(write(pixstat, images).scan("data")["inputs"])
    assert {name: numbers(entry) for name, entry in inputs.items()} == {
        role: exact_of([pixels for path, pixels in images.items() if role in path]) for role in ("dim", "lit")
    }


def words(count, seed=0):
    choose = random.Random(seed)
    return sorted({"".join(choose.choices(string.ascii_lowercase, k=9)) for _ in range(count)})


@pytest.mark.parametrize("pattern", ["{word}/{i}.png", "{word}_{i}.png", "{letter}/{word}/{word}.png"])
def test_many_names_give_one_answer_and_a_small_state(pixstat, pattern):
    files, pixels = {}, [scene(i, 1 - i / 9)[:8, :8] for i in range(8)]
    encoded = list(map(w.png_of, pixels))
    for k, word in enumerate(words(3200)):
        files[pattern.format(word=word, letter=word[:2], i=k % 2)] = encoded[k % 8]
    assert numbers(pixstat.write({"data.tar": w.tar(files)}).scan("data.tar")) == exact_of(pixels)
    # A few random names are words for splits or labels, and those are kept.
    assert len(pixstat.scan("data.tar", "--shard=0/1")["state"]["evidence"]["series"]) < 30


def test_labels_and_splits_are_found_among_many_names(pixstat):
    files = {}
    for k, word in enumerate(words(200)):
        split = "train" if k % 2 else "val"
        files[f"{split}/{word}.png"] = w.png_of(scene(k % 6))
        files[f"{split}/{word}_outline.png"] = w.png_of(label(k % 6))
    document = pixstat.write({"data.tar": w.tar(files)}).scan("data.tar")
    assert_is_of(document, *[scene(k % 6) for k in range(1, 200, 2)])


def test_channels_may_have_any_names_types_and_sizes(pixstat):
    planes = {"Actin": lambda i: scene(i)[..., 0], "Nuclei": lambda i: scene(i + 9)[::2, ::2, 1].astype("u2") * 99}
    images = {f"well{i:02}_{name}.png": make(i) for name, make in planes.items() for i in range(4)}
    document = write(pixstat, images).scan("data", "--manifest=m.csv")
    assert (document["channels"], document["inputs"][0]["images"]["samples"]) == (list(planes), 4)
    assert numbers(document) == [exact_of([make(i) for i in range(4)], 1)[0] for make in planes.values()]
    assert {(row["status"], row["sample"]) for row in manifest(pixstat)} == {("used", f"well{i:02}") for i in range(4)}


def test_another_sensor_is_an_input_and_an_odd_file_a_mismatch(pixstat):
    optical = {f"a/{i}.tif": w.noise((9, 9, 13), "u2", i) for i in range(4)}
    radar = {f"b/{i + 50}.tif": w.noise((9, 9, 2), "f4", i) for i in range(4)}
    files = optical | radar | {"a/9.tif": w.noise((9, 9, 5), "u2")}
    settings = {"photometric": "minisblack", "planarconfig": "contig"}
    pixstat.write({f"data/{name}": w.tiff(pixels, **settings) for name, pixels in files.items()})
    document = pixstat.scan("data")
    assert [(len(entry["mean"]), entry["images"]["used"]) for entry in document["inputs"]] == [(13, 4), (2, 4)]
    assert [(problem["path"], problem["kind"]) for problem in document["problems"]] == [("a/9.tif", "mismatch")]


@pytest.mark.parametrize(
    "image, labels",
    [
        ("case{}/imaging.png", ["case{}/outline.png"]),
        ("sat/{}.png", ["map/{}.png"]),
        ("s{:04}/ct.png", ["s{:04}/segmentations/liver.png", "s{:04}/segmentations/spleen.png"]),
        ("{0}a7f3c0e/images/{0}a7f3c0e.png", ["{0}a7f3c0e/masks/e{0}b44d1f.png", "{0}a7f3c0e/masks/9c{0}0d5aa1.png"]),
        ("eye_{:02}L.png", ["eye_{:02}L_1st.png"]),
    ],
)
def test_foreground_finds_labels_by_structure(pixstat, image, labels):
    images, expected = {}, []
    for i in range(4):
        masks = {pattern.format(i): (label(i + 9 * k) > 1).astype("u1") for k, pattern in enumerate(labels)}
        images |= {image.format(i): scene(i)} | masks
        expected.append(scene(i)[sum(masks.values()) > 0][None])
    assert_is_of(write(pixstat, images).scan("data", "--foreground"), *expected)


def manifest(pixstat):
    return list(csv.DictReader((pixstat.folder / "m.csv").open()))


def test_the_manifest_and_the_audit_cover_every_split_and_keep_series_apart(pixstat):
    images = pairs("train/dim/{}.png", "train/lit/{}.png") | {f"train/gt/{i}.png": label(i) for i in range(6)}
    images |= {"val/dim/7.png": scene(0, 0.2), "val/lit/7.png": scene(7, 0.7)}
    audit = write(pixstat, images).scan("data", "--audit", "--manifest=m.csv")["audit"]
    rows = {row["path"]: (row["input"], row["split"], row["sample"]) for row in manifest(pixstat)}
    assert rows["train/dim/3.png"] == ("dim", "train", "train/3")
    assert rows["train/gt/3.png"] == ("", "train", "train/3")
    assert rows["val/lit/7.png"] == ("lit", "val", "val/7")
    assert [copies["paths"] for copies in audit["duplicates"]["list"]] == [["train/dim/0.png", "val/dim/7.png"]]
    assert audit["darkest"][1]["path"] == "val/lit/7.png"


def test_clean_lists_whole_training_samples(pixstat):
    images = {f"train/{i}_w{c}.png": scene(i)[..., c - 1] for i in range(5) for c in (1, 2)}
    images |= {"train/1_w2.png": np.zeros((32, 40), "u1")}
    images |= {"val/7_w1.png": scene(2)[..., 0], "val/7_w2.png": scene(7)[..., 1]}
    write(pixstat, images).write({"data/train/3_w1.png": w.png()[:90]})
    kept = pixstat.command("clean", "data", "-o", "-")[0].split()
    assert kept == [f"train/{i}_w{c}.png" for i in (0, 1, 4) for c in (1, 2)]
    assert pixstat.command("clean", "data", "-o", "-", "--split=val")[0].split() == ["val/7_w1.png", "val/7_w2.png"]


def test_a_sample_is_drawn_from_each_input_of_the_training_split(pixstat):
    write(pixstat, pairs("train/dim/{}.png", "train/lit/{}.png", 30))
    write(pixstat, {f"val/{name}/{i}.png": scene(i, GAINS[name]) for name in GAINS for i in range(40, 70)})
    inputs = pixstat.scan("data", "--sample=5")["inputs"]
    assert [(entry["images"]["used"], entry["sampling"]["population"]) for entry in inputs] == [(5, 30)] * 2
    assert inputs[0]["mean"] == pixstat.scan("data", "--sample=5", "--include=train/dim")["mean"]


def test_the_cache_keeps_what_the_layout_needs(pixstat):
    write(pixstat, pairs(count=40)).scan("data", "--cache=cache")
    for i in range(0, 40, 2):
        for name in ("low", "high"):
            (pixstat.folder / f"data/{name}/{i}.png").unlink()
    assert pixstat.scan("data", "--cache=cache", "--shard=0/1") == pixstat.scan("data", "--shard=0/1")


def random_dataset(seed):
    choose = random.Random(seed)
    roles = choose.choice([[""], ["dim", "lit"], ["left", "right"], ["w1", "w2"]])
    roles += choose.choice([[], ["mask"], ["outline"]])
    classes = choose.choice([[""], ["cat", "dog"], words(70, seed)])
    pattern = choose.choice(["{s}/{r}/{c}/{i}", "{r}/{s}/{c}/{i}", "{s}/{c}/{i}_{r}", "{c}/{s}_{i}/x{r}"]) + ".png"
    files = {}
    for split in choose.choice([["all"], ["train", "val"], ["train", "test", "extra"]]):
        for name in classes:
            for i in range(1 if len(classes) > 2 else choose.randint(2, 15)):
                picture = choose.randrange(1000)
                for role in roles:
                    pixels = scene(picture, 0.2 if role in ("dim", "w2") else 1)
                    pixels = {"w1": pixels[..., 0], "w2": pixels[..., 1]}.get(role, pixels)
                    path = "/".join(filter(None, pattern.format(s=split, r=role, c=name, i=i).split("/")))
                    files[path] = w.png_of(label(picture) if role in ("mask", "outline") else pixels)
    return files | {choose.choice(sorted(files)): w.png()[:90], "notes.txt": b"text"}


@pytest.mark.parametrize("seed", range(16))
def test_a_folder_its_tar_and_its_shards_agree(pixstat, seed):
    files = random_dataset(seed)
    shuffled = dict(random.Random(seed).sample(sorted(files.items()), len(files)))
    pixstat.write({f"data/{name}": content for name, content in files.items()} | {"data.tar": w.tar(shuffled)})

    def results(document):
        return {key: value for key, value in document.items() if key not in ("state", "dataset")}

    whole = results(pixstat.scan("data", "--histogram"))
    count = [2, 3, 5][seed % 3]
    names = [pixstat.saved(str(i), "data", f"--shard={i}/{count}", "--histogram") for i in range(count)]
    assert results(pixstat.merge(*names[2:], pixstat.saved("two", "merge", "--partial", *names[:2]))) == whole
    assert results(pixstat.merge(pixstat.saved("whole", "data", "--histogram"))) == whole
    assert results(json.loads(json.dumps(pixstat.scan("data.tar", "--histogram")).replace("data.tar/", ""))) == whole


def test_documents_with_a_state_of_version_2_keep_their_numbers(pixstat):
    """They are of these images with a mask for each: whole, and as two shards. Never change one."""
    images = splits("{}/images/{}.png", ("train", "val"))
    whole, *shards = (str(HERE / f"pixstat-1-state-2-{name}.json") for name in ("whole", "shard-0", "shard-1"))
    for document in (pixstat.merge(whole), pixstat.merge(*shards)):
        assert_is_of(document, *images.values())
        assert [(series["role"], series["images"]) for series in document["series"]] == [("images", 8), ("labels", 8)]
        assert sorted(warnings(document)) == ["labels", "splits"]
