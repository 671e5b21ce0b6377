"""Scans Parquet files, by streaming their images to the program as a tar."""

import functools
import glob
import importlib.util
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from ._errors import Call, ScanError, UsageError, warn
from ._options import Options, Sources, normalized, only_key, source_names
from ._parquet_rows import Image, column_names, image_column, image_mode, read_images
from ._process import find_binary
from ._result import Result, scan_result

_IMAGE_NAME = re.compile(r"\.(jpe?g|png|tiff?|webp|gif|avif|bmp|jp2)$", re.IGNORECASE)
_BESIDE_PARQUET = re.compile(r"\.(parquet|md|txt|jsonl?|ya?ml|py)$|^[A-Z_]+$")
_ZIPPED_PATH = re.compile(r"zip:///*(.*?)::(?:file://|local://)?(.*)", re.DOTALL)
_MAX_NAME_LENGTH = 200
_COLOR_OF_MODE = {"L": "gray", "LA": "gray", "RGB": "rgb", "RGBA": "rgb"}


def scan_parquet(paths: Sources, *, column: str | None = None, quiet: bool = False, **options: object) -> Result:
    """Scans the images in Parquet files, such as those of Hugging Face datasets. It needs pyarrow.

    `paths` are files, folders or globs. `column`, or `key`, names the images' column where there are several.
    The other options are those of `pixstat.scan`.
    """
    settings = normalized(options)
    call = Call("pixstat.scan_parquet", names := source_names(paths), normalized({"column": column, **settings}))
    key = only_key(settings.pop("key", None), "each row")
    if key is not None and column not in (None, key):
        raise UsageError("column and key mean the same; give one of them")
    unread: list[str] = []
    column = column if key is None else str(key)
    stream, color = as_tar(names, column, unread, settings, quiet)
    result = scan_result(call, ["-"], normalized({"color": color}) | settings, quiet, feed=stream)
    if unread and not quiet:
        message = f"cannot read {len(unread):,} of the files named in rows; the first is {unread[0]}"
        warn([{"kind": "unread_rows", "message": message}])
    return result


def as_tar(names: list[str], column: str | None, unread: list[str], options: Options,
           quiet: bool) -> tuple[Iterator[bytes], str | None]:
    """The tar, and the --color that the column's mode asks for.

    It checks all files first, so that a wrong one fails now and not in an hour.
    """
    files = _deduplicated(file for name in names for file in _files(name))
    if not files:
        raise UsageError("name the Parquet files to scan")
    columns = [image_column(file, column) for file in files]
    if len(set(columns)) > 1:
        raise UsageError(f"the files have images in the columns {', '.join(sorted(set(columns)))}; scan one at a time")
    _check_other_columns(files[0], options, quiet)
    return _tar(_members(files, columns, unread)), None if options.get("stored") else _color(files, columns[0])


def _check_other_columns(file: Path, options: Options, quiet: bool) -> None:
    """The tar has only the images."""
    remedy = "filter the table first, or use the conda or Debian package, which reads Parquet itself"
    if options.get("where") or not str(options.get("group_by", 1)).isdigit():
        raise UsageError(f"through pyarrow, rows cannot be selected or grouped by a column; {remedy}")
    dividing = [name for name in column_names(file) if name.lower() in ("split", "fold")]
    if dividing and not quiet:
        warn([{"kind": "splits_in_list", "message": f"all rows count, whatever their {dividing[0]}; {remedy}"}])


def _color(files: list[Path], column: str) -> str | None:
    modes = {image_mode(file, column) for file in files}
    if modes == {None}:
        return None
    if len(modes) == 1 and modes <= _COLOR_OF_MODE.keys():
        return _COLOR_OF_MODE[str(modes.pop())]
    names = ", ".join(sorted(map(str, modes)))
    raise ScanError(f"cannot convert the column {column} to its mode ({names}); the option stored counts it as it is")


