import json
import pickle
import signal
import socket
import subprocess
import sys
import types
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pixstat
import pytest
import samples
from harness import ENDLESS, PATIENCE, until

pytestmark = pytest.mark.filterwarnings("error::pixstat.PixstatWarning")

CLEAN = "common/clean"


@pytest.fixture(autouse=True)
def without_binary(monkeypatch):
    monkeypatch.setenv("PIXSTAT_BINARY", "nowhere")


@pytest.fixture
def refusing_url():
    """A port of ours on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def first_job(server):
    return server.under_way("/v1/jobs/" + until(server.jobs)[0]["id"])


def test_a_job_gives_the_local_document(site):
    server = site.serve()
    options = {"exclude": ("a/0*",), "quantiles": [0.5], "histogram": True, "audit": False, "crop": (8, 8), "scale": 2}
    result = pixstat.Client(server.url + "/").scan(Path(CLEAN), **options)
    assert result.document == json.loads(site.scan(CLEAN, **result.document["options"]))
    assert result.document["options"].keys() == options.keys() - {"audit"}
    assert [job["status"] for job in server.jobs()] == ["done"]


def test_exports_come_from_the_server(site):
    Path("stats.json").write_bytes(site.scan(CLEAN))
    result = pixstat.Client(site.serve().url).scan(CLEAN)
    assert result.export("keras") == site.run("export", "stats.json", "--to", "keras").stdout.decode()
    assert result.export("batchnorm") == site.run("export", "stats.json", "--to", "batchnorm").stdout
    with pytest.warns(pixstat.PixstatWarning, match="one scale"):
        result.export("opencv")
    with pytest.raises(pixstat.UsageError, match="keras"):
        result.export("kreas")


def test_to_torchvision_gets_its_numbers_from_the_server(site, monkeypatch):
    monkeypatch.setitem(sys.modules, "torchvision.transforms", types.SimpleNamespace(Normalize=dict))
    result = pixstat.Client(site.serve().url).scan(CLEAN)
    assert result.to_torchvision() == {"mean": result.mean, "std": result.std}


def test_an_error_has_the_servers_advice(site):
    samples.write(site.data, samples.blocked())
    client = pixstat.Client(site.serve().url)
    with pytest.raises(pixstat.ScanError, match=r"\n  client.scan\('data', exclude=") as caught:
        client.scan("data")
    assert client.scan("data", quiet=True, **caught.value.advice[-1].options).document["images"]["used"] == 7


def test_warnings(site):
    client = pixstat.Client(site.serve().url)
    with pytest.warns(pixstat.PixstatWarning, match="could not use 2 files"):
        client.scan("common/mixed")
    client.scan("common/mixed", quiet=True)


def test_errors_have_the_servers_message(site):
    server = site.serve()
    for kind, status, dataset, options in [
        (pixstat.UsageError, 400, CLEAN, {"colour": "gray"}),
        (pixstat.UsageError, 400, CLEAN, {"threads": 1}),
        (pixstat.ScanError, 422, "data", {}),
        (pixstat.ServerError, 404, "data/nowhere", {}),
    ]:
        with pytest.raises(kind) as caught:
            pixstat.Client(server.url).scan(dataset, **options)
        assert str(caught.value) == server.get("/v1/stats", dataset=dataset, **options).expect(status).json["detail"]


def test_the_token(site, monkeypatch):
    url = site.serve(token="sesame").url
    with pytest.raises(pixstat.ServerError) as caught:
        pixstat.Client(url).scan(CLEAN)
    assert caught.value.status == pickle.loads(pickle.dumps(caught.value)).status == 401
    monkeypatch.setenv("PIXSTAT_TOKEN", "sesame\n")
    assert pixstat.Client(url).scan(CLEAN).export("csv") and "sesame" not in repr(pixstat.Client(url))
    monkeypatch.setenv("PIXSTAT_TOKEN", "wrong")
    saved = pickle.dumps(pixstat.Client(url, token="sesame").scan(CLEAN))
    assert pickle.loads(saved).mean and b"sesame" not in saved


def test_proxies_are_ignored(site, monkeypatch, refusing_url):
    url = site.serve().url
    for name in ("http_proxy", "all_proxy"):
        monkeypatch.setenv(name, refusing_url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    assert pixstat.Client(url).scan(CLEAN).mean


def test_no_server(refusing_url):
    with pytest.raises(pixstat.ServerError, match=f"cannot reach {refusing_url}"):
        pixstat.Client(refusing_url).scan(CLEAN)


@pytest.mark.parametrize("url", ["", "ftp://127.0.0.1", "http://127.0.0.1:port", "http://me:secret@127.0.0.1"])
def test_wrong_urls(url):
    with pytest.raises(pixstat.UsageError):
        pixstat.Client(url)


def test_an_interrupt_cancels_the_job(site):
    server = site.serve()
    script = "import pixstat, signal; signal.signal(2, signal.default_int_handler); pixstat.Client(%r).scan(%r)"
    python = subprocess.Popen([sys.executable, "-B", "-c", script % (server.url, ENDLESS)], stderr=subprocess.PIPE)
    site.processes.append(python)
    job = first_job(server)
    until(lambda: server.job(job)["progress"]["images"] > 20)
    python.send_signal(signal.SIGINT)
    assert b"KeyboardInterrupt" in python.communicate(timeout=PATIENCE)[1]
    assert server.ended(job)["status"] == "cancelled"


@pytest.mark.parametrize("state", [True, False])
def test_a_scan_outlasts_a_restart(site, state):
    server = site.serve(state=state)
    samples.write(site.data, {"a.tar.gz": (site.folder / ENDLESS).read_bytes()})
    with ThreadPoolExecutor() as pool:
        scan = pool.submit(pixstat.Client(server.url, patience=PATIENCE).scan, "data", quiet=True)
        first_job(server)
        server.kill()
        samples.write(site.data, {"a.tar.gz": samples.tar(samples.images())})
        server.start()
        assert scan.result(PATIENCE).document == json.loads(site.scan("data"))


def test_patience_ends(site):
    server = site.serve()
    with ThreadPoolExecutor() as pool, pytest.warns(pixstat.PixstatWarning, match="the server is unavailable"):
        scan = pool.submit(pixstat.Client(server.url, patience=0.3).scan, ENDLESS)
        first_job(server)
        server.kill()
        assert "cannot reach" in str(scan.exception(PATIENCE))
