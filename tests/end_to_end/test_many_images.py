"""Enough small images that workers list, read and sum them in runs. A glob or a pipe makes one thread list them all."""

import io
import tarfile
import zipfile

import numpy as np
import pytest
import writers as w
from expected import answer, assert_is_of, problems

PIXELS = w.noise((1500, 3, 4, 3))
# The folders have 1, 3, 5 and so on images.
IMAGES = {f"class{int(number ** 0.5):02}/{number:04}.png": w.png_of(pixels) for number, pixels in enumerate(PIXELS)}
ODD_ONES = {
    "class20/0410.png.txt": b"a caption",
    "class21/0450.png.d/0.txt": b"a note",
    "class22/.0490.png": b"hidden",
    "class23/0540 cut.png": w.png()[:60],
    "class24/0590 empty.png": b"",
    ".hidden/0.png": b"hidden",
}
FILES = dict(sorted((IMAGES | ODD_ONES).items()))
PROBLEMS = {"class23/0540 cut.png", "class24/0590 empty.png"}


def tar_of(files, format, prefix="", mtime=0):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w", format=format) as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(prefix + name)
            entry.size, entry.mtime = len(content), mtime
            archive.addfile(entry, io.BytesIO(content))
    return file.getvalue()


def sums_of(document):
    """To their last bits."""
    return document["state"], document["images"], document["problems"]


def test_folders_give_the_same_bytes_however_they_are_listed(pixstat):
    document = pixstat.write({f"set/{name}": content for name, content in FILES.items()}).scan("set")
    assert_is_of(document, *PIXELS)
    assert (problems(document).keys(), document["images"]["skipped"]) == (PROBLEMS, 2)
    assert all(pixstat.scan("set", threads=threads) == document for threads in (1, 7))
    assert sums_of(pixstat.scan("set", "--include", "*")) == sums_of(document)


def test_a_source_within_another_counts_once(pixstat):
    pixstat.write({f"set/{name}": content for name, content in IMAGES.items()})
    assert_is_of(pixstat.scan("set/class30", "set", "set/class31"), *PIXELS)


@pytest.mark.parametrize("format, prefix, mtime", [
    (tarfile.GNU_FORMAT, "./", 0),
    (tarfile.GNU_FORMAT, "long" * 30 + "/", 0),
    (tarfile.USTAR_FORMAT, "long" * 30 + "/", 0),
    (tarfile.PAX_FORMAT, "", 0.5),
    (tarfile.PAX_FORMAT, "猫/", 0.5),
], ids=["gnu", "gnu-long", "ustar-prefix", "pax-time", "pax-path"])
def test_a_tar_gives_the_same_bytes_from_a_file_and_from_a_pipe(pixstat, format, prefix, mtime):
    content = tar_of(FILES, format, prefix, mtime)
    document = pixstat.one(content, "--manifest", "file.csv", name="a.tar")
    assert_is_of(document, *PIXELS)
    assert problems(document).keys() == {f"a.tar/{prefix.removeprefix('./')}{name}" for name in PROBLEMS}
    piped = pixstat.scan("-", "--manifest", "pipe.csv", stdin=content)
    assert (answer(piped), piped["images"]) == (answer(document), document["images"])
    rows, piped_rows = ((pixstat.folder / name).read_text() for name in ("file.csv", "pipe.csv"))
    assert rows.replace("a.tar/", "") == piped_rows
    assert sums_of(pixstat.scan("a.tar", "--include", "*")) == sums_of(document)


def test_a_link_finds_its_target_among_many(pixstat):
    members = IMAGES | {"class38/link.png": (tarfile.LNKTYPE, "class30/0950.png")}
    assert_is_of(pixstat.one(w.tar(members), name="a.tar"), *PIXELS, PIXELS[950])


@pytest.mark.parametrize("where, words", [
    (0, "cut short after class30/0949.png"),
    (100, "at or after class30/0949.png"),
    (520, "at or after class30/0950.png"),
])
def test_a_tar_that_is_cut_among_many_names_the_place(pixstat, where, words):
    content = w.tar(IMAGES)
    assert words in pixstat.write({"a.tar": content[:content.index(b"class30/0950.png") + where]}).refusal()


def test_a_damaged_header_among_many_is_found(pixstat):
    content = w.tar(IMAGES)
    damaged = w.flipped(content, content.index(b"class30/0950.png") + 10)
    assert "at or after class30/0949.png" in pixstat.write({"a.tar": damaged}).refusal()


@pytest.mark.parametrize("compression", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
@pytest.mark.parametrize("more", [{}, {"class00/": b""}, {"猫/.hidden": b"not ASCII"}], ids=len)
def test_a_zip_of_many(pixstat, compression, more):
    content = w.zip_file(more | FILES, compression)
    document = pixstat.one(content, name="a.zip")
    assert_is_of(document, *PIXELS)
    assert problems(document).keys() == {f"a.zip/{name}" for name in PROBLEMS}
    damaged = w.flipped(content, content.index(b"class30/0950.png") + 40)
    assert "at or after class30/0950.png" in pixstat.write({"a.zip": damaged}).refusal("a.zip")


@pytest.mark.parametrize("name, pack", [("a.tar", w.tar), ("a.zip", w.zip_file)])
def test_members_that_lie_unpacked_beside_their_archive_count_once(pixstat, name, pack):
    unpacked = {path: content for path, content in IMAGES.items() if path.startswith(("class30/095", "class33"))}
    assert_is_of(pixstat.write(unpacked | {name: pack(IMAGES)}).scan(), *PIXELS)


@pytest.mark.parametrize("axes, order", [("NHWC", (0, 1, 2, 3)), ("NCHW", (0, 3, 1, 2)), ("HWCN", (1, 2, 3, 0))])
@pytest.mark.parametrize("dtype", ["u1", ">u2", "f4"])
def test_an_array_of_many(pixstat, axes, order, dtype):
    pixels = PIXELS.astype(dtype)
    content = w.npy(np.ascontiguousarray(pixels.transpose(order)))
    document = pixstat.one(content, "--axes", axes, name="a.npy")
    assert_is_of(document, *pixels.astype(pixels.dtype.newbyteorder("=")))
    assert sums_of(pixstat.scan("a.npy", "--axes", axes, "--include", "*")) == sums_of(document)
    assert "it does not have the 1,500 images" in pixstat.write({"a.npy": content[:-100]}).refusal("--axes", axes, ".")
