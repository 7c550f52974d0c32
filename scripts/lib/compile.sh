# The steps from a source to an installed Ruby. They work in $work, where each leaves a stamp that
# says what it was done with, so that a second run skips it and an interrupted run resumes.
#
#   $work/src   the patched source      $work/obj   where configure and make run

stamp_is() {
    [[ -f $work/$1.stamp && $(< "$work/$1.stamp") == "$2" ]]
}

stamp() {
    printf '%s\n' "$2" > "$work/$1.stamp"
}

# unpack_ruby SOURCE
unpack_ruby() {
    local identity

    if [[ -d $1 ]]; then
        [[ ! -e $1/config.status ]] ||
            die "Ruby has been configured inside $1." "Run make distclean there, or give a tarball."
        identity=$(find "$1" -type f -printf '%P %s %T@\n' | LC_ALL=C sort | sha256sum)
    else
        identity=$(sha256sum < "$1")
    fi
    stamp_is unpacked "$identity" && return
    [[ $1/ != "$work"/* ]] || die "$1 is this script's own copy." "Leave out --source to build it."

    rm -rf "$work"/*.stamp "$work/src" "$work/obj"
    step "Unpacking $name" unpack "$1" "$work/src"
    [[ -f $work/src/configure ]] ||
        die "$1 has no configure script." "Give a release of Ruby: a git checkout needs a host Ruby."
    stamp unpacked "$identity"
}

# configure_ruby PREFIX ARGUMENT...
configure_ruby() {
    # Without a base Ruby, make install takes the bundled gems from the tarball, not the network.
    # -g1 keeps line numbers for backtraces and compiles faster than Ruby's -ggdb3.
    # Aligned, a function that the patches only move runs as fast as it does in the stock build.
    local arguments=(--without-baseruby --disable-install-doc debugflags=-g1
        cflags=-falign-functions=64 "${@:2}")
    local rustc settings

    rustc=$(rustc --version 2> /dev/null) || true
    settings="${arguments[*]} ${CC-} ${CFLAGS-} ${CPPFLAGS-} ${LDFLAGS-} ${rustc:+rustc}"
    stamp_is settings "$settings" && stamp_is prefix "$1" && return

    # Objects outlast a change of prefix, but make knows nothing of any other setting.
    stamp_is settings "$settings" || rm -rf "$work/obj"
    rm -f "$work"/{prefix,installed}.stamp
    mkdir -p "$work/obj"
    stamp settings "$settings"
    say "A whole build of Ruby takes a few minutes. Its log is $log"
    [[ $rustc ]] || say "There is no rustc, so this Ruby will have no YJIT or ZJIT."
    step "Configuring $name" env -C "$work/obj" ../src/configure --prefix="$1" "${arguments[@]}"
    stamp prefix "$1"
}

# Ruby's make carries on when an extension's library is missing.
check_ruby() {
    try_step "Checking $name" "$1/bin/ruby" -ropenssl -rpsych -rzlib -rbigdecimal -e '' && return
    tail -n 5 "$log" >&2
    rm "$work/settings.stamp"
    die "$name was built without a part of its standard library." \
        "Install the headers for OpenSSL, libyaml and zlib, and run this again. The log is in $log."
}

# install_ruby PREFIX
install_ruby() {
    local switches

    # make cannot see a change to vm_opts.h, whose time is kept.
    switches=$(sha256sum < "$work/src/vm_opts.h")
    if ! stamp_is switches "$switches"; then
        rm -rf "$work"/obj/*.o "$work/obj/yarv_prof" "$work/installed.stamp"
        stamp switches "$switches"
    fi
    # Another build may have been installed in the same prefix since.
    [[ -f $work/installed.stamp && -z $(find "$work/src" -newer "$work/installed.stamp" -print -quit) ]] &&
        cmp -s "$work/obj/ruby" "$1/bin/ruby" && return

    rm -f "$work/installed.stamp"
    step "Compiling $name" make -C "$work/obj" -j "$(nproc)"
    if [[ $flavour != stock ]] && ! try_step "Testing $name" "$root/scripts/self-check" "$work/obj/ruby"; then
        tail -n 12 "$log" >&2
        die "$name failed its self-check, so it was not installed." \
            "The patches are tested on Ruby $(tested_release "${release%.*}"). The log is in $log."
    fi
    step "Installing $name" make -C "$work/obj" install
    check_ruby "$1"
    stamp installed "$1"
}
