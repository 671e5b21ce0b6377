"""The program under test: where it is, and the one way in which every suite runs it."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

PROJECT = Path(__file__).parents[2]
BINARY = Path(os.environ.get("PIXSTAT_BINARY", PROJECT / "build/pixstat")).absolute()
SANITIZED = bool(os.environ.get("PIXSTAT_SANITIZED"))
# Only a test that fails waits this many seconds.
PATIENCE = 180 if SANITIZED else 120
# The user's token is not for the tests' servers.
WITHHELD_VARIABLES = {"PIXSTAT_TOKEN", "PIXSTAT_READ_TOKEN"}


def flags_of(options: dict[str, Any]) -> list[str]:
    flags = []
    for name, values in options.items():
        for value in values if isinstance(values, list) else [values]:
            flags += ["--" + name.replace("_", "-")] + ([] if value is True else [str(value)])
    return flags


class Program:
    """Runs `binary` in `folder`, or else in the current one. Each suite's subclass adds the checks of that suite."""

    binary = BINARY

    def __init__(self, folder: Path | None = None, binary: Path = BINARY) -> None:
        self.folder, self.binary = folder, binary

    def spawn(self, *arguments: object, prefix: Sequence[str] = (), token: str | None = None,
              **popen: Any) -> subprocess.Popen:
        """`prefix` is a command that starts the program, such as `env`."""
        environment = {name: value for name, value in os.environ.items() if name not in WITHHELD_VARIABLES}
        environment |= {"PIXSTAT_TOKEN": token} if token else {}
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [*prefix, self.binary, *map(str, arguments)]
        return subprocess.Popen(command, **{"cwd": self.folder, "env": environment} | streams | popen)

    def complete(self, *arguments: object, stdin: bytes | IO = b"", **settings: Any) -> subprocess.CompletedProcess:
        """Runs it to its end. Bytes reach its standard input through a pipe."""
        piped = stdin if isinstance(stdin, bytes) else None
        with self.spawn(*arguments, stdin=stdin if piped is None else subprocess.PIPE, **settings) as process:
            try:
                output, errors = process.communicate(piped, PATIENCE)
            finally:
                process.kill()
        return subprocess.CompletedProcess(arguments, process.returncode, output, errors)

    def command(self, *arguments: object, code: int = 0, **settings: Any) -> tuple[str, str]:
        """Holds it to an exit code, and returns standard output and standard error."""
        result = self.complete(*arguments, **settings)
        output, errors = (stream.decode(errors="replace") for stream in (result.stdout, result.stderr))
        assert result.returncode == code, errors + output
        return output, errors
