"""build_wheel.py LIBRARIES FOLDER: builds the wheel with scikit-build-core, has auditwheel put the libraries of the
conda prefix LIBRARIES inside, and adds their licences. It runs in the project's folder, and prints the wheel's path."""

import json
import os
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

import scikit_build_core.build
from auditwheel import main as auditwheel
from auditwheel import policy
from elftools.elf.elffile import ELFFile

MAX_BYTES = 100_000_000
RUNTIME_LIBRARIES, RUNTIME_SYMBOLS = ["libstdc++.so.6", "libgcc_s.so.1"], ["GLIBCXX", "CXXABI", "GCC"]
WEAK, GNU_UNIQUE = 2, 10
COMPILED_IN = ["libboost-headers", "libhwy", "nlohmann_json", "sqlitecpp", "nanobind"]
# Its recipe names both licences between which a user may choose.
CHOSEN_LICENCES = {"nettle": "LGPL-3.0-or-later"}


def repair(wheel: Path, folder: Path) -> None:
    """auditwheel expects the C++ runtime from the system, but one with glibc 2.28 has too old a one. So it goes in
    too."""
    policies = json.loads(policy._POLICY_JSON_MAP[policy.Libc.GLIBC].read_text())
    for each in policies:
        each["lib_whitelist"] = [name for name in each["lib_whitelist"] if name not in RUNTIME_LIBRARIES]
        for versions in each["symbol_versions"].values():
            for family in RUNTIME_SYMBOLS:
                versions.pop(family, None)
    (folder / "policy.json").write_text(json.dumps(policies))
    policy._POLICY_JSON_MAP[policy.Libc.GLIBC] = folder / "policy.json"
    platform = f"manylinux_2_28_{os.uname().machine}"
    sys.argv = ["auditwheel", "repair", "--plat", platform, "--only-plat", "-w", str(folder / "repaired"), str(wheel)]
    if auditwheel.main():
        sys.exit("auditwheel failed")


def keep_symbols_private(library: Path) -> None:
    """The loader shares a GNU_UNIQUE symbol with all of a process. Two C++ runtimes, ours and PyTorch's, would then
    share the indexes of their locales' parts but not the parts, and one of them would crash. This makes such symbols
    weak."""
    with library.open("r+b") as file:
        table = ELFFile(file).get_section_by_name(".dynsym")
        symbols = bytearray(table.data())
        for info in range(4, len(symbols), table["sh_entsize"]):
            if symbols[info] >> 4 == GNU_UNIQUE:
                symbols[info] = WEAK << 4 | symbols[info] & 15
        file.seek(table["sh_offset"])
        file.write(symbols)


def bundled_packages(prefixes: list[Path], wheel: Path) -> list[dict[str, Any]]:
    with zipfile.ZipFile(wheel) as archive:
        grafted = [Path(name).name for name in archive.namelist() if name.startswith("pixstat.libs/lib")]
    libraries = {"lib/" + re.sub(r"-[0-9a-f]{8}\.", ".", name) for name in grafted}
    records = [json.loads(file.read_text()) for prefix in prefixes for file in sorted(prefix.glob("conda-meta/*.json"))]
    found = {record["name"]: record for record in reversed(records)
             if record["name"] in COMPILED_IN or libraries.intersection(record["files"])}
    if unknown := libraries.difference(*(record["files"] for record in found.values())):
        sys.exit(f"no conda package has {', '.join(sorted(unknown))}")
    return [found[name] for name in sorted(found)]


def licences(packages: list[dict[str, Any]]) -> str:
    chart = Path(os.environ["CHART_JS_FOLDER"], "LICENSE.md")
    rows, texts = ["Chart.js 3: MIT"], [("Chart.js", chart.read_text())]
    for package in packages:
        licence = CHOSEN_LICENCES.get(package["name"], package["license"])
        if re.search(r"(?<!L)GPL", licence) and not re.search("exception| OR ", licence):
            sys.exit(f"{package['name']} is under {licence}, which the wheel may not contain")
        rows.append(f"{package['name']} {package['version']}: {licence}")
        files = sorted(Path(package["link"]["source"], "info/licenses").rglob("*"))
        texts += [(package["name"], file.read_text(errors="replace")) for file in files if file.is_file()]
    head = ("This wheel contains the following. The shared libraries in pixstat.libs are conda-forge's builds, whose\n"
            "recipes name their sources, and can be replaced.\n\n")
    return head + "\n".join(rows) + "".join(f"\n\n==== {name} ====\n\n{text}" for name, text in texts)


def main() -> None:
    libraries, output = map(Path, sys.argv[1:])
    result = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # The tools talk on standard output.
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        repair(folder / scikit_build_core.build.build_wheel(scratch), folder)
        [wheel] = (folder / "repaired").iterdir()
        subprocess.run([sys.executable, "-m", "wheel", "unpack", "-d", folder / "open", wheel], check=True)
        for library in folder.glob("open/*/pixstat*/*.so*"):
            keep_symbols_private(library)
        [notices] = folder.glob("open/*/*.dist-info/licenses")
        (notices / "BUNDLED").write_text(licences(bundled_packages([libraries, Path(sys.prefix)], wheel)))
        output.mkdir(exist_ok=True)
        subprocess.run([sys.executable, "-m", "wheel", "pack", "-d", output, notices.parents[1]], check=True)
    if (output / wheel.name).stat().st_size > MAX_BYTES:
        sys.exit(f"the wheel has more than {MAX_BYTES:,} bytes")
    print(output / wheel.name, file=result, flush=True)


if __name__ == "__main__":
    main()
