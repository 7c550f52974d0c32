# The patched Rubies that `yarv-prof record` uses in place of an application's own: a link to each
# one's prefix, named for its release. record.c and ruby-build look here too.
stand_ins=${XDG_STATE_HOME:-$HOME/.local/state}/yarv-prof/rubies

# add_stand_in RELEASE PREFIX
add_stand_in() {
    mkdir -p "$stand_ins" && ln -sfn "$2" "$stand_ins/$1"
}
