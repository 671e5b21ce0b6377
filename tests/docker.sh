#!/usr/bin/env bash
# docker.sh BUILD_DIR: replays the Dockerfile's final stage without a Docker engine, in a bare Debian tree, with
# BUILD_DIR in place of the build stage. It needs root, debootstrap and a Debian mirror.
set -euo pipefail
build=$(realpath "${1:?name the folder that holds pixstat and its helper programs}")
project=$(dirname "$(dirname "$(realpath "$0")")")

if [[ -z ${PIXSTAT_TREE-} ]]; then
  tree=$(mktemp -d)
  trap 'rm -rf --one-file-system "$tree" "$tree.data" "$tree.stage"' EXIT
  PIXSTAT_TREE=$tree unshare --mount "$0" "$build" # Its mounts end with it.
  exit
fi

tree=$PIXSTAT_TREE user=0:0 health=() entrypoint=() command=() volumes=()
inside=(env -i PATH=/usr/sbin:/usr/bin PIXSTAT_TOKEN=secret chroot)
port=$(/usr/bin/python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')

# words ARRAY TEXT: the JSON array at the end of TEXT, with a free port on loopback in place of the image's.
words() {
  mapfile -t "$1" < <(/usr/bin/python3 -c 'import json, sys; print(*json.loads(sys.argv[1]), sep="\n")' "[${2#*[}" |
    sed "s/0\.0\.0\.0/127.0.0.1/; s/8470/$port/")
}

replay() {
  local instruction rest paths
  while read -r instruction rest; do
    case $instruction in
    COPY)
      read -ra paths <<<"${rest#--from=build }"
      paths=("${paths[@]/#\/stage/$tree.stage}")
      paths=("${paths[@]/%\///.}") # A folder stands for its contents.
      mkdir -p "$tree${paths[-1]}"
      (cd "$project" && cp -a "${paths[@]:0:${#paths[@]}-1}" "$tree${paths[-1]}")
      ;;
    RUN) "${inside[@]}" "$tree" sh -c "$rest" </dev/null >/dev/null ;;
    USER) user=$rest ;;
    VOLUME) volumes+=("$rest") ;;
    HEALTHCHECK) words health "$rest" ;;
    ENTRYPOINT) words entrypoint "$rest" ;;
    CMD) words command "$rest" ;;
    FROM | EXPOSE | "#" | "") ;;
    *) fail "cannot replay $instruction" ;;
    esac
  done < <(tac "$project/docker/Dockerfile" | sed '/^FROM/q' | tac)
}

fail() {
  echo "error: $*" >&2
  exit 1
}

as_user() {
  "${inside[@]}" --userspec="$user" "$tree" "$@"
}

start() {
  "${inside[@]}" --userspec="$user" "$tree" "${entrypoint[@]}" "${command[@]}" &
  server=$!
  trap 'kill $server' EXIT
  for _ in {1..100}; do
    as_user "${health[@]}" 2>/dev/null && return
    sleep 0.1
  done
  fail "the health check never passed"
}

stop() {
  trap - EXIT
  kill "$server"
  wait "$server" || fail "SIGTERM gave exit code $?"
}

chmod 755 "$tree"
debootstrap --variant=minbase bookworm "$tree" >/dev/null
mount --bind "$tree" "$tree"
mount -t proc proc "$tree/proc"
cmake --install "$build" --component program --strip --prefix "$tree.stage" >/dev/null
replay
[[ $user != 0:* ]] || fail "the image runs as root"

# As the compose file has it: only the volumes can be written. An HDR file needs the helper program.
mkdir "$tree.data"
printf '#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n\x00\x00\x00\x00\x80\x80\x80\x81' >"$tree.data/image.hdr"
cp "$project/tests/end_to_end/hub.parquet" "$tree/tmp"
as_user "${entrypoint[@]}" /tmp/hub.parquet | grep -F Normalize
mount --bind -o ro "$tree.data" "$tree/data"
for volume in "${volumes[@]}"; do mount --bind "$tree$volume" "$tree$volume"; done
mount -o remount,bind,ro "$tree"

start
diff <(as_user "${entrypoint[@]}" --server "127.0.0.1:$port" data --json) \
  <(cd "$tree" && "$build/pixstat" data --json || echo "the local scan failed")
stop
! as_user "${health[@]}" 2>/dev/null || fail "the health check passes without a server"
start
[[ $(curl -sf --noproxy '*' -H 'Authorization: Bearer secret' "127.0.0.1:$port/v1/jobs") == *'"done"'* ]] ||
  fail "the job did not outlast the restart"
stop
echo "docker: the final stage works"
