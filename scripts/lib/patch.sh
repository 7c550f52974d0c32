# Puts the patches and the recorder into a Ruby source tree, rewriting only files whose content
# changes, so that make rebuilds little.

patches_of() {
    local patch

    for patch in "$root/patches/$1"/*.patch; do echo "$patch"; done
}

# Prints the files that a patch touches.
files_of() {
    awk '/^\+\+\+ / && previous ~ /^--- / { sub(/^[^\/]*\//, "", $2); print $2 } { previous = $0 }' "$1"
}

apply_patch() {
    patch --directory "$1" --strip 1 --fuzz 0 --force --silent --no-backup-if-mismatch --reject-file - < "$2"
}

# A file that a patch creates counts as empty before it.
or_empty() {
    if [[ -e $1 ]]; then echo "$1"; else echo /dev/null; fi
}

# copy_file FROM_DIR TO_DIR FILE
copy_file() {
    cmp -s "$1/$3" "$2/$3" || install -D -m 644 "$(or_empty "$1/$3")" "$2/$3"
}

list_files() {
    find "$1" -type f -printf '%P\n'
}

copy_recorder() {
    local file

    mkdir -p "$1/yarv_prof"
    for file in $(list_files "$1/yarv_prof"); do
        [[ -e $root/src/$file ]] || rm "$1/yarv_prof/$file"
    done
    for file in $(list_files "$root/src" | grep -E '^(format/|recorder/|mri/|integrations/|unwinder/|support/error\.)'); do
        copy_file "$root/src" "$1/yarv_prof" "$file"
    done
}

# The tree keeps the original of each file that was ever patched. The patches are applied to copies
# of those, so a failure leaves the tree as it was, and a changed patch needs no undoing.
apply_patches() {
    local tree=$1 release=$2 state=$1/.yarv-prof patches patch file
    local originals=$state/originals staged=$state/staged

    mapfile -t patches < <(patches_of "${release%.*}")
    ((${#patches[@]})) || die "there are no patches in $root/patches/${release%.*}."
    # While the patches stay the same, a maintainer's edits to the tree are left alone.
    cat "${patches[@]}" | cmp -s - "$state/applied" && return

    rm -rf "$staged"
    mkdir -p "$originals"
    for file in $(for patch in "${patches[@]}"; do files_of "$patch"; done); do
        [[ -e $originals/$file ]] || install -Dp -m 644 "$(or_empty "$tree/$file")" "$originals/$file"
    done
    cp -a "$originals" "$staged"
    for patch in "${patches[@]}"; do
        apply_patch "$staged" "$patch" >&2 ||
            die "${patch#"$root/"} does not apply to this source of Ruby $release." \
                "The patches are made for an unmodified Ruby $(tested_release "${release%.*}"): build that release."
    done
    for file in $(list_files "$staged"); do copy_file "$staged" "$tree" "$file"; done
    # A newer vm_opts.h makes Ruby's make regenerate *.inc, which needs a host Ruby.
    [[ ! -e $originals/vm_opts.h ]] || touch -r "$originals/vm_opts.h" "$tree/vm_opts.h"
    cat "${patches[@]}" > "$state/applied"
    rm -rf "$staged"
}

# patch_tree TREE RELEASE
patch_tree() {
    apply_patches "$1" "$2"
    copy_recorder "$1"
}
