# The Debian packages that each job needs. In PACKAGE:PROGRAM, a PROGRAM on the PATH will do instead,
# wherever it came from.

# shellcheck disable=SC2034  # each script uses the lists that it needs
{
    ruby_packages=(
        gcc libc6-dev make patch pkg-config:pkg-config curl:curl ca-certificates xz-utils
        libdw-dev libffi-dev libgmp-dev libssl-dev libyaml-dev libzstd-dev uthash-dev zlib1g-dev
    )
    build_packages=(
        "${ruby_packages[@]}" autoconf automake libtool
        check libjansson-dev libprotobuf-c-dev protobuf-c-compiler
        gnuplot-nox:gnuplot fonts-dejavu-core
    )
    test_packages=(
        "${build_packages[@]}" chromium:chromium chromium-sandbox:chromium
        firefox-esr:firefox-esr golang-go:go libdevel-nytprof-perl npm:npm
        redis-server:redis-server ruby-build:ruby-build valgrind:callgrind_annotate zstd:zstd
    )
    lint_packages=(clang-format clang-tidy npm:npm rubocop shellcheck)
}

missing_packages() {
    local entry status

    for entry; do
        [[ $entry == *:* ]] && command -v "${entry#*:}" > /dev/null && continue
        status=$(dpkg-query --show --showformat '${db:Status-Status}\n' "${entry%:*}" 2>&1) || true
        grep -qx installed <<< "$status" || echo "${entry%:*}"
    done
}

install_packages() {
    local missing apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)

    [[ -z ${SKIP_PACKAGES-} ]] || return 0
    if ! command -v apt-get > /dev/null; then
        say "There is no apt here. If a step fails, install this system's equivalents of:" \
            "  ${*%:*}"
        return
    fi
    mapfile -t missing < <(missing_packages "$@")
    ((${#missing[@]})) || return 0

    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    say "Installing missing packages: ${missing[*]}"
    # One unreachable source fails the update, though the packages may well be had from the others.
    "${apt[@]}" update >&2 || true
    "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" > /dev/null ||
        die "could not install the packages. As root, run:" "  apt-get install ${missing[*]}" \
            "If they are installed in some other way, set SKIP_PACKAGES=1."
}
