"""Saving, loading, merging, comparing and exporting results."""

import contextlib
import json
import os
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from . import _commands
from ._errors import ScanError, warn
from ._options import Source, normalized
from ._process import run
from ._result import Result, result_of

Statistics = Result | Source
"""A result, or the file of a document or a record. `export` and `compare` also take a release."""


@contextlib.contextmanager
def as_file(statistics: Statistics) -> Iterator[str]:
    if not isinstance(statistics, Result):
        yield operand(statistics)
        return
    with tempfile.TemporaryDirectory(prefix="pixstat-") as folder:
        save(statistics, os.path.join(folder, "result.json"))
        yield os.path.join(folder, "result.json")


def operand(path: Source) -> str:
    """The program must not take it for a flag, or for standard input."""
    name = os.fsdecode(path)
    return f"./{name}" if name.startswith("-") else name


def save(result: Result, path: Source) -> None:
    """Writes its document, which every command of the program takes."""
    Path(path).write_text(json.dumps(result.document, indent=2) + "\n", encoding="utf-8")


def load(path: Source) -> Result:
    """Reads a document that `save` or `pixstat -o` wrote."""
    content = Path(path).read_bytes()
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise ScanError(f"{os.fsdecode(path)} is not valid JSON: {error}") from error
    if not isinstance(document, dict) or document.get("schema") != "pixstat/1":
        raise ScanError(f"{os.fsdecode(path)} is not a document of the version pixstat/1")
    return Result(document)


def merge(*parts: Statistics | Iterable[Statistics], quiet: bool = False, **options: object) -> Result:
    """The statistics of all shards or datasets together. The options are `partial` and `strict`."""
    each = [one for part in parts for one in ([part] if isinstance(part, (Result, str, os.PathLike)) else part)]
    documents = [
        json.dumps(one.document).encode() if isinstance(one, Result) else Path(one).read_bytes() for one in each
    ]
    return result_of(_commands.merge(documents, normalized(options)), quiet)


def compare(first: Statistics, second: Statistics, **options: object) -> dict[str, Any]:
    """How far the second dataset lies from the first, as `pixstat compare --json` gives it."""
    with as_file(first) as a, as_file(second) as b:
        output = run(["compare", "--json", *_commands.flags("compare", normalized(options)), a, b], may_say_no=True)
    warn(output.warnings)
    return dict(json.loads(output.body))


def export(statistics: Statistics, target: str, **options: object) -> str | bytes:
    """The numbers of a result, a document or a release for one framework, as `Result.export` gives them."""
    with as_file(statistics) as document:
        output = run(["export", f"--to={target}", *_commands.flags("export", normalized(options)), document])
    warn(output.warnings)
    return output.body if target == "batchnorm" else output.body.decode()
