"""PIXSTAT_READ_TOKEN: the numbers of saved results, no file's name, and nothing else."""

import json

import numpy as np
import pytest
import samples

TOKEN, READ_TOKEN = "the-owner-s-token", "a-reader-s-token"
READER = {"Authorization": f"Bearer {READ_TOKEN}"}
ROUTE = "/v1/results/study/1"


@pytest.fixture
def server(site):
    return site.serve(token=TOKEN, prefix=["env", f"PIXSTAT_READ_TOKEN={READ_TOKEN}"])


def private_study():
    """Every name that is private has "secret" in it, and each gets into the document in another way."""
    files = {}
    for number, split in enumerate(["train"] * 4 + ["val"] * 2):
        files[f"images/{split}/secret{number}.png"] = samples.noise(number % 5)
        files[f"labels/{split}/secret{number}.png"] = samples.label()
    stray_bytes = samples.noise(7, "JPEG")[:-2] + bytes(range(1, 60)) + b"\xff\xd9"
    return files | {"images/train/secret-cut.png": samples.noise(8)[:200], "images/train/secret8.jpg": stray_bytes,
                    "secret-notes.txt": b"words", "secret-unwanted.png": samples.noise(9)}


def all_that_a_reader_gets(server, fingerprints):
    formats = server.get("/openapi.json").json["components"]["parameters"]["format"]["schema"]["enum"]
    queries = [{}, {"input": "?"}, {"split": "all"}] + [{"format": name} for name in formats]
    responses = [server.get(ROUTE, READER, **query) for query in queries]
    responses += [server.get("/v1/results", READER, fingerprint=each).expect(200) for each in fingerprints]
    responses += [server.get("/v1/results", READER, latest="true"), server.get("/v1/results/study", READER),
                  server.get(ROUTE + "/comparison", READER, **{"with": "1"}).expect(200)]
    return "".join(f"{response.headers}{response.body.decode(errors='replace')}" for response in responses)


def saved_fingerprints(site):
    return [fingerprint for (fingerprint,) in site.sql("SELECT fingerprint FROM fingerprints")]


@pytest.mark.parametrize("options", [
    {"audit": True, "classes": True, "histogram": True, "exclude": ["secret-unwanted*", "secret-absent"],
     "group_by": 3},
    {"sample": 3}, {"shard": "0/2"}, {"list": "data/secret-site/secret-list.txt"}], ids=lambda options: [*options][0])
def test_a_reader_gets_the_numbers_and_no_name(site, server, options):
    listed = {"secret-list.txt": b"".join(b"images/train/secret%s.png\n" % name for name in (b"0", b"-missing", b"1"))}
    samples.write(site.data / "secret-site", private_study() | listed)
    document = site.scan("data/secret-site", **options)
    server.request("PUT", ROUTE, document).expect(201)
    assert b"secret" in server.get(ROUTE).body
    assert "secret" not in all_that_a_reader_gets(server, saved_fingerprints(site))
    assert server.get(ROUTE).body == document

    for query in ({}, {"split": "val"}) if "audit" in options else ({},):
        whole, redacted = (server.get(ROUTE, headers, **query).expect(200).json for headers in ({}, READER))
        for key in ("mean", "std", "min", "max", "count", "images", "histogram", "split"):
            assert redacted.get(key) == whole.get(key), key
        assert redacted["dataset"] == whole["dataset"] | {"sources": ["study@1"]} and redacted["redacted"]
        assert [each.get("classes") for each in redacted.get("series", [])] == [
            each.get("classes") for each in whole.get("series", [])]
    assert server.get(ROUTE, READER).json.get("sampling") == json.loads(document).get("sampling")
    assert server.get(ROUTE, READER, format="torchvision").body == server.get(ROUTE, format="torchvision").body


@pytest.mark.parametrize("name", ["{}_scan.npy", "{}/0.npy", "{}x_0.npy"])
def test_an_input_that_is_named_after_a_person_gets_a_number(site, server, name):
    random = np.random.default_rng(0)
    for person, array in (("secret", random.random((8, 20, 20, 3), np.float32)),
                          ("other", random.integers(0, 60_000, (8, 20, 20, 1), np.uint16))):
        (site.data / name.format(person)).parent.mkdir(exist_ok=True)
        np.save(site.data / name.format(person), array)
    own = server.request("PUT", ROUTE, site.scan("data")).expect(201).json["inputs"]
    assert any("secret" in each["name"] for each in own)
    assert "secret" not in all_that_a_reader_gets(server, saved_fingerprints(site))
    [version] = server.get("/v1/results/study", READER).json["versions"]
    for shown, real in zip(version["inputs"], own, strict=True):
        assert server.get(ROUTE, READER, input=shown["name"]).expect(200).json["mean"] == real["mean"]


def test_a_reader_chooses_a_sensor_by_its_name(site, server):
    samples.write_two_sensors(site.data)
    server.request("PUT", ROUTE, site.scan("data")).expect(201)
    mean = server.get(ROUTE, READER, input="radar", split="val").expect(200).json["mean"]
    assert mean == server.get(ROUTE, input="radar", split="val").json["mean"]


def test_a_reader_may_do_nothing_else(site, server):
    server.request("PUT", ROUTE, site.scan("common/mixed")).expect(201)
    for pattern, operations in server.get("/openapi.json").json["paths"].items():
        for method in operations.keys() - {"parameters"}:
            route = pattern.format(id="style.css", path="data", name="study", version="1")
            reads_results = method == "get" and route.startswith("/v1/results")
            is_allowed = reads_results or operations[method].get("security") == []
            assert (server.request(method.upper(), route, None, READER).status != 403) == is_allowed, (method, pattern)
    server.get(f"/v1/results/{READ_TOKEN}")
    server.stop()
    assert READ_TOKEN not in server.log


@pytest.mark.parametrize("token", [None, READ_TOKEN])
def test_it_needs_another_token_beside_it(site, token):
    result = site.run("serve", "--root", "data", "--listen", "127.0.0.1:0", token=token,
                      prefix=["env", f"PIXSTAT_READ_TOKEN={READ_TOKEN}"])
    assert result.returncode == 2 and "PIXSTAT_TOKEN" in result.stderr
