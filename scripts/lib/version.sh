# Which Ruby is meant. A version is a series (3.4) or a release (3.4.5).

source "$root/scripts/lib/releases.sh"

all_series=("${tested_releases[@]%.*}")

series_of() {
    cut -d . -f 1,2 <<< "$1"
}

tested_release() {
    printf '%s\n' "${tested_releases[@]}" | grep "^$1\."
}

# supported_version TEXT ORIGIN: prints the version in a name such as ruby-3.4.5-yarv-prof.
supported_version() {
    local version=${1#ruby-}

    version=${version%-yarv-prof}
    [[ $version =~ ^[0-9]+\.[0-9]+(\.[0-9]+)?$ &&
        " ${all_series[*]} " == *" $(series_of "$version") "* ]] ||
        die "Ruby ${1@Q}, from $2, is not supported." \
            "There are patches for these series: ${all_series[*]}. Name one, or a release such as ${tested_releases[0]}."
    echo "$version"
}

# Prints the path of the nearest .ruby-version at or above the current directory, if there is one.
find_version_file() {
    local dir=$PWD

    until [[ -f $dir/.ruby-version ]]; do
        [[ $dir ]] || return 0
        dir=${dir%/*}
    done
    echo "$dir/.ruby-version"
}

read_version_file() {
    local word

    word=$(LC_ALL=C sed '1s/^\xef\xbb\xbf//; s/\r/ /g; s/#.*//' "$1" | awk 'NF { print $1; exit }')
    [[ $word ]] || die "$1 names no version." "Write one in it, or name one on the command line."
    supported_version "$word" "$1"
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
