"""The Python package, from its source, on the real binary. Expected documents come from the command line."""

import os
import sys
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[2]
sys.path += [str(PROJECT / "client/python"), str(PROJECT / "tests/service")]
pytest.register_assert_rewrite("harness")

import samples  # noqa: E402
from harness import BINARY, Site  # noqa: E402

os.environ["PIXSTAT_BINARY"] = str(BINARY)
os.environ["PYTHONPATH"] = str(PROJECT / "client/python")
os.environ.pop("PIXSTAT_TOKEN", None)


@pytest.fixture(scope="session")
def common(tmp_path_factory):
    folder = tmp_path_factory.mktemp("common")
    samples.write(folder / "clean", samples.images())
    samples.write(folder / "mixed", samples.mixed())
    return samples.write(folder, {"endless.tar.gz": samples.endless()})


@pytest.fixture(autouse=True)
def site(tmp_path, common, monkeypatch):
    """Also the working folder."""
    site = Site(tmp_path, common)
    monkeypatch.chdir(tmp_path)
    yield site
    site.close()
