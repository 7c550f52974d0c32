# The Rubies that a checkout's own scripts build.

source "$root/scripts/lib/version.sh"
source "$root/scripts/lib/download.sh"

# Sets $versions, newest first. On Debian these are releases that its archive has, or that have been
# downloaded already, so that no other host is asked. Elsewhere, or if there are none, every series.
choose_versions() {
    local series lacking=()

    versions=()
    lock "$downloads"
    start_log "$downloads/download.log"
    if update_debian_index; then
        for series in "${all_series[@]}"; do
            if get_any_release "$series"; then versions+=("$(release_of_tarball)"); else lacking+=("$series"); fi
        done
    fi
    exec 9<&-
    if ((${#versions[@]} == 0)); then
        versions=("${all_series[@]}")
    elif ((${#lacking[@]})); then
        say "Leaving out Ruby ${lacking[*]}, which Debian's archive lacks." \
            "  To include a series from now on, run scripts/build-ruby with its name."
    fi
}

# From the root directory, so that the build is for no application.
# shellcheck disable=SC2034
build_ruby=(env -C / "$root/scripts/build-ruby")
