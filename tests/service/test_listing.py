"""/v1/listing and pixstat ls --server, held against a local ls."""

import json

import pytest
import samples
from harness import ENDLESS


def listed(site, *arguments):
    result = site.run("ls", *arguments)
    return result.returncode, result.stdout, result.stderr


def test_the_route_gives_what_ls_prints(site, server):
    samples.write_two_sensors(site.data)
    local = site.run("ls", "data", "--json", "--split", "val").stdout
    assert [each["name"] for each in json.loads(local)["inputs"]] == ["optical", "radar"]
    assert server.get("/v1/listing", dataset="data", split="val").expect(200).body == local
    assert server.post("/v1/listing", {"sources": ["data"], "options": {"split": "val"}}).expect(200).body == local


def test_the_options_of_a_scan_alone_are_ignored(site, server):
    options = {"resize": 8, "letterbox": 8, "mask": "nowhere", "sample": 1, "manifest": True, "input": "sonar"}
    response = server.post("/v1/listing", {"sources": ["common/mixed"], "options": options})
    assert response.expect(200).body == site.run("ls", "common/mixed", "--json").stdout


def test_wrong_requests(server):
    server.get("/v1/listing").expect(400, "dataset=")
    server.get("/v1/listing", dataset="common/mixed", colour="gray").expect(400, "color")
    server.get("/v1/listing", dataset="common/mixed", format="csv").expect(400, "format")
    server.post("/v1/listing", {"sources": ["common/mixed"]}, split="val").expect(400, "query")
    server.get("/v1/listing", dataset="data/nowhere").expect(404)


def test_it_reads_nothing_outside_the_roots(site, server):
    samples.write(site.folder / "secret", samples.images())
    (site.data / "link").symlink_to(site.folder / "secret")
    for dataset in ("data/../secret", "data/link", "data"):
        server.get("/v1/listing", dataset=dataset).expect(403)


def test_no_images_is_an_error_with_the_warnings(server):
    problem = server.get("/v1/listing", dataset="common/mixed", include="mixed/a").expect(422, "no images").json
    assert [warning["kind"] for warning in problem["warnings"]] == ["idle_glob"]


def test_it_shares_no_scan_and_ends_when_its_client_leaves(server):
    job = server.under_way(server.submit(ENDLESS))
    with server.begin(f"GET /v1/listing?dataset={ENDLESS}"):
        server.await_scans(running=2)
    server.await_scans(running=1)
    assert server.cancel(job)["status"] == "cancelled"


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_the_command_prints_what_a_local_one_does(site, server, form):
    samples.write_two_sensors(site.data / "sensors")
    samples.write(site.data / "described", samples.images() | {"pixstat.yaml": b"options: {exclude: [a], resize: 4}"})
    (site.data / "empty").mkdir()
    for code, *arguments in [
        (0, "data/sensors"),
        (0, "data/described"),
        (0, "common/mixed", "common/medium", "--exclude", "nothing"),
        (1, "common/mixed", "--include", "mixed/a"),
        (1, "data/empty"),
    ]:
        here = listed(site, *arguments, *form)
        assert here[0] == code and listed(site, *arguments, *form, "--server", server.url) == here
