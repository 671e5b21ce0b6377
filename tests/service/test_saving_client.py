"""pixstat --save, and inspect --server."""

import json

import pytest
import samples
from harness import ENDLESS, until

WAYS = pytest.mark.parametrize("way", [[], ["--upload"]], ids=["job", "upload"])


def versions(server, name):
    return [each["version"] for each in server.get(f"/v1/results/{name}").expect(200).json["versions"]]


@WAYS
def test_a_changed_dataset_gets_the_next_number(site, server, way):
    def save():
        output, errors = site.command("data", "--json", "--server", server.url, "--save", "cats", *way)
        assert json.loads(output)["mean"] == json.loads(site.scan("data"))["mean"]
        assert json.loads(output) == server.get("/v1/results/cats/latest").json
        return errors

    samples.write(site.data, samples.images())
    assert save() == f"Saved as cats@1: {server.url}/v1/results/cats/1\n"
    assert save() == f"Unchanged, and already saved as cats@1: {server.url}/v1/results/cats/1\n"
    samples.write(site.data, {"a/new.png": samples.noise(77)})
    assert save() == f"Saved as cats@2: {server.url}/v1/results/cats/2\n"
    assert versions(server, "cats") == ["2", "1"]


@WAYS
def test_a_version_is_never_replaced(site, server, way):
    flags = ["--server", server.url, "--save", "cats@1.0+a", "-o", "stats.json", *way]
    assert site.command("common/mixed/a", *flags, "-q")[1] == ""
    first = server.get("/v1/results/cats/1.0+a").expect(200).json
    assert "cats@1.0+a" in site.command("common/medium", *flags, code=1)[1]
    assert server.get("/v1/results/cats/1.0+a").json == first
    if way:  # An upload is not in the server's cache, so its result is kept.
        assert json.loads((site.folder / "stats.json").read_text())["images"]["used"] == 16


@WAYS
def test_a_wrong_name_fails_before_any_request(site, server, way):
    for name in ("", "a/b", "..", "cats@", "cats@latest", "a@b@c", "caté", "x" * 101):
        site.command("common/mixed", "--server", server.url, f"--save={name}", *way, code=2)
    assert "--server" in site.command("common/mixed", "--save", "cats", code=2)[1]
    assert server.metrics()["scans_started_total"] == 0 and "POST" not in server.log


@WAYS
def test_a_server_without_a_state_says_so(site, way):
    url = site.serve(state=False).url
    assert "--state" in site.command("common/mixed/a", "--server", url, "--save", "cats", *way, code=2)[1]


def test_a_job_saves_although_its_client_and_its_server_die(site, server):
    samples.write(site.data, samples.images())
    (site.data / "z.tar.gz").symlink_to(site.folder / ENDLESS)
    client = site.spawn("data", "--server", server.url, "--save", "cats")
    job = server.under_way("/v1/jobs/" + until(server.jobs)[0]["id"])
    client.kill()
    server.kill()
    (site.data / "z.tar.gz").unlink()
    server.start().ended(job)
    assert server.get("/v1/results/cats/1").expect(200).json == json.loads(site.scan("data"))


@WAYS
def test_a_json_request_gets_an_event(site, server, way):
    request = {"operands": ["common/mixed/a"], "options": {"server": server.url, "save": "cats", "upload": bool(way)}}
    output, errors = site.command("--request", "-", stdin=json.dumps(request).encode())
    result, saved = map(json.loads, output.splitlines())
    assert (result["event"], errors) == ("result", "") and saved.pop("message").startswith("Saved as")
    url = f"{server.url}/v1/results/cats/1"
    assert saved == {"event": "saved", "name": "cats", "version": "1", "url": url, "created": True}


def test_inspect_finds_the_version_that_a_release_was_measured_on(site, server):
    samples.write(site.data, samples.images())
    samples.write(site.folder, {"model.bin": b"weights", "stats.json": site.scan("data")})
    site.command("attach", "stats.json", "model.bin")
    fingerprint = json.loads(site.scan("data"))["dataset"]["fingerprint"]
    inspect = ["inspect", "model.bin", "--server", server.url]
    assert site.command(*inspect)[0].endswith(f"{server.url} has no saved result with the fingerprint {fingerprint}\n")

    site.command("data", "--server", server.url, "--save", "cats")
    samples.write(site.data, {"a/new.png": samples.noise(77)})
    site.command("data", "--server", server.url, "--save", "cats")
    url = f"{server.url}/v1/results/cats/1"
    assert site.command(*inspect)[0] == site.command("inspect", "model.bin")[0] + f"measured on cats@1: {url}\n"
    assert json.loads(site.command(*inspect, "--json")[0])["datasets"] == [
        {"fingerprint": fingerprint, "inputs": [], "results": [{"name": "cats", "version": "1", "url": url}]}]


def test_inspect_finds_each_input_and_its_split(site, server):
    samples.write_two_sensors(site.data)
    samples.write(site.folder, {"model.bin": b"weights"})
    site.command("data", "--server", server.url, "--save", "flood")
    url = f"{server.url}/v1/results/flood/1"
    site.command("attach", url, "model.bin", "--input", "rgb=optical")
    site.command("attach", url, "model.bin", "--input", "sar=radar", "--split", "val")
    inspect = ["inspect", "model.bin", "--server", server.url]
    assert site.command(*inspect)[0].splitlines()[-2:] == [
        f"input rgb: measured on flood@1, input optical: {url}?input=optical",
        f"input sar: measured on flood@1, input radar, split val: {url}?input=radar&split=val"]
    for dataset in json.loads(site.command(*inspect, "--json")[0])["datasets"]:
        site.command("verify", "model.bin", "--against", dataset["results"][0]["url"], "--input", *dataset["inputs"])


def test_inspect_says_that_given_numbers_have_no_fingerprint(site, server):
    samples.write(site.folder, {"model.bin": b"weights"})
    site.command("attach", "--preset", "imagenet", "model.bin")
    inspect = ["inspect", "model.bin", "--server", server.url]
    assert "model.bin has no dataset's fingerprint" in site.command(*inspect)[0]
    assert json.loads(site.command(*inspect, "--json")[0])["datasets"] == []
