"""--sample."""

import ctypes
import json
import os
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import writers as w
from expected import answer, assert_is_of, pixels_of
from libraries import c_library

IMAGES = {f"{i % 3}/{i}.png": w.noise((2 + i % 7, 3 + i % 11, 3), seed=i) // (1 + i % 5) for i in range(100)}
FILES = {name: w.png_of(image) for name, image in IMAGES.items()}
# Student's t for 95%, with 30 degrees of freedom.
T_30 = 2.0422724563


@pytest.fixture
def pixstat(pixstat):
    return pixstat.write({f"data/{name}": content for name, content in FILES.items()} | {"data/notes.txt": b"text"})


def smallest_hashes(count, seed):
    xxh3 = c_library("xxhash").XXH3_64bits_withSeed
    xxh3.argtypes, xxh3.restype = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint64], ctypes.c_uint64
    return [IMAGES[name] for name in sorted(IMAGES, key=lambda name: xxh3(name.encode(), len(name), seed))[:count]]


@pytest.mark.parametrize("seed", [0, 2**64 - 1])
def test_the_smallest_hashes_and_the_ratio_estimator(pixstat, seed):
    document = pixstat.scan("data", "--sample", "31", "--seed", str(seed))
    assert_is_of(document, *smallest_hashes(31, seed))
    images = [pixels_of(image) / 255 for image in smallest_hashes(31, seed)]
    sizes = np.array([[len(image)] for image in images])

    def ratio_and_error(totals):
        ratio = np.sum(totals, axis=0) / sizes.sum()
        residuals = totals - ratio * sizes
        return ratio, T_30 * np.sqrt((1 - 31 / 100) * residuals.var(axis=0, ddof=1) / 31) / sizes.mean()

    mean, mean_error = ratio_and_error([image.sum(axis=0) for image in images])
    variance, variance_error = ratio_and_error([((image - mean) ** 2).sum(axis=0) for image in images])
    sampling = document["sampling"]
    assert sampling["population"] == 100 and "estimate" in sampling["note"]
    np.testing.assert_allclose(sampling["mean_error"], mean_error, rtol=1e-9)
    np.testing.assert_allclose(sampling["std_error"], variance_error / (2 * np.sqrt(variance)), rtol=1e-9)


def test_threads_and_containers_change_nothing(pixstat):
    pixstat.write({"data.tar": w.tar(dict(reversed(FILES.items()))), "data.zip": w.zip_file(FILES)})
    assert len({pixstat.run("data", "--sample", "20", threads=threads).stdout for threads in (1, 2, 7)}) == 1
    folder = pixstat.scan("data", "--sample", "20")
    for source in ["data.tar", "data.zip"]:
        packed = pixstat.scan(source, "--sample", "20")
        assert (answer(packed), packed["sampling"]) == (answer(folder), folder["sampling"])


def test_an_arrays_images_are_drawn_one_by_one(pixstat):
    document = pixstat.one(w.npy(w.noise((50, 6, 6, 3))), "--sample", "7", name="a.npy")
    assert (document["images"]["used"], document["sampling"]["population"]) == (7, 50)


def test_each_channels_files_are_drawn_from(pixstat):
    stains = ["dapi", "gfp", "rfp", "cy5"]
    planes = {f"plate/well{i:02}_{name}.png": w.noise((4, 5), seed=i) for i in range(30) for name in stains}
    pixstat.write({path: w.png_of(plane) for path, plane in planes.items()})
    assert pixstat.scan("plate", "--sample", "3")["count"] == [3 * 4 * 5] * 4
    assert "from 12 of 120 channel files" in pixstat.command("plate", "--sample", "3")[0]


def test_sources_of_one_name_give_as_many_as_were_asked(pixstat):
    pixstat.write({f"{parent}/images/{i}.png": w.png(i) for parent in "ab" for i in range(5)})
    assert pixstat.scan("a/images", "b/images", "--sample", "3")["images"]["used"] == 3


def test_all_images_leave_no_error_and_one_an_unknown_error(pixstat):
    everything = pixstat.scan("data", "--sample", "1000")
    assert_is_of(everything, *IMAGES.values())
    assert everything["sampling"]["mean_error"] == everything["sampling"]["std_error"] == [0] * 3
    assert pixstat.scan("data", "--sample", "1")["sampling"]["mean_error"] == [None] * 3


def test_the_table_says_that_it_is_an_estimate(pixstat):
    table = pixstat.command("data", "--sample", "20")[0]
    assert "estimate" in table and "±" in table


def test_refusals(pixstat):
    assert "standard input" in pixstat.command("-", "--sample", "5", stdin=w.tar(FILES), code=2)[1]
    assert "--shard" in pixstat.command("data", "--sample", "5", "--shard", "0/2", code=2)[1]
    assert "--sample takes" in pixstat.command("data", "--sample", "0", code=2)[1]
    sample = pixstat.saved("a.json", "data", "--sample", "5")
    assert "a.json is an estimate" in pixstat.command("merge", sample, code=1)[1]


@pytest.mark.skipif(
    not os.environ.get("PIXSTAT_TEST_DATA") or bool(os.environ.get("PIXSTAT_SANITIZED")),
    reason="needs PIXSTAT_TEST_DATA, and no sanitizer",
)
def test_intervals_cover_the_truth_on_cifar(pixstat):
    with tarfile.open(Path(os.environ["PIXSTAT_TEST_DATA"]) / "cifar10-test.tar.gz") as archive:
        pixstat.write({"cifar/" + file.name: archive.extractfile(file).read() for file in archive if file.isfile()})
    truth = pixstat.scan("cifar")

    def hits(seed):
        sample = json.loads(pixstat.run("cifar", "--sample", "500", "--seed", str(seed), threads=1).stdout)
        return [abs(np.subtract(sample[k], truth[k])) <= sample["sampling"][k + "_error"] for k in ("mean", "std")]

    with ThreadPoolExecutor(2) as pool:
        covered = np.array(list(pool.map(hits, range(200))))
    print(f"{covered.sum()} of {covered.size} intervals hold the true value")
    assert covered.size == 1200 and 0.92 <= covered.mean() <= 0.98
