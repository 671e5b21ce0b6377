"""Each format, in each place, with each feature, gives the numbers of the plain scan of its folder."""

import json
import os
import re
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import pytest
import samples
from features import FEATURES, NO_CELLS, Reference, expect_numbers
from format_files import dataset_of, format_names, rows
from format_writers import ROW_WRITERS
from harness import ENDLESS, PLACES as SCANS_AT_ONCE, Server, until
from holes import Hole, grid
from places import PLACES, Place, Refusal
from store import Store


def identifier(name: str) -> str:
    """For -k, and for a folder."""
    return re.sub(r"\W+", "_", name.lower())


@pytest.fixture(scope="session")
def places(request: pytest.FixtureRequest, server: Server, store: Store) -> Iterator[dict[str, Future]]:
    """They are filled ahead of the tests, since the cache takes no file that has just changed."""

    def fill(name: str) -> list[Place]:
        dataset = dataset_of(name)
        return [place(dataset, f"data/{identifier(name)}", server, store) for place in PLACES]

    users = [item for item in request.session.items if "places" in item.fixturenames]
    needs_all = not all(hasattr(item, "callspec") for item in users)
    names = format_names() if needs_all else [item.callspec.params["name"] for item in users]
    pool = ThreadPoolExecutor(1)  # The libraries that write the files are not thread-safe.
    yield {name: pool.submit(fill, name) for name in names}
    pool.shutdown(cancel_futures=True)


def holes_in(name: str, places: list[Place]) -> list[Hole]:
    reference = Reference(places[0])
    holes = []

    def check(place: Place, features: list[str]) -> None:
        for feature in features:
            try:
                if (place.name, feature) not in NO_CELLS:
                    FEATURES[feature](place, reference)
            except Exception as error:
                message = str(error) if isinstance(error, (AssertionError, Refusal)) else repr(error)
                holes.append(Hole(name, place.name, feature, " ".join(message.splitlines()[:2])))

    def counts_hits(place: Place, feature: str) -> bool:
        return feature == "cache" and not place.is_stream

    with ThreadPoolExecutor(len(os.sched_getaffinity(0)) + 1) as pool:
        for place in places:
            pool.submit(check, place, [feature for feature in FEATURES if not counts_hits(place, feature)])
    for place in places:
        if counts_hits(place, "cache"):
            samples.settle(place.folder / place.sources)
            check(place, ["cache"])
    return holes


@pytest.mark.parametrize("name", format_names(), ids=identifier)
def test_format(name: str, places: dict[str, Future], all_holes: list[Hole]) -> None:
    holes = holes_in(name, places[name].result())
    all_holes += holes
    if holes:
        pytest.fail(grid(holes), pytrace=False)


def test_a_job_counts_the_bytes_of_each_folder(places: dict[str, Future], server: Server) -> None:
    """Only a job that takes a while counts them for its progress, so each gets a second source that never ends."""

    def is_counted(route: str) -> bool:
        progress = server.job(route)["progress"]
        return progress["total_bytes"] or progress["seconds"] > 1  # Some sizes are never known.

    samples.write(server.site.folder, {ENDLESS: samples.endless()})
    folders = [filled.result()[0] for filled in places.values()]
    for first in range(0, len(folders), SCANS_AT_ONCE):
        some = folders[first:first + SCANS_AT_ONCE]
        for route in [server.submit(folder.source, ENDLESS, **folder.dataset.options) for folder in some]:
            until(lambda: is_counted(route))
            assert server.cancel(route)["status"] == "cancelled"
    for folder in folders:
        expect_numbers(json.loads(server.result(server.submit(folder.source, **folder.dataset.options))), folder.scan())


def test_each_writer_has_a_row() -> None:
    assert ROW_WRITERS.keys() - rows().keys() == set()
