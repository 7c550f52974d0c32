#include "analysis/instructions/opcode_sums.h"

struct yp_opcode_sums *
yp_opcode_sums_make(const struct yp_info *info, enum yp_opcode_shape shape, struct yp_arena *arena)
{
    size_t opcodes = info->opcode_count, cells = shape == YP_BY_PAIR ? opcodes * opcodes : opcodes;
    struct yp_opcode_sums *sums =
        yp_arena_alloc(arena, sizeof *sums + cells * sizeof *sums->totals);

    sums->opcodes = opcodes;
    sums->cells = cells;
    if (shape == YP_WITH_DISTRIBUTIONS)
        sums->distributions = yp_arena_alloc(arena, opcodes * sizeof *sums->distributions);
    return sums;
}

void
yp_opcode_sums_add(struct yp_opcode_sums *sums, const struct yp_execution *executions, size_t count)
{
    struct yp_distribution *distributions = sums->distributions;
    for (const struct yp_execution *at = executions; at < executions + count; at++) {
        if (at->count) {
            yp_distribution_add(&distributions[at->opcode], at->ns, at->count);
        } else if (at->opcode != YP_NO_OPCODE) {
            sums->totals[at->opcode].ns += at->ns;
        } else {
            sums->outside_ns += at->ns;
        }
    }
}

void
yp_opcode_sums_merge(struct yp_opcode_sums *into, const struct yp_opcode_sums *from)
{
    into->outside_ns += from->outside_ns;
    for (size_t i = 0; i < into->cells; i++) {
        into->totals[i].count += from->totals[i].count;
        into->totals[i].ns += from->totals[i].ns;
    }
    for (size_t i = 0; into->distributions && i < into->opcodes; i++)
        yp_distribution_merge(&into->distributions[i], &from->distributions[i]);
}
