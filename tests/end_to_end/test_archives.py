import bz2
import gzip
import lzma
import tarfile
import zipfile
import zlib

import pytest
import writers as w
from expected import answer, assert_is_of, pillow, problems, warnings

IMAGES = {"cat/1.png": w.png(1), "cat/2.jpg": w.encode(w.picture(), "JPEG"), "猫/é.png": w.png(3), "bare": w.png(4)}
FILES = {**IMAGES, "cat/1.cls": b"3", "__MACOSX/cat/1.png": b"junk", "cat/._1.png": b"junk"}
TAR = w.tar(FILES)
ARCHIVES = {
    "a.tar": TAR,
    "gnu.tar": w.tar({f"./{name}": content for name, content in FILES.items()}, format=tarfile.GNU_FORMAT),
    "a.tar.gz": gzip.compress(TAR),
    "joined.tgz": gzip.compress(TAR[:5000]) + gzip.compress(TAR[5000:]),
    "a.tar.bz2": bz2.compress(TAR),
    "a.tar.xz": lzma.compress(TAR),
    "a.zip": w.zip_file(FILES),
    "A.ZIP": w.zip_file(FILES, zipfile.ZIP_DEFLATED),
    "joined.tar": b"".join(w.tar({name: content}) for name, content in FILES.items()),
    "nested.tar": w.tar({"1.tar.gz": gzip.compress(w.tar({"2.zip": w.zip_file(FILES)}))}),
}


@pytest.mark.parametrize("name", [*ARCHIVES, "a.tar.zst"])
def test_any_archive_and_a_pipe_give_the_folders_answer(pixstat, name):
    content = ARCHIVES.get(name) or pixstat.tool("zstd in -o out", TAR)
    pixstat.write({f"folder/{path}": file for path, file in FILES.items()}).write({f"packed/{name}": content})
    folder = pixstat.scan("folder")
    assert_is_of(folder, *map(pillow, IMAGES.values()))
    for document in (pixstat.scan("packed"), pixstat.one(content), pixstat.scan("-", stdin=content)):
        assert (answer(document), document["images"]) == (answer(folder), folder["images"])


@pytest.mark.parametrize("name", [*sorted(ARCHIVES.keys() - {"joined.tar"}), "a.tar.zst"])
@pytest.mark.parametrize("part", [0, 0.1, 0.5])
def test_a_cut_archive_fails_by_name(pixstat, name, part):
    content = ARCHIVES.get(name) or pixstat.tool("zstd in -o out", TAR)
    cut = content[: int(len(content.rstrip(b"\0")) * part)]
    assert name in pixstat.write({"good.png": w.png(), name: cut}).refusal()
    assert "standard input" in pixstat.refusal("-", stdin=cut) or not cut


def test_a_tar_cut_between_members_fails(pixstat):
    first = w.tar({"1.png": w.png()}).rstrip(b"\0")
    assert "cut short after 1.png" in pixstat.write({"a.tar": first + bytes(-len(first) % 512)}).refusal()


