"""Too little memory or too few descriptors: a scan gives the right result or none, and the cache keeps no trace."""

import json
import resource
import zipfile

import clips
import pytest
import samples
import writers as w
from helper_formats import files_of
from program import SANITIZED
from PIL import Image

SIDE = 3000
capped = pytest.mark.skipif(SANITIZED, reason="a sanitizer needs terabytes of address space")


def limited(kind, soft, hard=None):
    return lambda: resource.setrlimit(kind, (soft, hard or soft))


def large_picture(kind, **options):
    return w.encode(w.picture(size=(30, 30)).resize((SIDE, SIDE), Image.Resampling.NEAREST), kind, **options)


LARGE = {
    "webp": lambda: {"a.webp": large_picture("WEBP", lossless=True, method=0, quality=0)},
    "jpeg2000": lambda: {"a.jp2": w.encode(Image.new("RGB", (SIDE, SIDE), (9, 99, 199)), "JPEG2000")},
    "heic": lambda: w.converted("heif-enc -p preset=ultrafast -o a.heic in.png",
                                large_picture("PNG", compress_level=1)),
    "video": lambda: {"a.mp4": clips.clip(frames=4, size=(2560, 1440))},
}


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Each beside a small image, so that a scan without it would have a result."""
    folder = tmp_path_factory.mktemp("large")
    for name, write in LARGE.items():
        samples.write(folder / name, write() | ({"b.mp4": clips.clip()} if name == "video" else {"b.png": w.png()}))
    samples.settle(folder)
    return folder


@capped
@pytest.mark.parametrize("name", LARGE)
def test_a_lack_of_memory_is_no_verdict_on_a_file(site, large, name):
    arguments = large / name, "--json", "--threads", 2
    expected = site.run(*arguments).stdout
    assert json.loads(expected)["images"]["used"] == 2
    refusals = []
    for megabytes in range(100, 1000, 12):
        result = site.run(*arguments, "--cache", "cache", preexec_fn=limited(resource.RLIMIT_AS, megabytes << 20))
        if result.returncode == 0:
            break
        refusals.append((result.returncode, result.stderr))
    assert result.stdout == expected
    assert any("there is not enough memory" in words for _, words in refusals)
    assert all(code in (1, 127) for code, _ in refusals), refusals  # 127 is the loader's.


@capped
@pytest.mark.parametrize("megabytes", [220, 260])  # These allow three threads, and four.
def test_a_scan_goes_on_with_fewer_files_at_once(site, large, megabytes):
    samples.write(site.data, {f"{number}.jp2": (large / "jpeg2000/a.jp2").read_bytes() for number in range(4)})
    result = site.run("data", "--json", "--threads", 4, preexec_fn=limited(resource.RLIMIT_DATA, megabytes << 20))
    assert result.stdout == site.scan("data"), result.stderr


def test_a_limit_on_file_sizes_is_no_verdict_on_a_file(site, large):
    result = site.run(large / "heic", preexec_fn=limited(resource.RLIMIT_FSIZE, 1 << 20))
    assert result.returncode == 1 and "ulimit -f" in result.stderr


@capped
def test_an_archive_is_not_called_damaged(site):
    (site.data / "a.zip").write_bytes(w.zip_file({"a.png": w.png()}, zipfile.ZIP_LZMA))
    results = [site.run("data", preexec_fn=limited(resource.RLIMIT_DATA, size << 20)) for size in range(4, 40, 2)]
    assert results[-1].returncode == 0 and not any("damaged" in result.stderr for result in results)


@pytest.mark.parametrize("kind, name", [("dicom", "a.dcm"), ("hdf5", "a.h5")])
@pytest.mark.parametrize("soft, hard", [(64, 4096), (64, 64)])
def test_many_threads_share_few_descriptors(site, soft, hard, kind, name):
    samples.write(site.data, {f"{number}/{name}": files_of(kind)[name] for number in range(100)})
    result = site.run("data", "--json", "--threads", 32, preexec_fn=limited(resource.RLIMIT_NOFILE, soft, hard))
    assert result.stdout == site.scan("data"), result.stderr


@capped
@pytest.mark.parametrize("kind", [resource.RLIMIT_AS, resource.RLIMIT_DATA])
def test_more_threads_than_fit_are_not_started(site, kind):
    result = site.run("common/medium", "--json", "--threads", 256, preexec_fn=limited(kind, 400 << 20))
    assert result.stdout == site.scan("common/medium"), result.stderr
