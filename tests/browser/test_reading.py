"""Nothing in a result is cut, hidden or unexplained, on a phone or on paper."""

import io
import json

import numpy as np
import pictures
import samples
from harness import until
from PIL import Image
from pytest import approx
from shown import EVERYTHING, id_of, open_job

CUT_TABLES = "return [...document.querySelectorAll('.scroller')].filter((e) => e.scrollWidth > e.clientWidth).length"


def compare(page, server, *sources):
    first, second = (server.submit(source, histogram=True) for source in sources)
    server.result(first), server.result(second)
    page.open(f"{server.url}/#/compare?a={id_of(first)}&b={id_of(second)}").find("#comparison")


def many_groups():
    """Of 1 to 14 images."""
    return {f"{size:02}x/{seed}.png": pictures.tinted(seed, 255) for size in range(1, 15) for seed in range(size)}


def test_no_number_is_cut_on_a_phone(page, server):
    page.emulate(width=390)
    open_job(page, server, "common/photos", **EVERYTHING)
    page.find("#groups")
    assert page.script(CUT_TABLES) == 0
    compare(page, server, "common/photos", "common/night")
    assert page.script(CUT_TABLES) == 0


def test_histograms_of_different_widths_have_one_unit(page, site, server):
    values = np.random.default_rng(0).integers(0, 30000, (1, 64, 64, 1), np.uint16)
    np.save(site.data / "wide.npy", values)
    np.save(site.data / "narrow.npy", values // 20 + 777)
    wide = json.loads(server.result(open_job(page, server, "data/wide.npy", histogram=True)))["histogram"]
    [[alone]], caption = page.plotted("#histograms"), page.texts("#histograms figcaption")
    assert caption[0].endswith(f"in bins of {wide['width'][0]:.4g}")
    compare(page, server, "data/wide.npy", "data/narrow.npy")
    [[first, second]] = page.plotted("#histograms")
    assert first == alone and page.texts("#histograms figcaption") == caption
    edges = [point["x"] for point in second] + [second[-1]["x"] + wide["width"][0]]
    expected = 100 * np.histogram(values // 20 + 777, edges)[0] / values.size
    assert [point["y"] for point in second] == approx(expected, abs=0.3)


def test_the_heading_names_the_options_that_change_the_numbers(page, server):
    open_job(page, server, "common/photos", resize=16, crop=8, exclude=["test/*"], audit=True)
    page.find("#result")
    assert page.texts("#result > .heading .flags span") == ["--exclude 'test/*'", "--resize 16", "--crop 8"]


def test_a_dash_has_its_reason(page, server):
    open_job(page, server, "common/bands")
    page.find("#details p", "A dash means")
    open_job(page, server, "common/night")
    page.find("#result h1", "night")
    assert "A dash means" not in page.find("#result").text


def test_the_groups_plot_and_table_have_one_order(page, site, server):
    samples.write(site.data, many_groups())
    groups = json.loads(server.result(open_job(page, server, "data", group_by=1)))["groups"]
    names = [row[0] for row in page.rows("#groups")]
    assert names == [f"{size:02}x" for size in range(14, 2, -1)]
    assert [point["x"] for point in page.plotted("#groups")[0][0][1::4]] == [groups[name]["mean"][0] for name in names]


def test_a_thumbnail_leaves_out_the_scans_nodata(page, site, server):
    values = np.tile(np.arange(64, dtype=np.float32), (64, 1))
    values[:8] = -9999
    Image.fromarray(values).save(site.data / "ramp.tif")
    open_job(page, server, "data", audit=True, nodata=-9999)
    assert all(page.thumbnails())
    [url] = [url for url in page.requests() if "/v1/thumbnail" in url]
    row = np.asarray(Image.open(io.BytesIO(server.get(url.removeprefix(server.url)).body)))[40, :, 0]
    assert row == approx(np.linspace(0, 255, 64), abs=4)


def test_all_is_printed_and_in_light_colours(page, site, server):
    samples.write(site.data, many_groups())
    page.emulate(scheme="dark")
    open_job(page, server, "data", **EVERYTHING)
    page.find("#groups")
    page.devtools("Page.printToPDF")
    assert len(page.rows("#groups")) == 14 and len(page.texts("#audit .print-only > strong")) == 5
    open_job(page, server, "common/bands")
    page.find("#numbers details")
    page.devtools("Page.printToPDF")
    assert len(page.rows("#numbers table")) == len(page.rows("#details")) == pictures.BANDS
    page.emulate(scheme="dark", media="print")
    until(lambda: page.script("return Chart.defaults.color") == "#5a6473")
