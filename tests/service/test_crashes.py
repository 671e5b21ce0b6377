"""Decoders that crash, hang or are killed in the server itself."""

import functools
import http.client
import resource
import signal

import pytest
import samples
from harness import ENDLESS, until


@pytest.fixture
def serve(site, faults):
    samples.write(site.data, {"good.png": samples.noise(1), "poison.gif": samples.noise(2, "GIF")})
    return functools.partial(site.serve, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CORE, (0, 0)))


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
    server.get(route + "/result").expect(500, "the job was stopped")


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


def test_a_crash_that_names_no_job_fails_none_that_had_company(site, serve):
    server = serve()
    routes = [server.under_way(server.submit(ENDLESS, nodata=nodata)) for nodata in range(2)]
    server.process.send_signal(signal.SIGSEGV)  # The main thread takes it, and works for no scan.
    server.wait()
    server.start()
    assert site.sql("SELECT strikes FROM jobs") == [(20,), (20,)]
    server.await_scans(1, waiting=1)  # They now run one at a time, so that the next crash tells them apart.

    for _ in range(3):
        company = server.under_way(server.submit(ENDLESS, nodata=9))
        server.process.send_signal(signal.SIGSEGV)
        server.wait()
        server.start()
        server.cancel(company)
        until(lambda: any(server.job(route)["status"] == "running" for route in routes))
    assert not any("ended" in server.job(route) for route in routes)
