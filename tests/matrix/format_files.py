"""The registry's rows, and a small dataset for each."""

import functools
import json
from dataclasses import dataclass

import writers as w
from format_writers import ROW_WRITERS, VARIANT_WRITERS, Files, Writer
from program import BINARY, Program

DRIVER = BINARY.with_name("matrix-driver")
# Each part is a folder, since some formats are known by their files' names. Three shards that take whole parts by a
# hash put all ten into one shard once in 20,000 datasets.
PARTS = 10
PART_PREFIX = "part-"


@dataclass(frozen=True)
class Dataset:
    files: Files
    options: dict[str, str]
    # The number of images, of which the last is a copy of the first. It is not known for a row's `example`.
    images: int | None


@functools.cache
def rows() -> dict[str, dict]:
    """Those that have a decoder, by name."""
    assert DRIVER.exists(), f"{DRIVER} is missing: build the target matrix-driver"
    printed, _ = Program(binary=DRIVER).command("formats")
    return {row["name"]: row for row in json.loads(printed) if row["has_decoder"]}


def format_names() -> list[str]:
    return list(rows() | ROW_WRITERS | VARIANT_WRITERS)


def in_parts(parts: list[Files]) -> Files:
    return {f"{PART_PREFIX}{number}/{name}": part[name] for number, part in enumerate(parts) for name in sorted(part)}


def written_dataset(writer: Writer) -> Dataset:
    images = w.noise((PARTS, writer.images, writer.side, writer.side, 3))
    images[-1, -1] = images[0, 0]
    return Dataset(in_parts([writer.write(part) for part in images]), writer.options, PARTS * writer.images)


def dataset_of(name: str) -> Dataset:
    if writer := (ROW_WRITERS | VARIANT_WRITERS).get(name):
        return written_dataset(writer)
    example, extensions = bytes.fromhex(rows()[name]["example_hex"]), rows()[name]["extensions"].split()
    assert example and extensions, (
        f'the matrix has no file of the format "{name}": give its Format an `example` and `extensions`, '
        "or add a writer under that name to ROW_WRITERS in tests/matrix/format_writers.py"
    )
    return Dataset(in_parts([{"a" + extensions[0]: example}] * PARTS), {}, None)
