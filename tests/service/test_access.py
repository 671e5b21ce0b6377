"""Who may ask, and what stays hidden."""

import json

import pytest
import samples

TOKEN = "open-sesame-7"


def test_beyond_loopback_it_needs_a_token(site):
    # The state cannot be made, so that no fault in the guard could leave a server listening there.
    result = site.run("serve", "--root", "data", "--listen", "0.0.0.0:0", "--state", "common/endless.tar.gz/state")
    assert result.returncode == 2 and "PIXSTAT_TOKEN" in result.stderr


def test_each_route_but_health_needs_the_token(site):
    server = site.serve(token=TOKEN)
    job = server.submit("common/mixed").split("/")[-1]
    for pattern, operations in server.get("/openapi.json").json["paths"].items():
        for method in operations.keys() - {"parameters"}:
            route = pattern.format(id="style.css" if pattern.startswith("/page") else job, path="data", name="a",
                                   version="1")
            response = server.request(method.upper(), route, None, {"Authorization": None})
            assert response.status == (200 if operations[method].get("security") == [] else 401), pattern
    for wrong in (f"Bearer {TOKEN[:-1]}", f"Bearer {TOKEN * 2}", f"Basic {TOKEN}", TOKEN, "Bearer"):
        assert server.get("/v1/jobs", {"Authorization": wrong}).expect(401).headers["WWW-Authenticate"] == "Bearer"
    server.get("/v1/jobs", {"Host": "pixstat.example.org", "Authorization": f"bearer {TOKEN}"}).expect(200)


def test_the_token_is_written_nowhere(site):
    server = site.serve(token=TOKEN)
    server.result(server.submit("common/mixed"))
    server.get("/v1/jobs", {"Authorization": f"Bearer {TOKEN}x"}, token=TOKEN)
    server.get(f"/v1/jobs/{TOKEN}")
    assert TOKEN not in str(server.metrics())
    server.stop()
    assert TOKEN not in server.log
    assert not any(TOKEN.encode() in file.read_bytes() for file in site.state.iterdir())


def test_without_a_token_foreign_hosts_and_origins_are_refused(server):
    for host in ("example.org", f"localhost.example.org:{server.port}", "a@localhost"):
        server.get("/v1/jobs", {"Host": host}).expect(403)
    for origin in ("http://example.org", "null", "http://127.0.0.1:1"):
        server.post("/v1/jobs", {"sources": ["common/mixed"]}, {"Origin": origin}).expect(403)
    assert server.jobs() == []
    server.get("/v1/jobs", {"Origin": server.url}).expect(200)
    for host in ("localhost", f"[::1]:{server.port}"):
        server.get("/v1/jobs", {"Host": host}).expect(200)


def test_a_name_that_begins_like_a_loopback_address_is_foreign(server):
    for host in ("127.0.0.1.example.org", f"127.0.0.1x.example.org:{server.port}"):
        server.get("/v1/jobs", {"Host": host}).expect(403)


def test_another_sites_image_tag_starts_no_scan(server):
    """A browser sends no Origin with it."""
    headers = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "no-cors", "Sec-Fetch-Dest": "image"}
    server.get("/v1/stats", headers, dataset="common/mixed").expect(403)


def test_no_auth_takes_any_host_but_no_foreign_origin(site):
    server = site.serve("--no-auth")
    server.get("/v1/jobs", {"Host": "example.org"}).expect(200)
    server.get("/v1/jobs", {"Origin": "http://example.org"}).expect(403)


def test_an_unknown_option_is_answered_with_the_nearest(server):
    server.get("/v1/stats", dataset="data", exlude="x").expect(400, "exclude")
    server.post("/v1/jobs", {"sources": ["data"], "options": {"colour": "gray"}}).expect(400, "color")
    for name in ("cache", "threads"):
        server.get("/v1/stats", dataset="data", **{name: 1}).expect(400, "a request cannot set")


@pytest.fixture
def outside(site):
    """The harness also holds every response against the server's own paths."""
    samples.write(site.folder / "outside", {"secret/secret.png": samples.noise(1), "secret.txt": b"secret.png\n"})
    samples.write(site.data, samples.images() | {"shard.tar": samples.tar(samples.images()), "1.png": samples.noise(1)})
    for name, target in {"out": "outside", "gone": "missing", "out.png": "outside/secret/secret.png"}.items():
        (site.data / name).symlink_to(site.folder / target)
    (site.data / "in").symlink_to(site.folder / "common/mixed")


def test_datasets_lists_only_what_is_inside(server, outside):
    assert [entry["path"] for entry in server.get("/v1/datasets").json["datasets"]] == ["common", "data"]
    listing = server.get("/v1/datasets/data/").json
    assert [(entry["path"], entry["type"]) for entry in listing["datasets"]] == [
        ("data/a", "folder"), ("data/b", "folder"), ("data/in", "folder"), ("data/shard.tar", "container")
    ]
    assert listing["images"] == 1
    server.get("/v1/datasets/data/missing").expect(404)


def test_what_is_outside_looks_the_same_whether_it_exists_or_not(server, outside):
    for dataset in ("data/out", "data/gone", "data/out/secret", "data/out/missing", "data/../outside", "data/../no"):
        server.get("/v1/datasets/" + dataset).expect(403)
        server.get("/v1/stats", dataset=dataset).expect(403)
        server.post("/v1/jobs", {"sources": [dataset]}).expect(403)
        server.post("/v1/jobs", {"sources": ["data"], "options": {"list": dataset + "/secret.txt"}}).expect(403)
    server.get("/v1/datasets/data/%2e%2e/outside").expect(403)
    assert server.jobs() == []


def test_a_list_may_not_go_out_and_back_in(site, server):
    samples.write(site.folder, {"data/a.png": samples.noise(1), "there/file": b""})
    for folder in ("there", "absent"):
        (site.data / "list.txt").write_text(f"../{folder}/../data/a.png\n")
        server.get("/v1/stats", list="data/list.txt").expect(403)


def test_a_way_out_may_be_excluded(site, server):
    samples.write(site.folder, {"data/a.png": samples.noise(1), "data/l": b"a.png\nv1.2/b.png\n", "far/b.png": b""})
    (site.data / "v1.2").symlink_to(site.folder / "far")
    for options in ({"exclude": "v1.2/*"}, {"exclude": "v1.2/*", "list": "data/l"}):
        assert server.stats("data", **options) == site.scan("data", **options)


def test_a_misspelt_word_of_the_query_gets_a_suggestion(server):
    server.get("/v1/stats", datset="data").expect(400, "did you mean dataset")
    server.post("/v1/stats", b"", name="a.png").expect(400, "the body is empty")


def test_a_job_that_meets_a_way_out_fails_by_its_name_only(site, server, outside):
    samples.write(site.data, {"list.txt": b"1.png\n../outside/secret/secret.png\n"})
    for route in (server.submit("data"), server.submit(list="data/list.txt")):
        assert server.ended(route)["error"]["status"] == 403
    assert "secret" not in json.dumps(server.jobs()[1])
    server.result(server.submit("data", exclude=["out*", "gone"]))


def test_the_cache_does_not_answer_for_what_is_outside(site, settled):
    site.scan("data", cache="state")
    (settled / "a").rename(site.folder / "outside")
    (settled / "b/out.png").symlink_to(site.folder / "outside/0.png")
    site.serve().get("/v1/stats", dataset="data/b").expect(403)


def test_a_roots_own_name_hides_its_folders(site):
    samples.write(site.folder / "secret", samples.mixed())
    assert b"secret" not in site.serve("--root", "public=secret").stats("public", "common/mixed", "public")
