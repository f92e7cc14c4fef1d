#!/bin/sh
# Builds a static archive for each system, and their checksums, in dist/.
# VERSION names the release; by default git describes it. TARGETS picks systems.
set -eu
cd "$(dirname "$0")/.."

version=${VERSION:-$(git describe --tags --always --dirty)}
targets=${TARGETS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64}

rm -rf dist
mkdir dist
for target in $targets; do
	os=${target%/*} arch=${target#*/}
	name=mirror_${version}_${os}_$arch
	echo "building $name" >&2
	CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath -o "dist/$name/" \
		-ldflags "-s -w -X github.com/mirror/mirror/internal/cli.version=$version" ./cmd/mirror
	mkdir "dist/$name/scripts"
	cp -R LICENSE README.md docs examples "dist/$name"
	cp scripts/runtime.sh "dist/$name/scripts"
	if [ "$os" = windows ]; then
		(cd dist && zip -qr "$name.zip" "$name")
	else
		tar -C dist -czf "dist/$name.tar.gz" "$name"
	fi
	rm -r "dist/${name:?}"
done

cd dist
if command -v sha256sum >/dev/null; then sha256sum mirror_*; else shasum -a 256 mirror_*; fi >SHA256SUMS
cat SHA256SUMS
