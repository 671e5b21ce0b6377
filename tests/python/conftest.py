"""The Python package, from its source, on the real binary. Expected documents come from the command line."""

import os

import pytest
from program import BINARY, PROJECT

pytest.register_assert_rewrite("harness")

import samples  # noqa: E402
from site_fixtures import site  # noqa: E402, F401

os.environ["PIXSTAT_BINARY"] = str(BINARY)
os.environ["PYTHONPATH"] = str(PROJECT / "client/python")
os.environ.pop("PIXSTAT_TOKEN", None)
os.environ.pop("PIXSTAT_READ_TOKEN", None)


@pytest.fixture(scope="session")
def common(tmp_path_factory):
    folder = tmp_path_factory.mktemp("common")
    samples.write(folder / "clean", samples.images())
    samples.write(folder / "mixed", samples.mixed())
    return samples.write(folder, {"endless.tar.gz": samples.endless()})


@pytest.fixture(autouse=True)
def in_the_sites_folder(site, monkeypatch):  # noqa: F811
    monkeypatch.chdir(site.folder)
