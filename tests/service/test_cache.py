"""Whatever has happened, a scan through the cache gives the bytes of a fresh one."""

import json
import os
import random
import time

import numpy as np
import pytest
import samples
from harness import ENDLESS, disk_of, until
from PIL import Image

CACHE = "cache-1.sqlite"
# Of the fixture `settled`: nine images, of which one is cut, and an archive.
ENTRIES = 10


def check(site, *sources, **options):
    sources = sources or ["data"]
    assert site.scan(*sources, cache="state", **options) == site.scan(*sources, **options)


def entries(site):
    return site.sql("SELECT count(*) FROM entries", file=CACHE)[0][0] if (site.state / CACHE).exists() else 0


def hits(server, dataset="data", **options):
    before = server.metrics()["cache_hits_total"]
    assert server.stats(dataset, **options) == server.site.scan(dataset, **options)
    return server.metrics()["cache_hits_total"] - before


def overwrite(file, content):
    """In place, with the same size and the same mtime."""
    before = file.stat()
    assert len(content) == before.st_size
    file.write_bytes(content)
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_a_second_scan_decodes_only_what_is_new(site, settled, server):
    assert (hits(server), hits(server)) == (0, ENTRIES)
    samples.write(settled, {"a/new.png": samples.noise(30), "a/0.png": samples.noise(31)})
    assert hits(server) == ENTRIES - 1
    server.kill()
    assert hits(server.start(), scale=2) == ENTRIES - 1


def test_a_manifest_comes_from_the_cache_also_for_an_archive(site, settled, server):
    site.scan("data", manifest="fresh.csv", group_by=1)
    for expected in (0, ENTRIES):
        before = server.metrics()["cache_hits_total"]
        site.scan("data", manifest="cached.csv", group_by=1, server=server.url)
        assert server.metrics()["cache_hits_total"] - before == expected
        assert (site.folder / "cached.csv").read_text() == (site.folder / "fresh.csv").read_text()


def test_the_command_line_and_the_server_share_entries(site, settled):
    check(site)
    assert hits(site.serve("--cache", "state", state=False)) == ENTRIES


@pytest.mark.parametrize("folder", ["", "shard/"])
def test_an_archive_follows_its_unpacked_copy_as_that_comes_and_goes(site, settled, server, folder):
    def used():
        return json.loads(server.stats("data"))["images"]["used"]

    before = used()
    samples.write(settled, {folder + "a/x.png": samples.noise(12)})
    samples.settle(settled)
    assert used() == before
    assert hits(server) == ENTRIES + 1
    overwrite(settled / folder / "a/x.png", samples.noise(41))
    samples.settle(settled)
    assert used() == before + 1
    (settled / folder / "a/x.png").unlink()
    assert used() == before


def test_an_entry_knows_which_globs_matched_in_its_archive(site, settled, server):
    for glob, warnings in (("shard.tar/*x.png", 0), ("shard.tar/none", 1)):
        hits(server, exclude=glob)
        assert hits(server, exclude=glob) == ENTRIES
        assert len(json.loads(server.stats("data", exclude=glob))["warnings"]) == warnings


def test_edits_that_keep_size_and_mtime_are_seen(site, settled):
    check(site)
    overwrite(settled / "a/raw.tif", samples.noise(40, "TIFF"))
    overwrite(settled / "shard.tar", (settled / "shard.tar").read_bytes().replace(samples.noise(12), samples.noise(41)))
    (settled / "b/1.png").replace(settled / "b/cut.png")
    check(site)
    samples.settle(settled)  # Until now the cache was not even asked for them.
    check(site)
    check(site)


def test_renames_and_deletions_are_seen(site, settled):
    check(site)
    (settled / "b").rename(settled / "c")
    check(site)
    (settled / "a/0.png").unlink()
    check(site)
    (settled / "shard.tar").rename(settled / "a/other.tar")
    check(site)


