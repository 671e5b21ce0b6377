#!/usr/bin/env bash
# install.sh BUILD: installs into a folder, moves that, and uses the program, its manual and the library from there.
set -euo pipefail
build=$(realpath "$1") project=$(dirname "$(dirname "$(realpath "$0")")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

expect() {
  [[ $1 == *"$2"* ]] || { echo "expected '$2' in: $1" >&2 && exit 1; }
}

cmake --install "$build" --prefix "$scratch/elsewhere" >/dev/null
mv elsewhere prefix
mkdir data
# A black and a white pixel, in a format that needs the helper program.
printf '#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n\x00\x00\x00\x00\x80\x80\x80\x81' >data/image.hdr
expect "$(prefix/bin/pixstat data)" "Normalize(mean=[0.5, 0.5, 0.5], std=[0.5, 0.5, 0.5])"

cmake -S "$project/docs/example" -B example -G Ninja -DCMAKE_PREFIX_PATH="$scratch/prefix" >/dev/null
cmake --build example >/dev/null
expect "$(example/example data)" "R 0.5 0.5"
# Each public header stands alone, and needs none that is not installed.
for header in prefix/include/pixstat/*; do "${CXX:-c++}" -std=c++20 -fsyntax-only -Iprefix/include -x c++ - <<<"#include \"$header\""; done

# shellcheck source=/dev/null
source prefix/share/bash-completion/completions/pixstat
completed() {
  COMP_WORDS=(pixstat "$@") COMP_CWORD=$#
  _pixstat || true
  echo "<${COMPREPLY[*]}>"
}
expect "$(completed mer)" "<merge>"
expect "$(completed data --gr)" "<--group-by>"
expect "$(completed --interpolation cv)" "<cv-linear cv-area>"
expect "$(completed ls data --layout "")" "<auto files>"
expect "$(completed export stats.json --to ker)" "<keras>"

manual=$(zcat prefix/share/man/man1/pixstat.1.gz)
for command in scan ls init serve merge compare report export attach inspect verify bake; do
  for option in $(prefix/bin/pixstat $command --help | grep -E '^  (-., )?--' | cut -c1-26 | grep -o -- '--[a-z0-9-]*'); do
    expect "$manual" "${option//-/\\-}"
    expect "$(cat prefix/share/zsh/site-functions/_pixstat)" "${option}["
    expect "$(cat prefix/share/fish/vendor_completions.d/pixstat.fish)" "-l ${option#--}"
  done
done
