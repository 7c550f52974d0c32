#include "analysis/measure.h"

enum {
    TRACE = 1U << YP_MODE_TRACE,
    CALLS = 1U << YP_MODE_CALLS,
    COUNT = 1U << YP_MODE_COUNT,
    GC = 1U << YP_MODE_GC,
    TIMED = TRACE | CALLS | 1U << YP_MODE_SAMPLE,
};

const struct yp_measure_info yp_measures[YP_MEASURE_COUNT] = {
    {"running", "running time", YP_UNIT_NANOSECONDS, TIMED, 0},
    {"waiting", "waiting time", YP_UNIT_NANOSECONDS, TIMED, 0},
    {"gvl", "time waiting for the GVL", YP_UNIT_NANOSECONDS, TIMED, 0},
    {"total", "total time", YP_UNIT_NANOSECONDS, TIMED, 0},
    {"gc", "GC time", YP_UNIT_NANOSECONDS, TIMED | GC, 0},
    {"instructions", "instructions run", YP_UNIT_COUNT, TRACE | COUNT, 0},
    {"allocations", "objects allocated", YP_UNIT_COUNT, TRACE | CALLS | GC, YP_PROCESS_ALLOCATIONS},
    {"bytes", "bytes allocated", YP_UNIT_BYTES, TRACE | CALLS | GC, YP_PROCESS_ALLOCATIONS},
};

int64_t
yp_measure_of(enum yp_measure measure, const struct yp_figures *figures)
{
    switch (measure) {
    case YP_MEASURE_RUNNING: return figures->running_ns;
    case YP_MEASURE_WAITING: return figures->waiting_ns;
    case YP_MEASURE_GVL: return figures->gvl_ns;
    case YP_MEASURE_GC: return figures->gc_ns;
    case YP_MEASURE_INSTRUCTIONS: return figures->instructions;
    case YP_MEASURE_ALLOCATIONS: return figures->allocations;
    case YP_MEASURE_BYTES: return figures->bytes;
    default: return yp_elapsed(figures);
    }
}

bool
yp_measure_recorded(enum yp_measure measure, const struct yp_info *info)
{
    const struct yp_measure_info *needs = &yp_measures[measure];

    return needs->modes >> info->overall.mode & 1 && !(needs->flags & ~info->overall.flags);
}
