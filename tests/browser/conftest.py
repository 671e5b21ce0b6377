"""The real server, in a real browser. Expected numbers come from the API."""

import pytest

pytest.register_assert_rewrite("harness", "browser", "shown")

import pictures  # noqa: E402
import samples  # noqa: E402
from browser import Page, start_chromium  # noqa: E402
from site_fixtures import server, site  # noqa: E402, F401


@pytest.fixture(scope="session")
def common(tmp_path_factory):
    """The root that no test changes."""
    return samples.write(tmp_path_factory.mktemp("common"), pictures.common())


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    driver = start_chromium(tmp_path_factory.mktemp("profile"))
    yield driver
    driver.quit()


@pytest.fixture
def page(chromium, site):  # noqa: F811
    """Fails the test if a script throws or breaks the security policy. It is left before the site's servers stop."""
    page = Page(chromium).open("about:blank")
    page.emulate()
    page.requests()
    yield page
    # A later server may get the same port, and so the same storage.
    page.script("if (location.protocol === 'http:') sessionStorage.clear()")
    page.open("about:blank")
    assert page.faults() == []
