"""For the conftest.py of each suite that runs the real binary. Each has its own fixture `common`."""

import pytest
from harness import Site


@pytest.fixture
def site(tmp_path, common):
    site = Site(tmp_path, common)
    yield site
    site.close()


@pytest.fixture
def server(site):
    """A harness.Server with the default flags. site.serve(FLAG...) starts others."""
    return site.serve()
