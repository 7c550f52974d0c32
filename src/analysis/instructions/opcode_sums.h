/* What one worker has found for each opcode, or for each pair of them. */
#ifndef YP_ANALYSIS_INSTRUCTIONS_OPCODE_SUMS_H
#define YP_ANALYSIS_INSTRUCTIONS_OPCODE_SUMS_H

#include "analysis/instructions/distribution.h"
#include "format/modes.h"
#include "reader/yarvprof.h"
#include "support/memory.h"

struct yp_opcode_total {
    uint64_t count;
    double ns;
};

struct yp_opcode_sums {
    size_t opcodes, cells;
    struct yp_distribution *distributions; /* by opcode, of whole executions; or NULL */
    double outside_ns;
    struct yp_opcode_total totals[]; /* of all else: by opcode, or by first and second opcode */
};

static inline bool
yp_has_instructions(enum yp_mode mode)
{
    return yp_mode_has(mode, YP_SEES_INSTRUCTIONS) || yp_mode_has(mode, YP_TAKES_SAMPLES);
}

enum yp_opcode_shape { YP_BY_OPCODE, YP_BY_PAIR, YP_WITH_DISTRIBUTIONS };

struct yp_opcode_sums *yp_opcode_sums_make(const struct yp_info *info, enum yp_opcode_shape shape,
                                           struct yp_arena *arena);

/* They must have distributions. */
void yp_opcode_sums_add(struct yp_opcode_sums *sums, const struct yp_execution *executions,
                        size_t count);
void yp_opcode_sums_merge(struct yp_opcode_sums *into, const struct yp_opcode_sums *from);

#endif
