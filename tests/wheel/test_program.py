"""The command, in an environment that has nothing else."""

import importlib.metadata
import json
import os
import subprocess
import urllib.request
from pathlib import Path

import pixstat
import pytest
from conftest import check
from program import Program

BIN = Path(os.environ["BARE"], "bin")


def run(program, *arguments, code=0):
    """Standard output and standard error."""
    return Program(binary=BIN / program).command(*arguments, code=code, env={})


def test_the_command_and_the_function():
    check(pixstat.Result(json.loads(run("pixstat", "data", "--json")[0])))
    script = "import json, pixstat; print(json.dumps(pixstat.scan('data').document))"
    check(pixstat.Result(json.loads(run("python", "-c", script)[0])))


def test_the_version_is_the_programs():
    assert run("pixstat", "--version")[0] == f"pixstat {importlib.metadata.version('pixstat')}\n"


def test_the_server():
    arguments = ["serve", "--root", "data", "--listen", "127.0.0.1:0"]
    with Program(binary=BIN / "pixstat").spawn(*arguments, text=True) as server:
        try:
            url = server.stdout.readline().split()[-1]
            check(pixstat.Client(url).scan("data"))
            assert b"Chart.js" in urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                url + "/v1/stats?dataset=data&format=report").read()
        finally:
            server.terminate()


@pytest.mark.parametrize("name, content, advice", [
    ("a.hdr", b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\0\0\0\0", "conda package"),
    ("a.parquet", b"PAR1" + bytes(20), "pixstat[parquet]"),
])
def test_a_reader_that_it_lacks_is_named(name, content, advice):
    Path(name).write_bytes(content)
    assert advice in run("pixstat", name, code=1)[1]


def test_the_licences_are_listed():
    [listing] = BIN.parent.glob("lib/*/site-packages/pixstat-*.dist-info/licenses/BUNDLED")
    assert all(name in listing.read_text() for name in ("libjpeg-turbo", "tbb", "nanobind", "Chart.js"))


def test_the_known_answers():
    if "PIXSTAT_TEST_DATA" not in os.environ:
        pytest.skip("set PIXSTAT_TEST_DATA to the folder of real datasets")
    checker = Path(os.environ["PIXSTAT_TEST_DATA"], "../tools/check.py")
    subprocess.run(["/usr/bin/python3", checker, BIN / "pixstat", "main", "containers", "details"], check=True)
