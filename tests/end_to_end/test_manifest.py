"""--manifest, and the hashes in it."""

import base64
import csv
import json
import os
import tarfile
from pathlib import Path

import numpy as np
import pytest
from photos import as_jpeg, as_png, halved, opened, photo
from PIL import Image
from writers import encode, interlaced_png, noise, npy, tar, tiff


def rows_in(pixstat, name="m.csv"):
    with open(pixstat.folder / name, newline="", errors="surrogateescape") as file:
        rows = list(csv.DictReader(file) if name.endswith(".csv") else map(json.loads, file))
    assert len({row["path"] for row in rows}) == len(rows)
    return {row["path"]: row for row in rows}


def manifest_of(pixstat, files, *flags, name="m.csv"):
    pixstat.write({f"data/{path}": content for path, content in files.items()}).scan("data", "--manifest", name, *flags)
    return rows_in(pixstat, name)


@pytest.mark.parametrize("name", ["m.csv", "m.jsonl"])
def test_it_agrees_with_numpy_image_by_image(pixstat, name):
    files = {f"a/{n}.png": as_png(photo(n, (20 + n, 30))) for n in range(30)}
    files |= {"b/j.jpg": as_jpeg(photo(0)), "b/g.png": as_png(photo(1).convert("L"))}
    files["b/p.png"] = as_png(photo(2).convert("P"))
    pixels = {path: np.asarray(opened(content).convert("RGB")) for path, content in files.items()}
    batch = noise((1500, 9, 7, 3))
    files |= {"c/x.npy": npy(batch), "d.tar": tar({"t.png": files["a/0.png"]})}
    pixels |= {f"c/x.npy/{n}": image for n, image in enumerate(batch)} | {"d.tar/t.png": pixels["a/0.png"]}
    rows = manifest_of(pixstat, files, "--group-by", "1", name=name)
    assert rows.keys() == pixels.keys()
    for path, row in rows.items():
        for statistic in (np.mean, np.std):
            key = statistic.__name__
            given = row[key] if key in row else [float(row[f"{key}_{channel}"]) for channel in range(3)]
            assert given == pytest.approx(statistic(pixels[path], (0, 1)) / 255, rel=1e-12)
        assert (int(row["height"]), int(row["width"]), 3) == pixels[path].shape
        assert (row["status"], row["series"], row["group"]) == ("used", "images", path.split("/")[0])
        assert row["mode"] == ("gray/uint8" if path == "b/g.png" else "rgb/uint8")


def test_it_has_every_file_even_if_strict_fails(pixstat):
    mask = as_png(Image.fromarray(np.tri(48, 64, dtype="u1")))
    files = {f"images/{n}.png": as_png(photo(n)) for n in range(8)} | {f"masks/{n}.png": mask for n in range(8)}
    files |= {f"images/cut{n}.png": files["images/0.png"][:99] for n in range(1200)} | {"notes.txt": b"hello"}
    files |= {"images/6.png": as_png(Image.new("RGB", (64, 48))), "images/7.png": tiff(noise((48, 64, 5), "f4"))}
    pixstat.write({f"data/{path}": content for path, content in files.items()})
    pixstat.refusal("data", "--strict", "--manifest", "m.csv")
    expected = {path: ("failed", "truncated") if "cut" in path else ("used", "") for path in files}
    expected |= {path: ("left_out", "labels") for path in files if path.startswith("masks")}
    expected |= {"notes.txt": ("skipped", ".txt file"), "images/6.png": ("used", "blank")}
    expected["images/7.png"] = ("failed", "mismatch")
    assert {path: (row["status"], row["reason"]) for path, row in rows_in(pixstat).items()} == expected


