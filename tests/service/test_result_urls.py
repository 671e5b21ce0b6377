"""A saved result's URL in place of a document. The same command on the document's file says what to expect."""

import json

import pytest
import samples
from impostor import impostor, other_urls
from pytest import approx
from samples import sensor_values

AS_READER = {"prefix": ["env", "PIXSTAT_READ_TOKEN=peek"]}
CALLERS = pytest.mark.parametrize("caller", [{"token": "sesame"}, AS_READER], ids=["owner", "reader"])


@pytest.fixture
def guarded(site):
    return site.serve(token="sesame", **AS_READER)


def saved(site, server, name, *arguments):
    """Returns its URL, and writes its document as NAME.json."""
    site.command(*arguments, "--server", server.url, "--save", name, "-o", f"{name}.json", token="sesame")
    return f"{server.url}/v1/results/{name if '@' in name else name + '@latest'}".replace("@", "/")


@CALLERS
def test_each_command_takes_one(site, guarded, caller):
    # The version looks like the name of a model's file.
    url, other = saved(site, guarded, "a@1.onnx", "common/mixed/a"), saved(site, guarded, "b", "common/medium")
    samples.write(site.folder, {"model.bin": b"weights"})

    def check(command, *flags, code=0):
        expected = site.command(command, *flags, code=code)[0]
        flags = [{"a@1.onnx.json": url, "b.json": other}.get(flag, flag) for flag in flags]
        assert site.command(command, *flags, code=code, **caller)[0] == expected

    check("export", "a@1.onnx.json", "--to", "keras")
    check("compare", "a@1.onnx.json", "a@1.onnx.json", "--json")
    check("attach", "a@1.onnx.json", "model.bin", "--dry-run")
    site.command("attach", url, "model.bin", **caller)
    check("verify", "model.bin", "--against", "a@1.onnx.json", "--json")
    check("verify", "model.bin", "--against", "b.json", "--json", code=1)
    mean = json.loads(site.scan("common/mixed/a"))["mean"]
    assert json.loads(site.command("export", url, "--document", **caller)[0])["mean"] == mean
    assert str(mean[0]) in site.command("report", url, "-o", "-", **caller)[0]
    assert "not an ONNX model" in site.command("bake", url, "model.bin", "-o", "out.onnx", code=1, **caller)[1]
    assert "measured on a@1.onnx" in site.command("inspect", "model.bin", "--server", guarded.url, **caller)[0]


@CALLERS
def test_a_choice_is_a_flag_or_the_query(site, guarded, caller):
    samples.write_two_sensors(site.data)
    url = saved(site, guarded, "flood", "data")
    for choice in ([url, "--input", "optical", "--split", "val"], [url + "?split=val", "--input", "optical"],
                   [url + "?input=optical&split=val"]):
        rows = site.command("export", *choice, "--to", "csv", **caller)[0].splitlines()[1:]
        assert [float(row.split(",")[1]) for row in rows] == approx(sensor_values("optical", "val").mean(0) / 255)
    verdict = site.command("compare", url, url + "?split=val", "--input", "radar", "--json", **caller)[0]
    ratio = sensor_values("radar", "val").std() / sensor_values("radar", "train").std()
    assert json.loads(verdict)["std_ratio"] == approx([ratio])


def test_saved_shards_merge(site, guarded):
    samples.write(site.data, samples.images())
    urls = [saved(site, guarded, f"part@{index}", "data", "--shard", f"{index}/2") for index in range(2)]
    merged = json.loads(site.command("merge", *urls, "--json", token="sesame")[0])
    assert merged["mean"] == json.loads(site.scan("data"))["mean"]


def test_refusals_have_the_servers_words(site, guarded):
    url = saved(site, guarded, "cats", "common/mixed/a")
    assert "PIXSTAT_" in site.command("export", url, "--to", "csv", code=1)[1]
    assert "dogs" in site.command("export", url.replace("cats", "dogs"), "--to", "csv", code=1, **AS_READER)[1]
    for way in ([], ["--upload"]):
        site.command("common/medium", "--server", guarded.url, "--save", "cats", *way, code=1, **AS_READER)


def test_the_token_goes_only_to_a_saved_results_url_and_follows_no_redirect(site):
    with impostor() as (url, requests):
        for other in other_urls(url):
            assert "sesame" not in site.command("export", other, "--to", "csv", token="sesame", code=2)[1]
        assert not requests
        route = "/behind/a/proxy/v1/results/cats/1?split=val"
        errors = site.command("export", url + route, "--to", "csv", token="sesame", code=1, **AS_READER)[1]
        assert "redirect" in errors and "sesame" not in errors
        assert requests == [(route, "Bearer sesame")]


def test_a_watch_takes_one_for_its_baseline(site, guarded):
    url = saved(site, guarded, "cats", "common/mixed/a")
    arguments = ["watch", "dogs", "common/mixed/a", "--server", guarded.url, "--baseline", url, "--json"]
    assert json.loads(site.command(*arguments, token="sesame")[0])["whole"]["shift"] == [0, 0, 0]
