"""Writes and measures the benchmark's Parquet files. It needs pyarrow.

    parquet_files.py write FILE FOLDER COPIES ROWS    FOLDER's images, COPIES times, in row groups of ROWS
    parquet_files.py memory PIXSTAT FILE              the peak memory of a scan, with its helper processes
"""

import contextlib
import json
import re
import subprocess
import sys
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq


def write(file: str, folder: str, copies: str, rows: str) -> None:
    """With pyarrow's defaults. A number follows each image, or a dictionary would hold the copies as one."""
    suffixes = ".jpg", ".jpeg", ".png"
    paths = sorted(path for path in Path(folder).rglob("*") if path.suffix.lower() in suffixes) * int(copies)
    features = {"info": {"features": {"image": {"_type": "Image"}}}}
    image = pa.struct([("bytes", pa.binary()), ("path", pa.string())])
    schema = pa.schema([("image", image)], {"huggingface": json.dumps(features)})
    with pq.ParquetWriter(file, schema) as writer:
        for first in range(0, len(paths), int(rows)):
            group = enumerate(paths[first:first + int(rows)], first)
            cells = [{"bytes": path.read_bytes() + b"%d" % number, "path": path.name} for number, path in group]
            writer.write_table(pa.table({"image": cells}, schema))


def memory(pixstat: str, file: str) -> None:
    scan = subprocess.Popen([pixstat, file, "--quiet"], stdout=subprocess.DEVNULL)
    peaks_kb: dict[str, int] = {}
    while scan.poll() is None:
        with contextlib.suppress(OSError):
            helpers = " ".join(path.read_text() for path in Path(f"/proc/{scan.pid}/task").glob("*/children"))
            for pid in [str(scan.pid), *helpers.split()]:
                if peak := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
                    peaks_kb[pid] = int(peak[1])
        time.sleep(0.05)
    if scan.returncode != 0 or len(peaks_kb) < 2:
        sys.exit("the scan failed, or its helper process was not seen")
    parts = " + ".join(f"{peak * 1024 / 1e6:.0f}" for peak in peaks_kb.values())
    print(f"\n{Path(file).stat().st_size / 1e9:.1f} GB: pixstat and its helper peak at {parts} MB")


if __name__ == "__main__":
    if sys.argv[1] == "write":
        write(*sys.argv[2:])
    else:
        memory(*sys.argv[2:])
