"""CSVs of pixels, and the tables and notes that are only metadata."""

import gzip
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
import writers as w
from expected import advised, answer, assert_is_of, pillow, problems, warnings

IMAGES = w.noise((5, 8, 8))
ROWS = IMAGES.reshape(5, 64).tolist()
NAMES = [f"pixel{i}" for i in range(64)]


def csv(rows, separator=",", end="\n"):
    return "".join(separator.join(map(str, row)) + end for row in rows).encode()


def labelled(header, rows=ROWS):
    return [["label", *header], *([i, *row] for i, row in enumerate(rows))]


def packed(rows):
    return [["emotion", "pixels", "Usage"], *([3, " ".join(map(str, row)), "Training"] for row in rows)]


FORMS = {
    "named": csv(labelled(NAMES)),
    "positions": csv(labelled([f"{y}x{x}" for y in range(1, 9) for x in range(1, 9)])),
    "numbered": csv(labelled(range(64))),
    "no header": csv(ROWS),
    "label first": csv(labelled(NAMES)[1:]),
    "label last": csv([*row, i] for i, row in enumerate(ROWS)),
    "from Excel": b"\xef\xbb\xbf" + csv(labelled(NAMES), ";", "\r\n") + b";;;\r\n",
    "marked, without a header": b"\xef\xbb\xbf" + csv(ROWS).strip(),
    "quoted": csv([f'"{field}"' for field in row] for row in labelled(NAMES)),
    "titled": b"Digits\n\n" + csv(labelled(NAMES), "\t"),
    "one field": csv(packed(ROWS)),
    "one field, no header": csv(packed(ROWS)[1:]),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms(pixstat, form):
    document = pixstat.one(FORMS[form], name="d/train.csv")
    assert_is_of(document, *IMAGES)
    assert answer(pixstat.scan("-", stdin=gzip.compress(FORMS[form]))) == answer(pixstat.scan("d")) == answer(document)


def test_floats_and_deep_integers(pixstat):
    floats, deep = w.noise((5, 8, 8), "f8"), IMAGES.astype("i4") * 9
    content = csv(labelled(NAMES, floats.reshape(5, 64).tolist()), ";")
    assert_is_of(pixstat.one(content), *floats)
    assert_is_of(pixstat.one(content.replace(b".", b",")), *floats)
    assert_is_of(pixstat.one(csv(deep.reshape(5, 64).tolist())), *deep)


def test_rows_that_are_not_square_need_a_shape(pixstat):
    rows = w.noise((5, 192))
    message = pixstat.write({"x.csv": csv(packed(rows))}).refusal()
    first, last = map(shlex.split, re.findall(r"--shape \w+ --axes \w+", message))
    assert_is_of(pixstat.scan(".", *first), *rows.reshape(5, 3, 8, 8).transpose(0, 2, 3, 1))
    assert_is_of(pixstat.scan(".", *last), *rows.reshape(5, 8, 8, 3))
    assert "has rows of 192 pixels" in pixstat.refusal(".", "--shape", "9x9")


@pytest.mark.parametrize("bad", [ROWS[0][:-1], ROWS[0] + [1], ["x", *ROWS[0][1:]]])
@pytest.mark.parametrize("table", [packed, lambda rows: labelled(NAMES, rows)])
def test_a_bad_row_is_named(pixstat, table, bad):
    document = pixstat.one(csv(table([bad, *ROWS])), name="x.csv")
    assert_is_of(document, *IMAGES)
    assert problems(document) == {"x.csv/0": "corrupt"}


def test_a_late_value_that_does_not_fit_is_named(pixstat):
    assert problems(pixstat.one(csv([*ROWS * 30, [256] * 64]), name="x.csv")) == {"x.csv/150": "corrupt"}


def in_folder_and_tar(pixstat, files):
    pixstat.write({f"d/{name}": content for name, content in files.items()}).write({"d.tar": w.tar(files)})
    return ["d", "d.tar"]


def test_metadata_is_skipped(pixstat):
    metadata = {
        "labels.csv": b"id,label\na.png,3\n",
        "more/masks.csv": csv([["id", "EncodedPixels"], ["a", "1 2 " * 32]]),
        "more/embeddings.csv": csv(w.noise((5, 64), "f8") - 3),
        "more/features.csv": csv(labelled([f"feature_{i}" for i in range(64)])),
        "more/empty.csv": b"",
        "notes-1-of-2": b"some notes\n",
        "metadata.parquet": (Path(__file__).parent / "metadata.parquet").read_bytes(),
    }
    for source in in_folder_and_tar(pixstat, {"a.png": w.png(), **metadata}):
        document = pixstat.scan(source, "--strict")
        assert_is_of(document, pillow(w.png()))
        assert (document["images"]["skipped"], warnings(document)) == (len(metadata), [])


def test_pixels_beside_images_are_skipped_with_advice_that_works(pixstat):
    for source in in_folder_and_tar(pixstat, {"a.png": w.png(), "train.csv": FORMS["named"]}):
        document = pixstat.scan(source)
        assert_is_of(document, pillow(w.png()))
        assert_is_of(pixstat.scan(source, *advised(document["warnings"][0])[0]), *IMAGES)


@pytest.mark.parametrize(
    "content",
    [b"", bytes(99), b"<html>", b"<?xml?><Error/>", b"version https://git-lfs.github.com", np.arange(99).tobytes()],
)
def test_a_damaged_shard_fails(pixstat, content):
    assert "not a valid TFRecord" in pixstat.write({"a.png": w.png(), "train-00001-of-00002": content}).refusal()
