# The application that the current directory is in, and the patched Ruby that stands in for its own.

source "$root/scripts/lib/stand_ins.sh"

# find_above NAME...: prints the path of the nearest such file at or above the current directory.
find_above() {
    local dir=$PWD name

    while true; do
        for name; do [[ -f $dir/$name ]] && echo "$dir/$name" && return; done
        [[ $dir ]] || return 0
        dir=${dir%/*}
    done
}

read_version_file() {
    LC_ALL=C sed '1s/^\xef\xbb\xbf//; s/\r/ /g; s/#.*//' "$1" | awk 'NF { print $1; exit }'
}

# Asks the ruby in PATH about itself. $own_release stays empty if it does not answer.
ask_own_ruby() {
    local facts

    mapfile -t facts < <(
        unset "${!YARV_PROF@}" RUBYOPT
        ruby -e 'puts RUBY_ENGINE == "ruby" ? RUBY_VERSION : RUBY_ENGINE, defined?(YarvProf) ? "yes" : "",
                      RbConfig::CONFIG["ENABLE_SHARED"], Gem.bindir, Gem.path.join(":")' 2> /dev/null < /dev/null
    )
    # shellcheck disable=SC2034  # each script uses what it needs
    own_release=${facts[0]-} own_is_patched=${facts[1]-} own_is_shared=${facts[2]-} \
        own_programs=${facts[3]-} own_gems=${facts[4]-}
}

# Sets $wanted to the application's version as it is written, and $wanted_by to where. Both are empty
# outside an application. What ask_own_ruby sets holds only if $own_release is $wanted.
find_application() {
    local gemfile locks

    wanted='' own_release=''
    wanted_by=$(find_above .ruby-version)
    gemfile=$(find_above Gemfile gems.rb)
    [[ $wanted_by$gemfile ]] || return 0
    ask_own_ruby
    if [[ $wanted_by ]]; then
        wanted=$(read_version_file "$wanted_by")
        wanted=${wanted#ruby-}
        wanted=${wanted%-yarv-prof}
        [[ $own_release != "$wanted".* ]] || wanted=$own_release
    elif [[ $own_release ]]; then
        wanted=$own_release wanted_by="the ruby in PATH"
    else
        locks=("$gemfile".loc[k] "${gemfile%.rb}".locke[d])
        [[ ${locks[0]-} ]] && wanted=$(sed -n '/^RUBY VERSION/{n; s/^ *ruby \([0-9.]*\).*/\1/p}' "${locks[0]}")
        wanted_by=${wanted:+${locks[0]}}
    fi
}

# Whether the application's gems were compiled for a Ruby with a shared library, as rbenv's, mise's
# and Docker's are. RubyGems loads no extension of the other kind.
wants_shared_ruby() {
    local gemfile static

    if [[ $own_release == "$wanted" ]]; then
        [[ $own_is_shared == yes ]]
    else
        gemfile=$(find_above Gemfile gems.rb)
        static=("${gemfile%/*}"/vendor/bundle/ruby/*/extensions/*/*-static)
        ((${#static[@]} == 0))
    fi
}
