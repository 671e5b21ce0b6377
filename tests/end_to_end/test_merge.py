"""--shard and merge."""

import base64
import gzip
import json
import random
import struct
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pytest
import writers as w
from expected import answer, assert_is_of, problems, warnings

HERE = Path(__file__).parent
EVERYTHING = ["--group-by=1", "--histogram", "--quantiles=0.1,0.5", "--covariance", "--audit"]


def dataset():
    """Its files. The stored documents were made of these, so they must stay as they are."""
    files = {f"{'abc'[i % 3]}/{i}.png": w.png_of(w.noise((4 + i % 5, 3 + i, 3), seed=i) // 8) for i in range(12)}
    return files | {
        "a/gray.png": w.png_of(w.noise((5, 6)) // 8),
        "b/deep.png": w.png_of(w.noise((3, 4), "u2")),
        "b/bands.tif": w.tiff(w.noise((2, 2, 5), "f4"), planarconfig="contig"),
        "c/cut.png": w.png(1)[:99],
        "c/x.tar": w.tar({"1.png": w.png_of(w.noise((3, 3, 3))), "copy.png": files["a/0.png"], "empty.png": b""}),
        "stack/x.npy": w.npy(w.noise((3, 5, 5, 3), seed=20)),
        "notes.txt": b"text",
    }


@pytest.fixture
def pixstat(pixstat):
    return pixstat.write({f"data/{name}": content for name, content in dataset().items()})


def shards(pixstat, count, *options, source="data"):
    return [pixstat.saved(f"{i}of{count}.json", source, f"--shard={i}/{count}", *options) for i in range(count)]


def results(document):
    return {key: value for key, value in document.items() if key != "state"}


def refusal(pixstat, *arguments):
    output, said = pixstat.command("merge", *arguments, code=1)
    assert output == ""
    return said


@pytest.mark.parametrize("count", [1, 3, 16])
def test_shards_make_the_whole_in_any_order_and_as_a_tree(pixstat, count):
    whole = results(pixstat.scan("data", *EVERYTHING))
    assert problems(whole) == {"b/bands.tif": "mismatch", "c/cut.png": "truncated", "c/x.tar/empty.png": "not_an_image"}
    names = shards(pixstat, count, *EVERYTHING)
    random.Random(count).shuffle(names)
    assert results(pixstat.merge(*names)) == whole
    while len(names) > 2:
        names = names[2:] + [pixstat.saved(f"tree{len(names)}.json", "merge", "--partial", *names[:2])]
    assert results(pixstat.merge(*names)) == whole


def test_preprocessing_and_masks_merge(pixstat):
    pixstat.write({f"images/{i}.png": w.png(i) for i in range(7)})
    pixstat.write({f"masks/{i}.png": w.png_of(w.noise((23, 37), "?", i)) for i in range(6)})
    options = ["--mask=masks", "--background=0", "--resize=20", "--crop=15", "--interpolation=bicubic", "--exif"]
    merged = pixstat.merge(*shards(pixstat, 3, *options, source="images"))
    assert results(merged) == results(pixstat.scan("images", *options))


def test_floats_merge(pixstat):
    images = [w.noise((9, 9 + seed), "f4", seed) * np.float32(10**seed) for seed in range(6)]
    pixstat.write({f"floats/{index}.tif": w.tiff(image) for index, image in enumerate(images)})
    merged = pixstat.merge(*shards(pixstat, 4, *EVERYTHING, source="floats"))
    assert_is_of(merged, *images)
    whole = pixstat.scan("floats", *EVERYTHING)
    assert all(merged[key] == whole[key] for key in ["histogram", "quantiles", "audit"])


def test_a_list_and_arrays_beside_images(pixstat):
    pixstat.write({"data/a/cached.npy": w.npy(w.noise((9, 9, 3))), "list.txt": b"a\nb/1.png\nc/x.tar\nmissing.png\n"})
    for options in [[], ["--list=list.txt"]]:
        merged, whole = pixstat.merge(*shards(pixstat, 5, *options)), pixstat.scan("data", *options)
        assert (answer(merged), merged["images"]) == (answer(whole), whole["images"])
        assert sorted(warnings(merged)) == sorted(warnings(whole))


def test_a_shard_opens_only_its_own_files(pixstat):
    whole = w.tar({"a.png": w.png()})
    pixstat.write({"data/broken.tar": whole[:700]} | {f"data/{number}.tar": whole for number in range(3)})
    assert sorted(pixstat.run("data", f"--shard={index}/4").returncode for index in range(4)) == [0, 0, 0, 1]


def test_empty_shards(pixstat):
    parts = [pixstat.scan("data/a/0.png", f"--shard={index}/3", *EVERYTHING) for index in range(3)]
    assert sorted(part["images"]["used"] for part in parts) == [0, 0, 1]
    merged = pixstat.merge(*shards(pixstat, 3, *EVERYTHING, source="data/a/0.png"))
    assert results(merged) == results(pixstat.scan("data/a/0.png", *EVERYTHING))
    assert "no images" in refusal(pixstat, *shards(pixstat, 2, "--include=notes.txt"))


def test_copies_of_a_file_in_different_shards_are_no_overlap(pixstat):
    pixstat.write({f"copies/{index}.png": w.png() for index in range(3)})
    assert answer(pixstat.merge(*shards(pixstat, 16, source="copies"))) == answer(pixstat.scan("copies"))


def test_different_datasets_merge_as_one_scan_of_them(pixstat):
    names = [pixstat.saved(f"{name}.json", f"data/{name}", *EVERYTHING) for name in "abc"]
    whole = results(pixstat.scan("data/a", "data/b", "data/c", *EVERYTHING))
    for merged in [pixstat.merge(*names), pixstat.merge(names[1], pixstat.saved("ac", "merge", names[2], names[0]))]:
        assert warnings(merged) == warnings(whole)
        assert results(merged) | {"warnings": []} == whole | {"warnings": []}


def test_a_folder_that_holds_its_own_name(pixstat):
    pixstat.write({"train/train/a.png": w.png(0), "test/test/a.png": w.png(0), "test/test/b.png": w.png(1)})
    merged = pixstat.merge(*[pixstat.saved(f"{name}.json", name, "--audit") for name in ["train", "test"]])
    assert merged["audit"] == pixstat.scan("test", "train", "--audit")["audit"]


def test_parts_may_differ_in_the_files_that_they_pick(pixstat):
    merged = pixstat.merge(pixstat.saved("1", "data", "--include=a"), pixstat.saved("2", "data", "--exclude=a"))
    assert (answer(merged), merged["options"]) == (answer(pixstat.scan("data")), {})


def test_different_streams_merge(pixstat):
    for seed in "01":
        pixstat.command("-", "-o", seed, stdin=w.png(int(seed)))
    assert_is_of(pixstat.merge("0", "1"), *[np.array(w.picture(seed=seed)) for seed in (0, 1)])
    assert "twice" in refusal(pixstat, "0", "0")


def test_a_folder_named_upload_is_a_folder(pixstat):
    (pixstat.folder / "data").rename(pixstat.folder / "upload")
    names = shards(pixstat, 3, source="upload")
    assert results(pixstat.merge(*names)) == results(pixstat.scan("upload"))
    assert "overlap" in refusal(pixstat, pixstat.saved("whole.json", "upload"), names[0], "--partial")


def test_the_default_scale_merges_with_its_value(pixstat):
    names = [shards(pixstat, 2)[0], pixstat.saved("scaled.json", "data", "--shard=1/2", "--scale=255")]
    assert results(pixstat.merge(*names)) == results(pixstat.merge(*names[::-1])) == results(pixstat.scan("data"))
    pixstat.write({f"deep{i}.png": w.png(i, "I;16") for i in range(2)})
    names = pixstat.saved("0", "deep0.png"), pixstat.saved("1", "deep1.png", "--scale=255")
    assert "scale" in refusal(pixstat, *names)


def test_warnings_that_no_shard_can_see_come_back(pixstat):
    pixstat.write({f"set/{split}.tar": w.tar({"a.png": w.png(len(split))}) for split in ("train", "val")})
    pixstat.write({f"set/{i}.tif": w.tiff(w.noise((5, 6) if i > 1 else (2, 5, 6), seed=i)) for i in range(20)})
    whole = pixstat.scan("set", "set/0.tif", "--layout=files")
    assert warnings(whole) == ["pages", "splits"]
    names = [pixstat.saved(str(i), "set", "set/0.tif", "--layout=files", f"--shard={i}/16") for i in range(16)]
    assert pixstat.merge(*names)["warnings"] == whole["warnings"]


def test_the_same_part_twice_is_refused(pixstat):
    names = shards(pixstat, 3)
    again = pixstat.saved("again.json", "./data/", "--shard=1/3")
    assert "1of3.json and again.json both hold shard 1/3" in refusal(pixstat, *names, again)
    assert "1of3.json is given twice" in refusal(pixstat, *names, names[1])
    assert "all.json and 2of3.json" in refusal(pixstat, pixstat.saved("all.json", "merge", *names), names[2])
    (pixstat.folder / "link").symlink_to("data")
    linked = pixstat.saved("link.json", "link")
    assert "fingerprint" in refusal(pixstat, pixstat.saved("whole.json", "data"), linked)
    assert "fingerprint" in refusal(pixstat, *names, linked)


def test_overlap_between_documents_of_several_sources_is_refused(pixstat):
    pixstat.write({"set/train/a.png": w.png(1), "set/val/a.png": w.png(2)})
    train, val, whole = (pixstat.saved(f"set-{name}.json", f"set/{name}") for name in ["train", "val", ""])
    joined = pixstat.saved("joined.json", "merge", train, val)
    assert "fingerprint" in refusal(pixstat, joined, whole) and "fingerprint" in refusal(pixstat, whole, joined)
    assert "both hold set/train" in refusal(pixstat, train, pixstat.saved("both.json", "set/train", "set/val"))


def test_shards_under_other_masks_are_of_other_scans(pixstat):
    pixstat.write({f"{folder}/{i}.png": w.png(i) for folder in ("images", "fg", "bg") for i in range(4)})
    names = [pixstat.saved(str(i), "images", f"--shard={i}/2", "--mask", mask) for i, mask in enumerate(["fg", "bg"])]
    assert "lacks" in refusal(pixstat, *names)


def test_lists_of_one_name_are_told_apart(pixstat):
    pixstat.write({"0/files.txt": b"a/0.png\na/3.png\n", "1/files.txt": b"b/1.png\nb/4.png\n"})
    halves = [pixstat.saved(f"half{i}", "data", f"--list={i}/files.txt", f"--shard={i}/2") for i in range(2)]
    assert "lacks" in refusal(pixstat, *halves)
    wholes = [pixstat.saved(f"whole{i}", "data", f"--list={i}/files.txt") for i in range(2)]
    assert pixstat.merge(*wholes)["images"]["used"] == 4


def test_other_spellings_of_the_same_options_merge(pixstat):
    first = pixstat.saved("0", "data", "--shard=0/2", "--crop=3", "--exclude=a", "--exclude=b")
    second = pixstat.saved("1", "data", "--shard=1/2", "--crop=3x3", "--exclude=b", "--exclude=a")
    assert answer(pixstat.merge(first, second)) == answer(pixstat.scan("data", "--crop=3", "--exclude=[ab]"))


def test_copies_across_splits_are_seen_behind_any_folder(pixstat):
    sources = [f"training_data/{split}/images" for split in ("train", "val")]
    pixstat.write({f"{source}/a.png": w.png(0) for source in sources}).write({f"{sources[0]}/b.png": w.png(1)})
    merged = pixstat.merge(*[pixstat.saved(str(i), source, "--audit") for i, source in enumerate(sources)])
    scans = [pixstat.scan(*sources, "--audit"), pixstat.scan(".", "--include=training_data", "--audit")]
    assert merged["audit"] == scans[0]["audit"]
    for document, start in zip(scans, ["", "training_data/"]):
        [copies] = document["audit"]["duplicates"]["list"]
        assert copies["across_splits"] and copies["paths"] == [f"{start}{s}/images/a.png" for s in ("train", "val")]


def test_archives_of_one_name_are_told_apart(pixstat):
    sources = ["train/0.tar", "val/0.tar"]
    pixstat.write({source: w.tar({"a.png": w.png(0), "b.png": w.png(1 + i)}) for i, source in enumerate(sources)})
    merged = pixstat.merge(*[pixstat.saved(str(i), source, "--audit") for i, source in enumerate(sources)])
    assert merged["audit"] == pixstat.scan(*sources, "--audit")["audit"]
    assert merged["audit"]["duplicates"]["list"][0]["paths"] == ["train/0.tar/a.png", "val/0.tar/a.png"]


def test_mixed_counts_and_options_are_refused(pixstat):
    first = shards(pixstat, 2)[0]
    said = refusal(pixstat, first, shards(pixstat, 3)[1], "--partial")
    assert "0of2.json has data in 2 shards" in said and "1of3.json" in said
    assert "whole" in refusal(pixstat, first, pixstat.saved("whole.json", "data"), "--partial")
    for option in ["--resize=4", "--scale=2", "--histogram", "--color=gray", "--group-by=1"]:
        said = refusal(pixstat, first, pixstat.saved("other.json", "data", "--shard=1/2", option))
        assert "other.json" in said and option[2:].split("=")[0].replace("-", "_") in said


def test_strict_judges_the_whole(pixstat):
    names = [pixstat.saved(name + ".json", f"data/b/{name}", "--strict") for name in ["1.png", "4.png", "bands.tif"]]
    assert pixstat.merge(*names[:2], "--strict")["images"]["used"] == 2
    assert "--strict does not allow" in refusal(pixstat, *names, "--strict")


def test_missing_shards_are_named(pixstat):
    names = shards(pixstat, 4)
    said = refusal(pixstat, names[0], names[2])
    assert "1/4" in said and "3/4" in said and "--partial" in said
    assert "partial" in warnings(pixstat.merge(names[0], names[2], "--partial"))
    assert "3/4" in refusal(pixstat, pixstat.saved("some.json", "merge", "--partial", *names[:2]), names[2])


@pytest.mark.parametrize("arguments", ["data --shard=2/2", "data --shard=1", "merge"])
def test_wrong_usage(pixstat, arguments):
    pixstat.command(*arguments.split(), code=2)


def stored_document(name):
    """Each has a state of version 1, and three programs wrote them. Never change one.

    everything, partial: all of `dataset`, and its shards 0 and 2 of 3; from the first, which kept no evidence
    shard, tar-shard: its shard 1 of 3, and shard 0 of 3 of a tar of its numbered images; from the second
    tar-partial: that tar's shards 1 and 2; from the third
    """
    return str(HERE / f"pixstat-1-{name}.json")


def test_stored_documents_keep_opening_and_merging(pixstat):
    whole, partial, shard = map(stored_document, ["everything", "partial", "shard"])
    stored = results(json.loads(Path(whole).read_text()))
    written_again = pixstat.saved("again.json", "merge", "--partial", partial)
    merged = [pixstat.merge(whole), pixstat.merge(partial, shard)]
    assert results(pixstat.merge(shard, written_again)) == results(merged[1])
    for key in ["mean", "std", "count", "images", "groups", "quantiles", "histogram", "covariance"]:
        assert merged[0][key] == merged[1][key] == stored[key]
    assert merged[0]["audit"]["darkest"] == merged[1]["audit"]["darkest"] == stored["audit"]["darkest"]
    assert json.loads(pixstat.command("compare", whole, whole, "--json")[0])["wasserstein"] == [0, 0, 0]


def test_the_state_is_laid_out_as_documented(pixstat):
    image = np.array([[3] * 10 + [5, 5, 40]], "u1")
    document = pixstat.one(w.png_of(image), "--histogram", "--audit", name="a.png")
    state = document["state"]["kinds"]["gray/uint8"]
    assert state["histograms"] == ["3:10,0,2 40:1"]
    digest = bytes.fromhex(document["dataset"]["fingerprint"][5:])[::-1]
    columns = digest + struct.pack("<4f2I", image.mean(), image.std(), 0, 0, 13, 1) + b"a.png\0"
    assert zlib.decompress(base64.b64decode(state["records"])) == columns


@pytest.mark.parametrize(
    "path, value",
    [
        ("kinds", []),
        ("kinds rgb/uint8 count", [1]),
        ("kinds rgb/uint8 sum 0", "nan"),
        ("kinds rgb/uint8 m2 0", "-0x1p+0"),
        ("kinds rgb/uint8 min 0", None),
        ("kinds rgb/uint8 images", 2**60),
        ("kinds rgb/uint8 histograms 0", "1:x"),
        ("kinds rgb/uint8 histograms 0", "2147483647:1,1"),
        ("kinds rgb/uint8 histograms 0", "3:1"),
        ("kinds rgb/uint8 comoments products", []),
        ("kinds rgb/uint8 clipped_low 0", -1),
        ("kinds rgb/uint8 records", "AAAA"),
        ("kinds rgb/uint8 records", "not base64"),
        ("kinds rgb/uint8 first_paths", 7),
        ("groups", {"a": {"no kind": {}}}),
        ("parts 0 shards", [0, 3]),
        ("parts 0 fingerprints", []),
        ("parts 0 shard_count", 3_000_000),
    ],
    ids=str,
)
def test_a_damaged_state_is_refused_by_name(pixstat, path, value):
    document = json.loads((HERE / "pixstat-1-partial.json").read_text())
    *parents, last = [int(key) if key.isdigit() else key for key in path.split()]
    node = document["state"]
    for key in parents:
        node = node[key]
    node[last] = value
    pixstat.write({"bad.json": json.dumps(document).encode()})
    assert "bad.json" in refusal(pixstat, "bad.json", "--partial")


def large_members():
    """Files that the workers read by range, and an array that only the images beside it keep from being counted."""
    files = {f"train/{i}.png": w.png_of(w.noise((80, 80, 3), seed=i)) for i in range(24)}
    return files | {"train/copy.npy": w.npy(w.noise((9, 5, 5, 3))), "train/cut.png": w.png()[:99], "notes.txt": b"text"}


@pytest.mark.parametrize("name", ["one.tar", "one.tar.gz", "one.zip", "one.npy"])
def test_shards_share_the_images_of_a_single_container(pixstat, name):
    content = {
        "one.tar": w.tar(large_members()),
        "one.tar.gz": gzip.compress(w.tar(large_members())),
        "one.zip": w.zip_file(large_members(), zipfile.ZIP_DEFLATED),
        "one.npy": w.npy(np.stack([w.noise((80, 80, 3), seed=i) for i in range(24)])),
    }[name]
    pixstat.write({name: content})
    assert all(0 < pixstat.scan(name, f"--shard={i}/3")["images"]["used"] < 24 for i in range(3))
    merged, whole = pixstat.merge(*shards(pixstat, 3, source=name)), pixstat.scan(name)
    assert_is_of(merged, *(w.noise((80, 80, 3), seed=i) for i in range(24)))
    assert answer(merged) == answer(whole)
    for key in ("images", "warnings", "problems"):
        assert merged[key] == whole[key]


def test_stored_shards_of_one_container_merge_with_each_other(pixstat):
    pixstat.write({"one.tar": w.tar({name: content for name, content in dataset().items() if name[-5].isdigit()})})
    merged = pixstat.merge(stored_document("tar-shard"), stored_document("tar-partial"))
    assert answer(merged) == answer(pixstat.scan("one.tar")) and merged["images"]["used"] == 12


def test_shards_of_different_rules_are_refused(pixstat):
    pixstat.write({"one.tar": w.tar(large_members())})
    unsplit = json.loads(Path(stored_document("tar-shard")).read_text())
    del unsplit["state"]["split"]  # The first program gave all of a container to one shard.
    pixstat.write({"unsplit.json": json.dumps(unsplit).encode()})
    of_folder, of_tar = shards(pixstat, 3, *EVERYTHING)[1], pixstat.saved("tar.json", "one.tar", "--shard=0/3")
    written_again = pixstat.saved("again.json", "merge", "--partial", stored_document("partial"))
    for pair in [(stored_document("partial"), of_folder), (of_folder, written_again),
                 (of_tar, stored_document("tar-partial")), ("unsplit.json", stored_document("tar-partial"))]:
        said = refusal(pixstat, *pair, "--partial")
        assert all(name in said for name in pair) and "scan the shards again with one version" in said


def test_a_whole_set_of_stored_shards_merges_with_another_dataset(pixstat):
    new = shards(pixstat.write({f"more/{i}.png": w.png(i) for i in range(3)}), 2, source="more")
    assert pixstat.merge(stored_document("tar-shard"), stored_document("tar-partial"), *new)["images"]["used"] == 15
