"""The wheel's `pixstat` command."""

import os
import signal
import subprocess
import sys

from . import _parquet
from ._errors import PixstatError
from ._process import find_binary


def _flags_with_values() -> set[str]:
    """Those of a scan, from the program's table of commands."""
    rows = (line.split("\t") for line in subprocess.check_output([find_binary(), "--describe"], text=True).splitlines())
    valued = [(name, letter) for command, name, letter, value, *_ in rows if command == "scan" and value]
    return {f"--{name}" for name, _ in valued} | {f"-{letter}" for _, letter in valued if letter}


def _parquet_arguments(arguments: list[str]) -> tuple[list[str], list[str], str | None] | None:
    """For a scan of Parquet files that only pyarrow can read here: the files, the other arguments and the column."""
    if not _parquet.can_stand_in() or not any(map(_parquet.is_parquet, arguments)):
        return None
    takes_value = _flags_with_values()
    sources, others, column = [], [], None
    words = iter(arguments[1:] if arguments[0] == "scan" else arguments)
    for word in words:
        if word.partition("=")[0] == "--key":
            column = word.partition("=")[2] or next(words, "")
        elif word.startswith("-"):
            others += [word, next(words, "")] if word in takes_value else [word]
        else:
            sources.append(word)
    is_local = not any(word.startswith("--server") for word in others)
    return (sources, others, column) if is_local and sources and all(map(_parquet.is_parquet, sources)) else None


def _options_in(words: list[str]) -> dict[str, str]:
    """A switch has the next word for its value."""
    flags = ((word[2:].partition("="), after) for word, after in zip(words, [*words[1:], "true"]) if word[:2] == "--")
    return {name.replace("-", "_"): value or after for (name, _, value), after in flags}


def _scan_parquet(sources: list[str], others: list[str], column: str | None) -> int:
    options = _options_in(others)
    stream, color = _parquet.as_tar(sources, column, [], options, "quiet" in options)
    if color and "color" not in options:
        others = [*others, f"--color={color}"]
    with subprocess.Popen([find_binary(), "scan", *others, "-"], stdin=subprocess.PIPE) as process:
        assert process.stdin
        try:
            process.stdin.writelines(stream)
        except BrokenPipeError:
            pass  # It has said why.
        except BaseException:
            process.kill()  # It must not take a part for the whole.
            raise
    return process.returncode


def main() -> None:
    try:
        if parquet := _parquet_arguments(sys.argv[1:]):
            sys.exit(_scan_parquet(*parquet))
        # Python ignores this signal, and the program would inherit that.
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        os.execv(find_binary(), ["pixstat", *sys.argv[1:]])
    except PixstatError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
