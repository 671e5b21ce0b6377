"""A dataset's rules hold wherever it lies. tests/matrix has those that hold for each format."""

import json
import tarfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest
import writers as w
import zarr
from conftest import Pixstat
from expected import answer, assert_is_of, pillow

SHARDS = 3


def test_a_hub_cache_and_its_tar_count_each_image_once(pixstat: Pixstat) -> None:
    images = [w.png(seed) for seed in range(3)]
    repository = pixstat.folder / "datasets--someone--cats"
    pixstat.write({f"{repository.name}/refs/main": b"77c1"})
    (repository / "snapshots/77c1/train").mkdir(parents=True)
    for number, content in enumerate(images):
        pixstat.write({f"{repository.name}/blobs/{number:040x}": content})
        (repository / f"snapshots/77c1/train/{number}.png").symlink_to(f"../../../blobs/{number:040x}")
    for name, root in (("named.tar", repository.name), ("unnamed.tar", ".")):
        with tarfile.open(pixstat.folder / name, "w") as archive:
            archive.add(repository, root)
    for source in (repository.name, "named.tar", "unnamed.tar"):
        assert_is_of(pixstat.scan(source, "--strict"), *map(pillow, images))


def write_array(folder: Path, images: np.ndarray) -> None:
    np.save(folder / "images.npy", images)


def write_store(folder: Path, images: np.ndarray) -> None:
    zarr.save_array(str(folder / "images.zarr"), images, chunks=(64, *images.shape[1:]), compressor=None)


@pytest.mark.parametrize("write, source", [(write_array, "d"), (write_store, "d"), (write_store, "d/images.zarr")])
def test_one_large_array_is_shared_out_among_shards(pixstat: Pixstat, write: Callable, source: str) -> None:
    images = np.random.default_rng(0).integers(0, 256, (4096, 64, 64, 3), np.uint8)
    (pixstat.folder / "d").mkdir()
    write(pixstat.folder / "d", images)
    parts = [pixstat.saved(f"{index}.json", source, "--shard", f"{index}/{SHARDS}") for index in range(SHARDS)]
    shares = [json.loads((pixstat.folder / part).read_text())["images"]["used"] for part in parts]
    assert sum(shares) == len(images) and min(shares) > 0, shares
    assert answer(pixstat.merge(*parts)) == answer(pixstat.scan(source))


def test_two_idx_files_are_not_two_classes(pixstat: Pixstat) -> None:
    images = w.noise((20, 28, 28))
    pixstat.write({"d/a-images-idx3-ubyte": w.idx(images[:11]), "d/b-images-idx3-ubyte": w.idx(images[10:])})
    duplicates = pixstat.scan("d", "--audit")["audit"]["duplicates"]
    assert (duplicates["sets"], duplicates["across_classes"]) == (1, 0)
    assert json.loads(pixstat.command("clean", "d", "-o", "keep.txt", "--json")[0])["warnings"] == []


def small_store(name: str) -> tuple[np.ndarray, dict[str, bytes]]:
    """Its images, and its files with the chunks first."""
    images = w.noise((4, 20, 20, 3))
    files = zarr.array(images, store={}, chunks=(1, 20, 20, 3)).store
    return images, {f"{name}/{key}": bytes(files[key]) for key in sorted(files, reverse=True)}


def test_a_hub_cache_whose_links_became_copies(pixstat: Pixstat) -> None:
    images = [w.png(seed) for seed in range(3)]
    files = {f"x/blobs/{number:040x}": content for number, content in enumerate(images)}
    files |= {f"x/snapshots/77c1/{number}.png": content for number, content in enumerate(images)}
    assert_is_of(pixstat.one(w.zip_file(files), name="a.zip"), *map(pillow, images))
    assert_is_of(pixstat.scan("-", stdin=w.tar(files)), *map(pillow, images))


def test_a_picture_in_a_store_does_not_count_wherever_the_marker_comes(pixstat: Pixstat) -> None:
    images, store = small_store("s")
    archive = w.tar({"s/preview.png": w.png()} | store)
    assert_is_of(pixstat.one(archive, name="a.tar"), *images)
    assert "cannot be read twice" in pixstat.refusal("-", stdin=archive)
    assert_is_of(pixstat.scan("-", stdin=w.tar(store)), *images)


def test_an_excluded_store_and_excluded_numbers_are_not_kept(pixstat: Pixstat) -> None:
    _, store = small_store("s")
    archive = w.tar({"logs/0": bytes(40 << 20), "a.png": w.png()} | store)
    document = pixstat.scan("-", "--exclude=logs/*", "--exclude=s", stdin=archive, prefix=["env", "TMPDIR=/none"])
    assert_is_of(document, pillow(w.png()))


def test_a_list_names_a_whole_container_in_an_archive(pixstat: Pixstat) -> None:
    images, store = small_store("s.zarr")
    files = store | {"x.npy": w.npy(images[::-1] // 2), "y.npy": w.npy(images)}
    pixstat.write({"a.tar": w.tar(files), "l": b"a.tar/s.zarr\na.tar/x.npy\na.tar/y.npy/2\n"})
    assert_is_of(pixstat.scan("a.tar", "--list", "l", "--strict"), *images, *(images // 2), images[2])


def test_an_archive_gives_the_images_that_its_links_share(pixstat: Pixstat) -> None:
    images = w.noise((4, 20, 20, 3))
    archive = w.tar({"a/x.npy": w.npy(images), "b/x.npy": (tarfile.LNKTYPE, "a/x.npy")})
    assert_is_of(pixstat.one(archive, "--strict", name="a.tar"), *images, *images)


def test_labels_of_one_name_in_folders_of_one_name(pixstat: Pixstat) -> None:
    images = w.noise((30, 16, 16, 3))
    masks = np.arange(16)[None, :, None] < np.arange(30)[:, None, None] % 15 + 1 + np.zeros((1, 1, 16), int)
    for number, (image, mask) in enumerate(zip(images, masks)):
        study = f"patient{number}/study1"
        pixstat.write({f"{study}/image.png": w.png_of(image), f"{study}/mask.png": w.png_of(mask.astype("u1"))})
    document = pixstat.scan(".", "--foreground")
    assert document["count"] == [masks.sum()] * 3
    assert document["mean"] == pytest.approx(images[masks].mean(0) / 255, rel=1e-12)
