# Which Ruby is meant. A version is a series (3.4) or a release (3.4.5).

source "$root/scripts/lib/releases.sh"

mapfile -t all_series < <(releases | cut -d . -f 1,2 | uniq)

series_of() {
    cut -d . -f 1,2 <<< "$1"
}

# Prints the newest release of a series that the tests have been run on.
tested_release() {
    releases | awk -v series="$1." 'index($1, series) == 1 && $3 && !found++ { print $1 }'
}

# supported_version TEXT ORIGIN: prints the version in a name such as ruby-3.4.5-yarv-prof.
supported_version() {
    local version=${1#ruby-}

    version=${version%-yarv-prof}
    [[ $version =~ ^[0-9]+\.[0-9]+(\.[0-9]+)?$ &&
        " ${all_series[*]} " == *" $(series_of "$version") "* ]] ||
        die "Ruby ${1@Q}, from $2, is not supported." \
            "There are patches for these series: ${all_series[*]}. Name one, or a release such as $(tested_release "${all_series[0]}")."
    echo "$version"
}

# Prints the release of a source tree or a tarball of one.
release_of_source() {
    local headers

    if [[ -d $1 ]]; then
        headers=$(cat "$1/include/ruby/version.h" "$1/version.h" 2> /dev/null) || true
    else
        headers=$(tar -xOf "$1" --wildcards --no-wildcards-match-slash --occurrence \
            '*/include/ruby/version.h' '*/version.h' 2> /dev/null) || true
    fi
    awk '/^# *define RUBY_API_VERSION_MAJOR / { major = $NF }
         /^# *define RUBY_API_VERSION_MINOR / { minor = $NF }
         /^# *define RUBY_VERSION_TEENY /     { teeny = $NF }
         END { if (major == "" || teeny == "") exit 1; print major "." minor "." teeny }' \
        <<< "$headers" ||
        die "$1 is not Ruby's source: it has no version.h." \
            "Give a whole release tarball, or the directory that one unpacks to."
}
