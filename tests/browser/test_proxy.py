"""The page below a prefix, as behind a reverse proxy."""

import http.server
import json
import threading

import pytest
from saved import save, tick
from shown import check_numbers, id_of

PREFIX = "/tools/pixstat"


@pytest.fixture
def proxy(server):
    """The URL below which it passes GET requests on."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            if not self.path.startswith(PREFIX + "/"):
                return self.send_error(404)
            with server.open("GET", self.path.removeprefix(PREFIX)) as connection:
                response = connection.getresponse()
                self.send_response(response.status)
                self.send_header("Content-Type", response.headers["Content-Type"])
                self.end_headers()
                self.wfile.write(response.read())

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, args=[0.05], daemon=True).start()
        yield f"http://127.0.0.1:{listener.server_port}{PREFIX}/"
        listener.shutdown()


def test_every_request_stays_below_the_prefix(page, server, proxy):
    route = server.submit("common/night", audit=True)
    document = json.loads(server.result(route))
    page.open(f"{proxy}#/job?id={id_of(route)}")
    check_numbers(page, document)
    assert all(page.thumbnails())
    page.click("New scan")
    page.find(".entries button", "common")
    assert all(url.startswith((proxy, "blob:")) for url in page.requests())


def test_saved_datasets_stay_below_the_prefix(page, server, proxy):
    for source in ["common/photos", "common/night"]:
        save(server, "pets", source)
    page.open(f"{proxy}#/datasets").click("pets")
    assert page.copied("Copy URL") == f"{proxy}v1/results/pets/2"
    tick(page, "pets@1", "pets@2")
    page.click("Compare")
    page.click("pets@2", "[role=group] a")
    check_numbers(page, server.get("/v1/results/pets/2").json)
    assert all(url.startswith((proxy, "blob:")) for url in page.requests())