@pytest.mark.parametrize(
    "name, content",
    [
        ("crc.tar.gz", w.flipped(gzip.compress(TAR), -6)),
        ("trailer.tar.gz", gzip.compress(TAR)[:-3]),
        ("trailer.tar.xz", lzma.compress(TAR)[:-3]),
        ("trailer.tar.bz2", bz2.compress(TAR)[:-3]),
        ("pixels.zip", w.flipped(w.zip_file(FILES), 500)),
        ("signature.zip", w.flipped(w.zip_file(FILES), w.zip_file(FILES).index(b"PNG"))),
        ("header.tar", w.flipped(TAR, TAR.index(b"cat/2.jpg"))),
        ("inner.tar", w.tar({"n01.tar": TAR[:3000]})),
        ("page.tar", b"<!DOCTYPE html>"),
        ("zeros.tar", bytes(100_000)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_archive_fails_by_name(pixstat, name, content):
    assert name in pixstat.write({"good.png": w.png(), name: content}).refusal()


def without_its_last_in_the_directory(files):
    def write(file):
        with zipfile.ZipFile(file, "w") as archive:
            for name, content in files.items():
                archive.writestr(name, content)
            archive.filelist.pop()

    return w.written(write)


ZIP = w.zip_file(IMAGES)


@pytest.mark.parametrize(
    "content",
    [w.flipped(ZIP, ZIP.index(b"PK\3\4", 4)), ZIP[:-30], ZIP + ZIP, without_its_last_in_the_directory(IMAGES)],
    ids=["header", "directory", "joined", "dropped"],
)
def test_a_zip_that_cannot_seek_is_held_against_its_directory(pixstat, content):
    assert "standard input" in pixstat.refusal("-", stdin=content)
    assert "outer.tar/a.zip" in pixstat.write({"outer.tar": w.tar({"a.zip": content})}).refusal()


def test_a_zip64_with_folders_and_a_comment_in_a_pipe(pixstat, monkeypatch):
    def write(file):
        with zipfile.ZipFile(file, "w") as archive:
            archive.comment = b"words" * 13_000
            for name, content in {"cat/": b"", **IMAGES}.items():
                archive.writestr(name, content)

    monkeypatch.setattr(zipfile, "ZIP_FILECOUNT_LIMIT", 1)
    content = w.written(write)
    assert b"PK\6\6" in content
    assert_is_of(pixstat.scan("-", stdin=content), *map(pillow, IMAGES.values()))


def test_the_training_split_has_every_training_shard(pixstat):
    pixstat.write({f"{name}.tar": w.tar({"a.png": w.png()}) for name in ["train-09", "train-10", "val-00"]})
    assert pixstat.scan()["images"]["used"] == 2


def test_an_empty_zip(pixstat):
    assert_is_of(pixstat.write({"a.png": w.png(), "b.zip": w.zip_file({})}).scan(), pillow(w.png()))


def test_a_compression_without_a_decoder_is_not_called_damage(pixstat):
    content = bytearray(w.zip_file({"a.png": w.png()}))
    content[8] = content[content.index(b"PK\1\2") + 10] = 9  # Deflate64.
    assert "not supported" in pixstat.write({"a.zip": content}).refusal()


def test_gdals_overviews_are_passed_over(pixstat):
    image = w.noise((8, 8))
    assert_is_of(pixstat.write({"a.tif": w.tiff(image), "a.tif.ovr": w.tiff(image[::2, ::2])}).scan(), image)


def test_a_damaged_member_costs_only_itself(pixstat):
    pixstat.write({"d/a.tar": w.tar({**IMAGES, "x/cut.png": w.png()[:200], "x/page.jpg": b"<html>"})})
    expected = {"a.tar/x/cut.png": "truncated", "a.tar/x/page.jpg": "not_an_image"}
    assert problems(pixstat.scan("d")) == problems(pixstat.scan("d/a.tar")) == expected


def test_globs_reach_into_archives(pixstat):
    pixstat.write({"d/a.tar": TAR, "d/cut.tar": TAR[:700]})
    assert pixstat.scan("d/a.tar", "--exclude", "cat/*")["images"]["used"] == 2
    assert pixstat.scan("d", "--include", "a.tar/cat/*")["images"]["used"] == 2
    assert pixstat.scan("d", "--include", "*.jpg", "--exclude", "cut.tar")["images"]["used"] == 1


def test_links_in_a_tar_count_as_in_a_folder(pixstat):
    links = {"b/soft.png": (tarfile.SYMTYPE, "../hard.png"), "hard.png": (tarfile.LNKTYPE, "a.png")}
    content = w.tar({"a.png": w.png(1), **links, "c.png": w.png(2), "d.png": w.png(3)})
    assert_is_of(pixstat.one(gzip.compress(content)), *(pillow(w.png(seed)) for seed in (1, 1, 1, 2, 3)))
    assert problems(pixstat.scan("-", stdin=content)) == {"b/soft.png": "unreadable", "hard.png": "unreadable"}


def test_a_file_that_tar_was_given_twice_counts_once(pixstat):
    assert_is_of(pixstat.one(w.tar({"a.png": w.png(), "./a.png": (tarfile.LNKTYPE, "a.png")})), pillow(w.png()))


def test_zeros_where_members_may_belong_earn_a_warning(pixstat):
    for content in (TAR + bytes(51_200), TAR + bytes(51_200) + TAR):
        assert warnings(pixstat.one(content)) == ["zeros_in_tar"]
    assert warnings(pixstat.one(TAR + TAR)) == []


def test_containers_in_a_folder_are_known_by_name(pixstat):
    document = pixstat.write({"a.png.gz": gzip.compress(w.png()), "best.pt": w.zip_file(IMAGES)}).scan()
    assert_is_of(document, pillow(w.png()))
    assert document["images"]["skipped"] == 1


def test_many_shards_give_the_same_bytes_at_any_thread_count(pixstat):
    floats = [w.tiff(w.noise((9, 9), "f4", seed)) for seed in range(100)]
    pixstat.write({f"{i}.tar": w.tar({f"{j}.tif": floats[j] for j in range(i, 100)}) for i in range(12)})
    assert len({pixstat.run(".", threads=threads).stdout for threads in (1, 2, 7)} - {b""}) == 1
    assert pixstat.scan()["images"]["used"] == sum(range(89, 101))


def test_tfrecord_images_are_found_by_content_or_key(pixstat):
    photos, mask = [w.png(1), w.png(2)], w.png(mode="L")
    content = w.tfrecord(w.example({"name": [b"x"], "photo": [photo], "label": 1}) for photo in photos)
    assert_is_of(pixstat.write({"d/train-00000-of-00001": content}).scan("d"), *map(pillow, photos))
    assert_is_of(pixstat.scan("-", stdin=gzip.compress(content)), *map(pillow, photos))

    pixstat.write({"two.tfrecord": w.tfrecord([w.example({"photo": photos[:1], "seg": [mask]})])})
    assert all(f"--key {key}\n" in pixstat.refusal("two.tfrecord") for key in ("photo", "seg"))
    assert_is_of(pixstat.scan("two.tfrecord", "--key", "seg"), pillow(mask))
    assert_is_of(pixstat.scan("two.tfrecord", "--key=seg", "--key=photo", "--input=seg"), pillow(mask))
    assert "it has photo, seg" in pixstat.refusal("two.tfrecord", "--key", "image")


def test_a_mask_does_not_stand_in_for_a_records_damaged_image(pixstat):
    content = w.tfrecord(w.example({"image": [image], "mask": [w.png(2)]}) for image in (w.png(1), b"<html>"))
    document = pixstat.one(content, name="a.tfrecord")
    assert_is_of(document, pillow(w.png(1)))
    assert problems(document) == {"a.tfrecord/1": "not_an_image"}


def test_tfrecord_of_bare_pixels(pixstat):
    image = w.noise((4, 5, 3))
    features = {"image_raw": [image.tobytes()], "height": 4, "width": 5, "depth": 3}
    assert_is_of(pixstat.one(w.tfrecord([w.example(features)])), image)


def test_a_cut_or_damaged_tfrecord_fails(pixstat):
    content = w.tfrecord([w.example({"image": [w.png()]})] * 2)
    assert "a.tfrecord is cut short in record 1" in pixstat.write({"a.tfrecord": content[:-1]}).refusal()
    assert "wrong checksum in record 1" in pixstat.write({"a.tfrecord": w.flipped(content, -50)}).refusal()


def test_tfrecords_compressed_with_zlib(pixstat):
    photos = [w.png(1), w.png(2)]
    records = [w.tfrecord([w.example({"image": [photo]})]) for photo in photos]
    for name, level in (("a.tfrecord", 6), ("train-00000-of-00001", 0), ("a.tfrecord.zlib", 1)):
        pixstat.write({f"{level}/{name}": zlib.compress(b"".join(records), level)})
        assert_is_of(pixstat.scan(str(level)), *map(pillow, photos))
    content = zlib.compress(b"".join(records))
    assert_is_of(pixstat.scan("-", stdin=content), *map(pillow, photos))
    assert "a.tfrecord is cut short" in pixstat.write({"a.tfrecord": content[:-1]}).refusal("a.tfrecord")
    assert "wrong checksum" in pixstat.write({"a.tfrecord": w.flipped(content, -1)}).refusal("a.tfrecord")
    assert_is_of(pixstat.one(b"".join(map(zlib.compress, records))), *map(pillow, photos))


LARGE = {f"{i}.png": w.png_of(w.noise((90, 90, 3), seed=i) // (1 + i % 2 * 63)) for i in range(6)}


@pytest.mark.parametrize("switches", ["", "-0", "-fz", "-fd"])
def test_workers_inflate_the_members_of_a_zip(pixstat, switches):
    content = pixstat.tool(f"tar xf in; zip -q {switches} a.zip ?.png; mv a.zip out; rm ?.png", w.tar(LARGE))
    assert_is_of(pixstat.one(content, name="a.zip"), *map(pillow, LARGE.values()))
    damaged = w.flipped(content, content.index(b"2.png") + 5000)
    assert "damaged at or after 2.png" in pixstat.write({"b.zip": damaged}).refusal("b.zip")


@pytest.mark.parametrize("kind", [tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
def test_workers_read_the_large_members_of_a_tar(pixstat, kind):
    content = w.tar({"long" * 40 + name: image for name, image in LARGE.items()}, format=kind)
    assert_is_of(pixstat.one(content, name="a.tar"), *map(pillow, LARGE.values()))
    assert "b.tar is cut short" in pixstat.write({"b.tar": content[:20_000]}).refusal("b.tar")


def test_an_empty_member_that_claims_to_be_deflated_costs_only_itself(pixstat):
    content = bytearray(w.zip_file({"a.png": b"", "b.png": w.png()}))
    content[8] = content[content.index(b"PK\1\2") + 10] = zipfile.ZIP_DEFLATED
    images = pixstat.one(bytes(content), name="a.zip")["images"]
    assert (images["used"], images["failed"]) == (1, 1)
