"""Helper processes that are killed, hang or have nothing to do."""

import json
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
import samples
from harness import until
from helper_formats import HDR, IN_HELPERS, files_of
from processes import children_of, has_exited, open_files_of
from program import BINARY

LOOPS_IN_LIBHDF5 = Path(__file__).parent / "loops-in-libhdf5.nc"


@pytest.fixture
def stuck_helper(site, faults):
    """Fills `data` with files that need a helper. Call it to wait for the ID of the one that hangs."""
    samples.write(site.data, {f"{number}.hdr": HDR for number in range(5)})
    (site.folder / "hang").touch()
    link = site.folder / "stuck"
    return lambda: int(until(lambda: link.is_symlink() and os.readlink(link)))


@pytest.mark.parametrize("name", IN_HELPERS)
def test_a_helper_that_is_killed_at_any_point_changes_nothing(site, name, request):
    samples.write(site.data, files_of(name))
    expected = site.scan("data", threads=1)
    request.getfixturevalue("faults")
    for message in (1, 2, 3, 4, 5, 6, 8, 11, 15, 20, 30):
        (trigger := site.folder / f"kill-at-{message}").touch()
        assert site.scan("data", threads=1) == expected
        if trigger.exists():
            break
    assert message > 2


def test_a_job_outlasts_its_helper(site, stuck_helper):
    server = site.serve()
    route = server.submit("data")
    os.kill(stuck_helper(), signal.SIGKILL)
    assert server.result(route) == site.scan("data")


def test_a_file_that_stops_two_helpers_is_left_out_and_not_cached(site, faults):
    samples.write(site.data, {"a.hdr": HDR})
    samples.settle(site.data)
    (site.folder / "poison").touch()
    server = site.serve()
    server.get("/v1/stats", dataset="data").expect(422, "pixstat-opencv died of signal 9")
    (site.folder / "poison").unlink()
    assert json.loads(server.stats("data"))["images"]["used"] == 1


def test_stuck_helpers_hold_up_no_other_job_and_end_with_their_own(site, server):
    shutil.copy(LOOPS_IN_LIBHDF5, site.data)
    routes = [server.submit("data", nodata=nodata) for nodata in range(2)]
    until(lambda: len(children_of(server.process.pid)) == 2)
    assert server.result(server.submit("common/medium")) == site.scan("common/medium")
    assert [server.cancel(route)["status"] for route in routes] == ["cancelled"] * 2
    until(lambda: not children_of(server.process.pid))


def test_a_server_keeps_no_idle_helpers(site, server):
    for name in ("dicom", "video", "hdf5"):
        samples.write(site.data / name, files_of(name))
        server.stats(f"data/{name}")
    until(lambda: not children_of(server.process.pid))


def test_cancelling_ends_a_stuck_helper(site, stuck_helper):
    server = site.serve()
    route = server.submit("data")
    pid = stuck_helper()
    server.cancel(route)
    until(lambda: has_exited(pid))


def test_a_helper_inherits_no_files_and_ends_with_its_parent(site, stuck_helper):
    with open(site.data / "0.hdr") as inherited:
        scan = site.spawn("data", pass_fds=[inherited.fileno()])
    pid = stuck_helper()
    targets = sorted(target.split(":")[0] for target in open_files_of(pid))
    assert targets == ["/dev/null"] * 3 + ["/memfd"] * 2 + ["socket"]
    scan.kill()
    until(lambda: has_exited(pid))


def test_a_missing_helper_says_what_to_install_and_names_no_path(site):
    site.binary = shutil.copy(BINARY, site.folder)
    samples.write(site.data, {"image.hdr": HDR})
    site.serve().get("/v1/stats", dataset="data").expect(422, "pixstat-opencv was not found")
    result = site.run("data")
    assert result.returncode == 1 and "pip install ." in result.stderr


def test_other_builds_of_its_libraries_in_the_loaders_path_are_not_loaded(site, monkeypatch):
    """conda's `import cv2` puts its own there. These are empty, so no program could start with one."""
    programs = [BINARY, *(BINARY.parent / f"pixstat-{name}" for name in "opencv dicom hdf5 heic video arrow".split())]
    names = re.findall(r"(\S+) => /", subprocess.run(["ldd", *programs], capture_output=True, text=True).stdout)
    samples.write(site.folder / "others", {name: b"" for name in names if not name.startswith("libc.")})
    for name in IN_HELPERS:
        samples.write(site.data / name, files_of(name))
    expected = [site.scan(f"data/{name}") for name in IN_HELPERS]
    monkeypatch.setenv("LD_LIBRARY_PATH", str(site.folder / "others"))
    assert [site.scan(f"data/{name}") for name in IN_HELPERS] == expected
