"""Offline, with the system's pip, setuptools and wheel."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pixstat
import pytest

PACKAGE = Path(__file__).parents[2] / "client/python"
OFFLINE = ["--no-index", "--no-build-isolation", "--no-cache-dir", "--quiet"]


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "--isolated", *map(str, arguments), *OFFLINE], check=True)


def from_wheel(repository):
    pip("wheel", repository / "client/python", "--wheel-dir", "wheels")
    return f"wheels/pixstat-{pixstat.__version__}-py3-none-any.whl"


def from_git(repository):
    git = ["git", "-C", repository, "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-q", "--no-gpg-sign", "-m", "Add the package"]):
        subprocess.run(git + arguments, check=True)
    return f"git+{repository.as_uri()}#subdirectory=client/python"


@pytest.mark.parametrize("requirement", [from_wheel, from_git])
def test_it_installs_and_needs_nothing_else(site, requirement):
    repository = site.folder / "repository"
    shutil.copytree(PACKAGE, repository / "client/python", ignore=shutil.ignore_patterns("build", "*.egg-info"))
    pip("install", "--target", "installed", requirement(repository))
    assert Path("installed/pixstat/py.typed").exists()

    script = "import pixstat; print(pixstat.dask.scan.__name__, pixstat.scan('common/clean').mean)"
    without_site_packages = [sys.executable, "-S", "-c", script]
    printed = subprocess.check_output(without_site_packages, env=os.environ | {"PYTHONPATH": "installed"}, text=True)
    assert printed == f"scan {pixstat.scan('common/clean').mean}\n"


def test_the_version_is_the_programs(site):
    assert site.run("--version").stdout.decode() == f"pixstat {pixstat.__version__}\n"
