"""Nothing that the page shows is worded for a command line, or for those who write requests."""

import os
import re
from pathlib import Path

import numpy as np
import pytest
import samples
import writers as w
from selenium.webdriver.common.keys import Keys
from shown import EVERYTHING, open_job

ROOT = Path(__file__).parents[2]
FOREIGN = re.compile(r"(?<![\w-])--[a-z]|Authorization|Bearer|\?dataset=|\{\"sources|JSON body")
# The flags of other programs, where a message tells how to run those.
OF_OTHERS = re.compile(r"tar( --[\w=-]+)+|--dataset\.\w+|aws configure.*|--profile")

FILES = {
    **{f"photos/{number}.png": samples.noise(number) for number in range(3)},
    **{f"labelled/{path}": content for path, content in samples.labelled().items()},
    **{f"blocked/{path}": content for path, content in samples.blocked().items()},
    "rows/flat.npy": w.npy(w.noise((20, 784))),
    "raw/pixels.bin": bytes(range(200)),
    "cube/a.npy": w.npy(w.noise((6, 32, 40), "u2")),
    "deep/a.png": w.png_of(w.noise((9, 9), "u2")),
    "floats/a.tif": w.tiff(np.full((9, 9), 3e38, "f4")),
    "project/pixstat.yaml": b"options: {list: ../list.txt}\n",
    "list.txt": b"absent.png\n",
    "table.csv": b"path,fold\n0.png,1\n1.png,2\n",
}
OPTIONS = [
    {}, {"strict": True}, {"include": ["*.gif"]}, {"where": ["fold=9"]},
    {"list": "data/table.csv", "where": ["fold=9"]},
    {"list": "data/list.txt"}, {"list_column": "path"}, {"exclude_from": "data/list.txt"}, {"group_by": "site"},
    {"foreground": True}, {"foreground": True, "mask": "data"}, {"foreground": True, "layout": "files"},
    {"mask": "data/raw"}, {"axes": "HW"}, {"axes": "CHW", "color": "rgb"}, {"axes": "CHW", "channels_first": True},
    {"shape": "5x7"}, {"channel_pattern": "(x)"}, {"color": "bands", "blend": "white"}, {"split": "all"},
    {"sample": 2}, {"letterbox": 64}, {"key": ["absent"]}, {"stored": True}, {"classes": True},
]


def foreign_words(value):
    """In any text of a response, except the code that a snippet is."""
    if isinstance(value, dict):
        value = [part for key, part in value.items() if key != "text"]
    if isinstance(value, list):
        return [found for part in value for found in foreign_words(part)]
    return [value] if isinstance(value, str) and FOREIGN.search(OF_OTHERS.sub("", value)) else []


def foreign_words_about(server, dataset, options):
    body = {"sources": [dataset], "options": options}
    responses = [server.post("/v1/listing", body), server.post("/v1/stats", body, format="view")]
    return foreign_words([response.json for response in responses])


def test_no_error_warning_or_summary_names_a_flag(site, server):
    samples.write(site.data, FILES)
    datasets = [f"data/{folder.name}" for folder in site.data.iterdir() if folder.is_dir()]
    found = [foreign_words_about(server, dataset, options) for dataset in datasets for options in OPTIONS]
    assert not {words for each in found for words in each}


@pytest.mark.skipif("PIXSTAT_TEST_DATA" not in os.environ, reason="it needs the real data")
@pytest.mark.parametrize("group", ["awkward", "fields", "layouts", "science", "wild"])
def test_nor_does_one_about_real_data(site, group):
    folder = Path(os.environ["PIXSTAT_TEST_DATA"]) / group
    server = site.serve("--root", folder)
    assert not [words for each in folder.iterdir() for words in foreign_words_about(server, f"{group}/{each.name}", {})]


def test_nor_does_any_message_of_a_scan_or_a_reader():
    """The sweeps above reach few of the rare ones. Releases, exports and merges have flags of their own."""
    rooms = "accumulate base checks dataset formats image layout scan".split()
    files = [file for room in rooms for file in (ROOT / "core" / room).rglob("*.cpp")]
    files += (ROOT / "helpers").rglob("*.cpp")
    lines = [line for file in files for line in file.read_text().splitlines() if not line.lstrip().startswith("//")]
    assert not foreign_words([text for line in lines for text in re.findall(r'"((?:[^"\\]|\\.)*)"', line)])


def test_nor_does_the_page_itself(page, site):
    samples.write(site.data, FILES)
    server = site.serve(token="secret")
    page.open(server.url).find("dialog")
    page.press(Keys.ESCAPE)
    texts = [page.find("[role=alert]", "token").text]
    page.click("Try again")
    page.enter("token", "secret" + Keys.ENTER)
    page.click("More options")
    texts += page.texts("main") + [label.get_attribute("title") for label in page.all("label")]
    for dataset, options, shown in [
        ("data/labelled", {"resize": 8, "split": "all"}, "#missing"),
        ("common/photos", EVERYTHING, "#audit"),
        ("data/cube", {"crop": 4}, ".advice"),
    ]:
        open_job(page, server, dataset, **options)
        page.find(shown)
        texts += page.texts("main")
    page.click("Jobs")
    texts += [page.find("#jobs").text]
    assert not [FOREIGN.search(text) for text in foreign_words(texts)]
