"""The options that shape pixels or add results, and /v1/merge: as on the command line, with or without the cache."""

import json

import numpy as np
import pytest
import samples
from PIL import Image

OPTIONS = [
    {"resize": 10, "crop": 8},
    {"resize": 10, "crop": "8x3", "interpolation": "lanczos", "exif": True},
    {"resize": "9x30", "interpolation": "cv-area"},
    {"background": 0, "color": "gray"},
    {"blend": "#ff8000", "nodata": "3,9"},
    {"group_by": 1},
    {"group_by": 2, "covariance": True},
    {"histogram": True, "quantiles": [0.1, 0.5]},
    {"audit": True},
    {"sample": 4},
    {"sample": 4, "seed": 3},
    {"shard": "0/2"},
    {"shard": "1/2"},
    {},
]


def test_each_way_to_ask_gives_the_document_of_a_fresh_scan(site, settled, server):
    """One cache serves all, so an entry that other options left would show."""
    for options in OPTIONS:
        fresh = site.scan("data", **options)
        assert server.stats("data", **options) == fresh
        assert server.post("/v1/stats", {"sources": ["data"], "options": options}).expect(200).body == fresh
        assert site.scan("data", server=server.url, **options) == fresh
        assert site.scan("data", cache="state", **options) == fresh
    assert server.metrics()["cache_hits_total"] > 0


def test_a_changed_mask_changes_the_answer(site, settled, server):
    answers = set()
    for mask in [samples.flat(1, 24), samples.encoded(Image.fromarray(np.eye(24, dtype=bool)))]:
        samples.write(settled, {f"masks/{name}.png": mask for name in ["0", "2", "4", "photo", "raw"]})
        answers.add(fresh := site.scan("data/a", mask="data/masks"))
        assert server.stats("data/a", mask="data/masks") == fresh
        assert server.result(server.submit("data/a", mask="data/masks")) == fresh
    assert len(answers) == 2


def test_masks_stay_within_the_roots(site, server):
    samples.write(site.folder, {"data/images/a.png": samples.noise(0), "outside/a.png": samples.flat(1, 24)})
    (site.data / "linked").symlink_to(site.folder / "outside")
    (site.data / "masks").mkdir()
    (site.data / "masks/a.png").symlink_to(site.folder / "outside/a.png")
    for mask in ["outside", "data/../outside", "data/linked", "data/masks"]:
        assert server.get("/v1/stats", dataset="data/images", mask=mask).status in (400, 403, 404), mask


@pytest.mark.parametrize("options", [{"resize": 0}, {"quantiles": 2}, {"shard": "2/2"}, {"sample": 2, "shard": "0/2"}])
def test_bad_options_are_refused_before_a_job_is_made(server, options):
    server.get("/v1/stats", dataset="common/mixed", **options).expect(400)
    server.post("/v1/jobs", {"sources": ["common/mixed"], "options": options}).expect(400)


@pytest.mark.parametrize("options", [{"sample": 2}, {"foreground": True}])
def test_an_upload_cannot_be_read_twice(server, options):
    server.post("/v1/stats", samples.tar(samples.images()), **options).expect(400, "reads its source twice")


@pytest.mark.parametrize("option", ["list", "exclude_from", "mask"])
def test_the_files_that_an_upload_names_stay_inside_the_roots(server, option):
    server.post("/v1/stats", samples.tar(samples.images()), **{option: "data/../outside"}).expect(403)


def test_merge(site, server):
    options = {"group_by": 1, "histogram": True, "covariance": True, "audit": True}
    names = [f"{index}.json" for index in range(3)]
    parts = {name: server.stats("common/mixed", shard=f"{name[0]}/3", **options) for name in names}
    samples.write(site.folder, parts)
    documents = [json.loads(part) for part in parts.values()]
    merged = server.post("/v1/merge", {"documents": documents}).expect(200)
    assert merged.body == site.scan("merge", *names)
    assert merged.json | {"state": 0} == json.loads(site.scan("common/mixed", **options)) | {"state": 0}

    server.post("/v1/merge", {"documents": documents[:2]}).expect(422, "2/3")
    server.post("/v1/merge", {"documents": documents * 2}).expect(422, "documents[0] and documents[3]")
    server.post("/v1/merge", {"documents": [documents[0] | {"state": {}}]}).expect(422, "documents[0]")
    partial = server.post("/v1/merge", {"documents": documents[:2], "partial": True}).expect(200).json
    again = server.post("/v1/merge", {"documents": [documents[2], partial]}).expect(200)
    assert again.json["std"] == merged.json["std"]


@pytest.mark.parametrize("body", [{}, {"documents": []}, {"documents": 1}, {"documents": [], "partial": 1}, b"[]"])
def test_bad_merge_bodies(server, body):
    server.post("/v1/merge", body, {"Content-Type": "application/json"}).expect(400)
