"""Zarr 2 as the zarr package writes it, and Zarr 3 by its specification."""

import json
import struct

import numcodecs
import numpy as np
import pytest
import writers as w
import zarr
from expected import assert_is_of, problems, warnings


def crc32c(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ 0x82F63B78 * (crc & 1)
    return struct.pack("<I", crc ^ 0xFFFFFFFF)


@pytest.mark.parametrize(
    "dtype, options",
    [
        ("u1", {"compressor": None, "dimension_separator": "/"}),
        (">u2", {"compressor": numcodecs.Blosc("zstd", shuffle=2), "order": "F"}),
        ("i4", {"compressor": numcodecs.Zlib(), "filters": [numcodecs.Delta("i4"), numcodecs.Shuffle(4)]}),
        ("f2", {"compressor": numcodecs.GZip()}),
        ("f4", {"compressor": numcodecs.LZ4()}),
        ("f8", {"compressor": numcodecs.Zstd()}),
    ],
)
def test_version_2_with_a_missing_chunk(pixstat, dtype, options):
    images = w.noise((5, 20, 22, 3), dtype)
    store = zarr.array(images, store=str(pixstat.folder / "x"), chunks=(2, 8, 9, 2), fill_value=7, **options)
    (pixstat.folder / "x" / options.get("dimension_separator", ".").join("1210")).unlink()
    for source in (".", "x/"):
        document = pixstat.scan(source)
        assert_is_of(document, *store[:])
        assert document["images"]["skipped"] == 0


def zarr_3(path, array, codecs=("bytes",), content=None, **metadata):
    """The files of an array of one chunk."""
    metadata = {
        "zarr_format": 3, "node_type": "array", "shape": array.shape, "data_type": array.dtype.name, "fill_value": 0,
        "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": array.shape}},
        "chunk_key_encoding": {"name": "default"}, "codecs": codecs,
    } | metadata
    chunk = f"{path}/c" + "/0" * array.ndim
    return {f"{path}/zarr.json": json.dumps(metadata).encode(), chunk: content or array.tobytes()}


def test_missing_chunks_count_and_their_share_is_given(pixstat):
    images = w.noise((4, 20, 20, 3))
    images[1, :10] = 0
    for name, part in (("a", images[:2]), ("b", images[2:])):
        zarr.array(part, store=str(pixstat.folder / "d" / name), chunks=(1, 10, 20, 3), write_empty_chunks=False)
    document = pixstat.scan("d", "--strict")
    assert_is_of(document, *images)
    assert (document["filled_share"], warnings(document)) == (1 / 8, ["filled"])
    assert "12.5%" in document["warnings"][0]["message"]
    assert "filled_share" not in pixstat.scan("d", "--nodata=0")

    for row in "01":
        (pixstat.folder / f"d/b/1.{row}.0.0").unlink()
    images[3] = 0
    document = pixstat.scan("d")
    assert_is_of(document, *images)
    assert (document["filled_share"], warnings(document)) == (3 / 8, ["no_stored_chunk", "filled"])
    refusal = pixstat.refusal("d", "--strict")
    assert "no chunk is stored for 1 image" in refusal and "b/1: " in refusal

    shards = [pixstat.saved(f"{index}.json", "d", "--shard", f"{index}/5") for index in range(5)]
    merged = pixstat.merge(*shards)
    assert (merged["filled_share"], merged["warnings"]) == (3 / 8, document["warnings"])
    assert "--strict does not allow" in pixstat.command("merge", *shards, "--strict", code=1)[1]
    merged = pixstat.merge(*(pixstat.saved(f"{name}.json", f"d/{name}") for name in "ab"))
    assert (merged["filled_share"], warnings(merged)) == (3 / 8, warnings(document))


@pytest.mark.parametrize("fill, expected", [(-9999, []), (0, ["fill_hidden"])])
def test_version_2_has_the_fill_value_of_xarray(pixstat, fill, expected):
    stored = w.noise((3, 20, 22), "i2") // 8
    stored[1, :4] = fill
    array = zarr.array(stored, store=str(pixstat.folder / "x"), chunks=(2, 8, 9), fill_value=fill)
    array.attrs.update(_ARRAY_DIMENSIONS=["time", "lat", "lon"], scale_factor=0.5, add_offset=200)
    for flags, counted, warned in [([], stored[stored != fill], expected), (["--nodata=none"], stored, [])]:
        document = pixstat.scan(".", *flags)
        assert document["mean"] == [pytest.approx(counted.mean() * 0.5 + 200, rel=1e-14)]
        assert warnings(document) == warned


def test_version_3_has_the_nodata_value_of_gdal(pixstat):
    image = w.noise((20, 22), "i2") // 8
    image[:4] = -9999
    metadata = {"fill_value": -9999, "dimension_names": ["Y", "X"]}
    document = pixstat.write(zarr_3("x", image, **metadata)).scan()
    assert_is_of(document, image)
    assert warnings(document) == ["fill_counted", "spike"]
    document = pixstat.write(zarr_3("x", image, **metadata, attributes={"COLOR_INTERPRETATION": "Gray"})).scan()
    assert_is_of(document, image, nodata=-9999)


