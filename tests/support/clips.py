"""Clips that the ffmpeg program writes, and the frames that it reads from them."""

import functools
import shlex
import subprocess
import tempfile
from pathlib import Path

import numpy as np

H264 = "-c:v libx264 -preset veryfast -pix_fmt yuv420p"
# x265 3.5 crashes on smaller frames.
HEVC = "-s 64x64 -c:v libx265 -preset ultrafast -pix_fmt yuv420p -x265-params log-level=none:pools=1"
VP9 = "-c:v libvpx-vp9 -deadline realtime -cpu-used 8 -pix_fmt yuv420p"
AV1 = "-c:v libaom-av1 -usage realtime -cpu-used 8 -pix_fmt yuv420p"


def ffmpeg(arguments, source=None, name=None, stdin=None):
    """`source` becomes the file IN. Returns the file `name`, or else standard output."""
    with tempfile.TemporaryDirectory() as folder:
        if source:
            Path(folder, "IN").write_bytes(source)
        command = ["ffmpeg", "-v", "error", *shlex.split(arguments), name or "-"]
        run = subprocess.run(command, cwd=folder, input=stdin or b"", capture_output=True)
        assert run.returncode == 0, run.stderr
        return Path(folder, name).read_bytes() if name else run.stdout


@functools.cache
def clip(ending=".mp4", options=H264, frames=12, size=(48, 32), seed=0):
    """A texture that moves and changes its colour, so that no two frames are alike."""
    random = np.random.default_rng(seed)
    texture = random.integers(0, 120, (size[1] // 4 + 1, size[0] // 4 + 1, 3), "u1").repeat(4, 0).repeat(4, 1)
    tints = (np.arange(frames)[:, None] * [1, 2, 3] + 40 * seed) % 130
    pixels = [np.roll(texture, i, 1)[:size[1], :size[0]] + tint.astype("u1") for i, tint in enumerate(tints)]
    arguments = f"-f rawvideo -pix_fmt rgb24 -s {size[0]}x{size[1]} -i - {options} -threads 1"
    return ffmpeg(arguments, name="out" + ending, stdin=np.array(pixels).tobytes())


@functools.cache
def frames_of(content):
    files = ffmpeg("-i IN -map 0:v:0 -fps_mode passthrough -threads 1 -f rawvideo -c:v ppm -pix_fmt rgb24", content)
    start = files.index(b"\n255\n") + 5
    width, height = map(int, files[:start].split()[1:3])
    return np.frombuffer(files, "u1").reshape(-1, start + height * width * 3)[:, start:].reshape(-1, height, width, 3)


def picked(frames, count):
    return frames[[int((i + 0.5) * len(frames) / count) for i in range(count)]]


def assert_is_of_clips(result, *clips):
    """`result` is a document or one of its groups."""
    pixels = np.concatenate([np.reshape(frames, (-1, 3)) for frames in clips])
    assert (result["images"]["used"], result["images"]["frames"]) == (len(clips), sum(map(len, clips)))
    assert result["count"] == [len(pixels)] * 3
    counts = np.array([np.bincount(channel, minlength=256) for channel in pixels.T])
    values = np.arange(256) / 255
    mean = counts @ values / len(pixels)
    std = np.sqrt((counts * (values - mean[:, None]) ** 2).sum(1) / len(pixels))
    np.testing.assert_allclose([result["mean"], result["std"]], [mean, std], rtol=1e-13)
