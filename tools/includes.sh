#!/usr/bin/env bash
# Fails if a room includes one that does not lie below it.
set -euo pipefail
cd "$(dirname "$0")/.."

declare -A below=(
  [core/base]=''
  [core/image]='core/base'
  [core/stats]='core/(base|image)'
  [core/decode]='core/(base|image)'
  [core/source]='core/(base|image)'
  [core/document]='core/(base|image|stats)'
  [core/export]='core/(base|image|stats|document)'
  [core/scan]='core/(base|image|stats|document|decode|source)'
  [server/http]='core'
  [server/jobs]='core'
  [server/web]='core'
  [server/api]='core|server'
  [client]='core|server'
)

status=0
for room in core/*/ server/*/ client/; do
  room=${room%/}
  allowed=${below[$room]?is a new room; give it a row}
  if grep -rnE --include='*.[ch]pp' '^#include "' "$room" | grep -vE "#include \"($room${allowed:+|$allowed})/"; then
    echo "error: $room may include only itself${allowed:+ and $allowed}" >&2
    status=1
  fi
done
exit $status
