/* The table of views. */
#include "output/views/views.h"

#include <string.h>

#define VIEWS(row)                                                                                 \
    row(method) row(line) row(file) row(class) row(gem) row(insn) row(pair) row(thread) row(alloc) \
        row(retained) row(retained_class) row(mark) row(instance) row(query) row(miss) row(tier)   \
            row(interpreted) row(exit) row(invalidation)

#define DECLARE(name) extern const struct yp_view yp_##name##_view;
#define ADDRESS(name) &yp_##name##_view,
VIEWS(DECLARE)
const struct yp_view *const yp_views[] = {VIEWS(ADDRESS) NULL};

const struct yp_view *
yp_view_named(const char *name)
{
    const struct yp_view *const *view = yp_views;

    while (*view && strcmp((*view)->name, name) != 0) view++;
    return *view;
}

bool
yp_accepts_no_frames(const struct yp_profile_query *query, const struct yp_measure *measure,
                     struct yp_error *error)
{
    (void)measure;
    return !(yp_filter_has_patterns(&query->filter) || query->filter.depth) ||
           yp_error_set(error, "--include, --exclude and --depth choose frames; use --mark here");
}
