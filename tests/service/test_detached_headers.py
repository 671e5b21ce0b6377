"""Headers whose samples are in another file, behind a server's roots and in uploads."""

import gzip
import json
import struct

import samples


def test_a_header_cannot_lead_outside_or_tell_what_is_there(site, server):
    samples.write(site.folder, {"there/a.raw": bytes(2000), "data/good.png": samples.noise(1)})
    for folder in ("there", "absent"):
        for name in (f"../{folder}/a.raw", f"{site.folder}/{folder}/a.raw", f"x/../../{folder}/a.raw"):
            (site.data / "a.mhd").write_bytes(samples.metaimage(name))
            [problem] = json.loads(server.stats("data"))["problems"]
            assert "must be in the header's folder" in problem["message"]
        (site.data / f"{folder}.raw").symlink_to(f"../{folder}/a.raw")
        (site.data / folder).symlink_to(f"../{folder}")
        for name in (f"{folder}.raw", f"{folder}/a.raw"):
            (site.data / "a.mhd").write_bytes(samples.metaimage(name))
            server.get("/v1/stats", dataset="data/a.mhd").expect(403)
        (site.data / f"{folder}.raw").unlink()
        (site.data / folder).unlink()


def test_an_uploaded_folder_brings_its_data_files(site, server):
    samples.write(site.data, samples.detached_headers())
    for options in ({}, {"include": "*h*d*"}):
        there = json.loads(site.scan("data", **options, server=server.url, upload=True))
        assert (there["count"], there["mean"], there["problems"]) == ([6000], [2 / 255], [])
        assert there["images"] == json.loads(site.scan("data", **options))["images"]


def test_an_uploaded_folder_brings_data_files_of_any_ending(site, server):
    samples.write(site.data, samples.unusual_pairs())
    for options in ({}, {"include": "*.hdr*"}):
        there = json.loads(site.scan("data", **options, server=server.url, upload=True))
        assert (there["count"], there["mean"], there["problems"]) == ([6000], [2 / 255], [])


def test_volumes_have_thumbnails(site, server):
    nifti = struct.pack("<i36x8h14xh36xf232x4s4x", 348, 3, 20, 10, 10, 1, 1, 1, 1, 2, 352, b"n+1") + bytes(2000)
    files = samples.detached_headers() | {"d.nii.gz": gzip.compress(nifti)}
    samples.write(site.data, files)
    for path in ("a.hdr", "c.mhd", "d.nii.gz"):
        assert server.get(f"/v1/thumbnail?dataset=data&path={path}").expect(200).body.startswith(b"\xff\xd8")
