# Ruby's upstream releases. ruby-build sources this too, so it defines nothing else.

# For each series, newest first, the release that the patches are made from and tested on.
# shellcheck disable=SC2034
tested_releases=(3.4.5 3.3.8)

upstream_url=${RUBY_SOURCE_URL:-https://cache.ruby-lang.org/pub/ruby}

release_url() {
    echo "${upstream_url%/}/${1%.*}/ruby-$1.tar.gz"
}

release_sha256() {
    case $1 in
    3.3.8) echo 5ae28a87a59a3e4ad66bc2931d232dbab953d0aa8f6baf3bc4f8f80977c89cab ;;
    3.3.11) echo 59f0fafb1a59a05dc3765117af3fa68e153eb48254708549f321c1e9e078d7a0 ;;
    3.4.5) echo 1d88d8a27b442fdde4aa06dc99e86b0bbf0b288963d8433112dd5fac798fd5ee ;;
    3.4.10) echo ecee2d072a14f2d14347dd56dfd8fe5c3130abf5117bfaacbda0f4ef9cc429ec ;;
    esac
}
