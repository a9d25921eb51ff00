#!/bin/sh
# Unpacks the source of the latest release into .tools, once, and prints its path.
# It exits with 3 if this checkout lacks the release's commit.
set -eu

# The latest release. The tests and the benchmarks compare with this commit.
commit=caa2bcfc42755e57e959c20058d523b5c3bae820

cd "$(dirname "$0")/.."
name=release-$commit
if [ ! -d ".tools/$name" ]; then
	if ! git cat-file -e "$commit^{commit}" 2>/dev/null; then
		echo "This checkout lacks the latest release, commit $commit." >&2
		echo "Use a full clone, or run: git fetch --unshallow" >&2
		exit 3
	fi
	mkdir -p .tools
	work=$(mktemp -d .tools/unpacking.XXXXXX)
	trap 'rm -rf "$work"' EXIT
	git archive --prefix "$name/" --output "$work/source.tar" "$commit"
	tar -C "$work" -xf "$work/source.tar"
	# The tests of several packages may unpack at once. The first rename wins, and nobody sees half a tree.
	mv "$work/$name" .tools/ 2>/dev/null || [ -d ".tools/$name" ]
fi
echo "$PWD/.tools/$name"
