"""The real binary as a server, as its client, and as the local scan that both are held against."""

import contextlib
import functools
import http.client
import json
import os
import re
import resource
import select
import signal
import socket
import sqlite3
import time
from urllib.parse import urlencode, urlsplit

import jsonschema
from processes import open_files_of
from program import PATIENCE, Program, flags_of

ENDLESS = "common/endless.tar.gz"
# Scans that run at once.
PLACES = 8


def until(condition):
    """Polls, and returns the first true value."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return value


def without_state(document):
    """For an uploaded folder: its archives' sums are merged in another order, which moves the state's last bits."""
    return {key: value for key, value in json.loads(document).items() if key != "state"}


def disk_of(size):
    """For preexec_fn: no file grows past `size`, as on a full disk."""

    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    return limit


class Site(Program):
    """A test's folder, with the roots `data` and `common`. A dataset has the same name here as on its server."""

    def __init__(self, folder, common):
        super().__init__(folder)
        self.data, self.state = folder / "data", folder / "state"
        self.processes, self.servers = [], []
        self.data.mkdir()
        (folder / "common").symlink_to(common)

    def spawn(self, *arguments, **settings):
        self.processes.append(process := super().spawn(*arguments, **settings))
        return process

    def run(self, *arguments, **settings):
        result = self.complete(*arguments, **settings)
        result.stderr = result.stderr.decode(errors="replace")
        return result

    def scan(self, *arguments, **options):
        """The document's bytes."""
        result = self.run(*arguments, "--json", *flags_of(options))
        assert result.returncode == 0, result.stderr
        return result.stdout

    def serve(self, *flags, **settings):
        self.servers.append(Server(self, flags, **settings))
        return self.servers[-1].start()

    def sql(self, statement, *values, file="jobs.sqlite"):
        with contextlib.closing(sqlite3.connect(self.state / file)) as database, database:
            return database.execute(statement, values).fetchall()

    def close(self):
        try:
            for server in self.servers:
                if server.is_up:
                    server.stop()
        finally:
            for process in self.processes:
                with contextlib.suppress(BrokenPipeError), process:  # It waits, and closes the pipes.
                    process.kill()


class Response:
    def __init__(self, received):
        self.status, self.headers, self.body = received.status, received.headers, received.read()

    @functools.cached_property
    def json(self):
        return json.loads(self.body)

    def expect(self, status, words=""):
        assert self.status == status and words.encode() in self.body, self.body
        return self


class Description:
    """/openapi.json."""

    def __init__(self, api):
        self.api = api

    def resolved(self, node):
        if "$ref" not in node:
            return node
        return functools.reduce(lambda parent, key: parent[key], node["$ref"].split("/")[1:], self.api)

    def validate(self, value, schema):
        jsonschema.Draft202012Validator(schema | {"components": self.api["components"]}).validate(value)

    def responses(self, method, path):
        for pattern, operations in self.api["paths"].items():
            fits = re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", pattern.replace("{path}", ".*")), path)
            if fits and method in operations:
                return operations[method]["responses"]
        return {"default": {"$ref": "#/components/responses/Problem"}}

    def check(self, method, target, response):
        responses = self.responses("get" if method == "HEAD" else method.lower(), urlsplit(target).path)
        described = self.resolved(responses["default" if response.status >= 400 else str(response.status)])
        for name, header in described.get("headers", {}).items():
            assert name in response.headers or not header.get("required")
        if "content" not in described or method == "HEAD":
            assert not response.body
            return
        kind = response.headers.get_content_type()
        content = described["content"][kind if kind in described["content"] else kind.split("/")[0] + "/*"]
        if "schema" in content:
            self.validate(response.json, content["schema"])
        if response.status >= 400:
            assert response.json["status"] == response.status


