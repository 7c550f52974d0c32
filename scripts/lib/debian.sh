# Ruby's source from Debian's archive. apt checks it against the archive's signature. It runs with
# state of its own under $downloads, so it needs no root and the system's sources stay as they are.

debian_suites=(trixie unstable experimental)
debian_keyring=/usr/share/keyrings/debian-archive-keyring.gpg
on_debian=

# Prints the mirror that this system uses, if the system is Debian.
debian_mirror() {
    # shellcheck disable=SC2016  # apt expands this
    local targets=(apt-get indextargets --format '$(REPO_URI)' 'Component: main')

    grep -qsx ID=debian /etc/os-release || return 0
    # The first form needs downloaded package lists, which a container image often lacks.
    {
        "${targets[@]}" 'Label: Debian'
        "${targets[@]}" --no-release-info "Release: $(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)"
    } | sed -n 1p
}

private_apt() {
    local state=$downloads/apt

    "$1" -o Dir::Etc::sourcelist="$state/sources.list" -o Dir::Etc::sourceparts=/dev/null \
        -o Dir::State::lists="$state/lists" -o Dir::Cache="$state" "${@:2}"
}

# Fails if Debian's archive is not the place to look, and otherwise sets $on_debian.
update_debian_index() {
    local mirror suite

    [[ -z $on_debian ]] || return 0
    [[ -z ${RUBY_SOURCE_URL-} ]] && mirror=$(debian_mirror) && [[ $mirror ]] || return 1
    on_debian=yes
    mkdir -p "$downloads/apt/lists/partial"
    for suite in "${debian_suites[@]}"; do
        echo "deb-src [signed-by=$debian_keyring] $mirror $suite main"
    done > "$downloads/apt/sources.list"
    # One suite's index may be enough.
    try_step "Reading Debian's list of source packages" private_apt apt-get update ||
        sed -n 's/^E: /  /p' "$log" >&2
}

# Prints the package versions listed for a series, such as 3.3.8-2, newest first.
debian_versions() {
    private_apt apt-cache showsrc --only-source "ruby$1" 2>> "$log" |
        sed -n 's/^Version: //p' | sort -urV
}

download_debian_package() (
    cd "$downloads/apt" && private_apt apt-get source --download-only --only-source "$1"
)

# An index can list a version whose files are gone, so each one is tried.
download_from_debian() {
    local package=ruby${1%.*} version

    for version in $(debian_versions "${1%.*}" | grep "^$1-"); do
        try_step "Downloading Debian's source package $package $version" \
            download_debian_package "$package=$version" &&
            mv "$downloads/apt/${package}_$1.orig.tar.xz" "$downloads/ruby-$1.tar.xz" && return
    done
    say "Debian's archive has no Ruby $1 to download."
    return 1
}
