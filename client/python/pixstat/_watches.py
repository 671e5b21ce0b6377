"""A server's watches, which scan a dataset at an interval."""

import contextlib
import json
from dataclasses import dataclass
from typing import Any, Union

from ._errors import warn
from ._options import Source, file_name
from ._process import run
from ._result import Result
from ._saved import SavedResult

_SCHEMAS = ("pixstat/1", "pixstat-release/1")

Baseline = Union[Result, SavedResult, Source]
"""`VERSION`, `NAME@VERSION`, a result, a saved result's URL, or the path of a document or a release."""


@dataclass(frozen=True)
class Watch:
    name: str
    sources: list[str]
    options: dict[str, Any]
    interval: float
    """In seconds."""
    gates: dict[str, Any]
    baseline: str | None
    status: str
    """`waiting` for its first check, `ok`, `failed` if a gate has, or `error`."""
    checked: str | None
    """The time of the last check."""
    version: str | None
    """The version that has the dataset as it was then."""
    damaged: int
    """How many files failed in the scan."""
    whole: dict[str, Any] | None
    """The dataset against the baseline, as `pixstat.compare` gives it."""
    new: dict[str, Any] | None
    """The same for the new files alone."""
    error: dict[str, Any] | None
    """With the status `error`, the server's problem, whose `detail` is the message."""


def watch_of(row: dict[str, Any]) -> Watch:
    return Watch(**{name: row.get(name) for name in Watch.__dataclass_fields__})  # type: ignore[arg-type]


def numbers_at(path: Source) -> dict[str, Any]:
    """A document or a record as it is, or else the record of a release, which only the program can read."""
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError), open(path, "rb") as file:
        if file.peek(1).lstrip().startswith(b"{") and (stored := json.load(file))["schema"] in _SCHEMAS:
            return dict(stored)
    output = run("export", [file_name(path)], {"document": True})
    warn(output.warnings)
    return dict(output.value)
