#!/usr/bin/env bash
# Fails if a public package of the latest release is gone, or has changed in a way that can break a program.
# Usage: compat.sh APIDIFF   where APIDIFF is the path of the apidiff command.
set -euo pipefail
shopt -s inherit_errexit 2>/dev/null || true # macOS's bash lacks it
apidiff=$1
cd "$(dirname "$0")/.."
module=$(go list -m)
release=$(scripts/release.sh)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

in_release() { (cd "$release" && "$@"); }

# Prints the packages that the release promised to keep: all that can be imported, except lua.
public_packages() {
	in_release go list -f '{{if ne .Name "main"}}{{.ImportPath}}{{end}}' ./... |
		grep -vE '/internal(/|$)' |
		grep -vxF "$module/lua"
}

# breaks PACKAGE prints the incompatible changes to a package, one a line.
breaks() {
	if [ ! -d ".${1#"$module"}" ]; then
		echo "package $1: removed"
		return
	fi
	in_release "$apidiff" -w "$work/release.api" "$1" || return
	"$apidiff" -incompatible -allow-internal "$work/release.api" "$1"
}

# aliased_types PACKAGE prints the import path and name of each internal type that the release's package aliases.
aliased_types() {
	local imports aliases qualifier name
	imports=$(in_release go list -f '{{join .Imports "\n"}}' "$1")
	aliases=$(in_release go doc -short "$1" | sed -nE 's/^type [^=]+ = \*?([a-z0-9]+)\.([A-Za-z0-9]+).*/\1 \2/p')
	while read -r qualifier name; do
		sed -nE "\\#^$module/(.*/)?internal/(.*/)?$qualifier\$# s/\$/ $name/p" <<<"$imports"
	done <<<"$aliases"
}

# all_breaks PACKAGE adds the changes to aliased types. apidiff knows another package's type by its name alone,
# so it would not notice that store.Error has lost a field.
all_breaks() {
	local types origin name
	breaks "$1"
	types=$(aliased_types "$1")
	if [ -z "$types" ]; then
		return
	fi
	while read -r origin name; do
		breaks "$origin" | sed -nE "/^- (\(\*)?$name[^A-Za-z0-9_]/ s#\$# (in $origin)#p"
	done <<<"$types"
}

packages=$(public_packages)
status=0
for package in $packages; do
	all_breaks "$package" >"$work/report"
	if [ -s "$work/report" ]; then
		echo "BROKEN      $package"
		sed 's/^/    /' "$work/report"
		status=1
	else
		echo "compatible  $package"
	fi
done
exit $status
