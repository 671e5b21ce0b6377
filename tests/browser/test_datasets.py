"""Saved datasets: their list, each one's versions and watch, and comparing two."""

import json
import os
import re

import pictures
import pytest
import samples
from harness import until
from saved import save, tick
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select
from shown import EVERYTHING, check_numbers, check_result, numbers_in, rounded


def open_dataset(page, server, name):
    page.open(f"{server.url}/#/dataset?name={name}").find("#versions")


def lines_of(documents, key):
    """For each channel, its value in each document."""
    return [list(line) for line in zip(*(document[key] for document in documents))]


def watch(server, name, source, **settings):
    body = {"sources": [source], "interval": "1d"} | settings
    server.request("PUT", f"/v1/watches/{name}", body).expect(201)
    until(lambda: server.get(f"/v1/watches/{name}").json["status"] != "waiting")


@pytest.mark.parametrize("state, words", [(True, "No dataset is saved yet"), (False, "saves no results")])
def test_an_empty_list_says_what_to_do(page, site, state, words):
    page.open(site.serve(state=state).url).click("Datasets")
    page.find(".empty", words)


def test_the_list_has_each_datasets_latest_version(page, server):
    save(server, "pets", "common/photos")
    latest = save(server, "pets", "common/night")
    save(server, "Ramp@v1.0+a", "common/gray")
    page.open(f"{server.url}/#/datasets")
    pets, ramp = page.rows("#datasets")
    assert (pets[:2], pets[3], ramp[:2]) == (["pets", "2 (2 versions)"], "3 images", ["Ramp", "v1.0+a (1 version)"])
    spreads = page.texts("#datasets tr:first-child .spreads li > :last-child")
    assert numbers_in(spreads) == rounded(value for pair in zip(latest["mean"], latest["std"]) for value in pair)
    page.click("v1.0+a")
    page.find("#result h1", "Ramp@v1.0+a")


def test_versions_are_counted_in_their_own_nouns(page, site, server):
    samples.write(site.data, samples.stains("DAPI", "GFP", "RFP"))
    save(server, "cells", "data")
    for address, place in [("datasets", "#datasets td"), ("dataset?name=cells", "#versions td")]:
        page.open(f"{server.url}/#/{address}").find(place, "3 samples in 9 channel files")


def test_mean_and_std_are_plotted_over_the_versions(page, server):
    documents = [save(server, "pets", "common/photos")]
    open_dataset(page, server, "pets")
    page.find("#history", "one version so far")
    documents += [save(server, "pets", "common/night"), save(server, "pets", "common/night", crop=8)]
    page.driver.refresh()
    assert page.plotted("#history") == [lines_of(documents, "mean"), lines_of(documents, "std")]
    expected = [[str(number), each["dataset"]["fingerprint"]] for number, each in enumerate(documents, 1)]
    assert [[row[0], row[4]] for row in page.rows("#versions")] == expected[::-1]
    assert page.copied("Copy URL") == f"{server.url}/v1/results/pets/3"


def test_channels_are_matched_by_name(page, server):
    night, gray = save(server, "pets", "common/night"), save(server, "pets", "common/gray")
    open_dataset(page, server, "pets")
    assert page.plotted("#history")[0] == [[None, gray["mean"][0]], *([mean, None] for mean in night["mean"])]
    page.find("#history", "A gap is a version without that channel")
    bands = save(server, "cubes", "common/bands")
    page.open(f"{server.url}/#/dataset?name=cubes")
    Select(page.find("#history select")).select_by_index(7)
    assert page.plotted("#history") == [[[bands["mean"][7]]], [[bands["std"][7]]]]


def test_each_input_has_its_plots(page, site, server):
    samples.write_two_sensors(site.data)
    documents = [save(server, "scenes", "data", **options) for options in ({}, {"split": "val"})]
    open_dataset(page, server, "scenes")
    for place, name in enumerate(["optical", "radar"]):
        Select(page.find("#history [name=input]")).select_by_visible_text(name)
        assert page.plotted("#history")[0] == lines_of([each["inputs"][place] for each in documents], "mean")


def test_older_versions_are_loaded_on_request(page, server):
    document = json.loads(server.stats("common/gray"))
    for number in range(503):
        server.request("PUT", f"/v1/results/ramp/{number}", document).expect(201)
    open_dataset(page, server, "ramp")
    page.find(".heading", "The latest 500 versions")
    assert len(page.plotted("#history")[0][0]) == 500
    page.click("Load older versions")
    assert "Load older" not in page.find("main > .heading", "503 versions").text
    assert len(page.plotted("#history")[0][0]) == 503


def test_an_unknown_name_or_version_says_so(page, server):
    save(server, "pets", "common/night")
    page.open(f"{server.url}/#/dataset?name=absent").find(".empty", "Nothing is saved under this name")
    page.open(f"{server.url}/#/dataset?name=pets&version=9").find("[role=alert]", "pets")


