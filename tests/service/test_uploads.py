"""A body that is scanned while it arrives."""

import gzip
import io
import json
import select
import socket
import struct
import zipfile

import numpy as np
import pytest
import samples
from harness import until, without_state

ARCHIVE = samples.tar(samples.mixed())


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def array():
    file = io.BytesIO()
    np.save(file, np.arange(2 * 8 * 8 * 3, dtype=np.uint16).reshape(2, 8, 8, 3))
    return file.getvalue()


def local(site, name, content, **options):
    (site.folder / name).write_bytes(content)
    return site.scan(name, **options)


BODIES = {
    "all.tar": ARCHIVE, "all.tar.gz": gzip.compress(ARCHIVE), "all.zip": zipped(samples.mixed()), "all.npy": array(),
    "one.png": samples.noise(1), "one.jpg": samples.noise(1, "JPEG", 500), "tiny.png": samples.flat(1, 1),
    "brace.tar": samples.tar({"{a}.png": samples.noise(1)}),
}


@pytest.mark.parametrize("name", BODIES)
def test_a_body_gives_what_its_file_does_whole_or_in_chunks(site, server, name):
    body = BODIES[name]
    expected = local(site, name, body, nodata=7)
    for sent in (body, (body[at:at + 333] for at in range(0, len(body), 333))):
        assert server.post("/v1/stats", sent, name=name, nodata=7).expect(200).body == expected
    assert site.scan(name, nodata=7, server=server.url, upload=True) == expected


def test_expect_is_answered_before_the_body(site, server):
    with server.begin("POST /v1/stats?name=all.tar", f"Content-Length: {len(ARCHIVE)}", "Expect: 100-continue") as sent:
        assert sent.recv(25) == b"HTTP/1.1 100 Continue\r\n\r\n"
        sent.sendall(ARCHIVE)
        assert server.answer(sent).body == local(site, "all.tar", ARCHIVE)


@pytest.mark.parametrize("query, header, status", [
    ("?colour=gray", "X: y", 400), ("?dataset=data", "X: y", 400),
    ("", "Content-Type: multipart/form-data; boundary=x", 415), ("", "Origin: http://example.org", 403),
])
def test_a_refusal_comes_before_the_body_is_asked_for(server, query, header, status):
    with server.begin("POST /v1/stats" + query, "Content-Length: 1000000", "Expect: 100-continue", header) as sent:
        assert sent.recv(12) == b"HTTP/1.1 %d" % status


def test_images_are_counted_before_the_body_ends(server):
    start = samples.member("1.png", samples.noise(1, side=300)) * 20
    with server.begin("POST /v1/stats", f"Content-Length: {len(start) + 1024}", body=start) as sent:
        until(lambda: server.metrics()["images_total"] > 0)
        sent.sendall(bytes(1024))
        assert server.answer(sent).expect(200).json["images"]["used"] == 20


@pytest.mark.parametrize("sent_bytes, running", [(600, 0), (3 << 20, 12)])
def test_stalled_uploads_hold_no_slot_and_can_go_on(site, sent_bytes, running):
    server = site.serve("--max-queue", 20, "--timeout", 300)
    body = samples.tar({"a.png": samples.noise(1), "filler.txt": bytes(4 << 20)})
    length = f"Content-Length: {len(body)}"
    stalled = [server.begin("POST /v1/stats", length, body=body[:sent_bytes]) for _ in range(12)]
    server.await_scans(running, 12 - running)
    server.post("/v1/stats", ARCHIVE).expect(200)
    for client in stalled:
        with client:
            client.sendall(body[sent_bytes:])
            assert server.answer(client).expect(200).json["images"]["used"] == 1


def test_an_upload_that_waits_holds_its_client_back(server):
    slow = samples.endless()
    busy = [server.begin("POST /v1/stats", f"Content-Length: {len(slow)}", body=slow[:3 << 19]) for _ in range(4)]
    server.await_scans(4)
    piece, size = samples.member("skipped.txt", bytes((1 << 20) - 512)), 1 << 30
    with server.begin("POST /v1/stats", f"Content-Length: {size}") as waiting:
        sent = 0
        while sent < size // 4 and select.select([], [waiting], [], 0.3)[1]:
            sent += waiting.send(piece[sent % len(piece):])
        assert sent < size // 4
        server.stats("common/mixed")  # Uploads leave slots for other scans.
    for client in busy:
        # A reset, since the end of a plain close would wait behind the unread body.
        client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        client.close()
    server.await_scans(0)


