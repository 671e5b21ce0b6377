"""Each dash in place of a number says why there is none."""

import numpy as np
import samples
from PIL import Image
from shown import open_comparison, open_job, open_report


def reasons(page, place):
    """Those of its dashes, each of which must also stand in the legend."""
    legend = page.find(f"{place} .dashes").text
    found = {dash.get_attribute("title") for dash in page.all(f"{place} .dash")}
    assert all(reason in legend for reason in found) and legend.count("A dash") == len(found)
    return found


def test_floats_have_no_clipping(page, site, server):
    np.save(site.data / "floats.npy", np.random.default_rng(0).random((2, 8, 8, 3), np.float32))
    open_job(page, server, "data", audit=True)
    [reason] = reasons(page, "#details")
    assert "floats" in reason and "nodata" not in page.find("#details").text


def test_two_reasons_in_one_table_name_their_columns(page, server):
    open_job(page, server, "common/bands", audit=True, covariance=True)
    assert len(reasons(page, "#details")) == 2
    page.find("#details .dashes", "under Clipped low, Clipped high means that the values are floats")
    assert reasons(page, "#covariance") == {"no pixel has a value in every channel"}


def test_single_pixels_have_no_std_of_their_own(page, site):
    samples.write(site.data, {f"{value}.png": samples.flat(value, 1) for value in (0, 200)})
    open_report(page, site, "data")
    assert reasons(page, "#details") == {"no image has two values, which a std needs"}


def test_a_sample_of_one_has_no_error(page, site):
    samples.write(site.data, samples.images(9))
    open_report(page, site, "data", sample=1)
    assert reasons(page, "#numbers") == {"the sample is too small to estimate the error"}


def test_resized_labels_have_no_mean(page, site):
    samples.write(site.data, samples.labelled())
    open_report(page, site, "data", resize=10)
    [reason] = reasons(page, "#series")
    assert "resizing blends the labels" in reason


def test_no_shift_is_measured_in_a_std_of_zero(page, site, server):
    samples.write(site.data, {"black.png": samples.encoded(Image.new("RGB", (9, 9)))})
    open_comparison(page, server, "data", "common/night")
    [reason] = reasons(page, "#comparison")
    assert "std is 0" in reason
    open_comparison(page, server, "common/bands", "common/bands")
    assert reasons(page, "#comparison") == {"a dataset has no values in that channel"}


def test_without_a_dash_there_is_no_legend(page, server):
    open_job(page, server, "common/night", audit=True)
    assert "A dash" not in page.find("#result").text
