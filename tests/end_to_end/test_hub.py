"""hf:// addresses, on a Hub of our own."""

import json
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import samples
import writers as w
import zarr
from expected import answer, assert_is_of, pillow
from hub import Hub

TOKEN = "hf_SECRET"
ARRAY = w.noise((6, 128, 128, 3))


@pytest.fixture
def hub(pixstat):
    with Hub(pixstat.write({"pets/.gitattributes": b"", "pets/README.md": b"# Pets"}).folder / "pets") as own:
        yield own


def at(hub, **variables):
    return {"prefix": ["env", *(f"{name}={value}" for name, value in (hub.environment | variables).items())]}


def test_a_repository_gives_what_its_files_give(pixstat, hub):
    samples.write_two_sensors(hub.folder)
    pixstat.write({"pets/train/metadata.csv": b"file_name,text\n", "pets/train/optical/a b#é%.png": b"damaged"})
    hub.page_size = 7
    for path in ("", "/train/optical/", "/val/radar/6.png"):
        remote, local = pixstat.scan(hub.address + path, **at(hub)), pixstat.scan("pets" + path)
        for key in ("inputs", "series", "images", "problems"):
            assert remote.get(key) == local.get(key)
    assert sum("recursive=true" in each.target and "cursor" not in each.target for each in hub.requests) == 1
    assert "does not exist" in pixstat.refusal(hub.address + "/README.md/a", **at(hub))
    assert "optical" in pixstat.command("ls", hub.address, **at(hub))[0]


def test_containers_lists_and_the_project_file(pixstat, hub):
    zarr.array(ARRAY, store=str(hub.folder / "a.zarr"), chunks=(2, 128, 128, 3))
    pixstat.write({"pets/data/train-0.parquet": (Path(__file__).parent / "hub.parquet").read_bytes(),
                   "pets/a.zip": w.zip_file({"a.png": w.png(1), "b.png": w.png(2)}), "pets/l.txt": b"a.zip/b.png\n",
                   "pets/pixstat.yaml": b"options: {list: l.txt}"})
    for path in ("", "/a.zarr", "/data", "/a.zip"):
        assert answer(pixstat.scan(hub.address + path, **at(hub))) == answer(pixstat.scan("pets" + path))
    hub.requests.clear()
    pixstat.write({"l.txt": f"{hub.address}/a.zip/a.png\n".encode()})
    assert "--fetch" in pixstat.refusal("--list", "l.txt", **at(hub)) and not hub.requests
    assert_is_of(pixstat.scan("--list", "l.txt", "--fetch", **at(hub)), pillow(w.png(1)))


@pytest.mark.parametrize("typed, revision", [
    ("v1.0", "v1.0"), ("refs/pr/7", "refs/pr/7"), ("my%2Fbranch", "my/branch"),
    ("refs/convert/parquet", "refs/convert/parquet"), ("~parquet", "refs/convert/parquet"),
])
def test_a_revision_is_one_commit_for_the_whole_scan(pixstat, hub, typed, revision):
    pixstat.write({"old/d/a@1.png": w.png(1), "pets/d/a@1.png": w.png(2)})
    hub.revisions[revision] = pixstat.folder / "old"
    hub.intercept = lambda handler: len(hub.requests) > 1 and hub.revisions.update({revision: hub.folder})
    assert_is_of(pixstat.scan(f"{hub.address}@{typed}/d", **at(hub)), pillow(w.png(1)))
    assert_is_of(pixstat.scan(f"{hub.address}/d/a@1.png", **at(hub)), pillow(w.png(2)))


def test_the_token_goes_only_to_the_hub(pixstat, hub):
    pixstat.write({"pets/a.png": w.png(1), "pets/b.bmp": samples.noise(2, "BMP")})
    pixstat.write({"home/token": f"{TOKEN}\r\n".encode()})
    hub.token = TOKEN
    assert "does not exist or is private" in pixstat.refusal(hub.address, **at(hub))
    for variables in ({"HF_TOKEN": TOKEN}, {"HF_HOME": "home", "HF_TOKEN_PATH": ""}):
        document = pixstat.scan(hub.address, **at(hub, **variables))
        assert document["images"]["used"] == 2 and TOKEN not in json.dumps(document)

    link = {"Link": f'<{hub.cdn.url}/more>; rel="next"'}
    hub.intercept = lambda handler: "/tree/" in handler.path and handler.reply(200, b"[]", link)
    assert TOKEN not in pixstat.refusal(hub.address, **at(hub, HF_TOKEN=TOKEN))
    assert hub.cdn.requests[-1].target == "/more"
    assert not any("authorization" in request.headers for request in hub.cdn.requests)


def test_refusals_say_what_to_do(pixstat, hub):
    pixstat.write({"pets/a.png": w.png(1)})
    assert "no such branch, tag or commit" in pixstat.refusal(hub.address + "@v9", **at(hub))
    assert "check its name" in pixstat.refusal(hub.address + "s", **at(hub, HF_TOKEN=TOKEN))
    hub.token, hub.gated = TOKEN, True
    assert "gated, so ask for access" in pixstat.refusal(hub.address, **at(hub))
    hub.intercept = lambda handler: handler.reply(429, headers={"RateLimit": '"api";r=0;t=900'})
    assert "throttling" in pixstat.refusal(hub.address, **at(hub))


def test_a_signed_redirect_is_used_until_it_expires(pixstat, hub):
    images = w.noise((1, 2048, 2048, 3))
    pixstat.write({"pets/a.npy": w.npy(images)})
    local = answer(pixstat.scan("pets"))

    def expire(handler):
        hub.signature = "second-signature" if len(hub.cdn.requests) > 2 else hub.signature

    hub.cdn.intercept = expire
    assert answer(pixstat.scan(hub.address, **at(hub))) == local
    assert {urlsplit(each.target).query for each in hub.cdn.requests if each.sent} == {
        "Signature=first-signature", "Signature=second-signature"}


def test_the_cache_outlives_a_commit(pixstat, hub):
    pixstat.write({"pets/a.png": w.png(1), "pets/b.png": w.png(2), "new/a.png": w.png(1), "new/b.png": w.png(3)})
    pixstat.scan(hub.address, "--cache", "cache", **at(hub))
    hub.revisions["main"] = pixstat.folder / "new"
    hub.cdn.requests.clear()
    assert_is_of(pixstat.scan(hub.address, "--cache", "cache", **at(hub)), pillow(w.png(1)), pillow(w.png(3)))
    assert ["b.png" in request.target for request in hub.cdn.requests] == [True]
