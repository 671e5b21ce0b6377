"""One server and one S3 store serve the whole matrix."""

import os
from collections.abc import Iterator
from typing import Any

import pytest
from harness import Server, Site
from holes import Hole, by_cause
from places import S3_PREFIX, S3_ROOT
from store import NO_ACCOUNT, SmallObjectStore, Store, seaweedfs, variables_for, without_aws

HOLES: list[Hole] = []


@pytest.fixture(scope="session")
def store(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Store]:
    folder = tmp_path_factory.mktemp("seaweedfs")
    with seaweedfs(folder, SmallObjectStore) as store, pytest.MonkeyPatch.context() as patch:
        for name in os.environ.keys() - without_aws(os.environ).keys():
            patch.delenv(name)
        for name, value in (NO_ACCOUNT | variables_for(store.port) | {"TERM": "xterm"}).items():
            patch.setenv(name, value)
        yield store


@pytest.fixture(scope="session")
def server(tmp_path_factory: pytest.TempPathFactory, store: Store) -> Iterator[Server]:
    site = Site(tmp_path_factory.mktemp("site"), tmp_path_factory.mktemp("common"))
    store.put(S3_PREFIX, {"README": b"A root may not be empty."})
    yield site.serve("--root", f"{S3_ROOT}=s3://{S3_PREFIX}")
    site.close()


@pytest.fixture
def all_holes() -> list[Hole]:
    return HOLES


def pytest_terminal_summary(terminalreporter: Any) -> None:
    if HOLES:
        terminalreporter.section(f"{len(HOLES)} cells failed")
        terminalreporter.line("\n".join(by_cause(HOLES)))
