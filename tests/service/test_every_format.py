"""What must hold in each format. A terminal and a long job both count a dataset's bytes for their progress."""

import contextlib
import os
import pty
import re
from pathlib import Path

import pytest
import samples
from every_format import NOT_READ, WRITERS, files_of
from harness import ENDLESS, PLACES, until


def test_each_format_has_a_dataset():
    registry = (Path(__file__).parents[2] / "core/formats/registry.cpp").read_text()
    assert set(re.findall(r"ROW\((\w+)_format\)", registry)) - NOT_READ == set(WRITERS) - {"zarr", "csv"}


@pytest.mark.parametrize("name", WRITERS)
def test_a_terminal_gets_the_same_result(site, name, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    samples.write(site.data, files_of(name))
    screen, terminal = pty.openpty()
    with contextlib.closing(os.fdopen(screen)), contextlib.closing(os.fdopen(terminal)):
        scan = site.spawn("data", "--json", stderr=terminal)
        assert (scan.communicate()[0], scan.returncode) == (site.scan("data"), 0)


def test_a_job_reports_progress_and_gives_the_same_result(site, server):
    def is_counted(route):
        progress = server.job(route)["progress"]
        return progress["total_bytes"] or progress["seconds"] > 1  # The size of a Zarr store is never known.

    datasets = [f"data/{name}" for name in WRITERS]
    for name in WRITERS:
        samples.write(site.data / name, files_of(name))
    for first in range(0, len(datasets), PLACES):
        routes = [server.submit(dataset, ENDLESS) for dataset in datasets[first:first + PLACES]]
        for route in routes:
            until(lambda: is_counted(route))
            assert server.cancel(route)["status"] == "cancelled"
    for dataset in datasets:
        assert server.result(server.submit(dataset)) == site.scan(dataset)
