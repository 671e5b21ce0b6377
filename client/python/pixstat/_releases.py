"""Keeping the numbers with a model. Each function takes the options of its command, with `_` for `-`."""

import contextlib
from dataclasses import dataclass
from typing import Any

from ._client import Client
from ._errors import warn
from ._options import Source, file_name, normalized
from ._process import run
from ._result import Statistics, as_file, text_of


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


def _answer(command: str, operands: list[str], options: dict[str, object], token: str | None = None) -> Any:
    output = run(command, operands, normalized(options), may_say_no=True, token=token)
    warn(output.warnings)
    return output.value


def attach(statistics: Statistics | None = None, release: Source | None = None, **options: object) -> str:
    """Writes the numbers into a model's file or folder, and says what changed. `force` replaces existing ones.

        pixstat.attach(result, "my-model", card=True)
        pixstat.attach("my-model", preset="imagenet")    # or mean= and std=
    """
    with contextlib.ExitStack() as files:
        operands = [files.enter_context(as_file(each)) for each in (statistics, release) if each is not None]
        answer = _answer("attach", operands, options)
    return text_of(answer)


def inspect(release: Source, server: Client | str | None = None) -> dict[str, Any]:
    """What a release states, as `pixstat inspect --json` gives it.

    With a client or a server's URL, `datasets` has the saved results of the data that it was measured on.
    """
    if not isinstance(server, Client):
        return dict(_answer("inspect", [file_name(release)], {"server": server}))
    return dict(_answer("inspect", [file_name(release)], {"server": server.url}, server._server.token))


def verify(release: Source, against: Statistics, **options: object) -> Verdict:
    """Whether a release's loader normalizes this data. `against` may also be the dataset's own path."""
    with as_file(against) as document:
        answer = _answer("verify", [file_name(release)], options | {"against": document})
    keys = ("kind", "message", "allowed", "file", "line")
    findings = [Finding(*map(each.get, keys)) for each in answer["findings"]]
    return Verdict(answer["ok"], findings)


def bake(statistics: Statistics, model: Source, output: Source, **options: object) -> str:
    """Writes an ONNX model whose first layer normalizes, and says what its input now takes."""
    with as_file(statistics) as document:
        return text_of(_answer("bake", [document, file_name(model)], options | {"output": file_name(output)}))
