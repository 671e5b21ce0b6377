"""What every scan returns."""

import contextlib
import functools
import html
import json
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, Union, overload

from ._errors import BinaryNotFoundError, Call, Remark, UsageError, warn
from ._manifest import ManifestFile
from ._options import Options, Source, Splits, file_name, normalized
from ._process import Output, run
from ._saved import SavedResult
from ._series import LabelClass, Series, numbers_of, series_of

_NAMED_PROBLEMS = 5
# The name of a lone input, which a stored document may not state.
_LONE_INPUT = "images"
# The program's -o refuses the same extensions.
_OTHER_FORMATS = (
    ".jsonl .ndjson .yaml .yml .toml .ini .xml .csv .tsv .txt .md .html .htm .pdf .xls .xlsx .parquet .py .ipynb "
    ".h .hpp .npy .npz .mat .h5 .hdf5 .pkl .pickle .pt .pth .safetensors .onnx .png .jpg .jpeg .svg .gz .zip .tar"
).split()

Statistics = Union["Result", Source]
"""A result, a saved result's URL, or the file of a document or a record. `export` and `compare` also take a release."""

Exporter = Callable[["Result", Options], Output | None]
"""Runs the command export elsewhere, or returns None if it cannot with these options."""


class Result:
    """The statistics of a dataset. `Result(json.load(file))` loads a saved document."""

    def __init__(self, document: dict[str, Any], _exporter: Exporter | None = None) -> None:
        self.document = document
        self.saved: SavedResult | None = None
        """Where a server keeps it, if it was scanned with `save` or loaded from there."""
        self._exporter = _exporter
        self._read_manifest: Callable[[], Any] | None = None
        self._chosen: dict[str, Result] = {}

    @functools.cached_property
    def manifest(self) -> Any:
        """A pandas DataFrame with a row for each image. The scan must have had the option `manifest`."""
        if not self._read_manifest:
            raise UsageError("this result has no manifest; scan with manifest=True, or use pixstat.read_manifest")
        return self._read_manifest()

    @property
    def mean(self) -> list[float]:
        """Of each channel; NaN for one that has no values."""
        return numbers_of(self._of_one_input("mean"))

    @property
    def std(self) -> list[float]:
        """The population standard deviation of each channel; NaN for one that has no values."""
        return numbers_of(self._of_one_input("std"))

    @property
    def channels(self) -> list[str]:
        """The channels' names, in the order of `mean` and `std`."""
        return list(self._of_one_input("channels"))

    def _of_one_input(self, key: str) -> Any:
        if self.document[key] is None:
            names = list(self.inputs)
            raise UsageError(
                f"this result has several inputs, each with its own {key}: {', '.join(map(repr, names))}; "
                f"choose one, as in .inputs[{names[0]!r}].{key}"
            )
        return self.document[key]

    @property
    def summary(self) -> str:
        """What was understood of the dataset, with a sentence on each line."""
        return str((self if "summary" in self.document else self.choose()).document["summary"])

    @property
    def inputs(self) -> Mapping[str, "Result"]:
        """The whole result of each input, by its name."""
        return _Inputs(self)

    @property
    def splits(self) -> list[str]:
        """The names that `split` takes. Empty if the dataset has no splits."""
        names = {name for each in self.document.get("inputs", []) for name in each["splits"]}
        return [name for name in ("train", "val", "test") if name in names]

    def split(self, names: Splits) -> "Result":
        """The whole result of a split, of several together, or of `"all"`."""
        return self.choose(split=names)

    def choose(self, input: str | None = None, split: Splits | None = None) -> "Result":
        """The same result with the numbers of another input, left-out series or split. It needs no new scan."""
        options = normalized({"document": True, "input": input, "split": split})
        if (key := repr(options)) not in self._chosen:
            self._chosen[key] = Result(_export(self, options), self._exporter)
            self._chosen[key]._read_manifest = self._read_manifest
        return self._chosen[key]

    @property
    def series(self) -> list[Series]:
        """What the files were taken for. Empty if every file was counted as one image."""
        return series_of(self.document.get("series", []))

    @property
    def classes(self) -> dict[str, list[LabelClass]]:
        """Those of each series of labels, by its name. The scan must have had the option `classes`."""
        if not self.document["options"].get("classes"):
            raise UsageError("this result has no classes; scan with classes=True")
        return {each.name: each.classes for each in self.series if each.classes or each.missing_classes}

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

        numbers = exported_numbers(self, "torchvision", group=group)
        return Normalize(mean=numbers["mean"], std=numbers["std"])

    def __reduce__(self) -> tuple[type["Result"], tuple[dict[str, Any]]]:
        return Result, (self.document,)  # Without the exporter, which may hold a server's token.

    def __repr__(self) -> str:
        split = self.document.get("split")
        images = f"{self.document['images']['used']:,} images" + (f" in {split}" if split else "")
        if self.document["mean"] is None:
            return f"<pixstat.Result of {images}: inputs={list(self.inputs)}>"
        return f"<pixstat.Result of {images}: mean={self.mean}, std={self.std}>"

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


