"""Tables at addresses, and addresses in tables, on servers of our own."""

import os

import pyarrow as pa
import samples
from documents import numbers
from hub import Hub
from test_tables import IMAGE, IMAGES, as_files, cells, parquet, paths_table, refusal, table, zipped
from web import Web


def test_only_the_column_of_images_is_fetched(site):
    images = [samples.noise(seed, "BMP", 400) for seed in range(8)]
    rows = table({"image": {"_type": "Image"}}, image=cells(images), audio=[os.urandom(4 * len(it)) for it in images])
    samples.write(site.folder / "set", {"data/train-0.parquet": parquet(rows, 2)})
    expected, needed = as_files(site, images), sum(map(len, images))
    with Hub(site.folder / "set") as hub, Web(site.folder / "set") as web:
        for address, server in ((hub.address, hub.cdn), (f"{web.url}/data/train-0.parquet", web)):
            result = site.run(address, "--json", prefix=["env", *map("=".join, hub.environment.items())])
            assert numbers(result.stdout) == expected
            assert needed < server.sent < needed * 1.2
        assert sum("/resolve/" in request.target for request in hub.requests) == 1


def test_the_addresses_in_rows_are_fetched_only_on_request(site):
    expected = as_files(site, IMAGES)
    with Web(site.folder / "files") as web:
        addresses = [f"{web.url}/{number}.png?sig=SECRET" for number in range(len(IMAGES) + 1)]
        rows = table({"image": {"_type": "Image"}}, image=pa.array([{"path": each} for each in addresses], IMAGE))
        samples.write(site.data, {"a.parquet": parquet(rows), "l.parquet": parquet(table(URL=addresses))})
        for arguments in (["data/a.parquet"], ["--list", "data/l.parquet"], ["data/l.parquet", "--key", "URL"]):
            web.requests.clear()
            message = refusal(site, *arguments)
            assert "--fetch" in message and "SECRET" not in message and not web.requests
            document = site.scan(*arguments, fetch=True)
            assert numbers(document) == expected and b"SECRET" not in document


def test_rows_that_lead_into_their_own_repository_need_no_option(site):
    with Hub(site.folder / "set") as hub:
        paths = [f"zip://0.png::{hub.address}/x.zip", f"{hub.address}/more/1.png"]
        samples.write(hub.folder, {"x.zip": zipped({"0.png": IMAGES[0]}), "more/1.png": IMAGES[1],
                                   "data/a.parquet": parquet(paths_table(paths))})
        variables = {"prefix": ["env", *map("=".join, hub.environment.items())]}
        assert "--fetch" in site.run("set", **variables).stderr and not hub.requests
        for arguments in ([hub.address], [hub.address, "--include", "*.parquet"], ["set/data", "--fetch"]):
            assert numbers(site.run(*arguments, "--json", **variables).stdout) == as_files(site, IMAGES[:2])