class Server:
    """Holds each response against /openapi.json. It must end with exit code 0, so a sanitizer's finding fails."""

    description = None

    def __init__(self, site, flags, token=None, state=True, **popen):
        self.site, self.token, self.popen = site, token, popen
        self.flags = ["--root", "data", "--root", "common", "--threads", 2, *flags]
        self.flags += ["--state", site.state] if state else []
        self.log_file = site.folder / f"server-{len(site.servers)}.log"
        self.port, self.is_up = 0, False

    def start(self):
        """Again on the same port, if it ran before."""
        with self.log_file.open("ab") as log:
            self.process = self.site.spawn(
                "serve", *self.flags, "--listen", f"127.0.0.1:{self.port}", token=self.token, stderr=log, **self.popen
            )
        assert select.select([self.process.stdout], [], [], PATIENCE)[0], self.log
        ready = re.fullmatch(rb"listening on (http://127.0.0.1:(\d+))\n", self.process.stdout.readline())
        assert ready, self.log
        self.url, self.port, self.is_up = ready[1].decode(), int(ready[2]), True
        return self

    def wait(self):
        """Its exit code."""
        self.is_up = False
        return self.process.wait(PATIENCE)

    def stop(self):
        self.process.terminate()
        assert self.wait() == 0, self.log

    def kill(self):
        self.process.kill()
        assert self.wait() == -signal.SIGKILL and "Sanitizer" not in self.log, self.log

    @property
    def log(self):
        return self.log_file.read_text(errors="replace")

    def threads(self):
        return len(os.listdir(f"/proc/{self.process.pid}/task"))

    def descriptors(self):
        return open_files_of(self.process.pid)

    def open(self, method, target, body=None, headers={}):
        """Sends a request. A dict is sent as JSON, an iterator in chunks, and a header that is None not at all."""
        given = {"Authorization": self.token and f"Bearer {self.token}"}
        if isinstance(body, dict):
            body, given["Content-Type"] = json.dumps(body), "application/json"
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        connection.request(method, target, body, {name: value for name, value in (given | headers).items() if value})
        return contextlib.closing(connection)

    def checked(self, method, target, received):
        response = Response(received)
        if Server.description is None:
            with self.open("GET", "/openapi.json") as connection:
                Server.description = Description(Response(connection.getresponse()).expect(200).json)
        Server.description.check(method, target, response)
        assert os.fsencode(self.site.folder.parent) not in response.body
        return response

    def request(self, method, target, body=None, headers={}):
        with self.open(method, target, body, headers) as connection:
            return self.checked(method, target, connection.getresponse())

    def get(self, path, headers={}, **query):
        return self.request("GET", path + ("?" + urlencode(query, doseq=True) if query else ""), None, headers)

    def post(self, path, body, headers={}, **query):
        return self.request("POST", path + ("?" + urlencode(query, doseq=True) if query else ""), body, headers)

    def connect(self, sent=b""):
        connection = socket.create_connection(("127.0.0.1", self.port), PATIENCE)
        connection.sendall(sent)
        return connection

    def begin(self, line, *headers, body=b""):
        """A socket on which just this has been sent."""
        return self.connect("\r\n".join([f"{line} HTTP/1.1", "Host: localhost", *headers, "", ""]).encode() + body)

    def answer(self, connection, method="POST", target="/v1/stats"):
        received = http.client.HTTPResponse(connection)
        received.begin()
        return self.checked(method, target, received)

    def stats(self, *datasets, **options):
        return self.get("/v1/stats", dataset=datasets, **options).expect(200).body

    def submit(self, *sources, **options):
        """The job's route."""
        return self.post("/v1/jobs", {"sources": sources, "options": options}).expect(202).headers["Location"]

    def job(self, route):
        return self.get(route).expect(200).json

    def jobs(self):
        return self.get("/v1/jobs").expect(200).json["jobs"]

    def events(self, route):
        with self.open("GET", route + "/events") as connection:
            stream = connection.getresponse()
            assert (stream.status, stream.headers.get_content_type()) == (200, "text/event-stream")
            deadline = time.monotonic() + PATIENCE
            for line in stream:
                assert time.monotonic() < deadline, "waited in vain"
                if line.startswith(b"data: "):
                    job = json.loads(line[6:])
                    Server.description.validate(job, {"$ref": "#/components/schemas/Job"})
                    yield job

    def ended(self, route):
        until(lambda: "ended" in self.job(route))
        return self.job(route)

    def under_way(self, route, past=0):
        until(lambda: self.job(route)["progress"]["images"] > past)
        return route

    def result(self, route):
        self.ended(route)
        return self.get(route + "/result").expect(200).body

    def cancel(self, route):
        return self.request("DELETE", route).expect(200).json

    def metrics(self):
        lines = self.get("/metrics").expect(200).body.decode().splitlines()
        samples = (line.removeprefix("pixstat_").rsplit(" ", 1) for line in lines if not line.startswith("#"))
        return {name: float(value) for name, value in samples}

    def await_scans(self, running, waiting=0):
        def counts(metrics):
            return metrics["scans_running"], metrics["scans_waiting"]

        until(lambda: counts(self.metrics()) == (running, waiting))
