"""Scans on this machine."""

from typing import Any

from . import _items
from ._accumulator import scan_rows
from ._errors import Call, UsageError, warn
from ._options import Source, Sources, Splits, file_name, normalized, source_names
from ._process import run
from ._result import Result, scan_result
from ._series import Listing, listing_of


def scan(
    source: Any = (),
    *,
    input: str | None = None,
    split: Splits | None = None,
    config: Source | None = None,
    quiet: bool = False,
    progress: bool | None = None,
    **options: Any,
) -> Result:
    """Scans files, or data in memory.

        pixstat.scan("data", include=["train"], resize=256, crop=224, histogram=True)
        pixstat.scan(loader, key=0)

    `source` is one or more folders, images, archives or arrays, on disk or at `https://`, `hf://` or `s3://` addresses.
    Or it is an array, a tensor, a dataset, or any iterable of arrays, Pillow images or encoded bytes; `key` then picks
    from tuples and dicts. Arrays of xarray, h5py, Zarr and Dask are read a block at a time, and an xarray Dataset
    counts as its file would.
    The options are those of `pixstat --help`, with `_` for `-`. `manifest` may also be True.
    """
    options |= normalized({"input": input, "split": split, "config": config})
    progress = False if quiet and progress is None else progress
    rows, count = _items.rows_of(source)
    first, rows = _items.peeked(rows)
    if not all(map(_items.is_path, first)):
        with Call(options=normalized(options)):
            return scan_rows(rows, count, progress, options).result(quiet=quiet)
    names = source_names(rows)
    settings = normalized(options)
    call = Call("pixstat.scan", names, settings)
    return scan_result(call, list(map(file_name, names)), settings, quiet, progress=progress)


def clean(source: Source, output: Source, *, quiet: bool = False, **options: object) -> dict[str, Any]:
    """Writes the list of the images to train on, and returns the counts that `pixstat clean --json` gives."""
    with Call("pixstat.clean", [file_name(source)], normalized({"output": file_name(output), **options})) as call:
        answer = run("clean", [file_name(source)], dict(call.options))
    warn([] if quiet else answer.warnings, call)
    return dict(answer.value)


def ls(source: Sources, *, quiet: bool = False, **options: object) -> Listing:
    """What a dataset holds, from a listing and a few decoded files. The options are those of `pixstat ls --help`."""
    if not (names := source_names(source)):
        raise UsageError("name something to list, as in: pixstat.ls('data')")
    with Call("pixstat.ls", names, normalized(options)) as call:
        answer = run("ls", list(map(file_name, names)), dict(call.options))
    warn([] if quiet else answer.warnings, call)
    return listing_of(answer.value)
