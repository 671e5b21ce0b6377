"""pixstat clean, --list of its result, and --exclude-from."""

import csv
import json

import numpy as np
import pytest
from photos import as_jpeg, as_png, halved, opened, photo
from PIL import Image, ImageEnhance
from writers import npy, tar

GOOD = {
    f"{split}/{label}/{number}.png": as_png(photo((index, label == "cat", number)))
    for index, (split, count) in enumerate([("train", 320), ("val", 50)])
    for label in ("cat", "dog")
    for number in range(count)
}


def leak(number):
    image = opened(GOOD[f"val/{('cat', 'dog')[number % 2]}/{number // 2}.png"])
    saved = [as_png(image, compress_level=1), as_jpeg(image), as_png(halved(image))][number % 3]
    return f"train/{('cat', 'dog')[number % 2]}/leak{number}.{'jpg' if number % 3 == 1 else 'png'}", saved


PLANTED = {
    "damaged": {f"train/cat/cut{n}.png": GOOD["train/cat/0.png"][: 100 + n] for n in range(1200)},
    "blank": {f"train/dog/black{n}.png": as_png(Image.new("RGB", (32, 32))) for n in range(40)},
    "small": {f"train/dog/tiny{n}.png": as_png(photo(n, (2, 2))) for n in range(5)},
    "gray": {f"train/dog/gray{n}.png": as_png(photo((9, n)).convert("L")) for n in range(25)},
    "leaked": dict(map(leak, range(100))),
    "duplicate": {f"train/cat/{n} (copy).png": GOOD[f"train/cat/{n}.png"] for n in range(307)}
    | {f"train/cat/{n} (dog).png": GOOD[f"train/dog/{n}.png"] for n in range(7)},
    "near": {f"train/dog/{n}.jpg": as_jpeg(opened(GOOD[f"train/dog/{n}.png"])) for n in range(10, 20)},
}
EVERYTHING = GOOD | {name: content for files in PLANTED.values() for name, content in files.items()}


def cleaned(pixstat, *flags, source="data"):
    counts = json.loads(pixstat.command("clean", source, "-o", "keep.txt", "--json", *flags)[0])
    return counts, set((pixstat.folder / "keep.txt").read_text().splitlines())


def plant(pixstat, files):
    return pixstat.write({f"data/{name}": content for name, content in files.items()})


def test_it_gives_back_exactly_the_good_files(pixstat):
    plant(pixstat, EVERYTHING)
    counts, kept = cleaned(pixstat, "--drop", "gray", "--split=all")
    assert kept == GOOD.keys()
    assert counts["dropped"] == {reason: len(files) for reason, files in PLANTED.items()}
    assert "7 sets" in counts["warnings"][0]
    assert sum(path.is_file() for path in (pixstat.folder / "data").rglob("*")) == len(EVERYTHING)

    pixstat.write({f"good/{name}": content for name, content in GOOD.items()})
    listed, good = pixstat.scan("data", "--list", "keep.txt"), pixstat.scan("good", "--split=all")
    assert (listed["mean"], listed["std"], listed["images"]) == (good["mean"], good["std"], good["images"])
    assert cleaned(pixstat, "--drop=gray")[1] == {name for name in GOOD if name.startswith("train")}


@pytest.mark.parametrize("reason", ["damaged", "blank,duplicate", "small", "leaked", "duplicate", "near"])
def test_each_reason_can_be_switched_off(pixstat, reason):
    plant(pixstat, EVERYTHING)
    expected = GOOD.keys() | PLANTED["gray"].keys() | {name for one in reason.split(",") for name in PLANTED[one]}
    if reason == "near":  # Those leaks are then no copies.
        expected |= {leak(number)[0] for number in range(100) if number % 3}
    assert cleaned(pixstat, "--keep", reason, "--split=all")[1] == expected


def test_the_audit_shows_what_was_planted(pixstat):
    plant(pixstat, {name: content for name, content in EVERYTHING.items() if "cut" not in name})
    audit = pixstat.scan("data", "--audit")["audit"]
    found = audit["duplicates"]
    assert (found["sets"], found["across_splits"], found["across_classes"]) == (424, 100, 7)
    assert found["kinds"] == {"bytes": 314, "pixels": 34, "near": 76}
    assert audit["blank"]["count"] == 40
    train = pixstat.scan("data/train", "--audit")["audit"]["duplicates"]["list"]
    assert [copies["across_classes"] for copies in train[:8]] == [True] * 7 + [False]

    parts = [pixstat.saved(f"{i}.json", "data", "--audit", "--shard", f"{i}/3") for i in range(3)]
    assert pixstat.merge(*parts)["audit"] == audit
    for command in (["data"], ["merge", *parts]):
        output, errors = pixstat.command(*command, "--fail-on-leaks", "--json", code=1)
        assert json.loads(output)["audit"] == audit and "100 sets of duplicates across splits" in errors
    pixstat.command("data/train", "--fail-on-leaks")


