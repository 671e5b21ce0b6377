"""Pages are printed to PDF, which Poppler then reads. Paper must have all that the screen folds away."""

import base64
import re
import subprocess

import numpy as np
import pictures
import pytest
import samples
from browser import program
from harness import until
from PIL import Image
from saved import save
from shown import EVERYTHING, open_comparison, open_job, open_report


class Printout:
    def __init__(self, page, folder):
        self.file = folder / "printed.pdf"
        self.file.write_bytes(base64.b64decode(page.devtools("Page.printToPDF", printBackground=True)["data"]))
        self.text = self.read("pdftotext", "-layout", self.file, "-")

    def read(self, name, *arguments):
        return subprocess.run([program(name), *arguments], check=True, capture_output=True, text=True).stdout

    def has_row(self, *cells):
        return re.search(r"\s+".join(re.escape(str(cell)) for cell in cells), self.text)

    def count_axes(self, title):
        """A plot that was drawn for the paper is lines and text, and not a squeezed picture of the screen's."""
        return len(re.findall(rf"(?m)(?:^|  ){title}(?=  |$)", self.text))

    def count_histograms(self):
        return len(re.findall(r"0 +0\.2 +0\.4 +0\.6 +0\.8 +1\.0", self.text))

    def brightness(self):
        """Of the first page, from 0 to 255."""
        self.read("pdftoppm", "-gray", "-r", "20", "-singlefile", self.file, self.file.with_suffix(""))
        return np.asarray(Image.open(self.file.with_suffix(".pgm"))).mean()


@pytest.mark.parametrize("where", ["job", "report"])
def test_a_result_has_every_row_list_and_plot_in_light_colours(page, site, where):
    damaged = {f"14x/empty-{number:02}.png": b"" for number in range(12)}
    samples.write(site.data, pictures.many_groups() | damaged)
    page.emulate(scheme="dark")
    if where == "job":
        server = site.serve()
        route = open_job(page, server, "data", **EVERYTHING)
        server.ended(route)
        document = server.get(route + "/result").json
    else:
        document, _ = open_report(page, site, "data", **EVERYTHING)
    page.find("#sizes canvas")
    printed = Printout(page, site.folder)

    for name, mean, std in zip(document["channels"], document["mean"], document["std"]):
        assert printed.has_row(name, f"{mean:.4f}", f"{std:.4f}")
    assert len(document["groups"]) == 14
    for name, group in document["groups"].items():
        assert printed.has_row(name, group["images"]["used"], f"{group['mean'][0]:.4f}")
    audit = document["audit"]
    for image in audit["darkest"] + audit["brightest"] + audit["flattest"]:
        assert printed.has_row(image["path"], f"{image['value']:.4f}")
    for image in audit["unusual"]:
        assert printed.has_row(image["path"], f"{image['value']:.1f} stds")
    copies = [path for each in audit["duplicates"]["list"] for path in each["paths"]]
    assert audit["duplicates"]["sets"] == 13 and all(path in printed.text for path in [*copies, *damaged])
    assert not re.search(r"Show \d+ more|Download|Copy |New scan", printed.text)
    assert (printed.count_histograms(), printed.count_axes("mean ± std"), printed.count_axes("width")) == (3, 1, 1)
    assert printed.brightness() > 200
    page.emulate(scheme="dark", media="print")
    until(lambda: page.script("return Chart.defaults.color") == "#5a6473")


def test_every_band_is_printed(page, site, server):
    route = open_job(page, server, "common/bands")
    page.find("#numbers canvas")
    printed = Printout(page, site.folder)
    document = server.get(route + "/result").json
    for band, (mean, count) in enumerate(zip(document["mean"], document["count"])):
        name = f"Band {document['channels'][band]}"
        assert printed.has_row(name, "–" if mean is None else f"{mean:.2f}"[:-1]) and printed.has_row(name, count)
    assert printed.count_axes("band") == 1


def test_a_comparison_is_printed(page, site, server):
    open_comparison(page, server, "common/photos", "common/night")
    rows = page.rows("#comparison")
    printed = Printout(page, site.folder)
    assert len(rows) == 3 and all(printed.has_row(*row[:4]) for row in rows)
    assert (printed.count_axes("mean ± std"), printed.count_histograms()) == (1, 3)


def test_every_version_is_printed(page, site, server):
    document = save(server, "pets", "common/night")
    for number in range(2, 26):
        server.request("PUT", f"/v1/results/pets/v{number}", document).expect(201)
    page.open(f"{server.url}/#/dataset?name=pets").find("#history canvas")
    printed = Printout(page, site.folder)
    assert all(re.search(rf"\bv{number}\s", printed.text) for number in range(2, 26))
    assert printed.count_axes("version") == 2
