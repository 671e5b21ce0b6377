"""Hugging Face's folders. tests/cluster has the tables that need pyarrow to be written."""

import gzip
import shutil
from pathlib import Path

import pytest
import writers as w
from conftest import Pixstat
from expected import answer, assert_is_of, pillow, problems

HERE = Path(__file__).parent
PARQUET, ARROW = (HERE / "hub.parquet").read_bytes(), (HERE / "hub.arrow").read_bytes()
# The stream is not compressed, so its JPEG files can be cut out.
JPEG_START = b"\xff\xd8\xff\xe0"
IMAGES = [pillow(JPEG_START + rest) for rest in ARROW.split(JPEG_START)[1:]]

needs_arrow = pytest.mark.skipif(
    not Path(Pixstat.binary).with_name("pixstat-arrow").exists(), reason="this build has no Apache Arrow"
)


@needs_arrow
def test_a_snapshot_counts_once(pixstat):
    pixstat.write({"blobs/3fa9": PARQUET, "refs/main": b"77c1", "snapshots/77c1/data/README.md": b"# Data"})
    (pixstat.folder / "snapshots/77c1/data/train-00000-of-00001.parquet").symlink_to("../../../blobs/3fa9")
    for source in (".", "snapshots/77c1", "blobs/3fa9"):
        assert_is_of(pixstat.scan(source, "--strict"), *IMAGES)


@needs_arrow
def test_a_transform_counts_only_if_it_is_named(pixstat):
    files = {"beans-train.arrow": ARROW, "cache-0a1b2c3d4e5f6a7b_00000_of_00002.arrow": ARROW}
    pixstat.write({f"d/{name}": content for name, content in files.items()}).write({"d.tar": w.tar(files)})
    for source in ("d", "d.tar", *(f"d/{name}" for name in files)):
        assert_is_of(pixstat.scan(source, "--strict"), *IMAGES)


@needs_arrow
@pytest.mark.parametrize("content", [PARQUET, ARROW], ids=["parquet", "arrow"])
def test_a_pipe_and_a_cut(pixstat, content):
    assert_is_of(pixstat.scan("-", stdin=gzip.compress(content)), *IMAGES)
    pixstat.write({"a.png": w.png(), "train.parquet": content[:-8]})
    assert "train.parquet cannot be read: it is cut short" in pixstat.refusal()


def test_another_format_under_a_tables_name_belongs_to_one_shard(pixstat):
    pixstat.write({"d/a.parquet": w.tar({"a.png": w.png()})})
    parts = [pixstat.saved(f"{index}.json", "d", "--shard", f"{index}/2") for index in range(2)]
    assert answer(pixstat.merge(*parts)) == answer(pixstat.scan("d"))


def test_without_the_helper_images_are_named_and_metadata_is_skipped(pixstat):
    metadata = (HERE / "metadata.parquet").read_bytes()
    pixstat.write({"d/metadata.parquet": metadata, "d/a.parquet": PARQUET, "d/a.arrow": ARROW})
    pixstat.write({"d/a.png": w.png(), "d/b.png": w.png()})
    pixstat.binary = shutil.copy(pixstat.binary, pixstat.folder)
    assert problems(pixstat.scan("d")) == {"a.arrow": "unsupported", "a.parquet": "unsupported"}
    assert "pip install ." in pixstat.refusal("d/a.parquet")
