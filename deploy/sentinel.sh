#!/bin/sh
# Starts one Sentinel of docker-compose.sentinel.yml, with the working directory as its volume.
# Usage: sentinel.sh FIRST_PRIMARY_HOST:PORT [SETTING...]
set -eu
# shellcheck source=deploy/redis-users.sh
. "${0%/*}/redis-users.sh"
first_primary=$1
shift
state=$PWD/sentinel.conf

# A Sentinel rewrites its file, and must remember the primary across restarts.
if [ ! -s "$state" ]; then
	printf '%s\n' "sentinel monitor main ${first_primary%:*} ${first_primary##*:} 2" \
		'sentinel down-after-milliseconds main 3000' 'sentinel failover-timeout main 10000' >"$state"
fi

# The servers may only ask where the nodes are. Whoever could command a Sentinel could send them to another Redis.
asks='+sentinel|get-master-addr-by-name +sentinel|master +sentinel|replicas +sentinel|sentinels +sentinel|myid'
set_credentials "$state" \
	"user firstcome on >$REDIS_PASSWORD &* +@connection -@dangerous +subscribe +unsubscribe $asks" \
	"sentinel auth-pass main $REDIS_ADMIN_PASSWORD" \
	"sentinel sentinel-pass $REDIS_ADMIN_PASSWORD"

exec redis-server "$state" --sentinel "$@"