def pan(count):
    """Each frame looks like the next, and nothing like those far from it."""
    coarse = np.random.default_rng(0).integers(0, 256, (12, 13 + count // 32, 3), np.uint8)
    scene = Image.fromarray(coarse).resize((coarse.shape[1] * 32, 384), Image.BICUBIC)
    return [as_png(scene.resize((48, 48), Image.BOX, (x, 0, x + 384, 384))) for x in range(count)]


def rows_of(pixstat, name):
    with open(pixstat.folder / name, newline="") as file:
        return {row["path"]: row for row in csv.DictReader(file)}


def is_near(a, b):
    """Of two rows of a manifest, as docs/cleaning.md has it."""
    def looks(row):
        means, stds = (np.array([float(row[f"{key}_{i}"]) for i in range(3)]) for key in ("mean", "std"))
        return np.array([means.mean(), np.sqrt(np.mean(stds**2)), *(means[::2] - means.mean())])

    if (int(a["perceptual_hash"][4:], 16) ^ int(b["perceptual_hash"][4:], 16)).bit_count() > 10:
        return False
    return all(abs(looks(a) - looks(b)) <= np.array([0.15, 0.2, 0.15, 0.15]) * max(looks(a)[1], looks(b)[1]))


@pytest.mark.parametrize("held_out", [set(), {150}])
def test_a_frame_of_a_pan_goes_only_for_one_that_is_near_it(pixstat, held_out):
    plant(pixstat, {f"{'val' if n in held_out else 'train'}/{n}.png": frame for n, frame in enumerate(pan(300))})
    found = pixstat.scan("data", "--audit", "--manifest", "m.csv")["audit"]["duplicates"]
    rows = rows_of(pixstat, "m.csv")
    assert found["sets"] == 1 and not is_near(rows["train/0.png"], rows["train/299.png"])
    counts, kept = cleaned(pixstat, "--dropped", "dropped.csv", "--split=all")
    dropped = rows_of(pixstat, "dropped.csv")
    assert dropped.keys() == rows.keys() - kept and len(kept) > 10
    assert all(row["copy_of"] in kept and is_near(rows[path], rows[row["copy_of"]]) for path, row in dropped.items())
    assert not any(is_near(rows[a], rows[b]) for a in kept for b in kept if a < b)
    leaks = {path for path in rows for n in held_out if "train" in path and is_near(rows[path], rows[f"val/{n}.png"])}
    assert {path for path, row in dropped.items() if row["reason"] == "leaked"} == leaks
    assert cleaned(pixstat, "--threads", "1", "--split=all") == (counts, kept)
    if held_out:
        assert found["across_splits"] == 1 and leaks & set(found["list"][0]["paths"])
    else:
        assert found["surplus"] == len(dropped)


def test_a_chain_through_another_folder_is_no_leak(pixstat):
    folders = ["train"] + ["unlabelled"] * 98 + ["val"]
    plant(pixstat, {f"{folder}/{n}.png": frame for n, (folder, frame) in enumerate(zip(folders, pan(100)))})
    found = pixstat.scan("data", "--fail-on-leaks")["audit"]["duplicates"]
    assert (found["sets"], found["across_splits"]) == (1, 0)
    assert cleaned(pixstat, "--split", "train")[1] == {"train/0.png"}


def test_an_image_does_not_go_for_one_that_the_list_lacks(pixstat):
    plant(pixstat, dict.fromkeys(["train/long.png", "more/a.png"], as_png(photo(0))) | {"val/b.png": as_png(photo(1))})
    assert cleaned(pixstat, "--split", "train")[1] == {"train/long.png"}


def test_it_names_what_it_drops(pixstat):
    good = as_png(photo(0))
    plant(pixstat, {"a.png": good, "copy.png": good, "=cut\x1b.png": good[:200]})
    text = pixstat.command("clean", "data", "-o", "keep.txt", "--dropped", "dropped.csv")[0]
    assert "damaged    =cut\\x1b.png (truncated: " in text and "duplicate  copy.png (a copy of a.png)" in text
    rows = rows_of(pixstat, "dropped.csv")
    assert [(path, row["reason"], row["copy_of"]) for path, row in rows.items()] == [
        ("./=cut\x1b.png", "damaged", ""), ("copy.png", "duplicate", "a.png")]
    assert cleaned(pixstat)[0]["dropped_images"] == [
        {"path": "=cut\x1b.png", "reason": "damaged", "copy_of": None, "detail": rows["./=cut\x1b.png"]["detail"]},
        {"path": "copy.png", "reason": "duplicate", "copy_of": "a.png", "detail": None},
    ]
    assert "of its own" in pixstat.command("clean", "data", "-o", "new.csv", "--dropped", "./new.csv", code=2)[1]


def test_a_gray_dataset_keeps_its_gray_images(pixstat):
    plant(pixstat, PLANTED["gray"])
    assert cleaned(pixstat, "--drop", "gray")[1] == PLANTED["gray"].keys()


def test_other_colours_and_contrast_are_no_copies(pixstat):
    image = photo(1)
    others = [ImageEnhance.Contrast(image).enhance(0.3), ImageEnhance.Brightness(image).enhance(0.6)]
    plant(pixstat, {f"{index}.png": as_png(each) for index, each in enumerate([image, *others])})
    assert len(cleaned(pixstat)[1]) == 3


@pytest.mark.parametrize("output", ["keep.txt", "keep.csv"])
def test_awkward_names_are_read_back(pixstat, output):
    names = ["[1].png", "#2.png", " 3.png", "4.png ", '"5".png', "6,7.png", "=8.png", "é 9.png", "a\\b.png"]
    names += ["line\nbreak.png"] * (output == "keep.csv")
    plant(pixstat, {name: as_png(photo(index)) for index, name in enumerate(names)})
    pixstat.command("clean", "data", "-o", output)
    assert pixstat.scan("data", "--list", output)["dataset"] == pixstat.scan("data")["dataset"]


@pytest.mark.parametrize("source", ["data", "data/a.tar"])
def test_members_of_containers_are_listed_and_read_back(pixstat, source):
    members = {"train/0.png": as_png(photo(0)), "train/1.png": b"cut", "train/00.png": as_png(photo(0))}
    pixels = np.stack([photo(1), photo(2), photo(1)])
    plant(pixstat, {"a.tar": tar(members), "arrays/b.npy": npy(pixels)})
    seeds = [0, 1, 2] if source == "data" else [0]
    assert len(cleaned(pixstat, source=source)[1]) == len(seeds)
    expected = np.stack([photo(seed) for seed in seeds]).mean((0, 1, 2)) / 255
    assert pixstat.scan(source, "--list", "keep.txt")["mean"] == pytest.approx(expected, rel=1e-14)
    parts = [pixstat.saved(f"{i}.json", source, "--list", "keep.txt", "--shard", f"{i}/2") for i in range(2)]
    assert pixstat.merge(*parts)["mean"] == pytest.approx(expected, rel=1e-14)
    pixstat.write({"keep.txt": b"a.tar/train/0.png\na.tar/gone.png\n"})
    assert [each["path"] for each in pixstat.scan(source, "--list", "keep.txt")["problems"]] == ["a.tar/gone.png"]


def test_a_folder_named_clean_does_not_change_the_command(pixstat):
    pixstat.write({"clean/0.png": as_png(photo(0)), "noisy/0.png": as_png(photo(1))})
    assert "./clean" in pixstat.command("clean", code=2)[1]
    assert pixstat.scan("./clean", "noisy")["images"]["used"] == 2
    assert cleaned(pixstat, source="noisy")[1] == {"0.png"}


@pytest.mark.parametrize(
    "text",
    [
        "img[1].png\nsub/a.tar/x.png\nmore\n",
        "\ufeff# bad files\r\n./data/img[1].png \r\n\r\n\"sub\\a.tar\\x.png\"\r\nmore/\r\n",
        "{folder}/data/img[1].png\rdata/sub/a.tar/x.png\rdata/more/é.png".replace("é", "e\u0301"),
    ],
)
def test_exclude_from_takes_literal_paths(pixstat, text):
    bad, good = as_png(photo(1)), as_png(photo(0))
    archive = tar({"x.png": bad, "y.png": good})
    plant(pixstat, {"img[1].png": bad, "img1.png": good, "sub/a.tar": archive, "more/é.png": bad})
    pixstat.write({"bad.txt": text.format(folder=pixstat.folder).encode()})
    document = pixstat.scan("data", "--exclude-from", "bad.txt")
    assert (document["images"]["used"], document["warnings"]) == (2, [])
    assert document["mean"] == pytest.approx(np.mean(photo(0), (0, 1)) / 255, rel=1e-14)


def test_exclude_from_tells_sources_apart_and_names_idle_paths(pixstat):
    pixstat.write({f"{folder}/{n}.png": as_png(photo(n)) for folder in "ab" for n in range(2)})
    document = pixstat.write({"bad.txt": b"a/0.png\ntypo.png\n"}).scan("a", "b", "--exclude-from", "bad.txt")
    assert document["images"]["used"] == 3
    said = str(document["warnings"])
    assert "1 path of the option exclude_from matched no file of this scan (first typo.png)" in said
    assert "UTF-16" in pixstat.write({"bad.txt": "a".encode("utf-16")}).refusal("a", "--exclude-from", "bad.txt")