def test_names_stay_text_and_lead_back_to_their_files(pixstat):
    risky = ["=1+1.png", "@a/b.png", "-1.png", "+1.png", "1.5e3", "007", "TRUE", "\ta.png", "'a.png"]
    names = [*risky, 'a,"b";=c.png', "line\nbreak.png", os.fsdecode(b"caf\xe9.png")]
    files = {name: as_png(photo(index)) for index, name in enumerate(names)}
    rows = manifest_of(pixstat, files, "--group-by", "1")
    assert rows.keys() == {"./" * (name in risky) + name for name in names}
    assert rows["./@a/b.png"]["group"] == "'@a"
    assert pixstat.scan("data", "--list", "m.csv")["dataset"] == pixstat.scan("data")["dataset"]
    pixstat.command("merge", "m.csv", "-o", "m.jsonl")
    pixstat.command("merge", "m.jsonl", "-o", "back.csv")
    assert rows_in(pixstat, "back.csv") == rows
    assert base64.b64decode(rows_in(pixstat, "m.jsonl")["caf\ufffd.png"]["path_base64"]) == b"caf\xe9.png"


def test_the_same_pixels_have_the_same_hashes_however_they_are_saved(pixstat):
    image = photo(0, (700, 500)).convert("P").convert("RGB")
    pixels = np.asarray(image)
    changed = pixels.copy()
    changed[250, 350, 1] ^= 1
    files = {"0.png": as_png(image), "1.png": as_png(photo(0, (700, 500)).convert("P")), "2.bmp": encode(image, "BMP")}
    files |= {"3.png": as_png(image.convert("RGBA")), "4.png": interlaced_png(pixels)}
    files["5.tif"] = tiff(pixels, photometric="rgb", tile=(16, 16), compression="zlib")
    files["6.tif"] = tiff(pixels.transpose(2, 0, 1), photometric="rgb", planarconfig="separate", rowsperstrip=7)
    for flags in ([], ["--crop", "32"]):
        rows = manifest_of(pixstat, files | {"other.png": as_png(Image.fromarray(changed))}, *flags)
        assert len({rows[name]["pixel_hash"] for name in files} - {rows["other.png"]["pixel_hash"]}) == 1
        assert {row["perceptual_hash"] for row in rows.values()} == {numpy_hash(pixels)}


def numpy_hash(pixels):
    """As docs/cleaning.md describes it."""
    height, width = pixels.shape[:2]
    fine = pixels.astype(float).reshape(height, width, -1).sum(2)
    rows = fine.repeat(16, 0).reshape(16, height, width).sum(1)
    grid = rows.repeat(16, 1).reshape(16, 16, width).sum(2)
    basis = np.cos(np.pi * np.outer(np.arange(16), np.arange(16) + 0.5) / 16)
    spectrum = basis @ grid @ basis.T
    lowest = sorted(np.ndindex(16, 16), key=lambda place: place[0] ** 2 + place[1] ** 2)[1:129]
    bits = sum(int(spectrum[place] > 0) << index for index, place in enumerate(lowest))
    return f"dct:{bits % 2**64:016x}{bits >> 64:016x}"


@pytest.mark.parametrize("shape, dtype", [((37, 23), "u2"), ((16, 100), "f4"), ((5000, 17), "u1")])
def test_the_perceptual_hash_of_other_types_and_shapes(pixstat, shape, dtype):
    pixels = noise(shape, dtype)
    assert manifest_of(pixstat, {"a.tif": tiff(pixels)})["a.tif"]["perceptual_hash"] == numpy_hash(pixels)


@pytest.mark.parametrize("ending", ["csv", "jsonl"])
def test_joined_shards_know_the_duplicates_among_them(pixstat, ending):
    files = {f"{n}.png": as_png(photo(n)) for n in range(12)} | {f"{n}.jpg": as_jpeg(photo(n)) for n in range(12)}
    whole = manifest_of(pixstat, files, "--audit")
    parts = [f"{i}.{ending}" for i in range(3)]
    for index, part in enumerate(parts):
        pixstat.scan("data", "--shard", f"{index}/3", "--manifest", part)
    first = pixstat.folder / parts[0]
    first.write_bytes(b"\xef\xbb\xbf" + first.read_bytes().replace(b"\n", b"\r\n"))
    pixstat.command("merge", *parts, "-o", "all.csv")
    joined = rows_in(pixstat, "all.csv")
    for rows in (whole, joined):
        sets = {path: row.pop("duplicate_set") for path, row in rows.items()}
        assert len(set(sets.values())) == 12 and all(sets[f"{n}.png"] == sets[f"{n}.jpg"] for n in range(12))
    assert joined == whole
    assert "an earlier manifest" in pixstat.command("merge", *parts, parts[1], "-o", "all.csv", code=1)[1]
    first.write_bytes(first.read_bytes().replace(b"px:", b"px:x"))
    assert "invalid pixel_hash" in pixstat.command("merge", *parts, "-o", "all.csv", code=1)[1]


