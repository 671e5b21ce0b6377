"""Lookups among many saved versions, against the same among ten."""

import contextlib
import json
import random
import sqlite3
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from service import Server, running, show, timed

FEW, MANY = 10, 100_000
REQUESTS = 500
# Copies of version 1, each with a fingerprint of its own. Saving so many one by one would take minutes.
FILL = """
CREATE TEMP TABLE numbers AS
  WITH RECURSIVE each(n) AS (VALUES (2) UNION ALL SELECT n + 1 FROM each WHERE n < {count}) SELECT n FROM each;
INSERT INTO versions SELECT n, name, n, saved_ms, identity, numbers FROM numbers, versions WHERE id = 1;
INSERT INTO documents SELECT n, document FROM numbers, documents WHERE id = 1;
INSERT INTO fingerprints SELECT n, printf('xxh3:%032x', n), '{{}}' FROM numbers;
UPDATE datasets SET last_number = {count}, versions = {count};
"""
TARGETS: dict[str, Callable[[int], str]] = {
    "a version": lambda number: f"/v1/results/data/{number}",
    "the latest version": lambda _: "/v1/results/data/latest",
    "a fingerprint": lambda number: f"/v1/results?fingerprint=xxh3:{number:032x}",
    "a page of five versions": lambda number: f"/v1/results/data?limit=5&before={max(number, 6)}",
    "the list of datasets": lambda _: "/v1/results?latest=true",
}


@contextlib.contextmanager
def filled(binary: Path, folder: Path, document: bytes, count: int) -> Iterator[Server]:
    with tempfile.TemporaryDirectory(dir=folder.parent) as state:
        command = [binary, "serve", "--root", folder, "--state", state, "--listen", "127.0.0.1:0"]
        with running(*command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
            server = Server(process)
            server.ask("PUT", "/v1/results/data/1", document.decode())
            with contextlib.closing(sqlite3.connect(f"{state}/jobs.sqlite")) as database:
                database.executescript(FILL.format(count=count))
            yield server


def bench_saved(binary: Path, folder: Path) -> None:
    document = subprocess.check_output([binary, folder, "--json", "--quiet"])
    draw = random.Random(0)
    with filled(binary, folder, document, FEW) as few, filled(binary, folder, document, MANY) as many:
        if len(json.loads(many.ask("GET", "/v1/results"))["results"]) != MANY:
            raise SystemExit("the store lacks versions")

        def seconds(server: Server, target: str) -> float:
            return timed(lambda: server.ask("GET", target))[0]

        for what, target in TARGETS.items():
            pairs = [(seconds(few, target(draw.randint(2, FEW))), seconds(many, target(draw.randint(2, MANY))))
                     for _ in range(REQUESTS)]
            among_few, among_many = (statistics.median(times) for times in zip(*pairs))
            show(f"{what}, among {MANY:,}", f"{among_many / among_few:.2f}× the time among {FEW}: "
                 f"{among_many * 1000:.2f} ms", "1×")
