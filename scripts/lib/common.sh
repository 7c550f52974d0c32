# Messages, and long steps with their log. Every script sources this first.

set -euo pipefail
shopt -s inherit_errexit nullglob
unset CDPATH

# The checkout, or the installed copy of what the scripts need from it.
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")

in_checkout() {
    [[ -f $root/configure.ac ]]
}

say() {
    printf '%s\n' "$@" >&2
}

die() {
    say "${0##*/}: $1" "${@:2}"
    exit 1
}

die_of_usage() {
    say "${0##*/}: $1" "Run it with --help to see its arguments."
    exit 2
}

# Keeps the settings of the user's own Ruby from the one that is built or tested.
clear_ruby_environment() {
    unset "${!YARV_PROF@}" "${!GEM_@}" "${!BUNDLE@}" RUBYOPT RUBYLIB
}

# Holds a lock on a directory until descriptor 9 is closed.
lock() {
    mkdir -p "$1" || die "cannot create $1."
    exec 9< "$1"
    flock --nonblock 9 && return
    say "Waiting for another build that is using $1"
    flock 9
}

# The last run's log stays until this one has a step to write down.
start_log() {
    log=$1 log_is_old=yes
}

# Shows the log's last line: in place on a terminal, and otherwise once a minute.
show_progress() {
    local start=$SECONDS ticks=0 elapsed line columns

    while sleep 1 > /dev/null 2>&1 && kill -0 $$ 2> /dev/null; do
        [[ -t 2 ]] || ((++ticks % 60 == 0)) || continue
        elapsed=$((SECONDS - start))
        printf -v line '  %d:%02d  %s' $((elapsed / 60)) $((elapsed % 60)) \
            "$(tail -n 1 "$log" | tr -cd '[:print:]')"
        if [[ -t 2 ]]; then
            columns=$(stty size <&2 | cut -d ' ' -f 2)
            printf '\r\e[K%s' "${line:0:columns > 0 ? columns - 1 : 79}" >&2
        else
            say "${line:0:100}"
        fi
    done
}

# try_step TITLE COMMAND...: runs the command with its output in the log, and returns its status.
try_step() {
    local status=0 ticker

    say "$1"
    [[ -z $log_is_old ]] || : > "$log"
    log_is_old=
    printf '\n==> %s\n' "${*:2}" >> "$log"
    show_progress > /dev/null 9<&- &
    ticker=$!
    "${@:2}" >> "$log" 2>&1 < /dev/null || status=$?
    kill "$ticker" 2> /dev/null || true
    wait "$ticker" || true
    [[ ! -t 2 ]] || printf '\r\e[K' >&2
    return "$status"
}

# The same for a step that must succeed.
step() {
    try_step "$@" && return
    tail -n 25 "$log" >&2
    die "this step failed: $1" "The whole log is in $log. Run the same command again to resume."
}
