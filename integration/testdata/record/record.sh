#!/usr/bin/env bash
# record.sh FORMAT COMMIT WORK: records the fixture of a format with the release at that commit.
# WORK is a scratch folder. Record the formats in order and in the same one, as each goes on from the one before.
set -euo pipefail
format=$1 commit=$2
mkdir -p "$3"
work=$(cd "$3" && pwd)
here=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$here/../../.." && pwd)
release=$work/r$format
out=$here/../format$format
data=$root/internal/testkit/fixture/testdata/format$format.txt
port=${PORT:-9379}
export REDIS=127.0.0.1:$port LISTEN=127.0.0.1:$((port + 1))
export NODES="$REDIS 127.0.0.1:$((port + 2)) 127.0.0.1:$((port + 3))"
export FIRSTCOME=$work/fc-r$format OUTBOX=$out/writes.outbox PLAN=$work/plan$format.json

mkdir -p "$release/record" "$release/internal/testkit" "$out"
git -C "$root" archive "$commit" | tar -x -C "$release"
cp "$here"/*.go "$release/record"
cp -r "$root/internal/testkit/fixture" "$release/internal/testkit"
go -C "$release" build -o "$FIRSTCOME" ./cmd/firstcome
go -C "$release" build -tags "format$format" -o "$work/record" ./record
cc -shared -fPIC -x c -o "$work/clock.so" "$here/clock.c.txt"

offset() { echo $(($(date -ud "$1" +%s) - $(date +%s))); }

# with_redis DATE COMMAND...: runs a command while a Redis whose clock starts at that date holds the data so far.
# Two copies of that Redis complete a quorum.
with_redis() {
  local node
  for node in $NODES; do
    LD_PRELOAD=$work/clock.so CLOCK_OFFSET=$(offset "$1") \
      redis-server --bind 127.0.0.1 --port "${node#*:}" --save '' --dir "$work" >"$work/$node.log" &
    until grep -qs "^$!:.*Ready to accept" "$work/$node.log"; do kill -0 $! && sleep 0.1 || exit; done
    REDIS=$node "$work/record" load <"$work/data.txt"
  done
  "${@:2}"
  stop_redis
}

stop_redis() {
  jobs -rp | xargs -r kill
  wait
}
trap stop_redis EXIT

# A phase ends by killing itself.
phase() {
  "$work/record" "$1" || [ $? = 137 ]
  "$work/record" dump >"$work/data.txt"
}

# A private Redis's directory is that of any Redis with an append-only file. This one has not been served from.
back_up_files() {
  rm -rf "$work/appendonlydir"
  redis-cli -p "$port" config set appendonly yes
  until redis-cli -p "$port" info persistence | grep -q 'aof_rewrite_in_progress:0'; do sleep 0.1; done
  "$FIRSTCOME" backup "$out/private.zip" --data-dir "$work"
}

rm -f "$out"/* "$PLAN"
: >"$work/data.txt"
if [ "$format" -gt 1 ]; then
  cp "$(dirname "$data")/format$((format - 1)).txt" "$work/data.txt"
  cp "$work/plan$((format - 1)).json" "$PLAN"
fi
with_redis "2100-01-01 0$format:00" phase live
with_redis "2025-01-01 0$format:00" phase stopped
cp "$work/data.txt" "$data"

with_redis "2030-01-01 10:00" "$work/record" answer >"$work/first.json"
with_redis "2041-06-15 17:30" "$work/record" answer >"$work/second.json"
"$work/record" merge "$work/first.json" "$work/second.json" >"$out/calls.json"

if [ "$format" -gt 1 ]; then
  with_redis "2025-01-01 0$format:01" "$FIRSTCOME" backup "$out/keys.zip" --redis "redis://$REDIS"
  with_redis "2100-01-01 0$format:30" back_up_files
fi
