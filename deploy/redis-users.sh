# shellcheck shell=sh
# What redis-node.sh and sentinel.sh share. They get the passwords from the environment.
#
# Every password is an ACL user's, as CONFIG GET shows requirepass to any user that may check Redis's settings.

umask 077

# A password goes into URLs and configuration files as it is.
for password in "$REDIS_PASSWORD" "$REDIS_REPLICATION_PASSWORD" "$REDIS_ADMIN_PASSWORD"; do
	case $password in *[!A-Za-z0-9_-]*) password= ;; esac
	if [ ${#password} -lt 16 ]; then
		echo "each Redis password must be 16 or more letters, digits, - or _; make one with: openssl rand -hex 24" >&2
		exit 1
	fi
done
if [ "$REDIS_PASSWORD" = "$REDIS_ADMIN_PASSWORD" ] || [ "$REDIS_REPLICATION_PASSWORD" = "$REDIS_PASSWORD" ] ||
	[ "$REDIS_REPLICATION_PASSWORD" = "$REDIS_ADMIN_PASSWORD" ]; then
	echo "the three Redis passwords must differ" >&2
	exit 1
fi

# set_credentials FILE LINE...: replaces the credentials in a configuration file with the lines.
# Redis rewrites the file, so it holds the credentials of the last start, beside a role that must be kept.
set_credentials() {
	file=$1
	shift
	{
		while IFS= read -r line; do
			case $line in
			"user "* | "masteruser "* | "masterauth "* | "primaryuser "* | "primaryauth "*) ;;
			"sentinel auth-pass "* | "sentinel sentinel-pass "*) ;;
			*) printf '%s\n' "$line" ;;
			esac
		done <"$file"
		printf '%s\n' "user default on >$REDIS_ADMIN_PASSWORD ~* &* +@all" "$@"
	} >"$file.new"
	sync "$file.new" # or a power cut could leave an empty file, and a replica would start as a primary
	mv "$file.new" "$file"
}
