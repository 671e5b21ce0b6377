"""Each command finds the same images, and any file that an option names may lie in S3."""

import json
import random

import pyarrow as pa
import pyarrow.parquet as pq
import samples
from documents import numbers
from harness import Site
from proxy import Proxy, Reply, Request
from store import Store


def test_images_beside_a_table_of_their_paths_count_once(site: Site) -> None:
    images = {f"images/{seed}.png": samples.noise(seed) for seed in range(24)}
    samples.write(site.data, images)
    cell = pa.struct([("bytes", pa.binary()), ("path", pa.string())])
    column = pa.array([{"bytes": None, "path": path} for path in images], cell)
    pq.write_table(pa.table({"image": column}), site.data / "train.parquet")
    listing = json.loads(site.run("ls", "data", "--json").stdout)
    assert {
        "scan": json.loads(site.scan("data"))["images"]["used"],
        "ls": sum(series["images"] for series in listing["series"]),
        "sample": json.loads(site.scan("data", sample=5))["sampling"]["population"],
    } == dict.fromkeys(["scan", "ls", "sample"], len(images))
    assert numbers(site.scan("data", sample=len(images))) == numbers(site.scan("data"))


def test_a_local_source_takes_its_exclusions_from_s3(site: Site, store: Store, proxy: Proxy) -> None:
    samples.write(site.data, samples.images(6))
    exclusions = store.put("private/exclusions", {"bad.txt": b"a/0.png\nb/3.png\n"}) + "/bad.txt"
    document = site.scan("data", exclude_from=exclusions)
    assert json.loads(document)["images"]["used"] == 4
    assert numbers(document) == numbers(site.scan("data", exclude=["a/0.png", "b/3.png"]))


def test_folders_that_begin_alike_across_the_edge_of_a_page(site: Site, store: Store, proxy: Proxy) -> None:
    """The store lists cat/ before cat-2/, although its bytes come later."""
    sizes = {"cat": 1010, "cat-2": 5, "dog": 3}
    files = {f"{folder}/{number}.png": samples.noise(0) for folder, size in sizes.items() for number in range(size)}
    assert json.loads(site.scan(store.put("private/alike", files)))["images"]["used"] == len(files)


def test_keys_in_no_order(site: Site, store: Store, proxy: Proxy) -> None:
    """AWS's directory buckets list them so."""
    files = {f"{folder}/{number}.png": samples.noise(number) for folder in "abcd" for number in range(10)}
    source = store.put("private/unordered", files)

    def shuffle(request: Request) -> Reply:
        if not request.is_listing or request.query["prefix"] != "unordered/":
            return request.forward()
        page = int(request.query.get("continuation-token", 0))
        more = f"<IsTruncated>true</IsTruncated><NextContinuationToken>{page + 1}</NextContinuationToken>"
        entries = "".join(
            f"<Contents><Key>unordered/{name}</Key><Size>{len(files[name])}</Size></Contents>"
            for name in random.Random(0).sample(list(files), len(files))[8 * page:8 * page + 8]
        )
        return Reply(200, f"<ListBucketResult>{entries}{more * (page < 4)}</ListBucketResult>".encode())

    proxy.rule = shuffle
    samples.write(site.data, files)
    assert numbers(site.scan(source)) == numbers(site.scan("data"))


def test_a_list_names_a_member_of_an_archive_in_s3(site: Site, store: Store, proxy: Proxy) -> None:
    archive = store.put("private/members", {"a.tar": samples.tar(samples.images(4))}) + "/a.tar"
    samples.write(site.data, {"l.txt": f"{archive}/a/0.png\n{archive}/b/1.png\n{archive}/none.png\n".encode()})
    images = json.loads(site.scan("data", list="data/l.txt"))["images"]
    assert (images["used"], images["failed"]) == (2, 1)
