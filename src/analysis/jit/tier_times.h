/* A sampled run's time by the kind of code that was running, in all and for each Ruby method. */
#ifndef YP_ANALYSIS_JIT_TIER_TIMES_H
#define YP_ANALYSIS_JIT_TIER_TIMES_H

#include "analysis/tree/profile.h"

/* A method's are those of its own instructions, the C functions that it called, and the compiling
 * and collecting that those set off. Waiting is in none. */
struct yp_tier_times {
    const struct yp_method *method; /* NULL in the sum */
    int64_t compiled_ns, interpreted_ns, compiler_ns, c_ns, gc_ns, all_ns;
    int64_t samples, interpreted_samples;
    enum yp_tier reason; /* the commonest for the interpreted time, if there is any */
};

struct yp_tier_profile {
    struct yp_tier_times sum;
    struct yp_tier_times *methods; /* those that have any and are not hidden, most first */
    size_t method_count;
};

/* Why the run has nothing to say of a JIT's work, as a sentence; or NULL if it has. */
const char *yp_why_no_tiers(const struct yp_info *info);

/* For a run that has. It replays that, unless `tree` is a profile with `tiers`. Free `methods`
 * afterwards. */
bool yp_tier_profile_read(struct yp_run *run, const struct yp_profile_query *query,
                          const struct yp_profile *tree, struct yp_tier_profile *profile,
                          struct yp_error *error);

/* What one worker has found for each method. */
struct yp_tier_sums *yp_tier_sums_make(const struct yp_info *info, struct yp_arena *arena);
void yp_tier_sums_add(struct yp_tier_sums *sums, const struct yp_cursor *cursor,
                      enum yp_time_kind kind, double ns);
void yp_tier_sums_merge(struct yp_tier_sums *into, const struct yp_tier_sums *from,
                        const struct yp_info *info);

#endif
