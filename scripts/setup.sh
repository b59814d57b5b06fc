# shellcheck shell=bash
# Sourced by the other scripts and by .ci/run. It prints only to standard error, and nothing when all is in place.
# ASSAY_BUILD names a build folder other than build/.
set -euo pipefail

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
build=${ASSAY_BUILD:-$root/build}
[[ $build == /* ]] || build=$PWD/$build

# The Debian and Ubuntu packages that assay needs. PACKAGE:COMMAND is met by that command on the PATH,
# wherever it came from: Node.js from its own makers includes npm, and conflicts with Debian's.
packages=(
    build-essential cmake:cmake ninja-build:ninja pkg-config:pkg-config python3:python3 ca-certificates
    libjansson-dev libyaml-dev libz3-dev libcurl4-openssl-dev:curl-config libgmp-dev libsecp256k1-dev libssl-dev
    libhiredis-dev libunistring-dev libtomlplusplus-dev python3-mnemonic libcmocka-dev
    nodejs:node npm:npm
)

# The same from Homebrew. macOS has libcurl, and Apple's command line tools, which Homebrew needs, have a compiler and Python.
formulae=(
    cmake:cmake ninja:ninja pkgconf:pkg-config flock:flock node:npm
    jansson libyaml z3 gmp secp256k1 openssl@3 hiredis libunistring tomlplusplus
)

die() {
    printf 'error: %s\n' "$*" >&2
    exit 2
}

# Says how Ethereum's state tests went in the build's latest ctest, which shows nothing of one that passed or was skipped.
tell_of_state_tests() {
    local line
    line=$(grep '^State tests: ' "$build/Testing/Temporary/LastTest.log") || die "ctest did not try the state tests"
    printf '\n%s\n' "$line"
    [[ $line != *"NOT RUN"* ]] ||
        printf '%s\n' "WARNING: the EVM was NOT checked against Ethereum's state tests." \
            "Get them as CONTRIBUTING.md says, and name their folder in ASSAY_STATE_TESTS."
} >&2

# This, and all else that scripts/run uses, must suit macOS's bash 3.2 and its BSD tools.
install_formulae() {
    command -v brew >/dev/null || die "on macOS, this needs Homebrew"
    local missing=() prefix entry
    prefix=$(brew --prefix)
    for entry in "${formulae[@]}"; do
        [[ $entry == *:* ]] && command -v "${entry#*:}" >/dev/null && continue
        [[ -d $prefix/opt/${entry%:*} ]] || missing+=("${entry%:*}")
    done
    ((${#missing[@]} == 0)) || brew install "${missing[@]}" </dev/null >&2 || die "could not install: ${missing[*]}"
    [[ -d $build/python/mnemonic ]] || python3 -m pip install --quiet --target "$build/python" mnemonic==0.21 >&2 ||
        die "pip could not install BIP-39's word lists"
}

# install_packages [MORE...] installs those that are missing. On other systems, CMake names what it cannot find.
# PACKAGE:arm64 names no command, but that architecture's build of the package.
install_packages() {
    if [[ $OSTYPE == darwin* ]]; then
        (($# == 0)) || die "this script needs Linux; on macOS, there is only scripts/run"
        install_formulae
        return
    fi
    command -v dpkg-query >/dev/null || return 0
    local wanted=("${packages[@]}" "$@") missing=() installed entry name
    installed=$(dpkg-query --show \
        --showformat='<${Package} ${db:Status-Status}><${Package}:${Architecture} ${db:Status-Status}>' \
        "${wanted[@]%:*}" 2>/dev/null) || true
    for entry in "${wanted[@]}"; do
        [[ $entry == *:* ]] && command -v "${entry#*:}" >/dev/null && continue
        if [[ $entry == *:arm64 ]]; then name=$entry; else name=${entry%:*}; fi
        [[ $installed == *"<$name installed>"* ]] || missing+=("$name")
    done
    ((${#missing[@]})) || return 0

    echo "Installing missing packages: ${missing[*]}" >&2
    local sudo=() by_hand="apt-get install ${missing[*]}"
    [[ ${missing[*]} != *:arm64* ]] || by_hand="dpkg --add-architecture arm64 && apt-get update && $by_hand"
    if ((EUID != 0)); then
        command -v sudo >/dev/null || die "there is no sudo; as root, run: $by_hand"
        sudo=(sudo)
    fi
    [[ ${missing[*]} != *:arm64* ]] || "${sudo[@]}" dpkg --add-architecture arm64 || die "as root, run: $by_hand"
    local apt=("${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=120)
    # One unreachable source fails the update, but need not fail the installation.
    "${apt[@]}" update </dev/null >&2 || true
    "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" </dev/null >&2 ||
        die "could not install the packages; as root, run: $by_hand"
}

# install_from_npm MANIFEST FOLDER installs what a package.json pins, unless just that is there.
install_from_npm() {
    cmp --silent "$1" "$2/installed" && return
    echo "Installing tools from npm in $2" >&2
    mkdir -p "$2"
    cp "$1" "$2/package.json"
    # Foundry's programs are optional packages that ask for Node.js 20, though they never use it. Under an older one,
    # such as Debian 12's, npm leaves them out in silence unless they are named.
    local platform programs
    platform=$(node --print '[process.platform, process.arch.replace("x64", "amd64")].join("-")')
    mapfile -t programs < <(sed --quiet "s|.*\"\(@foundry-rs/.*\)\": \"\(.*\)\".*|\1-$platform@\2|p" "$1")
    npm install --prefix "$2" --ignore-scripts --no-audit --no-fund --loglevel=error "${programs[@]}" >&2 ||
        die "npm could not install what $1 lists"
    cp "$1" "$2/installed"
}

# in_build COMMAND... runs a step that writes to the build folder, one at a time. Its output is shown if it fails.
in_build() {
    mkdir -p "$build" || die "cannot make the build folder; ASSAY_BUILD names another"
    local output
    output=$(flock "$build" "$@" </dev/null 2>&1 | announce_work) && return
    printf '%s\n' "$output" >&2
    die "could not build assay in $build"
}

# Copies a build's output without its progress lines, and says once that there is something to wait for.
announce_work() {
    local line announced=
    while IFS= read -r line; do
        [[ $line == "["* ]] || printf '%s\n' "$line"
        [[ $announced || $line != *"Building C object"* ]] && continue
        echo "Building assay in $build" >&2
        announced=yes
    done
}

# configure [CMAKE_OPTION...]
configure() {
    CMAKE_GENERATOR=Ninja in_build cmake -S "$root" -B "$build" "$@"
}

# compile TARGET... builds what is stale.
compile() {
    [[ -f $build/build.ninja || -f $build/Makefile ]] || configure
    in_build cmake --build "$build" --target "$@"
}
