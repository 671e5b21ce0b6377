"""Parquet, Dask and S3, in the environment of ./run test cluster. Expected numbers come from a local scan."""

import os

import pytest
from program import BINARY

pytest.register_assert_rewrite("account", "harness")

import samples  # noqa: E402
from account import aws, issuer  # noqa: E402, F401
from site_fixtures import site  # noqa: E402, F401
from proxy import Proxy  # noqa: E402
from store import NO_ACCOUNT, seaweedfs, variables_for, without_aws  # noqa: E402

for name in os.environ.keys() - without_aws(os.environ).keys():
    del os.environ[name]
os.environ |= NO_ACCOUNT
os.environ["PIXSTAT_BINARY"] = str(BINARY)


@pytest.fixture(scope="session")
def many():
    """More files than one page of a listing holds."""
    files = {f"class-{seed % 7}/{seed}.png": samples.noise(seed + 100, side=8) for seed in range(1100)}
    return files | samples.mixed()


@pytest.fixture(scope="session")
def common(tmp_path_factory, many):
    folder = tmp_path_factory.mktemp("common")
    samples.write(folder / "many", many)
    return samples.write(folder, {"endless.tar.gz": samples.endless()})


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    with seaweedfs(tmp_path_factory.mktemp("seaweedfs")) as store:
        yield store


@pytest.fixture(scope="session")
def many_in_s3(store, many):
    return store.put("private/many", many)


@pytest.fixture
def proxy(store, monkeypatch):
    """What pixstat takes for S3 during a test."""
    with Proxy(store.port) as proxy:
        for name, value in variables_for(proxy.server_port).items():
            monkeypatch.setenv(name, value)
        yield proxy
        proxy.shutdown()
