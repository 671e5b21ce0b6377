"""The docs' links lead somewhere, and no flag is missing from them. tests/manual runs their commands."""

import re

import pytest
from program import PROJECT, Program

PAGES = [PROJECT / "README.md", PROJECT / "CHANGELOG.md", *sorted((PROJECT / "docs").glob("*.md"))]


def prose_of(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.M | re.S)


def anchors_of(page):
    """As GitHub makes them of the headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors_of(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    links = re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose_of(page))
    assert [link for link in links if not leads_somewhere(page, link)] == []


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\(docs/([\w-]+\.md)\)", (PROJECT / "README.md").read_text().split("## The manual")[1]))
    assert listed == {page.name for page in (PROJECT / "docs").glob("*.md")}


def test_every_flag_is_in_the_docs():
    flags = {row.split("\t")[1] for row in Program().command("--describe")[0].splitlines()} - {""}
    documented = set(re.findall(r"--([\w-]+)", "".join(page.read_text() for page in PAGES[2:])))
    assert len(flags) > 50 and flags - documented == set()
