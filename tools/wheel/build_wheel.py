"""build_wheel.py LIBRARIES ARROW HDF5 FOLDER: builds the wheel with scikit-build-core, and puts the libraries of three
conda prefixes inside, with their licences. It runs in the project's folder, and prints the wheel's path."""

import os
import re
import subprocess
import sys
import tempfile
from operator import itemgetter
from pathlib import Path

import scikit_build_core.build
from bundle import GLIBC_MINOR_VERSION, Bundle, Package, packages_in

COMPILED_IN = ["libboost-headers", "libhwy", "nlohmann_json", "sqlitecpp", "nanobind"]
# Its recipe names both licences between which a user may choose.
CHOSEN_LICENCES = {"nettle": "LGPL-3.0-or-later"}
NOTICE = """This wheel contains the following. The shared libraries in pixstat.libs are conda-forge's builds, whose
recipes name their sources. They are stripped and renamed, their links to libraries that pixstat does not use are
removed, and they can be replaced.

"""


def licences(packages: list[Package]) -> str:
    chart = Path(os.environ["CHART_JS_FOLDER"], "LICENSE.md")
    rows, texts = ["Chart.js 3: MIT"], {"Chart.js": chart.read_text()}
    for package in sorted(packages, key=itemgetter("fn")):
        name, licence = package["name"], CHOSEN_LICENCES.get(package["name"], package["license"])
        if re.search(r"(?<!L)GPL", licence) and not re.search("exception| OR ", licence):
            sys.exit(f"{name} is under {licence}, which the wheel may not contain")
        rows.append(f"{name} {package['version']} ({package['build']}): {licence}")
        files = sorted(Path(package["link"]["source"], "info/licenses").rglob("*"))
        texts[name] = "\n".join(file.read_text(errors="replace") for file in files if file.is_file())
    listing = "\n".join(dict.fromkeys(rows))
    return NOTICE + listing + "".join(f"\n\n==== {name} ====\n\n{text}" for name, text in texts.items() if text)


def add_libraries(unpacked: Path, libraries: Path, arrow: Path, hdf5: Path) -> None:
    bundle = Bundle(unpacked / "pixstat.libs")
    # Apache Arrow and HDF5 2 cannot be installed beside the OpenCV and the GDCM of conda-forge.
    apart = {"pixstat-arrow": (arrow, libraries), "pixstat-hdf5": (hdf5, libraries)}
    for program in [*unpacked.glob("pixstat/bin/*"), *unpacked.glob("pixstat/*.so")]:
        bundle.serve(program, apart.get(program.name, (libraries,)))
    bundle.add_for_dlopen("libcurl.so.4", (libraries,))
    installed = packages_in(libraries) + packages_in(Path(sys.prefix))
    compiled_in = [package for package in installed if package["name"] in COMPILED_IN]
    [notices] = unpacked.glob("*.dist-info/licenses")
    (notices / "BUNDLED").write_text(licences([*bundle.packages.values(), *compiled_in]))


def wheel_tool(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "wheel", *arguments], check=True)


def main() -> None:
    libraries, arrow, hdf5, output = map(Path, sys.argv[1:])
    result = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # The tools talk on standard output.
    settings = {"cmake.define.PIXSTAT_ARROW": str(arrow), "cmake.define.PIXSTAT_HDF5": str(hdf5)}
    os.environ["_PYTHON_HOST_PLATFORM"] = f"manylinux_2_{GLIBC_MINOR_VERSION}_{os.uname().machine}"
    with tempfile.TemporaryDirectory() as scratch:
        name = scikit_build_core.build.build_wheel(scratch, settings)
        wheel_tool("unpack", "-d", Path(scratch, "open"), Path(scratch, name))
        [unpacked] = Path(scratch, "open").iterdir()
        add_libraries(unpacked, libraries, arrow, hdf5)
        output.mkdir(exist_ok=True)
        wheel_tool("pack", "-d", output, unpacked)
    print(output / name, file=result, flush=True)


if __name__ == "__main__":
    main()
