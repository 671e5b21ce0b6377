"""Parquet and Arrow as pyarrow writes them. Expected numbers come from a scan of the same images as files."""

import base64
import io
import json
import os
import resource
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import samples
from documents import numbers, results
from PIL import Image

IMAGE = pa.struct([("bytes", pa.binary()), ("path", pa.string())])
IMAGES = [samples.noise(seed, side=8) for seed in range(12)]


def cells(contents):
    return pa.array([content and {"bytes": content, "path": None} for content in contents], IMAGE)


def table(features=None, **columns):
    metadata = features and {"huggingface": json.dumps({"info": {"features": features}})}
    return pa.table(columns, metadata=metadata)


def parquet(rows, piece=5, **options):
    pq.write_table(rows, content := io.BytesIO(), row_group_size=piece, **options)
    return content.getvalue()


def ipc(rows, piece=5, new=pa.ipc.new_stream, **options):
    with new(content := io.BytesIO(), rows.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(rows, piece)
    return content.getvalue()


def feather(rows, piece=5, compression="lz4"):
    return ipc(rows, piece, pa.ipc.new_file, compression=compression)


WRITERS = {"a.parquet": parquet, "a.arrow": ipc, "a.feather": feather}
each_format = pytest.mark.parametrize("name", WRITERS)


def put(site, name, rows, *arguments):
    samples.write(site.folder / "set", {name: WRITERS[name](rows, *arguments)})
    return f"set/{name}"


def as_files(site, contents, folder="files", **options):
    samples.write(site.folder / folder, {f"{number}.png": content for number, content in enumerate(contents)})
    return numbers(site.scan(folder, **options))


def refusal(site, *arguments):
    result = site.run(*arguments, "--json")
    assert (result.returncode, result.stdout) == (1, b""), result.stderr
    return result.stderr


def problems(document):
    return {problem["path"]: problem["kind"] for problem in json.loads(document)["problems"]}


@each_format
def test_every_way_to_store_a_column(site, name):
    twice = IMAGES[:6] * 2
    groups = [twice[:5], [], None, twice[5:]]
    wrapped = [group and [{"bytes": image} for image in group] for group in groups]
    columns = [
        cells(twice),
        pa.array(twice, pa.large_binary()),
        pa.array(twice, pa.binary_view()),
        pa.array(twice).dictionary_encode(),
        pa.array(groups, pa.large_list(pa.binary())),
        pa.array(wrapped, pa.list_(IMAGE)),
        pa.array([[groups[0], []], [groups[3]]]),
        pa.array([twice[:6], twice[6:]], pa.list_(pa.binary(), 6)),
        pa.StructArray.from_arrays([pa.array(range(12)), cells(twice)], ["time", "frame"]),
    ]
    files = {}
    for number, column in enumerate(columns):
        rows = len(column)
        others = {
            "nothing": pa.nulls(rows),
            "class": pa.array(["cat"] * rows).dictionary_encode(),
            "words": pa.array(["more than twelve bytes"] * rows, pa.string_view()),
            "tags": pa.array([[("a", [1])]] * rows, pa.map_(pa.string(), pa.list_(pa.int8()))),
            "hash": [b"\1\2"] * rows,
        }
        files[f"{number}{name}"] = WRITERS[name](table(**others, content=column))
    samples.write(site.folder / "set", files)
    assert numbers(site.scan("set", "--strict")) == as_files(site, twice * len(columns))


def test_codecs_and_encodings_in_small_and_large_pages(site):
    """Half of each BMP compresses well, and one image comes twice."""
    pixels = np.random.default_rng(0).integers(0, 256, (8, 320, 320, 3), np.uint8)
    pixels[:, 160:] = pixels[:, 160:, :1] // 64
    large = [samples.encoded(Image.fromarray(one), "BMP") for one in pixels]
    files = []
    for images in (IMAGES, large + large[:1]):
        rows = table(image=cells(images))
        for codec in ("none", "snappy", "gzip", "brotli", "zstd", "lz4"):
            level = 1 if codec in ("gzip", "brotli") else None
            files.append(parquet(rows, 99, compression=codec, compression_level=level))
        plain = {"use_dictionary": False}
        files += [parquet(rows, 99, **plain), parquet(rows, 99, **plain, write_batch_size=2, data_page_size=1)]
        files += [parquet(rows, 99, data_page_version="2.0", write_page_checksum=True), parquet(rows, version="1.0")]
        files += [parquet(rows, 99, write_batch_size=2, dictionary_pagesize_limit=1)]
        for encoding in ("DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"):
            files.append(parquet(rows, 99, **plain, column_encoding={"image.bytes": encoding}))
        files += [feather(rows, 99, codec) for codec in (None, "lz4", "zstd")]
    names = [f"{i}.parquet" if file.startswith(b"PAR1") else f"{i}.arrow" for i, file in enumerate(files)]
    samples.write(site.folder / "set", dict(zip(names, files)))
    assert numbers(site.scan("set")) == as_files(site, (IMAGES + large + large[:1]) * (len(files) // 2))


@pytest.mark.parametrize("deltas", [False, True])
def test_a_dictionary_may_change_between_batches(site, deltas):
    second = IMAGES[:4] if deltas else IMAGES[:1:-1]
    parts = [pa.DictionaryArray.from_arrays([1, 0], IMAGES[:2]), pa.DictionaryArray.from_arrays([3, 2], second)]
    samples.write(site.data, {"a.arrow": ipc(table(image=pa.chunked_array(parts)), emit_dictionary_deltas=deltas)})
    assert numbers(site.scan("data")) == as_files(site, IMAGES[:2] + second[2:4])
    shards = [numbers(site.scan("data", shard=f"{index}/2")) for index in range(2)]
    expected = [as_files(site, IMAGES[:2], "first"), as_files(site, second[2:4], "second")]
    assert shards in (expected, expected[::-1])


def scan_with_memory(site, source, megabytes):
    def cap():
        if not os.environ.get("PIXSTAT_SANITIZED"):
            resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20, megabytes << 20))

    result = site.run(source, "--json", "--threads", "2", preexec_fn=cap)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["images"]["used"]


def of_a_megabyte(count):
    distinct = [samples.noise(seed, "BMP", 590) for seed in range(2)]
    return table(image=cells(distinct[number % 2] + number.to_bytes(2) for number in range(count)))


@pytest.mark.parametrize("name, copies", [("a.parquet", 4), ("a.arrow", 1), ("a.feather", 2)])
def test_memory_grows_with_a_page_or_batch_and_not_with_the_file(site, name, copies):
    """The limit also counts what is not resident, such as the old place of a Parquet page's buffer that grows."""
    rows = of_a_megabyte(150)
    for piece in (5, 75):
        assert scan_with_memory(site, put(site, name, rows, piece), 100 + copies * piece) == 150


def test_a_row_group_of_small_pages_is_not_held_in_memory(site):
    samples.write(site.data, {"a.parquet": parquet(of_a_megabyte(150), 999, write_batch_size=5)})
    assert scan_with_memory(site, "data", 120) == 150


def test_a_batch_past_the_limit_is_refused(site):
    """A compressed buffer begins with its plain size."""
    content, size = feather(table(image=IMAGES), 99), sum(map(len, IMAGES)).to_bytes(8, "little")
    lz4 = b"\x04\x22\x4d\x18"
    samples.write(site.data, {"a.feather": content.replace(size + lz4, (1 << 40).to_bytes(8, "little") + lz4)})
    assert "a.feather cannot be read: a page or a batch needs more than 3.5 GiB" in refusal(site, "data")


@each_format
def test_rows_without_bytes(site, name):
    samples.write(site.folder, {"outside/a.png": IMAGES[0], "outside/b.png": IMAGES[1], "set/in/c.png": IMAGES[2]})
    paths = ["../outside/a.png", str(site.folder / "outside/b.png"), "in/c.png", "gone.png", "zip://a.png::b.zip"]
    rows = [{"bytes": IMAGES[3], "path": "gone.png"}, *({"path": path} for path in paths), None, {}, {"bytes": b"x"}]
    source = put(site, name, table(image=pa.array(rows, IMAGE)))
    expected = as_files(site, IMAGES[:4])
    assert numbers(site.scan("set")) == expected
    document = site.scan(source)
    assert numbers(document) == expected
    assert problems(document) == {f"{name}/4": "unreadable", f"{name}/5": "unreadable", f"{name}/8": "not_an_image"}
    assert json.loads(document)["images"]["skipped"] == 2

    put(site, name, table(image=[{"bytes": None, "path": path} for path in paths[:2]]))
    assert numbers(site.scan(source)) == as_files(site, IMAGES[:2], "two")
    put(site, name, table(file_name=paths[:2]))
    assert numbers(site.scan(source, key="file_name")) == as_files(site, IMAGES[:2], "two")


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(content := io.BytesIO(), "w", compression) as archive:
        for name, image in files.items():
            archive.writestr(name, image)
    return content.getvalue()


def paths_table(paths, features=None):
    return table(features, image=pa.array([{"path": path} for path in paths], IMAGE))


def test_rows_that_name_members_of_zips(site):
    stored = zipped({"0.png": IMAGES[2], "bad.png": IMAGES[5], "XX.png": IMAGES[3]}, zipfile.ZIP_STORED)
    stored = stored.replace(IMAGES[5], IMAGES[5][::-1]).replace(b"XX.png", "é.png".encode())
    samples.write(site.folder, {
        "downloads/3fa9": stored, "set/x.zip": zipped({"cat/0.png": IMAGES[0], "chat/é.png": IMAGES[1]}),
        "cut.zip": stored[:-30], "other.zip": zipped({"0.png": IMAGES[4]}, zipfile.ZIP_BZIP2)})
    download = site.folder / "downloads/3fa9"
    paths = ["zip://cat/0.png::x.zip", f"zip://0.png::{download}", "zip://chat/é.png::x.zip",
             f"zip://{zipfile.ZipFile(download).namelist()[2]}::file://{download}",
             f"zip://bad.png::{download}", "zip://0.png::../other.zip", f"zip://gone.png::{download}",
             "zip://0.png::../cut.zip", "zip://0.png::../downloads", "zip://0.png::gs://bucket/x.zip"]
    document = site.scan(put(site, "a.arrow", paths_table([*paths, paths[1], paths[1], paths[1]])))
    expected = as_files(site, IMAGES[:4] + [IMAGES[2]] * 3)
    assert numbers(document) == expected
    assert list(problems(document).values()) == ["corrupt", "unsupported", *["unreadable"] * 4]
    assert numbers(site.scan("set")) == numbers(site.scan("set", include="*.arrow")) == expected


def test_a_zip_in_s3_is_found_as_on_disk(site, store, proxy):
    archive = zipped({"0.png": IMAGES[0], "1.png": IMAGES[1]})
    rows = paths_table(["zip://0.png::in/x.zip", "zip://1.png::in/x.zip", "zip://0.png::../x.zip"])
    url = store.put("private/zipped", {"set/a.parquet": parquet(rows), "set/in/x.zip": archive, "x.zip": archive})
    document = site.scan(url.rstrip("/") + "/set/a.parquet")
    assert numbers(document) == as_files(site, [*IMAGES[:2], IMAGES[0]])
    server = site.serve("--root", f"lake={url.rstrip('/')}/set")
    server.get("/v1/stats", dataset="lake/a.parquet").expect(403, "points outside the server's roots")


def in_many_modes():
    random = np.random.default_rng(0)
    rgba = Image.fromarray(random.integers(0, 256, (40, 9, 4), "u1"))
    rgb = rgba.convert("RGB")
    deep = Image.fromarray(random.integers(0, 600, (40, 9)).astype("i4"))
    images = [rgba, rgb, rgb.quantize(9), *map(rgba.convert, ("L", "LA", "1"))]
    return [*map(samples.encoded, images), samples.encoded(rgb.convert("CMYK"), "TIFF"), samples.encoded(deep, "TIFF")]


@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA", "I", "F"])
def test_a_columns_mode_converts_as_pillow_does(site, mode):
    contents = in_many_modes()[:6 if "A" in mode else None]
    samples.write(site.folder, {"a.png": contents[0], "x.zip": zipped({"b.png": contents[1]})})
    rows = [{"path": "../a.png"}, {"path": "zip://b.png::../x.zip"}, *({"bytes": it} for it in contents[2:])]
    source = put(site, "a.parquet", table({"image": {"_type": "Image", "mode": mode}}, image=pa.array(rows, IMAGE)))
    arrays = np.array([np.atleast_3d(Image.open(io.BytesIO(it)).convert(mode)) for it in contents], "f8")
    colors = arrays[..., :len(mode.removesuffix("A"))]
    for options, values in ({}, colors), ({"color": "bands"}, arrays), ({"crop": "3x20"}, colors[:, 10:30, 3:6]):
        document = json.loads(site.scan(source, scale=1, **options))
        assert document["images"]["used"] == len(contents)
        assert document["mean"] == pytest.approx(values.mean((0, 1, 2)), 1e-12)
        assert document["std"] == pytest.approx(values.std((0, 1, 2)), 1e-12)


@pytest.mark.parametrize("mode, kept", [("1", [5]), ("P", [2, 3, 5]), ("CMYK", [6]), ("HSV", [])])
def test_another_mode_counts_only_the_images_that_have_it(site, mode, kept):
    contents = in_many_modes()[:7]
    contents += [contents[index] for index in kept * 6]
    source = put(site, "a.arrow", table({"image": {"_type": "Image", "mode": mode}}, image=cells(contents)))
    if kept:
        assert numbers(site.scan(source)) == as_files(site, [contents[index] for index in kept * 7], "kept")
    else:
        assert "its column's mode is HSV" in refusal(site, source)
    assert numbers(site.scan(source, stored=True)) == as_files(site, contents)


def test_the_cache_notices_a_change_to_a_file_that_a_row_names(site):
    samples.write(site.folder, {"a.png": IMAGES[0]})
    source = put(site, "a.arrow", table(image=pa.array([{"path": "../a.png"}], IMAGE)))
    samples.settle(site.folder / "set")
    site.scan(source, cache="cache")
    samples.write(site.folder, {"a.png": IMAGES[1]})
    assert numbers(site.scan(source, cache="cache")) == as_files(site, IMAGES[1:2])


def test_a_row_cannot_lead_a_server_out_of_its_root(site):
    server = site.serve()
    samples.write(site.folder, {"secret.png": IMAGES[0], "secret.zip": zipped({"a.png": IMAGES[0]})})
    archives = ("../../secret.zip", "../../gone.zip", site.folder / "secret.zip", f"file://{site.folder}/secret.zip")
    for path in ("../../secret.png", str(site.folder / "secret.png"), *(f"zip://a.png::{it}" for it in archives)):
        content = parquet(table(image=pa.array([{"path": path}, {"bytes": IMAGES[1]}], IMAGE)))
        samples.write(site.data, {"set/a.parquet": content})
        server.get("/v1/stats", dataset="data/set").expect(403, "points outside the server's roots")
        uploaded = server.request("POST", "/v1/stats", content).expect(200).json
        assert [uploaded["images"][key] for key in ("used", "failed")] == [1, 1]


@each_format
def test_the_column_is_found_or_asked_for(site, name):
    columns = {"photo": cells(IMAGES[:3]), "thumb": cells(IMAGES[3:6]), "id": range(3)}
    first, second = as_files(site, IMAGES[:3]), as_files(site, IMAGES[3:6], "second")
    for feature in ({"_type": "Image"}, [{"_type": "Image"}], {"_type": "List", "feature": {"_type": "Image"}}):
        assert numbers(site.scan(put(site, name, table({"photo": feature}, **columns)))) == first
    source = put(site, name, table(**columns))
    assert all(f"--key {key}\n" in refusal(site, source) for key in ("photo", "thumb"))
    assert "has no column 'image'" in refusal(site, source, "--key", "image")
    assert "neither images nor their paths" in refusal(site, source, "--key", "id")
    assert numbers(site.scan(source, key="thumb")) == second
    assert numbers(site.scan(source, key=["photo", "thumb"], input="thumb")) == second
    assert "has no column 'image'" in refusal(site, source, "--key", "photo", "--key", "image")
    late = put(site, name, table(content=cells([None] * 11 + IMAGES[:3])))
    assert numbers(site.scan(late)) == first


@each_format
def test_a_column_of_labels_is_a_series(site, name):
    images = [samples.noise(seed) for seed in range(7)]
    masks = [samples.encoded(Image.fromarray(np.tri(24, k=row, dtype=np.uint8))) for row in range(7)]
    samples.write(site.folder / "masks", {f"{number}.png": mask for number, mask in enumerate(masks)})
    everything, foreground = as_files(site, images), numbers(site.scan("files", mask="masks"))
    for labels in (cells(masks), [[mask] for mask in masks]):
        source = put(site, name, table(annotation=labels, pixel_values=cells(images)))
        document = json.loads(site.scan("set", "--strict"))
        assert numbers(document) == everything
        assert "left out: 7 labels" in document["warnings"][0]["message"]
        for arguments in (["set"], [source, "--key", "pixel_values"]):
            assert numbers(site.scan(*arguments, "--foreground")) == foreground


@each_format
def test_other_forms_of_images_are_named_and_metadata_is_skipped(site, name):
    cube = np.zeros((2, 16, 16, 3), np.uint8)
    unread = {
        "lists": table(x=pa.array(cube.tolist())),
        "flat": table(x=pa.array(cube.reshape(2, -1).tolist(), pa.list_(pa.uint8(), 768))),
        "tensor": table(x=pa.FixedShapeTensorArray.from_numpy_ndarray(cube.astype("f4"))),
        "named": table(image=[[0.5] * 64], mask=cells(IMAGES[:1])),
        "columns": table(**{f"pixel{i}": [0] for i in range(64)}),
        "bytes": table(image_data=[bytes(32 * 32 * 3)]),
        "base64": table(image=[base64.b64encode(IMAGES[0]).decode()]),
    }
    skipped = {
        "names": table(image=["a.png"], embedding=[[0.5] * 768], boxes=[[[1, 2, 3, 4]]], geometry=[b"\1\1\0\0"]),
        "sound": table({"audio": {"_type": "Audio"}}, audio=cells([b"RIFF"])),
        "empty": table(image=cells([])),
    }
    files = {key + name: WRITERS[name](rows) for key, rows in (unread | skipped).items()}
    samples.write(site.data, files | {f"{number}.png": image for number, image in enumerate(IMAGES)})
    document = site.scan("data")
    assert problems(document) == {key + name: "unsupported" for key in unread}
    assert [json.loads(document)["images"][key] for key in ("used", "skipped")] == [len(IMAGES), len(skipped)]


@each_format
def test_shards_split_one_file(site, name):
    source = put(site, name, table(image=cells(IMAGES[:11] + [None])), 2)
    if name == "a.parquet":  # Then shards must not get each other's results from the cache.
        samples.settle(site.folder / "set")
    for scanned in (source, "set"):
        parts = [site.scan(scanned, shard=f"{index}/3", cache="cache") for index in range(3)]
        assert sorted(json.loads(part)["images"]["used"] for part in parts) == [3, 4, 4]
        samples.write(site.folder, {f"{index}.json": part for index, part in enumerate(parts)})
        assert results(site.scan("merge", "0.json", "1.json", "2.json")) == results(site.scan(scanned))


@each_format
def test_a_sample_has_the_rows_that_it_names(site, name):
    source = put(site, name, table(image=cells(samples.flat(2**bit, 4) for bit in range(8))), 3)
    drawn = {round(3 * 255 * json.loads(site.scan(source, sample=3, seed=seed))["mean"][0]) for seed in range(3)}
    assert len(drawn) > 1 and all(total.bit_count() == 3 for total in drawn)


@each_format
def test_a_cut_file_fails_by_name(site, name):
    content = WRITERS[name](table(image=cells(IMAGES)))
    for size in (0, 5, 30, len(content) // 2, len(content) - 8, len(content) - 1):
        samples.write(site.data, {name: content[:size], "a.png": IMAGES[0]})
        assert f"data/{name} " in refusal(site, "data")


def test_a_wrong_checksum_fails(site):
    options = {"compression": "none", "write_page_checksum": True, "write_statistics": False}
    content = bytearray(parquet(table(image=IMAGES), **options))
    content[content.index(IMAGES[7]) + 50] ^= 1
    samples.write(site.data, {"a.parquet": content})
    message = refusal(site, "data")
    assert "a.parquet cannot be read: it seems to be damaged" in message and "checksum" in message


def test_an_offset_outside_its_buffer_fails(site):
    content, offsets = ipc(table(image=IMAGES[:2])), np.cumsum([0, *map(len, IMAGES[:2])], dtype="<i4")
    samples.write(site.data, {"a.arrow": content.replace(offsets.tobytes(), (offsets * 1000).tobytes())})
    assert "a.arrow cannot be read: it seems to be damaged" in refusal(site, "data")


@each_format
def test_s3_gives_only_the_ranges_that_are_needed(site, store, proxy, name):
    images = [samples.noise(seed, "BMP", 600) for seed in range(12)]
    rows = table({"image": {"_type": "Image"}}, image=cells(images), padding=[os.urandom(len(it)) for it in images])
    content = WRITERS[name](rows, 1 if "parquet" in name else 2)
    url, fetched = store.put(f"private/table-{name}", {name: content}), []

    def measure(request):
        reply = request.forward()
        fetched.append(len(reply.body))
        return reply

    proxy.rule = measure
    assert numbers(site.scan(url)) == as_files(site, images)
    assert sum(fetched) < len(content) * 0.7
    fetched.clear()
    assert json.loads(site.scan(url, shard="0/6"))["images"]["used"] == 2
    assert 2 * len(images[0]) < sum(fetched) < len(content) * 0.3


@pytest.mark.parametrize("name", ["a.parquet", "a.arrow"])
def test_workers_read_the_pieces_of_a_large_table(site, name):
    """A glob makes one thread read them all."""
    random = np.random.default_rng(0)
    images = [samples.noise(seed, side=8) + random.bytes(25_000) for seed in range(1400)]
    rows = [{"bytes": image, "path": None} for image in images]
    rows[700], rows[900] = None, {"bytes": None, "path": "../outside.png"}
    (site.folder / "outside.png").write_bytes(images[900])
    file = put(site, name, table(image=pa.array(rows, IMAGE)), 90)
    document = site.scan(file, threads=4)
    assert numbers(document) == as_files(site, images[:700] + images[701:])
    assert site.scan(file, threads=1) == document
    assert numbers(site.scan(file, include="*")) == numbers(document)
