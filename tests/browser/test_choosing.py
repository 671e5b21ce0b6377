"""The chooser for the input and the split. Expected numbers are NumPy's, of the pixels that were written."""

import io
import json
from pathlib import Path

import numpy as np
import pytest
import samples
from harness import until
from PIL import Image
from pytest import approx
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select
from shown import check_numbers, id_of, numbers_in, open_job, open_report, rounded, upload

SIZES = {"train": 6, "val": 3, "test": 2}
SPLITS = [*SIZES, "all"]


def sensors(gray="radar"):
    """Each scene by a camera and by a gray sensor. Each split is brighter than the last."""
    random, files = np.random.default_rng(0), {}
    for step, (split, size) in enumerate(SIZES.items()):
        for scene in range(10 * step, 10 * step + size):
            for name, shape, top in [("optical", (24, 24, 3), 160), (gray, (24, 24), 60)]:
                pixels = random.integers(20 * step, top + 40 * step, shape, np.uint8)
                files[f"{split}/{name}/scene_{scene:03}.png"] = samples.encoded(Image.fromarray(pixels))
    return files


def pixels_of(name, split):
    """A column for each channel."""
    paths = [path for path in sensors() if f"/{name}/" in path and split in ("all", path.split("/")[0])]
    return np.concatenate([np.asarray(Image.open(io.BytesIO(sensors()[path]))).reshape(24 * 24, -1) for path in paths])


def pick(page, within="#choice", **choice):
    for name, value in choice.items():
        Select(page.find(f"{within} [name={name}]")).select_by_visible_text(value)


def chosen(page):
    return page.script("return [...document.querySelectorAll('.menus select')].map((menu) => menu.value)")


def check_choice(page, name, split):
    values = pixels_of(name, split) / 255
    rows = page.rows("#numbers")
    assert numbers_in(row[1] for row in rows) == rounded(values.mean(0))
    assert numbers_in(row[2] for row in rows) == rounded(values.std(0))
    page.find("#numbers", f"Of {name} in {split}")


@pytest.fixture(params=["job", "upload", "report"])
def result(request, page, site):
    """Opens the sensors' result, with histograms and an audit."""
    samples.write(site.data, sensors())
    if request.param == "report":
        open_report(page, site, "data", histogram=True, audit=True)
    elif request.param == "job":
        open_job(page, site.serve(), "data", histogram=True, audit=True)
    else:
        upload(page, site.serve(), samples.write(site.folder, {"all.tar": samples.tar(sensors())}) / "all.tar")
    page.find("#choice")


def test_a_choice_changes_numbers_histograms_and_snippets_without_a_request(page, site, result):
    assert chosen(page) == ["optical", "train"] and page.texts("#choice [name=split] option") == SPLITS
    assert page.find("#choice").rect["y"] < page.find("#snippets").rect["y"]
    page.click("keras")
    page.requests()
    for name, split in [("optical", "val"), ("radar", "val"), ("radar", "all"), ("optical", "train")]:
        pick(page, input=name, split=split)
        check_choice(page, name, split)
        values = pixels_of(name, split)
        for [points], column in zip(page.plotted("#histograms"), values.T, strict=True):
            assert [point["y"] for point in points] == approx(100 * np.bincount(column, minlength=256) / len(column))
        clipped = [float(row[2].rstrip("%")) for row in page.rows("#details")]
        assert clipped == approx(100 * (values == 0).mean(0), abs=0.0051)
        (site.folder / "one.json").write_bytes(site.scan("data", input=name, split=split))
        assert page.texts("#snippets pre") == [site.run("export", "one.json", "--to", "keras").stdout.decode()]
    assert [url for url in page.requests() if "/v1/" in url and "/v1/thumbnail" not in url] == []


def test_every_input_is_shown_at_a_glance(page, site, result):
    assert page.texts("#result > :first-child #summary") == [json.loads(site.scan("data"))["summary"]]
    assert page.texts("#inputs h3") == ["optical", "radar"]
    values = np.hstack([pixels_of("optical", "train"), pixels_of("radar", "train")]) / 255
    shown = numbers_in(page.texts("#inputs .spreads span:last-child"))
    assert shown == rounded(np.c_[values.mean(0), values.std(0)].flat)
    assert not page.all(".notice.warning:not(#snippets *)")


def test_one_line_says_how_far_the_splits_lie_from_train(page, result):
    pick(page, input="radar")
    train = pixels_of("radar", "train")
    for split in ("val", "test"):
        other = pixels_of("radar", split)
        shift, ratio = (other.mean() - train.mean()) / train.std(), other.std() / train.std()
        page.find("#choice p", f"{split} differs by {shift:.2f} std, and its std is {ratio:.2f} times as large")


def test_the_keyboard_chooses_and_a_reload_keeps_the_choice(page, site, server):
    samples.write(site.data, sensors())
    open_job(page, server, "data", audit=True)
    assert all(page.thumbnails())
    assert {path.split("/")[1] for path in page.texts("#audit .path")} == {"optical", "radar"}
    page.requests()
    page.find("#choice [name=input]").send_keys(Keys.DOWN)
    page.press(Keys.TAB, Keys.DOWN, Keys.DOWN)
    check_choice(page, "radar", "test")
    assert [url for url in page.requests() if "/v1/" in url] == []
    page.driver.refresh()
    check_choice(page, "radar", "test")
    assert len(server.jobs()) == 1


