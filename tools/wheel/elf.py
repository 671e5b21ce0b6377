"""Reads and edits programs and shared libraries, for the wheel."""

import re
import struct
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from elftools.elf.elffile import ELFFile

WEAK, GNU_UNIQUE = 2, 10
_SYMBOL, _INFO_OFFSET = struct.Struct("<IBBHQQ"), 4


class Symbol(NamedTuple):
    name: bytes
    binding: int
    is_defined: bool
    info_position: int


def symbols(file: Path) -> Iterator[Symbol]:
    """The dynamic ones. pyelftools would take minutes to parse those of all libraries."""
    with file.open("rb") as stream:
        elf = ELFFile(stream)
        table, names = elf.get_section_by_name(".dynsym"), elf.get_section_by_name(".dynstr").data()
        for index, (name, info, _, section, _, _) in enumerate(_SYMBOL.iter_unpack(table.data())):
            position = table["sh_offset"] + index * _SYMBOL.size + _INFO_OFFSET
            yield Symbol(names[name:names.index(0, name)], info >> 4, section != 0, position)


def weaken(file: Path, is_chosen: Callable[[Symbol], bool]) -> None:
    content = bytearray(file.read_bytes())
    for symbol in filter(is_chosen, symbols(file)):
        content[symbol.info_position] = WEAK << 4 | content[symbol.info_position] & 15
    file.write_bytes(content)


def needed(file: Path) -> list[str]:
    return subprocess.check_output(["patchelf", "--print-needed", file], text=True).split()


def patch(file: Path, *options: str) -> None:
    if options:
        subprocess.run(["patchelf", *options, file], check=True)


def glibc_minor_version(file: Path) -> int:
    """The newest that it asks for."""
    return max(map(int, re.findall(rb"\0GLIBC_2\.(\d+)", file.read_bytes())), default=0)
