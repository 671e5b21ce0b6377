"""MXNet's RecordIO, written by its specification."""

import gzip
import struct

import numpy as np
import pytest
import writers as w
from expected import answer, assert_is_of, pillow, problems

FILES = [w.png(0), w.encode(w.picture("RGB", seed=1), "JPEG"), w.png(2)]
IMAGES = [pillow(file) for file in FILES]
RECORDS = [w.image_record(FILES[0]), w.image_record(FILES[1], [1, 2, 3]), FILES[2]]
CONTENT = w.recordio(RECORDS)


def test_every_place_and_the_files_beside_it(pixstat):
    files = {"train.rec": CONTENT, "train.idx": b"0\t0\n", "train.lst": b"0\t1.0\ta.jpg\n", "property": b"3,37,23"}
    pixstat.write({f"d/{name}": content for name, content in files.items()})
    pixstat.write({"d.zip": w.zip_file(files), "e/a.rec.gz": gzip.compress(CONTENT)})
    for source in ("d", "d/train.rec", "d.zip", "e"):
        assert_is_of(pixstat.scan(source, "--strict"), *IMAGES)
    assert_is_of(pixstat.scan("-", stdin=CONTENT), *IMAGES)
    parts = [pixstat.saved(f"{index}.json", "d/train.rec", f"--shard={index}/2") for index in range(2)]
    assert answer(pixstat.merge(*parts)) == answer(pixstat.scan("d/train.rec"))


def test_a_record_that_holds_the_signature_has_several_parts(pixstat):
    pixels = np.frombuffer((w.RECORDIO_SIGNATURE * 2 + b"abcd") * 8, "u1").reshape(8, 12)
    content = w.recordio([w.image_record(b"P5\n12 8\n255\n" + pixels.tobytes())] * 2)
    assert content.count(w.RECORDIO_SIGNATURE) == 2 * 17
    assert_is_of(pixstat.one(content), pixels, pixels)


def test_insightfaces_lists_are_skipped_and_a_bad_image_is_named(pixstat):
    lists = [w.image_record(b"", [4, 6]), w.image_record(b"", [1, 4])]
    bad = [w.image_record(FILES[0][:-30]), w.image_record(b""), struct.pack("<I", 2**32 - 1) + bytes(40)]
    document = pixstat.one(w.recordio([lists[0], *RECORDS, lists[1], *bad, *RECORDS]), name="a.rec")
    assert_is_of(document, *IMAGES * 2)
    assert problems(document) == {"a.rec/5": "truncated", "a.rec/6": "not_an_image", "a.rec/7": "not_an_image"}


def part(flag, length):
    return w.RECORDIO_SIGNATURE + struct.pack("<I", flag << 29 | length)


@pytest.mark.parametrize("content, words", [
    (CONTENT[:-5], "is cut short in record 2"),
    (CONTENT + part(0, 2**29 - 1), "is cut short in record 3"),
    (CONTENT + part(1, 0), "is cut short in record 3"),
    (CONTENT + bytes(64), "lacks the signature in record 3"),
    (part(3, 0), "has parts in a wrong order in record 0"),
    (part(1, 0) + part(0, 0), "has parts in a wrong order in record 0"),
    (part(1, 0) + part(7, 0), "has parts in a wrong order in record 0"),
    (part(1, 0) + part(3, 2**29 - 1), "has more than 512 MiB in record 0"),
    (b"version https://git-lfs", "is not a valid RecordIO file: it is a Git LFS pointer"),
], ids=range(9))
def test_a_broken_file_fails_the_scan(pixstat, content, words):
    assert f"a.rec {words}" in pixstat.write({"a.rec": content, "b.png": FILES[0]}).refusal()
