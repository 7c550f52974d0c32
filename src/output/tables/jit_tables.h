/* YJIT's work as tables. The caller frees the `rows` of each. Their text is put in the arena, or is
 * that of what they were made from. */
#ifndef YP_OUTPUT_TABLES_JIT_TABLES_H
#define YP_OUTPUT_TABLES_JIT_TABLES_H

#include "analysis/jit/invalidation_table.h"
#include "analysis/jit/tier_times.h"
#include "analysis/tables/tally_table.h"
#include "output/text/table.h"

/* Each leaves out the rows under `min_percent` of the whole. */

/* Each method's time in each kind of code. */
struct yp_table yp_tier_table(const struct yp_tier_profile *profile, double min_percent,
                              struct yp_arena *arena);

/* The methods that spent a large enough part of the whole in the interpreter, and why. */
struct yp_table yp_interpreted_table(const struct yp_info *info,
                                     const struct yp_tier_profile *profile, double min_percent,
                                     struct yp_arena *arena);

struct yp_table yp_exit_table(const struct yp_info *info, const struct yp_tally_table *exits,
                              double min_percent, struct yp_arena *arena);

/* The whole is their compile time. */
struct yp_table yp_invalidation_rows(const struct yp_invalidation_table *invalidations,
                                     double min_percent, struct yp_arena *arena);

#endif
