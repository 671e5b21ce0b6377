"""The classes of the labels. Expected numbers are those of the labels that were written."""

import json

import numpy as np
import pytest
import samples
from PIL import Image
from selenium.webdriver.support.select import Select
from shown import open_job, open_report

PROJECT = b'classes: {names: [sky, "<b>road</b>", car], ignore: 9}'


@pytest.mark.parametrize("where", ["report", "job"])
def test_the_classes_follow_the_split(page, site, where):
    label = samples.encoded(Image.fromarray(np.uint8([[0] * 6 + [2] * 12 + [9] * 6] * 24)))
    samples.write(site.data, samples.labelled() | {"labels/val/3.png": label, "pixstat.yaml": PROJECT})
    if where == "report":
        open_report(page, site, "data", classes=True)
    else:
        open_job(page, site.serve(), "data", classes=True)
    page.find("#classes", "Missing: 2 (car).")
    assert page.rows("#classes") == [["0 (sky)", "576", "50%", "2"], ["1 (<b>road</b>)", "576", "50%", "2"]]
    Select(page.find("#choice [name=split]")).select_by_visible_text("val")
    page.find("#classes", "Ignored: 9, with 144 pixels in 1 label.")
    assert [row[1] for row in page.rows("#classes")] == ["432", "288", "288"]
    page.click("class-weights")
    weights = json.loads(page.copied("Copy snippet"))
    assert weights["inverse_frequency"] == pytest.approx([336 / 432, 336 / 288, 336 / 288])
