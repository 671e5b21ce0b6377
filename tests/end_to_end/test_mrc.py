"""MRC files as mrcfile writes and reads them."""

import bz2
import gzip
import struct

import numpy as np
import pytest
import volume_writers as v
import writers as w
from expected import answer, assert_is_of, problems

VOLUME = w.noise((5, 7, 9), "f4")


def assert_pools(document, *arrays, used=None):
    values = np.concatenate([np.ravel(array).astype("f8") for array in arrays]) / document["scale"]
    assert (document["images"]["used"], document["count"]) == (used or len(arrays), [values.size])
    assert document["mean"] + document["std"] == pytest.approx([values.mean(), values.std()], rel=1e-12)


def patched(content, at, *words):
    return content[:at] + struct.pack(f"<{len(words)}i", *words) + content[at + 4 * len(words):]


@pytest.mark.parametrize("dtype", ["i1", "<i2", ">i2", "<u2", ">u2", "<f2", ">f2", "<f4", ">f4"])
def test_every_mode_in_both_byte_orders(pixstat, dtype):
    image = w.noise((7, 9), dtype)
    content = v.mrc(image, extension=bytes(range(37)))
    assert_is_of(pixstat.one(content), image)
    unsigned = content[:208] + bytes(8) + content[216:]
    assert_is_of(pixstat.one(unsigned), image)


def test_imods_unsigned_bytes_and_colours(pixstat):
    image, rgb = w.noise((7, 9)), w.noise((7, 9, 3))
    content = v.mrc(image.view("i1"))
    assert_is_of(pixstat.one(patched(content, 152, 1146047817, 0)), image)
    assert_is_of(pixstat.one(patched(content, 152, 1146047817, 1)), image.view("i1"))
    assert_is_of(pixstat.one(patched(content, 12, 16)[:1024] + rgb.tobytes()), rgb)


def test_a_volume_is_one_image_under_every_name_and_in_every_place(pixstat):
    content = v.mrc(VOLUME)
    files = dict.fromkeys(["a.mrc", "b.MRC", "c.map", "d.rec", "e.st", "f.ccp4"], content)
    files |= {"emd_1.map.gz": gzip.compress(content), "g.mrc.bz2": bz2.compress(content)}
    others = {"app.js.map": b"{}", "app.js.map.gz": gzip.compress(b"{}"), "books.rec": b"Title: A", "a.st": b"x"}
    pixstat.write({f"d/{name}": it for name, it in (files | others).items()}).write({"d.tar": w.tar(files | others)})
    for source in ("d", "d.tar"):
        assert_pools(pixstat.scan(source, "--strict"), *[VOLUME] * len(files))
    for name in ("d.rec", "emd_1.map.gz"):
        assert_pools(pixstat.scan(f"d/{name}"), VOLUME)
    assert_pools(pixstat.scan("-", stdin=content), VOLUME)
    assert_pools(pixstat.scan("d/a.mrc", "--crop=3x5"), VOLUME[:, 1:6, 3:6])
    assert_is_of(pixstat.scan("d/a.mrc", "--axes=CHW"), VOLUME.transpose(1, 2, 0))


def test_each_section_of_a_stack_is_an_image(pixstat):
    content = v.mrc(VOLUME.astype(">f4"), extension=bytes(3))
    pixstat.write({"d.zip": w.zip_file({"a.mrcs": content})})
    pixstat.write({"d/a.mrcs": content, "e/a.mrcs.gz": gzip.compress(content)})
    for source in ("d", "e", "d/a.mrcs", "d.zip"):
        assert_is_of(pixstat.scan(source), *VOLUME)
    parts = [pixstat.saved(f"{index}.json", "d/a.mrcs", f"--shard={index}/2") for index in range(2)]
    assert answer(pixstat.merge(*parts)) == answer(pixstat.scan("d/a.mrcs"))
    for size in (500, 1025, len(content) - 1):
        assert "a.mrcs is cut short" in pixstat.write({"d/a.mrcs": content[:size]}).refusal("d")


def test_cut_and_hostile_files_are_named(pixstat):
    good = v.mrc(VOLUME)
    files = {
        "cut.mrc": (good[:-1], "truncated"),
        "cut.map": (good[:600], "truncated"),
        "cut.rec": (good[:-1], "truncated"),
        "deep.mrc": (patched(good, 8, 2**31 - 1), "truncated"),
        "extended.mrc": (patched(good, 92, 2**31 - 1), "truncated"),
        "wide.mrc": (patched(good, 0, 2**31 - 1, 2**31 - 1), "too_large"),
        "wide.mrcs": (patched(good, 0, 2**31 - 1, 2**31 - 1), "too_large"),
        "negative.mrc": (patched(good, 4, -7), "corrupt"),
        "before.mrc": (patched(good, 92, -1024), "corrupt"),
        "empty.mrc": (patched(good, 8, 0), "corrupt"),
        "empty.mrcs": (patched(good, 0, 0, 7, 2**31 - 1), "corrupt"),
        "complex.mrc": (v.mrc(VOLUME.astype("c8")), "unsupported"),
        "nibbles.mrcs": (patched(good, 12, 101), "unsupported"),
        "zeros.mrc": (bytes(2000), "not_an_image"),
    }
    pixstat.write({name: content for name, (content, _) in files.items()})
    document = pixstat.write({f"good/{i}.mrc": good for i in range(20)}).scan()
    assert_pools(document, *[VOLUME] * 20)
    assert problems(document) == {name: kind for name, (_, kind) in files.items()}
