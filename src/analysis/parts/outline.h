/* The heaviest nodes of a call tree, numbered so that figures can be kept apart from them. */
#ifndef YP_ANALYSIS_PARTS_OUTLINE_H
#define YP_ANALYSIS_PARTS_OUTLINE_H

#include "analysis/tree/profile.h"

struct yp_outline_node {
    struct yp_key key; /* its parent here, its method, and the line that calls it */
    const struct yp_node *node;
    uint32_t parent;
    struct yp_figures merged; /* the totals of its callees that are left out */
};

struct yp_outline {
    const struct yp_profile *profile;
    struct yp_outline_node *nodes; /* in the order of a walk, so the root is first */
    size_t count;
    struct yp_index index;
};

/* The greatest share that figures have of the run, by any measure. What is light in time can be
 * heavy in memory. */
double yp_greatest_share(const struct yp_profile *profile, const struct yp_figures *figures);

/* Keeps up to `most` nodes below the root, and none under `min_percent`. */
struct yp_outline yp_outline_make(const struct yp_profile *profile, double min_percent,
                                  size_t most);
void yp_outline_free(struct yp_outline *outline);

/* The number of the node that `parent` calls from this line, or 0 if it is left out. */
uint32_t yp_outline_child(const struct yp_outline *outline, uint32_t parent,
                          const struct yp_method *method, int32_t line);

static inline int32_t
yp_line_of(const struct yp_instruction *instruction)
{
    return instruction ? instruction->line : 0;
}

#endif
