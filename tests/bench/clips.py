"""Makes the benchmark's video out of a real H.264 clip of ten seconds."""

import subprocess
from pathlib import Path

from datasets import Datasets


def many_clips(data: Datasets) -> Path:
    return data.repeated(data.real / "science/video/bikes", 40)


def two_hour_clip(data: Datasets) -> Path:
    def write(path: Path) -> None:
        source = data.real / "science/video/bikes/bikes.mp4"
        command = ["ffmpeg", "-v", "error", "-stream_loop", "719", "-i", str(source), "-c", "copy", str(path)]
        subprocess.run(command, check=True)

    return data.made("two-hours.mp4", write)
