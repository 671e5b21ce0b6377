import io
import gzip
import json
import random
import re
import signal
import threading
import time
import zipfile
import zlib
from resource import RLIMIT_NOFILE, setrlimit
from urllib.parse import quote

import numpy as np
import pytest
import samples
from documents import failure, results
from harness import PATIENCE, until
from proxy import Reply, refusal
from store import KEY, SECRET, variables_for

pytestmark = pytest.mark.usefixtures("proxy")

MIB = 1 << 20
TOKEN = "session/token+of/the+tests=="


@pytest.fixture
def prefix(request):
    return "private/" + re.sub(r"\W", "-", request.node.name)


@pytest.fixture
def mirror(site, store, prefix):
    """Puts files into `data` and into the store."""

    def put(files):
        samples.write(site.data, files)
        return store.put(prefix, files)

    return put


def large_files(first_seed=0):
    """13 MiB, which is several ranges."""
    return {f"{number}.bmp": samples.noise(first_seed + number, "BMP", 600) for number in range(13)}


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, member in files.items():
            archive.writestr(name, member)
    return content.getvalue()


def test_many_keys_on_few_connections(site, proxy, many, many_in_s3):
    options = {"group_by": 1, "histogram": True, "threads": 2}
    assert results(site.scan(many_in_s3, **options)) == results(site.scan("common/many", **options))
    assert any("continuation-token" in request.query for request in proxy.requests)
    assert len({request.connection for request in proxy.requests}) <= 64
    assert proxy.take_keys() == sorted(f"many/{name}" for name in many)


