"""What every scan returns."""

import functools
import html
import json
import math
import re
from collections.abc import Callable, Iterable
from typing import Any, Literal, overload

from . import _commands
from ._errors import BinaryNotFoundError, UsageError, warn
from ._process import Output, run
from ._series import Series, series_of

_NAMED_PROBLEMS = 5


class Result:
    """The statistics of a dataset. `Result(json.load(file))` loads a saved document."""

    def __init__(self, document: dict[str, Any], _exporter: Callable[[str], Output] | None = None) -> None:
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
        if self._exporter and group is None:
            output = self._exporter(target)
        else:
            output = _commands.export(json.dumps(self.document).encode(), target, group)
        warn(output.warnings)
        return output.body if target == "batchnorm" else output.body.decode()

    def to_torchvision(self, group: str | None = None) -> Any:
        """A `torchvision.transforms.Normalize` with the numbers of `export("torchvision")`."""
        from torchvision.transforms import Normalize

        # Parse the text, never execute it: it may come from a server.
        mean, std = map(json.loads, re.findall(r"(?:mean|std)=(\[.*?\])", self.export("torchvision", group)))
        return Normalize(mean=mean, std=std)

    def __reduce__(self) -> tuple[type["Result"], tuple[dict[str, Any]]]:
        return Result, (self.document,)  # Without the exporter, which may hold a server's token.

    def __repr__(self) -> str:
        return f"<pixstat.Result of {self.document['images']['used']:,} images: mean={self.mean}, std={self.std}>"

    def __str__(self) -> str:
        """The table that the program prints."""
        return (self._report("--table") or repr(self)).rstrip("\n")

    def _repr_html_(self) -> str | None:
        """The report, in a frame from which its scripts cannot reach the notebook."""
        page = self._report("--output=-")
        style = "width: 100%; height: 40rem; border: 0"
        return page and f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(page)}"></iframe>'

    def _report(self, flag: str) -> str | None:
        try:
            return run(["report", flag, "-"], [json.dumps(self.document).encode()]).body.decode()
        except (BinaryNotFoundError, UsageError):  # A server's client may have no program, or an older one.
            return None


def result_of(output: Output, quiet: bool, exporter: Callable[[str], Output] | None = None) -> Result:
    """Issues the document's warnings and the output's other warnings."""
    document = json.loads(output.body)
    if not quiet:
        warn([*_left_out(document), *map(_with_advice, document["warnings"])])
        warn(extra_warnings(document, output.warnings))
    return Result(document, exporter)


def extra_warnings(document: dict[str, Any], warnings: Iterable[str]) -> list[str]:
    """The warnings that are not in the document: those about the cache and the network."""
    held = {warning["message"] for warning in document["warnings"]}
    return [warning for warning in warnings if warning not in held and not warning.startswith("left out ")]


def _with_advice(warning: dict[str, Any]) -> str:
    arguments = ", ".join(f"{name}={value!r}" for name, value in warning.get("options", {}).items())
    return f"{warning['message']}; scan with {arguments}" if arguments else str(warning["message"])


def _left_out(document: dict[str, Any]) -> list[str]:
    failed, named = document["images"]["failed"], document["problems"][:_NAMED_PROBLEMS]
    lines = [f"left out {failed:,} image{'' if failed == 1 else 's'}"]
    lines += [f"  {problem['path']!r}: {problem['message']}" for problem in named]
    if failed > len(named):
        lines.append("  and more; see .document['problems']")
    return ["\n".join(lines)] if failed else []


def _numbers(values: Iterable[float | None]) -> list[float]:
    return [math.nan if value is None else float(value) for value in values]
