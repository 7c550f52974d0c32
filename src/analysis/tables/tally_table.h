/* A run's tallies, such as cache misses and YJIT's exits, summed by line or by instruction. */
#ifndef YP_ANALYSIS_TABLES_TALLY_TABLE_H
#define YP_ANALYSIS_TABLES_TALLY_TABLE_H

#include "analysis/filter.h"
#include "analysis/tree/profile.h"

/* Sets of kinds. */
enum {
    YP_EXITS = 1 << YP_TALLY_EXIT,
    YP_CACHE_MISSES =
        1 << YP_TALLY_CALL_MISS | 1 << YP_TALLY_VARIABLE_MISS | 1 << YP_TALLY_CONSTANT_MISS,
    YP_MISSES = YP_CACHE_MISSES | 1 << YP_TALLY_DYNAMIC_SEND,
};

/* Every cache misses while it warms up. An instruction's misses make no row until this many of them
 * were for a class, a shape or a cause that it had met before. */
enum { YP_LEAST_REPEATED_MISSES = 10 };

/* Each kind has rows of its own. An opcode's are for one line. */
enum yp_tally_grouping { YP_TALLY_BY_LINE, YP_TALLY_BY_OPCODE, YP_TALLY_BY_INSTRUCTION };

struct yp_tally_query {
    unsigned kinds;
    enum yp_tally_grouping by;
    const struct yp_filter *filter;   /* the methods that it hides are left out; or NULL */
    const struct yp_profile *profile; /* with positions, for `runs`; or NULL */
};

struct yp_tally_detail {
    const char *text;
    int64_t count;
};

struct yp_tally_row {
    enum yp_tally_kind kind;
    const struct yp_instruction *instruction; /* the one with the most */
    const struct yp_method *method;           /* and what that is in */
    int64_t count;
    int64_t runs;    /* of the instructions that it counts, or 0 if the run doesn't say */
    int64_t variety; /* the most details that `instruction` had in one process */
    struct yp_tally_detail *details; /* its own, most first; those that read the same are one */
    size_t detail_count;
};

struct yp_tally_table {
    struct yp_tally_row *rows; /* most first */
    size_t count;
    int64_t totals[YP_TALLY_KINDS]; /* with the misses that make no row */
    struct yp_arena arena;
};

struct yp_tally_table yp_tally_table(const struct yp_info *info,
                                     const struct yp_tally_query *query);
void yp_tally_table_free(struct yp_tally_table *table);

#endif
