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