def test_a_version_is_shown_as_a_result_with_downloads(page, site, server):
    document = save(server, "pets", "common/photos", **EVERYTHING)
    page.devtools("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(site.folder))
    page.open(f"{server.url}/#/dataset?name=pets&version=latest").find("#result h1", "pets@1")
    page.find("#sources", "common/photos")
    check_result(page, document)
    save(server, "pets", "common/night")
    page.click("Download JSON")
    file, expected = site.folder / "pets-1-stats.json", server.get("/v1/results/pets/1").body
    until(lambda: file.exists() and file.read_bytes() == expected)


def test_versions_of_two_datasets_are_compared_with_the_keyboard(page, server):
    first, second = save(server, "a", "common/photos"), save(server, "b", "common/night")
    for name in ["b", "a"]:
        page.open(f"{server.url}/#/dataset?name={name}").find(f"[aria-label='Compare {name}@1']").send_keys(Keys.SPACE)
    page.find("#picks button", "Compare").send_keys(Keys.ENTER)
    shifts = [(to - mean) / std for mean, to, std in zip(first["mean"], second["mean"], first["std"])]
    assert numbers_in(row[1] for row in page.rows("#comparison")) == rounded(shifts)
    page.click("b@1", "[aria-label=Second] a")
    check_numbers(page, second)


def test_a_third_tick_takes_the_place_of_the_first(page, server):
    for crop in (4, 8, 12):
        save(server, "pets", "common/night", crop=crop)
    open_dataset(page, server, "pets")
    tick(page, "pets@1", "pets@3", "pets@2")
    assert [box.is_selected() for box in page.all("#versions input")] == [True, True, False]
    page.click("Compare")
    page.find("[aria-label=First]", "pets@2")


def test_a_watch_shows_its_verdicts_and_takes_orders(page, site, server):
    samples.write(site.data, {f"{seed}.png": samples.noise(seed) for seed in range(60)})
    save(server, "pets", "data")
    watch(server, "pets", "data", baseline="1", gates={"max_shift": 0.2})
    open_dataset(page, server, "pets")
    page.find("#watch h2", "Passed")
    assert "Accept" not in page.find("#watch").text

    samples.write(site.data, {"dark.png": pictures.tinted(1, 10), "cut.png": samples.noise(99)[:200]})
    page.click("Check now")
    page.find("#watch", "the scan could not use 1 file")
    page.find("#watch h2", "Failed")
    page.find("[aria-label='The whole dataset'] h3", "Passed")
    verdict = server.get("/v1/watches/pets").json["new"]
    page.find("[aria-label='The new files'] .notice", verdict["failed"][0]["message"])
    assert numbers_in(row[1] for row in page.rows("#watch .beside > :last-child")) == rounded(verdict["shift"])
    page.click("Which files")
    page.find("#watch li", "dark.png")
    assert [row[0] for row in page.rows("#versions")] == ["2", "1"]
    page.click("Datasets")
    page.find("#datasets .badge", "Failed")

    page.click("pets")
    page.click("Accept the new files")
    page.find("#watch h2", "Passed")
    assert server.get("/v1/watches/pets").json["status"] == "ok"


def test_new_files_within_chance_are_undecided(page, site, server):
    samples.write(site.data, {f"{value}.png": samples.flat(value, 8) for value in range(0, 250, 5)})
    watch(server, "reds", "data", gates={"max_shift": 0.2})
    samples.write(site.data, {"new.png": samples.flat(161, 8)})
    open_dataset(page, server, "reds")
    page.click("Check now")
    page.find("[aria-label='The new files']", "Undecided")


def test_a_watch_that_never_succeeded_is_listed_with_its_error(page, server):
    watch(server, "notes", "common/nothing")
    page.open(f"{server.url}/#/datasets").find("#datasets .badge", "Could not check")
    page.click("notes")
    page.find("#watch [role=alert]", "no images")


def test_the_read_token_sees_the_numbers_and_no_name(page, site):
    server = site.serve(token="secret", env=os.environ | {"PIXSTAT_TOKEN": "secret", "PIXSTAT_READ_TOKEN": "reader"})
    samples.write_two_sensors(site.data)
    save(server, "scenes", "data", audit=True)
    document = save(server, "pets", "common/photos", **EVERYTHING)
    save(server, "pets", "common/night", histogram=True)
    watch(server, "pets", "common/night")
    page.open(f"{server.url}/#/datasets").enter("token", "reader" + Keys.ENTER)
    page.click("pets")
    tick(page, "pets@1", "pets@2")
    assert "Watch" not in page.find("main").text
    page.click("Compare")
    page.find("#comparison")
    page.click("pets@1", "[role=group] a")
    check_numbers(page, document)
    assert not re.search(r"common/|\.png|undefined", page.find("#result", "Numbers only").text)
    page.open(f"{server.url}/#/dataset?name=scenes&version=1").find("#inputs", "radar")
    Select(page.find("#choice [name=input]")).select_by_visible_text("radar")
    page.find("#numbers", "Of radar in train: 6 images")

    (site.folder / "report.html").write_bytes(
        server.get("/v1/results/pets/1", {"Authorization": "Bearer reader"}, format="report").expect(200).body)
    check_numbers(page.open((site.folder / "report.html").as_uri()), document)


def test_the_pages_fit_a_phone_and_follow_the_colour_scheme(page, server):
    name = "long" * 25
    save(server, name, "common/photos")
    watch(server, name, "common/night", baseline="1", gates={"max_shift": 0.1})
    page.emulate(width=360)
    page.open(f"{server.url}/#/datasets").find("#datasets table")
    assert not page.overflows()
    open_dataset(page, server, name)
    ink = "return Chart.getChart(document.querySelector('canvas')).data.datasets[0].borderColor"
    light = page.find("canvas") and page.script(ink)
    page.emulate(width=360, scheme="dark")
    until(lambda: page.script(ink) != light)
    assert not page.overflows()


def test_a_watch_shows_its_options_and_that_they_differ_from_the_baselines(page, site, server):
    samples.write(site.data, samples.images())
    save(server, "pets", "data")
    watch(server, "pets", "data", baseline="1", options={"crop": 16})
    open_dataset(page, server, "pets")
    assert "Options: crop" in page.find("#watch", "the options differ").text


def test_an_address_that_lacks_a_name_makes_none_up(page, server):
    page.open(f"{server.url}/#/dataset").find("h1", "Datasets")
    page.open(f"{server.url}/#/compare?a=pets@1").find("[role=alert]", "does not name two results")
