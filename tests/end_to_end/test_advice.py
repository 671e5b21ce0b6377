"""Values that loaders count but that are no measurements, and the commands that leave them out."""

import json
import os
import shlex
import subprocess

import numpy as np
import pytest
import writers as w
from expected import assert_is_of, warnings

SHAPE = (6, 48, 64)


def random():
    return np.random.default_rng(0)


def marked(values, mark, share, dtype):
    return np.where(np.random.default_rng(1).random(values.shape) < share, mark, values).astype(dtype)


def as_files(images, folder="data"):
    return {f"{folder}/{index}.tif": w.tiff(image) for index, image in enumerate(images)}


def advice(document):
    return [(warning["kind"], warning.get("options")) for warning in document["warnings"]]


def commands(errors):
    lines = [line for line in errors.splitlines() if line.lstrip().startswith("pixstat ")]
    return [shlex.split(line, comments=True)[1:] for line in lines]


DEPTH = marked(random().uniform(1500, 20000, SHAPE), 0, 0.7, "u2")


@pytest.mark.parametrize(
    "mean, std, mark, share, dtype",
    [
        (10000, 2000, 0, 0.8, "u2"),
        (1500, 300, 0, 0.05, "u4"),
        (12, 3, -1, 0.2, "f4"),
        (12, 3, -1, 0.2, "f2"),
        (-12, 4, 0, 0.3, "f4"),
        (3000, 900, 65535, 0.1, "u2"),
        (-300, 300, -3024, 0.2, "i2"),
        (0, 50, -9999, 0.3, "i2"),
        (0, 1, -9999, 0.0002, "f4"),
        (280, 9, 9.969209968386869e36, 0.001, "f4"),
        (0, 1, float(np.finfo("f4").min), 0.1, "f4"),
        (0, 1, np.finfo("f8").min, 0.1, "f8"),
    ],
)
def test_a_mark_is_counted_and_the_printed_command_leaves_it_out(pixstat, mean, std, mark, share, dtype):
    images = marked(random().normal(mean, std, SHAPE), mark, share, dtype)
    output, errors = pixstat.write(as_files(images)).command("data", "--json")
    document = json.loads(output)
    assert (document["count"], advice(document)) == ([images.size], [("spike", {"nodata": mark})])
    [command] = commands(errors)
    output, errors = pixstat.command(*command)
    assert_is_of(json.loads(output), *images, nodata=mark)
    assert errors == ""


def test_a_mark_may_lie_among_the_values_of_other_channels(pixstat):
    points = random().normal([12, 0, 0], [3, 9, 9], (48, 64, 3)).astype("f4")
    points[::3] = -1
    assert advice(pixstat.one(w.tiff(points, planarconfig="contig"))) == [("spike", {"nodata": -1})]


HEALTHY = {
    "rain": marked(random().exponential(4, SHAPE), 0, 0.8, "f4"),
    "rectified": random().normal(1, 1, SHAPE).clip(0).astype("f4"),
    "uniform": marked(random().uniform(0, 4000, SHAPE), 0, 0.3, "u2"),
    "counts": random().poisson(2, SHAPE).astype("u2"),
    "saturated": random().normal(3000, 900, SHAPE).clip(0, 4095).astype("u2"),
    "flow": marked(random().normal(0.5, 3, SHAPE), 0, 0.5, "f4"),
    "white": marked(random().uniform(0, 0.5, SHAPE), 1, 0.5, "f4"),
    "hot pixels": marked(random().normal(200, 20, SHAPE), 16000, 0.001, "u2"),
    "full range": w.noise(SHAPE, "i2") | np.where(w.noise(SHAPE, "?"), 0, -32768).astype("i2"),
    "mask": marked(np.full(SHAPE, 65535), 0, 0.7, "u2"),
    "classes": marked(random().integers(5, 12, SHAPE), -1, 0.3, "i4"),
    "instances": marked(random().integers(0, 5, SHAPE) + 1000 * np.arange(20, 26)[:, None, None], 0, 0.5, "i4"),
    "bytes": marked(random().uniform(100, 200, SHAPE), 0, 0.5, "u1"),
    "blank": np.zeros(SHAPE, "f4"),
}


