# shellcheck shell=sh
# Keeps a node that may lack writes from becoming the primary. It can become one in two ways: by starting as one, which
# take_role prevents, and by promotion, which keep_priority prevents. See docs/sentinel.md.

# read_sentinels: sets last_primary to the HOST:PORT in the Sentinel file with the highest epoch, or to nothing.
#
# Every file is read, because for a moment after a failover only the Sentinel that led it has the new primary. That one
# stores the address before it gives it to anyone. A file that records no failover and no replica is of a new Sentinel,
# which knows only what it was started with.
read_sentinels() {
	last_primary=
	highest_epoch=-1
	if [ -z "${SENTINEL_VOLUMES:-}" ]; then return; fi
	for state in "$SENTINEL_VOLUMES"/*/sentinel.conf; do
		if [ ! -e "$state" ]; then continue; fi
		epoch=0
		knows_replica=false
		while read -r directive setting _ value port _; do
			case "$directive $setting" in
			"sentinel monitor") monitored=$value:$port ;;
			"sentinel config-epoch") epoch=$value ;;
			"sentinel known-replica") knows_replica=true ;;
			esac
		done <"$state"
		if [ "$epoch" -eq 0 ] && ! $knows_replica; then continue; fi
		if [ "$epoch" -gt "$highest_epoch" ]; then
			highest_epoch=$epoch
			last_primary=$monitored
		fi
	done
}

# take_role FILE OWN FIRST_PRIMARY: writes this node's role into its configuration file.
#
# The role that is in the file already cannot be trusted: a primary that was down during a failover was never told.
take_role() {
	read_sentinels
	# A primary that came back empty would empty its replicas. While it stays away, the Sentinels promote one of them.
	while [ "$last_primary" = "$2" ] && [ ! -d appendonlydir ]; do
		echo "this node was the primary and has lost its data, so it waits for a failover;" \
			"if none comes, promote a replica as docs/sentinel.md shows" >&2
		sleep 2
		read_sentinels
	done
	if [ -z "$last_primary" ] && [ -e "$1" ]; then return; fi
	primary=${last_primary:-$3}
	role="replicaof ${primary%:*} ${primary##*:}"
	if [ "$primary" = "$2" ]; then role=; fi
	replace_lines "$1" '^replicaof |^$' "$role"
}

# keep_priority OWN PID: lets the Sentinels promote this node only once it has its primary's data.
# It runs in the background, and ends with Redis.
#
# Sentinel promotes the replica with the highest offset. A replica forgets its offset in a restart, and a former
# primary's offset counts writes that nobody else has. So either has priority 0, which means never, until its link is
# up. It must also have rewritten its append-only file, which until then holds the data from before it synchronized.
keep_priority() {
	exec >/dev/null 2>&1
	last_set=
	while kill -0 "$2"; do
		case $(as_admin "$1" info persistence replication) in
		*role:master*) wanted=0 ;;
		*aof_rewrite_in_progress:0*aof_rewrite_scheduled:0*master_link_status:up*) wanted=100 ;;
		*) wanted= ;; # it keeps what it has, as a link that is down is the very time for a promotion
		esac
		if [ -z "$wanted" ] || [ "$wanted" = "$last_set" ] || as_admin "$1" config set replica-priority "$wanted"; then
			last_set=$wanted
		fi
		sleep 1
	done
}

# as_admin HOST:PORT COMMAND...
as_admin() (
	address=$1
	shift
	REDISCLI_AUTH=$REDIS_ADMIN_PASSWORD exec redis-cli -e -h "${address%:*}" -p "${address##*:}" "$@"
)
