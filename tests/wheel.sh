#!/usr/bin/env bash
# wheel.sh WHEEL TORCH_PYTHON ARROW_PYTHON: installs the wheel in fresh environments, and tests it there. The two
# Pythons are of the wheel's version, and lend their packages. Nothing may load from where the wheel was built.
set -euo pipefail
wheel=$(realpath "$1") project=$(dirname "$(dirname "$(realpath "$0")")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r "$project/tests/wheel" "$scratch/tests"
cd "$scratch"
unset PIXSTAT_BINARY PYTHONPATH

# install PYTHON FOLDER [VENV_OPTION...]
install() {
  "$1" -m venv "${@:3}" "$2"
  "$2/bin/pip" install --quiet --no-index --disable-pip-version-check "$wheel"
}

install "$2" bare
for program in bare/lib/python*/site-packages/pixstat/{bin/pixstat,_core*.so}; do
  if ldd "$program" | grep -E "$project|not found"; then exit 1; fi
done
install "$2" torch --system-site-packages
install "$3" arrow --system-site-packages
# The project's configuration would put the package's source on the path too.
printf '[pytest]\npythonpath = "%s"\n' "$project/tests/support" >pytest.ini
BARE=$scratch/bare torch/bin/python -B -m pytest -q -p no:cacheprovider tests --ignore tests/test_parquet.py
arrow/bin/python -B -m pytest -q -p no:cacheprovider tests/test_parquet.py
