"""Scans on this machine."""

import json
import os
import tempfile
from typing import Any

from . import _commands, _items, _parquet
from ._accumulator import scan_rows
from ._documents import operand
from ._errors import UsageError, warn
from ._manifest import read_manifest
from ._options import Source, Sources, normalized, source_names
from ._process import run
from ._result import Result, result_of
from ._series import Listing, series_of


def scan(source: Any = (), *, quiet: bool = False, progress: bool | None = None, **options: Any) -> Result:
    """Scans files, or data in memory.

        pixstat.scan("data", include=["train"], resize=256, crop=224, histogram=True)
        pixstat.scan(loader, key=0, axes="NCHW")

    `source` is one or more folders, images, archives, arrays or `s3://` prefixes. Or it is an array, a tensor, a
    dataset, or any iterable of arrays, Pillow images or encoded bytes; `key` then picks from tuples and dicts.
    The options are those of `pixstat --help`, with `_` for `-`. `manifest` may also be True.
    """
    progress = False if quiet and progress is None else progress
    has_paths = getattr(getattr(source, "dtype", None), "kind", "") in ("U", "S", "O")  # NumPy's and pandas' strings.
    is_one = _items.is_path(source) or (_items.is_image(source) and not has_paths)
    rows, count = _items.rows_of([source] if is_one else source)
    first, rows = _items.peeked(rows)
    if not all(map(_items.is_path, first)):
        key = options.pop("key", None)
        return scan_rows(rows, count, key, progress, options).result(quiet=quiet)
    names = source_names(rows)
    if names and _parquet.can_stand_in() and all(map(_parquet.is_parquet, names)):
        return _parquet.scan_parquet(names, quiet=quiet, **options)
    manifest = options.pop("manifest", None)
    if not manifest:
        return result_of(_commands.scan(names, normalized(options), progress=progress), quiet)
    file = tempfile.NamedTemporaryFile(prefix="pixstat-", suffix=".csv") if manifest is True else None
    path = os.path.abspath(file.name if file else manifest)
    result = result_of(_commands.scan(names, normalized(options | {"manifest": path}), progress=progress), quiet)
    result._read_manifest = lambda: read_manifest(file.name if file else path)  # The file lasts as long as this.
    return result


def clean(source: Source, output: Source, *, quiet: bool = False, **options: object) -> dict[str, Any]:
    """Writes the list of the images to train on, and returns the counts that `pixstat clean --json` gives."""
    flags = _commands.flags("clean", normalized(options))
    answer = run(["clean", "--json", *flags, f"--output={operand(output)}", operand(source)])
    warn([] if quiet else answer.warnings)
    return dict(json.loads(answer.body))


def ls(source: Sources, *, quiet: bool = False, **options: object) -> Listing:
    """What a dataset holds, from a listing and a few decoded files. The options are those of `pixstat ls --help`."""
    if not (names := source_names(source)):
        raise UsageError("name something to list, as in: pixstat.ls('data')")
    listing = json.loads(_commands.ls(names, normalized(options)).body)
    warn([] if quiet else [warning["message"] for warning in listing["warnings"]])
    return Listing(series_of(listing["series"]), listing["splits"], listing["skipped"])
