"""Input inside the limits that would take more memory than there is."""

import io
import json
import resource

import numpy as np
import pytest
import samples
import tifffile
from harness import disk_of
from program import SANITIZED
from PIL import Image

capped = pytest.mark.skipif(SANITIZED, reason="a sanitizer needs terabytes of address space")


def memory_of(megabytes):
    return lambda: resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20, megabytes << 20))


def bands(pixels):
    file = io.BytesIO()
    tifffile.imwrite(file, pixels, photometric="minisblack", planarconfig="contig")
    return file.getvalue()


@pytest.fixture
def groups(site):
    tile = bands(np.arange(800, dtype=np.uint16).reshape(2, 2, 200))
    (site.data / "groups.tar").write_bytes(samples.tar({f"{group}/a.tif": tile for group in range(5000)}))
    return "data/groups.tar"


@capped
def test_too_many_groups_are_refused_early(site, groups):
    result = site.run(groups, "--group-by", 1, "--threads", 2, "--json", preexec_fn=memory_of(500))
    assert (result.returncode, result.stdout) == (1, b"")
    assert "groups need more than" in result.stderr and "5,000" not in result.stderr and "--group-by" in result.stderr


@capped
def test_a_server_refuses_them_and_goes_on(site, groups):
    server = site.serve(preexec_fn=memory_of(700))
    server.get("/v1/stats", dataset=groups, group_by=1).expect(422, "groups need more than")
    assert json.loads(server.stats(groups))["images"]["used"] == 5000


@capped
def test_histograms_count_too(site):
    for low in range(4):
        values = (np.arange(64, dtype=np.uint16) + 64 * low) * 256
        (site.data / f"{low}.tif").write_bytes(bands(np.repeat(values, 200).reshape(8, 8, 200)))
    result = site.run("data", "--histogram", "--threads", 2, preexec_fn=memory_of(500))
    assert result.returncode == 1 and "the histograms need more than" in result.stderr


@capped
@pytest.mark.parametrize("megabytes", [60, 90, 120])
def test_a_document_that_does_not_fit_gives_a_message(site, megabytes):
    (site.data / "wide.json").write_text(json.dumps({"schema": "pixstat/1", "x": [[[0]] * 100] * 20_000}))
    result = site.run("merge", "data/wide.json", preexec_fn=memory_of(megabytes))
    assert result.returncode == 1 and "there is not enough memory" in result.stderr


@capped
@pytest.mark.parametrize("packed", [False, True])
def test_a_header_past_the_limits_is_refused_before_the_rest_is_read(site, packed):
    header, size = b"P5 1000001 1100 255\n", 1_100_001_120
    (site.data / "good.png").write_bytes(samples.noise(0))
    with open(site.data / ("all.tar" if packed else "giant.pgm"), "wb") as file:
        file.write(samples.member_header("giant.pgm", size) + header if packed else header)
        file.truncate(size + (4096 - size % 512 if packed else 0))
    result = site.run("data", "--json", "--threads", 2, preexec_fn=memory_of(300))
    [problem] = json.loads(result.stdout)["problems"]
    assert problem["kind"] == "too_large" and "1,000,000" in problem["message"]


def test_a_limit_on_file_sizes_does_not_affect_reading(site):
    pixels = np.random.default_rng(0).integers(0, 256, (300, 300, 3), np.uint8)
    Image.fromarray(pixels).save(site.data / "a.bmp")
    document = json.loads(site.run("data", "--json", preexec_fn=disk_of(1024)).stdout)
    assert document["mean"] == pytest.approx(pixels.mean(axis=(0, 1)) / 255, rel=1e-12)


@capped
def test_an_uploaded_image_may_be_larger_than_the_memory(site):
    file = io.BytesIO()
    tifffile.imwrite(file, np.full((20_000, 20_000), 51, np.uint8), rowsperstrip=50)
    document = site.serve(preexec_fn=memory_of(350)).post("/v1/stats", file.getbuffer()).expect(200).json
    assert (document["mean"], document["count"]) == ([0.2], [400_000_000])
