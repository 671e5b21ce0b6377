"""The package's exceptions and warnings. The messages come from the program or the server."""

import inspect
import json
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

# More sources than this are shown as "...".
_MAX_SHOWN_SOURCES = 8
# The parts of an address that may be secret.
_USER = re.compile(r"://[^/\s]*@")
_QUERY = re.compile(r"(://[^?]*\?)\S*[^\s'\",)\]]")

Remark = Mapping[str, Any]
"""A warning or an error as the program gives it, with `kind`, `message` and perhaps `advice`."""


@dataclass(frozen=True)
class Advice:
    """One way to resolve an error or a warning: the same scan with these options. A list adds to the scan's own."""

    options: dict[str, Any]
    note: str


@dataclass(frozen=True)
class Call:
    """What the user called. As a context, it lets the errors that pass show their advice as such a call."""

    function: str = "pixstat.scan"
    sources: Sequence[str] | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    first_argument: str = ""

    def text(self, advice: Advice) -> str:
        options = dict(self.options)
        for name, value in advice.options.items():
            own = options.get(name, [])
            options[name] = (own if isinstance(own, list) else [own]) + value if isinstance(value, list) else value
        if self.sources is None or len(self.sources) > _MAX_SHOWN_SOURCES:
            arguments = ["..."]
        else:
            arguments = [repr(self.sources)] if len(self.sources) > 1 else list(map(repr, self.sources))
        arguments += [f"{name}={value!r}" for name, value in options.items() if value is not None]
        call = f"{self.function}({', '.join(filter(None, [self.first_argument, *arguments]))})"
        call = _QUERY.sub(r"\1...", _USER.sub("://...@", call))
        return f"{call}  # {repr(advice.note)[1:-1]}" if advice.note else call

    def __enter__(self) -> "Call":
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if isinstance(error, PixstatError):
            error._call = self


class _Advising(Exception):
    """Its text is the message, and a line with a call for each piece of `advice`."""

    kind = ""
    advice: Sequence[Advice] = ()
    _call = Call()

    def _take(self, remark: Remark) -> None:
        self.kind = remark.get("kind", "")
        self.advice = [Advice(each["options"], each["note"]) for each in remark.get("advice", [])]

    def __str__(self) -> str:
        return "\n  ".join([super().__str__(), *map(self._call.text, self.advice)])


class PixstatError(_Advising):
    """The base of all the package's errors."""


class UsageError(PixstatError, ValueError):
    """A wrong option or value: exit code 2, or status 400."""


class ScanError(PixstatError):
    """The data gives no result: exit code 1, or status 422."""


class BinaryNotFoundError(PixstatError):
    """The pixstat program is not installed, or cannot be started."""


class ServerError(PixstatError):
    """Any other refusal by a server. `status` is None if there was no answer."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class PixstatWarning(_Advising, UserWarning):
    """There is a result, but something about it deserves a look."""


class DataError(ScanError, ValueError):
    """An array or another item in memory cannot be counted."""


def error_of(remark: Remark, failure: type[PixstatError] = ScanError) -> PixstatError:
    error = UsageError(remark["message"]) if remark["kind"] == "usage" else failure(remark["message"])
    error._take(remark)
    return error


def error_of_core(remark: str) -> PixstatError:
    """For the extension module."""
    return error_of(json.loads(remark), DataError)


def warn(remarks: Iterable[Remark], call: Call = Call()) -> None:
    """Issues each warning once, at the line that called into the package."""
    level, frame = 1, inspect.currentframe()
    while frame is not None and frame.f_globals.get("__name__", "").startswith(f"{__package__}."):
        level, frame = level + 1, frame.f_back
    for message, remark in {each["message"]: each for each in remarks}.items():
        warning = PixstatWarning(message)
        warning._take(remark)
        warning._call = call
        warnings.warn(warning, stacklevel=level)
