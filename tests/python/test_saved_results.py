"""A server's listings, saved results and watches, from Python."""

import datetime
import json
import pickle
from pathlib import Path

import pixstat
import pytest
import samples
from impostor import impostor, other_urls
from pytest import approx
from samples import sensor_values

pytestmark = pytest.mark.filterwarnings("ignore::pixstat.PixstatWarning")


@pytest.fixture
def server(site):
    return site.serve(token="sesame", prefix=["env", "PIXSTAT_READ_TOKEN=peek"])


@pytest.fixture
def client(server):
    return pixstat.Client(server.url, "sesame")


@pytest.fixture
def without_binary(monkeypatch):
    monkeypatch.setenv("PIXSTAT_BINARY", "nowhere")


def test_ls(site, client, monkeypatch):
    samples.write_two_sensors(site.data)
    here = pixstat.ls("data", split="val")
    monkeypatch.setenv("PIXSTAT_BINARY", "nowhere")
    with pytest.warns(pixstat.PixstatWarning, match="matches nothing"):
        there = client.ls("data", split="val", exclude="nothing")
    assert (there, there.inputs, there.summary) == (here, here.inputs, here.summary) and len(there.inputs) == 2
    with pytest.raises(pixstat.ScanError, match="no images"):
        client.ls("data", include="nothing")


def test_a_growing_dataset_is_saved_listed_found_and_deleted(site, client, without_binary):
    samples.write(site.data, samples.images())
    first, again = (client.scan("data", save="cats") for _ in range(2))
    assert first.saved == again.saved and (first.saved.created, again.saved.created) == (True, False)
    assert (str(first.saved), first.saved.url) == ("cats@1", f"{client.url}/v1/results/cats/1")
    samples.write(site.data, {"a/new.png": samples.noise(77)})
    second = client.scan("data", save="cats@v2")
    assert second.mean == json.loads(site.scan("data"))["mean"] != first.mean

    versions = client.versions("cats")
    assert [(each.saved, each.images, each.mean, each.std) for each in versions] == [
        (second.saved, 7, second.mean, second.std), (first.saved, 6, first.mean, first.std)]
    assert client.datasets() == {"cats": versions[0]}
    assert client.find(first.document["dataset"]["fingerprint"]) == [first.saved]
    for name in ("cats@1", first.saved, first.saved.url):
        assert client.load(name).document == first.document
    client.delete(second.saved)
    assert client.load("cats").document == first.document
    with pytest.raises(pixstat.ServerError) as caught:
        client.load("cats@v2")
    assert caught.value.status == 404


def test_a_result_a_file_and_a_job_are_saved(site, server, client):
    result = pixstat.scan("common/clean")
    pixstat.save(result, "stats.json")
    server.ended(job := server.submit("common/clean"))
    saves = [client.save(result, "cats"), client.save(Path("stats.json"), "cats"), client.save("stats.json", "cats@a")]
    saves.append(client.save_job(job.split("/")[-1], "dogs"))
    assert [(str(each), each.created) for each in saves] == [
        ("cats@1", True), ("cats@1", False), ("cats@a", True), ("dogs@1", True)]
    assert all(client.load(each).document == result.document for each in saves)
    with pytest.raises(pixstat.ServerError) as caught:
        client.save(pixstat.scan("common/mixed"), "cats@a")
    assert caught.value.status == 409
    with pytest.raises(pixstat.PixstatError, match="another result is saved as cats@a"):
        client.scan("common/mixed", save="cats@a")


def test_names_are_checked_before_they_reach_a_route(server, client):
    result = client.scan("common/clean", save="cats")
    for name in ("", "../jobs", "cats/1", "cats?limit=1", "cats@", "caté"):
        for call in (client.load, client.delete, client.versions, client.check, client.unwatch,
                     lambda name: client.save(result, name), lambda name: client.scan("common/clean", save=name)):
            with pytest.raises(pixstat.UsageError):
                call(name)
    with pytest.raises(pixstat.UsageError, match="name the version"):
        client.delete("cats")
    assert len(client.versions("cats")) == len(server.jobs()) == 1


@pytest.mark.parametrize("token", ["sesame", "peek"])
def test_a_loaded_result_chooses_and_exports_with_the_clients_token(site, client, without_binary, token):
    samples.write_two_sensors(site.data)
    client.scan("data", save="flood")
    caller = pixstat.Client(client.url, token)
    whole, chosen = caller.load("flood"), caller.load("flood", input="optical", split=["train", "val"])
    client.scan("common/clean", save="flood")  # The latest is now another.
    assert str(whole.saved) == "flood@1" and whole.splits == ["train", "val"] and "train" in whole.summary
    assert whole.inputs["optical"].split("val").mean == approx(sensor_values("optical", "val").mean(0) / 255)
    means = [float(row.split(",")[1]) for row in chosen.export("csv").splitlines()[1:]]
    assert means == chosen.mean == approx(sensor_values("optical", "train", "val").mean(0) / 255)
    assert [each["name"] for each in caller.versions("flood")[1].inputs] == ["optical", "radar"]
    assert token.encode() not in pickle.dumps((whole, whole.saved))