def test_a_valid_range_of_half_floats(pixstat):
    images = (w.noise((2, 20, 22, 1)) / 4).astype("f2")
    pixstat.write(zarr_3("x", images, attributes={"valid_max": 50, "missing_value": [1, 2]}))
    assert_is_of(pixstat.scan(), *np.where((images > 50) | (images == 1) | (images == 2), np.float16("nan"), images))


@pytest.mark.parametrize("dtype, steps", [("u2", None), (">i4", None), ("i4", "i2"), ("u2", "u1"), ("f4", None)])
def test_delta_in_both_versions(pixstat, dtype, steps):
    images = (w.noise((2, 20, 22, 3)) // 3 * 1.1).astype(dtype)
    delta = numcodecs.Delta(dtype, steps)
    store = zarr.array(images, store=str(pixstat.folder / "2"), filters=[delta])
    native = store[:].astype(images.dtype.name)
    assert_is_of(pixstat.scan("2"), *native)
    settings = {"dtype": images.dtype.name} | ({"astype": steps} if steps else {})
    endian = {"endian": "big" if dtype[0] == ">" else "little"}
    codecs = [{"name": "numcodecs.delta", "configuration": settings}, {"name": "bytes", "configuration": endian}]
    assert_is_of(pixstat.write(zarr_3("3", images, codecs, delta.encode(images).tobytes())).scan("3"), *native)


@pytest.mark.parametrize(
    "settings, encode",
    [
        ({"id": "crc32c"}, lambda data: data + crc32c(data)),
        ({"id": "crc32c", "location": "start"}, lambda data: crc32c(data) + data),
        ({"id": "crc32"}, numcodecs.CRC32().encode),
        ({"id": "adler32"}, numcodecs.Adler32().encode),
    ],
)
def test_checksums_in_both_versions(pixstat, settings, encode):
    images = w.noise((1, 20, 22, 3))
    content = bytes(encode(images.tobytes()))
    metadata = {"zarr_format": 2, "shape": images.shape, "chunks": images.shape, "dtype": "|u1", "order": "C"}
    files = {"2/.zarray": json.dumps(metadata | {"compressor": settings}).encode(), "2/0.0.0.0": content}
    files |= zarr_3("3", images, ["bytes", {"name": "numcodecs." + settings["id"], "configuration": settings}], content)
    assert_is_of(pixstat.write(files).scan(), *images, *images)
    assert problems(pixstat.write({"2/0.0.0.0": w.flipped(content, 99)}).scan()) == {"2/0": "corrupt"}


@pytest.mark.parametrize("location", ["start", "end"])
def test_version_3_with_transposed_chunks_in_shards(pixstat, location):
    images = w.noise((2, 2, 16, 24), "u2")
    images[1, :, :, 12:] = 9
    plain = {"name": "bytes", "configuration": {"endian": "little"}}
    big = {"name": "bytes", "configuration": {"endian": "big"}}
    codecs = [{"name": "transpose", "configuration": {"order": [0, 2, 3, 1]}}, big, {"name": "gzip"}]
    shards = {"chunk_shape": [1, 2, 16, 12], "codecs": codecs, "index_codecs": [plain, {"name": "crc32c"}]}
    metadata = {
        "zarr_format": 3, "node_type": "array", "shape": images.shape, "data_type": "uint16", "fill_value": 9,
        "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [1, 2, 16, 24]}},
        "chunk_key_encoding": {"name": "default"}, "dimension_names": ["time", "band", "y", "x"],
        "codecs": [{"name": "sharding_indexed", "configuration": shards | {"index_location": location}}],
        "attributes": {"mean": float("nan")},
    }
    files = {"x/zarr.json": json.dumps(metadata).encode()}
    for number, image in enumerate(np.moveaxis(images, 1, -1)):
        data, index = b"", b""
        for half in (image[:, :12], image[:, 12:]):
            chunk = b"" if (half == 9).all() else bytes(numcodecs.GZip().encode(half.astype(">u2").tobytes()))
            index += struct.pack("<2Q", len(data) + 36 * (location == "start"), len(chunk)) if chunk else b"\xff" * 16
            data += chunk
        index += crc32c(index)
        files[f"x/c/{number}/0/0/0"] = index + data if location == "start" else data + index
    assert_is_of(pixstat.write(files).scan(), *np.moveaxis(images, 1, -1))
    assert problems(pixstat.write({"x/c/1/0/0/0": files["x/c/1/0/0/0"][:-3]}).scan()).keys() == {"x/1"}


def test_a_plate_counts_the_full_level_of_each_field(pixstat):
    plate = zarr.open_group(str(pixstat.folder / "plate.zarr"))
    fields = [w.noise((2, 20, 22), "u2", seed) for seed in range(2)]
    for well, image in zip(("A/1/0", "B/2/0"), fields):
        group = plate.create_group(well)
        group["full"], group["1"], group["labels/cells/0"] = image, image[:, ::2, ::2], image * 0
        axes = [{"name": "c", "type": "channel"}, {"name": "y", "type": "space"}, {"name": "x", "type": "space"}]
        group.attrs["multiscales"] = [{"axes": axes, "datasets": [{"path": "full"}, {"path": "1"}]}]
        group.attrs["omero"] = {"channels": [{"label": "DAPI"}, {"label": "GFP"}]}
    document = pixstat.scan()
    assert_is_of(document, *(np.moveaxis(image, 0, -1) for image in fields))
    assert document["channels"] == ["DAPI", "GFP"]


@pytest.mark.parametrize(
    "multiscales",
    [
        [{"datasets": [{"path": level} for level in "012"]}],
        {"layout": [{"asset": level} for level in "210"]},
        {"layout": [{"asset": f"{level}/air"} for level in "210"]},
        {"tile_matrix_set": "WebMercatorQuad"},
    ],
)
def test_a_pyramid_of_groups_counts_its_largest_level(pixstat, multiscales):
    root = zarr.open_group(str(pixstat.folder / "x"))
    root.attrs["multiscales"] = multiscales
    levels = [w.noise((side, side), "f4", side) for side in (16, 32, 64)]

    def add(variable):
        for level, image in enumerate(levels):
            root.array(f"{level}/{variable}", image, fill_value=None).attrs["_ARRAY_DIMENSIONS"] = ["y", "x"]

    add("air")
    for key, level in {"": 2, "air": 2, "*/air": 2, "1/air": 1, "0": 0}.items():
        assert_is_of(pixstat.scan(".", *["--key", key] * bool(key)), levels[level])
    add("rain")
    both = pixstat.scan()
    assert (both["channels"], both["count"]) == (["air", "rain"], [64 * 64] * 2)


def test_a_layout_of_arrays(pixstat):
    root = zarr.open_group(str(pixstat.folder / "x"))
    root.attrs["multiscales"] = {"layout": [{"asset": "full"}, {"asset": "half"}]}
    image = root["full"] = w.noise((32, 32, 3))
    root["half"] = image[::2, ::2]
    assert_is_of(pixstat.scan(), image)


@pytest.mark.parametrize("fields", [[""], ["A/1/0", "B/1/0"]])
def test_foreground_takes_the_labels_of_each_image(pixstat, fields):
    def add(group, array):
        group["0"] = array
        group["0"].attrs["_ARRAY_DIMENSIONS"] = axes = list("cyx"[-array.ndim:])
        group.attrs["multiscales"] = [{"axes": axes, "datasets": [{"path": "0"}]}]

    shown = []
    for store in ("d/a.zarr", "d/b.zarr"):
        for field in fields:
            seed = len(shown)
            group = zarr.open_group(str(pixstat.folder / store)).require_group(field)
            image = w.noise((2, 20, 22), "u2", seed) % 50
            cells, nuclei = (w.noise((20, 22), "u1", 10 * seed + i) // 200 for i in range(2))
            add(group, image)
            add(group.create_group("labels/cells"), cells[None])
            add(group.create_group("labels/nuclei"), nuclei)
            shown.append(image[:, (cells | nuclei) > 0].T[None])
    assert_is_of(pixstat.scan("d", "--foreground"), *shown)
    assert_is_of(pixstat.scan("d/a.zarr", "--foreground"), *shown[: len(fields)])
    assert_is_of(pixstat.scan("d/a.zarr", "d/b.zarr", "--foreground"), *shown)


def test_what_cannot_be_read_is_named(pixstat):
    images = w.noise((4, 20, 20, 3))
    for name, compressor in (("good", None), ("codec", numcodecs.BZ2()), ("cut", numcodecs.Blosc())):
        zarr.array(images, store=str(pixstat.folder / name), chunks=(1, 20, 20, 3), compressor=compressor)
    zarr.create((10**12, 20, 20, 3), chunks=(1, 20, 20, 3), store=str(pixstat.folder / "giant"))
    packed = w.tar({f"x/{file.name}": file.read_bytes() for file in (pixstat.folder / "good").iterdir()})
    cut = (pixstat.folder / "cut/1.0.0.0").read_bytes()[:-1]
    document = pixstat.write({"cut/1.0.0.0": cut, "a.tar": packed}).scan()
    expected = {"codec": "unsupported", "cut/1": "corrupt", "giant": "too_large"}
    assert problems(document) == expected and "'bz2'" in str(document["problems"])
    assert document["images"]["used"] == 4 + 3 + 4
    assert "cut has invalid Zarr metadata" in pixstat.write({"cut/.zarray": b'{"zarr_format": 2}'}).refusal()


def test_shards_divide_stores(pixstat):
    for name in "abc":
        zarr.array(w.noise((3, 20, 20, 3)), store=str(pixstat.folder / name), chunks=(1, 20, 20, 3))
    used = [pixstat.scan(".", "--shard", f"{index}/2")["images"]["used"] for index in range(2)]
    assert sum(used) == 9 and min(used) > 0
