"""Saving a result under a name, from the form or afterwards."""

from selenium.webdriver.common.keys import Keys
from shown import check_numbers, newest_document, open_job, upload


def saved_mean(server, name, version):
    return server.get(f"/v1/results/{name}/{version}").expect(200).json["mean"]


def test_the_form_saves_and_the_job_links_to_its_version(page, server):
    page.open(f"{server.url}/#/?path=common/night")
    page.enter("save", "night")
    page.click("Scan common/night")
    link = page.find("#saved", "night, version 1")
    assert link.get_attribute("href").endswith("#/dataset?name=night&version=1")
    link.click()
    page.find("h1", "night")
    check_numbers(page, newest_document(server))
    page.click("New scan")
    assert page.find("[name=save]").get_property("value") == ""


def test_a_version_that_is_taken_can_be_changed(page, server):
    server.request("PUT", "/v1/results/set/a", server.get("/v1/stats", dataset="common/gray").json).expect(201)
    page.open(f"{server.url}/#/?path=common/night")
    page.enter("save", "set@a")
    page.click("Scan common/night")
    page.find("[role=alert]", "another result is saved as set@a")
    assert page.find("[name=save][aria-invalid]").get_property("value") == "set@a" and server.jobs() == []
    page.enter("save", "set@b" + Keys.ENTER)
    page.find("#saved", "version b")
    assert saved_mean(server, "set", "b") == newest_document(server)["mean"]


def test_a_finished_job_is_saved_afterwards(page, server):
    server.request("PUT", "/v1/results/set/1", server.get("/v1/stats", dataset="common/gray").json).expect(201)
    open_job(page, server, "common/night")
    page.click("Save as")
    page.enter("save", "no/name" + Keys.ENTER)
    assert page.find("[name=save]").get_property("validationMessage")
    page.enter("save", "set@1" + Keys.ENTER)
    page.find("dialog [role=alert]")
    page.enter("save", "set" + Keys.ENTER)
    page.find("#saved", "set, version 2")
    page.driver.refresh()
    page.find("#saved", "set, version 2")
    assert saved_mean(server, "set", 2) == newest_document(server)["mean"]


def test_an_upload_is_saved(page, server, common):
    page.open(server.url).enter("save", "one@first")
    upload(page, server, common / "night/0.png")
    page.find("#saved", "one, version first")
    assert saved_mean(server, "one", "first") == newest_document(server)["mean"]


def test_a_server_without_a_state_offers_no_saving(page, site):
    page.open(f"{site.serve(state=False).url}/#/?path=common/night").find("form")
    assert not page.all("[name=save]")
    page.click("Scan common/night")
    assert "Save" not in page.find("#result .heading", "Download JSON").text


def test_the_read_token_leads_to_the_datasets(page, site):
    server = site.serve(token="for-writers", prefix=["env", "PIXSTAT_READ_TOKEN=for-readers"])
    server.post("/v1/results/night", server.get("/v1/stats", dataset="common/night").json).expect(201)
    page.open(server.url).enter("token", "for-readers" + Keys.ENTER)
    page.find("main a", "night")
    assert page.driver.current_url.endswith("#/datasets")
    page.open(f"{server.url}/#/jobs").find(".notice", "reads saved results")
    page.click("Enter another token")
    page.enter("token", "for-writers" + Keys.ENTER)
    page.find("h1", "Jobs")
