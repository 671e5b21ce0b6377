"""Lists and data.yaml behind a server's roots."""

import json

import samples


def test_a_leading_slash_starts_at_the_source(site, server):
    samples.write(site.data, {"views/a.png": samples.noise(1), "views/b.png": samples.noise(2),
                              "l": b"/views/a.png /masks/a.png\n/views/gone.png /masks/gone.png\n"})
    document = json.loads(server.stats("data", list="data/l"))
    assert document["mean"] == json.loads(site.scan("data/views/a.png"))["mean"]
    assert document["images"]["failed"] == 1


def test_what_is_outside_is_refused_whether_it_exists_or_not(site, server):
    samples.write(site.folder, {"there/a.png": samples.noise(1), "data/a.png": samples.noise(2)})
    for folder in ("there", "absent"):
        for start in (str(site.folder / folder).replace("/", "//"), f"../{folder}"):
            coco = json.dumps({"images": [{"file_name": f"{start}/a.png"}]})
            for text in (f"{start}/a.png", f"{start}/a 1", f"{start}/é.png", coco):
                (site.data / "l").write_text(text)
                server.get("/v1/stats", list="data/l").expect(403)
            for text in (f"train: {start}", f"path: {start}\ntrain: images"):
                (site.data / "data.yaml").write_text(text)
                server.get("/v1/stats", dataset="data/data.yaml").expect(403)


def test_data_yaml_is_scanned_but_not_uploaded(site, server):
    samples.write(site.data, {"train/a.png": samples.noise(1), "val/b.png": samples.noise(2),
                              "data.yaml": b"train: ../train"})
    assert json.loads(server.stats("data/data.yaml"))["mean"] == json.loads(site.scan("data/train"))["mean"]
    server.post("/v1/stats", b"train: train", name="data.yaml").expect(400, "cannot be uploaded")