def can_stand_in() -> bool:
    """Whether pyarrow is here, and the program is the wheel's, which cannot read Parquet by itself."""
    return find_binary().startswith(os.path.dirname(__file__)) and importlib.util.find_spec("pyarrow") is not None


def is_parquet(path: str) -> bool:
    """Whether it is such a file, or a folder that has those and only text beside them."""
    if not os.path.isdir(path):
        return path.endswith(".parquet") and os.path.isfile(path)
    found = False
    for _, folders, files in os.walk(path):
        folders[:] = [name for name in folders if not name.startswith(".")]
        if not all(name.startswith(".") or _BESIDE_PARQUET.search(name) for name in files):
            return False
        found = found or any(name.endswith(".parquet") for name in files)
    return found


def _files(name: str) -> list[Path]:
    if os.path.isfile(name):
        return [Path(name)]
    found = []
    for match in [name] if os.path.isdir(name) else glob.glob(name, recursive=True):
        inside = os.path.join(glob.escape(match), "**", "*.parquet")
        found += glob.glob(inside, recursive=True) if os.path.isdir(match) else [match]
    files = sorted(Path(file) for file in found if not os.path.isdir(file))
    if not files:
        raise ScanError(f"there is no Parquet file at {name}")
    return files


def _deduplicated(files: Iterable[Path]) -> list[Path]:
    """Globs may overlap, and links may form a cycle. Equal files in a Hub cache share a blob, but both count."""
    shortest: dict[Path, Path] = {}
    for file in files:
        place = file.parent.resolve() / file.name
        shortest[place] = min(shortest.get(place, file), file, key=lambda path: len(path.parts))
    return list(shortest.values())


def _members(files: list[Path], columns: list[str], unread: list[str]) -> Iterator[tuple[str, bytes]]:
    """An image that is not there becomes an empty file, which the program counts and names as left out."""
    top = os.path.commonpath([os.path.abspath(file.parent) for file in files])
    open_zip = functools.lru_cache(64)(zipfile.ZipFile)
    for file, column in zip(files, columns):
        folder = "/".join(map(_visible, Path(os.path.relpath(file, top)).parts))
        for image in read_images(file, column):
            content = image.content
            if content is None and image.path:
                try:
                    content = _read(file.parent, image.path, open_zip)
                except (OSError, ValueError, KeyError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
                    unread.append(f"{image.path!r} in row {image.row} of {file}: {getattr(error, 'strerror', error)}")
            yield f"{folder}/{_member_name(image)}", content or b""


def _read(folder: Path, path: str, open_zip: Callable[[Path], zipfile.ZipFile]) -> bytes:
    zipped = _ZIPPED_PATH.fullmatch(path)
    file = folder / (zipped[2] if zipped else path)
    if file.exists() and not file.is_file():
        raise ValueError("it is not a regular file")
    return open_zip(file).read(zipped[1]) if zipped else file.read_bytes()


def _visible(folder: str) -> str:
    """The program skips hidden names."""
    return f"_{folder}" if folder.startswith(".") or folder in ("__MACOSX", "Thumbs.db") else folder


def _member_name(image: Image) -> str:
    """Always a visible image name, so that no row is skipped or mistaken for an archive."""
    zipped = _ZIPPED_PATH.fullmatch(image.path or "")
    own = re.split(r"[/\\\0]", zipped[1] if zipped else image.path or "")[-1][-_MAX_NAME_LENGTH:]
    name = f"{image.row}-{own}" if own else image.row
    return name if _IMAGE_NAME.search(name) else f"{name}.png"


def _tar(members: Iterable[tuple[str, bytes]]) -> Iterator[bytes]:
    for name, content in members:
        header = tarfile.TarInfo(name)
        header.size = len(content)
        yield header.tobuf(tarfile.PAX_FORMAT, "utf-8")
        yield content
        yield bytes(-len(content) % tarfile.BLOCKSIZE)
    yield bytes(2 * tarfile.BLOCKSIZE)
