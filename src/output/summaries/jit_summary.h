/* What `yarv-prof jit` says of a run. */
#ifndef YP_OUTPUT_SUMMARIES_JIT_SUMMARY_H
#define YP_OUTPUT_SUMMARIES_JIT_SUMMARY_H

#include "output/tables/jit_tables.h"

struct yp_jit_summary {
    const struct yp_info *info;
    struct yp_tier_profile tiers;
    /* Tallies are of whole recordings, so these are empty for a part of one. */
    bool has_tallies;
    struct yp_tally_table exits, sends, filled;
    struct yp_invalidation_table invalidations;
    struct yp_arena arena;
};

/* `profile` can be NULL. Fails, saying why, if the run has nothing on YJIT. Free it either way. */
bool yp_jit_summary_read(struct yp_run *run, const struct yp_profile_query *query,
                         const struct yp_profile *profile, struct yp_jit_summary *summary,
                         struct yp_error *error);
void yp_jit_summary_free(struct yp_jit_summary *summary);

/* A labelled line for each topic. */
void yp_jit_summary_write(FILE *out, struct yp_jit_summary *summary);

/* The same figures, for scripts. The caller frees its `rows`. */
struct yp_table yp_jit_summary_table(struct yp_jit_summary *summary);

#endif
