"""CIFAR's pickles, SVHN's MAT-files and STL-10's bare bytes."""

import collections
import gzip
import os
import pickle
import struct

import numpy as np
import pytest

import download_writers as d
import writers as w
from expected import answer, assert_is_of, problems, warnings

IMAGES = w.noise((5, 32, 32, 3)) // np.array([1, 1, 3], np.uint8)
BATCH = d.cifar_batch(IMAGES)


def centres(images, width, height):
    top, left = (images.shape[1] - height) // 2, (images.shape[2] - width) // 2
    return images[:, top:top + height, left:left + width]


def pickles():
    yield d.python2_pickle(BATCH)
    for protocol in range(2, 6):
        yield pickle.dumps(BATCH, protocol)
        yield d.numpy2_pickle({key.decode(): value for key, value in BATCH.items()}, protocol)
    yield pickle.dumps(BATCH | {b"data": np.asfortranarray(BATCH[b"data"]), b"labels": list(np.arange(5))}, 4)
    yield pickle.dumps(BATCH | {b"data": np.asfortranarray(BATCH[b"data"]), b"labels": np.arange(5)}, 5)


def test_every_form_of_a_cifar_batch(pixstat):
    for content in pickles():
        assert_is_of(pixstat.one(content, "--crop=20x6", name="data_batch_1"), *centres(IMAGES, 20, 6))
    assert answer(pixstat.scan("-", stdin=d.python2_pickle(BATCH))) == answer(pixstat.one(w.npy(IMAGES)))


@pytest.mark.parametrize("order", [(0, 2, 3, 1), (3, 0, 1, 2), (1, 0, 2, 3), (2, 3, 1, 0)])
def test_protocol_5_keeps_the_axes_of_a_transposed_array_in_their_stored_order(pixstat, order):
    stored = np.ascontiguousarray(IMAGES.transpose(np.argsort(order)))
    content = d.transposed_pickle(stored, order)
    assert_is_of(pixstat.one(content, "--crop=20x6"), *centres(IMAGES, 20, 6))
    assert answer(pixstat.one(content)) == answer(pixstat.one(w.npy(IMAGES)))


@pytest.mark.parametrize("order", [(0, 1, 2), (0, 1, 2, 2), (0, 1, 2, 4), (0, 1, 2, -1), None])
def test_an_order_that_does_not_fit_the_axes_is_damage(pixstat, order):
    assert "is a damaged pickle" in pixstat.write({"a.pkl": d.transposed_pickle(IMAGES, order)}).refusal("a.pkl")


@pytest.mark.parametrize("dump", [d.python2_pickle, lambda batch: pickle.dumps(batch, 2)])
def test_a_batch_that_is_larger_than_any_buffer(pixstat, dump):
    images = w.noise((400, 32, 32, 3))
    content = dump(d.cifar_batch(images))
    assert_is_of(pixstat.one(content, name="test_batch"), *images)
    assert_is_of(pixstat.one(w.tar({"test_batch": content})), *images)


@pytest.mark.parametrize(
    "folder, train, test, labels, meta",
    [
        ("cifar-10-batches-py", "data_batch_1", "test_batch", "labels", "batches.meta"),
        ("cifar-100-python", "train", "test", "fine_labels", "meta"),
    ],
)
def test_a_torchvision_root(pixstat, folder, train, test, labels, meta):
    files = {meta: d.python2_pickle({b"label_names": [b"cat"]}), "file.txt~": b""}
    files[train] = d.python2_pickle(d.cifar_batch(IMAGES[:3], labels))
    files[test] = d.python2_pickle(d.cifar_batch(IMAGES[3:], labels))
    files = {f"{folder}/{name}": content for name, content in files.items()}
    unpacked = pixstat.write(files).scan()
    assert_is_of(unpacked, *IMAGES[:3])
    assert (warnings(unpacked), problems(unpacked), unpacked["images"]["skipped"]) == ([], {}, 2)
    assert_is_of(pixstat.scan(".", "--split=all"), *IMAGES)

    pixstat.write({"cifar.tar.gz": gzip.compress(w.tar(files))})
    assert answer(pixstat.scan("cifar.tar.gz")) == answer(unpacked)
    assert answer(pixstat.scan()) == answer(unpacked)
    assert_is_of(pixstat.scan(".", "--include", f"{folder}/{train}"), *IMAGES[:3])


