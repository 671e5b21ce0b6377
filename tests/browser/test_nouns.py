"""The page says what it counted in the dataset's own nouns, as the command line does."""

import gzip
import re

import clips
import numpy as np
import pytest
import samples
from shown import id_of, open_comparison, open_job, open_report
from volume_writers import nifti


def volume(seed, slices):
    return nifti(np.random.default_rng(seed).integers(0, 900, (32, 24, slices)).astype(np.int16))


def two_clips():
    return {f"{name}/0.mp4": clips.clip(frames=frames, seed=frames) for name, frames in [("a", 5), ("b", 7)]}


def labelled_volume():
    label = nifti(np.repeat(np.uint8([0, 1]), 16 * 24 * 6).reshape(32, 24, 6))
    return {"imagesTr/case_1.nii": volume(0, 6), "labelsTr/case_1.nii": label}


def stains():
    return samples.stains("DAPI", "GFP", "RFP")


@pytest.mark.parametrize("files, counted, noun, size", [
    (two_clips, "2 clips with 12 frames", "clip", "Every frame is 48 × 32 pixels."),
    (labelled_volume, "1 volume with 6 slices", "volume", "The volume is 32 × 24 × 6 voxels."),
    (stains, "3 samples in 9 channel files", "channel file", "Every channel file is 24 × 24 pixels."),
])
def test_every_page_has_the_command_lines_words(page, site, server, files, counted, noun, size):
    samples.write(site.data, files())
    assert site.run("data").stdout.decode().startswith(counted)
    open_job(page, server, "data", audit=True, group_by=1)
    page.find("#summary", counted)
    page.find("#origin dd", counted)
    page.find("#sizes", size)
    page.find("#audit", f"The {noun}s that differ")
    assert not re.search(r"\d (image|band)|\d-band/", page.find("#result").text.replace(page.find("#summary").text, ""))
    open_comparison(page, server, "data", "data")
    page.find("[aria-label=Second]", counted)
    server.stop()
    page.open(f"{server.start().url}/#/jobs").find("#jobs li", counted)


def test_groups_and_inputs_are_counted_in_them(page, site):
    samples.write(site.data / "clips", two_clips())
    open_report(page, site, "data/clips", group_by=1)
    page.find("#groups thead", "Clips")
    samples.write_two_sensors(site.data / "sensors")
    open_report(page, site, "data/sensors")
    assert [text.split(" · ")[0] for text in page.texts("#inputs h3 + p")] == ["6 images", "6 images"]


def test_volumes_have_three_sizes_also_after_a_merge(page, site):
    samples.write(site.data, {f"{seed}.nii": volume(seed, slices) for seed, slices in enumerate([4, 6, 6, 9])})
    for shard in range(2):
        (site.folder / f"{shard}.json").write_bytes(site.scan("data", audit=True, shard=f"{shard}/2"))
    assert site.run("merge", "0.json", "1.json", "-o", "all.json").returncode == 0
    assert site.run("report", "all.json", "-o", "report.html").returncode == 0
    page.open((site.folder / "report.html").as_uri()).find("#sizes", "3 sizes, most often 32 × 24 × 6 (2 volumes)")
    slices = {row[0]: row[3] for row in page.rows("#sizes")}
    assert [slices[name] for name in ["Minimum", "Median", "Maximum"]] == ["4", "6", "9"]
    assert b"32x24x6 (2)" in site.run("report", "all.json", "--table").stdout


def test_progress_counts_volumes_and_slices(page, site, server):
    members = gzip.compress(samples.member("a.nii", nifti(np.ones((32, 24, 6), np.int16))) * 1000)
    (site.data / "many.tar.gz").write_bytes(members * 1000)
    route = server.under_way(server.submit("data/many.tar.gz"))
    for address, place in [(f"job?id={id_of(route)}", "#progress"), ("jobs", "#jobs")]:
        page.open(f"{server.url}/#/{address}")
        assert re.search(r"\d volumes? with [\d,]+ slices", page.find(place, "slices").text)
    server.cancel(route)
