/* YJIT's invalidations, by cause and by the line that caused them. */
#ifndef YP_ANALYSIS_JIT_INVALIDATION_TABLE_H
#define YP_ANALYSIS_JIT_INVALIDATION_TABLE_H

#include "analysis/filter.h"
#include "support/memory.h"

struct yp_invalidation_row {
    const char *cause; /* one word, as docs/jit.md lists them */
    const struct yp_instruction *instruction;
    const struct yp_method *method;
    const char *subject;   /* the method, constant or class that changed most often; or empty */
    int64_t subject_count; /* how many did */
    int64_t count, blocks, compile_ns;
};

struct yp_invalidation_table {
    struct yp_invalidation_row *rows; /* most compile time first */
    size_t count;
    struct yp_invalidation_row sum; /* only its last three figures; its blocks include the next */
    /* Blocks that were compiled before their constant had been looked up. That is how YJIT warms
     * up, so they make no rows. */
    int64_t first_lookups;
    struct yp_arena arena;
};

/* Leaves out the lines of methods that the filter hides. */
struct yp_invalidation_table yp_invalidation_table(const struct yp_info *info,
                                                   const struct yp_filter *filter);
void yp_invalidation_table_free(struct yp_invalidation_table *table);

#endif
