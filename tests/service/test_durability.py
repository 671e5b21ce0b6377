"""What outlasts the server: its store, under kills, signals and other versions."""

import contextlib
import http.client
import json
import random
import signal
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import samples
from harness import ENDLESS, disk_of

DAY_MS = 86_400_000
SERVE = ("serve", "--root", "data", "--root", "common", "--state", "state", "--listen", "127.0.0.1:0")


def test_a_job_outwaits_a_reader_of_the_store(site, server):
    route = server.under_way(server.submit("common/medium", resize=3000))
    with contextlib.closing(sqlite3.connect(site.state / "jobs.sqlite")) as backup:
        backup.execute("BEGIN")
        backup.execute("SELECT count(*) FROM jobs")
        server.await_scans(0)
        time.sleep(2.5)  # Longer than SQLite waits.
    assert server.ended(route)["status"] == "done"


def unfinished_job(site, server):
    """It runs for as long as the server does, and ends soon after the next start."""
    samples.write(site.data, samples.images())
    (site.data / "z.tar.gz").symlink_to(site.folder / ENDLESS)
    route = server.under_way(server.submit("data"), past=len(samples.images()))
    (site.data / "z.tar.gz").unlink()
    return route


def test_twenty_kills_lose_no_accepted_job(site, server):
    dice = random.Random(5)
    accepted = {}
    survivor = server.submit(ENDLESS)

    def submit(nodata):
        accepted[server.submit("common/medium", nodata=nodata)] = nodata

    def submit_until_killed(values):
        with contextlib.suppress(OSError, http.client.HTTPException):
            for nodata in values:
                submit(nodata)

    with ThreadPoolExecutor(1) as pool:
        for _ in range(20):
            submit(dice.randrange(4, 30))
            more = pool.submit(submit_until_killed, dice.sample(range(4, 30), 2))
            time.sleep(dice.random() ** 2 * 0.2)  # The moment of the kill, which is often within a submission.
            server.kill()
            more.result()
            server.start()
    assert server.cancel(survivor)["status"] == "cancelled"
    expected = {nodata: site.scan("common/medium", nodata=nodata) for nodata in set(accepted.values())}
    for route, nodata in accepted.items():
        assert server.result(route) == expected[nodata]


def test_sigterm_answers_who_waits_and_keeps_the_jobs(site, server):
    route = unfinished_job(site, server)
    waiting = server.begin(f"GET /v1/stats?dataset={ENDLESS}")
    with waiting, server.begin("POST /v1/stats", "Content-Length: 9999", body=bytes(600)), server.connect():
        server.await_scans(2, 1)  # The upload waits for more of its body.
        server.stop()
        with contextlib.suppress(ConnectionError):  # A starved server does not stay to write it.
            assert "Retry-After" in server.answer(waiting, "GET").expect(503).headers
    assert server.start().result(route) == site.scan("data")


def test_sigint_keeps_the_jobs_too(site, server):
    route = unfinished_job(site, server)
    server.process.send_signal(signal.SIGINT)
    assert server.wait() == 130
    assert server.start().result(route) == site.scan("data")


def test_ended_jobs_stay_as_they_were(site, server):
    routes = [server.submit("common/mixed"), server.submit("common/mixed", strict=True), server.submit(ENDLESS)]
    server.cancel(routes[-1])

    def endings():
        return [(server.ended(route)["ended"], server.get(route + "/result").body) for route in routes]

    before = endings()
    server.kill()
    server.start()
    assert endings() == before
    assert server.metrics()["scans_started_total"] == 0


def test_a_start_that_fails_costs_no_job(site, server):
    route = server.submit(ENDLESS)
    server.stop()
    with open("/dev/full", "wb") as full:
        assert site.run(*SERVE, stdout=full).returncode == 1
    assert server.start().job(route)["status"] in ("queued", "running")


def test_a_job_whose_dataset_has_gone_fails(site, server):
    (site.data / "slow.tar.gz").symlink_to(site.folder / ENDLESS)
    route = server.submit("data/slow.tar.gz")
    server.kill()
    (site.data / "slow.tar.gz").unlink()
    assert server.start().ended(route)["error"]["status"] == 404


def test_a_job_that_cannot_be_stored_is_not_accepted(site, server):
    server.stop()
    full = site.serve(preexec_fn=disk_of((site.state / "jobs.sqlite").stat().st_size))
    full.post("/v1/jobs", {"sources": [ENDLESS], "options": {"exclude": ["x" * 200] * 200}}).expect(500, "store")
    assert full.jobs() == []
    full.await_scans(0)


def test_a_newer_store_is_refused_untouched(site):
    site.state.mkdir()
    site.sql("PRAGMA user_version = 1000")
    before = {file: file.read_bytes() for file in site.state.iterdir()}
    result = site.run(*SERVE)
    assert (result.returncode, result.stdout) == (1, b"") and "newer" in result.stderr
    assert {file: file.read_bytes() for file in site.state.iterdir()} == before


def test_a_damaged_store_is_refused_untouched(site):
    samples.write(site.state, {"jobs.sqlite": b"no database" * 100})
    result = site.run(*SERVE)
    assert result.returncode == 1 and "cannot store jobs" in result.stderr
    assert (site.state / "jobs.sqlite").read_bytes() == b"no database" * 100


def test_a_second_server_on_one_state_is_refused(site, server):
    route = server.submit(ENDLESS)
    result = site.run(*SERVE)
    assert result.returncode == 1 and "another server" in result.stderr
    assert server.cancel(route)["status"] == "cancelled"


