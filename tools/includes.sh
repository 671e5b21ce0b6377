#!/usr/bin/env bash
# Fails if a room includes one that does not lie below it. Every room may include the public headers.
set -euo pipefail
cd "$(dirname "$0")/.."

declare -A below=(
  [core/include]=''
  [core/base]=''
  [core/conventions]='core/base'
  [core/fs]='core/base'
  [core/cache]='core/base'
  [core/image]='core/base'
  [core/stats]='core/(base|image)'
  [core/layout]='core/(base|conventions|fs|image)'
  [core/options]='core/(base|conventions|layout)'
  [core/formats]='core/(base|conventions|fs|image)'
  [core/dataset]='core/(base|conventions|fs|image|layout|formats)'
  [core/project]='core/(base|conventions|options|fs|layout|formats|dataset)'
  [core/accumulate]='core/(base|image|stats)'
  [core/checks]='core/(base|conventions|image|stats)'
  [core/document]='core/(base|conventions|options|image|stats|layout|accumulate|checks)'
  [core/manifest]='core/(base|conventions|image|stats|layout|accumulate|checks|document)'
  [core/scan]='core/(base|conventions|options|fs|image|stats|layout|cache|formats|dataset|project|accumulate|checks|document|manifest)'
  [core/export]='core/(base|options|image|stats|document)'
  [core/release]='core/(base|options|fs|image|formats|stats|document|export)'
  [helpers]='core'
  [server/http]='core'
  [server/store]='core'
  [server/saved]='core|server/store'
  [server/jobs]='core|server/(store|saved)'
  [server/watches]='core|server/(store|saved|jobs)'
  [server/web]='core'
  [server/api]='core|server'
  [client]='core|server'
)

status=0
for room in core/*/ helpers/ server/*/ client/; do
  room=${room%/}
  allowed=${below[$room]?is a new room; give it a row}
  if grep -rnE --include='*.[ch]pp' '^#include "(core|helpers|server|client)/' "$room" | grep -vE "#include \"($room${allowed:+|$allowed})/"; then
    echo "error: $room may include only itself${allowed:+ and $allowed}" >&2
    status=1
  fi
done
exit $status
