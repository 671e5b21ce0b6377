"""Scans the Parquet files that globs match."""

import glob
import os
from collections.abc import Iterable
from pathlib import Path

from ._errors import Call, PixstatError, ScanError, UsageError
from ._options import Sources, file_name, normalized, source_names
from ._result import Result, scan_result


def scan_parquet(
    paths: Sources, *, column: str | None = None, quiet: bool = False, progress: bool | None = None, **options: object
) -> Result:
    """Scans the images in Parquet files, such as those of Hugging Face datasets.

    `paths` are local files, folders or globs, and every Parquet file in them counts. `column` is another name for
    `key`. The other options are those of `pixstat.scan`.
    """
    names, settings = source_names(paths), normalized(options)
    if column is not None and settings.setdefault("key", column) not in (column, [column]):
        raise UsageError("column and key mean the same; give one of them")
    if "list" in settings:
        raise UsageError("scan_parquet takes its files from paths; for a list, use pixstat.scan")
    if not (files := _deduplicated(file for name in names for file in _files(name))):
        raise UsageError("name the Parquet files to scan")
    # As a list in their common folder, so that paths and groups have the folders below it.
    top = os.path.commonpath([os.path.abspath(file.parent) for file in files])
    lines = [b'"%s"\n' % os.fsencode(os.path.relpath(file, top)).replace(b'"', b'""') for file in files]
    source = top if files[0].is_absolute() else file_name(os.path.relpath(top))
    call = Call("pixstat.scan_parquet", names, settings)
    try:
        return scan_result(call, [source], settings | {"list": "-"}, quiet, progress, lines)
    except PixstatError as error:
        error.advice = [each for each in error.advice if "list" not in each.options]  # The caller gave no list.
        raise


def _files(name: str) -> list[Path]:
    found = []
    for match in [name] if os.path.exists(name) else glob.glob(name, recursive=True):
        inside = os.path.join(glob.escape(match), "**", "*.parquet")
        found += glob.glob(inside, recursive=True) if os.path.isdir(match) else [match]
    if not (files := sorted(Path(file) for file in found if not os.path.isdir(file))):
        raise ScanError(f"there is no Parquet file at {name}")
    return files


def _deduplicated(files: Iterable[Path]) -> list[Path]:
    """Globs may overlap, and links may form a cycle. Equal files in a Hub cache share a blob, but both count."""
    shortest: dict[Path, Path] = {}
    for file in files:
        place = file.parent.resolve() / file.name
        shortest[place] = min(shortest.get(place, file), file, key=lambda path: len(path.parts))
    return list(shortest.values())
