"""Decoders that crash, hang or are killed: in the server itself, and in a helper process."""

import functools
import http.client
import json
import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
import samples
from harness import BINARY, ENDLESS, until

# A preloaded library. Opening a GIF waits for the file `go`, so that a test can first have its jobs accepted, and
# then crashes. The first helper that copies a file for OpenCV writes down its process ID and hangs.
FAULTS = """
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
int descend(volatile char* above) {
  volatile char frame[1000] = {*above};
  return descend(frame) + frame[1];
}
extern "C" int DGifOpen() {
  char name[] = "decoding-XXXXXX";
  close(mkstemp(name));
  while (access("go", F_OK) != 0) usleep(1000);
  char top = 0;
  if (access("kill", F_OK) == 0) raise(SIGKILL);
  return access("overflow", F_OK) == 0 ? descend(&top) : raise(SIGSEGV);
}
extern "C" int memfd_create(const char* name, unsigned flags) {
  char pid[16];
  sprintf(pid, "%d", getpid());
  if (strcmp(name, "image") == 0 && symlink(pid, "stuck") == 0) pause();
  return syscall(SYS_memfd_create, name, flags);
}
"""
HDR = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n" + bytes([128, 64, 32, 129])


@pytest.fixture(scope="module")
def faulty_library(tmp_path_factory):
    library = tmp_path_factory.mktemp("faults") / "faults.so"
    command = ["g++", "-w", "-shared", "-fPIC", "-x", "c++", "-", "-o", library]
    subprocess.run(command, input=FAULTS.encode(), check=True)
    return library


@pytest.fixture
def faults(monkeypatch, faulty_library):
    monkeypatch.setenv("LD_PRELOAD", str(faulty_library))
    monkeypatch.setenv("ASAN_OPTIONS", os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0")


@pytest.fixture
def serve(site, faults):
    samples.write(site.data, {"good.png": samples.noise(1), "poison.gif": samples.noise(2, "GIF")})
    return functools.partial(site.serve, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CORE, (0, 0)))


@pytest.fixture
def stuck_helper(site, faults):
    """Fills `data` with files that need a helper. Call it to wait for the ID of the one that hangs."""
    samples.write(site.data, {f"{number}.hdr": HDR for number in range(5)})
    link = site.folder / "stuck"
    return lambda: int(until(lambda: link.is_symlink() and os.readlink(link)))


def decoding(site):
    """How often a GIF has been opened."""
    return len(list(site.folder.glob("decoding-*")))


def supervise(server, is_over, most):
    """Restarts it as systemd would, and says how often. It gives up past `most`."""
    (server.site.folder / "go").touch()

    def has_ended():
        try:
            return server.process.poll() is not None or is_over()
        except (OSError, http.client.HTTPException):
            return False

    for restarts in range(most + 1):
        until(has_ended)
        if server.process.poll() is None:
            return restarts
        server.start()
    server.process.kill()
    server.wait()
    return most + 1


@pytest.mark.parametrize("fault", ["segfault", "overflow"])
def test_a_crash_fails_its_job_by_name_and_no_other(site, serve, fault):
    server = serve()
    (site.folder / fault).touch()
    innocent, guilty = server.under_way(server.submit(ENDLESS)), server.submit("data")
    assert supervise(server, lambda: "ended" in server.job(guilty), most=1) == 1
    server.get(guilty + "/result").expect(422, "poison.gif")
    assert "ended" not in server.job(innocent)
    assert server.stats("data", exclude="poison.gif") == site.scan("data", exclude="poison.gif")


def test_jobs_that_share_a_scan_crash_the_server_once(site, serve):
    server = serve()
    routes = [server.submit("data") for _ in range(4)]
    until(lambda: decoding(site))
    # As after a restart, where the first job's scan may begin before the others have joined it.
    site.sql("UPDATE jobs SET status = 'queued' WHERE rowid > 1")
    assert supervise(server, lambda: all("ended" in server.job(route) for route in routes), most=1) == 1


def test_a_job_that_keeps_getting_the_server_killed_is_given_up(site, serve):
    server = serve()
    (site.folder / "kill").touch()
    route = server.submit("data")
    server.kill()
    site.sql("UPDATE jobs SET strikes = 57, status = 'running'")
    server.start()
    assert supervise(server, lambda: "ended" in server.job(route), most=2) == 2
    server.get(route + "/result").expect(500, "given up")


def test_the_client_does_not_crash_a_server_without_state_for_ever(site, serve):
    server = serve(state=False)
    client = site.spawn("data", "--server", server.url)
    until(server.jobs)
    assert supervise(server, lambda: client.poll() is not None, most=4) <= 4
    assert client.returncode == 1


def test_stuck_decoders_take_no_more_than_the_cores_and_do_not_outlast_sigterm(site, serve):
    server = serve()
    for nodata in range(6):
        server.submit("data/poison.gif", nodata=nodata)
    server.await_scans(6)
    until(lambda: decoding(site) >= 2)
    server.get("/v1/health").expect(200)
    server.stop()
    assert decoding(site) == 2


def assert_lost_one_file(output):
    document = json.loads(output)
    [problem] = document["problems"]
    assert (problem["kind"], document["images"]["used"]) == ("unreadable", 4)
    assert "pixstat-opencv died of signal 9" in problem["message"]


def has_exited(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


def test_a_killed_helper_costs_one_file(site, stuck_helper):
    scan = site.spawn("data", "--json", "--threads", 1)
    os.kill(stuck_helper(), signal.SIGKILL)
    assert_lost_one_file(scan.communicate()[0])
    assert scan.returncode == 0


def test_a_killed_helper_costs_the_server_one_file_once(site, stuck_helper):
    samples.settle(site.data)
    server = site.serve()
    route = server.submit("data")
    os.kill(stuck_helper(), signal.SIGKILL)
    assert_lost_one_file(server.result(route))
    assert json.loads(server.stats("data"))["images"]["used"] == 5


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
    targets = sorted(os.readlink(link).split(":")[0] for link in Path(f"/proc/{pid}/fd").iterdir())
    assert targets == ["/dev/null"] * 3 + ["/memfd"] * 2 + ["socket"]
    scan.kill()
    until(lambda: has_exited(pid))


def test_a_missing_helper_says_what_to_install_and_names_no_path(site):
    site.binary = shutil.copy(BINARY, site.folder)
    samples.write(site.data, {"image.hdr": HDR})
    site.serve().get("/v1/stats", dataset="data").expect(422, "pixstat-opencv was not found")
    result = site.run("data")
    assert result.returncode == 1 and "install pixstat's conda package" in result.stderr
