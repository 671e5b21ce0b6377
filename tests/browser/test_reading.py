"""Nothing in a result is cut, hidden or unexplained, even on a phone."""

import io
import json

import numpy as np
import pictures
import samples
from PIL import Image
from pytest import approx
from shown import EVERYTHING, open_comparison, open_job

CUT_TABLES = "return [...document.querySelectorAll('.scroller')].filter((e) => e.scrollWidth > e.clientWidth).length"


def test_no_number_is_cut_on_a_phone(page, server):
    page.emulate(width=390)
    open_job(page, server, "common/photos", **EVERYTHING)
    page.find("#groups")
    assert page.script(CUT_TABLES) == 0
    open_comparison(page, server, "common/photos", "common/night")
    assert page.script(CUT_TABLES) == 0


def test_histograms_of_different_widths_have_one_unit(page, site, server):
    values = np.random.default_rng(0).integers(0, 30000, (1, 64, 64, 1), np.uint16)
    np.save(site.data / "wide.npy", values)
    np.save(site.data / "narrow.npy", values // 20 + 777)
    wide = json.loads(server.result(open_job(page, server, "data/wide.npy", histogram=True)))["histogram"]
    [[alone]], caption = page.plotted("#histograms"), page.texts("#histograms figcaption")
    assert caption[0].endswith(f"in bins of {wide['width'][0]:.4g}")
    open_comparison(page, server, "data/wide.npy", "data/narrow.npy")
    [[first, second]] = page.plotted("#histograms")
    assert first == alone and page.texts("#histograms figcaption") == caption
    edges = [point["x"] for point in second] + [second[-1]["x"] + wide["width"][0]]
    expected = 100 * np.histogram(values // 20 + 777, edges)[0] / values.size
    assert [point["y"] for point in second] == approx(expected, abs=0.3)


def test_the_heading_names_the_options_that_change_the_numbers(page, server):
    open_job(page, server, "common/photos", resize=16, crop=8, exclude=["test/*"], audit=True)
    page.find("#result")
    assert page.texts("#result > .heading .options span") == ["exclude: test/*", "resize: 16", "crop: 8"]


def test_the_groups_plot_and_table_have_one_order(page, site, server):
    samples.write(site.data, pictures.many_groups())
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
