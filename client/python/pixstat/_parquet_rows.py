"""Finds and reads the images of one Parquet file, with pyarrow."""

import contextlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ._errors import ScanError, UsageError

_BATCH_ROWS = 64


class Image(NamedTuple):
    row: str
    """As "7", or "7.2" for the third image of a row that holds a list."""
    content: bytes | None
    path: str | None


def column_names(file: Path) -> list[str]:
    with _opened(file) as parquet:
        return list(parquet.schema_arrow.names)


def image_column(file: Path, wanted: str | None) -> str:
    with _opened(file) as parquet:
        schema = parquet.schema_arrow
    names = ", ".join(schema.names)
    if wanted is not None:
        if wanted not in schema.names:
            raise UsageError(f"{file} has no column {wanted}; it has {names}")
        if _storage(schema.field(wanted).type) is None:
            raise UsageError(f"column {wanted} of {file} holds {schema.field(wanted).type}, not images or their paths")
        return wanted
    stored = {field.name: _storage(field.type) for field in schema}
    declared = [name for name in _declared_images(schema) if name in stored]
    if declared and not any(stored[name] for name in declared):
        raise ScanError(f"{file} has its images inside the structs of {', '.join(declared)}; flatten them first")
    found = (
        [name for name in declared if stored[name]]
        or [name for name, storage in stored.items() if storage == "struct"]
        or [name for name, storage in stored.items() if storage == "bytes"]
    )
    if not found:
        raise ScanError(f"{file} has no column of images; it has {names}. Name a column of paths with column=")
    if len(found) > 1:
        raise UsageError(f"{file} has images in the columns {', '.join(found)}; choose one with column=")
    return found[0]


def image_mode(file: Path, column: str) -> str | None:
    """What Hugging Face converts the column's images to, such as "L"."""
    with _opened(file) as parquet:
        metadata = parquet.schema_arrow.metadata
    try:
        feature = json.loads(metadata[b"huggingface"])["info"]["features"][column]
        while isinstance(feature, list) or "feature" in feature:
            feature = feature[0] if isinstance(feature, list) else feature["feature"]
        return str(feature["mode"] or "") or None
    except (ValueError, LookupError, TypeError):
        return None


def read_images(file: Path, column: str) -> Iterator[Image]:
    row = 0
    with _opened(file) as parquet:
        for group in range(parquet.num_row_groups):
            for batch in parquet.iter_batches(_BATCH_ROWS, row_groups=[group], columns=[column], use_threads=False):
                for cell in batch.column(column).to_pylist():
                    yield from _images_in(cell, str(row))
                    row += 1
        if row != parquet.metadata.num_rows:
            raise ScanError(f"cannot read {file}: it gave {row:,} of its {parquet.metadata.num_rows:,} rows")


def _images_in(cell: Any, row: str) -> Iterator[Image]:
    if isinstance(cell, list):
        for number, item in enumerate(cell):
            yield from _images_in(item, f"{row}.{number}")
    elif isinstance(cell, dict):
        yield Image(row, cell["bytes"], os.fsdecode(cell["path"]) if cell.get("path") else None)
    else:
        yield Image(row, None, cell) if isinstance(cell, str) else Image(row, cell, None)


@contextlib.contextmanager
def _opened(file: Path) -> Iterator[Any]:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError as error:
        raise ImportError("scan_parquet needs pyarrow: pip install pyarrow") from error
    try:
        with file.open("rb") as source:
            yield pyarrow.parquet.ParquetFile(source, page_checksum_verification=True)
    except (OSError, UnicodeError, pyarrow.ArrowException) as error:
        raise ScanError(f"cannot read {file}: {error}") from error


def _storage(kind: Any) -> str | None:
    """How a column of this Arrow type would hold images: as "struct", "bytes" or "path"."""
    from pyarrow import types

    while hasattr(kind, "value_type"):  # A list or a dictionary.
        kind = kind.value_type
    if types.is_struct(kind):
        fields = {field.name: field.type for field in kind}
        has_bytes = "bytes" in fields and (types.is_null(fields["bytes"]) or _storage(fields["bytes"]) == "bytes")
        return "struct" if has_bytes else None
    if str(kind) in ("binary", "large_binary", "binary_view"):
        return "bytes"
    return "path" if str(kind) in ("string", "large_string", "string_view") else None


def _declared_images(schema: Any) -> list[str]:
    """The columns that Hugging Face's metadata calls images. Its audio is stored in the same way."""
    try:
        features = json.loads(schema.metadata[b"huggingface"])["info"]["features"]
        return [name for name, feature in features.items() if '"_type": "Image"' in json.dumps(feature)]
    except (ValueError, LookupError, TypeError, AttributeError):
        return []
