#!/bin/sh
# Finds or installs the programs that tests, benchmarks and the linter need.
# Usage: ensure.sh NAME...   where a name is redis, postgres, chromium, ip, python3, etcd or luacheck.
set -eu

have() {
	for program; do
		if command -v "$program" >/dev/null 2>&1; then return 0; fi
	done
	return 1
}

present() {
	case $1 in
	redis) [ -n "${FIRSTCOME_TEST_REDIS:-}" ] || have redis-server valkey-server ;;
	postgres) have initdb /usr/lib/postgresql/*/bin/initdb ;;
	chromium) have chromium chromium-browser google-chrome "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome" ;;
	ip) [ "$(uname)" != Linux ] || have ip ;;
	*) have "$1" ;;
	esac
}

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

install() {
	if have apt-get; then
		case $1 in
		redis | etcd) package=$1-server ;;
		postgres) package=postgresql ;;
		luacheck) package=lua-check ;;
		ip) package=iproute2 ;;
		*) package=$1 ;;
		esac
		echo "$1 is needed. Installing $package with apt-get."
		as_root apt-get update -qq &&
			as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$package" >/dev/null
	elif have dnf; then
		case $1 in postgres) package=postgresql-server ;; ip) package=iproute ;; *) package=$1 ;; esac
		echo "$1 is needed. Installing $package with dnf."
		as_root dnf install -y -q "$package"
	elif have brew; then
		case $1 in postgres) package=postgresql ;; chromium) package=google-chrome ;; *) package=$1 ;; esac
		echo "$1 is needed. Installing $package with brew."
		brew install "$package"
	else
		return 1
	fi
}

for name; do
	if present "$name" || { install "$name" && present "$name"; }; then continue; fi
	if [ "$name" = redis ]; then
		echo "Cannot install redis here. Put redis-server 7 or later, or valkey-server, on PATH." >&2
		exit 1
	fi
	if [ "$name" = luacheck ]; then
		echo "Cannot install luacheck here. Put it on PATH, for instance with: luarocks install luacheck" >&2
		exit 1
	fi
	echo "Cannot install $name here, so what needs it will be skipped." >&2
done