@pytest.mark.parametrize("variable, token", [("PIXSTAT_TOKEN", "sesame"), ("PIXSTAT_READ_TOKEN", "peek")])
@pytest.mark.parametrize("kind", [str, Path])
def test_each_function_takes_a_url(client, monkeypatch, variable, token, kind):
    result = client.scan("common/clean", save="cats")
    url = kind(result.saved.url)
    with pytest.raises(pixstat.ServerError):
        pixstat.load(url)
    monkeypatch.setenv(variable, token)
    loaded = pixstat.load(url)
    assert loaded.mean == pixstat.merge(url).mean == result.mean and f"{result.mean[0]:.4f}"[:5] in str(loaded)
    assert pixstat.compare(url, loaded)["shift"] == [0, 0, 0]
    assert pixstat.export(url, "keras") == loaded.export("keras") == result.export("keras")
    Path("model.bin").write_bytes(b"weights")
    pixstat.attach(url, "model.bin")
    assert pixstat.verify("model.bin", url)
    assert pixstat.inspect("model.bin", client.url)["datasets"][0]["results"][0]["url"] == result.saved.url


def test_inspect_uses_a_clients_token(client, monkeypatch):
    monkeypatch.setenv("PIXSTAT_TOKEN", "wrong")
    Path("model.bin").write_bytes(b"weights")
    pixstat.attach(client.scan("common/clean", save="cats"), "model.bin")
    assert pixstat.inspect("model.bin", server=client)["datasets"][0]["results"][0]["name"] == "cats"


def test_the_read_token_only_reads(client):
    result = client.scan("common/clean", save="cats")
    reader = pixstat.Client(client.url, "peek")
    for call in (lambda: reader.save(result, "dogs"), lambda: reader.delete("cats@1"), reader.watches,
                 lambda: reader.scan("common/clean"), lambda: reader.ls("common/clean")):
        with pytest.raises(pixstat.ServerError) as caught:
            call()
        assert caught.value.status == 403


def test_a_token_goes_only_to_a_saved_results_url_and_follows_no_redirect(client, monkeypatch):
    monkeypatch.setenv("PIXSTAT_TOKEN", "sesame")
    with impostor() as (url, requests):
        route = "/behind/a/proxy/v1/results/cats/1?split=val"
        for load, other in [(client.load, url + route), *((pixstat.load, other) for other in other_urls(url))]:
            with pytest.raises(pixstat.UsageError) as caught:
                load(other)
            assert "sesame" not in str(caught.value)
        assert not requests
        with pytest.raises(pixstat.ServerError, match="302"):
            pixstat.load(url + route)
        assert requests == [(route, "Bearer sesame")]


@pytest.mark.parametrize("kind", ["version", "label", "saved", "url", "result", "document", "release"])
def test_a_watch_sees_dark_new_files(site, client, kind):
    samples.write(site.data, {f"{seed}.png": samples.noise(seed) for seed in range(40)})
    result = client.scan("data", save="cats")
    pixstat.save(result, "stats.json")
    Path("model.bin").write_bytes(b"weights")
    pixstat.attach(result, "model.bin")
    baseline = {"version": "1", "label": "cats@1", "saved": result.saved, "url": result.saved.url, "result": result,
                "document": "stats.json", "release": "model.bin"}[kind]
    watch = client.watch("cats", "data", interval=datetime.timedelta(days=1), baseline=baseline,
                         gates={"max_shift": 0.5}, exclude=["tmp/*"])
    assert (watch.interval, watch.gates, watch.options) == (86400, {"max_shift": 0.5}, {"exclude": ["tmp/*"]})
    assert client.check("cats").status == "ok"

    samples.write(site.data, {"40.png": samples.encoded(samples.Image.new("RGB", (24, 24), (9, 9, 9)))})
    watch = client.check("cats")
    assert (watch.status, watch.whole["ok"], watch.new["ok"]) == ("failed", True, False)
    assert watch.new["shift"] == approx([(9 / 255 - mean) / std for mean, std in zip(result.mean, result.std)])
    assert client.watches() == {"cats": watch} and client.load(f"cats@{watch.version}").document["images"]["used"] == 41
    assert client.accept("cats").status == "ok"
    client.unwatch("cats")
    assert client.watches() == {}


def test_a_baseline_may_be_a_release_with_several_inputs_or_without_a_record(site, client):
    samples.write_two_sensors(site.data)
    config = json.dumps({"image_mean": [0.5] * 3, "image_std": [0.25] * 3}).encode()
    samples.write(site.folder, {"model.bin": b"one", "hub/model.bin": b"two", "hub/preprocessor_config.json": config})
    result = client.scan("data")
    for name in result.inputs:
        pixstat.attach(result, "model.bin", input=name)
    client.watch("flood", "data", baseline="model.bin")
    assert client.check("flood").whole["shift"] == [0, 0, 0, 0]
    for release in ("hub", "hub/preprocessor_config.json"):
        client.watch("optical", "data", baseline=release, input="optical")
        shifts = (sensor_values("optical", "train").mean(0) / 255 - 0.5) / 0.25
        assert client.check("optical").whole["shift"] == approx(shifts)
