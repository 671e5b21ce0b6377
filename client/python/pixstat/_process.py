"""Finds and runs the pixstat program."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import IO, NamedTuple

from ._errors import BinaryNotFoundError, ScanError, UsageError
from ._progress import ProgressLine

_EXIT_FAILURE, _EXIT_USAGE, _EXIT_INTERRUPTED = 1, 2, 130
_POLL_SECONDS = 0.1
# What the program writes before each state of its progress line, and after the last.
_CLEAR_LINE = b"\r\x1b[K"


class Output(NamedTuple):
    body: bytes
    warnings: list[str]


class Killed(ScanError):
    """A signal ended the program."""


def find_binary() -> str:
    named = os.environ.get("PIXSTAT_BINARY")
    # The wheel has it inside the package, and conda beside Python.
    own = [os.path.join(folder, "bin", "pixstat") for folder in (os.path.dirname(__file__), sys.prefix)]
    is_conda = os.path.isdir(os.path.join(sys.prefix, "lib", "pixstat"))
    for name in [named] if named else [*own[: 2 if is_conda else 1], "pixstat"]:
        if found := shutil.which(name):
            return os.path.abspath(found)
    if named:
        raise BinaryNotFoundError(f"PIXSTAT_BINARY is {named}, which is not an executable program")
    raise BinaryNotFoundError(
        "the pixstat program is not on PATH, and this package does not contain it; "
        "install pixstat's wheel, or build it with ./run build and set PIXSTAT_BINARY to build/pixstat"
    )


def run(
    arguments: Sequence[str],
    feed: Iterable[bytes] = (),
    should_stop: Callable[[], bool] | None = None,
    progress: bool | None = False,
    may_say_no: bool = False,
) -> Output:
    """`feed` is its standard input. However this call or this process ends, the program ends too.

    With `may_say_no`, exit code 1 is no error if there is an answer.
    """
    # Files, unlike pipes, cannot fill up while we write to the program.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors, ProgressLine(progress) as line:

        def poll() -> bool:
            size = os.fstat(errors.fileno()).st_size
            _, found, state = os.pread(errors.fileno(), 200, max(size - 200, 0)).rpartition(_CLEAR_LINE)
            line.show(state.decode(errors="replace") if found and b"\n" not in state else "")
            return should_stop is not None and should_stop()

        with _started(arguments, output, errors, line.is_on) as process, _tied_to_this_process(process.pid):
            _write(process, feed)
            code = _wait(process, poll if should_stop or line.is_on else None)
        output.seek(0)
        errors.seek(0)
        body = output.read()
        remarks = re.sub(rb"\r\x1b\[K(?:[^\r\n]*(?=\r))?", b"", errors.read()).decode(errors="replace")
        if code != 0 and not (may_say_no and code == _EXIT_FAILURE and body):
            raise _error(code, remarks)
        lines = remarks.split("\n")
        return Output(body, [line.removeprefix("warning: ") for line in lines if line.startswith("warning: ")])


@contextlib.contextmanager
def _started(
    arguments: Sequence[str], output: IO[bytes], errors: IO[bytes], shows_progress: bool
) -> Iterator["subprocess.Popen[bytes]"]:
    binary = find_binary()
    environment = os.environ | {"PIXSTAT_PROGRESS": "1"} if shows_progress else None
    try:
        process = subprocess.Popen(
            [binary, *arguments], stdin=subprocess.PIPE, stdout=output, stderr=errors, env=environment
        )
    except OSError as error:
        raise BinaryNotFoundError(f"cannot start {binary}: {error.strerror}") from error
    try:
        yield process
    finally:
        # Kill it before closing its input, so that it never treats a partial stream as complete.
        process.kill()
        process.wait()
        _write(process, ())


@contextlib.contextmanager
def _tied_to_this_process(pid: int) -> Iterator[None]:
    """A shell kills `pid` if its pipe from us closes without a line, as after SIGKILL.

    PR_SET_PDEATHSIG would need preexec_fn, which can deadlock in a process with threads.
    """
    command = ["/bin/sh", "-c", 'read -r line || kill -KILL "$0"', str(pid)]
    guard = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        yield
    finally:
        guard.communicate(b"\n")


def _write(process: "subprocess.Popen[bytes]", feed: Iterable[bytes]) -> None:
    """Ends its input. If it has stopped reading, its exit code says why."""
    assert process.stdin
    for piece in feed:
        try:
            process.stdin.write(piece)
        except BrokenPipeError:
            break
    with contextlib.suppress(BrokenPipeError):
        process.stdin.close()


def _wait(process: "subprocess.Popen[bytes]", should_stop: Callable[[], bool] | None) -> int:
    if should_stop is None:
        return process.wait()
    while not should_stop():
        with contextlib.suppress(subprocess.TimeoutExpired):
            return process.wait(_POLL_SECONDS)
    raise ScanError("the scan was cancelled")


def _error(code: int, stderr_text: str) -> Exception:
    if code < 0 or code == _EXIT_INTERRUPTED:
        cause = signal.strsignal(-code if code < 0 else signal.SIGINT)
        return Killed(f"pixstat was ended by a signal: {cause}\n{stderr_text}".strip())
    _, found, message = f"\n{stderr_text}".partition("\nerror: ")
    if not found or code not in (_EXIT_FAILURE, _EXIT_USAGE):
        return ScanError(f"pixstat ended with exit code {code}\n{stderr_text}".strip())
    message = re.sub(r"\nSee pixstat( \w+)? --help\.$", "", message.rstrip())
    return UsageError(message) if code == _EXIT_USAGE else ScanError(message)
