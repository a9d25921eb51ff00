#!/bin/sh
# Starts one Redis of either compose file, with the working directory as its volume.
# Usage: redis-node.sh OWN_HOST:PORT FIRST_PRIMARY_HOST:PORT [SETTING...]
#
# With Sentinels, $SENTINEL_VOLUMES is a directory that holds the volume of each.
set -eu
# shellcheck source=deploy/redis-users.sh
. "${0%/*}/redis-users.sh"
# shellcheck source=deploy/redis-role.sh
. "${0%/*}/redis-role.sh"
own=$1
first_primary=$2
shift 2
config=$PWD/redis.conf

take_role "$config" "$own" "$first_primary"

# CONFIG GET shows masterauth to the servers' user, so that password is of a user that can only replicate.
rules='~firstcome:* &firstcome:* +@read +@write +@scripting +@pubsub +@connection +@transaction -@dangerous'
rules="$rules +time +wait +info +config|get +cluster|slots +cluster|shards"
set_credentials "$config" \
	"user firstcome on >$REDIS_PASSWORD $rules" \
	"user replication on >$REDIS_REPLICATION_PASSWORD +psync +replconf +ping" \
	"masteruser replication" \
	"masterauth $REDIS_REPLICATION_PASSWORD"

if [ -n "${SENTINEL_VOLUMES:-}" ]; then
	set -- --replica-priority 0 "$@"
	keep_priority "$own" $$ &
fi

# The official image's entrypoint gives up root.
# shellcheck disable=SC2046
exec $(command -v docker-entrypoint.sh) redis-server "$config" --port "${own##*:}" --dir "$PWD" \
	--appendonly yes --appendfsync always --maxmemory-policy noeviction --protected-mode no \
	--repl-diskless-sync-delay 0 "$@"
