#include "analysis/measure.h"

#include "format/modes.h"

#include <assert.h>
#include <string.h>

#define FIELD(name) .offset = offsetof(struct yp_figures, name)
#define COLUMNS(name) FIELD(name), .key = #name, .total_key = "total_" #name

static int64_t
memory_taken(const struct yp_figures *figures)
{
    return (int64_t)((uint64_t)figures->bytes + (uint64_t)figures->malloc_bytes);
}

const struct yp_measure yp_measures[] = {
    {"running", "running time", YP_UNIT_NANOSECONDS, YP_TIMES_CODE, FIELD(running_ns),
     .after_sum = "running", .page_title = "Running time"},
    {"waiting", "waiting time", YP_UNIT_NANOSECONDS, YP_TIMES_CODE, COLUMNS(waiting_ns),
     .heading = "Waiting", .rank = 1, .hides_trifles = true, .after_sum = "waiting",
     .page_title = "Waiting"},
    {"gvl", "time waiting for the GVL", YP_UNIT_NANOSECONDS, YP_TIMES_CODE, COLUMNS(gvl_ns),
     .heading = "GVL", .rank = 4, .hides_trifles = true, .after_sum = "waiting for the GVL",
     .page_title = "GVL wait"},
    {"total", "total time", YP_UNIT_NANOSECONDS, YP_TIMES_CODE, .sum = yp_elapsed,
     .page_title = "Total time"},
    {"gc", "GC time", YP_UNIT_NANOSECONDS, YP_HAS_CLOCK, COLUMNS(gc_ns), .heading = "GC", .rank = 3,
     .after_sum = "in GC", .page_title = "GC time"},
    {"instructions", "instructions run", YP_UNIT_COUNT, YP_SEES_INSTRUCTIONS, COLUMNS(instructions),
     .after_sum = "instructions", .page_title = "Instructions"},
    {"samples", NULL, YP_UNIT_COUNT, YP_TAKES_SAMPLES, COLUMNS(samples), .after_sum = "samples"},
    {"allocations", "objects allocated", YP_UNIT_COUNT, YP_SEES_ALLOCATIONS, YP_PROCESS_ALLOCATIONS,
     COLUMNS(allocations), .heading = "Objects", .rank = 2, .after_sum = "objects",
     .page_title = "Allocations"},
    {"bytes", "bytes allocated", YP_UNIT_BYTES, YP_SEES_ALLOCATIONS, YP_PROCESS_ALLOCATIONS,
     COLUMNS(bytes)},
    {"malloc", "bytes from malloc", YP_UNIT_BYTES, YP_SEES_ALLOCATIONS, YP_PROCESS_MALLOC,
     COLUMNS(malloc_bytes), .heading = "Malloc", .rank = 6, .after_sum = "from malloc"},
    {"memory", "memory taken", YP_UNIT_BYTES, YP_SEES_ALLOCATIONS, YP_PROCESS_MALLOC,
     .sum = memory_taken, .page_title = "Memory taken", .pprof_name = "alloc_space"},
    {"retained", "memory retained", YP_UNIT_BYTES, YP_HAS_CLOCK, YP_PROCESS_MEMORY,
     COLUMNS(retained_bytes), .heading = "Retained", .rank = 5, .after_sum = "retained",
     .page_title = "Retained memory", .pprof_name = "inuse_space"},
    {"retained_objects", "objects retained", YP_UNIT_COUNT, YP_HAS_CLOCK, YP_PROCESS_MEMORY,
     COLUMNS(retained_objects), .pprof_name = "inuse_objects"},
    {0},
};
static_assert(sizeof yp_measures <= YP_MAX_MEASURES * sizeof *yp_measures, "raise the limit");

const struct yp_measure *
yp_measure_named(const char *name)
{
    const struct yp_measure *measure = yp_measures;

    while (measure->name && strcmp(measure->name, name) != 0) measure++;
    assert(measure->name);
    return measure;
}

const struct yp_measure *
yp_leading_measure(enum yp_mode mode, const char *timed)
{
    if (yp_mode_has(mode, YP_TIMES_CODE)) return yp_measure_named(timed);
    return yp_measure_named(yp_mode_has(mode, YP_HAS_CLOCK) ? "gc" : "instructions");
}

int64_t
yp_measure_of(const struct yp_measure *measure, const struct yp_figures *figures)
{
    if (measure->sum) return measure->sum(figures);
    return *(const int64_t *)((const char *)figures + measure->offset);
}
