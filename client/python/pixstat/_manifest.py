"""Manifests, as pandas DataFrames."""

import base64
import csv
import io
import json
import os
import tempfile
from collections.abc import Iterator
from typing import IO, Any

from ._errors import ScanError
from ._options import Options, Source

_COUNTS = ("width", "height", "duplicate_set")


class ManifestFile:
    """Where a scan's manifest goes. For `manifest=True` that is a temporary file, which lasts as long as this does."""

    def __init__(self, given: Any) -> None:
        self._temporary = tempfile.NamedTemporaryFile(prefix="pixstat-", suffix=".csv") if given is True else None
        self.path = os.path.abspath(self._temporary.name if self._temporary else os.fsdecode(given))

    @staticmethod
    def taken_from(options: Options) -> "ManifestFile | None":
        given = options.pop("manifest", None)
        return ManifestFile(given) if given else None

    def read(self) -> Any:
        return read_manifest(self.path)


def read_manifest(path: Source) -> Any:
    """The manifest in a `.csv` or `.jsonl` file, as a DataFrame.

    Each `path` is the file's real name. One that is not UTF-8 is `bytes`, since pandas cannot handle it as a string.
    """
    with open(path, "rb") as file:
        return manifest_in(file, os.fsdecode(path))


def manifest_in(file: IO[bytes], name: str) -> Any:
    import pandas

    lines = io.TextIOWrapper(file, "utf-8-sig", "surrogateescape", newline="")
    rows = map(_csv_row, csv.DictReader(lines)) if name.lower().endswith(".csv") else _json_rows(lines)
    try:
        table = pandas.DataFrame(rows, dtype=object)
        if table.empty:
            return table
        types = {column: "float64" for column in table if column.startswith(("mean_", "std_"))}
        return table.astype(types | dict.fromkeys(_COUNTS, "float64")).astype(dict.fromkeys(_COUNTS, "Int64"))
    except (ValueError, KeyError, AttributeError, csv.Error) as error:
        raise ScanError(f"{name} is not a manifest as pixstat writes it: {error!r}") from error
    finally:
        lines.detach()  # The caller closes the file.


def _csv_row(row: dict[str, str]) -> dict[str, Any]:
    """Without the marks that make a spreadsheet take a cell for text."""
    cells = {name: cell.removeprefix("./" if name == "path" else "'") for name, cell in row.items()}
    return {name: _text_or_bytes(cell) or None for name, cell in cells.items()}


def _text_or_bytes(cell: str) -> str | bytes:
    stored = cell.encode(errors="surrogateescape")
    return cell if stored == cell.encode(errors="ignore") else stored


def _json_rows(lines: Iterator[str]) -> Iterator[dict[str, Any]]:
    for row in map(json.loads, filter(str.strip, lines)):
        if "path_base64" in row:
            row["path"] = base64.b64decode(row.pop("path_base64"))
        for statistic in ("mean", "std"):
            row |= {f"{statistic}_{channel}": value for channel, value in enumerate(row.pop(statistic))}
        yield row
