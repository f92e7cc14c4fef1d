#!/bin/sh
# Installs PostgreSQL's programs if this machine lacks them: with apt as root, with
# brew, or from conda-forge into .tools/. The tests start private servers from them.
set -eu

tools=$(cd "$(dirname "$0")/.." && pwd)/.tools/postgres

say() { printf 'postgres: %s\n' "$*" >&2; }
have() { command -v "$1" >/dev/null 2>&1; }

# installed looks where internal/testenv/postgres looks.
installed() {
	for program in initdb /usr/lib/postgresql/*/bin/initdb /opt/homebrew/opt/postgresql*/bin/initdb \
		/usr/local/opt/postgresql*/bin/initdb "$tools/bin/initdb"; do
		if have "$program"; then return 0; fi
	done
	return 1
}

install() {
	if have apt-get && [ "$(id -u)" = 0 ]; then
		say "installing with apt"
		apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq postgresql && return
	fi
	if have brew; then
		say "installing with brew"
		brew install postgresql@17 && return
	fi
	for conda in micromamba mamba conda; do
		have "$conda" || continue
		say "installing from conda-forge into $tools"
		"$conda" create --yes --quiet --prefix "$tools" --override-channels --channel conda-forge postgresql && return
		rm -rf "$tools"
	done
	return 1
}

if ! installed && ! install >&2; then
	say "could not install PostgreSQL; install it yourself, and put initdb on PATH"
	exit 1
fi
