"""The routes behind the page, and what they refuse."""

import io
import os
from urllib.parse import urlencode

import pictures
import pytest
import samples
from harness import ENDLESS
from PIL import Image
from shown import id_of


def thumbnail_url(dataset, path):
    return "/v1/thumbnail?" + urlencode({"dataset": dataset, "path": path}, doseq=True)


def thumbnail(server, dataset, path, headers={}):
    return server.get(thumbnail_url(dataset, path), headers)


def test_only_the_pages_own_files_need_no_token(site):
    server = site.serve(token="secret")
    anonymous = {"Authorization": None}
    for path in ["/", "/page/app.js", "/page/chart.min.js", "/page/style.css", "/page/icon.svg"]:
        policy = server.get(path, anonymous).expect(200).headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy and "*" not in policy
    for path in ["/page/report.html", "/page/absent.js", "/page/..%2Freport.cpp"]:
        assert server.get(path, anonymous).status in (400, 401, 404)
    thumbnail(server, "common/night", "0.png", anonymous).expect(401)
    server.get("/v1/jobs/a/comparison?with=b", anonymous).expect(401)


def test_thumbnails_are_small_jpegs_of_the_paths_that_documents_name(site, server):
    samples.write(site.data, {"large.png": samples.flat(200, 700)})
    image = Image.open(io.BytesIO(thumbnail(server, "data", "large.png").expect(200).body))
    assert (image.format, image.size) == ("JPEG", (192, 192))
    assert image.getpixel((9, 9)) == pytest.approx((200, 2, 3), abs=4)
    for sources in [["common/night", "common/gray"], ["common/photos/more.tar"], ["common/bands"]]:
        for named in server.get("/v1/stats", dataset=sources, audit="true").expect(200).json["audit"]["darkest"]:
            thumbnail(server, sources, named["path"]).expect(200)


def test_thumbnails_of_sources_with_one_name(site, server):
    samples.write(site.data, {"a/train/x.png": samples.flat(0, 9), "b/train/x.png": samples.flat(200, 9)})
    sources = ["data/a/train", "data/b/train"]
    path = server.get("/v1/stats", dataset=sources, audit="true").json["audit"]["brightest"][0]["path"]
    assert Image.open(io.BytesIO(thumbnail(server, sources, path).expect(200).body)).getpixel((4, 4))[0] > 190


def test_no_thumbnail_comes_from_outside_the_roots(site, server):
    secret = pictures.tinted(1, 255)
    outside = samples.write(site.folder / "outside", {"a.png": secret, "a.tar": samples.tar({"a.png": secret})})
    for name, target in {"file.png": outside / "a.png", "folder": outside, "packed.tar": outside / "a.tar"}.items():
        (site.data / name).symlink_to(target)
    for dataset, path in [
        ("data", "file.png"),
        ("data", "folder/a.png"),
        ("data", "packed.tar/a.png"),
        ("data/folder", "a.png"),
        ("data/file.png", "file.png"),
        ("data/packed.tar", "packed.tar/a.png"),
        ("data", "../outside/a.png"),
        ("data/../outside", "a.png"),
    ]:
        assert thumbnail(server, dataset, path).status == 403, (dataset, path)
    # Nor does the answer tell which files are there.
    assert thumbnail(server, "data", "folder/absent.png").status == 403
    for dataset, path in [("data", str(outside / "a.png")), (str(outside), "a.png"), ("data", "file.png\0")]:
        # Unchecked, since the answer may quote the absolute path that was asked for.
        with server.open("GET", thumbnail_url(dataset, path)) as connection:
            assert connection.getresponse().status in (400, 403, 404), (dataset, path)


def test_a_name_that_is_not_utf8_has_a_thumbnail(site, server):
    samples.write(site.data, {os.fsdecode(b"caf\xe9.png"): pictures.tinted(1, 255)})
    assert thumbnail(server, "data", "caf\ufffd.png").status == 200


def test_what_has_no_thumbnail_says_so(server):
    server.get("/v1/thumbnail", dataset="common/photos").expect(400)
    for path in ["absent.png", "train", "more.tar/absent.png"]:
        thumbnail(server, "common/photos", path).expect(404)
    for path in ["photos/train/cut.png", "nothing/notes.txt"]:
        thumbnail(server, "common", path).expect(422)


def test_other_sites_cannot_embed_a_thumbnail(server):
    embedded = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"}
    thumbnail(server, "common/night", "0.png", embedded).expect(403)
    server.get("/", embedded | {"Sec-Fetch-Dest": "document"}).expect(200)


def test_a_comparison_needs_two_finished_jobs_that_fit(server):
    done, bands, failed = (server.submit(f"common/{name}") for name in ["night", "bands", "nothing"])
    for route in [done, bands, failed]:
        server.ended(route)
    running = server.submit(ENDLESS)
    for other, status in [(done, 200), (bands, 422), (failed, 422), (running, 409), ("/v1/jobs/unknown", 404)]:
        server.get(f"{done}/comparison?with={id_of(other)}").expect(status)
        server.get(f"{other}/comparison?with={id_of(done)}").expect(status)
    server.get(f"{done}/comparison").expect(400)
    server.get(f"{done}/comparison?with=../../common/night").expect(404)
