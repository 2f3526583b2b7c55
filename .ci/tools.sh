# shellcheck shell=bash
# Installs what CI needs and the machine lacks.

# Debian's packages go to the system, and the rest into $TOOLS.
install_tools() {
    local tool missing=()
    for tool in fmt:rustfmt clippy:clippy; do
        cargo "${tool%:*}" --version >/dev/null 2>&1 || rustup component add "${tool#*:}"
    done

    for tool in shellcheck chromium wine wine64 gcc-mingw-w64-x86-64-win32; do
        dpkg --status "$tool" 2>/dev/null | grep -q '^Status: .* installed' || missing+=("$tool")
    done
    if ((${#missing[@]})); then
        apt-get update -qq
        apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
    fi

    python3 -m venv "$TOOLS/python"
    "$TOOLS/python/bin/pip" install --quiet --disable-pip-version-check ruff==0.17.8 mypy==2.5.0
    PATH=$TOOLS/python/bin:$PATH

    install_llvm_tools "$TOOLS/llvm"

    local oldest current
    oldest=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
    current=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' driver/cli/Cargo.toml)
    install_rust oldest "$oldest"
    install_rust current "$current" "rust-std-x86_64-pc-windows-msvc=$current"
}

# install_rust NAME VERSION PACKAGE...: with its sources, from which `std` is built for other targets.
install_rust() {
    [[ -x $TOOLS/$1/bin/cargo ]] ||
        micromamba create --quiet --yes --prefix "$TOOLS/$1" --channel conda-forge \
            "rust=$2" "rust-src=$2" "${@:3}"
}

# `check --coverage` needs those of rustc's own LLVM version, which rustup cannot fetch everywhere.
install_llvm_tools() {
    local version
    version=$(rustc -vV | sed -n 's/^LLVM version: //p')
    if [[ ! -d $1 ]]; then
        timeout 60 rustup component add llvm-tools 2>/dev/null && return
        micromamba create --quiet --yes --prefix "$1" --channel conda-forge "llvm-tools=${version%%.*}"
    fi
    export LLVM_PROFDATA=$1/bin/llvm-profdata LLVM_COV=$1/bin/llvm-cov
}
