/* Collects the rows of a flat table by name. */
#ifndef YP_ANALYSIS_ROWS_H
#define YP_ANALYSIS_ROWS_H

#include "analysis/flat.h"

#include <uthash.h>

struct yp_group {
    struct yp_row row;
    size_t open;     /* how many nodes on the walk's stack count towards it */
    double heaviest; /* of a line: the weight there of the method that its row names */
    UT_hash_handle hh;
};

struct yp_rows {
    const struct yp_profile *profile;
    struct yp_group *groups;
    struct yp_flat flat;
};

/* Finds the group of this name, or adds it with a copy of the name. */
struct yp_group *yp_rows_group(struct yp_rows *rows, const char *name);

/* Recursion counts once: only the outermost node on a stack adds to a total. */
static inline void
yp_group_visit(struct yp_group *group, const struct yp_walk *walk)
{
    if (walk->leaving)
        group->open--;
    else if (group->open++ == 0)
        yp_figures_add(&group->row.total, &walk->node->total);
}

/* Adds a group for each line that the chosen methods ran; NULL chooses them all. */
void yp_rows_add_lines(struct yp_rows *rows, const bool *chosen);

#endif
