/* The selected SQL statements, by their text and the line that issued them. */
#ifndef YP_ANALYSIS_TABLES_QUERY_TABLE_H
#define YP_ANALYSIS_TABLES_QUERY_TABLE_H

#include "reader/yarvprof.h"

struct yp_query_row {
    const struct yp_query *first;
    int64_t count, total_ns, max_ns;
    int64_t repeats;            /* the most times that it ran in one unit of work */
    const struct yp_mark *unit; /* that one, or NULL if it ran in none */
};

/* Longest first. The caller frees the rows. */
struct yp_query_table {
    struct yp_query_row *rows;
    size_t count;
};

bool yp_query_table(struct yp_run *run, const struct yp_selection *selection,
                    struct yp_query_table *table, struct yp_error *error);

/* Twice can be chance, such as the two ends of a journey. */
enum { YP_LEAST_N_PLUS_ONE = 3 };

static inline bool
yp_is_n_plus_one(const struct yp_query_row *row)
{
    return row->repeats >= YP_LEAST_N_PLUS_ONE && !row->first->housekeeping;
}

#endif
