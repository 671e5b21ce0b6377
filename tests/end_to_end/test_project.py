"""The project file: what it says, where it is found, what it may not do, and pixstat init."""

import gzip
import io
import json
import zipfile

import h5py
import numpy as np
import pytest
import samples
import writers as w
from expected import assert_is_of, exact, pillow, preprocessed
from PIL import Image
from test_dicom import dicom

PHOTOS = {f"{folder}/{place}_{i}.png": samples.noise(seed * 9 + i, side=16)
          for seed, (folder, place) in enumerate([("one", "peru"), ("one", "mali"), ("two", "peru"), ("two", "mali")])
          for i in range(2)}
BANDS = {f"sar/{place}_{i}_{band}.tif": w.noise((8, 8), "u2", 100 * len(band) + 10 * seed + i) % 7
         for seed, place in enumerate(["peru", "mali"]) for i in range(2) for band in ("co", "cross")}
FILES = PHOTOS | {name: w.tiff(pixels) for name, pixels in BANDS.items()}
BOTH = """\
inputs:
  optical: one/*
  radar:
    channels: {VV: "*_cross.tif", VH: "*_co.tif"}
    nodata: 3
labels: two/*
splits: {train: "*/peru_*", val: "*/mali_*"}
"""
ONE = "inputs:\n  optical: one/*\n"


def photos(start):
    return [pillow(content) for name, content in PHOTOS.items() if name.startswith(start)]


def radar(place, nodata):
    """The means and the stds of VV and VH."""
    bands = [np.array([v for k, v in BANDS.items() if place in k and band in k]) for band in ("_cross", "_co")]
    return [list(each) for each in zip(*(exact(band[band != nodata], 1) for band in bands))]


def with_file(text, files=FILES):
    return files | {"pixstat.yaml": text if isinstance(text, bytes) else text.encode()}


