# Ruby's upstream releases. ruby-build sources this too, so it needs no other file.

# Those that the patches apply to with no fuzz, newest first, each with its tarball's SHA-256. The
# tests have been run on those marked. After a change, run scripts/update-definitions.
releases() {
    cat << 'END'
4.0.5  7d6149079a63f8ae1d326c9fa65c6019ba2dc3155eae7b39159817911c88958e tested
4.0.4  f35f6edfa3dabb3f723f9d0cf1906c6512ae77f4e412ab1e68cc6e91d230fa80
4.0.3  77964acc370d5c8375b9502e5ba6c13c03ef91ab9eb9f521c84fb42b9c9a6b0f
4.0.2  51502b26b50b68df4963336ca41e368cde92c928faf91654de4c4c1791f82aac
4.0.1  3924be2d05db30f4e35f859bf028be85f4b7dd01714142fd823e4af5de2faf9d
4.0.0  2e8389c8c072cb658c93a1372732d9eac84082c88b065750db1e52a5ac630271
3.4.10 ecee2d072a14f2d14347dd56dfd8fe5c3130abf5117bfaacbda0f4ef9cc429ec
3.4.9  7bb4d4f5e807cc27251d14d9d6086d182c5b25875191e44ab15b709cd7a7dd9c tested
3.4.8  53c4ddad41fbb6189f1f5ee0db57a51d54bd1f87f8755b3d68604156a35b045b
3.4.7  23815a6d095696f7919090fdc3e2f9459b2c83d57224b2e446ce1f5f7333ef36
3.4.6  e3c19ab9e8f41b3723124fbc0114cde7cbf55e65aa9c58c12acd89ec9c0dd1b9
3.4.5  1d88d8a27b442fdde4aa06dc99e86b0bbf0b288963d8433112dd5fac798fd5ee tested
3.3.11 59f0fafb1a59a05dc3765117af3fa68e153eb48254708549f321c1e9e078d7a0 tested
3.3.10 b555baa467a306cfc8e6c6ed24d0d27b27e9a1bed1d91d95509859eac6b0e928
3.3.9  d1991690a4e17233ec6b3c7844c1e1245c0adce3e00d713551d0458467b727b1
3.3.8  5ae28a87a59a3e4ad66bc2931d232dbab953d0aa8f6baf3bc4f8f80977c89cab tested
END
}

upstream_url=${RUBY_SOURCE_URL:-https://cache.ruby-lang.org/pub/ruby}

release_url() {
    echo "${upstream_url%/}/${1%.*}/ruby-$1.tar.gz"
}

release_sha256() {
    releases | awk -v release="$1" '$1 == release { print $2 }'
}
