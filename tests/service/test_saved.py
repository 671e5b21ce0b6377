"""Saved results: their routes, their numbers and their fingerprints."""

import json
import shutil

import numpy as np
import pytest
import samples
from PIL import Image

RESULTS = "/v1/results"


@pytest.fixture
def document(site):
    samples.write(site.data, samples.images())
    return site.scan("data")


def saving_job(server, place, *sources, **options):
    """The job, once it has ended."""
    body = {"sources": sources or ["data"], "options": options, "save": place}
    return server.ended(server.post("/v1/jobs", body).expect(202).headers["Location"])


def saved(server, *sources, **options):
    outcome = saving_job(server, "pets", *sources, **options)["saved"]
    return outcome["version"], outcome["created"]


def test_a_saved_result_never_changes(site, server, document):
    route = f"{RESULTS}/pets/2026.1"
    created = server.request("PUT", route, document).expect(201)
    assert created.headers["Location"] == route
    written_again = json.dumps(json.loads(document), sort_keys=True).encode()
    for same in (document, written_again, b"\xef\xbb\xbf" + document):
        assert server.request("PUT", route, same).expect(200).json == created.json
    edited = json.dumps(json.loads(document) | {"mean": [0.5] * 3}).encode()
    for other in (site.scan("data/a"), edited):
        server.request("PUT", route, other).expect(409, "pets@2026.1")
    assert server.get(route).expect(200).body == document


def test_a_version_lists_its_numbers(site, server, document):
    server.request("PUT", f"{RESULTS}/pets/a", document).expect(201)
    [version] = server.get(f"{RESULTS}/pets").json["versions"]
    values = np.stack([np.random.default_rng(seed).integers(0, 256, (24, 24, 3), np.uint8) for seed in range(6)]) / 255
    assert version["mean"] == pytest.approx(values.mean((0, 1, 2)))
    assert version["std"] == pytest.approx(values.std((0, 1, 2)))
    assert (version["images"], version["count"]) == (6, [6 * 24 * 24] * 3)
    assert version["fingerprint"] == json.loads(document)["dataset"]["fingerprint"]


def test_a_job_is_saved_by_its_id_and_outlives_the_job(site, server, document):
    job = server.ended(server.submit("data"))
    server.request("PUT", f"{RESULTS}/pets/1", {"job": job["id"]}).expect(201)
    server.request("PUT", f"{RESULTS}/pets/1", document).expect(200)
    server.request("PUT", f"{RESULTS}/pets/2", {"job": "gone"}).expect(404)
    running = server.submit("common/endless.tar.gz").split("/")[-1]
    server.post(f"{RESULTS}/pets", {"job": running}).expect(409, "no result")
    server.cancel(f"/v1/jobs/{running}")
    server.stop()
    site.sql("UPDATE jobs SET ended_ms = 1")
    assert server.start().jobs() == [] and server.get(f"{RESULTS}/pets/latest").body == document


def test_only_other_data_or_options_get_the_next_number(site, server):
    samples.write(site.data, samples.labelled())
    assert saved(server) == ("1", True)
    samples.write(site.data, {"notes.txt": b"no image"})
    shutil.copytree(site.data, site.folder / "copy")
    (site.folder / "copy").rename(site.data / ".copy")
    assert saved(server) == saved(server, manifest=True) == saved(server, "data/.copy") == ("1", False)
    changes = {"images/val/2.png": samples.noise(50), "labels/train/0.png": samples.encoded(Image.new("L", (24, 24))),
               "images/train/9.png": samples.noise(9)[:100]}
    for number, (name, content) in enumerate(changes.items(), 2):
        samples.write(site.data, {name: content})
        assert saved(server) == (str(number), True), name
    assert saved(server, histogram=True) == ("5", True)
    assert saved(server) == ("6", True)


def test_a_number_is_never_given_out_twice(site, server, document):
    for version in ("7", "beta"):
        server.request("PUT", f"{RESULTS}/pets/{version}", document).expect(201)
    assert server.post(f"{RESULTS}/pets", site.scan("data/a")).expect(201).json["version"] == "8"
    server.request("DELETE", f"{RESULTS}/pets/latest").expect(400)
    for version in ("8", "7", "beta"):
        server.get(f"{RESULTS}/pets/{version}").expect(200)
        server.request("DELETE", f"{RESULTS}/pets/{version}").expect(204)
        server.get(f"{RESULTS}/pets/{version}").expect(404)
    server.request("DELETE", f"{RESULTS}/pets/8").expect(404)
    server.get(f"{RESULTS}/pets").expect(404)
    assert server.get(RESULTS, latest="true").json["results"] == site.sql("SELECT * FROM fingerprints") == []
    assert server.post(f"{RESULTS}/pets", document).expect(201).json["version"] == "9"


def test_a_job_whose_version_is_taken_fails(site, server, document):
    assert saving_job(server, "pets@1")["saved"] == {"name": "pets", "version": "1", "created": True}
    refused = saving_job(server, "pets@1", "data/a")
    assert refused["status"] == "failed" and "pets@1" in refused["error"]["detail"] and "saved" not in refused
    before = server.jobs()
    server.kill()
    assert server.start().jobs() == before and server.get(f"{RESULTS}/pets/1").body == document


