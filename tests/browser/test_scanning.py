"""From choosing a dataset to its result, or to why there is none."""

import pictures
import samples
from harness import ENDLESS, until
from selenium.webdriver.common.keys import Keys
from shown import check_numbers, check_result, newest_document, open_job, upload

TOKEN = "open-sesame"


def test_a_chosen_folder_shows_the_numbers_of_the_api_also_after_a_reload(page, server):
    page.open(server.url)
    assert not page.find("#start").is_enabled()
    page.click("common")
    page.click("photos")
    page.click("Scan common/photos")
    page.find("#result")
    document = newest_document(server)
    check_result(page, document)
    page.driver.refresh()
    check_result(page, document)
    assert all(url.startswith((server.url, "blob:")) for url in page.requests())


def test_options_reach_the_scan_and_a_wrong_one_is_named(page, server):
    page.open(f"{server.url}/#/?path=common/photos")
    page.enter("resize", "huge")
    page.click("Scan common/photos")
    page.find("[role=alert]", "resize takes N or WxH")
    page.enter("resize", "16")
    page.click("Audit", "label")
    page.click("More options")
    page.enter("exclude", "test/*\n*.tar")
    page.enter("quantiles", "0.1,0.9")
    page.click("Scan common/photos")
    page.find("#result")
    options = {"resize": 16, "exclude": ["test/*", "*.tar"], "quantiles": "0.1,0.9", "group_by": 1, "histogram": "true"}
    expected = server.get("/v1/stats", dataset="common/photos", **options).expect(200).json
    assert newest_document(server) == expected
    check_numbers(page, expected)


def test_the_keyboard_alone_starts_a_scan(page, server):
    def tab_to(text):
        page.find("button:enabled", text)
        for _ in range(30):
            page.press(Keys.TAB)
            if page.script("return document.activeElement.closest('button')?.textContent.includes(arguments[0])", text):
                return page.press(Keys.ENTER)
        raise AssertionError(f"Tab does not reach {text}")

    page.open(server.url)
    for step in ["common", "night", "Scan common/night", "torchvision"]:
        tab_to(step)
    page.press(Keys.ARROW_RIGHT)
    page.find("#snippets pre", "class Normalization")


def test_a_scan_advances_and_is_cancelled(page, server):
    page.open(f"{server.url}/#/?path=common")
    page.click("endless.tar.gz")
    page.click(f"Scan {ENDLESS}")
    page.find("#progress")

    def images():
        words = page.texts("#progress p")[0].split(" image")
        return int(words[0].split()[-1].replace(",", "")) if len(words) > 1 else 0

    first = until(images)
    until(lambda: images() > first)
    page.click("Cancel")
    page.find(".notice", "Cancelled")
    assert server.jobs()[0]["status"] == "cancelled"


def test_a_job_is_followed_across_a_restart(page, server):
    route = open_job(page, server, ENDLESS)
    page.find("#progress", "image")
    server.stop()
    page.find("#progress", "cannot be reached")
    server.start().cancel(route)
    page.find(".notice", "Cancelled")


def test_errors_say_what_is_wrong(page, server):
    route = open_job(page, server, "common/nothing")
    page.find("[role=alert]", server.ended(route)["error"]["detail"])
    page.open(f"{server.url}/#/job?id=unknown")
    page.find("[role=alert]", server.get("/v1/jobs/unknown").json["detail"])
    page.open(f"{server.url}/#/?path=common/absent")
    page.find("[role=alert]", "absent")
    page.open(f"{server.url}/#/nowhere")
    page.find("h1", "Not found")
    server.stop()
    page.click("Jobs")
    page.find("[role=alert]", "cannot be reached")
    server.start()
    page.click("Try again")
    page.find("#jobs", "Failed")


def test_a_dropped_archive_is_scanned_and_outlasts_a_reload(page, site, server):
    archive = samples.write(site.folder, {"a & b.tar": samples.tar(pictures.photos())}) / "a & b.tar"
    page.open(server.url).find(".drop-zone")
    page.drop(site.data)
    page.find("[role=alert]", "one file only")
    page.drop(archive)
    page.find("#dataset", "a & b.tar")
    assert not page.all("[role=alert], .entries")
    page.click("Upload and scan a & b.tar")
    page.find("#result h1", "a & b.tar")
    document = server.post("/v1/stats", archive.read_bytes(), name=archive.name).expect(200).json
    check_numbers(page, document)
    page.driver.refresh()
    check_numbers(page, document)


def test_a_refused_upload_says_why(page, server, common):
    notes = common / "nothing/notes.txt"
    upload(page, server, notes)
    page.find("[role=alert]", server.post("/v1/stats", notes.read_bytes(), name=notes.name).json["detail"])
    # This one is refused while most of it is still unsent.
    page.enter("resize", "huge")
    upload(page, server, common / "endless.tar.gz")
    page.find("[role=alert]", "resize takes")


def test_a_wrong_token_is_asked_for_again_and_the_right_one_opens_everything(page, site, common):
    server = site.serve(token=TOKEN)
    page.open(f"{server.url}/#/?path=common/photos")
    page.find("dialog")
    page.press(Keys.ESCAPE)
    page.click("Try again")
    page.enter("token", "wrong" + Keys.ENTER)
    page.find("dialog [role=alert]", "Wrong token")
    assert not page.all(".entries .folder")
    page.enter("token", TOKEN + Keys.ENTER)
    page.click("Scan common/photos")
    page.find("#result")
    page.driver.refresh()
    check_numbers(page, newest_document(server))
    assert all(page.thumbnails())
    route = open_job(page, server, ENDLESS)
    page.find("#progress")
    server.cancel(route)
    page.find(".notice", "Cancelled")
    upload(page, server, common / "night/0.png")
    page.find("#result h1", "0.png")
    assert not any(TOKEN in url for url in page.requests())


def test_behind_a_token_a_result_has_its_thumbnails_downloads_and_reports(page, site):
    server = site.serve(token=TOKEN)
    route = open_job(page, server, "common/photos", audit=True, manifest=True)
    page.enter("token", TOKEN + Keys.ENTER)
    assert all(page.thumbnails())
    for label, ending, path in [
        ("Download JSON", "stats.json", "/result"),
        ("Download manifest", "manifest.csv", "/manifest"),
        ("Download report", "report.html", "/result?format=report"),
        ("Report with images", "report-with-images.html", "/result?format=report&thumbnails=true"),
    ]:
        file = site.folder / "downloads" / f"common-photos-{ending}"
        assert page.downloaded(label, file) == server.get(route + path).expect(200).body
    assert TOKEN not in file.read_text()
    page.open(file.as_uri())
    check_numbers(page, newest_document(server))
    assert all(page.thumbnails())
