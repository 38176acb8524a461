# What the scripts beside this one share. They run from the repository's root, some with the
# bash 3 of macOS or the Git Bash of Windows.
# shellcheck shell=bash
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# The first value of a key in Cargo.toml, which is the package's own.
package() {
    sed -n "/^$1 = /{s/.*\"\(.*\)\".*/\1/p;q;}" Cargo.toml
}

# The name of a target's archive without `.tar.gz`, and of the folder in it.
archive_name() {
    echo "plan-sanitize-$(package version)-$1"
}

# The target whose archive runs on this machine.
native_target() {
    local processor
    processor=$(uname -m | sed s/arm64/aarch64/)
    case $(uname -s) in
        Linux) echo "$processor-unknown-linux-gnu" ;;
        Darwin) echo "$processor-apple-darwin" ;;
        MINGW* | MSYS*) echo "$processor-pc-windows-msvc" ;;
        *) fail "no archive is made for $(uname -s); use cargo install" ;;
    esac
}

# The emulator that a Linux target's binary needs on this machine, if it needs one.
emulator() {
    if [[ $1 == *-linux-* && ${1%%-*} != "$(uname -m)" ]]; then
        echo "qemu-${1%%-*}-static"
    fi
}

sha256() {
    if hash sha256sum 2>/dev/null; then sha256sum "$@"; else shasum -a 256 "$@"; fi
}

# Installs conda-forge's packages in a folder, unless it has just these, and puts it on PATH.
conda_packages() {
    local prefix=$PWD/$1
    shift
    if [ "$(cat "$prefix/.packages" 2>/dev/null)" != "$*" ]; then
        rm -rf "$prefix"
        step micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$@"
        echo "$*" > "$prefix/.packages"
    fi
    export PATH=$prefix/bin:$PATH
}

debian_packages() {
    step apt-get update -qq
    step apt-get install -qq --yes --no-install-recommends "$@"
}

step() {
    printf '\n== %s (%d s in)\n' "$*" "$SECONDS"
    "$@"
}

fail() {
    echo "$0: $*" >&2
    exit 1
}
