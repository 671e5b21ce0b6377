"""What can be seen of a result and done with it, and comparing two."""

import json

import pictures
import pytest
import samples
from harness import ENDLESS, until
from PIL import Image
from selenium.webdriver.support.select import Select
from shown import EVERYTHING, check_result, id_of, newest_document, numbers_in, open_job, rounded


@pytest.mark.parametrize("has_clipboard_api", [True, False])
def test_copies_have_every_digit(page, server, has_clipboard_api):
    route = open_job(page, server, "common/night")
    document = json.loads(server.result(route))
    if not has_clipboard_api:  # As over plain HTTP from another machine.
        page.script("Object.defineProperty(navigator, 'clipboard', {value: undefined})")
    assert json.loads(page.copied("Copy mean")) == document["mean"]
    assert json.loads(page.copied("Copy std")) == document["std"]
    page.click("keras")
    assert page.copied("Copy snippet") == server.get(route + "/result", format="keras").body.decode()


def test_the_audit_has_thumbnails_and_duplicates(page, site, server):
    samples.write(site.data, pictures.photos())
    audit = json.loads(server.result(open_job(page, server, "data", audit=True)))["audit"]
    assert all(page.thumbnails())
    (site.data / "train/0.png").unlink()
    page.click("Darkest")
    paths = [image["path"] for image in audit["darkest"]]
    assert page.texts("#audit .path") == paths and paths[0] == "more.tar/inside/dark.png"
    assert [width > 0 for width in page.thumbnails()] == [path != "train/0.png" for path in paths]
    samples.write(site.data, pictures.photos())
    page.click("Retry")
    assert all(page.thumbnails())
    page.find("#result > .notice", "1 set of duplicates in more than one split")
    page.click("See the files")
    page.find("#audit", "2 copies, same bytes, across splits")
    assert page.texts("#audit .path") == ["train/3.png", "test/3.png"]


def test_many_bands_are_plotted_along_the_bands(page, server):
    document = json.loads(server.result(open_job(page, server, "common/bands", **EVERYTHING)))
    [[means, lower, upper]] = page.plotted("#numbers")
    assert means == document["mean"] and means[pictures.EMPTY_BAND] is None
    for edge, sign in [(lower, -1), (upper, 1)]:
        assert edge == [mean and mean + sign * std for mean, std in zip(document["mean"], document["std"])]
    Select(page.find("#histograms select")).select_by_index(pictures.EMPTY_BAND)
    page.find("#histograms", "no values")


def test_what_is_missing_is_a_click_away(page, server):
    open_job(page, server, "common/photos")
    page.click("Scan with these")
    page.find("#covariance")
    document = newest_document(server)
    check_result(page, document)
    for row, expected in zip(page.rows("#covariance"), document["covariance"], strict=True):
        assert numbers_in(row[1:]) == rounded(expected)
    assert not page.all("#missing")


def test_a_warning_offers_its_remedy(page, server):
    route = open_job(page, server, "common/photos", include=["train/*", "test/*"])
    [warning] = json.loads(server.result(route))["warnings"]
    page.find(".notice", warning["message"])
    page.click("Scan with split: train")
    page.find("#result .heading", "4 images")
    assert newest_document(server)["options"] == {"include": ["train/*", "test/*"], "split": "train"}


def test_advice_is_a_button(page, site, server):
    ink = Image.new("RGBA", (24, 24))
    ink.paste("black", (0, 0, 24, 12))
    samples.write(site.data, {"ink.png": samples.encoded(ink)})
    open_job(page, server, "data")
    page.click("Scan with blend: white")
    page.find("#result .heading", "blend: white")
    assert newest_document(server)["mean"] == [0.5] * 3


@pytest.mark.parametrize("options", [{}, {"foreground": True}])
def test_labels_that_were_left_out_can_be_counted(page, site, server, options):
    samples.write(site.data, samples.labelled())
    open_job(page, server, "data", **options)
    page.find(".notice", "left out: 2 labels in 'labels/train'")
    assert page.texts("#series th div:first-child > :first-child") == ["images", "labels"]
    images, labels = page.rows("#series")
    assert images[1:4] == ["images", "rgb/uint8", "2"]
    # Half of a label's pixels are 1.
    assert labels[1:] == ["labels (left out)", "gray/uint8", "2", f"{0.5 / 255:.4f} ± {0.5 / 255:.4f}divided by 255"]
    page.click("Count every file")
    page.find("#result .heading", "8 images")
    assert newest_document(server)["options"] == {"layout": "files"} and not page.all("#series")


