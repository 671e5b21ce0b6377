"""The form keeps what was entered, and each action happens once."""

import json
import os

import numpy as np
import pytest
import samples
from harness import ENDLESS, PLACES
from selenium.webdriver.common.keys import Keys
from shown import check_numbers, id_of, newest_document, open_job, upload


def marked(page):
    return [field.get_attribute("name") for field in page.all("[aria-invalid=true]")]


def is_in_view(page, element):
    box = page.script("return arguments[0].getBoundingClientRect().toJSON()", element)
    return 0 <= box["top"] < box["bottom"] <= page.script("return innerHeight")


def test_it_offers_every_option_of_the_api(page, server):
    page.open(server.url).find("form")
    options = server.get("/openapi.json").json["components"]["schemas"]["Options"]["properties"]
    del options["project"]  # A project file's text is for programs; the form takes its path.
    assert sorted(field.get_attribute("name") for field in page.all(".fields [name]")) == sorted(options)
    assert not {words.strip() for words in page.texts(".fields span")} & set(options), "an option has no label"


def test_a_wrong_field_is_marked_until_it_is_changed(page, server):
    page.open(f"{server.url}/#/?path=common/night")
    page.click("More options")
    page.enter("nodata", "black")
    page.click("More options")
    page.click("Scan common/night")
    page.find("[role=alert]", "nodata takes one number, a range LO,HI with LO below HI, or none, not 'black'")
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
    page.click("Scan with key: arr_1")
    assert [row[1] for row in page.rows("#numbers")] == ["1.0000"] * 3


@pytest.mark.parametrize("name, value", [
    ("list", "data/absent.txt"), ("list", "absent.txt"), ("list", "data/of-others.txt"), ("list", "data/utf16.txt"),
    ("list", "data"), ("exclude_from", "data/absent.txt"), ("exclude_from", "/absent.txt"),
    ("exclude_from", "data/utf16.txt"), ("mask", "data/absent"), ("mask", "masks"), ("mask", "common/nothing"),
    ("config", "data/absent.yaml"), ("config", "data/of-others.txt"), ("list_column", "path"), ("include", "*.gif"),
    ("where", "fold=1"), ("group_by", "site"), ("input", "radar"), ("split", "val"), ("channel_pattern", "(x)"),
])
def test_a_value_that_fails_marks_its_field_in_view(page, site, server, name, value):
    samples.write(site.data, {"of-others.txt": b"absent.png\n", "utf16.txt": "0.png\n".encode("utf-16")})
    page.emulate(height=600)
    page.open(f"{server.url}/#/?path=common/night")
    page.click("More options")
    page.enter(name, value)
    page.click("More options")
    page.click("Scan common/night")
    alert = page.find("form [role=alert]")
    assert marked(page) == [name] and is_in_view(page, page.find(f"[name={name}]")) and is_in_view(page, alert)


def test_the_options_in_force_stand_beside_scan_until_they_are_reset(page, server):
    page.open(f"{server.url}/#/?path=common/gray")
    page.click("More options")
    page.enter("clip", "10,20")
    page.click("Histograms", "label")
    page.click("Scan common/gray")
    page.find("#result")
    page.open(f"{server.url}/#/?path=common/night").find("#start:enabled")
    assert page.texts("#in-force li") == ["Clip values to a range: 10,20", "Histograms (off)"]
    assert is_in_view(page, page.find("#in-force")) and is_in_view(page, page.find("#start"))
    page.click("Reset")
    page.click("Scan common/night")
    page.find("#result")
    assert server.jobs()[0]["options"] == {"histogram": True, "audit": True, "manifest": True, "group_by": 1}


def test_the_manifest_is_at_hand_also_after_a_further_scan(page, server):
    page.open(f"{server.url}/#/?path=common/night")
    page.click("Scan common/night")
    page.find("#result .heading", "Download manifest")
    page.click("Scan with these")
    page.find("#covariance")
    page.find("#result .heading", "Download manifest")


def test_a_job_with_only_a_list_is_named_after_it(page, site, server):
    samples.write(site.data, {"0.png": samples.noise(0), "train.txt": b"0.png\n"})
    server.result(server.submit(list="data/train.txt", audit=True))
    page.open(f"{server.url}/#/jobs").click("data/train.txt", "#jobs a")
    page.find("#result h1", "data/train.txt")
    assert page.driver.title.startswith("data/train.txt") and all(page.thumbnails())
    open_job(page, server, list="data/train.txt", include=["*.gif"])
    page.click("Change options")
    page.enter("include", "*.png")
    page.enter("list", "data/absent.txt" + Keys.ENTER)
    page.find("form [role=alert]", "does not exist")
    assert marked(page) == ["list"]
    page.enter("list", "data/train.txt")
    page.click("Scan data/train.txt")
    page.find("#result h1", "data/train.txt")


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


@pytest.mark.parametrize("text", [b'{"a": 1}', b"[section]\n"])
def test_a_text_that_looks_like_json_is_refused_and_the_last_result_stays(page, site, server, common, text):
    upload(page, server, common / "night/0.png")
    page.find("#result")
    page.drop(samples.write(site.folder, {"notes.txt": text}) / "notes.txt")
    page.find("[role=alert]", server.post("/v1/stats", b"plain", name="notes.txt").expect(422).json["detail"])
    page.click("Jobs")
    page.click("0.png")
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


def test_a_queued_job_is_followed_to_its_result(page, site, server):
    others = [server.under_way(server.submit(ENDLESS, scale=scale)) for scale in range(1, PLACES)]
    samples.write(site.data, samples.images())
    (site.data / "z.tar.gz").symlink_to(site.folder / ENDLESS)
    server.under_way(open_job(page, server, "data"), past=len(samples.images()))
    (site.data / "z.tar.gz").unlink()  # So its second run ends.
    others.append(server.submit(ENDLESS, scale=PLACES))  # The scan that started last makes way for it.
    page.find("#progress h2", "Queued")
    page.click("Jobs")
    page.click("data", "#jobs li:has(.queued) a")
    page.find("#progress h2", "Queued")
    for route in others:
        server.cancel(route)
    check_numbers(page, json.loads(site.scan("data")))
