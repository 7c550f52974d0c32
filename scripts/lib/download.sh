# Gets Ruby's source. Only verified tarballs are kept in $downloads, as ruby-RELEASE.tar.*.

source "$root/scripts/lib/debian.sh"

# What is downloaded and built stays in a checkout's build/, or else in the user's cache.
if in_checkout; then
    cache=$root/build/ruby
else
    cache=${XDG_CACHE_HOME:-$HOME/.cache}/yarv-prof
fi
downloads=$cache/downloads

http_get() {
    curl --fail --location --silent --show-error --connect-timeout 20 --speed-time 60 "$@"
}

# A release that releases.sh doesn't know is checked against upstream's own list.
upstream_sha256() {
    release_sha256 "$1" | grep . ||
        http_get "${upstream_url%/}/index.txt" 2>> "$log" |
        awk -v file="/ruby-$1.tar.gz" '
            substr($2, length($2) - length(file) + 1) == file { print $4; found = 1 }
            END { exit !found }'
}

download_from_upstream() {
    local url partial=$downloads/partial expected actual

    url=$(release_url "$1")
    if ! try_step "Downloading $url" http_get --output "$partial" "$url"; then
        say "  $(tail -n 1 "$log")"
        return 1
    fi
    expected=$(upstream_sha256 "$1") ||
        die "cannot verify $url: ${upstream_url%/}/index.txt gives no checksum for it." \
            "Download and check it yourself, and give it with --source."
    actual=$(sha256sum < "$partial" | cut -d ' ' -f 1)
    [[ $actual == "$expected" ]] ||
        die "$url is damaged or is not Ruby's release." "  expected SHA-256 $expected" \
            "  actual SHA-256   $actual" "Try again, or give a good copy with --source."
    mv "$partial" "$downloads/ruby-$1.tar.gz"
}

# Sets $tarball to the newest download whose release matches the pattern.
find_download() {
    # shellcheck disable=SC2206  # it is a pattern
    local found=("$downloads"/ruby-$1.tar.*)

    tarball=$(printf '%s\n' "${found[@]}" | sort -V | tail -n 1)
    [[ $tarball ]]
}

release_of_tarball() {
    local name=${tarball##*/ruby-}

    echo "${name%.tar.*}"
}

# Sets $tarball to a release of the series that is at hand, or that Debian has. Of Debian's, those
# in releases.sh come first.
get_any_release() {
    local release offered

    find_download "$1.*" && return
    [[ $on_debian ]] || return 1
    offered=$(debian_versions "$1" | cut -d - -f 1)
    for release in $({ releases | cut -d ' ' -f 1 | grep -xF "$offered" || true; echo "$offered"; } | awk '!seen[$0]++'); do
        download_from_debian "$release" && find_download "$release" && return
    done
    return 1
}

# Sets $tarball. For a series this is its newest tested release, or failing that any other.
get_version() {
    local release=$1

    [[ $1 == *.*.* ]] || release=$(tested_release "$1")
    find_download "$release" && return
    if { update_debian_index && download_from_debian "$release"; } || download_from_upstream "$release"; then
        find_download "$release"
    else
        [[ $1 != "$release" ]] && get_any_release "$1"
    fi
}

# get_source VERSION...: sets $tarball to the source of the first version that can be had.
get_source() {
    local version

    lock "$downloads"
    start_log "$downloads/download.log"
    for version; do
        if get_version "$version"; then
            exec 9<&-
            return
        fi
    done
    version=$*
    die "could not download Ruby ${version// / or }. The log is in $log." \
        "Check the version and the network, set RUBY_SOURCE_URL to a mirror, or give a tarball with --source."
}

# unpack SOURCE DIR: makes DIR a copy of a tarball or a tree, keeping the files' times.
unpack() {
    mkdir -p "$2" || return
    if [[ -d $1 ]]; then
        cp -a --no-preserve=ownership "$1/." "$2" && chmod -R u+w "$2"
    else
        tar -xf "$1" -C "$2" --strip-components 1 --no-same-owner
    fi
}