def test_the_form_takes_a_channel_pattern_and_names_stay_text(page, site, server):
    names = ["<img src=x onerror=window.pwned=1>", "constructor", "Red"]
    samples.write(site.data, samples.stains(*names))
    page.open(f"{server.url}/#/?path=data")
    page.click("More options")
    page.enter("channel_pattern", r"^\d_(.*)\.png")
    page.click("Scan data")
    assert {row[0] for row in page.rows("#numbers")} == set(names)
    assert {row[1] for row in page.rows("#series")} == {f"channel {name}" for name in names}
    assert page.texts("#numbers .channel.red") == ["Red"] and page.script("return window.pwned") is None


def test_downloads_are_the_servers_bytes(page, site, server):
    folder = site.folder / "downloads"
    page.devtools("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(folder))
    route = open_job(page, server, "common/night")
    for label, ending, query in [("JSON", "stats.json", {}), ("report", "report.html", {"format": "report"})]:
        name = f"common-night-{ending}"
        page.click(f"Download {label}")
        expected = server.get(route + "/result", **query).body
        until(lambda: (folder / name).exists() and (folder / name).read_bytes() == expected)


def test_a_downloaded_report_has_images_only_on_request(page, site, server):
    folder = site.folder / "downloads"
    page.devtools("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(folder))
    open_job(page, server, "common/night", audit=True)
    for label, ending in [("Download report", "report"), ("Report with images", "report-with-images")]:
        file = folder / f"common-night-{ending}.html"
        page.click(label)
        until(lambda: file.exists() and "</html>" in file.read_text())
        assert ("data:image/jpeg" in file.read_text()) == (ending != "report")


def test_names_are_only_text(page, site, server):
    folder = pictures.HOSTILE.split("/")[1]
    samples.write(site.data / folder, pictures.hostile())
    page.open(f"{server.url}/#/?path=data")
    page.click(folder)
    page.click(f"Scan data/{folder}")
    page.find("#result h1", folder)
    check_result(page, newest_document(server))
    assert all(page.thumbnails())
    page.click("Jobs")
    page.find("#jobs a", folder)
    assert page.script("return window.pwned") is None


def test_it_fits_a_narrow_window_and_follows_the_colour_scheme(page, site, server):
    samples.write(site.data / ("long" * 40), pictures.photos())
    page.emulate(width=360)
    open_job(page, server, "data/" + "long" * 40, **EVERYTHING)
    ink = "return Chart.getChart(document.querySelector('canvas')).data.datasets[0].borderColor"
    page.find("canvas")
    light = page.script(ink)
    page.emulate(width=360, scheme="dark")
    until(lambda: page.script(ink) != light)
    assert not page.overflows()
    for address, content in [("jobs", "#jobs"), ("?path=data", ".entries button")]:
        page.open(f"{server.url}/#/{address}").find(content)
        assert not page.overflows()


def test_the_list_of_jobs_begins_empty_and_keeps_up(page, server):
    page.open(f"{server.url}/#/jobs").find(".empty", "No jobs yet")
    route = server.under_way(server.submit(ENDLESS))
    page.find("#jobs", "Running")
    assert not page.find("#jobs input").is_enabled()
    server.cancel(route)
    page.find("#jobs", "Cancelled")
    server.stop()
    page.find(".notice", "cannot be reached")
    server.start().submit("common/night")
    page.find("#jobs", "Done")
    assert not page.all(".notice")


@pytest.mark.parametrize("other", ["common/night", "common/gray"])
def test_two_jobs_are_compared(page, server, other):
    first, second = (server.submit(source, histogram=True) for source in ["common/photos", other])
    server.result(first), server.result(second)
    page.open(f"{server.url}/#/jobs")
    for source in ["common/photos", other]:
        page.find(f"[aria-label='Compare {source}']").click()
    page.click("Compare")
    page.find("#comparison")
    page.driver.refresh()
    expected = server.get(first + "/comparison", **{"with": id_of(second)}).expect(200).json
    rows = page.rows("#comparison")
    for column, key in enumerate(["shift", "std_ratio", "wasserstein"], 1):
        assert numbers_in(row[column] for row in rows) == rounded(expected[key])
    assert [len(series) for series in page.plotted("#histograms")] == [2, 2, 2]


def test_jobs_that_cannot_be_compared_say_why(page, server):
    first, second = server.submit("common/photos"), server.submit("common/bands")
    server.result(first), server.result(second)
    page.open(f"{server.url}/#/compare?a={id_of(first)}&b={id_of(second)}")
    page.find("[role=alert]", "cannot be compared")


def test_all_that_blocks_a_scan_is_named_with_a_way_round(page, site, server):
    samples.write(site.data, samples.blocked())
    open_job(page, server, "data")
    for name in ("x[1].npy", "cut.tar", "w.npy"):
        page.find(".notice", name)
    page.click("Scan without 3 files")
    page.find(".heading", "7 images")
    assert page.rows("#skipped") == [["notes.txt", ".txt file"]]