def under(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def data(pixstat, text, files=FILES):
    return pixstat.write(under("data", with_file(text, files)))


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in files.items():
            archive.writestr(name, member)
    return content.getvalue()


def numbers(document):
    keys = ("name", "channels", "mean", "std", "count", "images", "splits")
    return [{key: each[key] for key in keys} for each in document["inputs"]]


def npy(array):
    np.save(content := io.BytesIO(), array)
    return content.getvalue()


def test_inputs_channels_labels_and_splits(pixstat):
    document = data(pixstat, BOTH).scan("data")
    assert (document["mean"], document["options"]["config"]) == (None, "pixstat.yaml")
    inputs = {each["name"]: each for each in document["inputs"]}
    assert inputs.keys() == {"optical", "radar"} and inputs["radar"]["channels"] == ["VV", "VH"]
    assert [inputs["radar"][key] for key in ("mean", "std")] == radar("peru", 3)
    assert [inputs["radar"]["splits"]["val"][key] for key in ("mean", "std")] == radar("mali", 3)
    assert_is_of(pixstat.scan("data", "--input", "optical"), *photos("one/peru"))
    assert_is_of(pixstat.scan("data", "--input", "optical", "--split", "val"), *photos("one/mali"))
    assert [each["images"] for each in document["series"] if each["role"] == "labels"] == [2]  # Of train.


@pytest.mark.parametrize("text", [
    "inputs: one/*",
    "inputs: [one/peru_*, one/mali_*]",
    "inputs: {a: ./one/}",
    "inputs: {a: one}",
    "inputs: {a: {files: [one/peru_*, '*e/mali_?.png']}}",
    "inputs: {a: '*.png'}\nlabels: two/*",
    "labels: [two/*, sar/*]",
    "options: {include: one/*}\ninputs:\nlabels:\nsplits:",
    "options: {exclude: [two, sar/]}",
    "---\ninputs:\n  a:\n    <<: {files: two/*, exif: yes}\n    files: one/*\n...\n",
    '{"inputs": {"a": "one/*"}}',
])
def test_each_form(pixstat, text):
    assert_is_of(data(pixstat, text).scan("data"), *photos("one"))


@pytest.mark.parametrize("content", [
    ONE.encode("utf-8-sig"), ONE.encode("utf-16"), b"\xfe\xff" + ONE.encode("utf-16-be"), ONE.replace("\n", "\r\n"),
    ONE.replace("\n", "\r"), "\t# é\n" + ONE.replace(": ", ":\t"),
])
def test_as_editors_save_it(pixstat, content):
    assert_is_of(data(pixstat, content).scan("data"), *photos("one"))


BOMB = "a: &a [x, x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"{new}: &{new} [{', '.join(['*' + old] * 10)}]\n" for old, new in zip("abcdefgh", "bcdefghi"))


@pytest.mark.parametrize("content, words", [
    ("# x\nimputs: one/*", "line 2: there is no key 'imputs'; did you mean inputs?"),
    (ONE + "options:\n  resise: 4", "line 4: there is no option 'resise'; did you mean resize?"),
    (ONE + "resize: 4", "line 3: resize belongs under the key options"),
    ("inputs:\n  a:\n    file: one/*", "line 3: there is no key 'file'; did you mean files?"),
    ("inputs:\n  a: {files: one/*, audit: true}", "line 2: audit applies to all inputs"),
    ("inputs:\n  a: {nodata: 0}", "line 2: the input a needs either files or channels"),
    ("inputs:\n  a: {channels: [x, y]}", "line 2: channels takes names with patterns"),
    ("inputs:\n  a:", "line 2: a has no pattern"),
    (ONE + "splits: {trian: one/*}", "line 3: there is no split 'trian'; did you mean train?"),
    (ONE + "options: {resize: big}", "line 3: resize takes N or WxH"),
    (ONE + "options: {axes: [HW, WH]}", "line 3: axes takes one value"),
    (ONE + "options:\n  blend: #808080", "line 4: blend has no value; one that begins with #"),
    (ONE + "  optical: two/*", "line 3: the key optical is in line 2 too"),
    (ONE + "labels: *_mask.png", "line 3: a pattern that begins with * needs quotes"),
    (ONE + "labels: */masks/*", "line 3: a pattern that begins with * needs quotes"),
    (ONE + "labels: !two/*", "line 3: "),
    (ONE + "labels: ../two/*", "line 3: the pattern ../two/* points outside the source"),
    (ONE + "---\nlabels: two/*", "line 4: a second document"),
    ("inputs:\n\toptical: one/*", "line 2: YAML takes no tabs"),
    ("inputs: [one/*", "not valid YAML"),
    (",", "not valid YAML"),
    ("one/*", "line 1: a project file has the keys"),
    ("# é\n".encode("latin-1"), "line 1: the file is not in UTF-8"),
    (ONE.encode("utf-16-le"), "line 1: the file is not in UTF-8"),
    ("\n", "is empty"),
    ("version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
    pytest.param("#" * (1 << 20) + "\n", "more than 1,048,576 bytes", id="large"),
    pytest.param("inputs: " + "[" * 5000, "nested too deeply", id="deep"),
    pytest.param(BOMB, "when its aliases are expanded", id="aliases"),
    ("inputs: &a [*a]", "an alias refers to itself"),
    pytest.param(f"inputs: [{', '.join(['one'] * 1001)}]", "more than 1,000 patterns", id="patterns"),
])
def test_a_fault_is_named(pixstat, content, words):
    message = data(pixstat, content).refusal("data")
    assert "data/pixstat.yaml" in message and words in message


@pytest.mark.parametrize("line", ["  other: three/*", "labels: three/*", "splits: {train: one/*, val: three/*}",
                                  "labels: three/*\noptions: {exclude: sar}"])
def test_a_pattern_that_matches_nothing(pixstat, line):
    message = data(pixstat, ONE + line).refusal("data")
    assert "data/pixstat.yaml" in message and "line 3" in message and "three/*" in message


def test_flags_may_leave_a_pattern_without_files(pixstat):
    data(pixstat, BOTH).write({"keep.txt": b"one/peru_0.png\none/peru_1.png\n"})
    assert_is_of(pixstat.scan("data", "--list", "keep.txt"), *photos("one/peru"))
    assert_is_of(pixstat.scan("data", "--include", "one/peru*"), *photos("one/peru"))
    assert_is_of(pixstat.scan("data", "--exclude", "sar"), *photos("one/peru"))


def resized(side, interpolation="bilinear"):
    return [preprocessed(Image.fromarray(each), side, None, interpolation) for each in photos("one")]


def test_flags_win_over_an_input_and_that_over_the_options(pixstat):
    data(pixstat, "inputs: {a: {files: one/*, resize: 6}}\noptions: {resize: [8, 8], interpolation: bicubic}")
    assert_is_of(pixstat.scan("data"), *resized(6, "bicubic"))
    document = pixstat.scan("data", "--resize", 10)
    assert_is_of(document, *resized(10, "bicubic"))
    assert document["options"] == {"config": "pixstat.yaml", "resize": 10, "interpolation": "bicubic"}
    assert_is_of(pixstat.scan("data", "--interpolation", "bilinear"), *resized(6))


def test_an_input_has_its_own_scale_and_color(pixstat):
    data(pixstat, "inputs:\n  a: {files: one/*, color: gray}\n  b: {files: two/*, scale: 1}")
    gray = [pillow(content, "L") for name, content in PHOTOS.items() if name.startswith("one")]
    assert_is_of(pixstat.scan("data", "--input", "a"), *gray)
    document = pixstat.scan("data", "--input", "b")
    assert (document["scale"], document["mean"][0]) == (1, exact(np.array(photos("two"))[..., 0], 1)[0])


@pytest.mark.parametrize("source", ["data", "data.tar"])
def test_an_input_is_read_by_its_own_options(pixstat, source):
    with h5py.File(content := io.BytesIO(), "w") as file:
        file.create_dataset("x", data=np.full((2, 8, 8, 1), 3, "u1")).attrs["scale_factor"] = 2.0
    files = {"a/x.h5": content.getvalue(), "b/x.h5": content.getvalue()} | under("c", samples.tiffs_with_sidecars())
    text = "inputs:\n  a: a\n  b: {files: b, stored: true, scale: 1}\n  c: {files: c/a.tif, nodata: none}"
    document = data(pixstat, text, files).write({"data.tar": samples.tar(with_file(text, files))}).scan(source)
    assert [each["mean"] for each in document["inputs"]] == [[6], [3], [7.5 / 255]]


def test_foreground_takes_the_named_labels(pixstat):
    files = under("one", samples.images(2)) | {"two/a/0.png": samples.label(), "two/b/1.png": samples.label()}
    document = data(pixstat, ONE + "labels: two", files).scan("data", "--foreground")
    assert_is_of(document, *(pillow(samples.noise(seed))[:, 12:] for seed in range(2)))


def test_exclusions_add_up_and_other_flags_replace(pixstat):
    data(pixstat, "options: {include: '*peru*', exclude: sar}")
    assert_is_of(pixstat.scan("data", "--exclude", "two"), *photos("one/peru"))
    assert_is_of(pixstat.scan("data", "--include", "two/mali*"), *photos("two/mali"))


def test_a_flag_displaces_its_rival(pixstat):
    stack = w.noise((3, 8, 8), "u1", 0)
    data(pixstat, "options: {channels_first: true}", {"a.npy": npy(stack)})
    assert_is_of(pixstat.scan("data", "--axes", "NHW"), *stack)


def test_config_and_text_replace_the_file_of_the_dataset(pixstat):
    data(pixstat, "broken").write({"mine/p.yml": ONE.encode()})
    document = pixstat.scan("data", "--config", "mine/p.yml")
    assert_is_of(document, *photos("one"))
    assert document["options"] == {"config": "p.yml"}
    assert_is_of(pixstat.scan("data", "--project", ONE), *photos("one"))
    assert_is_of(pixstat.scan("data", "--config", "/dev/stdin", stdin=ONE.encode()), *photos("one"))
    assert "gone.yaml does not exist" in pixstat.refusal("data", "--config", "gone.yaml")
    assert "mine is not a file" in pixstat.refusal("data", "--config", "mine")


@pytest.mark.parametrize("flags", [["--layout", "files"], ["--exclude", "pixstat.yaml"]])
@pytest.mark.parametrize("source", ["data", "data.tar"])
def test_the_file_can_be_ignored(pixstat, source, flags):
    files = {name: content for name, content in PHOTOS.items() if name.startswith("one/peru")}
    data(pixstat, "broken", files).write({"data.tar": samples.tar(with_file("broken", files))})
    document = pixstat.scan(source, *flags)
    assert_is_of(document, *photos("one/peru"))
    assert "config" not in document["options"]


def test_it_is_no_source(pixstat):
    data(pixstat, "train: one").write({"p.yaml": ONE.encode()})
    assert "is a project file, not a dataset" in pixstat.command("data/pixstat.yaml", code=2)[1]
    assert "a project file goes to --config" in pixstat.refusal("p.yaml")


@pytest.mark.parametrize("name, pack", [
    ("a.tar", samples.tar),
    ("a.zip", zipped),
    ("a.tar.gz", lambda files: gzip.compress(samples.tar(under(".", dict(reversed(files.items())))))),
    ("named.tar", lambda files: samples.tar(under("x/d[1]", files))),
    ("mac.zip", lambda files: zipped(under("d", files) | {"__MACOSX/d/._pixstat.yaml": b"x"})),
])
def test_an_archive_agrees_with_its_folder(pixstat, name, pack):
    text = BOTH + "options: {exclude: one/peru_0.png}"
    expected = data(pixstat, text).scan("data")
    document = pixstat.write({name: pack(with_file(text))}).scan(name)
    assert numbers(document) == numbers(expected) and document["options"]["config"] == "pixstat.yaml"


def test_the_file_answers_a_question_that_comes_before_it(pixstat):
    stack = w.noise((6, 8, 8), "u1", 0)
    pixstat.write({"a.tar": samples.tar(with_file("options: {axes: NHW}", {"a.npy": npy(stack)}))})
    assert_is_of(pixstat.scan("a.tar"), *stack)


def test_a_file_below_the_top_is_no_project_file(pixstat):
    files = under("a", with_file("broken", {"x.png": PHOTOS["one/peru_0.png"]})) | {"b/y.png": PHOTOS["one/peru_1.png"]}
    inner = with_file("broken", {"x.png": PHOTOS["one/peru_0.png"], "y.png": PHOTOS["one/peru_1.png"]})
    pixstat.write(under("data", files) | {"data.tar": samples.tar(files), "outer/in.tar": samples.tar(inner)})
    for source in ("data", "data.tar", "outer"):
        assert_is_of(pixstat.scan(source), *photos("one/peru"))


def test_a_pipe_needs_config(pixstat):
    tar = samples.tar(with_file(ONE))
    assert "give it with --config" in pixstat.refusal("-", stdin=tar)
    assert_is_of(pixstat.write({"p.yaml": ONE.encode()}).scan("-", "--config", "p.yaml", stdin=tar), *photos("one"))


@pytest.mark.parametrize("first", ["data", "data.tar"])
def test_several_sources_need_config(pixstat, first):
    data(pixstat, ONE).write({"data.tar": samples.tar(with_file(ONE)), "more/one/x.png": PHOTOS["two/peru_0.png"]})
    message = pixstat.refusal(first, "more")
    assert f"{first}/pixstat.yaml" in message and "several sources; give it with --config" in message
    assert_is_of(pixstat.scan(first, "more", "--config", "data/pixstat.yaml"), *photos("one"), photos("two/peru")[0])


@pytest.mark.parametrize("source", ["data", "data.tar"])
def test_shards_and_samples(pixstat, source):
    expected = data(pixstat, BOTH).write({"data.tar": samples.tar(with_file(BOTH))}).scan(source)
    merged = pixstat.merge(*(pixstat.saved(f"{i}.json", source, "--shard", f"{i}/5") for i in range(5)))
    assert numbers(merged) == numbers(expected) and merged["options"] == expected["options"]
    assert numbers(pixstat.scan(source, "--sample", 100)) == numbers(expected)


def test_shards_under_different_files_do_not_merge(pixstat):
    for i, folder in enumerate(["one", "two"]):
        data(pixstat, f"inputs: {folder}").saved(f"{i}.json", "data", "--shard", f"{i}/2")
    assert "the set lacks shard" in pixstat.command("merge", "0.json", "1.json", code=1)[1]


def test_ls_and_clean_take_only_their_own_options(pixstat):
    data(pixstat, ONE + "options: {sample: 1, crop: 1, exclude: '*mali*'}")
    listing = json.loads(pixstat.command("ls", "data", "--json")[0])
    assert [(each["name"], each["images"]["used"]) for each in listing["inputs"]] == [("optical", 2)]
    assert pixstat.command("clean", "data", "-o", "-")[0].split() == ["one/peru_0.png", "one/peru_1.png"]


def test_paths_start_at_the_file(pixstat):
    lists = {"lists/a.txt": b"one/peru_0.png\none/peru_1.png\ntwo/peru_0.png", "lists/bad.txt": b"two/peru_0.png"}
    text = "options: {list: lists/a.txt, exclude-from: lists/bad.txt}"
    document = data(pixstat, text, FILES | lists).scan("data")
    assert_is_of(document, *photos("one/peru"))
    assert document["options"] == {"config": "pixstat.yaml", "list": "a.txt", "exclude_from": "bad.txt"}
    pixstat.write({"mine/p.yaml": b"options: {list: ../mine.txt}", "mine.txt": b"two/mali_0.png"})
    assert_is_of(pixstat.scan("data", "--config", "mine/p.yaml"), photos("two/mali")[0])
    pixstat.write({"data.tar": samples.tar(with_file(text, FILES | lists))})
    assert "line 1: lists/a.txt is not looked for in an archive" in pixstat.refusal("data.tar")


@pytest.mark.parametrize("option", ["cache: made", "threads: 1", "strict: true", "refresh: true", "shard: 0/2"])
def test_a_dataset_sets_only_what_selects_and_counts(pixstat, option):
    message = data(pixstat, f"options:\n  {option}").refusal("data")
    assert "line 2: a file that comes with a dataset sets only" in message


@pytest.mark.parametrize("option", ["list", "mask", "exclude_from"])
@pytest.mark.parametrize("path", ["../outside/a", "{}/outside/a", "link/a"])
def test_a_dataset_leads_to_nothing_outside(pixstat, option, path):
    data(pixstat, f"options: {{{option}: '{path.format(pixstat.folder)}'}}").write({"outside/a": b"one/peru_0.png"})
    (pixstat.folder / "data/link").symlink_to("../outside")
    assert "outside the source" in pixstat.refusal("data")


@pytest.mark.parametrize("entry", ["../outside/a.png", "{}/outside/a.png", "../outside", "one/../../outside/a"])
def test_nor_does_its_list(pixstat, entry):
    listed = f"one/peru_0.png\none/peru_1.png\n{entry.format(pixstat.folder)}\n".encode()
    data(pixstat, "options: {list: a.txt}", FILES | {"a.txt": listed}).write({"outside/a.png": samples.noise(0)})
    assert "outside the source" in pixstat.refusal("data")
    assert pixstat.scan("data", "--list", "data/a.txt", "--split", "all")["images"]["used"] >= 2


@pytest.mark.parametrize("files", [
    samples.images(), samples.labelled(), samples.stains("dapi", "gfp"), FILES,
    {f"{folder}/{i}.png": content for i in range(4)
     for folder, content in [('a "b" #: [c]*\\\n', samples.noise(i)), ("\udce9 é masks", samples.label())]},
    {f"{split}_{i}{word}.png": samples.label() if word else samples.noise(10 * len(split) + i)
     for split in ("train", "testA") for i in range(4) for word in ("", "_anno")},
    {f"r_{i}{word}.png": w.encode(Image.fromarray(w.noise((24, 24), "u2", i)), "PNG") if word else samples.noise(i)
     for i in range(6) for word in ("", "_depth_0001")},
], ids=["classes", "labelled", "channels", "sensors", "odd names", "splits in names", "depth"])
def test_init_writes_what_a_scan_infers(pixstat, files):
    expected = pixstat.write(under("data", files)).scan("data")
    output, warnings = pixstat.command("init", "data")
    assert output.endswith("\n  pixstat data --config pixstat.yaml\n") and "patterns" not in warnings
    assert numbers(pixstat.scan("data", "--config", "pixstat.yaml")) == numbers(expected)


def test_init_names_labels_and_splits(pixstat):
    written = pixstat.write(under("data", samples.labelled())).command("init", "data", "-o", "-")[0]
    assert 'inputs:\n  images:\n    files: "images/*"\n' in written and '\nlabels: "labels/*"\n' in written
    assert 'splits:\n  train:\n    - "images/train/*"\n    - "labels/train/*"\n  val:\n' in written


def test_init_writes_comments_where_no_pattern_fits(pixstat):
    files = {f"{i}.dcm": dicom(w.noise((1, 16, 16), "u2", i), Modality="CT", ImageType=["ORIGINAL", "PRIMARY", kind])
             for i, kind in enumerate(["LOCALIZER"] + 5 * ["AXIAL"])}
    expected = pixstat.write(under("data", files)).scan("data")
    assert "only as comments" in pixstat.command("init", "data")[1] and expected["images"]["used"] == 5
    assert numbers(pixstat.scan("data", "--config", "pixstat.yaml")) == numbers(expected)


def test_init_keeps_its_flags_and_replaces_nothing(pixstat):
    pixstat.write(under("data", FILES))
    output = pixstat.command("init", "data", "-o", "data/pixstat.yaml", "--include", "one/peru*", "--color", "gray")[0]
    assert output.endswith("\n  pixstat data\n")
    assert_is_of(pixstat.scan("data"), *(pillow(PHOTOS[f"one/peru_{i}.png"], "L") for i in range(2)))
    written = (pixstat.folder / "data/pixstat.yaml").read_text()
    (pixstat.folder / "link").symlink_to("nowhere")
    for name in ("data/pixstat.yaml", "link"):
        assert "pixstat does not replace it" in pixstat.command("init", "data", "-o", name, code=1)[1]
    assert (pixstat.folder / "data/pixstat.yaml").read_text() == written
    assert "gray" not in pixstat.command("init", "data", "-o", "-")[0]
    assert "no images" in pixstat.write({"empty/a.txt": b"x"}).command("init", "empty", code=1)[1]
    assert not (pixstat.folder / "pixstat.yaml").exists()
