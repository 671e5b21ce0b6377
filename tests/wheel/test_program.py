"""The command, in an environment that has nothing else."""

import importlib.metadata
import json
import os
import re
import ssl
import subprocess
import urllib.request
from pathlib import Path

import pixstat
import pytest
from conftest import PIXELS, check
from program import Program
from web import Web

BIN = Path(os.environ["BARE"], "bin")
[PACKAGE] = BIN.parent.glob("lib/*/site-packages/pixstat")


def run(program, *arguments, code=0, **environment):
    """Standard output and standard error."""
    return Program(binary=BIN / program).command(*arguments, code=code, env=environment)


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


def test_it_loads_nothing_of_the_system_but_glibc():
    programs = [*PACKAGE.glob("bin/*"), *PACKAGE.glob("*.abi3.so"), PACKAGE / "../pixstat.libs/libcurl.so.4"]
    assert len(programs) == 11
    for program in programs:
        for name, place in re.findall(r"(\S+) => (.*)", subprocess.check_output(["ldd", program], text=True)):
            assert place.startswith(str(PACKAGE)) or re.match(r"lib(c|m|dl|rt|pthread|resolv)\.so", name), place


def test_an_index_would_take_it():
    assert os.path.getsize(os.environ["WHEEL"]) < 100_000_000


def test_the_module_finds_the_helper_programs():
    # Radiance's pixels are three mantissas over 256, and an exponent plus 128.
    image = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n" + bytes([128, 64, 0, 129])
    assert pixstat.scan([image]).mean == [1, 0.5, 0]


def test_https_trusts_the_systems_certificates_or_those_that_are_named():
    subprocess.run("openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1 "
                   "-keyout ours.key -out ours.pem".split(), check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("ours.pem", "ours.key")
    with Web("data", tls) as site:
        assert "is not trusted" in run("pixstat", f"{site.url}/0.png", code=1)[1]
        printed, _ = run("pixstat", f"{site.url}/0.png", "--json", SSL_CERT_FILE="ours.pem")
    check(pixstat.Result(json.loads(printed)), PIXELS[0])


def test_the_licences_are_listed():
    [listing] = PACKAGE.parent.glob("pixstat-*.dist-info/licenses/BUNDLED")
    licences = dict(re.findall(r"^(\S+) .*: (.*)$", listing.read_text().partition("====")[0], re.M))
    assert licences.keys() >= {"libjpeg-turbo", "tbb", "nanobind", "Chart.js", "yaml-cpp", "libutf8proc", "libarrow"}
    assert licences["ffmpeg"].startswith("LGPL") and not licences.keys() & {"x264", "x265", "lzo", "fftw"}


@pytest.mark.parametrize("checker", ["check.py", "check_wild.py"])
def test_every_known_answer(checker):
    if "PIXSTAT_TEST_DATA" not in os.environ:
        pytest.skip("set PIXSTAT_TEST_DATA to the folder of real datasets")
    subprocess.run([BIN / "python", Path(os.environ["PIXSTAT_TEST_DATA"], "../tools", checker), BIN / "pixstat"],
                   check=True)
