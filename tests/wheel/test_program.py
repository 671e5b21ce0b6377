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

BIN = Path(os.environ["BARE"], "bin")


def run(program, *arguments):
    return subprocess.run([BIN / program, *arguments], capture_output=True, text=True, env={})


def test_the_command_and_the_function():
    check(pixstat.Result(json.loads(run("pixstat", "data", "--json").stdout)))
    script = "import json, pixstat; print(json.dumps(pixstat.scan('data').document))"
    check(pixstat.Result(json.loads(run("python", "-c", script).stdout)))


def test_the_version_is_the_programs():
    assert run("pixstat", "--version").stdout == f"pixstat {importlib.metadata.version('pixstat')}\n"


def test_the_server():
    command = [BIN / "pixstat", "serve", "--root", "data", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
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
    assert advice in run("pixstat", name).stderr


def test_the_licences_are_listed():
    [listing] = BIN.parent.glob("lib/*/site-packages/pixstat-*.dist-info/licenses/BUNDLED")
    assert all(name in listing.read_text() for name in ("libjpeg-turbo", "tbb", "nanobind", "Chart.js"))


def test_the_known_answers():
    if "PIXSTAT_TEST_DATA" not in os.environ:
        pytest.skip("set PIXSTAT_TEST_DATA to the folder of real datasets")
    checker = Path(os.environ["PIXSTAT_TEST_DATA"], "../tools/check.py")
    subprocess.run(["/usr/bin/python3", checker, BIN / "pixstat", "main", "containers", "details"], check=True)
