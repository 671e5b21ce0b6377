"""The program's other commands, as functions."""

import html
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pixstat
import pytest
import samples
from harness import ENDLESS
from program import PROJECT


def test_fifty_thousand_paths(site):
    (site.data / "a.png").write_bytes(samples.noise(0))
    paths = [site.data / f"a-rather-long-name-for-an-image-{index}.png" for index in range(50_000)]
    for path in paths:
        os.link(site.data / "a.png", path)
    result = pixstat.scan(paths)
    assert result.document["images"]["used"] == 50_000 and result.mean == pixstat.scan("data/a.png").mean


@pytest.mark.parametrize("text", ["{}\n{}\n", "\ufeff{}\r\n\r\n{}", "{}\0{}\0"])
def test_sources_from_a_file(site, text):
    names = "common/clean/a", "common/clean/b"
    Path("names").write_bytes(text.format(*names).encode())
    assert site.scan("--sources-from", "names") == site.scan(*names)


def test_save_load_merge_and_compare():
    whole = pixstat.scan("common/clean")
    pixstat.save(pixstat.scan("common/clean", shard=(0, 2)), "0.json")
    parts = [pixstat.load("0.json"), pixstat.scan("common/clean", shard=(1, 2))]
    assert pixstat.merge(parts).mean == pixstat.merge("0.json", parts[1]).mean == whole.mean
    part = pixstat.scan("common/clean/a")
    shifts = [(b - a) / std for a, b, std in zip(whole.mean, part.mean, whole.std)]
    assert pixstat.compare(whole, part)["shift"] == pytest.approx(shifts)
    with pytest.raises(pixstat.ScanError, match="is not a pixstat document"):
        pixstat.load("common/clean/a/0.png")


def test_given_numbers_are_attached_and_exported_from_the_release():
    Path("model.bin").write_bytes(b"weights")
    with pytest.warns(pixstat.PixstatWarning, match="no loader reads"):
        pixstat.attach("model.bin", mean=(0.25, 0.5, 0.75), std=[0.125])
    assert pixstat.export("model.bin", "csv").splitlines()[1:] == [
        "R,0.25,0.125,255", "G,0.5,0.125,255", "B,0.75,0.125,255"]


def test_attach_inspect_and_verify():
    result = pixstat.scan("common/clean")
    Path("-m").mkdir()
    Path("-m/model.bin").write_bytes(b"weights")
    Path("-m/preprocessor_config.json").write_text(json.dumps({"image_mean": 0.5, "image_std": 0.5}))
    verdict = pixstat.verify("-m", result)
    assert not verdict and [finding.kind for finding in verdict.findings] == ["preset"]
    assert pixstat.verify("-m", result, allow="preset")
    assert "wrote" in pixstat.attach(result, "-m", force=True)
    assert pixstat.inspect("-m")["mean"] == result.mean and pixstat.verify("-m", against=result)
    with pytest.raises(pixstat.ScanError, match="does not exist"):
        pixstat.verify("gone", result)
    with pytest.raises(pixstat.ScanError, match="not an ONNX model"):
        pixstat.bake(result, "-m/model.bin", "out.onnx")


def test_a_result_prints_as_the_table_and_shows_as_the_report(site):
    result = pixstat.scan("common/clean", histogram=True)
    assert f"{result}\n" == site.run("common/clean", "--histogram").stdout.decode()
    [page] = re.findall('<iframe sandbox="allow-scripts" [^<>]*srcdoc="([^"<]*)"></iframe>', result._repr_html_())
    assert str(result.mean[0]) in html.unescape(page)


def test_a_notebook_holds_none_of_the_datasets_images():
    assert "data:image/jpeg" not in pixstat.scan("common/clean", audit=True)._repr_html_()


def test_a_long_scan_shows_its_progress():
    script = f"import pixstat; pixstat.scan({ENDLESS!r}, progress=True)"
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE) as process:
        try:
            assert re.search(rb"\r.*\d+ images/s", process.stderr.read1())
        finally:
            process.kill()


def test_data_in_memory_needs_the_module():
    with pytest.raises(pixstat.BinaryNotFoundError, match="pip install"):
        pixstat.scan([samples.noise(0)])


def test_save_refuses_the_names_that_the_program_refuses(site):
    result = pixstat.scan("common/clean")
    source = (PROJECT / "client/output_name.cpp").read_text()
    extensions = set(re.findall(r"\.\w+", source.partition("well_known_extensions =")[2].partition(";")[0]))
    assert ".yaml" in extensions
    for extension in extensions - {".json"}:
        with pytest.raises(pixstat.UsageError, match="use a name that ends in .json"):
            pixstat.save(result, "stats" + extension.upper())
    pixstat.save(result, "stats.v2")
    assert pixstat.load("stats.v2").mean == result.mean


def test_mistakes_are_named_without_flags():
    result = pixstat.scan("common/clean")
    with pytest.raises(pixstat.ScanError, match="^the option max_wasserstein needs .* the option histogram"):
        pixstat.compare(result, result, max_wasserstein=1)
    with pytest.raises(pixstat.UsageError) as refusal:
        pixstat.scan("common/clean", resize=(4, 6))
    assert [advice.options for advice in refusal.value.advice] == [{"resize": "6x4"}, {"resize": "4x6"}]