@pytest.mark.parametrize("name", HEALTHY)
def test_healthy_values_earn_no_warning(pixstat, name):
    assert warnings(pixstat.write(as_files(HEALTHY[name])).scan("data", "--layout", "files")) == []


@pytest.mark.parametrize("flag", ["--nodata=7", "--nodata=none", "--background=0", "--clip=1,9999", "--mask=masks"])
def test_it_is_quiet_where_the_user_has_chosen_the_values(pixstat, flag):
    pixstat.write(as_files(DEPTH) | as_files((DEPTH > 0).astype("u1"), "masks"))
    assert warnings(pixstat.scan("data", flag)) == []


def test_it_is_quiet_about_what_is_not_counted(pixstat):
    framed = random().uniform(1500, 20000, (200, 200)).astype("u2")
    framed[:40] = 0
    assert warnings(pixstat.one(w.tiff(framed), "--resize", "50")) == ["spike"]
    assert warnings(pixstat.one(w.tiff(framed), "--crop", "100")) == []
    assert warnings(pixstat.one(w.tiff(framed, nodata="0"))) == []
    pixstat.write({f"data/{seed}.png": w.png(seed) for seed in range(3)} | {"data/3.tif": w.tiff(framed.astype("f4"))})
    assert warnings(pixstat.scan("data")) == []


def test_no_command_lets_in_the_nodata_of_other_files(pixstat):
    tagged = DEPTH[0].astype("i2") | 1
    tagged[1, 1] = -9999
    document = pixstat.write(as_files(DEPTH.astype("i2")) | {"data/tagged.tif": w.tiff(tagged, nodata="-9999")}).scan()
    assert advice(document) == [("spike", None)] and "declared in 1 of 7 images" in document["warnings"][0]["message"]


def test_a_second_mark_is_named(pixstat):
    document = pixstat.write(as_files([*DEPTH[:3].astype("i2"), *marked(DEPTH[3:] | 2048, -9999, 0.1, "i2")])).scan()
    assert advice(document) == [("spike", {"nodata": -9999})] and "0 is also far from" in str(document["warnings"])


def test_transparent_pixels_that_are_blended_are_no_spike(pixstat):
    rgba = np.stack([*[DEPTH[0]] * 3, np.where(DEPTH[0] > 0, 65535, 0).astype("u2")], axis=-1)
    assert warnings(pixstat.one(w.tiff(rgba, photometric="rgb", extrasamples=["unassalpha"]), "--blend=white")) == []


def test_the_storage_of_an_image_does_not_change_the_evidence(pixstat):
    image = marked(random().normal(900, 90, (700, 600, 3)), 0, 0.3, "u2")
    files = [
        w.tiff(image, planarconfig="contig"),
        w.tiff(image, planarconfig="contig", tile=(64, 48), compression="zlib"),
        w.tiff(image.transpose(2, 0, 1), planarconfig="separate", rowsperstrip=7),
    ]
    documents = [pixstat.one(file, threads=threads) for file in files for threads in (1, 3)]
    evidence = [[kind["suspicions"] for kind in document["state"]["kinds"].values()] for document in documents]
    assert evidence == evidence[:1] * 6 and warnings(documents[0]) == ["spike"]


def test_shards_and_the_cache_give_the_same_warning(pixstat):
    whole = pixstat.write(as_files(DEPTH)).scan("data")
    assert advice(whole) == [("spike", {"nodata": 0})]
    parts = [pixstat.saved(f"{index}.json", "data", "--shard", f"{index}/3") for index in range(3)]
    assert pixstat.merge(*parts)["warnings"] == whole["warnings"]
    assert commands(pixstat.command("merge", *parts)[1]) == [["data", "--nodata", "0"]]
    for file in (pixstat.folder / "data").iterdir():
        os.utime(file, (1e9, 1e9))
    assert [pixstat.scan("data", "--cache", "cache") for _ in range(2)] == [whole] * 2


