# What the definitions in share/ruby-build have in common. This runs inside ruby-build.

yarv_prof_scripts=$(dirname "${BASH_SOURCE[0]}")/..
# shellcheck source=releases.sh
source "$yarv_prof_scripts/lib/releases.sh"
# shellcheck source=stand_ins.sh
source "$yarv_prof_scripts/lib/stand_ins.sh"

build_package_yarv_prof() {
    "$yarv_prof_scripts/patch-ruby" .
}

build_package_self_check() {
    "$yarv_prof_scripts/self-check" "$PWD/ruby"
}

install_patched_ruby() {
    "$yarv_prof_scripts/check-requirements"
    package_option ruby configure --without-baseruby
    install_package "ruby-$1" "$(release_url "$1")#$(release_sha256 "$1")" \
        yarv_prof enable_shared standard_build self_check standard_install
    add_stand_in "$1" "$PREFIX_PATH"
}
