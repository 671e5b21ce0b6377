"""Saved results across kills, a full disk and a backup."""

import contextlib
import http.client
import itertools
import random
import sqlite3
import threading
import time

import samples
from harness import disk_of
from program import SANITIZED

# A sanitized server takes too long to start.
KILLS = 10 if SANITIZED else 200


@contextlib.contextmanager
def saving(server, documents, acknowledged):
    """Saves them in turn, until the block ends or the server does. Each that is acknowledged goes into the dict."""
    done, failures = threading.Event(), []

    def save():
        with contextlib.suppress(OSError, http.client.HTTPException):
            while not done.is_set():
                with server.open("POST", "/v1/results/pets", document := next(documents)) as connection:
                    response = connection.getresponse()
                    if response.status not in (200, 201):
                        failures.append(response.read())
                    acknowledged[response.headers["Location"]] = document

    (thread := threading.Thread(target=save)).start()
    try:
        yield
    finally:
        done.set()
        thread.join()
    assert not failures


def documents_of(site):
    samples.write(site.data, samples.images())
    return itertools.cycle([site.scan(source) for source in ("data", "data/a", "data/b")])


def assert_has(server, acknowledged):
    assert acknowledged
    for route, document in acknowledged.items():
        with server.open("GET", route) as connection:
            assert connection.getresponse().read() == document, route


def test_kills_lose_no_acknowledged_save(site, server):
    documents, acknowledged, pauses = documents_of(site), {}, random.Random(0)
    for _ in range(KILLS):
        with saving(server, documents, acknowledged):
            time.sleep(pauses.uniform(0, 0.3 if SANITIZED else 0.03))
            server.kill()
        server.start()
    assert_has(server, acknowledged)
    assert site.sql("PRAGMA integrity_check") == [("ok",)]
    [(versions, last)] = site.sql("SELECT versions, last_number FROM datasets")
    assert site.sql("SELECT count(*) FROM versions JOIN documents USING (id)") == [(versions,)] == [(last,)]


def test_a_save_that_cannot_be_stored_is_not_acknowledged(site, server):
    document = next(documents_of(site)) + b" " * 100_000
    server.stop()
    full = site.serve(preexec_fn=disk_of((site.state / "jobs.sqlite").stat().st_size))
    full.request("PUT", "/v1/results/pets/1", document).expect(500)
    assert full.get("/v1/results").json["results"] == []


def test_a_backup_is_whole_although_saving_goes_on(site, server):
    documents, before, meanwhile = documents_of(site), {}, {}
    for number in range(3):  # Several steps of the copy.
        before[f"/v1/results/large/{number}"] = next(documents) + b" " * 5_000_000
    for route, document in before.items():
        server.request("PUT", route, document).expect(201)
    server.request("PUT", "/v1/watches/cars", {"sources": ["data"]}).expect(201)
    watch = server.post("/v1/watches/cars/check", None).json
    with saving(server, documents, meanwhile):
        while len(meanwhile) < 5:
            before |= meanwhile.copy()
            backup = server.get("/v1/backup").expect(200).body
    server.stop()
    assert not list(site.state.glob("*backup*"))

    site.state = samples.write(site.folder / "restored", {"jobs.sqlite": backup})
    with contextlib.closing(sqlite3.connect(site.state / "jobs.sqlite")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    restored = site.serve()
    assert_has(restored, before)
    assert restored.get("/v1/watches/cars").json["baseline"] == watch["baseline"] == "cars@1"
