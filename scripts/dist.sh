#!/bin/sh
# Builds static archives and their checksums in dist/.
set -eu
cd "$(dirname "$0")/.."
version=$(git describe --tags --always --dirty 2>/dev/null || echo unknown)
# Without the workspace, the dependencies have exactly the versions in go.mod.
export CGO_ENABLED=0 GOWORK=off

rm -rf dist
for target in linux/amd64 linux/arm64 darwin/amd64 darwin/arm64; do
	name=firstcome-$version-${target%/*}-${target#*/}
	mkdir -p "dist/$name"
	GOOS=${target%/*} GOARCH=${target#*/} go build -trimpath -ldflags "-s -X main.version=$version" -o "dist/$name/firstcome" ./cmd/firstcome
	cp -R LICENSE README.md CHANGELOG.md docs "dist/$name/"
	tar -C dist -czf "dist/$name.tar.gz" "$name"
	rm -r "dist/${name:?}"
done
GOOS=windows go build ./lock ./coupon ./ticket ./store ./importfile ./client/...

cd dist
if command -v sha256sum >/dev/null; then sha256sum -- *.tar.gz; else shasum -a 256 -- *.tar.gz; fi >SHA256SUMS
cat SHA256SUMS
