"""Series and their roles: labels, channels in several files, and --foreground."""

import json
import random

import numpy as np
import pytest
import writers as w
from expected import assert_is_of, exact, pillow, warnings
from PIL import Image

SIZE = (48, 64)
COUNT = 4


def photo(seed, channels=3, dtype="u1"):
    return w.noise((*SIZE, channels) if channels > 1 else SIZE, dtype, seed)


def blob(seed, value=255):
    y, x = np.indices(SIZE)
    return ((np.hypot(y - 20 - seed % 5, x - 25 - seed % 9) < 12) * value).astype("u1")


def instances(seed):
    """More values than a map of classes has."""
    cells = np.random.default_rng(seed).permutation(48).reshape(6, 8) * 1000
    return np.kron(cells, np.ones((8, 8))).astype("u2")


def file_of(name, pixels):
    formats = {"png": "PNG", "jpg": "JPEG", "bmp": "BMP", "gif": "GIF"}
    ending = name.rsplit(".", 1)[1].lower()
    return w.tiff(pixels) if ending == "tif" else w.encode(Image.fromarray(pixels), formats[ending])


def series(pattern, make, first=0):
    return {pattern.format(i): file_of(pattern, make(i)) for i in range(first, first + COUNT)}


def write(pixstat, files):
    return pixstat.write({f"data/{name}": content for name, content in files.items()})


def gray(seed):
    return photo(seed, 1)


def roles(document):
    return [(one["role"], one["images"]) for one in document.get("series", [])]


@pytest.mark.parametrize(
    "images, labels, make",
    [
        ("images/{}.png", "labels/{}.png", blob),
        ("Train/IMG/a{}.png", "Train/GT/a{}.bmp", blob),
        ("x/{}.png", "x/{}_MASK.png", blob),
        ("im{}.png", "mask{}.gif", blob),
        ("case{}/image.png", "case{}/mask.png", blob),
        ("{}.png", "{}.seg.png", blob),
        ("test/cut/00{}.png", "ground_truth/cut/00{}_mask.png", blob),
        ("images/2{}_training.png", "1st_manual/2{}_manual1.gif", blob),
        ("JPEGImages/{}.png", "SegmentationClass/{}.png", lambda i: np.dstack([blob(i), blob(i + 1), blob(i, 9)])),
        ("images/{}.png", "masks/{}.jpg", blob),
        ("{}_img.png", "{}_masks.tif", instances),
        ("segmentation/images/{}.png", "segmentation/masks/{}.png", blob),
        ("frames/clip_000{}.png", "annotations/clip_000{}.png", blob),
        ("rgb/{}.png", "Depth/{}.png", lambda i: photo(i, 1, "u2")),
    ],
)
def test_labels_are_left_out(pixstat, images, labels, make):
    write(pixstat, series(images, photo) | series(labels, make))
    document = pixstat.scan("data", "--strict")
    assert_is_of(document, *map(photo, range(COUNT)))
    assert roles(document) == [("images", COUNT), ("depth" if "Depth" in labels else "labels", COUNT)]
    assert warnings(document) == ["labels"]
    every = pixstat.scan("data", "--layout", "files")["images"]
    assert every["used"] + every["failed"] == 2 * COUNT


@pytest.mark.parametrize(
    "first, make_first, second, make_second",
    [
        ("with_mask/{}.png", photo, "without_mask/{}.png", photo),
        ("hazy/{}.png", photo, "gt/{}.png", lambda i: photo(i + 9)),
        ("covid/{}.png", gray, "normal/n{}.png", photo),
        ("alpha/{}.png", blob, "beta/{}.png", blob),
        ("labels/a/{}.png", blob, "labels/b/{}.png", blob),
        ("clip_000{}.png", gray, "film_000{}.png", gray),
        ("a{}_t1.png", gray, "a{}_t2.png", gray),
        ("car{}_red.png", photo, "car{}_blue.png", photo),
        ("{}7d1.png", gray, "{}3d2.png", gray),
        ("B02_s{}.png", gray, "B03_s{}.png", gray),
    ],
)
def test_what_only_looks_alike_counts_in_silence(pixstat, first, make_first, second, make_second):
    document = write(pixstat, series(first, make_first) | series(second, make_second)).scan("data")
    assert (document["images"]["used"], warnings(document), len(document["inputs"])) == (2 * COUNT, [], 1)
    assert {role for role, _ in roles(document)} <= {"images"}