class _Inputs(Mapping[str, Result]):
    """Asks for an input's result only when it is needed."""

    def __init__(self, whole: Result) -> None:
        self._whole = whole
        self._names = [each["name"] for each in whole.document.get("inputs", [{"name": _LONE_INPUT}])]

    def __getitem__(self, name: str) -> Result:
        if name not in self._names:
            raise KeyError(f"there is no input {name!r}, only {', '.join(map(repr, self._names))}")
        return self._whole if name == self._whole.document.get("input", _LONE_INPUT) else self._whole.choose(name)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return f"<inputs {self._names}>"


def is_document(value: object) -> bool:
    return isinstance(value, dict) and value.get("schema") == "pixstat/1"


def save(result: Result, path: Source) -> None:
    """Writes its document, which every command of the program takes. It is JSON."""
    if (extension := Path(path).suffix).lower() in _OTHER_FORMATS:
        raise UsageError(
            f"the output is JSON, but the name {os.fspath(path)!r} says that it is a {extension} file; "
            "use a name that ends in .json, or pixstat.export for another format"
        )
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


def exported_numbers(statistics: Statistics, target: str, **choice: object) -> dict[str, Any]:
    """The `mean`, `std`, `scale` and `clip` in that export's code."""
    return dict(_export(statistics, normalized({"to": target, "numbers": True, **choice})))


def export_here(statistics: Statistics, options: Options) -> Output:
    with as_file(statistics) as document:
        return run("export", [document], options)


def _export(statistics: Statistics, options: Options) -> Any:
    output = None
    if isinstance(statistics, Result) and statistics._exporter:
        output = statistics._exporter(statistics, options)
    output = output or export_here(statistics, options)
    warn(output.warnings)
    return output.value or ""


def text_of(value: str | bytes) -> str:
    return value if isinstance(value, str) else value.decode(errors="replace")


def result_of(output: Output, quiet: bool, call: Call = Call(), exporter: Exporter | None = None) -> Result:
    """Issues the document's warnings and the output's other warnings."""
    if not quiet:
        warn([*_failed_files(output.value), *output.value["warnings"], *extra_warnings(output)], call)
    return Result(output.value, exporter)


def scan_result(
    call: Call, operands: list[str], options: Options, quiet: bool, progress: bool | None, feed: Iterable[bytes] = ()
) -> Result:
    """Has the program scan. `feed` is its standard input."""
    manifest = ManifestFile.taken_from(options := dict(options))
    with call:
        output = run("scan", operands, options | {"manifest": manifest and manifest.path}, feed, progress=progress)
    result = result_of(output, quiet, call)
    result._read_manifest = manifest.read if manifest else None
    return result


def extra_warnings(output: Output) -> list[Remark]:
    """The warnings that are not in the document, such as those about the cache."""
    held = {"failed", *(warning["kind"] for warning in output.value["warnings"])}
    return [warning for warning in output.warnings if warning["kind"] not in held]


def _failed_files(document: dict[str, Any]) -> list[Remark]:
    failed, named = document["images"]["failed"], document["problems"][:_NAMED_PROBLEMS]
    lines = [f"could not use {failed:,} file{'' if failed == 1 else 's'}"]
    lines += [f"  {problem['path']!r}: {problem['message']}" for problem in named]
    if failed > len(named):
        lines.append("  and more; see .document['problems']")
    return [{"kind": "failed", "message": "\n".join(lines)}] if failed else []
