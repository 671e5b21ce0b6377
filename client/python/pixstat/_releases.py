"""Keeping the numbers with a model. Each function takes the options of its command, with `_` for `-`."""

import contextlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from . import _commands
from ._documents import Statistics, as_file, operand
from ._errors import warn
from ._options import Source, normalized
from ._process import run


@dataclass(frozen=True)
class Finding:
    kind: str
    message: str
    allowed: bool
    file: str | None = None
    line: int | None = None


@dataclass(frozen=True)
class Verdict:
    """It is true if the release is right."""

    ok: bool
    findings: list[Finding]

    def __bool__(self) -> bool:
        return self.ok


def _answer(command: str, options: dict[str, object], *arguments: str) -> str:
    output = run([command, *_commands.flags(command, normalized(options)), *arguments], may_say_no=True)
    warn(output.warnings)
    return output.body.decode(errors="replace")


def attach(statistics: Statistics | None = None, release: Source | None = None, **options: object) -> str:
    """Writes the numbers into a model's file or folder, and says what changed. `force` replaces existing ones.

        pixstat.attach(result, "my-model", card=True)
        pixstat.attach("my-model", preset="imagenet")    # or mean= and std=
    """
    with contextlib.ExitStack() as files:
        operands = [files.enter_context(as_file(each)) for each in (statistics, release) if each is not None]
        answer = _answer("attach", options, *operands)
    return answer


def inspect(release: Source) -> dict[str, Any]:
    """What a release states, as `pixstat inspect --json` gives it."""
    return dict(json.loads(_answer("inspect", {}, "--json", operand(release))))


def verify(release: Source, against: Statistics, *, allow: str | Iterable[str] = (), **options: object) -> Verdict:
    """Whether a release's loader normalizes this data. `against` may also be the dataset's own path."""
    allowed = [f"--allow={kind}" for kind in ([allow] if isinstance(allow, str) else allow)]
    with as_file(against) as document:
        answer = json.loads(_answer("verify", options, "--json", *allowed, f"--against={document}", operand(release)))
    keys = ("kind", "message", "allowed", "file", "line")
    findings = [Finding(*map(each.get, keys)) for each in answer["findings"]]
    return Verdict(answer["ok"], findings)


def bake(statistics: Statistics, model: Source, output: Source, **options: object) -> str:
    """Writes an ONNX model whose first layer normalizes, and says what its input now takes."""
    with as_file(statistics) as document:
        return _answer("bake", options, f"--output={operand(output)}", document, operand(model))
