# Builds yarv-prof itself in build/.

# build_tool OPTION: an earlier configuration is kept if it has this option, which may be empty.
build_tool() {
    local build=$root/build

    mkdir -p "$build"
    start_log "$build/build.log"
    [[ -f $root/configure && -f $root/Makefile.in ]] ||
        step "Generating yarv-prof's configure" autoreconf --install "$root"
    [[ -f $build/Makefile && $("$build/config.status" --config) == *"$1"* ]] ||
        step "Configuring yarv-prof" env -C "$build" ../configure ${1:+"$1"}
    step "Building yarv-prof" make -C "$build" -j "$(nproc)"
}
