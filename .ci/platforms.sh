# shellcheck shell=bash
# Other platforms, and the oldest Rust. Each function needs `install_tools` to have run.

# with_toolchain NAME ARGUMENTS...: Cargo of a toolchain from tools.sh, with its own build folder.
with_toolchain() {
    local name=$1
    shift
    PATH=$TOOLS/$name/bin:$PATH CARGO_TARGET_DIR=$CARGO_TARGET_DIR/$name \
        CARGO_PROFILE_DEV_DEBUG=0 cargo "$@" --locked \
        --config profile.dev.package.smallscope-translate.opt-level=0
}

# The library, on the Rust that its manifest names.
test_oldest_rust() {
    with_toolchain oldest test --package smallscope --test survival
}

# The same tests, built for Windows with that Rust, under Wine.
test_windows() {
    local target=x86_64-pc-windows-gnu part code=0
    local rustlib=$TOOLS/oldest/lib/rustlib
    local -x RUSTC_BOOTSTRAP=1 WINEPREFIX=$TOOLS/wine WINEDEBUG=-all
    local -x WINEDLLOVERRIDES='mscoree,mshtml=' WINEPATH=$TOOLS/windows
    local -x CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=wine

    # `-Zbuild-std` leaves out the two start-up objects.
    mkdir -p "$rustlib/$target/lib" "$WINEPATH"
    for part in rsbegin rsend; do
        [[ -f $rustlib/$target/lib/$part.o ]] ||
            "$TOOLS/oldest/bin/rustc" --target $target --emit=obj -o "$rustlib/$target/lib/$part.o" \
                "$rustlib/src/rust/library/rtstartup/$part.rs"
    done
    x86_64-w64-mingw32-gcc -shared -o "$WINEPATH/bcryptprimitives.dll" .ci/bcryptprimitives.c -ladvapi32
    with_toolchain oldest test --package smallscope --test survival -Zbuild-std=std,test --target $target || code=$?
    wineserver --kill || true
    return $code
}

# The library and the command line.
type_check_macos_and_windows() {
    local packages=(--package smallscope --package smallscope-cli)
    RUSTC_BOOTSTRAP=1 with_toolchain current check "${packages[@]}" -Zbuild-std \
        --target aarch64-apple-darwin
    with_toolchain current check "${packages[@]}" --target x86_64-pc-windows-msvc
}
