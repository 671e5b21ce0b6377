#!/usr/bin/env bash
# Cross-builds pixstat without its helper programs, and requires under qemu the known answers and the same bits as from
# build/pixstat. The libraries are Debian's for arm64, unpacked into build-aarch64; the system's own are not touched.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=tools/packages.sh
source tools/packages.sh
data=${PIXSTAT_TEST_DATA:?set it to the folder of real datasets}
folder=$PWD/build-aarch64
root=$folder/root

if [[ ! -d $root ]]; then
  mkdir -p "$folder"/apt/{lists,archives}/partial
  touch "$folder/apt/status"
  apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State="$folder/apt"
    -o Dir::State::status="$folder/apt/status" -o Dir::Cache="$folder/apt" -o APT::Sandbox::User="$(id -un)")
  "${apt[@]}" update
  "${apt[@]}" install -y --download-only --no-install-recommends "${library_packages[@]}" libboost-url1.81-dev \
    libcurl4-openssl-dev libstdc++-12-dev
  for package in "$folder"/apt/archives/*.deb; do dpkg -x "$package" "$root.new"; done
  # Absolute links would lead into this system.
  find "$root.new" -lname '/*' -printf '%p %l\n' | while read -r link target; do ln -sfnr "$root.new$target" "$link"; done
  mv "$root.new" "$root"
fi

PKG_CONFIG_SYSROOT_DIR=$root PKG_CONFIG_LIBDIR=$root/usr/lib/aarch64-linux-gnu/pkgconfig:$root/usr/share/pkgconfig \
  cmake -B "$folder" -G Ninja --log-level=WARNING -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
  -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ -DCMAKE_SYSROOT="$root" -DCMAKE_FIND_ROOT_PATH_MODE_PROGRAM=NEVER \
  -DPIXSTAT_HELPERS=OFF -DPIXSTAT_TESTS=OFF -DPIXSTAT_WIDE_UNITS=ON >/dev/null
cmake --build "$folder" --target pixstat -j "$(nproc)"
printf '#!/bin/sh\nexec qemu-aarch64 -L "%s" "%s" "$@"\n' "$root" "$folder/pixstat" >"$folder/emulated"
chmod +x "$folder/emulated"
# One of the known answers has a Parquet file, which this machine's own helper reads.
ln -sf ../build/pixstat-arrow "$folder"

/usr/bin/python3 "$data/../tools/check.py" "$folder/emulated" main containers details layouts
# The real JPEGs are nearly all baseline, and lack some samplings.
/usr/bin/python3 -B tests/fuzz/seeds.py jpeg "$folder/jpegs"
find "$data/imagenet-500" -type f | sort | awk 'NR % 5 == 0' | while read -r file; do
  jpegtran -progressive -outfile "$folder/jpegs/${file##*/}" "$file"
done
for dataset in "$folder/jpegs" "$data"/{imagenet-500,kodak,cifar10-test.tar.gz,satellite/{sentinel1,eurosat}}; do
  for options in "" "--resize 40 --crop 32 --covariance --quantiles 0.5"; do
    # shellcheck disable=SC2086
    cmp <(build/pixstat "$dataset" --json $options) <("$folder/emulated" "$dataset" --json $options)
  done
done
echo "aarch64: the same bits"