def test_only_what_can_be_chosen_has_a_menu(page, server):
    open_job(page, server, "common/night")
    page.find("#summary", "3 images")
    assert not page.all("#choice, #inputs")
    open_job(page, server, "common/photos")
    page.find("#choice")
    assert chosen(page) == ["train"] and not page.all("#inputs")


def test_a_split_brings_its_own_damaged_files(page, site):
    samples.write(site.data, sensors() | {"val/optical/scene_019.png": samples.noise(0)[:200]})
    open_report(page, site, "data")
    page.find("#choice")
    assert not page.all("#problems, #chosen-problems")
    pick(page, split="val")
    assert [row[0] for row in page.rows("#chosen-problems")] == ["val/optical/scene_019.png"]


def test_a_split_without_numbers_says_why(page, site):
    samples.write(site.data, sensors() | {f"test/optical/scene_{scene:03}.png": b"" for scene in range(22, 30)})
    open_report(page, site, "data")
    pick(page, split="test")
    page.find("[role=alert]", "No numbers")
    assert not page.all("#numbers")
    pick(page, input="radar")
    check_choice(page, "radar", "test")


def test_the_form_takes_an_input_and_a_split(page, site, server):
    samples.write(site.data, sensors())
    page.open(f"{server.url}/#/?path=data")
    page.click("More options")
    page.enter("input", "radar")
    page.enter("split", "train,val")
    page.click("Scan data")
    page.find("#numbers", "Of radar in train and val: 9 images")
    assert all(page.thumbnails())
    pick(page, input="optical", split="test")
    check_choice(page, "optical", "test")


def test_a_report_opens_with_the_choice_of_its_flags(page, site):
    samples.write(site.data, sensors())
    open_report(page, site, "data", "--input", "radar", "--split", "val")
    check_choice(page, "radar", "val")
    pick(page, input="optical")
    check_choice(page, "optical", "val")
    refused = site.run("report", "stats.json", "-o", "report.html", "--input", "sonar")
    assert refused.returncode == 2 and "optical" in refused.stderr and "radar" in refused.stderr


def test_a_report_holds_its_audit_and_thumbnails_once(page, site):
    samples.write(site.data, sensors())
    open_report(page, site, "data", "--thumbnails", audit=True)
    assert all(page.thumbnails())
    text = page.texts("#view")[0]
    assert text.count('"darkest"') == 1 and text.count("data:image/jpeg") == len(json.loads(text)["thumbnails"])


def test_a_large_report_names_the_choices_that_it_lacks(page, site):
    for seed, split in enumerate(SIZES):
        (site.data / split).mkdir()
        np.save(site.data / split / "cube.npy", np.random.default_rng(seed).normal(size=(8, 8, 512)).astype(np.float32))
    open_report(page, site, "data", axes="HWC", covariance=True)
    pick(page, split="all")
    page.find(".notice", "split: all")
    assert not page.all("#numbers")
    pick(page, split="val")
    page.find("#numbers", "Of val")


def test_a_stored_document_without_inputs_is_shown(page, site):
    stored = Path(__file__).parents[1] / "end_to_end/pixstat-1-everything.json"
    assert site.run("report", str(stored), "-o", "report.html").returncode == 0
    page.open((site.folder / "report.html").as_uri())
    document = json.loads(stored.read_text())
    check_numbers(page, document)
    assert len(page.plotted("#histograms")) == 3 and not page.all("#choice, #inputs")
    assert page.texts("#details thead th").count("Clipped low") == 1 and "inputs" not in document


def test_names_stay_text_and_fit_a_phone(page, site):
    name = "<img src=x onerror=window.pwned=1>" + "long" * 20
    samples.write(site.data, sensors(name))
    page.emulate(width=360)
    open_report(page, site, "data", histogram=True, audit=True)
    for part in ("#summary", "#inputs", "#series"):
        page.find(part, name)
    assert not page.overflows() and page.script("return window.pwned") is None


def test_each_side_of_a_comparison_has_its_chooser(page, site, server):
    samples.write(site.data, sensors())
    routes = [server.submit("data", histogram=flag) for flag in (False, True)]
    for route in routes:
        server.result(route)
    page.open(f"{server.url}/#/compare?a={id_of(routes[0])}&b={id_of(routes[1])}&a_input=radar")
    page.find("#comparison")
    assert chosen(page) == ["radar", "train", "radar", "train"]
    pick(page, "[aria-label=Second]", split="test")
    train, test = pixels_of("radar", "train"), pixels_of("radar", "test")
    shift = rounded([(test.mean() - train.mean()) / train.std()])
    until(lambda: numbers_in(row[1] for row in page.rows("#comparison")) == shift)
    page.driver.refresh()
    assert numbers_in(row[1] for row in page.rows("#comparison")) == shift
    page.click("Swap them")
    until(lambda: chosen(page) == ["radar", "test", "radar", "train"])
