"""Each limit refuses, with its own status, and the server goes on."""

import json

import samples
from harness import ENDLESS, PLACES, until

JSON = {"Content-Type": "application/json"}


def test_headers(server):
    server.get("/v1/health", {"X-Filler": "x" * 15_000}).expect(200)
    server.get("/v1/health", {"X-Filler": "x" * 17_000}).expect(431)


def test_json(server):
    def padded(size):
        return b'{"sources": ["common/mixed"]}'.ljust(size)

    for route, status in (("/v1/stats", 200), ("/v1/jobs", 202)):
        server.post(route, padded(1 << 20), JSON).expect(status)
        server.post(route, padded((1 << 20) + 1), JSON).expect(413)
        server.post(route, iter([padded(1 << 20), b" "])).expect(413)
        server.post(route, "[" * 100_000, JSON).expect(400)
        server.post(route, "[" * 40 + "]" * 40, JSON).expect(400, "32")
        server.post(route, json.dumps(dict.fromkeys(range(10_001))), JSON).expect(400, "10,000")


def test_uploads(site):
    archive = samples.tar(samples.images())
    server = site.serve("--max-upload", len(archive))
    server.post("/v1/stats", archive).expect(200)
    with server.begin("POST /v1/stats", f"Content-Length: {len(archive) + 1}") as sent:
        server.answer(sent).expect(413)
    server.post("/v1/stats", iter([samples.tar(samples.images(7))])).expect(413)
    server.await_scans(0)


def test_a_short_upload_in_chunks(site):
    site.serve("--max-upload", 10).post("/v1/stats", iter([samples.flat(1, 2)])).expect(413)


def test_queue(site):
    server = site.serve("--max-queue", 1)
    routes = [server.submit(ENDLESS, scale=scale) for scale in range(1, PLACES + 2)]
    refusals = [server.post("/v1/jobs", {"sources": ["common/mixed"]}), server.get("/v1/stats", dataset="common/mixed"),
                server.post("/v1/stats", samples.noise(1))]
    for refusal in refusals:
        assert int(refusal.expect(429).headers["Retry-After"]) > 0
    assert len(server.jobs()) == len(routes)
    server.cancel(routes[0]), server.cancel(routes[1])
    server.await_scans(PLACES - 1)
    server.stats("common/mixed")


def test_connections(site, server):
    server.get("/v1/health")  # /openapi.json is fetched while there is room.
    small = site.serve("--max-connections", 2, state=False)
    with small.connect(), small.connect():
        assert "Retry-After" in small.get("/v1/health").expect(503).headers
    until(lambda: small.get("/v1/health").status == 200)


def test_idle_and_slow_clients(site):
    server = site.serve("--timeout", 1)
    waiting = server.begin(f"GET /v1/stats?dataset={ENDLESS}")
    idle = server.connect()
    slow = [server.connect(b"POST /v1/stats HTTP/1.1\r\n"), server.begin("POST /v1/stats", "Content-Length: 9"),
            server.begin("POST /v1/stats", "Content-Length: 9999", body=bytes(600))]
    for client in slow:
        server.answer(client).expect(408)
    assert idle.recv(1) == b""
    server.await_scans(1)  # To wait for a scan is not to be idle.
    for client in (waiting, idle, *slow):
        client.close()


def test_a_client_that_does_not_read(site):
    server = site.serve("--timeout", 1)

    def sockets():
        return {target for target in server.descriptors() if target.startswith("socket:")}

    before = sockets()
    with server.connect(b"GET /openapi.json HTTP/1.1\r\nHost: localhost\r\n\r\n" * 1000) as client:
        assert client.recv(1)
        until(lambda: sockets() == before)


def test_what_is_no_http(server):
    for sent in (b"\x16\x03\x01\x02\x00\r\n\r\n", b"GET /%zz HTTP/1.1\r\n\r\n"):
        with server.connect(sent) as client:
            server.answer(client).expect(400)
    with server.begin("POST /v1/stats", "Transfer-Encoding: gzip") as client:
        server.answer(client).expect(501)


def test_only_http_1_0_may_lack_a_host(server):
    for rest, status in ((b"1.0", 200), (b"1.1", 400), (b"1.1\r\nHost: localhost\r\nHost: localhost", 400)):
        with server.connect(b"GET /v1/health HTTP/" + rest + b"\r\n\r\n") as client:
            server.answer(client, "GET", "/v1/health").expect(status)


def test_a_limit_out_of_range_is_a_usage_error(site):
    for flag in ("--max-queue", "--max-connections", "--max-upload", "--timeout"):
        assert site.run("serve", "--root", "data", "--listen", "127.0.0.1:0", flag, 0).returncode == 2
