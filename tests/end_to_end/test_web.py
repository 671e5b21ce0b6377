"""Files at http and https addresses, on servers of our own."""

import base64
import csv
import gzip
import json
import ssl
import subprocess
from pathlib import Path

import clips
import pytest
import samples
import writers as w
import zarr
from expected import answer, assert_is_of, pillow, problems
from web import Web

IMAGES = {f"{name}.png": w.png(seed) for seed, name in enumerate("abc")}
PIXELS = list(map(pillow, IMAGES.values()))
# It is larger than the first request's range.
ARRAY = w.noise((6, 128, 128, 3))
HABITS = {
    "ranges": {},
    "dated": {"validator": "time"},
    "no version": {"validator": None},
    "no ranges": {"ranges": False},
    "chunks": {"ranges": False, "validator": None, "framing": "chunks"},
    "no length": {"ranges": False, "framing": "close"},
    "compressed": {"encodes": True},
}


@pytest.fixture
def web(pixstat):
    with Web(pixstat.folder) as site:
        yield site


def lines(*rows):
    return "".join(f"{row}\n" for row in rows).encode()


def usage(pixstat, *arguments):
    """No request could leave this machine, since the proxy is a closed port."""
    return pixstat.command(*arguments, code=2, prefix=["env", "https_proxy=http://127.0.0.1:1", "no_proxy="])[1]


@pytest.mark.parametrize("habits", HABITS)
def test_every_kind_of_server_gives_the_numbers_of_the_files(pixstat, web, habits):
    large = {f"{i}.png": w.png_of(image) for i, image in enumerate(ARRAY)}
    pixstat.write({"a.tar": w.tar(large), "a.zip": w.zip_file(large), "a.npy": w.npy(ARRAY), "nameless": w.tar(large),
                   "a.tar.gz": gzip.compress(w.tar(large)), "one.png": w.png_of(ARRAY.reshape(-1, 128, 3))})
    web.habits = HABITS[habits]
    for name in ("a.tar", "a.zip", "a.npy", "nameless", "a.tar.gz"):
        assert_is_of(pixstat.scan(f"{web.url}/{name}"), *ARRAY)
    assert_is_of(pixstat.scan(f"{web.url}/one.png"), ARRAY.reshape(-1, 128, 3))
    assert {request.method for request in web.requests} == {"GET"}


@pytest.mark.parametrize("habits", ["ranges", "chunks"])
def test_formats_with_helpers_and_neighbours(pixstat, web, habits):
    parquet = (Path(__file__).parent / "hub.parquet").read_bytes()
    hdf5 = (Path(__file__).parent / "hdf5-2.h5").read_bytes()
    pixstat.write({"a.parquet": parquet, "a.h5": hdf5, "a.mp4": clips.clip(), "more/my voxels": b"\3\4" * 1000,
                   "a.mhd": samples.metaimage("more/my voxels"), **samples.tiffs_with_sidecars()})
    web.habits = HABITS[habits]
    for name in ("a.parquet", "a.h5", "a.mp4", "a.mhd", "a.tif", "c.tif"):
        assert answer(pixstat.scan(f"{web.url}/{name}")) == answer(pixstat.scan(name)), name


def test_a_link_that_ignores_its_name_has_no_sidecars(pixstat, web):
    web.intercept = lambda handler: handler.send_content(w.tiff(ARRAY[0, ..., 0]))
    assert_is_of(pixstat.scan(f"{web.url}/shared/a.tif?dl=1"), ARRAY[0, ..., 0])


def test_zarr_by_its_names(pixstat, web):
    group = zarr.open_group(str(pixstat.folder / "set.zarr"))
    array = group.create_group("inner").array("images", ARRAY, chunks=(2, 128, 128, 3), fill_value=7)
    (pixstat.folder / "set.zarr/inner/images/1.0.0.0").unlink()
    assert_is_of(pixstat.scan(f"{web.url}/set.zarr/inner/images/"), *array[:])
    assert "consolidated" in pixstat.refusal(f"{web.url}/set.zarr")
    zarr.consolidate_metadata(group.store)
    assert_is_of(pixstat.scan(f"{web.url}/set.zarr"), *array[:])
    web.intercept = lambda handler: handler.route.endswith("/2.0.0.0") and handler.reply(403)
    assert "403" in pixstat.refusal(f"{web.url}/set.zarr")


