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


def test_a_fill_value_that_xarray_hides_earns_a_warning(pixstat):
    stored = w.noise((3, 20, 22), "i2") // 8
    array = zarr.array(stored, store=str(pixstat.folder / "x"), chunks=(2, 8, 9), fill_value=-9999)
    array.attrs.update(_ARRAY_DIMENSIONS=["time", "lat", "lon"], scale_factor=0.5, add_offset=200)
    assert warnings(pixstat.scan()) == []
    array[1, :4] = stored[1, :4] = -9999
    cases = [([], stored, ["fill_counted", "spike"]), (["--nodata=-9999"], stored[stored != -9999], [])]
    for flags, counted, expected in cases:
        document = pixstat.scan(".", *flags)
        assert document["mean"] == [pytest.approx(counted.mean() * 0.5 + 200, rel=1e-14)]
        assert warnings(document) == expected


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


def test_what_cannot_be_read_is_named(pixstat):
    images = w.noise((4, 20, 20, 3))
    for name, compressor in (("good", None), ("codec", numcodecs.BZ2()), ("cut", numcodecs.Blosc())):
        zarr.array(images, store=str(pixstat.folder / name), chunks=(1, 20, 20, 3), compressor=compressor)
    zarr.create((10**12, 20, 20, 3), chunks=(1, 20, 20, 3), store=str(pixstat.folder / "giant"))
    packed = w.tar({f"x/{file.name}": file.read_bytes() for file in (pixstat.folder / "good").iterdir()})
    cut = (pixstat.folder / "cut/1.0.0.0").read_bytes()[:-1]
    document = pixstat.write({"cut/1.0.0.0": cut, "a.tar": packed}).scan()
    expected = {"codec": "unsupported", "cut/1": "corrupt", "giant": "too_large", "a.tar/x/.zarray": "unsupported"}
    assert problems(document) == expected and "'bz2'" in str(document["problems"])
    assert "cut has invalid Zarr metadata" in pixstat.write({"cut/.zarray": b'{"zarr_format": 2}'}).refusal()


def test_shards_divide_whole_stores(pixstat):
    for name in "abc":
        zarr.array(w.noise((3, 20, 20, 3)), store=str(pixstat.folder / name), chunks=(1, 20, 20, 3))
    used = [pixstat.scan(".", "--shard", f"{index}/2")["images"]["used"] for index in range(2)]
    assert sum(used) == 9 and all(count % 3 == 0 for count in used)
