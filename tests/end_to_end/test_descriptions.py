"""nnU-Net's dataset.json, as people write it."""

import json

import numpy as np
import pytest
import volume_writers as v
import writers as w
from expected import assert_is_of

IMAGE = w.noise((16, 16))
LABEL = np.repeat(np.uint8([[0] * 4 + [1] * 6 + [2] * 6]), 16, axis=0)
CLEAN = json.dumps({"channel_names": {"0": "CT"}, "labels": {"background": 0, "a": 1, "ignore": 2}}, indent=2)


def dataset(description):
    images = {"n/imagesTr/c_0000.png": w.png_of(IMAGE), "n/labelsTr/c.png": w.png_of(LABEL)}
    return images | {"n/dataset.json": description}


@pytest.mark.parametrize("text", [
    CLEAN.replace("{", '{"spacing": [NaN, -Infinity, 123456789012345678901234567890],', 1),
    "\ufeff" + CLEAN.replace("\n", "\r\n"),
    CLEAN.replace('"0"', '"0000"').replace(": 2", ': "2"'),
])
def test_it_is_read_as_python_reads_it(pixstat, text):
    document = pixstat.write(dataset(text.encode())).scan("n", "--foreground")
    assert_is_of(document, IMAGE[:, 4:10])
    assert document["channels"] == ["CT"]


@pytest.mark.parametrize("source", ["n", "n/imagesTr", "n.tar"])
@pytest.mark.parametrize("content, cause", [
    (CLEAN.replace('"CT"', '"CT",').encode(), "line 4, column 3"),
    (CLEAN.replace('"', "'").encode(), "line 2"),
    (CLEAN[:-9].encode(), "end of input"),
    (b"", "end of input"),
    (CLEAN[:15].encode(), "line 2"),
    (bytes(200), "not valid JSON"),
    (CLEAN.encode("utf-16"), "UTF-16"),
    (CLEAN.replace('"0"', '"first"').encode(), 'its channel "first"'),
    (CLEAN.replace(": 2", ": [2, 3]").encode(), '"ignore" is not a whole number'),
])
def test_a_faulty_one_ends_the_scan(pixstat, source, content, cause):
    pixstat.write(dataset(content) | {"n.tar": w.tar(dataset(content))})
    refusal = pixstat.refusal(source)
    assert "dataset.json" in refusal and cause in refusal


@pytest.mark.parametrize("source", ["n", "n/imagesTr"])
def test_one_that_cannot_be_opened_ends_the_scan(pixstat, source):
    path = pixstat.write(dataset(b"")).folder / "n/dataset.json"
    path.unlink()
    path.symlink_to("nowhere")
    assert "dataset.json: No such file" in pixstat.refusal(source)


def test_a_faulty_one_is_not_passed_over_for_a_single_volume(pixstat):
    files = {"scans/a.nii": v.nifti(w.noise((5, 6, 7, 2), "i2")), "dataset.json": b'{"modality": {"0": "a",}}'}
    assert "dataset.json is not valid JSON" in pixstat.write(files).refusal("scans/a.nii")


@pytest.mark.parametrize("options", [(), ("--cache", "cache")])
def test_a_faulty_one_does_not_matter_to_a_volume_without_a_fourth_axis(pixstat, options):
    volume = w.noise((5, 6, 7), "i2")
    pixstat.write({"scans/a.nii": v.nifti(volume), "dataset.json": b'{"modality": {"0": "a",}}'})
    assert pixstat.scan("scans/a.nii", *options)["mean"] == pytest.approx([volume.mean()])


@pytest.mark.parametrize("content", [b'{"modality": "CT"}\n{"modality": "MR"}\n', b'{"labels": [["a.png", 1],]}'])
def test_the_files_of_other_tools_are_skipped(pixstat, content):
    assert_is_of(pixstat.write({"a.png": w.png_of(IMAGE), "dataset.json": content}).scan(), IMAGE)
