"""The page on a root in S3, for which a mock on loopback stands."""

import csv
import http.server
import json
import threading
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest
import samples
from shown import check_numbers

OBJECTS = {f"sets/{name}": content for name, content in samples.images().items()}


def listing(prefix, delimiter=None, **_):
    keys = [key for key in sorted(OBJECTS) if key.startswith(prefix)]
    folders = {key[:key.index("/", len(prefix)) + 1] for key in keys if delimiter and "/" in key[len(prefix):]}
    entries = [f"<CommonPrefixes><Prefix>{folder}</Prefix></CommonPrefixes>" for folder in sorted(folders)]
    entries += [f"<Contents><Key>{key}</Key><Size>{len(OBJECTS[key])}</Size></Contents>"
                for key in keys if not key.startswith(tuple(folders))]
    return f"<ListBucketResult>{''.join(entries)}</ListBucketResult>".encode()


@pytest.fixture
def bucket(monkeypatch):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            url = urlsplit(self.path)
            body = listing(**dict(parse_qsl(url.query))) if url.query else OBJECTS[unquote(url.path).split("/", 2)[2]]
            self.send_response_only(200)
            self.end_headers()
            self.wfile.write(body)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as store:
        threading.Thread(target=store.serve_forever, args=[0.05], daemon=True).start()
        monkeypatch.setenv("AWS_ENDPOINT_URL_S3", f"http://127.0.0.1:{store.server_port}")
        for name, value in {"AWS_ACCESS_KEY_ID": "key", "AWS_SECRET_ACCESS_KEY": "secret", "no_proxy": "*"}.items():
            monkeypatch.setenv(name, value)
        yield "s3://bucket/sets"
        store.shutdown()


def test_a_prefix_is_opened_and_scanned(page, site, bucket):
    samples.write(site.data, samples.images())
    page.open(site.serve("--root", f"lake={bucket}").url)
    page.click("lake", ".entries button")
    page.find(".entries button", "b")
    page.click("a", ".entries button")
    page.find("#found", "3 images")
    page.click("Scan lake/a")
    check_numbers(page, json.loads(site.scan("data/a")))
    assert all(page.thumbnails())


def test_a_roots_result_is_saved_and_downloaded(page, site, bucket):
    samples.write(site.data, samples.images())
    server = site.serve("--root", f"lake={bucket}")
    page.open(f"{server.url}/#/?path=lake").enter("save", "lake")
    page.click("Scan lake")
    check_numbers(page, json.loads(site.scan("data")))
    assert [row[0] for row in page.rows("#groups")] == ["a", "b"]
    manifest = page.downloaded("Download manifest", site.folder / "downloads/lake-manifest.csv").decode()
    assert [row["path"] for row in csv.DictReader(manifest.splitlines())] == sorted(samples.images())
    page.find("#saved", "lake, version 1")
