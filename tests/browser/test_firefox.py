"""The page and the report in a second engine."""

import json

import pytest
from browser import Page, start_firefox
from shown import EVERYTHING, check_numbers, check_result, newest_document, open_job, upload


@pytest.fixture(scope="module")
def firefox():
    driver = start_firefox()
    driver.set_window_size(1280, 900)
    yield driver
    driver.quit()


@pytest.fixture
def page(firefox, site):
    yield Page(firefox)
    firefox.get("about:blank")


def test_a_result(page, server):
    route = open_job(page, server, "common/photos", **EVERYTHING)
    check_result(page, json.loads(server.result(route)))
    assert any(page.thumbnails())


def test_the_form_scans_a_folder_and_an_upload(page, site, server, common):
    page.open(server.url)
    page.click("common", ".entries button")
    page.click("night", ".entries button")
    page.click("Scan common/night")
    page.find("#numbers")
    check_numbers(page, newest_document(server))

    image = next((common / "night").rglob("*.png"))
    upload(page, server, image)
    check_numbers(page, json.loads(site.scan(image)))


def test_the_report_from_disk(page, site):
    document = site.scan("common/photos", **EVERYTHING)
    (site.folder / "stats.json").write_bytes(document)
    assert site.run("report", "stats.json", "-o", "report.html").returncode == 0
    check_result(page.open((site.folder / "report.html").as_uri()), json.loads(document))
