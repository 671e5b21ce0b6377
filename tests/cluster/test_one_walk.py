"""Each command finds the same images, and any file that an option names may lie in S3."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import samples
from documents import numbers
from harness import Site
from proxy import Proxy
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
