"""Puts the libraries that programs load into one folder, under names that no other library has.

auditwheel does the same, but it leaves the C++ runtime to the system, whose copy is too old where glibc is 2.28, and it
takes every library that is linked, which here makes 125 MB.
"""

import functools
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import elf

GLIBC_MINOR_VERSION = 28
_GLIBC = re.compile(r"(ld-linux.*|lib(c|m|mvec|dl|rt|pthread|resolv|util))\.so\.\d")
# conda-forge's builds link these for features that pixstat never calls.
_UNUSED = re.compile(
    r"lib(lapack|cblas"  # OpenCV's linear algebra.
    r"|SvtAv1Enc|rav1e"  # Encoders.
    r"|rsvg-2|cairo|gobject-2\.0|glib-2\.0"  # FFmpeg's decoder of SVG.
    r"|glslang.*|SPIRV.*"  # FFmpeg's scaler for GPUs.
    r"|icudata"  # Locales and rare encodings, for SQLite and libxml2. ICU reports them as missing.
    r")\.so.*"
)

Package = dict[str, Any]
Prefixes = tuple[Path, ...]


@functools.cache
def packages_in(prefix: Path) -> list[Package]:
    return [json.loads(file.read_text()) for file in sorted(prefix.glob("conda-meta/*.json"))]


def _find(name: str, prefixes: Prefixes) -> tuple[Package, Path]:
    """The library as it was downloaded. The installed copy may name its prefix as the place for settings and plugins,
    and on another machine, anyone might create that folder."""
    for prefix in prefixes:
        file = os.path.relpath((prefix / "lib" / Path(name).name).resolve(), prefix.resolve())
        for package in packages_in(prefix):
            if file in package["files"]:
                return package, Path(package["link"]["source"], file)
    sys.exit(f"no conda package has {name}")


class Bundle:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.packages: dict[str, Package] = {}
        self._names: dict[tuple[str, Prefixes], str] = {}
        folder.mkdir()

    def serve(self, program: Path, prefixes: Prefixes) -> None:
        """Has `program` load its libraries from the bundle, which takes each from the first prefix that has it."""
        subprocess.run(["strip", "--strip-unneeded", program], check=True)
        if elf.glibc_minor_version(program) > GLIBC_MINOR_VERSION:
            sys.exit(f"{program.name} needs a glibc that is newer than 2.{GLIBC_MINOR_VERSION}")
        libraries = [name for name in elf.needed(program) if not _GLIBC.fullmatch(name)]
        unused = [name for name in libraries if _UNUSED.fullmatch(name)]
        gone = {each.name for name in unused for each in elf.symbols(_find(name, prefixes)[1]) if each.is_defined}
        # A weak symbol may be missing. The loader shares a GNU_UNIQUE one with all of a process, so two C++ runtimes,
        # ours and PyTorch's, would share the indexes of their locales' parts but not the parts, and one would crash.
        elf.weaken(program, lambda each: each.binding == elf.GNU_UNIQUE if each.is_defined else each.name in gone)
        elf.patch(program, *(word for name in unused for word in ("--remove-needed", name)))
        renamed = {name: self._add(name, prefixes) for name in libraries if name not in unused}
        elf.patch(program, *(word for names in renamed.items() for word in ("--replace-needed", *names)))
        # Unlike RUNPATH, RPATH comes before LD_LIBRARY_PATH.
        elf.patch(program, "--force-rpath", "--set-rpath", f"$ORIGIN/{os.path.relpath(self.folder, program.parent)}")

    def add_for_dlopen(self, name: str, prefixes: Prefixes) -> None:
        shutil.copy(self.folder / self._add(name, prefixes), self.folder / name)

    def _add(self, name: str, prefixes: Prefixes) -> str:
        """Its new name, which is the same for equal libraries of several prefixes."""
        if (name, prefixes) not in self._names:
            package, original = _find(name, prefixes)
            self.packages[package["fn"]] = package
            library = Path(shutil.copyfile(original, self.folder / original.name))
            self.serve(library, prefixes)
            new_name = library.name.replace(".so", f"-{hashlib.sha256(library.read_bytes()).hexdigest()[:8]}.so", 1)
            elf.patch(library, "--set-soname", new_name)
            library.replace(self.folder / new_name)
            self._names[name, prefixes] = new_name
        return self._names[name, prefixes]
