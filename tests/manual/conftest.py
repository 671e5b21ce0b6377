"""The manual's commands, as a reader types them: `pixstat` and `python` come from PATH."""

import os

import example_data
import pytest
from hub import Hub
from reader import Reader
from web import Web


@pytest.fixture
def reader(tmp_path):
    """Works in an empty folder, and tells no service about it."""
    folder = tmp_path / "work"
    folder.mkdir()
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_TOKEN")} | {
        "DVC_NO_ANALYTICS": "1", "DVC_SITE_CACHE_DIR": str(tmp_path / "dvc"), "DVC_TEST": "true",  # No update check.
        "MLFLOW_DISABLE_TELEMETRY": "true", "MLFLOW_TRACKING_URI": (tmp_path / "mlruns").as_uri(),
        "HF_HUB_OFFLINE": "1", "no_proxy": "127.0.0.1"}
    with Reader(folder, environment) as reader:
        yield reader


@pytest.fixture
def reader_with_data(reader):
    """Has the datasets that the pages name. Those on other hosts are served on loopback instead."""
    example_data.write_all(reader.folder)
    with Web(reader.folder) as site, Hub(reader.folder / "cifar10", "uoft-cs/cifar10") as hub:
        reader.hosts["https://example.org"] = site.url
        reader.environment |= hub.environment
        yield reader