def test_ended_jobs_expire_after_thirty_days(site, server):
    old, recent = server.submit("common/mixed"), server.submit("common/mixed", scale=2)
    server.ended(old), server.ended(recent)
    unfinished = server.submit(ENDLESS)
    server.stop()
    site.sql("UPDATE jobs SET created_ms = created_ms - ?", 100 * DAY_MS)
    for route, days in ((old, 31), (recent, 29)):
        site.sql("UPDATE jobs SET ended_ms = ended_ms - ? WHERE id = ?", days * DAY_MS, route.split("/")[-1])
    server.start()
    assert [server.get(route).status for route in (old, recent, unfinished)] == [404, 200, 200]


def test_the_last_thousand_ended_jobs_are_kept(site, server):
    first = server.ended(server.submit("common/mixed"))["id"]
    server.stop()
    site.sql(
        "WITH RECURSIVE older(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM older WHERE n < 1010) "
        "INSERT INTO jobs (id, request, status, created_ms, ended_ms) "
        "SELECT n, request, 'cancelled', created_ms, ended_ms - n FROM jobs, older"
    )
    assert {job["id"] for job in server.start().jobs()} == {first, *map(str, range(1, 1000))}


def restore(site, fixture):
    samples.write(site.data, samples.images())
    site.state.mkdir()
    with contextlib.closing(sqlite3.connect(site.state / "jobs.sqlite")) as database:
        database.executescript(Path(__file__).with_name(fixture).read_text())
    site.sql("UPDATE jobs SET ended_ms = ? WHERE ended_ms > 0", int(time.time() * 1000))  # Or they would expire.


def test_a_store_of_version_1_opens_whole(site):
    restore(site, "jobs-1.sql")
    stored = {status: (f"/v1/jobs/{id}", *rest) for status, id, *rest in
              site.sql("SELECT status, id, result, message FROM jobs")}
    server = site.serve()
    assert len(server.jobs()) == len(stored) == 5
    route, document, _ = stored["done"]
    assert server.result(route) == document.encode()
    assert server.job(route)["options"] == {"exclude": ["b/*"]}
    server.get(route + "/result", format="torchvision").expect(200, "Normalize")
    route, _, message = stored["failed"]
    assert server.get(route + "/result").expect(422).json["detail"] == message
    assert server.job(stored["cancelled"][0])["status"] == "cancelled"
    assert server.result(stored["running"][0]) == site.scan("data", color="gray")
    assert server.result(stored["queued"][0]) == site.scan("data", scale=2)


@pytest.mark.parametrize("fixture", ["jobs-1-manifests.sql", "jobs-1-last.sql"])
def test_a_store_of_version_1_keeps_its_manifests_and_globs(site, fixture):
    restore(site, fixture)
    [(done, document), (failed, globs)] = site.sql("SELECT '/v1/jobs/' || id, result FROM jobs ORDER BY status")
    manifests = dict(site.sql("SELECT format, piece FROM manifests"))
    assert len(manifests) == 2 and len(json.loads(globs)) == 3
    for _ in ("migrated", "opened again"):
        server = site.serve()
        assert server.result(done) == document.encode()
        assert {name: server.get(done + "/manifest", format=name).expect(200).body for name in manifests} == manifests
        assert server.job(failed)["error"]["exclude"] == json.loads(globs)
        assert server.post("/v1/results/old", {"job": done.split("/")[-1]}).json["version"] == "1"
        assert server.get("/v1/results/old/1").body == document.encode()
        server.stop()
    assert site.sql("PRAGMA user_version") == [(3,)]
    site.sql("UPDATE jobs SET ended_ms = 1")
    assert site.serve().jobs() == [] and site.sql("SELECT * FROM manifests") == []


def test_a_store_of_version_2_opens_whole(site):
    restore(site, "jobs-2.sql")
    [(done, document), (failed, _)] = site.sql("SELECT '/v1/jobs/' || id, result FROM jobs ORDER BY status")
    [(manifest,)] = site.sql("SELECT piece FROM manifests WHERE format = 'csv'")
    server = site.serve()
    assert server.result(done) == document.encode() and server.get(done + "/manifest").body == manifest
    assert server.job(failed)["error"]["advice"][0]["options"] == {"axes": "NCHW"}


def test_a_store_of_version_3_opens_whole(site):
    """It watched samples.images(), and then found two dark images among them."""
    restore(site, "jobs-3.sql")
    stored = dict(site.sql("SELECT version, document FROM versions JOIN documents USING (id)"))
    samples.write(site.data, {f"a/{seed}.png": samples.noise(seed, top=40) for seed in (10, 11)})
    server = site.serve()
    assert server.jobs()[0]["saved"] == {"name": "pets", "version": "1", "created": True}
    assert {version: server.get(f"/v1/results/pets/{version}").body.decode() for version in "12"} == stored
    fingerprint = json.loads(site.scan("data"))["dataset"]["fingerprint"]
    assert server.get("/v1/results", fingerprint=fingerprint).json["results"] == [{"name": "pets", "version": "2"}]
    watch = server.post("/v1/watches/pets/check", None).json
    assert (watch["version"], watch["baseline"], watch["gates"]) == ("2", "pets@1", {"max_shift": 1})
    assert watch["new"]["files"] == ["a/10.png", "a/11.png"] and watch["status"] == "failed"