def test_lists_are_in_the_order_of_saving(server, document):
    places = [("pets", "10"), ("cars", "1"), ("pets", "9"), ("pets", "a")]
    for name, version in places:
        server.request("PUT", f"{RESULTS}/{name}/{version}", document).expect(201)

    def versions(**query):
        return [each["version"] for each in server.get(f"{RESULTS}/pets", **query).expect(200).json["versions"]]

    assert (versions(), versions(limit=2), versions(limit=2, before="9")) == (["a", "9", "10"], ["a", "9"], ["10"])
    assert server.get(RESULTS).json == {"results": [{"name": name, "version": version} for name, version in places]}
    latest = server.get(RESULTS, latest="true").json["results"]
    assert [(one["name"], one["version"], one["versions"]) for one in latest] == [("cars", "1", 1), ("pets", "a", 3)]
    response = server.get(f"{RESULTS}/pets/latest")
    assert response.headers["Content-Location"] == f"{RESULTS}/pets/a"
    server.get(f"{RESULTS}/pets/latest", {"If-None-Match": response.headers["ETag"]}).expect(304)


@pytest.mark.parametrize("choice", [{"input": "radar"}, {"input": "optical", "split": "val"},
                                    {"input": "radar", "split": "all"}])
def test_each_input_and_split_is_exported_and_found(site, server, choice):
    samples.write_two_sensors(site.data)
    server.request("PUT", f"{RESULTS}/sensors/1", site.scan("data")).expect(201)
    chosen = site.scan("data", **choice)
    exported = site.run("export", "-", "--to", "torchvision", stdin=chosen).stdout
    assert server.get(f"{RESULTS}/sensors/1", format="torchvision", **choice).expect(200).body == exported
    found = server.get(RESULTS, fingerprint=json.loads(chosen)["dataset"]["fingerprint"]).json["results"]
    assert found == [{"name": "sensors", "version": "1"} | choice]


def test_a_group_is_found(site, server, document):
    server.request("PUT", f"{RESULTS}/pets/1", site.scan("data", group_by=1)).expect(201)
    fingerprint = json.loads(site.scan("data/b"))["dataset"]["fingerprint"]
    [found] = server.get(RESULTS, fingerprint=fingerprint).json["results"]
    assert found == {"name": "pets", "version": "1", "group": "b"}
    assert server.get(RESULTS, fingerprint="xxh3:" + "1" * 32).json["results"] == []


def test_any_two_versions_are_compared(site, server, document):
    for place, source in {"pets/1": "data/a", "pets/2": "data/b", "cars/1": "data/b"}.items():
        server.request("PUT", f"{RESULTS}/{place}", site.scan(source)).expect(201)
    a, b = (json.loads(site.scan(source)) for source in ("data/a", "data/b"))
    for other in ("2", "latest", "cars@1"):
        shift = server.get(f"{RESULTS}/pets/1/comparison", **{"with": other}).expect(200).json["shift"]
        assert shift == pytest.approx((np.array(b["mean"]) - a["mean"]) / a["std"])
    server.get(f"{RESULTS}/pets/1/comparison", **{"with": "3"}).expect(404, "its latest is 2")


def test_bad_names_and_bodies_are_refused(server, document):
    for name in ("-a", ".a", "a%20b", "a'b", "a%22b", "%3Cb%3E", "a%00", "a%0Ab", "caf%C3%A9", "a@b", "x" * 101):
        for route in (f"{name}/1", f"pets/{name}"):
            server.request("PUT", f"{RESULTS}/{route}", document).expect(400, "not a valid")
    server.request("PUT", f"{RESULTS}/pets/latest", document).expect(400)
    for body in (b"", b"{", b"[]", b"{}", b'{"job": 1}', b'{"job": "a", "more": 1}', document[:-50]):
        server.request("PUT", f"{RESULTS}/pets/1", body).expect(400)
    for body in ({"schema": "pixstat/1"}, json.loads(document) | {"schema": "pixstat/2"}):
        server.request("PUT", f"{RESULTS}/pets/1", body).expect(422)
    server.post("/v1/stats", {"sources": ["data"], "save": "pets"}).expect(400, "/v1/jobs")
    for query in ({"fingerprint": "abc"}, {"latest": "yes"}):
        server.get(RESULTS, **query).expect(400)
    server.get(f"{RESULTS}/pets", limit=0).expect(400)
    assert server.get(RESULTS).json == {"results": []}


def test_a_server_without_a_state_saves_nothing(site, document):
    server = site.serve(state=False)
    server.request("PUT", f"{RESULTS}/pets/1", document).expect(400, "--state")
    server.post("/v1/jobs", {"sources": ["data"], "save": "pets"}).expect(400, "--state")
    server.request("PUT", "/v1/watches/pets", {"sources": ["data"]}).expect(400, "--state")
    server.get("/v1/backup").expect(400, "--state")
    assert server.get(RESULTS, latest="true").json == {"can_save": False, "results": []}


def test_jobs_are_filtered_by_dataset(site, server, document):
    samples.write(site.data, {"ab/0.png": samples.noise(0), "list.txt": b"a/0.png\n"})
    whole, a, ab = (server.ended(server.submit(source))["id"] for source in ("data", "data/a/", "data/ab"))
    listed = server.ended(server.submit(list="data/list.txt"))["id"]
    named = saving_job(server, "pets", "common/mixed")["id"]
    for datasets, expected in ((["data"], [listed, ab, a, whole]), (["data/a"], [a]),
                               (["pets", "data/ab/"], [named, ab]), (["dat"], [])):
        assert [job["id"] for job in server.get("/v1/jobs", dataset=datasets).json["jobs"]] == expected
