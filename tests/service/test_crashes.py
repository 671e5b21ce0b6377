"""A file that kills its decoder, which here is a stand-in for the OpenCV module."""

import functools
import http.client
import resource
import shutil
import subprocess

import pytest
import samples
from harness import BINARY, ENDLESS, until

# It waits for the file `go`, so that a test can first have its jobs accepted.
MODULE = """
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
int descend(volatile char* above) {
  volatile char frame[1000] = {*above};
  return descend(frame) + frame[1];
}
extern "C" int pixstat_opencv_decode() {
  char name[] = "decoding-XXXXXX";
  close(mkstemp(name));
  while (access("go", F_OK) != 0) usleep(1000);
  char top = 0;
  if (access("kill", F_OK) == 0) raise(SIGKILL);
  return access("overflow", F_OK) == 0 ? descend(&top) : raise(SIGSEGV);
}
"""


@pytest.fixture(scope="module")
def crashing_binary(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crashing")
    command = ["g++", "-w", "-shared", "-fPIC", "-x", "c++", "-", "-o", folder / "pixstat-opencv.so"]
    subprocess.run(command, input=MODULE.encode(), check=True)
    return shutil.copy(BINARY, folder)


@pytest.fixture
def serve(site, crashing_binary):
    site.binary = crashing_binary
    samples.write(site.data, {"good.png": samples.noise(1), "poison.bmp": samples.noise(2, "BMP")})
    return functools.partial(site.serve, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CORE, (0, 0)))


def decoding(site):
    """How often the module has been entered."""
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
    server.get(guilty + "/result").expect(422, "poison.bmp")
    assert "ended" not in server.job(innocent)
    assert server.stats("data", exclude="poison.bmp") == site.scan("data", exclude="poison.bmp")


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
        server.submit("data/poison.bmp", nodata=nodata)
    server.await_scans(6)
    until(lambda: decoding(site) >= 2)
    server.get("/v1/health").expect(200)
    server.stop()
    assert decoding(site) == 2


def test_a_missing_module_does_not_give_the_programs_place_away(site):
    site.binary = shutil.copy(BINARY, site.folder)
    samples.write(site.data, {"image.bmp": samples.noise(2, "BMP")})
    site.serve().get("/v1/stats", dataset="data").expect(422, "pixstat-opencv.so")
