"""Where the program under test is."""

import os
from pathlib import Path

PROJECT = Path(__file__).parents[2]
BINARY = Path(os.environ.get("PIXSTAT_BINARY", PROJECT / "build/pixstat")).absolute()