def test_other_files_called_train_and_test(pixstat):
    files = {"test": b"#!/bin/sh\n", "a/train": w.png(), "b/train": pickle.dumps({"names": ["a"]})}
    for document in (pixstat.write(files).scan(), pixstat.one(w.tar(files))):
        assert (document["images"]["used"], document["images"]["skipped"], problems(document)) == (1, 2, {})


def test_other_pickles_of_arrays(pixstat):
    deep = IMAGES.astype(">i2")
    assert_is_of(pixstat.one(pickle.dumps(deep, 4)), *deep.astype("i2"))
    assert_is_of(pixstat.one(pickle.dumps({"features": IMAGES, "coords": w.noise((5, 4))})), *IMAGES)
    two = pickle.dumps({"a": IMAGES[:2], "b": IMAGES[2:]})
    assert {series["name"] for series in pixstat.one(two, name="two.pkl")["series"]} == {"a", "b"}
    assert_is_of(pixstat.scan("two.pkl", "--key", "b"), *IMAGES[2:])


class Command:
    def __reduce__(self):
        return os.system, ("touch ran",)


@pytest.mark.parametrize(
    "content, kind, words",
    [
        (pickle.dumps(BATCH | {b"labels": Command()}, 2), "unsupported", "posix.system"),
        (pickle.dumps(Command(), 5), "unsupported", "posix.system"),
        (pickle.dumps(Command(), 0), "unsupported", "posix.system"),
        (pickle.dumps(collections.OrderedDict(BATCH)), "unsupported", "collections.OrderedDict"),
        (pickle.dumps({1, 2}), "unsupported", "EMPTY_SET"),
        (pickle.dumps(BATCH) * 2, "unsupported", "after its end"),
        (pickle.dumps({"data": list(IMAGES)}), "unsupported", "values of its dict"),
        (pickle.dumps({"data": BATCH[b"data"].tolist()}), "unsupported", "no array 'data'"),
        (b"\x80\2N" + b"\x85" * 100_000 + b".", "too_large", "32 levels"),
        (b"\x80\2" + b"](" * 100_000, "too_large", "32 levels"),
        (b"\x80\2Nr\xff\xff\xff\x7f.", "too_large", "2,000,000 values"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_pickle_with_anything_else_is_refused_by_name(pixstat, content, kind, words):
    document = pixstat.write({"data_batch_1": content, "data_batch_2": pickle.dumps(BATCH)}).scan()
    assert_is_of(document, *IMAGES)
    assert problems(document) == {"data_batch_1": kind} and words in document["problems"][0]["message"]
    assert not (pixstat.folder / "ran").exists()


def test_a_damaged_batch_fails_the_scan(pixstat):
    whole = d.python2_pickle(BATCH)
    more_rows = whole.replace(b"K\5M\0\x0c", b"K\6M\0\x0c")
    not_latin1 = pickle.dumps(BATCH, 2).replace(b"\xc3\xa9", b"\xc4\xa9")
    huge = b"\x80\4\x8e" + struct.pack("<Q", 1 << 60)
    for content in (whole[:-1], whole[:9000], b"", b"<html>", more_rows, not_latin1, huge, b"\x80\2h\7."):
        assert "data_batch_1 is " in pixstat.write({"a.png": w.png(), "data_batch_1": content}).refusal()


@pytest.mark.parametrize("options", [{}, {"compressed": False}, {"version": 7.3}])
def test_svhn(pixstat, options):
    files = {"train_32x32.mat": d.svhn(IMAGES[:3], **options), "test_32x32.mat": d.svhn(IMAGES[3:], **options)}
    document = pixstat.write(files).scan(".", "--crop=20x6")
    assert_is_of(document, *centres(IMAGES[:3], 20, 6))
    assert_is_of(pixstat.one(w.tar(files), "--split=all"), *IMAGES)
    content = files["test_32x32.mat"]
    for damaged in (content[:len(content) // 2], content[:128], b"<html>"):
        assert "test_32x32.mat" in pixstat.write({"test_32x32.mat": damaged}).refusal()


def test_svhn_s_checksum_is_verified(pixstat):
    assert "train_32x32.mat is damaged" in pixstat.write({"train_32x32.mat": w.flipped(d.svhn(IMAGES), 5000)}).refusal()


def test_images_last_are_read_one_at_a_time(pixstat):
    content = d.svhn(np.full((40, 1024, 1024, 3), 51, np.uint8))
    document = pixstat.one(content, name="extra_32x32.mat", memory_mb=110)
    assert (document["mean"], document["images"]["used"]) == ([0.2] * 3, 40)


def test_annotations_in_mat_files_are_skipped(pixstat):
    maps = d.mat(inst_map=w.noise((32, 32)), box=w.noise((1, 4), "f8"), name=np.array([[b"a"]]), flow=IMAGES[0])
    others = {
        "maps.mat": maps, "cut.mat": maps[:200], "unity.mat": b"%YAML 1.1", "empty.mat": b"",
        "digitStruct.mat": d.mat(version=7.3, boxes=IMAGES[0]), "gt.mat": d.mat(masks=IMAGES.transpose(1, 2, 3, 0)),
    }
    files = {"a.png": w.png()} | others | {f"more/{name}": content for name, content in others.items()}
    for document in (pixstat.write(files).scan(), pixstat.one(w.tar(files))):
        assert (document["images"]["used"], document["images"]["skipped"]) == (1, 12)
        assert (problems(document), warnings(document)) == ({}, [])


def test_a_stack_in_another_mat_file(pixstat):
    files = {"faces/all.mat": d.mat(y=w.noise((5, 1)), faces=IMAGES.transpose(1, 2, 3, 0))}
    assert_is_of(pixstat.write(files).scan(), *IMAGES)
    files["faces/a.png"] = w.png()
    for document in (pixstat.write(files).scan(), pixstat.one(w.tar(files))):
        assert (document["images"]["used"], warnings(document)) == (1, ["arrays_skipped"])


def test_any_array_of_a_mat_file_by_its_key(pixstat):
    scene = w.noise((9, 7, 6), "i2")
    assert "--key" in pixstat.write({"scene.mat": d.mat(pines=scene)}).refusal("scene.mat")
    assert_is_of(pixstat.scan("scene.mat", "--key=pines", "--axes=HWC"), scene)


def test_stl10(pixstat):
    images = w.noise((4, 96, 96, 3))
    files = {
        "train_X.bin": d.stl10(images[:2]), "test_X.bin": d.stl10(images[2:3]), "unlabeled_X.bin": d.stl10(images[3:]),
        "train_y.bin": b"\1\2", "test_y.bin": b"\1", "class_names.txt": b"cat",
    }
    files = {f"stl10_binary/{name}": content for name, content in files.items()}
    document = pixstat.write(files).scan(".", "--crop=40x6")
    assert_is_of(document, *centres(images[:2], 40, 6))
    assert (warnings(document), document["images"]["skipped"]) == ([], 3)
    assert_is_of(pixstat.scan(".", "--shape=3x96x96", "--axes=CWH", "--split=all"), *images)
    assert_is_of(pixstat.one(gzip.compress(w.tar(files)), name="stl10_binary.tar.gz"), *images[:2])
    assert answer(pixstat.scan(".", "--crop=40x6")) == answer(document)
    assert "test_X.bin is cut short" in pixstat.write({"stl10_binary/test_X.bin": d.stl10(images)[:-1]}).refusal()
