#!/bin/sh
# Starts one Redis of docker-compose.sentinel.yml.
# Usage: redis-node.sh OWN_ADDRESS FIRST_PRIMARY_ADDRESS
#
# Its role is in a file in its volume, which a Sentinel rewrites at each failover. With the role on the
# command line, a promoted node would restart as a replica of the old primary, and drop every write since.
set -eu
own=$1
primary=$2
roles=/data/redis.conf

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

# The official image's entrypoint gives up root.
# shellcheck disable=SC2046
exec $(command -v docker-entrypoint.sh) redis-server "$roles" --dir /data --appendonly yes --appendfsync always \
	--maxmemory-policy noeviction --protected-mode no --repl-diskless-sync-delay 0
