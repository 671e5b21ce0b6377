#!/usr/bin/env bash
# tidy.sh [PATTERN]: clang-tidy on every C++ file, a unit at a time (see cmake/build_speed.cmake), or on the units whose
# names match.
set -euo pipefail
cd "$(dirname "$0")/.."
cmake --preset lint --log-level=WARNING >/dev/null

tidy() {
  # The analyzer reports these inside other libraries' headers, where no comment of ours can reach.
  [[ $1 == *_http_* ]] && set -- "$1" --checks=-clang-analyzer-core.NullDereference
  [[ $1 == *_dicom_* || $1 == *_arrow_* ]] && set -- "$1" --checks=-clang-analyzer-cplusplus.NewDelete
  [[ $1 == *_opencv_* ]] && set -- "$1" --checks=-clang-analyzer-security.ArrayBound
  # Only the wheel's build compiles the Python module.
  [[ $1 == */module.cpp ]] && set -- "$1" -- -std=c++20 -I. -Icore/include -isystem build/conda-lint/include/python3.12 \
    -isystem build/conda-lint/lib/python3.12/site-packages/nanobind/include
  clang-tidy-22 -p build-lint --quiet "$@" 2> >(grep -v 'warnings\? generated' >&2)
}
export -f tidy

{
  # The embedded files are not code, and only a build makes them. What helper programs take from core is checked there.
  sed -nE 's/^ *"file": "(.*)",?$/\1/p' build-lint/compile_commands.json | grep -vE -e 'build-lint/(core|server)/[a-z_]*\.cpp' \
    -e 'pixstat_helper.dir/.*_(base|image|helper)_' -e '/core/.*/(jpeg|orientation|unpack|simd|temporary_file)\.cpp'
  echo client/python/module.cpp
  echo tests/fuzz/entry.cpp
  echo docs/example/example.cpp
} | sort -u | grep -E "${1-}" | xargs -d '\n' -P "$(nproc)" -n 1 bash -c "tidy \"\$0\""
