#!/usr/bin/env bash
# wheel.sh WHEEL PYTHON: installs the wheel in two fresh environments, and tests it there. One has nothing else, and
# the other sees the packages of PYTHON, such as PyTorch.
set -euo pipefail
wheel=$(realpath "$1") python=$2 project=$(dirname "$(dirname "$(realpath "$0")")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset PIXSTAT_BINARY PYTHONPATH

# install FOLDER [VENV_OPTION...]
install() {
  "$python" -m venv "${@:2}" "$1"
  "$1/bin/pip" install --quiet --no-index --disable-pip-version-check "$wheel"
}

install bare
install full --system-site-packages
# The project's configuration would put the package's source on the path too.
printf '[pytest]\npythonpath = "%s"\n' "$project/tests/support" >pytest.ini
for suite in wheel manual; do
  WHEEL=$wheel BARE=$scratch/bare PATH=$scratch/full/bin:$PATH:${python%/*} \
    python -B -m pytest -q -p no:cacheprovider -c pytest.ini "$project/tests/$suite"
done