def test_what_is_cut_or_no_image_has_no_result(server):
    for body in (ARCHIVE[:3000], gzip.compress(ARCHIVE)[:-3000], samples.noise(1)[:200], b"plain words"):
        server.post("/v1/stats", body).expect(422)
    server.post("/v1/stats", ARCHIVE, strict="true").expect(422, "cut.png")
    server.post("/v1/stats", b"").expect(400)


def test_a_body_that_breaks_off_between_members_has_no_result(server):
    start = samples.member("1.png", samples.noise(1))
    chunks = b"%x\r\n%s\r\nno chunk\r\n" % (len(start), start)
    with server.begin("POST /v1/stats", "Transfer-Encoding: chunked", body=chunks) as sent:
        server.answer(sent).expect(400)
    server.await_scans(0)


@pytest.mark.parametrize("options", [{}, {"exclude": ["a/*", "*/b/y.png"]}, {"include": "*.png", "color": "gray"}])
def test_a_folder_gives_the_local_document(site, server, options):
    odd = {"deep/" * 30 + "ü &.png": samples.noise(1), "\udcff.png": samples.noise(2), "bare": samples.noise(3),
           ".hidden/1.png": samples.noise(4), "empty.png": b"", "words.jpg": b"words " * 999, "labels.npy": array(),
           "more.zip": zipped({"a/z.png": samples.noise(5), "y.png": samples.noise(6)})}
    samples.write(site.data, samples.mixed() | odd)
    (site.data / "link.png").symlink_to("a/0.png")
    uploaded = site.scan("data", server=server.url, upload=True, **options)
    assert without_state(uploaded) == without_state(site.scan("data", **options))
    assert site.scan("data/a", server=server.url, upload=True, **options) == site.scan("data/a", **options)


def test_a_folders_unreadable_file_is_named(site, server):
    samples.write(site.data, samples.images())
    (site.data / "dangling.png").symlink_to("nowhere")
    problems = json.loads(site.scan("data", server=server.url, upload=True))["problems"]
    assert [(problem["path"], problem["kind"]) for problem in problems] == [("dangling.png", "unreadable")]


def test_the_client_tells_why_its_upload_was_refused(site):
    server = site.serve("--max-upload", 100_000)
    samples.write(site.data, {f"{number}.png": samples.noise(1, side=500) for number in range(20)})
    result = site.run("data", "--server", server.url, "--upload")
    assert (result.returncode, result.stdout) == (1, b"") and "100,000 bytes" in result.stderr


@pytest.mark.parametrize("options", [{}, {"include": "*.tif"}])
def test_an_uploaded_folder_brings_its_sidecars(site, server, options):
    samples.write(site.data, samples.tiffs_with_sidecars())
    here = json.loads(site.scan("data", **options))
    there = json.loads(site.scan("data", **options, server=server.url, upload=True))
    assert (there["count"], there["images"], there["warnings"]) == ([8 + 16 + 15], here["images"], here["warnings"])


def test_a_zarr_store_is_sent_in_an_upload_and_stays_inside_the_roots(site, server, tmp_path_factory):
    array = {"zarr_format": 2, "shape": [1, 1, 3], "chunks": [1, 1, 3], "dtype": "|u1", "order": "C"}
    files = {f"{number}.png": samples.noise(number) for number in range(2)}
    samples.write(site.data, files | {"x/.zarray": json.dumps(array | {"compressor": None}).encode()})
    outside = tmp_path_factory.mktemp("outside") / "chunk"
    outside.write_bytes(b"abc")
    (site.data / "x/0.0.0").symlink_to(outside)
    uploaded = site.run("data", "--json", "--server", server.url, "--upload")
    assert json.loads(uploaded.stdout)["count"] == json.loads(site.scan("data"))["count"]
    assert json.loads(uploaded.stdout)["images"]["used"] == 3
    server.get("/v1/stats", dataset="data/x").expect(403, "points outside the server's roots")