def test_other_options_and_other_sources_have_their_own_answers(site, settled):
    (site.folder / "list.txt").write_text("a/0.png\nshard.tar\nb/cut.png\n")
    choices = [{}, {"color": "gray"}, {"nodata": 7}, {"scale": 2}, {"exclude": "*/b/*"}, {"include": "*a/*"},
               {"list": "list.txt"}]
    for options in choices:
        check(site, **options)
    for sources in (["data/shard.tar"], ["data/a", "data/b"], ["data", "data/shard.tar"], ["data"]):
        check(site, *sources)
    assert site.run("data", "--cache", "state", "--strict").stderr == site.run("data", "--strict").stderr


@pytest.mark.parametrize("options", [{"histogram": "true"}, {"quantiles": "0.1,0.5"}])
def test_histograms_are_kept(site, settled, server, options):
    fresh = server.stats("data", **options)
    before = server.metrics()["cache_hits_total"]
    assert server.stats("data", **options) == fresh
    assert server.metrics()["cache_hits_total"] - before == ENTRIES


@pytest.mark.parametrize("source, options", [("data/images", {"mask": "data/masks"}), ("data", {"foreground": "true"})])
@pytest.mark.parametrize("packed", [False, True])
def test_a_result_is_kept_as_long_as_its_mask(site, server, source, options, packed):
    def mask(rows):
        return samples.encoded(Image.fromarray((np.indices((16, 16))[0] < rows).astype("u1")))

    images = {f"{i}.png": samples.noise(i, side=16) for i in range(3)}
    folder = "0.tar/" if packed else ""
    samples.write(site.data / "images", {"0.tar": samples.tar(images)} if packed else images)
    samples.write(site.data / "masks" / folder, {name: mask(8) for name in images})
    samples.settle(site.data)

    def scanned():
        before = server.metrics()["cache_hits_total"]
        count = json.loads(server.stats(source, **options))["count"][0]
        return count, server.metrics()["cache_hits_total"] - before

    assert scanned() == (3 * 8 * 16, 0)
    assert scanned()[1] >= (1 if packed else 3)
    samples.write(site.data / "masks" / folder, {"1.png": mask(4)})
    assert scanned()[0] == (8 + 4 + 8) * 16


def test_an_archive_reached_by_another_name_names_its_members_anew(site, settled):
    check(site)
    (settled / "link.tar").symlink_to("shard.tar")
    check(site)


@pytest.mark.parametrize("name", ["blank.txt", "notes.txt"])
def test_a_verdict_that_rests_on_a_name_is_not_passed_on(site, settled, name):
    (settled / "link.png").symlink_to(name)
    check(site, include="*.png")
    check(site)


def test_a_file_that_was_listed_is_skipped_again_in_its_folder(site, settled):
    (site.folder / "list.txt").write_text("a/0.png\na/2.png\nb/1.png\nblank.txt\nnotes.txt\n")
    check(site, list="list.txt")
    check(site)


def test_a_cache_may_lie_in_the_dataset(site, settled):
    expected = site.scan("data")
    assert site.scan("data", cache="data/cache") == site.scan("data", cache="data/cache") == expected


def test_a_fresh_file_is_not_stored(site):
    def try_in_time():
        start = time.time()
        samples.write(site.data, samples.images())
        for file in site.data.rglob("*.png"):
            os.utime(file, (0, 0))
        (site.state / CACHE).unlink(missing_ok=True)
        site.scan("data", cache="state")
        return time.time() - start < samples.SETTLING_SECONDS - 0.1

    until(try_in_time)
    assert entries(site) == 0


def test_an_array_that_is_mapped_for_writing_is_not_stored(site):
    array = np.lib.format.open_memmap(site.data / "x.npy", "w+", "u1", (4, 8, 8, 3))
    array[:] = 10
    samples.settle(site.data)
    assert json.loads(site.scan("data", cache="state"))["mean"] == [10 / 255] * 3
    array[:] = 200
    del array
    assert json.loads(site.scan("data", cache="state"))["mean"] == [200 / 255] * 3


