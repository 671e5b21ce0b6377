"""pixstat report: the same view, from one file."""

import collections
import json
import re
from pathlib import Path

import pictures
import pytest
import samples
from shown import EVERYTHING, check_numbers, check_result, open_report

MODULES = Path(__file__).parents[2] / "server/web/page"


@pytest.mark.parametrize("files", [pictures.photos, pictures.hostile])
def test_it_opens_from_disk_and_makes_no_request(page, site, files):
    samples.write(site.data, files())
    document, url = open_report(page, site, "data", "--thumbnails", **EVERYTHING)
    check_result(page, document)
    assert json.loads(page.copied("Copy mean")) == document["mean"]
    page.click("Log scale", "label")
    for tab in page.all("#audit [role=tab]"):
        tab.click()
    assert not page.all("#missing") and page.script("return window.pwned") is None
    assert [asked for asked in page.requests() if not asked.startswith("data:")] == [url]


def test_it_shows_duplicates_side_by_side_only_on_request(page, site):
    samples.write(site.data, dict.fromkeys(["train/a.png", "val/b.png"], samples.noise(20, "PNG")))
    _, url = open_report(page, site, "data", "--thumbnails", audit=True)
    page.click("See the files")
    left, right = page.all(".copies img")
    assert left.get_property("naturalWidth") > 0 and left.rect["y"] == right.rect["y"]
    for flags in ([], ["--no-thumbnails"], ["--source", "data"]):
        assert site.run("report", "stats.json", "-o", "report.html", *flags).returncode == 0
        assert "data:image/jpeg" not in (site.folder / "report.html").read_text()
    page.open(url)
    page.find("#audit")
    assert not page.all("img")


def test_it_shows_the_series(page, site):
    samples.write(site.data, samples.labelled())
    open_report(page, site, "data")
    page.find(".notice", "set the option layout to files")
    assert [row[1] for row in page.rows("#series")] == ["images", "labels (left out)"]


def test_it_names_the_options_that_would_add_the_rest(page, site):
    document, _ = open_report(page, site, "common/gray", histogram=True)
    check_numbers(page, document)
    names = [text.split(":")[0].strip() for text in page.texts("#missing code")]
    assert names == ["group_by", "audit", "quantiles", "covariance"]


def test_a_sample_shows_its_errors(page, site):
    samples.write(site.data, samples.images(40))
    document, _ = open_report(page, site, "data", sample=10)
    page.find(".notice", document["sampling"]["note"])
    errors = [float(row[1].split(" ± ")[1]) for row in page.rows("#numbers")]
    assert errors == pytest.approx(document["sampling"]["mean_error"], abs=0.0001)


def test_its_modules_can_be_joined():
    """They become one script, line by line, with one space of names."""
    reached, names = ["report.js"], collections.Counter()
    for module in reached:
        source = (MODULES / module).read_text()
        assert not re.search("</script|<!--", source, re.IGNORECASE), module
        for line in source.splitlines():
            if line.startswith("import"):
                imported = re.fullmatch(r'import \{ \w+(?:, \w+)* \} from "\./([\w-]+\.js)";', line)
                assert imported, f"{module}: {line}"
                reached += [] if imported[1] in reached else [imported[1]]
            elif declared := re.match(r"(?:export )?(?:async )?(?:function|const|let|class) (\w+)", line):
                names[declared[1]] += 1
            else:
                assert not re.match(r"(export|const|let)\b", line), f"{module}: {line}"
    assert [name for name, count in names.items() if count > 1] == []
    assert "api.js" not in reached
