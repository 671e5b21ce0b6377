#!/usr/bin/env bash
# packages.sh DEB...: installs the two Debian packages in a bare Debian tree, which sees neither the checkout nor the
# build, and uses both. It needs root, debootstrap and a Debian mirror.
set -euo pipefail
project=$(dirname "$(dirname "$(realpath "$0")")")
tree=$(mktemp -d)
trap 'rm -rf --one-file-system "$tree"' EXIT
chmod 755 "$tree"
debootstrap --variant=minbase bookworm "$tree" >/dev/null
cp "$@" "$project/tests/end_to_end/hub.parquet" "$tree/tmp"
cp -r "$project/docs/example" "$tree/tmp/example"
mkdir "$tree/data"
printf '#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n\x00\x00\x00\x00\x80\x80\x80\x81' >"$tree/data/a.hdr" # It needs the helper.

# shellcheck disable=SC2016
unshare --mount --mount-proc="$tree/proc" chroot "$tree" env DEBIAN_FRONTEND=noninteractive bash -euo pipefail -c '
  install() { apt-get install -y -qq --no-install-recommends "$@" >/dev/null </dev/null; }
  install /tmp/pixstat_*.deb
  setpriv --reuid nobody pixstat /data | grep -F "Normalize(mean=[0.5, 0.5, 0.5], std=[0.5, 0.5, 0.5])"
  pixstat /tmp/hub.parquet | grep -F Normalize
  coproc exec pixstat serve --root /data --listen 127.0.0.1:0
  trap "kill $COPROC_PID" EXIT
  read -r _ _ url <&"${COPROC[0]}"
  pixstat --server "$url" data | grep -F "Normalize(mean=[0.5, 0.5, 0.5], std=[0.5, 0.5, 0.5])"

  install /tmp/libpixstat-dev_*.deb g++ cmake make
  cmake -S /tmp/example -B /tmp/built >/dev/null
  cmake --build /tmp/built >/dev/null
  /tmp/built/example /data | grep -x "R 0.5 0.5"'
echo "packages: both work"