def test_an_image_that_is_mapped_for_writing_is_not_stored(site):
    header = b"P5 8 8 255 "
    (site.data / "x.pgm").write_bytes(header + bytes(64))
    pixels = np.memmap(site.data / "x.pgm", "u1", "r+", len(header))
    pixels[:] = 10
    samples.settle(site.data)
    assert json.loads(site.scan("data", cache="state"))["mean"] == [10 / 255]
    pixels[:] = 200
    del pixels
    assert json.loads(site.scan("data", cache="state"))["mean"] == [200 / 255]


def test_a_refresh_uses_no_entry_and_keeps_its_own(site, settled, server):
    assert [hits(server, refresh=True), hits(server), hits(server, refresh=True)] == [0, ENTRIES, 0]


def test_processes_share_a_cache(site, settled):
    scans = [(nodata, site.spawn("data", "--json", "--cache", "state", "--nodata", nodata)) for nodata in [1, 2] * 3]
    expected = {nodata: site.scan("data", nodata=nodata) for nodata in (1, 2)}
    for nodata, process in scans:
        assert process.communicate()[0] == expected[nodata]
    assert entries(site) == 2 * ENTRIES


def test_garbage_and_a_cut_cache_cost_a_warning_and_are_mended(site, settled):
    check(site)
    whole, expected = (site.state / CACHE).read_bytes(), site.scan("data")
    for damaged in (random.Random(1).randbytes(len(whole)), whole[:5000], whole[:100] + bytes(len(whole) - 100)):
        (site.state / CACHE).write_bytes(damaged)
        result = site.run("data", "--json", "--cache", "state")
        assert result.stdout == expected and "warning: the cache" in result.stderr
        assert "cache" not in site.run("data", "--cache", "state").stderr
        assert entries(site) == ENTRIES


def test_a_cache_with_a_damaged_schema_is_mended(site, settled):
    check(site)
    (site.state / CACHE).write_bytes((site.state / CACHE).read_bytes().replace(b"record BLOB", b"recore BLOB"))
    check(site)
    assert "cache" not in site.run("data", "--cache", "state").stderr


def test_flipped_bits_never_change_the_answer(site, settled):
    check(site)
    whole, expected = (site.state / CACHE).read_bytes(), site.scan("data")
    used = [at for at, byte in enumerate(whole) if byte]
    dice = random.Random(2)
    for _ in range(20):
        damaged = bytearray(whole)
        for at in dice.sample(used, 3):
            damaged[at] ^= 1 << dice.randrange(8)
        for file in site.state.iterdir():
            file.unlink()
        (site.state / CACHE).write_bytes(damaged)
        assert site.scan("data", cache="state") == expected


@pytest.mark.parametrize("room", [0, 5000, 33_000])
def test_a_full_disk_costs_a_warning(site, settled, room):
    links = {settled / f"{number}.tar" for number in range(100)}  # Each is an entry of its own.
    for link in links:
        link.symlink_to("shard.tar")
    result = site.run("data", "--json", "--cache", "state", preexec_fn=disk_of(room))
    assert result.stdout == site.scan("data") and "warning: the cache" in result.stderr
    check(site)


def test_a_cache_that_cannot_be_made_costs_a_warning(site, settled):
    result = site.run("data", "--json", "--cache", "data/notes.txt/cache")
    assert result.stdout == site.scan("data") and "warning: the cache" in result.stderr


def test_an_interrupted_scan_resumes(site, settled, server):
    check(site, "data/b")  # So that the table is there.
    known = entries(site)
    scan = site.spawn("data/a", ENDLESS, "--cache", "state", "--threads", 1)
    until(lambda: entries(site) == known + 5)
    scan.kill()
    assert hits(server, "data/a") == 5


def test_entries_expire_after_thirty_days_unused(site, settled):
    check(site)
    for days, left in ((29, ENTRIES), (31, 0)):
        site.sql("UPDATE entries SET day = (SELECT day FROM swept) - ?", days, file=CACHE)
        site.sql("UPDATE swept SET day = day - 1", file=CACHE)
        check(site, "data/a/0.png", nodata=days)
        assert entries(site) == left + 1