def test_spellings_reach_the_server_as_typed(pixstat, web):
    pixstat.write({"a b/c+é%.tar": w.tar(IMAGES)})
    signed = "/a%20b%2Fc%2b%C3%A9%25.tar?to=a/b.png&s=%2B+"
    for typed, sent in [("/a b/c+é%.tar#top", "/a%20b/c+%C3%A9%25.tar"), (signed, signed),
                        ("/x/../a%20b/c+é%.tar", "/a%20b/c%2B%C3%A9%25.tar")]:
        web.requests.clear()
        document = pixstat.scan(web.url.upper() + typed, "--manifest", "rows.csv")
        assert_is_of(document, *PIXELS)
        assert {request.target for request in web.requests} == {sent}
        assert "\nc+é%.tar/a.png," in (pixstat.folder / "rows.csv").read_text()


@pytest.mark.parametrize("habits", ["ranges", "no version", "no ranges", "chunks", "no length"])
def test_a_cut_transfer_is_resumed(pixstat, web, habits):
    content = w.npy(ARRAY)
    # Without ranges, each try must get further than the last.
    cuts = iter([50_000] * 9 if habits == "ranges" else [1000, 90_000, 200_000])
    web.intercept = lambda handler: handler.send_content(content, cut=next(cuts, None), **HABITS[habits])
    assert_is_of(pixstat.scan(f"{web.url}/a.npy"), *ARRAY)
    assert habits != "ranges" or web.sent == len(content)


