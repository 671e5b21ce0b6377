"""The program's commands, as functions."""

import functools
import re
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from ._options import Options
from ._process import Output, find_binary, run


def scan(sources: Sequence[str], options: Options, should_stop: Callable[[], bool] | None = None) -> Output:
    names = ["./-" if source == "-" else source for source in sources]
    return run(["scan", "--json", *_flags(options), "--", *names], should_stop=should_stop)


def scan_stream(stream: Iterable[bytes], options: Options) -> Output:
    return run(["scan", "--json", *_flags(options), "--", "-"], stream)


def merge(documents: Sequence[bytes], partial: bool) -> Output:
    with tempfile.TemporaryDirectory(prefix="pixstat-") as folder:
        files = [Path(folder, f"part-{number}.json") for number in range(len(documents))]
        for file, document in zip(files, documents):
            file.write_bytes(document)
        return run(["merge", "--json", "--quiet", *(["--partial"] if partial else []), "--", *map(str, files)])


def export(document: bytes, target: str) -> Output:
    return run(["export", f"--to={target}", "-"], [document])


def _flags(options: Options) -> list[str]:
    flags = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if not isinstance(value, bool):
            flags += [f"{flag}={item}" for item in ([value] if isinstance(value, str) else value)]
        elif flag not in _switches(find_binary()):
            flags.append(f"{flag}={value}")  # For the program to refuse. Bare, it would swallow the next argument.
        elif value:
            flags.append(flag)
    return flags


@functools.cache
def _switches(binary: str) -> frozenset[str]:
    """The flags of that program that take no value."""
    return frozenset(re.findall(r"^  (?:-\w, )?(--[a-z-]+)  ", run(["scan", "--help"]).body.decode(), re.MULTILINE))