@pytest.mark.parametrize(
    "typed, advised",
    [
        (["it's $HOME", "--scale=2"], ["it's $HOME", "--scale=2", "--nodata", "0"]),
        (["--", "-x"], ["--nodata", "0", "--", "-x"]),
        (["scan", "merge"], ["scan", "merge", "--nodata", "0"]),
    ],
)
def test_the_command_is_the_users_own(pixstat, typed, advised):
    for folder in ("it's $HOME", "-x", "merge"):
        pixstat.write(as_files(DEPTH, folder))
    assert commands(pixstat.command(*typed)[1]) == [advised]
    assert pixstat.command(*advised)[1] == ""


CUBE = w.noise((6, 96, 96), "u1")
TWO = w.npz(**{"it's": w.noise((2, 8, 8, 3), "u1"), "arr_0": w.noise((5, 8, 8, 3), "u1")})


@pytest.mark.parametrize(
    "name, content, flags, counts",
    [
        ("0.npy", w.npy(CUBE), [], [(1, 6), (1, 1), (6, 1)]),
        ("0.npy", w.npy(CUBE), ["--axes", "NCHW"], [(1, 6), (1, 1), (6, 1)]),
        ("0.npy", w.npy(w.noise((2, 3, 4, 8, 8), "u1")), ["--channels-first"], [(2, 3), (2, 4), (2, 8)]),
        ("rows.npy", w.npy(w.noise((20, 192), "u1")), ["--shape", "5x5"], [(20, 3), (20, 3)]),
        ("rows.npy", w.npy(w.noise((20, 64), "u1")), ["--axes", "NCHW"], [(1, 1), (20, 1)]),
        ("two.npz", TWO, [], [(2, 3), (5, 3)]),
        ("two.npz", TWO, ["--key=c"], [(5, 3), (2, 3)]),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_each_answer_to_a_question_is_a_command_that_works(pixstat, name, content, flags, counts):
    errors = pixstat.write({name: content}).command(name, *flags, code=1)[1]
    documents = [pixstat.scan(*command) for command in commands(errors)]
    assert [(each["images"]["used"], len(each["channels"])) for each in documents] == counts


def test_a_shell_reads_the_command_whatever_the_names(pixstat):
    name = "a\n\x1b'\\$(b)"
    errors = pixstat.write(as_files(DEPTH, name)).command(name)[1]
    script = f'pixstat() {{ printf "%s\\0" "$@"; }}\n{errors.splitlines()[-1]}'
    assert subprocess.check_output(["bash", "-c", script], text=True).split("\0") == [name, "--nodata", "0", ""]
    assert "\x1b" not in errors


def test_a_command_is_advised_only_of_its_own_options(pixstat):
    pixstat.write({"0.npy": w.npy(CUBE)})
    assert commands(pixstat.command("ls", "0.npy", code=1)[1])[0] == ["ls", "0.npy", "--axes", "CHW"]
    ink = np.zeros((24, 24, 4), "u1")
    ink[:12, :, 3] = 255
    pixstat.write({"ink.png": w.png_of(ink)})
    assert commands(pixstat.command("ink.png")[1]) == [["ink.png", "--blend", "white"]]
    errors = pixstat.command("clean", "ink.png", "-o", "keep.txt", "--keep=blank")[1]
    assert "is in the alpha channel" in errors and commands(errors) == []


@pytest.mark.parametrize("dtype, text", [("u1", "-5,9.5"), ("i2", "2.5,9"), ("f2", "3,9"), ("f4", "3,9")])
def test_a_range_of_nodata(pixstat, dtype, text):
    image = random().integers(0, 30, (20, 30)).astype(dtype)
    low, high = map(float, text.split(","))
    document = pixstat.one(w.tiff(image), f"--nodata={text}")
    assert_is_of(document, np.where((image >= low) & (image <= high), 99, image).astype(dtype), nodata=99)
    assert document["options"] == {"nodata": text}
    colors = np.dstack([image, image + 1, image + 2])
    gray = pixstat.one(w.tiff(colors, photometric="rgb"), f"--nodata={text}", "--color=gray")
    assert gray["count"] == [np.all((colors < low) | (colors > high), axis=2).sum()]


@pytest.mark.parametrize("text", ["9,3", "3,", "1,2,3", "nan,3", "3,inf"])
def test_a_bad_range_is_refused(pixstat, text):
    assert "--nodata takes one number, a range LO,HI" in pixstat.command(".", f"--nodata={text}", code=2)[1]
