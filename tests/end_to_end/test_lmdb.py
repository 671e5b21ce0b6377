import gzip
import hashlib
import pickle
import struct

import numpy as np
import pytest

import download_writers as d
import writers as w
from expected import answer, assert_is_of, pillow, problems, warnings

FILES = [w.png(1), w.encode(w.picture(size=(90, 70)), "JPEG"), w.encode(w.picture(size=(5, 4)), "WEBP")]
PIXELS = [pillow(content) for content in FILES]
LSUN = {hashlib.sha1(content).hexdigest(): content for content in FILES}


def test_encoded_images_wherever_the_database_lies(pixstat):
    content = d.lmdb_file(LSUN)
    document = pixstat.write({"db/data.mdb": content}).scan("db")
    assert_is_of(document, *PIXELS)
    assert [path.name for path in (pixstat.folder / "db").iterdir()] == ["data.mdb"]
    folder = {"x.lmdb/data.mdb": content, "x.lmdb/lock.mdb": bytes(8192), "access.mdb": b"\0\1\0\0Standard Jet DB"}
    places = [folder, {"a.lmdb": content}, {"a.mdb": content}, {"data.mdb.gz": gzip.compress(content)}]
    places += [{"a.zip": w.zip_file(folder)}, {"a.tar": w.tar({"a.mdb": content})}]
    for number, files in enumerate(places):
        found = pixstat.write({f"{number}/{name}": file for name, file in files.items()}).scan(str(number))
        assert (answer(found), problems(found)) == (answer(document), {})
    assert answer(pixstat.one(content)) == answer(pixstat.scan("-", stdin=content)) == answer(document)


def test_a_deep_tree_after_several_commits(pixstat):
    images = w.noise((3000, 2, 2, 1))
    records = {b"%0300d" % number: d.datum(image) for number, image in enumerate(images)}
    keys = list(records)
    commits = [dict.fromkeys(keys, b"stale" * 20), records, dict.fromkeys(keys[::2])]
    assert_is_of(pixstat.one(d.lmdb_file(*commits)), *images[1::2])
    assert_is_of(pixstat.one(d.lmdb_file(*commits, {keys[1]: None})), *images[3::2])


def test_text_recognition(pixstat):
    records = {f"image-{number:09}": content for number, content in enumerate(FILES)}
    labels = ["P1 2 2 1 0 1 0", "漢字" * 600, ""]
    records |= {f"label-{number:09}": label.encode() for number, label in enumerate(labels)}
    records |= {"num-samples": b"3", "__keys__": pickle.dumps(list(records)), "wh-000000001": b"37_23"}
    document = pixstat.one(d.lmdb_file(records))
    assert_is_of(document, *PIXELS)
    assert (document["images"]["skipped"], problems(document), warnings(document)) == (6, {}, [])


def test_named_databases(pixstat):
    content = d.lmdb_file(
        images={struct.pack(">I", number): file for number, file in enumerate([*FILES, FILES[0][:99]])},
        targets={b"0": struct.pack("<q", 7)},
        dupsort=[("a", b"1"), ("a", b"2")],
    )
    document = pixstat.write({"data.mdb": content}).scan()
    assert_is_of(document, *PIXELS)
    assert problems(document) == {"data.mdb/images/00000003": "truncated", "data.mdb/dupsort/a": "unsupported"}


def test_datums(pixstat):
    images = w.noise((2, 8, 12, 3))
    planes = d.lmdb_file({"00000000_n01/a.JPEG": d.datum(images[0]), "00000001": w.field(1, d.datum(images[1]))})
    document = pixstat.one(planes, "--crop=6x2")
    assert_is_of(document, *images[:, 3:5, 3:9])
    assert warnings(document) == ["channel_order"]

    no_sizes = b"\x08\0\x10\0\x18\0"  # A DICOM file without a preamble may begin so.
    document = pixstat.one(d.lmdb_file({key: no_sizes + d.datum(content) for key, content in LSUN.items()}))
    assert_is_of(document, *PIXELS)
    assert warnings(document) == []
    floats = w.noise((2, 4, 5, 2), "f4")
    assert_is_of(pixstat.one(d.lmdb_file({"a": d.datum(floats[0]), "b": d.datum(floats[1], packed=True)})), *floats)


def test_raw_values(pixstat):
    images = w.noise((2, 6, 5, 3))
    pixstat.write({"data.mdb": d.lmdb_file({"a": images[0].tobytes(), "b": images[1].tobytes(), "length": b"2"})})
    assert "--shape" in pixstat.refusal()
    assert_is_of(pixstat.scan(".", "--shape=6x5x3"), *images)


@pytest.mark.parametrize(
    "key, value, kind, words",
    [
        ("7", pickle.dumps((FILES[0], 3)), "unsupported", "a pickle"),
        ("7", b"\x92\xc5" + struct.pack(">H", len(FILES[0])) + FILES[0] + b"\3", "unsupported", "MessagePack"),
        ("7", b"iVBORw0KGgo" * 200, "unsupported", "neither"),
        ("7", b"", "not_an_image", "empty"),
        ("image-7", b"<html>", "not_an_image", "HTML"),
        ("7", d.datum(np.ones((4, 4, 3), np.uint8)).replace(b"\x10\4", b"\x10\5"), "corrupt", "3 x 5 x 4"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_value_that_cannot_be_read_is_named(pixstat, key, value, kind, words):
    document = pixstat.write({"data.mdb": d.lmdb_file(LSUN | {key: value})}).scan()
    assert_is_of(document, *PIXELS)
    assert problems(document) == {f"data.mdb/{key}": kind} and words in document["problems"][0]["message"]


def test_a_cut_or_damaged_database_fails_the_scan(pixstat):
    whole = d.lmdb_file(LSUN, {"more": FILES[0]})
    pixstat.write({"a.png": w.png()})
    for size in (100, 5000, 8192, len(whole) // 2, len(whole) - 4096, len(whole) - 1):
        assert "db/data.mdb is cut short" in pixstat.write({"db/data.mdb": whole[:size]}).refusal()
    unfilled = whole[:8192].ljust(len(whole), b"\0")
    for content, words in ((unfilled, "is a damaged LMDB"), (b"<html>", "is not a valid LMDB")):
        assert f"db/data.mdb {words}" in pixstat.write({"db/data.mdb": content}).refusal()


def test_a_page_that_points_to_itself(pixstat):
    content = bytearray(d.lmdb_file({str(number): FILES[2] for number in range(200)}))
    [root] = struct.unpack_from("<Q", content, 4096 + 128)
    [node] = struct.unpack_from("<H", content, root * 4096 + 16)
    struct.pack_into("<I", content, root * 4096 + node, root)
    assert "is a damaged LMDB" in pixstat.write({"data.mdb": content}).refusal()


def test_free_pages_that_were_never_written(pixstat):
    large = [(f"large{number}", bytes(40_000)) for number in range(4)]
    churn = [*large, *((key, None) for key, _ in large)]
    content = d.lmdb_file(LSUN, {"x": bytes(30_000)}, {"x": None}, {"y": b"1"}, {"y": None}, churn)
    last_page = max(struct.unpack_from("<Q", content, page * 4096 + 136)[0] for page in (0, 1))
    assert len(content) <= last_page * 4096
    assert_is_of(pixstat.one(content), *PIXELS)
