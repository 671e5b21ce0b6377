"""Jobs, and how scans share the queue."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import samples
from harness import ENDLESS, PLACES, until, without_state

MIXED = "common/mixed"


def test_a_job_gives_the_local_document(site, server):
    accepted = server.post("/v1/jobs", {"sources": [MIXED], "options": {"exclude": ["a/*"]}}).expect(202)
    route = accepted.headers["Location"]
    assert route == "/v1/jobs/" + accepted.json["id"]
    expected = site.scan(MIXED, exclude="a/*")
    assert server.result(route) == expected
    job = server.job(route)
    assert (job["status"], job["sources"], job["options"]) == ("done", [MIXED], {"exclude": ["a/*"]})
    assert job["progress"]["images"] == json.loads(expected)["images"]["used"]
    assert server.cancel(route) == job
    assert list(server.events(route)) == [job]


def test_jobs_are_listed_newest_first(server):
    routes = [server.submit(MIXED, scale=scale) for scale in range(1, 5)]
    assert ["/v1/jobs/" + job["id"] for job in server.jobs()] == routes[::-1]


def test_a_failed_job_gives_its_error(server):
    route = server.submit(MIXED, strict=True)
    job = server.ended(route)
    assert job["status"] == "failed"
    assert server.get(route + "/result").expect(422, "cut.png").json == job["error"]


def test_what_cannot_run_is_no_job(server):
    server.post("/v1/jobs", {"sources": [MIXED, "data/missing"]}).expect(404, "data/missing")
    server.post("/v1/jobs", {"sources": []}).expect(400)
    server.post("/v1/jobs", {"sources": [MIXED]}, scale=2).expect(400)
    assert server.jobs() == []
    for end in ("", "/events", "/result"):
        server.get("/v1/jobs/none" + end).expect(404)
    server.request("DELETE", "/v1/jobs/none").expect(404)


def test_events_show_progress_and_end_with_the_job(site, server):
    route = server.submit(ENDLESS)
    events = server.events(route)
    first = next(job["progress"] for job in events if job["progress"]["total_bytes"])
    assert first["total_bytes"] == (site.folder / ENDLESS).stat().st_size
    assert next(job for job in events if job["progress"]["images"] > first["images"])["status"] == "running"
    server.cancel(route)
    assert list(events)[-1]["status"] == "cancelled"


def test_an_event_source_stops_after_the_last_event(server):
    route = server.submit("common/medium")
    with server.open("GET", route + "/events") as connection:
        *earlier, last = connection.getresponse().read().decode().strip().split("\n\n")
    fields = dict(line.split(": ", 1) for line in last.splitlines())
    assert '"ended"' in fields["data"] and not any("\nid:" in event for event in earlier)
    again = server.get(route + "/events", {"Last-Event-ID": fields["id"]}).expect(204)
    assert "Content-Length" not in again.headers


def test_cancelling_ends_the_scan_and_gives_no_result(server):
    route = server.under_way(server.submit(MIXED, ENDLESS))
    server.get(route + "/result").expect(409, "running")
    assert server.cancel(route)["status"] == "cancelled"
    server.await_scans(0)
    server.get(route + "/result").expect(409, "cancelled")


def test_identical_requests_share_a_scan_until_the_last_leaves(server):
    first, second = server.submit(ENDLESS, scale=2, color="rgb"), server.submit(ENDLESS, color="rgb", scale="2.0")
    with server.open("GET", f"/v1/stats?dataset={ENDLESS}&scale=2&color=rgb"):
        server.cancel(server.under_way(first))
        images = server.job(second)["progress"]["images"]
        until(lambda: server.job(second)["progress"]["images"] > images + 10)
        assert server.metrics()["scans_started_total"] == 1
        server.cancel(second)
        images = server.metrics()["images_total"]
        until(lambda: server.metrics()["images_total"] > images + 10)
    server.await_scans(0)
    assert server.metrics()["scans_started_total"] == 1


def test_the_sharer_that_stays_gets_the_whole_result(site, server):
    leaving, staying = (server.submit(*["common/medium"] * 5) for _ in range(2))
    server.cancel(leaving)
    assert server.result(staying) == site.scan(*["common/medium"] * 5)


def test_a_small_job_passes_large_ones(site, server):
    large = [server.submit(ENDLESS, scale=scale) for scale in range(1, PLACES + 2)]
    assert server.result(server.submit(MIXED)) == site.scan(MIXED)
    server.await_scans(PLACES, 1)
    assert {server.job(route)["status"] for route in large} == {"queued", "running"}


def test_a_small_job_does_not_wait_for_every_large_one_to_be_tried(server):
    large = [server.submit(ENDLESS, scale=scale) for scale in range(1, 3 * PLACES)]
    server.stats(MIXED)
    assert server.metrics()["scans_started_total"] < len(large)


def test_a_scan_that_made_way_is_counted_once(site, server):
    for scale in range(1, PLACES):
        server.under_way(server.submit(ENDLESS, scale=scale))
    samples.write(site.data, samples.images())
    (site.data / "z.tar.gz").symlink_to(site.folder / ENDLESS)
    last = server.under_way(server.submit("data"), past=len(samples.images()))
    (site.data / "z.tar.gz").unlink()  # So its second run ends.
    server.stats(MIXED)
    assert server.result(last) == site.scan("data")
    assert server.job(last)["progress"]["images"] == len(samples.images())


def test_fifty_clients_each_get_their_own_document(site, settled, server):
    choices = [{}, {"color": "gray"}, {"scale": 2}, {"nodata": 7}, {"exclude": ["a/*"]}, {"include": ["*.png"]},
               {"color": "bands", "nodata": 9}]
    expected = [site.scan("data", **options) for options in choices]

    def client(number):
        options = choices[number % len(choices)]
        ways = [
            lambda: server.stats("data", **options),
            lambda: server.post("/v1/stats", {"sources": ["data"], "options": options}).body,
            lambda: server.result(server.submit("data", **options)),
            lambda: site.scan("data", server=server.url, **options),
        ]
        wanted = expected[number % len(choices)]
        if number % 5 < len(ways):
            assert ways[number % 5]() == wanted
        else:
            assert without_state(site.scan("data", server=server.url, upload=True, **options)) == without_state(wanted)

    with ThreadPoolExecutor(50) as pool:
        list(pool.map(client, range(50)))


def test_clients_that_vanish_leave_nothing_behind(site, settled):
    # On more cores, oneTBB would go on adding workers to its pool.
    server = site.serve(preexec_fn=lambda: os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2]))
    route = server.under_way(server.submit(ENDLESS))
    server.cancel(route)
    server.await_scans(0)
    server.stats("data")  # By now the workers and the cache are there.
    threads, descriptors = server.threads(), len(server.descriptors())

    route = server.submit(ENDLESS)
    start = samples.member("1.png", samples.noise(1))
    clients = [server.begin(f"GET {route}/events"), server.connect(b"GET /v1/hea")]
    clients += [server.begin(f"GET /v1/stats?dataset={ENDLESS}&scale={scale}") for scale in (1, 2)]
    clients += [server.begin("POST /v1/stats", "Content-Length: 1000000", body=start) for _ in range(3)]
    clients += [server.begin("POST /v1/stats", "Transfer-Encoding: chunked", body=b"fffff\r\n" + start) for _ in "abc"]
    server.await_scans(1 + 2, 6)  # The uploads wait for more of their bodies.
    for client in clients:
        client.close()
    server.await_scans(1)
    server.cancel(route)
    server.await_scans(0)
    # oneTBB keeps the workers that it added for scans that ran side by side.
    until(lambda: server.threads() <= threads + PLACES and len(server.descriptors()) <= descriptors)
    assert [job["status"] for job in server.jobs()] == ["cancelled"] * 2
