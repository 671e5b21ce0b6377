"""What every scan returns."""

import contextlib
import functools
import html
import json
import math
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Literal, Union, overload

from ._errors import BinaryNotFoundError, Call, Remark, UsageError, warn
from ._manifest import ManifestFile
from ._options import Options, Source, file_name, normalized
from ._process import Output, run
from ._series import Series, series_of

_NAMED_PROBLEMS = 5

Statistics = Union["Result", Source]
"""A result, or the file of a document or a record. `export` and `compare` also take a release."""

Exporter = Callable[[Options], Output | None]
"""Runs the command export elsewhere, or returns None if it cannot with these options."""


class Result:
    """The statistics of a dataset. `Result(json.load(file))` loads a saved document."""

    def __init__(self, document: dict[str, Any], _exporter: Exporter | None = None) -> None:
        self.document = document
        self._exporter = _exporter
        self._read_manifest: Callable[[], Any] | None = None

    @functools.cached_property
    def manifest(self) -> Any:
        """A pandas DataFrame with a row for each image. The scan must have had the option `manifest`."""
        if not self._read_manifest:
            raise UsageError("this result has no manifest; scan with manifest=True, or use pixstat.read_manifest")
        return self._read_manifest()

    @property
    def mean(self) -> list[float]:
        """Of each channel; NaN for one that has no values."""
        return _numbers(self.document["mean"])

    @property
    def std(self) -> list[float]:
        """The population standard deviation of each channel; NaN for one that has no values."""
        return _numbers(self.document["std"])

    @property
    def channels(self) -> list[str]:
        """The channels' names, in the order of `mean` and `std`."""
        return list(self.document["channels"])

    @property
    def series(self) -> list[Series]:
        """What the files were taken for. Empty if every file was counted as one image."""
        return series_of(self.document.get("series", []))

    @overload
    def export(self, target: Literal["batchnorm"], group: str | None = None) -> bytes:  # type: ignore[misc]
        ...

    @overload
    def export(self, target: str, group: str | None = None) -> str:
        ...

    def export(self, target: str, group: str | None = None) -> str | bytes:
        """The numbers in the format of one framework. `pixstat export --list` shows the targets."""
        return export(self, target, group=group)

    def to_torchvision(self, group: str | None = None) -> Any:
        """A `torchvision.transforms.Normalize` with the numbers of `export("torchvision")`."""
        from torchvision.transforms import Normalize

        numbers = exported_numbers(self, "torchvision", group)
        return Normalize(mean=numbers["mean"], std=numbers["std"])

    def __reduce__(self) -> tuple[type["Result"], tuple[dict[str, Any]]]:
        return Result, (self.document,)  # Without the exporter, which may hold a server's token.

    def __repr__(self) -> str:
        return f"<pixstat.Result of {self.document['images']['used']:,} images: mean={self.mean}, std={self.std}>"

    def __str__(self) -> str:
        """The table that the program prints."""
        return (self._report({"table": True}) or repr(self)).rstrip("\n")

    def _repr_html_(self) -> str | None:
        """The report, in a frame from which its scripts cannot reach the notebook."""
        page = self._report({"output": "-"})
        style = "width: 100%; height: 40rem; border: 0"
        return page and f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(page)}"></iframe>'

    def _report(self, options: Options) -> str | None:
        try:
            return text_of(run("report", ["-"], options, [json.dumps(self.document).encode()]).value)
        except BinaryNotFoundError:  # A server's client may have no program.
            return None


def save(result: Result, path: Source) -> None:
    """Writes its document, which every command of the program takes."""
    Path(path).write_text(json.dumps(result.document, indent=2) + "\n", encoding="utf-8")


@contextlib.contextmanager
def as_file(statistics: Statistics) -> Iterator[str]:
    if not isinstance(statistics, Result):
        yield file_name(statistics)
        return
    with tempfile.TemporaryDirectory(prefix="pixstat-") as folder:
        save(statistics, os.path.join(folder, "result.json"))
        yield os.path.join(folder, "result.json")


def export(statistics: Statistics, target: str, **options: object) -> str | bytes:
    """The numbers of a result, a document or a release in one framework's format: text, or for batchnorm bytes."""
    exported: str | bytes = _export(statistics, normalized({**options, "to": target}))
    if target != "batchnorm":
        return text_of(exported)
    return exported.encode() if isinstance(exported, str) else exported


def exported_numbers(statistics: Statistics, target: str, group: str | None) -> dict[str, Any]:
    """The `mean`, `std`, `scale` and `clip` in that export's code."""
    return dict(_export(statistics, normalized({"to": target, "group": group, "numbers": True})))


def export_here(statistics: Statistics, options: Options) -> Output:
    with as_file(statistics) as document:
        return run("export", [document], options)


def _export(statistics: Statistics, options: Options) -> Any:
    exporter = statistics._exporter if isinstance(statistics, Result) else None
    output = (exporter and exporter(options)) or export_here(statistics, options)
    warn(output.warnings)
    return output.value or ""


def text_of(value: str | bytes) -> str:
    return value if isinstance(value, str) else value.decode(errors="replace")


def result_of(output: Output, quiet: bool, call: Call = Call(), exporter: Exporter | None = None) -> Result:
    """Issues the document's warnings and the output's other warnings."""
    if not quiet:
        warn([*_left_out(output.value), *output.value["warnings"], *extra_warnings(output)], call)
    return Result(output.value, exporter)


def scan_result(call: Call, operands: list[str], options: Options, quiet: bool, **how: Any) -> Result:
    """Has the program scan. `how` is for `run`."""
    manifest = ManifestFile.taken_from(options := dict(options))
    with call:
        output = run("scan", operands, options | {"manifest": manifest and manifest.path}, **how)
    result = result_of(output, quiet, call)
    result._read_manifest = manifest.read if manifest else None
    return result


def extra_warnings(output: Output) -> list[Remark]:
    """The warnings that are not in the document, such as those about the cache."""
    held = {"failed", *(warning["kind"] for warning in output.value["warnings"])}
    return [warning for warning in output.warnings if warning["kind"] not in held]


def _left_out(document: dict[str, Any]) -> list[Remark]:
    failed, named = document["images"]["failed"], document["problems"][:_NAMED_PROBLEMS]
    lines = [f"left out {failed:,} image{'' if failed == 1 else 's'}"]
    lines += [f"  {problem['path']!r}: {problem['message']}" for problem in named]
    if failed > len(named):
        lines.append("  and more; see .document['problems']")
    return [{"kind": "failed", "message": "\n".join(lines)}] if failed else []


def _numbers(values: Iterable[float | None]) -> list[float]:
    return [math.nan if value is None else float(value) for value in values]
