"""input and split, as options of a scan and on a stored result."""

import json

import pytest
import samples
from pytest import approx
from samples import sensor_values

CHOICE = {"input": "optical", "split": "val"}


@pytest.fixture
def job(site, server):
    samples.write_two_sensors(site.data)
    route = server.submit("data", histogram=True, audit=True)
    assert json.loads(server.result(route))["mean"] is None
    return route


def test_a_stored_result_gives_what_a_scan_with_the_choice_gives(site, server, job):
    local = json.loads(site.scan("data", histogram=True, audit=True, **CHOICE))
    assert local["mean"] == approx(sensor_values("optical", "val").mean(0) / 255)
    assert json.loads(server.stats("data", histogram="true", audit="true", **CHOICE)) == local
    scans = server.metrics()["scans_started_total"]
    assert server.get(job + "/result", **CHOICE).expect(200).json == local
    assert server.get(job + "/result", format="view", **CHOICE).expect(200).json["document"]["mean"] == local["mean"]
    assert server.metrics()["scans_started_total"] == scans
    assert server.post("/v1/stats", {"sources": ["data"]}, **CHOICE).expect(200).json["mean"] == local["mean"]


@pytest.mark.parametrize("thumbnails", ["true", "false"])
def test_the_report_is_of_the_choice(server, job, thumbnails):
    server.get(job + "/result", format="report", thumbnails=thumbnails, **CHOICE).expect(200, '"split":"val"')


def test_each_choice_has_its_own_export(server, job):
    for split in ("train", "val", "train"):
        for sensor in ("optical", "radar"):
            response = server.get(job + "/result", format="stac-mlm", input=sensor, split=split).expect(200)
            means = [each["mean"] for each in response.json["mlm:input"][0]["value_scaling"]]
            assert means == approx(sensor_values(sensor, split).mean(0))


def test_a_wrong_choice_is_the_requests_fault(server, job):
    server.get(job + "/result", format="csv").expect(400, "radar")
    server.get(job + "/result", input="sonar").expect(400, "radar")
    server.get(job + "/result", split="test").expect(400, "val")
    server.get(job + "/result", split="best").expect(400, "takes train")
    server.get(job + "/result", crop=3).expect(400, "no query parameter 'crop'")
    server.get(job + "/comparison", split="val").expect(400, "with=ID")


def test_a_job_is_compared_with_itself(server, job):
    train, val = sensor_values("radar", "train"), sensor_values("radar", "val")
    each = server.get(job + "/comparison", split=["train", "val"]).expect(200).json
    radar = server.get(job + "/comparison", split=["train", "val"], input="radar").expect(200).json
    assert radar["std_ratio"] == each["std_ratio"][3:] == approx([val.std() / train.std()])


def test_a_merge_chooses(site, server, job):
    parts = [json.loads(site.scan("data", shard=f"{index}/2")) for index in range(2)]
    merged = server.post("/v1/merge", {"documents": parts}, **CHOICE).expect(200).json
    assert merged["mean"] == approx(sensor_values("optical", "val").mean(0) / 255)


@pytest.mark.parametrize("way", ["query", "body", "query beside a body", "upload"])
def test_a_scan_exports_its_choice(site, server, way):
    samples.write_two_sensors(site.data)
    files = {str(path.relative_to(site.data)): path.read_bytes() for path in sorted(site.data.rglob("*.*"))}

    def ask(**choice):
        return {
            "query": lambda: server.get("/v1/stats", dataset="data", format="stac-mlm", **choice),
            "body": lambda: server.post("/v1/stats", {"sources": ["data"], "options": choice, "format": "stac-mlm"}),
            "query beside a body": lambda: server.post("/v1/stats", {"sources": ["data"]}, format="stac-mlm", **choice),
            "upload": lambda: server.post("/v1/stats", samples.tar(files), name="a.tar", format="stac-mlm", **choice),
        }[way]()

    for sensor, split in (("optical", "val"), ("radar", "train")):
        scaling = ask(input=sensor, split=split).expect(200).json["mlm:input"][0]["value_scaling"]
        assert [each["mean"] for each in scaling] == approx(sensor_values(sensor, split).mean(0))
    ask(split="val").expect(400, "radar")
    ask(input="sonar").expect(400, "radar")
