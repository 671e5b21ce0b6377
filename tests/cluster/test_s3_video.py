"""A clip in S3 that is too large to be held in memory."""

import struct
import subprocess

import samples
from documents import results


def test_clips_count_as_on_disk(site, store, proxy, tmp_path):
    subprocess.run([*"ffmpeg -v error -f lavfi -i testsrc=d=1:s=48x32".split(), tmp_path / "a.mp4"], check=True)
    clip, padding = (tmp_path / "a.mp4").read_bytes(), 20 << 20
    files = {"small.mp4": clip, "large.mp4": clip + struct.pack(">I4s", 8 + padding, b"free") + bytes(padding)}
    samples.write(site.data, files)
    source = store.put("private/clips", files)
    for options in ({}, {"frames": 3}):
        assert results(site.scan(source, **options)) == results(site.scan("data", **options))
