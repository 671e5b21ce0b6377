"""What the form tells of a dataset before it is scanned."""

from pathlib import Path

import numpy as np
import pydicom
import pytest
import samples
import writers as w
from harness import ENDLESS
from shown import check_numbers, newest_document

SLICE = (Path(pydicom.__file__).parent / "data/test_files/CT_small.dcm").read_bytes()
PIXELS = np.random.default_rng(0).integers(0, 256, (5, 48 * 48))
TABLE = "emotion,pixels\n" + "".join(f"1,{' '.join(map(str, row))}\n" for row in PIXELS)


def open_form(page, server, path="data"):
    page.open(f"{server.url}/#/?path={path}").find("#start:enabled")


def test_it_shows_the_summary_the_splits_and_what_is_left_out(page, site, server):
    samples.write(site.data, samples.labelled())
    open_form(page, server)
    summary = page.find("#found .summary").text
    assert all(words in summary for words in ["2 images in the train split", "in val", "Left out: 2 labels"]), summary
    assert server.jobs() == []


def test_it_names_the_inputs(page, site, server):
    samples.write_two_sensors(site.data)
    open_form(page, server)
    for name in ("optical", "radar"):
        page.find("#found", f"The input {name} is 6 images")


@pytest.mark.parametrize("files, contents, found", [
    ({f"IM{number}": SLICE for number in range(3)}, "3 files directly", "3 images"),
    ({"faces.csv": TABLE.encode()}, "1 file directly", "5 images"),
    ({"digits-idx3-ubyte": w.idx(w.noise((4, 28, 28)))}, "1 file directly", "4 images"),
], ids=["DICOM without extensions", "table", "container"])
def test_a_folder_without_images_by_name_has_something_to_scan(page, site, server, files, contents, found):
    samples.write(site.data, files)
    open_form(page, server)
    page.find("#dataset", contents)
    page.find("#found", found)
    assert "0 images" not in page.find("main").text


def test_a_table_can_be_picked(page, site, server):
    samples.write(site.data, {"faces.csv": TABLE.encode(), "other/0.png": samples.noise(0)})
    open_form(page, server)
    page.click("faces.csv")
    page.click("Scan data/faces.csv")
    page.find("#result")
    assert newest_document(server)["mean"] == [pytest.approx(PIXELS.mean() / 255)]


def test_a_folder_without_images_says_so(page, server):
    open_form(page, server, "common/nothing")
    page.find("#found", "no images in 'common/nothing'")


@pytest.mark.parametrize("place", ["#found", "form"])
def test_many_arrays_make_one_question_with_a_button_for_each_reading(page, site, server, place):
    cubes = w.noise((5, 6, 32, 40), "u2")
    samples.write(site.data, {f"{number}.npy": w.npy(cube) for number, cube in enumerate(cubes)})
    readings = [each["options"] for each in server.get("/v1/stats", dataset="data").expect(422).json["advice"]]
    open_form(page, server)
    if place == "form":
        page.click("Scan data")
    page.find(f"{place} .notice", "5 files are like this")
    assert page.find("main").text.count(".npy has") == 1
    assert [label.split()[-1] for label in page.texts(f"{place} .advice button")] == [each["axes"] for each in readings]
    page.click("with axes: CHW")
    if place == "#found":
        page.find("#found .summary", "5 images")
        page.find("#in-force", "CHW")
        page.click("Scan data")
    page.find("#result")
    assert newest_document(server)["mean"] == pytest.approx(cubes.mean(axis=(0, 2, 3)))


def test_a_listing_ends_when_the_source_changes_and_never_holds_up_a_scan(page, server):
    open_form(page, server, f"common&pick={ENDLESS}")
    server.await_scans(1)
    page.click("night", ".entries button")
    page.find("#found", "3 images")
    server.await_scans(0)
    page.driver.back()
    server.await_scans(1)
    page.click(f"Scan {ENDLESS}")
    page.click("Cancel")
    page.find(".notice", "Cancelled")
    server.await_scans(0)


def test_it_follows_the_options_that_select_and_the_scan_agrees(page, server):
    open_form(page, server, "common/night")
    page.find("#found", "3 images")
    page.click("More options")
    page.enter("exclude", "0.png")
    page.find("#found", "2 images")
    page.click("Scan common/night")
    check_numbers(page, server.get("/v1/stats", dataset="common/night", exclude="0.png").json)