@pytest.mark.parametrize("habits", ["ranges", "dated", "no version", "no ranges", "chunks"])
def test_two_versions_are_never_mixed(pixstat, web, habits):
    versions = iter([w.npy(ARRAY)])
    web.intercept = lambda handler: handler.send_content(next(versions, w.npy(ARRAY // 2)), **HABITS[habits])
    assert "has changed on the server" in pixstat.refusal(f"{web.url}/a.npy")


def test_a_server_may_send_other_ranges_than_it_is_asked_for(pixstat, web):
    content = w.npy(ARRAY)
    web.intercept = lambda handler: handler.send_content(content, ranges=len(web.requests) == 1)
    assert_is_of(pixstat.scan(f"{web.url}/a.npy"), *ARRAY)

    def send_little(handler):
        first = int(handler.headers["Range"][len("bytes="):].split("-")[0])
        handler.headers.replace_header("Range", f"bytes={first}-{first + 9999}")
        return handler.send_content(content)

    web.intercept = send_little
    assert_is_of(pixstat.scan(f"{web.url}/a.npy"), *ARRAY)


def test_temporary_errors_are_retried_and_others_are_not(pixstat, web):
    pixstat.write({"a.tar": w.tar(IMAGES), "empty.tar": b""})
    statuses = [500, 503, 429, 408]
    web.intercept = lambda handler: statuses and handler.reply(statuses.pop())
    assert_is_of(pixstat.scan(f"{web.url}/a.tar"), *PIXELS)
    assert "the server answered 404" in pixstat.refusal(f"{web.url}/b.tar")
    assert "empty" in pixstat.refusal(f"{web.url}/empty.tar")
    web.intercept = lambda handler: handler.reply(403)
    assert "the server answered 403" in pixstat.refusal(f"{web.url}/a.tar")


def test_a_page_is_no_dataset(pixstat, web):
    web.intercept = lambda handler: handler.reply(200, b"<!DOCTYPE html><p>a.png", {"Content-Type": "text/html"})
    for arguments in ([f"{web.url}/data/"], [web.url], [f"{web.url}/a.tar"], ["--list", f"{web.url}/l.txt"]):
        assert "give the address of a file or an archive" in usage(pixstat, *arguments)


@pytest.mark.parametrize("address, advice", [
    ("gs://bucket/train", "https://storage.googleapis.com/BUCKET/KEY"),
    ("abfss://box@account.dfs.core.windows.net/a?sig=secret", "SAS"),
    ("az://box/a", "blobfuse2"),
    ("ftp://me:secret@127.0.0.1/a.tar", "download the files"),
    ("http://me:sec/secret@127.0.0.1/a.tar", "%2F"),
    ("hf://lab/pets", "hf://datasets/OWNER/NAME"),
    ("https://huggingface.co/datasets/lab/pets", "give hf://datasets/lab/pets instead"),
    ("https://huggingface.co/datasets/lab/pets/tree/v2/data", "hf://datasets/lab/pets@v2/data"),
])
def test_other_addresses_get_what_does_work(pixstat, address, advice):
    message = usage(pixstat, address)
    assert advice in message and "secret" not in message


def test_a_password_stays_with_its_origin(pixstat, web):
    pixstat.write({"a.tar": w.tar(IMAGES)})
    with Web(pixstat.folder) as other:
        steps = {"/one.tar": "two.tar", "/two.tar": f"{other.url}/a.tar", "/loop.tar": "loop.tar",
                 "/local.tar": f"file://{pixstat.folder}/a.tar"}
        web.intercept = lambda handler: handler.reply(302, headers={"Location": steps[handler.route]})
        address = web.url.replace("//", "//me:p%40ss@")
        assert_is_of(pixstat.scan(f"{address}/one.tar"), *PIXELS)
        assert [each.headers["authorization"] for each in web.requests] == [
            "Basic " + base64.b64encode(b"me:p@ss").decode()] * 2
        assert ["authorization" in each.headers for each in other.requests] == [False]
    assert "more than 10 times" in pixstat.refusal(f"{web.url}/loop.tar")
    assert "not an http or https address" in pixstat.refusal(f"{web.url}/local.tar")


def test_https_is_verified_and_never_left(pixstat, web):
    command = ("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test "
               "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out ca.pem")
    subprocess.run(command.split(), cwd=pixstat.write({"a.tar": w.tar(IMAGES)}).folder, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pixstat.folder / "ca.pem", pixstat.folder / "key.pem")
    trust = ["env", "CURL_CA_BUNDLE=ca.pem"]
    with Web(pixstat.folder, tls) as secure:
        assert "CURL_CA_BUNDLE" in pixstat.refusal(f"{secure.url}/a.tar")
        assert_is_of(pixstat.scan(f"{secure.url}/a.tar", prefix=trust), *PIXELS)
        secure.intercept = lambda handler: handler.reply(301, headers={"Location": f"{web.url}/a.tar"})
        assert "from https to http" in pixstat.refusal(f"{secure.url}/a.tar", prefix=trust)
    assert not web.requests


def test_no_secret_is_shown_or_kept(pixstat, web):
    def signed(name):
        return web.url.replace("//", "//me:SECRET@") + f"/in/{name}?sig=SECRET/a.b,c"

    pixstat.write({f"in/{name}": content for name, content in IMAGES.items()})
    pixstat.write({"in/a.tar": w.tar(IMAGES | {"bad.png": b"x"}), "in/odd.npy": w.npy(w.noise((2, 6, 20, 20))),
                   "in/l.txt": lines(*map(signed, [*IMAGES, "gone.png"])), "in/x.txt": lines(signed("never.png")),
                   "in/p.yaml": f"options: {{list: '{signed('l.txt')}', fetch: true}}".encode(),
                   "in/two.csv": lines("one,two", f"\"{signed('a.png')}\",\"{signed('b.png')}\""), "out/.keep": b""})
    kept = ["--cache", "out/cache", "--audit", "--manifest", "out/rows.csv"]
    for code, *arguments in [
        (0, signed("a.tar"), *kept, "-o", "out/tar.json"),
        (0, "report", "out/tar.json", "--thumbnails", "--source", signed("a.tar"), "-o", "out/report.html"),
        (0, "in", "--config", signed("p.yaml"), "--exclude-from", signed("x.txt"), *kept, "-o", "out/list.json"),
        (0, "ls", signed("a.tar")), (0, "init", signed("a.tar"), "-o", "out/init.yaml"),
        (0, "clean", signed("a.tar"), "-o", "out/keep.txt", "--dropped", "out/dropped.csv"),
        (0, signed("a.tar"), "--list", "out/keep.txt"),
        (1, "verify", "--mean", "0,0,0", "--std", "1,1,1", "--against", signed("gone.tar")),
        (1, "inspect", signed("m.onnx")), (2, "--sources-from", signed("l.txt")),
        (1, signed("odd.npy")), (1, "--list", "in/l.txt"), (1, "--list=" + signed("two.csv"), "--fetch"),
        (1, "in", "--mask", signed("masks"), "--include", "a.png"),
    ]:
        assert "SECRET" not in "".join(pixstat.command(*arguments, code=code)), arguments
    for path in filter(Path.is_file, (pixstat.folder / "out").rglob("*")):
        assert b"SECRET" not in path.read_bytes(), path
    assert json.loads((pixstat.folder / "out/tar.json").read_text())["dataset"]["sources"] == [f"{web.url}/in/a.tar"]
    assert "data:image/jpeg" in (pixstat.folder / "out/report.html").read_text()


def test_cells_with_addresses_show_no_secret_as_groups_or_values(pixstat):
    page = f"https://me:{'SECRET' * 9}@host/watch"
    cells = [f"{page}?v=SECRET1", f"{page}?v=SECRET2", f"from {page}?v=SECRET3", page, "why?", f"{page}?v=SECRET1"]
    pixstat.write({f"{number}.png": w.png(number) for number in range(6)})
    pixstat.write({"l.csv": lines("path,page", *(f"{number}.png,{cell}" for number, cell in enumerate(cells)))})
    grouped = ["--list", "l.csv", "--group-by", "page"]
    document = pixstat.scan(*grouped, "--manifest", "rows.csv")
    manifest = (pixstat.folder / "rows.csv").read_text()
    groups = [row["group"] for row in csv.DictReader(manifest.splitlines())]
    assert groups[0] == groups[5] and len(set(groups)) == 5 and groups[3:5] == ["https://host/watch", "why?"]
    shards = [pixstat.saved(f"{i}.json", *grouped, "--shard", f"{i}/2") for i in range(2)]
    assert pixstat.merge(*shards)["groups"] == document["groups"]
    assert "SECRET" not in json.dumps(document) + manifest + pixstat.refusal("--list", "l.csv", "--where", "page=x")


@pytest.mark.parametrize("option", ["-o", "--manifest"])
def test_an_output_is_no_address(pixstat, option):
    address = f"http://me:SECRET@127.0.0.1:1/a.{'json' if option == '-o' else 'csv'}"
    errors = pixstat.write(IMAGES).command(".", option, address + "?sig=SECRET", code=1)[1]
    assert "cannot write to the address http://127.0.0.1:1/a." in errors and "SECRET" not in errors


@pytest.mark.parametrize("typed, text, offered", [
    ("l.txt", "\ufeffU/a.png\r\n", ["--list l.txt --fetch"]),
    ("ls l.txt", "a.png\n", ["ls --list l.txt"]),
    ("clean l.csv -o k.txt", 'url\n"U/a.png"\n', ["clean --list l.csv -o k.txt --fetch"]),
    ("l.csv", "path,url\na.png,U/a.png\n", ["--list l.csv", "--list l.csv --fetch"]),
    ("l.jsonl", '{"image": "a.png"}\n', ["--list l.jsonl"]),
    ("U/l.txt", "a.png\n", ["--list U/l.txt"]),
    ("l.csv", "name,age\nTom,3\n", []),
    ("init l.txt", "a.png\n", []),
])
def test_a_list_as_the_source_is_answered_with_the_command_that_reads_it(pixstat, web, typed, text, offered):
    def full(words):
        return words.replace("U/", f"{web.url}/")

    pixstat.write(IMAGES | {name: full(text).encode() for name in ("l.txt", "l.csv", "l.jsonl")})
    errors = pixstat.command(*full(typed).split(), code=1)[1]
    commands = [line.split("  #")[0].split()[1:] for line in errors.splitlines() if line.startswith("  pixstat ")]
    assert commands == [full(command).split() for command in offered]
    for command in commands:
        pixstat.command(*command)


def test_addresses_that_differ_in_their_queries_are_other_files(pixstat, web):
    images = [w.png(seed) for seed in range(12)]
    web.intercept = lambda handler: handler.query.isdigit() and handler.send_content(images[int(handler.query)])
    addresses = [f"{web.url}/get?{number}" for number in range(12)]
    assert_is_of(pixstat.scan(*addresses[:3]), *map(pillow, images[:3]))
    pixstat.write({"l.txt": lines(*addresses, addresses[0] + "0"), "x.txt": lines(addresses[1], addresses[0] + "0")})
    document = pixstat.scan("--list", "l.txt", "--fetch", "--exclude-from", "x.txt", "--manifest", "rows.csv")
    assert_is_of(document, *map(pillow, images[:1] + images[2:]))
    assert f"\n{web.url}/get~3," in (pixstat.folder / "rows.csv").read_text()
    pixstat.command("clean", "--list", "l.txt", "--fetch", "-o", "keep.txt", "--keep", "near")
    assert len((pixstat.folder / "keep.txt").read_text().split()) == 12
    assert_is_of(pixstat.scan("--list", "keep.txt", "--fetch"), *map(pillow, images))


@pytest.mark.parametrize("name, text", [
    ("l.txt", "\ufeffU/a.png\r\n\r\n  U/w_1,h_2/b c.png \r\n"),
    ("l.txt", "U/a.png?x=1,2 7\nU/w_1,h_2/b c.png 8\n"),
    ("l.csv", 'url\nU/a.png\n"U/w_1,h_2/b%20c.png"\n'),
    ("l.csv", 'U/a.png?x=1,cat\n"U/w_1,h_2/b c.png?x=1,2",dog\n'),
    ("l.tsv", "caption\tpage\tURL\nA cat.\tU/cat\tU/a.png\nA dog.\tU/dog\tU/w_1,h_2/b c.png\n"),
    ("l.jsonl", '{"id": 1, "url": "U/a.png"}\n{"id": 2, "url": "U/w_1,h_2/b c.png"}\n'),
    ("l.json", '{"images": [{"file_name": "U/a.png"}, {"file_name": "b.png", "coco_url": "U/w_1,h_2/b c.png"}]}'),
])
def test_a_list_is_fetched_only_on_request(pixstat, web, name, text):
    pixstat.write({"w/a.png": IMAGES["a.png"], "w/w_1,h_2/b c.png": IMAGES["b.png"],
                   name: text.replace("U/", f"{web.url}/w/").encode()})
    assert f"pixstat --list {name} --json --threads 2 --fetch" in pixstat.refusal("--list", name)
    assert not web.requests
    document = pixstat.scan("--list", name, "--fetch")
    assert_is_of(document, *PIXELS[:2])
    assert len(web.requests) == 2 and not document["problems"]


def test_a_coco_file_fetches_only_what_is_missing(pixstat, web):
    images = [{"file_name": name, "coco_url": f"{web.url}/far/w/{name}"} for name in ("a.png", "b.png")]
    pixstat.write({"a.png": IMAGES["a.png"], "far/w/b.png": IMAGES["b.png"]})
    pixstat.write({"l.json": json.dumps({"images": images}).encode()})
    assert "fetch" in pixstat.scan("--list", "l.json")["problems"][0]["message"] and not web.requests
    assert_is_of(pixstat.scan("--list", "l.json", "--fetch"), *PIXELS[:2])
    assert [request.target for request in web.requests] == ["/far/w/b.png"]


def test_a_list_of_addresses_with_samples_shards_and_the_cache(pixstat, web):
    images = {f"{number}.png": samples.noise(number, side=64) for number in range(20)}
    pixstat.write(images | {"l.txt": lines(*(f"{web.url}/{name}" for name in [*images, "gone.png"]))})
    # Which files the search for labels looks at depends on timing, and it decodes a cached one again if need be.
    listed = ["--list", "l.txt", "--fetch", "--layout", "files"]
    whole = pixstat.scan(*listed, "--cache", "cache")
    assert_is_of(whole, *map(pillow, images.values()))
    assert problems(whole) == {f"{web.url}/gone.png": "unreadable"}

    web.requests.clear()
    shards = [pixstat.saved(f"{i}.json", *listed, "--shard", f"{i}/2") for i in range(2)]
    assert answer(pixstat.merge(*shards)) == answer(whole) and len(web.requests) == 21
    web.requests.clear()
    assert pixstat.scan(*listed, "--sample", 3)["images"]["used"] in (2, 3) and len(web.requests) < 21

    web.requests.clear()
    images["0.png"] = samples.noise(99, side=64)
    assert_is_of(pixstat.write(images).scan(*listed, "--cache", "cache"), *map(pillow, images.values()))
    assert [request.target for request in web.requests if request.sent > 1024] == ["/0.png"]

    web.intercept = lambda handler: handler.route == "/7.png" and handler.reply(403)
    assert "/7.png: the server answered 403" in pixstat.refusal(*listed)


def test_a_list_on_the_web_names_only_what_lies_beside_it(pixstat, web):
    pixstat.write({f"d/{name}": content for name, content in IMAGES.items()} | {"e.png": w.png(5)})
    pixstat.write({"d/l.csv": lines("path,label", "a.png,cat", f"{web.url}/d/b.png,dog")})
    pixstat.write({"l.txt": lines("a.png", "b.png")})
    assert_is_of(pixstat.scan("--list", f"{web.url}/d/l.csv"), *PIXELS[:2])
    assert_is_of(pixstat.scan(f"{web.url}/d", "--list", "l.txt"), *PIXELS[:2])
    for path in (f"{web.url}/e.png", "s3://bucket/e.png"):
        assert "--fetch" in pixstat.write({"d/l.txt": lines("a.png", path)}).refusal("--list", f"{web.url}/d/l.txt")
    for source in ([], ["d"]):
        for path in (pixstat.folder / "e.png", *["../e.png"] * len(source)):
            pixstat.write({"d/l.txt": lines("a.png", path)})
            assert "on this machine" in pixstat.refusal(*source, "--list", f"{web.url}/d/l.txt", "--fetch")
    pixstat.write({"d/data.yaml": f"train: {pixstat.folder}/d".encode()})
    assert "on this machine" in pixstat.refusal(f"{web.url}/d/data.yaml")


def test_a_datasets_own_files_lead_to_no_address(pixstat, web):
    pixstat.write({"d/a.png": w.png(), "d/l.txt": lines(f"{web.url}/d/a.png")})
    pixstat.write({"data.yaml": f"train: {web.url}/d".encode()})
    for options, fault in [("fetch: true", "not fetch"), ("list: l.txt", "outside"),
                           (f"list: '{web.url}/d/l.txt'", "outside")]:
        assert fault in pixstat.write({"d/pixstat.yaml": f"options: {{{options}}}".encode()}).refusal("d")
    assert "--fetch" in pixstat.refusal("data.yaml")
    assert not web.requests


def test_masks_on_the_web(pixstat, web):
    pixstat.write({"d/a.png": w.png_of(ARRAY[0]), "m/a.png": w.png_of((ARRAY[1, ..., 0] > 99).astype("u1"))})
    assert answer(pixstat.scan("d", "--mask", f"{web.url}/m")) == answer(pixstat.scan("d", "--mask", "m"))
