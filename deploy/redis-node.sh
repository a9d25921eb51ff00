#!/bin/sh
# Starts one Redis of either compose file, in its volume.
# Usage: redis-node.sh OWN_ADDRESS FIRST_PRIMARY_ADDRESS [SETTING...]
#
# Its role is in a file in its volume, which a Sentinel rewrites at each failover. With the role on the
# command line, a promoted node would restart as a replica of the old primary, and drop every write since.
set -eu
# shellcheck source=deploy/redis-users.sh
. "${0%/*}/redis-users.sh"
own=$1
primary=$2
shift 2
roles=$PWD/redis.conf

if [ ! -e "$roles" ]; then
	# The volume may be new while the others are not, and then the Sentinels know better.
	if [ -e /sentinel/sentinel.conf ]; then
		while read -r directive setting _ address _; do
			if [ "$directive $setting" = "sentinel monitor" ]; then primary=$address; fi
		done </sentinel/sentinel.conf
	fi
	role="replicaof $primary 6379"
	if [ "$own" = "$primary" ]; then role=; fi
	echo "$role" >"$roles"
fi

# CONFIG GET shows masterauth to the servers' user, so that password is of a user that can only replicate.
rules='~firstcome:* &firstcome:* +@read +@write +@scripting +@pubsub +@connection +@transaction -@dangerous'
rules="$rules +time +wait +info +config|get +cluster|slots +cluster|shards"
set_credentials "$roles" \
	"user firstcome on >$REDIS_PASSWORD $rules" \
	"user replication on >$REDIS_REPLICATION_PASSWORD +psync +replconf +ping" \
	"masteruser replication" \
	"masterauth $REDIS_REPLICATION_PASSWORD"

# The official image's entrypoint gives up root.
# shellcheck disable=SC2046
exec $(command -v docker-entrypoint.sh) redis-server "$roles" --dir "$PWD" --appendonly yes --appendfsync always \
	--maxmemory-policy noeviction --protected-mode no --repl-diskless-sync-delay 0 "$@"