def test_columns_are_joined_by_their_names(pixstat):
    rows = manifest_of(pixstat, {"a.png": as_png(photo(0))})
    lines = [",".join(line.split(",")[::-1]) for line in (pixstat.folder / "m.csv").read_text().splitlines()]
    pixstat.write({"m.csv": f"{lines[0].upper()}\n{lines[1]}\n,,\n".encode()}).command("merge", "m.csv", "-o", "o.csv")
    assert rows_in(pixstat, "o.csv") == rows
    pixstat.write({"m.csv": "\n".join(lines).replace(",", ";").encode()})
    assert "with commas" in pixstat.command("merge", "m.csv", "-o", "o.csv", code=1)[1]


def test_a_cached_scan_gives_the_same_manifest(pixstat):
    files = {"a.png": as_png(photo(0)), "b.tar": tar({"c.png": as_png(photo(1))})}
    fresh = manifest_of(pixstat, files)
    pixstat.scan("data", "--cache", "cache")
    assert manifest_of(pixstat, {}, "--cache", "cache") == manifest_of(pixstat, {}, "--cache", "cache") == fresh


def test_its_name_is_checked_before_the_scan(pixstat):
    pixstat.write({"a.png": as_png(photo(0)), "list.csv": b"a.png\n"})
    assert ".csv or .jsonl" in pixstat.command(".", "--manifest", "m.xlsx", code=2)[1]
    assert "would be lost" in pixstat.command("--list", "list.csv", "--manifest", "list.csv", code=1)[1]


def real_images(name):
    folder = Path(os.environ["PIXSTAT_TEST_DATA"]) / name
    if folder.is_dir():
        return [path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file()]
    with tarfile.open(folder) as archive:
        return [archive.extractfile(member).read() for member in archive if member.name.endswith(".png")]


@pytest.mark.skipif("PIXSTAT_TEST_DATA" not in os.environ, reason="it needs the real data")
@pytest.mark.parametrize("name, planted", [("cifar10-test.tar.gz", 1000), ("imagenet-500", 100)])
def test_near_copies_of_real_images_are_found(pixstat, name, planted):
    """docs/cleaning.md has the figures that it prints."""
    files = {f"{n}.png": content for n, content in enumerate(real_images(name))}
    count = len(files)
    for n in range(planted):
        image = opened(files[f"{n}.png"]).convert("RGB")
        files[f"copy/{n}.png"] = as_png(halved(image), compress_level=1) if n % 2 else as_jpeg(image)
    rows = manifest_of(pixstat, {"all.tar": tar(files)}, "--audit")
    sets = {path.removeprefix("all.tar/"): row["duplicate_set"] for path, row in rows.items()}
    found = [sets[f"{n}.png"] == sets[f"copy/{n}.png"] != "" for n in range(planted)]
    sizes = np.unique([sets[f"{n}.png"] for n in range(count) if sets[f"{n}.png"]], return_counts=True)[1]
    other_pairs = (sizes * (sizes - 1) // 2).sum()
    print(f"{name}: JPEG {np.mean(found[::2]):.1%}, half {np.mean(found[1::2]):.1%}, {other_pairs} other pairs")
    assert min(np.mean(found[::2]), np.mean(found[1::2])) >= 0.95 and other_pairs < count / 1000