def test_the_same_bytes_at_any_thread_count_and_without_the_proxy(site, store, many_in_s3, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", variables_for(store.port)["AWS_ENDPOINT_URL"] + "/")
    assert site.scan(many_in_s3, threads=1) == site.scan(many_in_s3, threads=5)


def test_faults_that_pass_change_nothing(site, proxy, many_in_s3):
    def rule(request):
        fault = request.tries if request.is_listing else zlib.crc32(request.key.encode()) % 12 + 12 * request.tries - 12
        if fault in (1, 13):
            return refusal(503, "SlowDown") if fault == 1 else refusal(400, "RequestTimeout")
        if fault == 2:
            return None
        reply = request.forward()
        if fault == 3:
            reply.cut_at = len(reply.body) // 2
        elif fault == 4 and request.is_listing:
            reply.body = reply.body[:len(reply.body) // 2]
        elif fault == 5:
            reply = Reply(200, b"<html>Try later</html>") if request.is_listing else refusal(500, "InternalError")
        elif fault == 6:
            time.sleep(0.02)
        return reply

    proxy.rule = rule
    assert results(site.scan(many_in_s3 + "/")) == results(site.scan("common/many"))


def test_a_gateways_page_does_not_become_the_start_of_an_image(site, proxy, mirror):
    def rule(request):
        is_spoilt = request.key.endswith("2.png") and request.tries == 1
        return Reply(200, b"<html>Try later</html>") if is_spoilt else request.forward()

    source, proxy.rule = mirror(samples.images()), rule
    assert results(site.scan(source)) == results(site.scan("data"))


def test_connections_fit_the_limit_on_open_files(site, proxy, many_in_s3):
    def rule(request):
        time.sleep(0.2)
        return request.forward()

    proxy.rule = rule
    scan = site.spawn(many_in_s3, "--json", "--threads", 8, preexec_fn=lambda: setrlimit(RLIMIT_NOFILE, (256, 256)))
    document, errors = scan.communicate(timeout=PATIENCE)
    assert scan.returncode == 0, errors
    assert results(document) == results(site.scan("common/many"))


def test_one_worker_has_many_requests_in_flight(site, proxy, mirror):
    source, together = mirror(samples.images(32)), threading.Barrier(32, timeout=PATIENCE / 4)

    def rule(request):
        if not request.is_listing:
            together.wait()
        return request.forward()

    proxy.rule = rule
    assert results(site.scan(source, threads=1)) == results(site.scan("data"))


ODD_NAMES = ["a b", "a+b", "a%20b", "100%", "a&b=c", "a?b#c", "<a>'\"", "猫/ねこ", "é", "e\u0301", "a~*(1),;:@$!", " a /b"]


def test_odd_keys(site, mirror):
    source = mirror({f"{name}.png": samples.noise(seed) for seed, name in enumerate(ODD_NAMES)} | {"x +y.png": b""})
    document = json.loads(site.scan(source))
    assert document["images"]["used"] == len(ODD_NAMES) and results(document) == results(site.scan("data"))


def test_odd_prefixes(site, store, prefix):
    for name in ("a b+c", "猫&=%2F"):
        source = store.put(f"{prefix}/{name}", samples.images(3))
        assert json.loads(site.scan(source))["images"]["used"] == 3


def test_what_a_folder_holds_counts_as_on_disk(site, mirror):
    array = io.BytesIO()
    np.save(array, np.full((2, 8, 8, 3), 7, np.uint8))
    source = mirror(
        samples.mixed()
        | {".hidden/a.png": samples.noise(30), "__MACOSX/a.png": b"x", "a/no-ending": samples.noise(31)}
        | {"a/empty.png": b"", "a/0.npy": array.getvalue(), "arrays/x.npy": array.getvalue()}
        | {"large.bmp": samples.noise(32, "BMP", 2400), "b/large": samples.noise(33, "BMP", 1300)}
    )
    for options in ({}, {"include": "a/*"}, {"exclude": "large*", "audit": True}, {"sample": 5, "seed": 1}):
        assert results(site.scan(source, **options)) == results(site.scan("data", **options))


def test_a_source_is_a_folder_or_one_object(site, mirror):
    source = mirror(samples.mixed() | {"ab/0.png": samples.noise(40), "a.png": samples.noise(41)})
    for names in (["a"], ["a/"], ["a.png"], ["shard.tar"], ["a", "b"]):
        there, here = ([f"{top}/{name}" for name in names] for top in (source, "data"))
        assert results(site.scan(*there)) == results(site.scan(*here))
    assert results(site.scan(f"{source}/a", "data/b")) == results(site.scan("data/a", "data/b"))


def test_only_what_is_picked_is_fetched(site, proxy, many_in_s3):
    site.scan(many_in_s3, include="class-3/1?.png")
    assert proxy.take_keys() == ["many/class-3/10.png", "many/class-3/17.png"]
    site.scan(many_in_s3, include="class-*", sample=20)
    # Only a look at 12 files of each of the 7 folders shows that they are classes.
    assert len(proxy.take_keys()) == 20 + 7 * 12
    site.scan(many_in_s3, include="class-3", sample=20)
    assert len(proxy.take_keys()) == 20


def test_an_empty_object_that_marks_a_folder_does_not_hide_it(site, proxy, mirror):
    """SeaweedFS cannot hold both, as S3 can."""
    source = mirror(samples.images())
    key = source.split("/", 3)[3]

    def rule(request):
        reply = request.forward()
        if request.query.get("prefix") == key:
            marker = f"<Contents><Key>{key}</Key><Size>0</Size></Contents>"
            reply.body = f"<ListBucketResult>{marker}<IsTruncated>false</IsTruncated></ListBucketResult>".encode()
        return reply

    proxy.rule = rule
    assert results(site.scan(source)) == results(site.scan("data"))


def test_a_policy_that_allows_only_the_prefix_is_enough(site, proxy, mirror):
    """As with the condition "s3:prefix": "train/*"."""
    source = mirror(samples.images())
    folder = source.split("/", 3)[3] + "/"

    def rule(request):
        is_allowed = request.query.get("prefix", request.key).startswith(folder)
        return request.forward() if is_allowed else refusal(403, "AccessDenied")

    proxy.rule = rule
    assert results(site.scan(source)) == results(site.scan("data"))


@pytest.mark.parametrize("name, pack", [("a.tar", samples.tar), ("a.zip", zipped)])
def test_an_archive_is_resumed_by_range(site, proxy, mirror, name, pack):
    source, step = mirror({name: pack(large_files())}), 300_000

    def rule(request):
        reply = request.forward()
        reply.cut_at = step if len(reply.body) > step else None
        return reply

    proxy.rule = rule
    assert results(site.scan(source)) == results(site.scan("data"))
    # More cuts in one range than a request has tries.
    assert {request.first_byte for request in proxy.requests} >= set(range(0, 4 * MIB, step))


def test_a_cut_archive_fails_the_scan(site, mirror):
    assert "cut short" in failure(site, mirror({"a.tar": samples.tar(samples.images())[:3000]}))


@pytest.mark.parametrize("heeds_if_match", [True, False])
def test_an_object_replaced_midway_fails_the_scan(site, proxy, store, prefix, heeds_if_match):
    source = store.put(prefix, {"a.tar": samples.tar(large_files())})
    replaced = threading.Event()
    current = {}

    def rule(request):
        if request.first_byte > 0:
            replaced.wait(PATIENCE)
            if not heeds_if_match:
                return Reply(206, *part_of(current["a.tar"], request))
        reply = request.forward()
        if not request.is_listing and request.first_byte == 0:
            current["a.tar"] = samples.tar(large_files(100))
            store.put(prefix, current)
            replaced.set()
        return reply

    proxy.rule = rule
    assert "changed since it was listed" in failure(site, source)


def part_of(content, request):
    first, last = map(int, re.findall(r"\d+", request.headers["Range"]))
    return content[first:last + 1], (("Content-Range", f"bytes {first}-{last}/{len(content)}"), ("ETag", '"new"'))


def test_an_object_deleted_after_the_listing_fails_the_scan(site, proxy, store, mirror):
    def rule(request):
        if request.key.endswith("a/2.png"):
            store.request("DELETE", f"{request.bucket}/{request.key}")
        return request.forward()

    source, proxy.rule = mirror(samples.images()), rule
    assert re.search("a/2.png: .* changed since it was listed", failure(site, source))


def test_an_object_that_never_comes_is_no_damaged_image(site, proxy, mirror):
    source = mirror(samples.images())
    proxy.rule = lambda request: refusal(500, "Internal") if request.key.endswith("a/2.png") else request.forward()
    message = failure(site, source)
    assert f"cannot read {source}/a/2.png after 10 tries: the store answered 500 (Internal)" in message


def test_overlapping_prefixes_count_once(site, mirror):
    source = mirror(samples.images())
    once, twice = (json.loads(site.scan(*sources)) for sources in ([source], [source, source + "/a"]))
    assert (twice["mean"], twice["images"]["used"]) == (once["mean"], once["images"]["used"])


def test_packed_copies_count_once(site, mirror):
    files = {f"a/{i}.png": samples.noise(i) for i in range(4)} | {"a/4.tif": samples.noise(4, "TIFF")}
    packed = {"a.tar": samples.tar(files), "a.tar.gz": gzip.compress(samples.tar(files))}
    source = mirror(dict(list(files.items())[2:]) | packed)
    for sources, copies in (([source], 4), ([source + "/a.tar", source + "/a"], 3)):
        images = json.loads(site.scan(*sources))["images"]
        assert (images["used"], images["skipped"]) == (5, copies)


def test_an_idle_glob_is_reported(site, mirror):
    source = mirror({"a/b/1.png": samples.noise(1)})
    [warning] = json.loads(site.scan(source, exclude="*_mask.png"))["warnings"]
    assert warning["message"].endswith("such as a/b/1.png")


def test_a_refusal_is_not_tried_again(site, proxy, mirror):
    source = mirror(samples.images())
    proxy.rule = lambda request: refusal(403, "AccessDenied") if request.key.endswith("2.png") else request.forward()
    assert "a/2.png: the store answered 403 (AccessDenied)" in failure(site, source)
    assert max(proxy.tries.values()) == 1


def test_what_is_missing_is_named(site):
    assert "s3://private/nothing does not exist" in failure(site, "s3://private/nothing")
    assert "s3://no-such-bucket" in failure(site, "s3://no-such-bucket/a")
    assert "has no valid bucket name" in failure(site, "s3://", code=2)


def test_an_interrupt_does_not_wait_for_the_store(site, proxy):
    ended = threading.Event()
    proxy.rule = lambda request: ended.wait(PATIENCE) and None
    scan = site.spawn("s3://private/a")
    until(lambda: proxy.requests)
    scan.send_signal(signal.SIGINT)
    assert scan.wait(PATIENCE) == 130
    ended.set()


def test_unsigned(site, proxy, store, many_in_s3, monkeypatch):
    source = store.put("public/unsigned", samples.images())
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    assert "set both" in failure(site, source, code=2)
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    assert json.loads(site.scan(source))["images"]["used"] == 6
    assert "set AWS_ACCESS_KEY_ID" in failure(site, many_in_s3)
    assert not any("Authorization" in request.headers for request in proxy.requests)


def test_a_wrong_secret_is_refused(site, many_in_s3, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    assert "(SignatureDoesNotMatch); check the credentials" in failure(site, many_in_s3)


def test_secrets_are_sent_as_they_should_be_and_shown_nowhere(site, proxy, store, monkeypatch):
    store.put("public/secrets", {"good/a.png": samples.noise(0), "bad/a.png": samples.noise(1)})
    monkeypatch.setenv("AWS_SESSION_TOKEN", TOKEN)
    monkeypatch.setenv("AWS_REGION", "eu-west-2")
    sent = []

    def rule(request):
        sent.append(dict(request.headers.items()))
        if "bad/" in request.key:
            return refusal(403, "InvalidToken", f"{KEY} {TOKEN} {SECRET}")
        del request.headers["Authorization"], request.headers["x-amz-security-token"]  # The store issued no token.
        return request.forward()

    proxy.rule = rule
    server = site.serve("--root", "s3://public/secrets")
    shown = [site.scan("s3://public/secrets/good", cache="cache"), failure(site, "s3://public/secrets/bad").encode()]
    for dataset, status in (("secrets/good", 200), ("secrets/bad", 422)):
        job = server.submit(dataset)
        shown += [json.dumps(server.ended(job)).encode(), server.get(job + "/result").expect(status).body]
    shown.append(server.get("/metrics").body)
    server.stop()
    shown += [file.read_bytes() for file in site.folder.rglob("*") if file.is_file()]
    assert not [secret for secret in (KEY, SECRET, TOKEN) if secret.encode() in b"".join(shown)]
    for headers in sent:
        assert headers["x-amz-security-token"] == TOKEN and SECRET not in str(headers)
        assert re.search(r"/eu-west-2/s3/.*SignedHeaders=\S*x-amz-security-token", headers["Authorization"])


def test_the_cache_goes_by_etag(site, proxy, mirror, prefix):
    source = mirror({f"{seed}.bmp": samples.noise(seed, "BMP") for seed in range(4)})
    mirror({"a.tar": samples.tar(samples.images())})
    first = site.scan(source, cache="cache")
    assert len(proxy.take_keys()) == 5
    assert site.scan(source, cache="cache") == first and proxy.take_keys() == []

    mirror({"1.bmp": samples.noise(9, "BMP"), "2.bmp": samples.noise(2, "BMP")})  # Of the same size, and the same.
    assert results(site.scan(source, cache="cache")) == results(site.scan("data")) != results(first)
    assert proxy.take_keys() == [f"{prefix.removeprefix('private/')}/1.bmp"]


@pytest.mark.parametrize("count", [1, 3, 16])
def test_shards_fetch_each_image_once(site, proxy, many, many_in_s3, count):
    parts = [f"{index}.json" for index in range(count)]
    for index, part in enumerate(parts):
        site.scan(many_in_s3, shard=f"{index}/{count}", output=part)
    shared = ["many/shard.tar"] * (count - 1)  # It is the only archive, so each shard takes some of its members.
    assert proxy.take_keys() == sorted([*(f"many/{name}" for name in many), *shared])
    random.Random(count).shuffle(parts)
    assert results(site.scan("merge", *parts)) == results(site.scan("common/many"))


@pytest.fixture
def rooted(site, mirror):
    """A server whose root `lake` is a prefix with neighbours."""
    files = {f"in/{name}": content for name, content in samples.mixed().items()}
    source = mirror(files | {"out/a.png": samples.noise(50), "in-too/a.png": samples.noise(51)})
    return site.serve("--root", f"lake={source}/in")


def test_a_server_root(site, rooted):
    for part in ("", "/a", "/shard.tar"):
        assert results(rooted.stats(f"lake{part}")) == results(site.scan(f"data/in{part}"))
    listed = [rooted.get(f"/v1/datasets/{name}").expect(200).body for name in ("lake", "data/in")]
    assert listed[0] == listed[1].replace(b"data/in", b"lake")
    assert rooted.get("/v1/listing", dataset="lake").expect(200).body == site.run("ls", "data/in", "--json").stdout
    assert b"private" not in rooted.get("/v1/stats", dataset="lake/nothing").expect(404, "lake/nothing").body


def test_requests_cannot_leave_the_root(proxy, rooted, prefix):
    names = ["lake/../out", "lake/%2E%2E/out", "lake/..%2Fout", "lake/a/../../out", "lake-too", "lake//../out"]
    names += ["lake/?prefix=", "lake/&prefix=", "lake/..\\out", f"s3://{prefix}/out", f"lake/s3://{prefix}/out"]
    for name in names:
        assert rooted.get("/v1/stats", dataset=name).status in (400, 403, 404)
        assert rooted.get("/v1/listing", dataset=name).status in (400, 403, 404)
        assert rooted.get("/v1/datasets/" + quote(name)).status in (400, 403, 404)
    for option in ("mask", "list"):
        for place in (f"s3://{prefix}/out", "lake/../out"):
            assert rooted.get("/v1/stats", dataset="data/in", **{option: place}).status in (400, 403, 404)
    for option in ("endpoint", "bucket"):
        rooted.get("/v1/stats", dataset="lake", **{option: "public"}).expect(400)
    for request in proxy.requests:
        assert f"{request.bucket}/{request.query.get('prefix', request.key)}".startswith(f"{prefix}/in/")


def test_a_job_is_cancelled_while_the_store_hangs(proxy, rooted):
    ended = threading.Event()
    proxy.rule = lambda request: request.forward() if request.is_listing else ended.wait(2 * PATIENCE) and None
    job = rooted.submit("lake")
    until(proxy.take_keys)
    assert rooted.cancel(job)["status"] == "cancelled"
    rooted.await_scans(0)
    ended.set()


def test_detached_headers_find_their_data_files(site, mirror):
    document = json.loads(site.scan(mirror(samples.detached_headers()), shape="10x10"))
    assert (document["count"], document["mean"], document["problems"]) == ([6000], [2 / 255], [])


def test_data_files_of_any_ending_are_found(site, mirror):
    document = json.loads(site.scan(mirror(samples.unusual_pairs())))
    assert (document["count"], document["mean"], document["problems"]) == ([6000], [2 / 255], [])


def test_sidecars_are_known_from_the_listing(site, proxy, mirror):
    source = mirror(samples.tiffs_with_sidecars())
    assert json.loads(site.scan(source, include="*.tif"))["count"] == [8 + 16 + 15]
    assert sum(request.is_listing for request in proxy.requests) == 2  # The other looks for pixstat.yaml.
    assert json.loads(site.scan(source + "/a.tif"))["count"] == [8]


def test_zarr_stores_whose_metadata_is_on_a_later_page(site, mirror):
    images = np.random.default_rng(0).integers(0, 256, (1001, 4, 4, 3), "u1")
    metadata = {
        "zarr_format": 3, "node_type": "array", "shape": images.shape, "data_type": "uint8", "fill_value": 0,
        "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [1, 4, 4, 3]}},
        "chunk_key_encoding": {"name": "default", "configuration": {"separator": "."}}, "codecs": [{"name": "bytes"}],
    }
    chunks = {f"x/c.{number}.0.0.0": image.tobytes() for number, image in enumerate(images)}
    source = mirror(chunks | {"x/zarr.json": json.dumps(metadata).encode()})
    document = site.scan(source)
    assert json.loads(document)["mean"] == pytest.approx(images.mean((0, 1, 2)) / 255, rel=1e-12)
    assert results(document) == results(site.scan("data"))