def test_a_smooth_picture_is_not_flat(pixstat):
    def ramp(seed):
        return (np.indices(SIZE).sum(axis=0) // 2 + 3 * seed).astype("u1")

    assert write(pixstat, series("noisy/{}.png", gray) | series("gt/{}.png", ramp)).scan("data")["images"]["used"] == 8


@pytest.mark.parametrize("labels, first", [("masks/{}.png", 50), ("out [1]/{}.png", 0), ("images/{}_x.png", 0)])
def test_flat_files_need_a_word_or_a_partner(pixstat, labels, first):
    document = write(pixstat, series("images/{}.png", photo) | series(labels, blob, first)).scan("data")
    assert_is_of(document, *map(photo, range(COUNT)))
    left_out = document["series"][1]
    for choice in (["--input", left_out["name"]], ["--include", left_out["patterns"][0]]):
        assert_is_of(pixstat.scan("data", *choice), *map(blob, range(first, first + COUNT)))


def test_a_photograph_is_never_a_label(pixstat):
    document = write(pixstat, series("images/{}.png", photo) | series("masks/{}.png", gray)).scan("data")
    assert [entry["channels"] for entry in document["inputs"]] == [["R", "G", "B"], ["gray"]]


@pytest.mark.parametrize("flat", [["a"], ["a", "b", "c", "target"]])
def test_flat_classes_among_others_are_no_labels(pixstat, flat):
    for k, name in enumerate(["a", "b", "c", "target", "z"]):
        write(pixstat, series(name + "/{}.png", blob if name in flat else lambda i: gray(9 * k + i)))
    assert pixstat.scan("data")["images"]["used"] == 5 * COUNT


@pytest.mark.parametrize("parents", [["img_dir"], ["a/images", "b/images"], [f"{i}/rgb" for i in range(70)]])
def test_the_training_split_has_every_training_image_and_no_label(pixstat, parents):
    for split in ("train", "val"):
        for parent in parents:
            write(pixstat, {f"{parent}/{split}/0.png": file_of(".png", photo(len(split)))})
        write(pixstat, {f"ann_dir/{split}/0.png": file_of(".png", blob(0))})
    assert_is_of(pixstat.scan("data"), *[photo(5)] * len(parents))


def test_a_damaged_label_is_no_failure(pixstat):
    write(pixstat, series("images/{}.png", photo) | series("labels/{}.png", blob) | {"labels/0.png": b""})
    assert pixstat.scan("data", "--strict")["problems"] == []
    assert [problem["path"] for problem in pixstat.scan("data", "--foreground")["problems"]] == ["images/0.png"]


@pytest.mark.parametrize(
    "pattern, tokens, options",
    [
        ("p/A0{}_s1_@.png", "w1 w2 w10", []),
        ("r01c0{}f01p01-@sk1fk1fl1.tif", "ch1 ch2", []),
        ("AS_D03f0{}@.tif", "d0 d1 d2", []),
        ("@_patch_{}.png", "red green blue nir", []),
        ("s{}/@.tif", "B02 B08 B8A B11", []),
        ("s{}_@.tif", "VV VH", []),
        ("c{0}/c{0}_@.png", "t1 t1ce t2 flair", []),
        ("imagesTr/case_00{}_@.png", "0000 0001", []),
        ("@/{}.png", "x2 x10", ["--channel-pattern", r"(x\d+)/"]),
    ],
)
def test_one_file_a_channel(pixstat, pattern, tokens, options):
    tokens = tokens.split()
    for index, token in enumerate(tokens):
        write(pixstat, series(pattern.replace("@", token), lambda i: gray(10 * index + i) // (index + 1)))
    samples = [np.dstack([gray(10 * c + i) // (c + 1) for c in range(len(tokens))]) for i in range(COUNT)]
    document = pixstat.scan("data", "--quantiles=0.5", "--group-by=9", "--audit", *options)
    assert (document["channels"], warnings(document)) == (tokens, [])
    expected = [exact(np.stack(samples)[..., c], 255) for c in range(len(tokens))]
    assert list(zip(document["mean"], document["std"])) == expected
    assert document["groups"]["."]["mean"] == document["mean"]
    medians = np.quantile(np.stack(samples), 0.5, axis=(0, 1, 2), method="inverted_cdf") / 255
    assert document["quantiles"]["values"] == [medians.tolist()]
    assert "no_covariance" in warnings(pixstat.scan("data", "--covariance", *options))
    assert pixstat.scan("data", "--layout=files")["channels"] == ["gray"]


def test_sentinel_bands_count_once_and_without_their_extras(pixstat):
    files = ["R10m/T1_B02_10m", "R20m/T1_B02_20m", "R20m/T1_B05_20m", "R20m/T1_SCL_20m", "R60m/T1_B05_60m"]
    write(pixstat, {f"{name}.tif": w.tiff(photo(i, 1, "u2")) for i, name in enumerate(files)})
    document = pixstat.scan("data", "--strict")
    assert (document["channels"], document["mean"]) == (["B02", "B05"], [photo(i, 1, "u2").mean() for i in (0, 2)])
    assert pixstat.scan("data/R20m")["mean"] == [photo(i, 1, "u2").mean() for i in (1, 2)]


def test_wells_are_not_bands(pixstat):
    write(pixstat, {f"plate_{row}0{i}.png": file_of(".png", gray(i)) for row in "ABC" for i in (1, 2)})
    document = pixstat.scan("data")
    assert (document["channels"], document["images"]["used"], warnings(document)) == (["gray"], 6, [])


def test_a_pattern_that_is_wrong_says_so(pixstat):
    write(pixstat, series("{}.png", gray))
    assert "matches no" in pixstat.refusal("data", "--channel-pattern", "_(x)")
    for pattern in ["no group", "(", "(a)" * 100]:
        assert "regular expression" in pixstat.command("data", "--channel-pattern", pattern, code=2)[1]


def where(pixels, taken):
    return pixels[taken][None]


@pytest.mark.parametrize("source", ["data", "data.tar", "data.zip"])
def test_foreground_finds_labels_before_and_after_their_images(pixstat, source):
    files = series("a_gt/x/{}.png", blob) | series("img/x/{}.png", photo)
    files |= series("img/y/{}.png", lambda i: photo(i + 9)) | series("masks/y/{}_mask.png", lambda i: blob(i + 2, 1))
    write(pixstat, files).write({"data.tar": w.tar(files), "data.zip": w.zip_file(files)})
    expected = [where(photo(i + 9 * k), blob(i + 2 * k) > 0) for k in (0, 1) for i in range(COUNT)]
    assert_is_of(pixstat.scan(source, "--foreground"), *expected)
    assert_is_of(pixstat.scan(source, "--foreground", "--include=img/x"), *expected[:COUNT])


def test_foreground_joins_objects_and_skips_images_without_a_label(pixstat):
    pictures = {"a (1).png": photo(1), "a (1)_mask.png": blob(0), "a (1)_mask_1.png": blob(8), "a (2).png": photo(2)}
    document = write(pixstat, {name: file_of(name, pixels) for name, pixels in pictures.items()}).scan(
        "data", "--foreground"
    )
    assert_is_of(document, where(photo(1), (blob(0) | blob(8)) > 0))
    assert warnings(document) == ["unlabelled", "labels"]


def test_foreground_never_takes_the_label_of_another_image(pixstat):
    files = series("train/{}.png", photo) | series("train_masks/{}.png", blob) | series("test/{}.png", photo)
    document = write(pixstat, files).scan("data", "--foreground")
    assert_is_of(document, *[where(photo(i), blob(i) > 0) for i in range(COUNT)])
    assert "--exclude" in write(pixstat, series("train_gt/{}.png", blob)).refusal("data", "--foreground")
    assert pixstat.scan("data", "--foreground", "--exclude=train_gt")["mean"] == document["mean"]


def test_foreground_keeps_the_labels_of_two_sources_apart(pixstat):
    for source, first in (("a", 0), ("b", COUNT)):
        for i in range(COUNT):
            pixstat.write({f"{source}/images/{i}.png": w.png_of(photo(first + i))})
            pixstat.write({f"{source}/masks/{i}.png": w.png_of(blob(first + i))})
    document = pixstat.scan("a", "b", "--foreground")
    assert_is_of(document, *[where(photo(i), blob(i) > 0) for i in range(2 * COUNT)])


def test_foreground_knows_ignore_labels(pixstat):
    label = np.where(blob(0) > 0, blob(4, 1) + 1, 0).astype("u1")
    description = {"channel_names": {"0": "CT"}, "labels": {"background": 0, "a": 1, "ignore": 2}}
    pixstat.write({"n/imagesTr/c_0000.png": w.png_of(gray(0)), "n/labelsTr/c.png": w.png_of(label)})
    document = pixstat.write({"n/dataset.json": json.dumps(description).encode()}).scan("n", "--foreground")
    assert_is_of(document, where(gray(0), label == 1))
    assert document["channels"] == pixstat.scan("n/imagesTr/.")["channels"] == ["CT"]

    train_ids = w.png_of(np.where(label == 2, 255, label).astype("u1"))
    pixstat.write({"c/gtFine/u_1_gtFine_labelTrainIds.png": train_ids})
    pixstat.write({"c/leftImg8bit/u_1_leftImg8bit.png": w.png_of(photo(0))})
    document = pixstat.scan("c", "--foreground")
    assert_is_of(document, where(photo(0), label == 1))
    assert "zero_is_a_class" in warnings(document)


def test_foreground_says_what_it_needs(pixstat):
    write(pixstat, series("{}.png", photo))
    assert "found no labels" in pixstat.refusal("data", "--foreground")
    assert "twice" in pixstat.command("-", "--foreground", code=2)[1]
    assert "--mask" in pixstat.command("data", "--foreground", "--mask=data", code=2)[1]


def test_a_sample_is_drawn_from_the_images_alone(pixstat):
    for first in range(0, 40, COUNT):
        write(pixstat, series("images/{}.png", photo, first) | series("labels/{}.png", blob, first))
    document = pixstat.scan("data", "--sample=7")
    assert (document["images"]["used"], document["sampling"]["population"]) == (7, 40)
    assert document["mean"] == pixstat.scan("data", "--sample=7", "--include=images")["mean"]
    assert roles(document) == [("images", 40), ("labels", 40)]


def test_mask_finds_names_with_a_marker(pixstat):
    write(pixstat, series("images/{}_training.png", photo) | series("fov/{}_training_mask.gif", blob))
    expected = [where(photo(i), pillow(file_of(".gif", blob(i)), "L") > 0) for i in range(COUNT)]
    assert_is_of(pixstat.scan("data/images", "--mask=data/fov"), *expected)


def random_dataset(seed):
    choose = random.Random(seed)
    files = {}
    channels = choose.choice([[""], [""], ["_w1", "_w2"], ["_red", "_green", "_blue"]])
    labels = choose.choice(["masks/{}/{}.png", "images/{}/{}_seg.png", "other/{}/{}.png", "gt/{}/x{}.png", None])
    for split in choose.sample(["train", "val", "cats"], 2):
        for i in range(choose.randint(1, 6)):
            for channel in channels:
                pixels = gray(choose.randrange(99)) if channel else photo(choose.randrange(99))
                files[f"images/{split}/{i}{channel}.png"] = w.png_of(pixels)
            if labels:
                files[labels.format(split, i)] = w.png_of(blob(i))
    extras = {"images/cut.png": w.png()[:90], "notes.txt": b"text", "images/deep.png": w.png_of(photo(0, 1, "u2"))}
    pages = [w.picture(mode="L", size=(6, rows)) for rows in (5, 4)]
    unlike_pages = w.encode(pages[0], "TIFF", save_all=True, append_images=pages[1:])
    extras |= {f"images/pages{i}.tif": unlike_pages for i in range(2)}
    return files | dict(choose.sample(sorted(extras.items()), min(2, len(files) // 4)))


@pytest.mark.parametrize("seed", range(12))
def test_a_folder_its_tar_and_its_shards_agree(pixstat, seed):
    files = random_dataset(seed)
    shuffled = dict(random.Random(seed).sample(sorted(files.items()), len(files)))
    write(pixstat, files).write({"data.tar": w.tar(shuffled)})

    def results(document):
        return {key: value for key, value in document.items() if key != "state"}

    whole = results(pixstat.scan("data", "--histogram"))
    count = [2, 5, 9][seed % 3]
    names = [pixstat.saved(str(i), "data", f"--shard={i}/{count}", "--histogram") for i in range(count)]
    names = names[2:] + [pixstat.saved("two", "merge", "--partial", *names[:2])]
    assert results(pixstat.merge(*names)) == whole

    packed = json.loads(json.dumps(pixstat.scan("data.tar", "--histogram")).replace("data.tar/", ""))
    assert results(packed) | {"dataset": None} == whole | {"dataset": None}


def test_foreground_in_shards(pixstat):
    write(pixstat, series("images/{}.png", photo) | series("labels/{}.png", blob))
    names = [pixstat.saved(str(i), "data", f"--shard={i}/3", "--foreground") for i in range(3)]
    assert_is_of(pixstat.merge(*names), *[where(photo(i), blob(i) > 0) for i in range(COUNT)])


def test_a_shard_without_evidence_cannot_hide_labels(pixstat):
    for first in (0, COUNT):
        write(pixstat, series("images/{}.png", photo, first) | series("labels/{}.png", blob, first))
    old = pixstat.scan("data", "--shard=0/2", "--layout=files")
    del old["options"]["layout"], old["state"]["evidence"]
    pixstat.write({"old": json.dumps(old).encode()})
    new = pixstat.saved("new", "data", "--shard=1/2")
    assert "old is from an earlier release" in pixstat.command("merge", "old", new, code=1)[1]
