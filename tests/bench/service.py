"""The server's and the cache's rows. Everything listens on loopback."""

import contextlib
import http.client
import json
import os
import re
import shutil
import socket
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from race import ROUNDS

Value = TypeVar("Value")

SETTLING_SECONDS = 2.1
LOAD_SECONDS = 3
UPLOAD_BYTES = 2_000_000_000
NGINX = """
daemon off; worker_processes auto; pid nginx.pid;
events {{}}
http {{
  access_log access.log; keepalive_requests 1000000; open_file_cache max=10;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  server {{ listen 127.0.0.1:{port}; root .; }}
}}
"""


def timed(work: Callable[[], Value]) -> tuple[float, Value]:
    start = time.perf_counter()
    value = work()
    return time.perf_counter() - start, value


def until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            raise SystemExit("waited a minute in vain")
        time.sleep(0.002)


@contextlib.contextmanager
def running(*command: object, **popen: Any) -> Iterator["subprocess.Popen[bytes]"]:
    with subprocess.Popen(list(map(str, command)), **popen) as process:
        try:
            yield process
        finally:
            process.terminate()


class Server:
    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdout
        self.process = process
        self.url = process.stdout.readline().decode().split()[-1]
        self.connection = http.client.HTTPConnection(self.url.removeprefix("http://"), timeout=600)

    def ask(self, method: str, target: str, body: str | Iterator[bytes] | None = None) -> bytes:
        self.connection.request(method, target, body)
        response = self.connection.getresponse()
        if response.status >= 300:
            raise SystemExit(f"{method} {target}: {response.read().decode()}")
        return response.read()

    def submit(self, sources: list[str], **options: object) -> str:
        job = json.loads(self.ask("POST", "/v1/jobs", json.dumps({"sources": sources, "options": options})))
        return f"/v1/jobs/{job['id']}"

    def load(self, dataset: str, first_nodata: int = 0) -> list[str]:
        """Fills every core, with jobs whose options the cache has not met."""
        jobs = [self.submit([dataset], nodata=first_nodata + number) for number in range(4)]
        until(lambda: all(json.loads(self.ask("GET", job))["progress"]["images"] for job in jobs))
        return jobs

    def is_idle(self) -> bool:
        return b"\npixstat_scans_running 0\n" in self.ask("GET", "/metrics")

    def peak_mb(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6


def requests_a_second(url: str) -> float:
    report = subprocess.check_output(["wrk", "-t1", "-c64", f"-d{LOAD_SECONDS}s", url], text=True)
    if "Non-2xx" in report or "Socket errors" in report:
        raise SystemExit(report)
    return float(re.findall(r"Requests/sec:\s*(\S+)", report)[0])


def show(what: str, figure: str, goal: str = "") -> None:
    print(f"| {what} | {figure} | {goal} |", flush=True)


class Service:
    def __init__(self, binary: Path, folder: Path, archive: Path, scratch: Path) -> None:
        self.binary, self.folder, self.archive, self.scratch = binary, folder, archive, scratch

    def scan(self, *arguments: object) -> bytes:
        command = [self.binary, "--json", "--quiet", *arguments]
        return subprocess.check_output(list(map(str, command)), cwd=self.folder.parent)

    @contextlib.contextmanager
    def server(self) -> Iterator[Server]:
        """With an empty cache."""
        with tempfile.TemporaryDirectory(dir=self.scratch) as state, open(f"{state}/log", "wb") as log:
            flags = ["--root", self.folder, "--state", state, "--listen", "127.0.0.1:0"]
            with running(self.binary, "serve", *flags, stdout=subprocess.PIPE, stderr=log) as process:
                yield Server(process)

    @contextlib.contextmanager
    def nginx(self, content: bytes) -> Iterator[str]:
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]

        def listens() -> bool:
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        with tempfile.TemporaryDirectory() as folder:
            os.chmod(folder, 0o755)  # Under root, its workers are nobody.
            Path(folder, "result.json").write_bytes(content)
            Path(folder, "nginx.conf").write_text(NGINX.format(port=port))
            with running(shutil.which("nginx") or "/usr/sbin/nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"):
                until(listens)
                yield f"http://127.0.0.1:{port}/result.json"

    def rescan(self) -> None:
        files = sorted(file for file in self.folder.rglob("*") if file.is_file())
        grown, cache = self.scratch / "grown", self.scratch / "cache"
        grown.mkdir()
        (grown / "old").symlink_to(self.folder)
        self.scan(grown, "--cache", cache)
        fresh_s, again_s = [], []
        for _ in range(ROUNDS):
            for number, file in enumerate(files[::100]):
                shutil.copyfile(file, grown / f"{number}{file.suffix}")
            time.sleep(SETTLING_SECONDS)  # So that they are also stored.
            fresh, again = timed(lambda: self.scan(grown)), timed(lambda: self.scan(grown, "--cache", cache))
            if fresh[1] != again[1]:
                raise SystemExit("the cache changed the document")
            fresh_s.append(fresh[0])
            again_s.append(again[0])
        slow, fast = statistics.median(fresh_s), statistics.median(again_s)
        show("a rescan with 1% new files", f"{slow / fast:.0f}× a fresh scan: {fast:.3f} s, {slow:.2f} s", "20×")

    def overhead(self) -> None:
        here_s, there_s = [], []
        for _ in range(ROUNDS):
            here = timed(lambda: self.scan(self.folder.name))
            with self.server() as server:
                there = timed(lambda: self.scan(self.folder.name, "--server", server.url))
            if here[1] != there[1]:
                raise SystemExit("the server gives another document")
            here_s.append(here[0])
            there_s.append(there[0])
        local, served = statistics.median(here_s), statistics.median(there_s)
        show("a first scan with `--server`", f"{served / local:.2f}× a local one's time: {served:.2f} s", "1.05×")

    def results(self) -> None:
        with self.server() as server:
            job = server.submit([self.folder.name])
            server.ask("GET", job + "/events")
            with self.nginx(server.ask("GET", job + "/result")) as peer:
                rates = [[requests_a_second(url) for url in (f"{server.url}{job}/result", peer)] for _ in range(ROUNDS)]
        ours, theirs = (statistics.median(pair[side] for pair in rates) for side in (0, 1))
        show("a result, 64 connections", f"{ours / theirs:.2f}× nginx: {ours:,.0f} and {theirs:,.0f} a second", "0.33×")

    def under_load(self) -> None:
        with self.server() as server:
            jobs = server.load(self.folder.name)
            health_s: list[float] = []
            end = time.monotonic() + LOAD_SECONDS
            while time.monotonic() < end and not server.is_idle():
                server.connection.close()  # A probe comes on a new connection.
                health_s.append(timed(lambda: server.ask("GET", "/v1/health"))[0])
                time.sleep(0.002)
            p99_s = statistics.quantiles(health_s, n=100)[98]
            show("`/v1/health` while scans fill every core, p99", f"{p99_s * 1000:.1f} ms", "50 ms")
            for job in jobs:
                server.ask("DELETE", job)
            until(server.is_idle)

            jobs = server.load(self.folder.name, 10)
            cancel_s = timed(lambda: [server.ask("DELETE", job) for job in jobs])[0]
            cancel_s += timed(lambda: until(server.is_idle))[0]
            show("cancelling four jobs, until the workers are free", f"{cancel_s:.3f} s", "1 s")

            server.load(self.folder.name, 20)
            server.process.terminate()
            show("SIGTERM with four jobs running", f"{timed(server.process.wait)[0]:.3f} s", "5 s")

    def upload(self) -> None:
        members = memoryview(self.archive.read_bytes().rstrip(b"\0"))
        times = -(-UPLOAD_BYTES // len(members))

        def body() -> Iterator[bytes]:
            for _ in range(times):
                yield from (bytes(members[at:at + (1 << 20)]) for at in range(0, len(members), 1 << 20))
                yield bytes(-len(members) % 512)
            yield bytes(1024)

        with self.server() as server:
            seconds, document = timed(lambda: server.ask("POST", "/v1/stats", body()))
            peak_mb = server.peak_mb()
        if json.loads(document)["images"]["used"] != times * json.loads(self.scan(self.archive))["images"]["used"]:
            raise SystemExit("the upload lost images")
        size = f"{times * len(members) / 1e9:.1f} GB"
        show(f"the server's peak memory in an upload of {size}", f"{peak_mb:.0f} MB, in {seconds:.0f} s", "150 MB")


def bench_service(binary: Path, folder: Path, archive: Path) -> None:
    """`archive` is a tar of `folder`."""
    os.environ.pop("PIXSTAT_TOKEN", None)
    time.sleep(SETTLING_SECONDS)  # The dataset may just have been made.
    print(f"\n| {folder.name} | measured | goal |\n|---|---|--:|")
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        service = Service(binary, folder, archive, Path(scratch))
        for rows in (service.rescan, service.overhead, service.results, service.under_load, service.upload):
            rows()
