"""Blank images and leaks, on the page and in a report."""

import csv

import pytest
import samples
from harness import until
from PIL import Image
from shown import open_job, open_report


@pytest.fixture(params=["job", "report"])
def open_audit(request, page, site):
    if request.param == "job":
        return lambda: open_job(page, site.serve(), "data", audit=True)
    return lambda: open_report(page, site, "data", "--thumbnails", audit=True)


def leaky():
    """The validation copy is the last of 13 by name."""
    return dict.fromkeys([f"train/{number:02}.png" for number in range(12)] + ["val/z.png"], samples.noise(1))


def test_equal_black_files_are_shown_as_blank(page, site, open_audit):
    paths = [f"{number:02}.png" for number in range(14)]
    samples.write(site.data, dict.fromkeys(paths, samples.encoded(Image.new("RGB", (32, 32)))))
    open_audit()
    page.find("#result > .notice", "14 images have only one value in each channel")
    page.click("Duplicates", "[role=tab]")
    assert "No two" not in page.find("#audit-panel", "Blank images are listed separately").text
    page.click("See the blank ones")
    assert page.texts("#audit .path") == paths[:10] and all(page.thumbnails())


def test_without_blank_images_or_copies_it_says_so(page, server):
    open_job(page, server, "common/night", audit=True)
    page.click("Duplicates", "[role=tab]")
    assert "Blank" not in page.find("#result", "No two images are the same").text


def test_a_leak_is_a_large_pair_with_its_splits(page, site, open_audit):
    samples.write(site.data, leaky())
    open_audit()
    page.click("See the files")
    assert all(page.thumbnails())
    assert page.texts("#audit figcaption .split") == ["train", "val"]
    assert page.texts("#audit figcaption .path") == ["train/00.png", "val/z.png"]
    left, right = (frame.rect for frame in page.all("#audit .thumbnail"))
    assert left["y"] == right["y"] and min(left["height"], right["height"]) >= 192


def test_a_leak_into_both_other_splits_shows_all_three(page, site, server):
    samples.write(site.data, leaky() | {"test/y.png": samples.noise(1)})
    open_job(page, server, "data", audit=True)
    page.click("See the files")
    assert page.texts("#audit figcaption .split") == ["train", "val", "test"]


def test_the_manifest_is_beside_the_leaks(page, site, server):
    samples.write(site.data, leaky())
    page.devtools("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(site.folder))
    open_job(page, server, "data", audit=True)
    page.click("See the files")
    page.click("Scan with a manifest", "#audit button")
    page.find("#result > .heading", "Download manifest")
    page.click("See the files")
    page.click("Download manifest", "#audit button")
    file = site.folder / "data-manifest.csv"
    until(lambda: file.exists() and file.read_text())
    assert {row["path"] for row in csv.DictReader(file.read_text().splitlines())} == set(leaky())
