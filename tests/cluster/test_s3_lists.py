"""Lists and masks in S3 give what they give on disk."""

import json

import pytest
import samples
from documents import results

pytestmark = pytest.mark.usefixtures("proxy")

NAMES = ["a/0", "a/1", "b/2", "b/é"]
FILES = {f"photos/{name}.png": samples.noise(seed) for seed, name in enumerate(NAMES)}
FILES |= {f"masks/{name}.png": samples.label() for name in NAMES}
LISTS = {
    "paths.txt": "photos/a/0.png 3\n./photos/b/../b/2.png 4\nphotos/a/1.png 3\nphotos/gone.png 1\n",
    "ids.csv": "id,label\nphotos/a/1,x\nphotos/b/e\u0301,y\n",
    "folders.txt": "photos/b\n",
    "coco.json": json.dumps({"images": [{"id": 1, "file_name": "photos/a/0.png"}]}),
}
FILES |= {name: text.encode() for name, text in LISTS.items()}


@pytest.fixture
def source(site, store):
    samples.write(site.data, FILES)
    return store.put("private/lists", FILES)


@pytest.mark.parametrize("name", LISTS)
def test_a_list_on_disk_or_in_s3(site, source, name):
    expected = results(site.scan("data", list=f"data/{name}", group_by=2))
    assert results(site.scan(source, list=f"data/{name}", group_by=2)) == expected
    assert results(site.scan(list=f"{source}/{name}", group_by=2)) == expected


def test_only_the_listed_objects_are_fetched(site, proxy, source):
    (site.data / "urls.txt").write_text(f"{source}/photos/a/1.png\n")
    document = json.loads(site.scan(source, list="data/urls.txt", audit=True))
    assert [image["path"] for image in document["audit"]["darkest"]] == ["photos/a/1.png"]
    assert proxy.take_keys() == ["lists/photos/a/1.png"]


@pytest.mark.parametrize("photos_in_s3", [False, True])
def test_masks(site, source, photos_in_s3):
    document = results(site.scan(f"{source if photos_in_s3 else 'data'}/photos", mask=f"{source}/masks"))
    assert document == results(site.scan("data/photos", mask="data/masks"))
    assert document["count"] == [4 * 24 * 12] * 3


@pytest.mark.parametrize("line", ["../lists/photos/a/0.png", "s3://private/lists/photos/a/0.png"])
def test_a_list_cannot_leave_a_servers_root(site, store, proxy, source, line):
    root = store.put("private/fenced", {"in.png": samples.noise(0), "in.txt": b"in.png", "out.txt": line.encode()})
    server = site.serve("--root", f"lake={root}")
    assert json.loads(server.stats(list="lake/in.txt"))["images"]["used"] == 1
    server.get("/v1/stats", list="lake/out.txt").expect(403)
    assert all(key.startswith("fenced/") for key in proxy.take_keys())
