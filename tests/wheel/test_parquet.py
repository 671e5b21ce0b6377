"""With the extra, pyarrow reads what the wheel's program cannot."""

import json
import subprocess
import sys
from pathlib import Path

import pixstat
import pyarrow
import pyarrow.parquet
from conftest import PIXELS, check, encoded


def test_the_function_and_the_command():
    Path("hub").mkdir()
    Path("hub/README.md").write_text("A dataset.")
    rows = [{"image": {"bytes": encoded(pixels), "path": None}, "label": 1} for pixels in PIXELS]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), "hub/train.parquet")
    check(pixstat.scan("hub"))
    program = Path(sys.prefix, "bin/pixstat")
    printed = subprocess.check_output([program, "--threads", "1", "hub", "--key", "image", "--json"])
    check(pixstat.Result(json.loads(printed)))
