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

# replace_lines FILE PATTERN LINE...: puts the lines in a configuration file, in place of those that match.
replace_lines() {
	file=$1
	pattern=$2
	shift 2
	{
		if [ -e "$file" ]; then grep -Ev "$pattern" "$file" || [ $? -eq 1 ]; fi # 1 says that no line is left
		printf '%s\n' "$@"
	} >"$file.new"
	sync "$file.new" # or a power cut could leave an empty file, and a replica would start as a primary
	mv "$file.new" "$file"
}

# set_credentials FILE LINE...: replaces the credentials in a configuration file with the lines.
# Redis rewrites the file, so it holds the credentials of the last start, beside a role that must be kept.
set_credentials() {
	file=$1
	shift
	replace_lines "$file" '^(user|(master|primary)(user|auth)|sentinel (auth|sentinel)-pass) ' \
		"user default on >$REDIS_ADMIN_PASSWORD ~* &* +@all" "$@"
}
