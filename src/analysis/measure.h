/* The quantities that an export can be drawn in and a diff can compare. */
#ifndef YP_ANALYSIS_MEASURE_H
#define YP_ANALYSIS_MEASURE_H

#include "analysis/figures.h"
#include "reader/yarvprof.h"

enum yp_measure {
    YP_MEASURE_RUNNING,
    YP_MEASURE_WAITING,
    YP_MEASURE_GVL,
    YP_MEASURE_TOTAL, /* the sum of those three */
    YP_MEASURE_GC,
    YP_MEASURE_INSTRUCTIONS,
    YP_MEASURE_ALLOCATIONS,
    YP_MEASURE_BYTES,
    YP_MEASURE_COUNT,
};

#define YP_MEASURE_NAMES "running|waiting|gvl|total|gc|instructions|allocations|bytes"

enum yp_unit { YP_UNIT_NANOSECONDS, YP_UNIT_BYTES, YP_UNIT_COUNT };

struct yp_measure_info {
    const char *name;
    const char *title;
    enum yp_unit unit;
    unsigned modes; /* a bit for each mode that records it */
    uint32_t flags; /* what else the process must have been recorded with */
};

extern const struct yp_measure_info yp_measures[YP_MEASURE_COUNT];

int64_t yp_measure_of(enum yp_measure measure, const struct yp_figures *figures);
bool yp_measure_recorded(enum yp_measure measure, const struct yp_info *info);

#endif
