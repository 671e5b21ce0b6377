"""Looks at the processes that a test's own have started. Anything in /proc may be gone by the time it is read."""

import contextlib
import os
from pathlib import Path

GONE = (FileNotFoundError, ProcessLookupError)


def contents_of(pid, name):
    """Empty once the process is gone."""
    with contextlib.suppress(*GONE):
        return Path(f"/proc/{pid}/{name}").read_bytes()
    return b""


def status_of(pid):
    """The fields of its stat file that follow its name: first its state, then its parent."""
    return contents_of(pid, "stat").rpartition(b")")[2].split()


def has_exited(pid):
    return status_of(pid)[:1] in ([], [b"Z"])


def children_of(pid):
    # Path.glob would raise if a process ended while it looked.
    return [int(other) for other in os.listdir("/proc") if other.isdigit() and status_of(other)[1:2] == [b"%d" % pid]]


def is_scanning(pid):
    """False too for a process that has ended and waits to be reaped."""
    return b"\0--request\0" in contents_of(pid, "cmdline")


def scans_of(pid):
    return list(filter(is_scanning, children_of(pid)))


def open_files_of(pid):
    """What each descriptor is open on."""
    targets = []
    for number in os.listdir(f"/proc/{pid}/fd"):
        with contextlib.suppress(*GONE):
            targets.append(os.readlink(f"/proc/{pid}/fd/{number}"))
    return targets
