"""The program's commands, as functions."""

import functools
import os
import re
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from ._errors import UsageError
from ._options import Options
from ._process import Output, find_binary, run

# Linux allows 128 KiB of arguments at the least.
_MAX_ARGUMENT_CHARACTERS = 30_000


def scan(
    sources: Sequence[str],
    options: Options,
    should_stop: Callable[[], bool] | None = None,
    progress: bool | None = False,
) -> Output:
    command = ["scan", "--json", *flags("scan", options)]
    if sum(map(len, sources)) + 8 * len(sources) <= _MAX_ARGUMENT_CHARACTERS:
        return run([*command, "--", *_operands(sources)], (), should_stop, progress)
    with tempfile.NamedTemporaryFile(prefix="pixstat-") as names:
        names.write(b"".join(os.fsencode(name) + b"\0" for name in _operands(sources)))
        names.flush()
        return run([*command, f"--sources-from={names.name}"], (), should_stop, progress)


def ls(sources: Sequence[str], options: Options) -> Output:
    return run(["ls", "--json", *flags("ls", options), "--", *_operands(sources)])


def scan_stream(stream: Iterable[bytes], options: Options) -> Output:
    return run(["scan", "--json", *flags("scan", options), "--", "-"], stream)


def merge(documents: Sequence[bytes], options: Options) -> Output:
    with tempfile.TemporaryDirectory(prefix="pixstat-") as folder:
        files = [Path(folder, f"part-{number}.json") for number in range(len(documents))]
        for file, document in zip(files, documents):
            file.write_bytes(document)
        return run(["merge", "--json", "--quiet", *flags("merge", options), "--", *map(str, files)])


def export(document: bytes, target: str, group: str | None = None) -> Output:
    return run(["export", f"--to={target}", *([] if group is None else [f"--group={group}"]), "-"], [document])


def _operands(sources: Sequence[str]) -> list[str]:
    return ["./-" if source == "-" else source for source in sources]


def flags(command: str, options: Options) -> list[str]:
    words = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if not isinstance(value, bool):
            words += [f"{flag}={item}" for item in ([value] if isinstance(value, str) else value)]
        elif flag_values(find_binary(), command).get(flag):
            raise UsageError(f"{name} takes a value, not {value}; leave it out, or give None")
        elif value or flag not in flag_values(find_binary(), command):  # The program refuses an unknown one.
            words.append(flag)
    return words


@functools.cache
def flag_values(binary: str, command: str) -> dict[str, str]:
    """What each flag of that program's command takes, such as DIR; empty for a switch."""
    return dict(re.findall(r"^  (?:-\w, )?(--[a-z-]+) (\S*)", run([command, "--help"]).body.decode(), re.MULTILINE))
