"""A job's manifest, its report's thumbnails, and files of paths to exclude."""

import json
import tarfile

import pytest
import samples

MIXED = "common/mixed"


@pytest.mark.parametrize("ending", ["csv", "jsonl"])
def test_a_job_serves_the_local_manifest_even_if_it_fails(site, server, ending):
    site.scan(MIXED, audit=True, manifest=f"local.{ending}")
    expected = (site.folder / f"local.{ending}").read_bytes()
    for strict in ([], ["--strict"]):
        result = site.run(MIXED, "--audit", "--manifest", f"got.{ending}", "--server", server.url, *strict)
        assert result.returncode == len(strict), result.stderr
        assert (site.folder / f"got.{ending}").read_bytes() == expected
        (site.folder / f"got.{ending}").unlink()


def test_a_long_manifest_outlives_a_restart(site, server):
    picture = samples.flat(9, 4)
    with open(site.data / "many.tar", "wb") as archive:
        for number in range(12_000):
            (member := tarfile.TarInfo(f"{number}.png")).size = len(picture)
            archive.write(member.tobuf() + picture.ljust(512, b"\0"))
        archive.write(bytes(1024))
    route = server.submit("data/many.tar", manifest=True)
    server.ended(route)
    server.stop()
    lines = site.serve().get(route + "/manifest").expect(200).body.decode().splitlines()
    assert [line.split(",")[0] for line in lines] == ["path", *(f"many.tar/{n}.png" for n in range(12_000))]


def test_only_a_job_that_asks_has_one(server):
    server.ended(route := server.submit(MIXED))
    server.get(route + "/manifest").expect(404, "the option")
    server.get(route + "/manifest?format=xlsx").expect(400, "jsonl")
    server.get(f"/v1/stats?dataset={MIXED}&manifest=true").expect(400, "/v1/jobs")


def test_a_report_has_thumbnails_only_on_request(server):
    server.ended(route := server.submit("common/medium", audit=True))
    assert server.get(route + "/result?format=report&thumbnails=true").body.count(b"data:image/jpeg") == 16
    for query in ("", "&thumbnails=false"):
        assert b"data:image/jpeg" not in server.get(f"{route}/result?format=report{query}").expect(200).body


def test_paths_to_exclude_come_from_inside_the_roots(site, server):
    (site.data / "bad.txt").write_text("3.png\n")
    document = server.result(server.submit("common/medium", exclude_from="data/bad.txt"))
    assert json.loads(document)["images"]["used"] == 15
    (site.folder / "outside.txt").write_text("secret\n")
    (site.data / "link.txt").symlink_to(site.folder / "outside.txt")
    server.get("/v1/stats?dataset=common/medium&exclude_from=data/link.txt").expect(403)


@pytest.mark.parametrize("ending", ["csv", "jsonl"])
def test_an_upload_has_the_local_manifest_even_if_it_fails(site, server, ending):
    samples.write(site.folder, {"mixed.tar": samples.tar(samples.mixed())})
    site.scan("mixed.tar", audit=True, manifest=f"local.{ending}")
    for code, strict in enumerate([[], ["--strict"]]):
        got = site.folder / f"got-{code}.{ending}"
        result = site.run("mixed.tar", "--audit", "--manifest", got, "--server", server.url, "--upload", *strict)
        assert result.returncode == code and got.read_bytes() == (site.folder / f"local.{ending}").read_bytes()
    assert [(job["status"], job["upload"]) for job in server.jobs()] == [("failed", True), ("done", True)]
    server.post("/v1/stats", samples.noise(0), name="a.png").expect(200)
    assert len(server.jobs()) == 2
