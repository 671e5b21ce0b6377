"""Roots on the web and on the Hub, which are servers of our own."""

from urllib.parse import urlencode

import pytest
import samples
from hub import Hub
from web import Web

IMAGES = {f"{seed}.png": samples.noise(seed) for seed in range(3)}


@pytest.fixture
def web(site):
    samples.write(site.folder / "web", {"open/a b.tar": samples.tar(IMAGES), "closed/a.tar": samples.tar(IMAGES),
                                        "open/0.png": IMAGES["0.png"], "closed/0.png": IMAGES["0.png"]})
    with Web(site.folder / "web") as own:
        yield own


def thumbnail_of(server, **query):
    return server.get("/v1/thumbnail?" + urlencode(query))


def test_a_root_on_the_web_keeps_its_secrets(site, web):
    server = site.serve("--root", f"far={web.url.replace('//', '//me:SECRET@')}/open/?sig=SECRET")
    found = server.get("/v1/stats", dataset="far/a b.tar").expect(200)
    assert found.json["images"]["used"] == 3
    thumbnail = thumbnail_of(server, dataset="far/a b.tar", path="a b.tar/1.png").expect(200)
    assert all(each.target.endswith("?sig=SECRET") and "authorization" in each.headers for each in web.requests)
    answers = [found, thumbnail, server.get("/v1/stats", dataset="far/b.tar").expect(404),
               server.get("/v1/stats", dataset="far"), server.get("/v1/datasets"), server.get("/v1/datasets/far")]
    server.stop()
    kept = [path.read_bytes() for path in site.state.rglob("*") if path.is_file()]
    for text in [server.log.encode(), *kept, *(each.body for each in answers)]:
        assert b"SECRET" not in text and web.url.encode() not in text


def test_nothing_leads_out_of_a_root_on_the_web(site, web):
    server = site.serve("--root", f"far={web.url}/open")
    moves = {"/open/in.tar": "a%20b.tar", "/open/out.tar": "/closed/a.tar", "/open/up.tar": "%2e%2e/closed/a.tar"}
    web.intercept = lambda asked: asked.route in moves and asked.reply(302, b"", {"Location": moves[asked.route]})
    server.get("/v1/stats", dataset="far/in.tar").expect(200)
    for name in (*(up + "closed/a.tar" for up in ("../", "%2e%2e/", "..\\", "..;/")), "out.tar", "up.tar"):
        server.get("/v1/stats", dataset=f"far/{name}").expect(403)
    for name in ("far/a b.tar?x", "far/@a b.tar", "far/a b.tar#x", f"{web.url}/closed/a.tar"):
        server.get("/v1/stats", dataset=name).expect(404)
    for path in ("closed/0.png", "open/../closed/0.png", "open/%2e%2e/closed/0.png", "open%2F0.png", "opener/0.png"):
        samples.write(site.data, {"l.txt": f"{web.url}/{path}\n".encode()})
        server.get("/v1/stats", list="data/l.txt", fetch="true").expect(403)
        thumbnail_of(server, dataset="data/l.txt", list="data/l.txt", path=f"{web.url}/{path}").expect(403)
    samples.write(site.data, {"l.txt": f"{web.url}/open/0.png\n".encode()})
    assert server.get("/v1/stats", list="data/l.txt").expect(422).json["advice"][0]["options"] == {"fetch": True}
    server.get("/v1/stats", list="data/l.txt", fetch="true").expect(200)
    assert all(each.target.startswith("/open/") and "closed" not in each.target for each in web.requests)


def test_a_root_on_the_hub(site):
    samples.write(site.folder / "pets", {f"{folder}/{name}": IMAGES[name] for name in IMAGES for folder in "ab"})
    with Hub(site.folder / "pets", token="hf_SECRET") as hub:
        variables = hub.environment | {"HF_TOKEN": hub.token}
        server = site.serve("--root", f"far={hub.address}/a", prefix=["env", *map("=".join, variables.items())])
        assert server.get("/v1/stats", dataset="far").expect(200).json["images"]["used"] == 3
        thumbnail_of(server, dataset="far", path="1.png").expect(200)
        assert b"lab/pets" not in server.get("/v1/stats", dataset="far/c").expect(404).body
        for path in ("/b/0.png", "/a/../b/0.png", "@v2/a/0.png", "2/a/0.png"):
            samples.write(site.data, {"l.txt": f"{hub.address}{path}\n".encode()})
            server.get("/v1/stats", list="data/l.txt", fetch="true").expect(403)
        assert not any("authorization" in request.headers for request in hub.cdn.requests)
