"""The real binary, on real sockets. Expected documents come from a local scan without a cache."""

import pytest

pytest.register_assert_rewrite("harness")

import samples  # noqa: E402
from faults import faults, faulty_library  # noqa: E402, F401
from site_fixtures import server, site  # noqa: E402, F401


@pytest.fixture(scope="session")
def common(tmp_path_factory):
    """The root that no test changes."""
    folder = tmp_path_factory.mktemp("common")
    samples.write(folder / "mixed", samples.mixed())
    samples.write(folder / "medium", {f"{value}.png": samples.flat(value, 700) for value in range(16)})
    return samples.write(folder, {"endless.tar.gz": samples.endless()})


@pytest.fixture(scope="session")
def settled_copies(request, tmp_path_factory, common):
    """One for each test that wants one, so that they share the wait. `common` is older, and so has settled too."""
    folder = tmp_path_factory.mktemp("settled")
    users = sum("settled" in item.fixturenames for item in request.session.items)
    files = samples.mixed() | {"a/raw.tif": samples.noise(20, "TIFF"), "blank.txt": b""}
    copies = [samples.write(folder / str(number), files) for number in range(users)]
    samples.settle(folder)
    return copies


@pytest.fixture
def settled(site, settled_copies):  # noqa: F811
    """Fills the root `data` with files that are old enough for the cache. Moving a folder leaves their times alone."""
    settled_copies.pop().replace(site.data)
    return site.data
