"""Looks at the processes that a test's own have started."""

import contextlib
from pathlib import Path


def scans_of(pid):
    """The children of `pid` that are scanning."""
    found = []
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        with contextlib.suppress(OSError):
            found += [int(child) for child in children.read_text().split() if is_scanning(child)]
    return found


def is_scanning(pid):
    """False too for a process that has ended and waits to be reaped."""
    try:
        return b"\0--request\0" in Path(f"/proc/{pid}/cmdline").read_bytes()
    except OSError:
        return False
