"""Finds the program, gives it a JSON request, and reads its events."""

import base64
import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import IO, Any

from ._errors import BinaryNotFoundError, Remark, ScanError, error_of
from ._options import Options
from ._progress import ProgressLine

_EXIT_FAILURE, _EXIT_USAGE, _EXIT_INTERRUPTED = 1, 2, 130
_POLL_SECONDS = 0.1


@dataclass
class Output:
    """`value` is what the command's JSON holds, or its text, or bytes."""

    value: Any = None
    warnings: list[Remark] = field(default_factory=list)
    errors: list[Remark] = field(default_factory=list)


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
        "set PIXSTAT_BINARY to its path, or on Linux run this in its source folder: pip install ."
    )


def run(
    command: str,
    operands: Sequence[str],
    options: Options,
    feed: Iterable[bytes] = (),
    should_stop: Callable[[], bool] | None = None,
    progress: bool | None = False,
    may_say_no: bool = False,
    token: str | None = None,
) -> Output:
    """`feed` is what the operand "-" reads. However this call or this process ends, the program ends too.

    With `may_say_no`, exit code 1 is no error if there is a result. `token` replaces the environment's tokens.
    """
    # Files, unlike pipes, cannot fill up while we write to the program.
    file = tempfile.TemporaryFile
    with file() as request, file() as events, file() as errors, ProgressLine(progress) as line:
        fields = {"command": command, "operands": operands, "options": options, "progress": line.is_on}
        request.write(json.dumps(_encoded(fields)).encode())
        request.flush()
        reader = _EventReader(events, line)

        def poll() -> bool:
            reader.read()
            return should_stop is not None and should_stop()

        with _started(request, events, errors, token) as process, _tied_to_this_process(process.pid):
            _write(process, feed)
            code = _wait(process, poll if should_stop or line.is_on else None)
        reader.read()
        output = reader.output
        if code == 0 or (may_say_no and code == _EXIT_FAILURE and output.value is not None):
            return output
        if output.errors and code in (_EXIT_FAILURE, _EXIT_USAGE):
            raise error_of(output.errors[-1])
        errors.seek(0)
        raise _sudden_end(code, errors.read().decode(errors="replace"))


def _encoded(value: Any) -> Any:
    """A name that is not UTF-8 travels as base64."""
    if isinstance(value, dict):
        return {name: _encoded(each) for name, each in value.items()}
    if isinstance(value, (list, tuple)):
        return list(map(_encoded, value))
    if isinstance(value, str) and os.fsencode(value) != value.encode(errors="replace"):
        return {"base64": base64.b64encode(os.fsencode(value)).decode()}
    return value


class _EventReader:
    def __init__(self, file: IO[bytes], progress: ProgressLine) -> None:
        self.output = Output()
        self._descriptor, self._offset, self._progress = file.fileno(), 0, progress

    def read(self) -> None:
        """The lines that are complete by now. It leaves the file's position to the program."""
        size = os.fstat(self._descriptor).st_size
        for line in os.pread(self._descriptor, size - self._offset, self._offset).split(b"\n")[:-1]:
            self._offset += len(line) + 1
            self._take(json.loads(line))

    def _take(self, event: dict[str, Any]) -> None:
        match event:
            case {"event": "progress", "message": message}:
                self._progress.show(message)
            case {"event": "warning"}:
                self.output.warnings.append(event)
            case {"event": "error"}:
                self.output.errors.append(event)
            case {"event": "result", "text": {"base64": encoded}}:
                self.output.value = base64.b64decode(encoded)
            case {"event": "result", "text": value} | {"event": "result", "json": value}:
                self.output.value = value


@contextlib.contextmanager
def _started(
    request: IO[bytes], events: IO[bytes], errors: IO[bytes], token: str | None
) -> Iterator["subprocess.Popen[bytes]"]:
    environment = None if token is None else os.environ | {"PIXSTAT_TOKEN": token, "PIXSTAT_READ_TOKEN": ""}
    command = [find_binary(), "--request", f"/dev/fd/{request.fileno()}"]
    try:
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=events, stderr=errors, pass_fds=[request.fileno()], env=environment
        )
    except OSError as error:
        raise BinaryNotFoundError(f"cannot start {command[0]}: {error.strerror}") from error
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


def _sudden_end(code: int, stderr_text: str) -> Exception:
    if code < 0 or code == _EXIT_INTERRUPTED:
        cause = signal.strsignal(-code if code < 0 else signal.SIGINT)
        return Killed(f"pixstat was ended by a signal: {cause}\n{stderr_text}".strip())
    return ScanError(f"pixstat ended with exit code {code}\n{stderr_text}".strip())
