"""An upload shows its own numbers or none, and takes no options that were meant for another dataset."""

import contextlib

import pytest
import samples
from shown import check_numbers, newest_document, open_job, upload

STOPPED = "the upload was stopped"


@contextlib.contextmanager
def slow_uploads(page):
    page.driver.set_network_conditions(latency=0, download_throughput=-1, upload_throughput=200_000)
    try:
        yield
    finally:
        page.driver.delete_network_conditions()


@pytest.fixture
def archive(site):
    file = site.folder / "large.tar"
    file.write_bytes(samples.tar({f"{number}.png": samples.noise(0, side=200) for number in range(100)}))
    return file


def test_an_upload_is_cancelled(page, server, archive):
    page.open(server.url)
    with slow_uploads(page):
        upload(page, server, archive)
        server.await_scans(1)
        page.find("#progress", "MB sent")
        page.click("Cancel")
        page.find(".notice", STOPPED)
        server.await_scans(0)


@pytest.mark.parametrize("way_out", ["reload", "New scan", "Jobs", "Datasets"])
def test_a_second_upload_that_is_broken_off_does_not_show_the_first(page, server, archive, way_out):
    upload(page, server, archive)
    page.find("#result h1", archive.name)
    page.click("New scan")
    page.enter("resize", "16")
    with slow_uploads(page):
        upload(page, server, archive)
        server.await_scans(1)
        page.driver.refresh() if way_out == "reload" else page.click(way_out)
        assert archive.name in page.find("main", STOPPED).text
        server.await_scans(0)
    page.driver.refresh() if way_out == "reload" else page.driver.back()
    page.find("h1", archive.name)
    page.find(".notice", STOPPED)
    assert not page.all("#result") and ["resize" in job["options"] for job in server.jobs()] == [False]


def test_an_upload_is_a_job_even_if_the_manifest_was_switched_off(page, server, common):
    page.open(server.url).find("[name=manifest]").click()
    upload(page, server, common / "night/0.png")
    page.find("#result .heading", "Download manifest")
    assert len(server.get(f"/v1/jobs/{server.jobs()[0]['id']}/manifest").body.splitlines()) == 2


def test_a_file_dropped_on_a_result_is_scanned(page, server, common):
    open_job(page, server, "common/gray")
    for name in ("0.png", "1.png"):
        page.find("#result")
        page.drop(common / "night" / name)
        page.find("#result h1", name)


def test_a_dropped_file_waits_while_another_datasets_options_are_in_force(page, server, common):
    page.open(f"{server.url}/#/?path=common/gray")
    page.click("More options")
    page.enter("clip", "10,20")
    page.click("Scan common/gray")
    page.find("#result")
    photo = common / "night/0.png"
    page.drop(photo)
    page.find("#in-force", "Clip values to a range: 10,20")
    assert len(server.jobs()) == 1
    page.click("Reset")
    page.click("Upload and scan 0.png")
    page.find("#result h1", "0.png")
    assert "clip" not in newest_document(server)["options"]
    check_numbers(page, server.post("/v1/stats", photo.read_bytes(), name=photo.name).json)
