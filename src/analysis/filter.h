/* Which frames a view shows. A hidden frame's figures go to its nearest shown caller. */
#ifndef YP_ANALYSIS_FILTER_H
#define YP_ANALYSIS_FILTER_H

#include "reader/yarvprof.h"

struct yp_patterns {
    const char **items;
    size_t count;
};

/* All zeros shows everything. */
struct yp_filter {
    struct yp_patterns include, exclude;
    uint64_t depth;   /* the most shown frames on a stack, or 0 */
    const bool *kept; /* by method: those that no pattern hides; or NULL */
};

static inline bool
yp_filter_has_patterns(const struct yp_filter *filter)
{
    return filter->include.count || filter->exclude.count;
}

enum yp_visibility {
    YP_HIDDEN,
    YP_SHOWN,
    YP_LIKE_CALLER, /* a C function or built-in that no pattern names: hidden if its caller is */
    YP_FOLDED,      /* a block that counts as its caller, but hides nothing that it calls */
};

enum yp_visibility yp_filter_method(const struct yp_filter *filter, const struct yp_method *method);

/* Whether it is one of Ruby's own, such as Array#each, that this version has in Ruby, not in C. */
bool yp_is_built_in(const struct yp_method *method);

/* A block's name without its "block in "; any other name as it is. */
const char *yp_enclosing_name(const struct yp_method *method);

/* Whether a pattern matches the method's name, its owner or its path. */
bool yp_pattern_matches(const char *pattern, const struct yp_method *method);
bool yp_pattern_matches_file(const char *pattern, const struct yp_method *method);

#endif
