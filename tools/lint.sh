#!/usr/bin/env bash
# Every finding is an error. ./run lint installs the tools first.
set -euo pipefail
cd "$(dirname "$0")/.."

files() {
  find client core docs helpers server tests -name "$1"
}

{ files '*.cpp' && files '*.hpp'; } | xargs clang-format --dry-run --Werror
tools/includes.sh
if grep -rnE '^(<{7}|>{7}) ' README.md docs; then exit 1; fi
shellcheck -x run .ci/run tools/*.sh tests/*.sh docker/*.sh
/usr/bin/python3 -m flake8 client tests tools
/usr/bin/python3 -m mypy --cache-dir build/mypy --strict client/python/pixstat client/python/_pixstat_command.py
/usr/bin/python3 -m mypy --cache-dir build/mypy --strict tools/wheel
/usr/bin/python3 -m mypy --cache-dir build/mypy tests/bench/*.py
/usr/bin/python3 -m mypy --cache-dir build/mypy tests/bench/peers
# Debian's tools need Debian's modules, which another Node.js on PATH would not look for.
NODE_PATH=/usr/share/nodejs /usr/bin/tsc -p server/web
NODE_PATH=/usr/share/nodejs /usr/bin/eslint --format unix --max-warnings 0 server/web/page
tools/tidy.sh
echo "lint: no findings"
