"""The form keeps what was entered, and each action happens once."""

import os

import numpy as np
import pytest
import samples
from harness import ENDLESS
from selenium.webdriver.common.keys import Keys
from shown import check_numbers, id_of, newest_document, open_job, upload


def marked(page):
    return [field.get_attribute("name") for field in page.all("[aria-invalid=true]")]


def test_it_offers_every_option_of_the_api(page, server):
    page.open(server.url).find("form")
    options = server.get("/openapi.json").json["components"]["schemas"]["Options"]["properties"]
    del options["project"]  # A project file's text is for programs; the form takes its path.
    assert sorted(field.get_attribute("name") for field in page.all("form [name]")) == sorted(options)
    assert not set(page.texts("form label")) & set(options), "an option has no label of its own"


def test_a_wrong_field_is_marked_until_it_is_changed(page, server):
    page.open(f"{server.url}/#/?path=common/night")
    page.click("More options")
    page.enter("nodata", "black")
    page.click("More options")
    page.click("Scan common/night")
    page.find("[role=alert]", "nodata takes a number, LO,HI with LO below HI, or none, not 'black'")
    assert marked(page) == ["nodata"]
    page.enter("nodata", "0")
    assert not marked(page) and not page.all("[role=alert]")


@pytest.mark.parametrize("is_dropped", [False, True])
def test_a_scan_that_needs_an_option_returns_to_the_form_with_its_file(page, site, server, is_dropped):
    np.savez(site.data / "two.npz", np.zeros((2, 8, 8, 3), np.uint8), np.full((2, 8, 8, 3), 255, np.uint8))
    page.open(f"{server.url}/#/?path=data").find(".entries button")
    page.drop(site.data / "two.npz") if is_dropped else page.click("two.npz")
    page.click("two.npz", "#start")
    page.find("form [role=alert]", "holds 2 arrays of images")
    assert marked(page) == ["key"]
    page.click("Scan with --key arr_1")
    assert [row[1] for row in page.rows("#numbers")] == ["1.0000"] * 3


def test_an_upload_has_its_manifest(page, server, common):
    page.open(server.url).find("[name=manifest]").click()
    page.drop(common / "night/0.png")
    page.click("0.png", "#start")
    page.find("#result .heading", "Download manifest")
    assert len(server.get(f"/v1/jobs/{server.jobs()[0]['id']}/manifest").body.splitlines()) == 2


def test_a_failed_job_opens_in_the_form(page, server):
    open_job(page, server, "common/night", resize=8, include=["*.gif", "*.bmp"])
    page.click("Change options")
    page.find("#start:enabled", "Scan common/night")
    values = [page.find(f"[name={name}]").get_property("value") for name in ("resize", "include")]
    assert values == ["8", "*.gif\n*.bmp"]


def test_back_opens_the_folder_above_and_a_reload_keeps_all(page, server):
    page.open(server.url)
    for folder in ("common", "photos", "train"):
        page.click(folder, ".entries button")
    page.find("#start", "Scan common/photos/train")
    page.enter("resize", "16")
    page.driver.back()
    page.click("more.tar")
    page.driver.refresh()
    page.find("#start", "Scan common/photos/more.tar")
    assert page.find("[name=resize]").get_property("value") == "16"


def test_a_double_click_is_one_action(page, server):
    page.open(server.url)
    page.double_click("common", lambda: page.find(".entries button", "bands"))
    assert page.texts("[aria-current=location]") == ["common"]
    open_job(page, server, ENDLESS)
    page.double_click("Cancel", lambda: page.find(".notice", "Cancelled"))
    assert len(server.jobs()) == 1


def test_a_file_dropped_on_a_result_is_scanned(page, server, common):
    open_job(page, server, "common/gray")
    for name in ("0.png", "1.png"):
        page.find("#result")
        page.drop(common / "night" / name)
        page.find("#result h1", name)


@pytest.mark.parametrize("text", [b'{"a": 1}', b"[section]\n"])
def test_a_text_that_looks_like_json_is_refused_and_the_last_result_stays(page, site, server, common, text):
    upload(page, server, common / "night/0.png")
    page.find("#result")
    page.drop(samples.write(site.folder, {"notes.txt": text}) / "notes.txt")
    page.find("[role=alert]", server.post("/v1/stats", b"plain", name="notes.txt").expect(422).json["detail"])
    page.click("Last upload")
    page.find("#result h1", "0.png")


def test_a_token_may_have_any_letters(page, site):
    server = site.serve(token="s\xe9same-\u9375")
    page.open(server.url)
    page.enter("token", "s\xe9same-\u9375" + Keys.ENTER)
    page.find(".entries button", "common")


def test_a_folder_whose_name_is_not_utf8_is_scanned(page, site, server):
    samples.write(site.data / os.fsdecode(b"caf\xe9"), samples.images())
    page.open(f"{server.url}/#/?path=data")
    page.click("caf\ufffd")
    page.click("Scan data/caf\ufffd")
    page.find("#result")
    check_numbers(page, server.get("/v1/stats", dataset="data").json)
    assert all(page.thumbnails()) and newest_document(server)["dataset"]["sources"] == ["data/caf\ufffd"]
    samples.write(site.data / os.fsdecode(b"caf\xe8"), samples.images())
    server.get("/v1/stats", dataset="data/caf\ufffd").expect(400, "several names")


def test_many_tabs_that_watch_jobs_leave_a_connection_for_cancel(page, server):
    routes = [server.submit(ENDLESS, resize=side) for side in range(8, 15)]
    first = page.driver.current_window_handle
    try:
        for route in routes:
            page.driver.switch_to.new_window("tab")
            page.open(f"{server.url}/#/job?id={id_of(route)}").find("#progress")
        page.click("Cancel")
        page.find(".notice", "Cancelled")
    finally:
        for tab in set(page.driver.window_handles) - {first}:
            page.driver.switch_to.window(tab)
            page.driver.close()
        page.driver.switch_to.window(first)


def test_a_queued_job_is_headed_so(page, server):
    routes = [server.submit(ENDLESS, resize=side) for side in range(8, 20)]
    for route in routes:
        page.open(f"{server.url}/#/job?id={id_of(route)}").find("#progress")
        if page.texts("#progress h2") == ["Queued"]:
            return
    raise AssertionError("no job was headed as queued")
