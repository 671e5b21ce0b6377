"""The package's exceptions and warnings. The messages come from the program or the server."""

import inspect
import re
import warnings
from collections.abc import Iterable


class PixstatError(Exception):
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


class PixstatWarning(UserWarning):
    """There is a result, but something about it deserves a look."""


class DataError(ScanError, ValueError):
    """An array or another item in memory cannot be counted."""


def error_of_core(is_usage: bool, message: str) -> PixstatError:
    """For the extension module, whose messages are worded for the command line."""
    message = re.sub(r"--axes\b(?: ([NTZCHW]+)\b)?", lambda found: f'axes="{found[1] or "..."}"', message)
    return UsageError(message) if is_usage else DataError(message)


def warn(messages: Iterable[str]) -> None:
    """Issues each warning once, at the line that called into the package."""
    level, frame = 1, inspect.currentframe()
    while frame is not None and frame.f_globals.get("__name__", "").startswith(f"{__package__}."):
        level, frame = level + 1, frame.f_back
    for message in dict.fromkeys(messages):
        warnings.warn(message, PixstatWarning, stacklevel=level)
