/* What the selected marks took, by name or one by one. */
#ifndef YP_ANALYSIS_TABLES_MARK_TABLE_H
#define YP_ANALYSIS_TABLES_MARK_TABLE_H

#include "analysis/tree/profile.h"

enum { YP_MOST_INSTANCES = 10000 };

/* A mark's length is wall time. Where probes slowed it down, or on the CPU clock, it is the sum of
 * its four times instead. */
struct yp_mark_row {
    const struct yp_mark *slowest;
    int64_t count, total_ns, p50_ns, p99_ns, max_ns;
    struct yp_figures figures; /* of the marks' own fibers, with the marks inside them */
    int64_t queries, query_ns;
};

/* Longest first. The caller frees the rows. */
struct yp_mark_table {
    struct yp_mark_row *rows;
    size_t count;
    size_t marks; /* that were selected */
};

/* With `instances`, a row is one of the YP_MOST_INSTANCES longest marks. Without `costs`, it
 * reads the run for them. */
bool yp_mark_table(struct yp_run *run, const struct yp_selection *selection, bool instances,
                   const struct yp_mark_costs *costs, struct yp_mark_table *table,
                   struct yp_error *error);

#endif
