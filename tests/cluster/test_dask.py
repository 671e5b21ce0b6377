import contextlib
import itertools
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pixstat
import pytest
import samples
from distributed import Client, LocalCluster
from documents import results
from harness import ENDLESS, PATIENCE, until
from PIL import Image
from processes import is_scanning, scans_of


def two_workers():
    """LocalCluster's other modes probe an outside address."""
    return LocalCluster(
        host="127.0.0.1", dashboard_address="127.0.0.1:0", processes=True, n_workers=2, threads_per_worker=1
    )


@pytest.fixture(scope="module")
def cluster():
    with two_workers() as cluster:
        yield cluster


@pytest.fixture
def client(cluster):
    with Client(cluster) as client:
        client.wait_for_workers(2, PATIENCE)
        yield client


def running_scans(workers):
    return [(worker, scan) for worker in workers for scan in scans_of(worker)]


@pytest.mark.parametrize("shards", [None, 1, 3, 40])
def test_any_number_of_shards_gives_the_local_document(site, client, shards):
    source, options = site.folder / "common/many", {"group_by": 1, "quantiles": [0.5], "exclude": ["class-0/*"]}
    with pytest.warns(pixstat.PixstatWarning, match="could not use 2 files") as caught:
        result = pixstat.dask.scan(client, source, shards=shards, **options)
    assert results(result.document) == results(site.scan(source, **options))
    assert [warning.filename for warning in caught if warning.category is pixstat.PixstatWarning] == [__file__]


def test_a_second_scan_sees_new_files_and_most_shards_may_be_empty(site, client):
    for count in (1, 2):
        samples.write(site.data, samples.images(count))
        assert results(pixstat.dask.scan(client, site.data, shards=33).document) == results(site.scan("data"))


@pytest.mark.parametrize("name, shards", [("m.csv", 20), ("m.jsonl", 2)])
def test_the_manifest_has_the_local_rows(site, client, name, shards):
    source = site.folder / "common/many"
    site.scan(source, audit=True, manifest=f"local-{name}")
    pixstat.dask.scan(client, source, shards=shards, manifest=site.folder / name, quiet=True)
    local, joined = (sorted((site.folder / each).read_text().splitlines()) for each in (f"local-{name}", name))
    assert joined == local


def test_the_choice_is_made_of_the_whole(site, client):
    samples.write_two_sensors(site.data)
    result = pixstat.dask.scan(client, site.data, shards=20, input="optical", split="val")
    assert result.mean == pytest.approx(samples.sensor_values("optical", "val").mean(0) / 255)
    assert result.choose("radar", "train").mean == pixstat.scan(site.data, input="radar").mean


def test_strict_judges_the_whole(site, client):
    samples.write(site.data, samples.images(3) | {"odd.tif": samples.encoded(Image.new("F", (2, 2)), "TIFF")})
    for shards in (1, 3, 16):
        with pytest.raises(pixstat.ScanError, match="could not use odd.tif"):
            pixstat.dask.scan(client, site.data, shards=shards, strict=True)


def test_errors_keep_their_type_and_message(site, client):
    with pytest.raises(pixstat.ScanError, match="no images in"):
        pixstat.dask.scan(client, site.data)
    with pytest.raises(pixstat.UsageError, match="did you mean color"):
        pixstat.dask.scan(client, site.data, colour="gray")
    for options in ({"shard": (0, 2)}, {"shards": 0}, {"sample": 5}):
        with pytest.raises(pixstat.UsageError, match="shard"):
            pixstat.dask.scan(client, site.data, **options)


def test_only_the_workers_need_the_binary(site, client, monkeypatch):
    samples.write(site.data, samples.images())
    expected = pixstat.scan(site.data).export("keras")
    monkeypatch.setenv("PIXSTAT_BINARY", "nowhere")
    assert pixstat.dask.scan(client, site.data).export("keras") == expected


def test_an_interrupt_ends_the_running_shards(site, client):
    workers = client.run(os.getpid).values()

    def interrupt():
        until(lambda: running_scans(workers))
        os.kill(os.getpid(), signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with ThreadPoolExecutor() as pool, pytest.raises(KeyboardInterrupt):
        pool.submit(interrupt)
        pixstat.dask.scan(client, site.folder / ENDLESS, shards=1)
    signal.signal(signal.SIGINT, before)
    until(lambda: not running_scans(workers))


@contextlib.contextmanager
def held(proxy, after):
    """Until the block ends, the store serves only the first `after` objects that it is asked for."""
    count, released = itertools.count(), threading.Event()

    def rule(request):
        if not request.is_listing and next(count) >= after:
            released.wait(2 * PATIENCE)
        return request.forward()

    proxy.rule = rule
    try:
        yield
    finally:
        released.set()


@pytest.mark.parametrize("victim", ["worker", "scan"])
def test_what_is_killed_midway_is_redone_and_counted_once(site, proxy, many, many_in_s3, victim):
    """On a cluster of its own, whose workers begin with this test's AWS_ variables, also when they are restarted."""
    with two_workers() as cluster, Client(cluster) as client, ThreadPoolExecutor() as pool:
        workers = client.run(os.getpid).values()
        with held(proxy, after=len(many) // 2):
            scan = pool.submit(pixstat.dask.scan, client, many_in_s3, shards=18, quiet=True)
            until(lambda: sum(not request.is_listing for request in proxy.requests) > len(many) // 2 + 8)
            worker, child = until(lambda: running_scans(workers))[0]
            with contextlib.suppress(ProcessLookupError):  # One shard may just have had all its objects.
                os.kill(worker if victim == "worker" else child, signal.SIGKILL)
            until(lambda: not is_scanning(child))
        assert results(scan.result(PATIENCE).document) == results(site.scan("common/many"))
