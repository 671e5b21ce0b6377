#!/usr/bin/env bash
# Every finding is an error. ./run lint installs the tools and configures build/ first.
set -euo pipefail
cd "$(dirname "$0")/.."

files() {
  find client core server tests -name "$1"
}

{ files '*.cpp' && files '*.hpp'; } | xargs clang-format --dry-run --Werror
shellcheck -x run .ci/run tools/*.sh tests/*.sh docker/*.sh
/usr/bin/python3 -m flake8 tests
/usr/bin/python3 -m mypy --cache-dir build/mypy tests/bench/*.py
/usr/bin/python3 -m mypy --cache-dir build/mypy tests/bench/peers
files '*.cpp' | xargs -P "$(nproc)" -n 1 clang-tidy -p build --quiet 2> >(grep -v 'warnings\? generated' >&2)
echo "lint: no findings"
