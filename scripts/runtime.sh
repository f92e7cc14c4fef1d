#!/bin/sh
# Installs what the local model needs and this machine lacks: llama.cpp, which
# runs it, and Ollama, which converts weights that the hub has only as safetensors.
#
#   scripts/runtime.sh           from brew, winget or conda-forge, else the release archive
#   scripts/runtime.sh archive   llama.cpp's release archive, in place of one installed here before
#
# Whatever brew or winget does not install goes under $MIRROR_HOME/runtime.
set -eu

runtime=${MIRROR_HOME:-$HOME/.mirror}/runtime
build=${LLAMA_CPP_BUILD:-b9222}

say() { printf 'runtime: %s\n' "$*" >&2; }
have() { command -v "$1" >/dev/null 2>&1; }

# installed COMMAND PACKAGE OVERRIDE looks where mirror looks.
installed() {
	if [ -n "$3" ] || have "$1"; then return 0; fi
	for dir in bin Library/bin .; do
		if [ -x "$runtime/$2/$dir/$1" ] || [ -x "$runtime/$2/$dir/$1.exe" ]; then return 0; fi
	done
	return 1
}

# from_manager PACKAGE WINGET_ID tries each package manager that is at hand.
from_manager() {
	if have brew; then
		say "installing $1 with brew"
		brew install "$1" && return
	fi
	if have winget; then
		say "installing $1 with winget; open a new terminal if mirror does not find it"
		winget list --exact --id "$2" >/dev/null || winget install --exact --id "$2" && return
	fi
	case $(uname -sm) in
	"Darwin arm64") spec=$1 ;;  # with Metal
	*) spec="$1=*=cpu*" ;;      # not gigabytes of CUDA
	esac
	for conda in micromamba mamba conda; do
		have "$conda" || continue
		# A folder each: the two packages' ggml libraries clash.
		say "installing $1 from conda-forge into $runtime/$1"
		rm -rf "${runtime:?}/$1"
		"$conda" create --yes --quiet --prefix "$runtime/$1" --override-channels --channel conda-forge "$spec" && return
		rm -rf "${runtime:?}/$1"
	done
	return 1
}

# from_archive PACKAGE COMMAND URL unpacks a release, and replaces the package's
# folder only once the program in it runs.
from_archive() {
	say "installing $1 from $3"
	work=$(mktemp -d "$runtime/.download.XXXXXX") || return
	trap 'rm -rf "$work"' EXIT
	curl --fail --location --retry 3 --progress-bar --output "$work/archive" "$3" || return
	mkdir "$work/files" || return
	case $3 in
	*.zip) unzip -q "$work/archive" -d "$work/files" ;;
	*) tar -xf "$work/archive" -C "$work/files" ;;
	esac || return
	program=$(find "$work/files" -type f \( -name "$2" -o -name "$2.exe" \) | head -n 1)
	[ -n "$program" ] && "$program" --version >/dev/null 2>&1 || return
	rm -rf "${runtime:?}/$1" && mv "$(dirname "$program")" "$runtime/$1" && rm -rf "$work"
}

llama_archive() {
	case $(uname -sm) in
	"Linux x86_64") asset=ubuntu-x64.tar.gz ;;
	"Linux aarch64") asset=ubuntu-arm64.tar.gz ;;
	"Darwin arm64") asset=macos-arm64.tar.gz ;;
	"Darwin x86_64") asset=macos-x64.tar.gz ;;
	MINGW*x86_64 | MSYS*x86_64) asset=win-cpu-x64.zip ;;
	*) return 1 ;;
	esac
	from_archive llama.cpp llama-server "https://github.com/ggml-org/llama.cpp/releases/download/$build/llama-$build-bin-$asset"
}

no_llama() {
	say "could not install llama.cpp; install it yourself, and put llama-server on PATH"
	exit 1
}

case ${1:-} in
"") ;;
archive)
	mkdir -p "$runtime"
	llama_archive || no_llama
	if have llama-server; then say "the llama-server on PATH comes first; set MIRROR_LLAMA_SERVER=$runtime/llama.cpp/llama-server"; fi
	;;
*)
	say "usage: $0 [archive]"
	exit 2
	;;
esac

if ! installed llama-server llama.cpp "${MIRROR_LLAMA_SERVER:-}"; then
	mkdir -p "$runtime"
	from_manager llama.cpp ggml.llamacpp >&2 || llama_archive || no_llama
fi

# The default model needs no conversion unless the hub refuses its GGUF file, so
# a machine without Ollama is no failure.
if ! installed ollama ollama "${MIRROR_OLLAMA:-}"; then
	mkdir -p "$runtime"
	from_manager ollama Ollama.Ollama >&2 || say "Ollama is not installed, so only models with a GGUF file will run"
fi
