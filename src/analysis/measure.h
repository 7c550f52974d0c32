/* The table of measures, from which --measure, columns, headers, exports and the page are made. */
#ifndef YP_ANALYSIS_MEASURE_H
#define YP_ANALYSIS_MEASURE_H

#include "analysis/figures.h"
#include "reader/yarvprof.h"

enum yp_unit { YP_UNIT_NANOSECONDS, YP_UNIT_BYTES, YP_UNIT_COUNT };

/* A place whose text is NULL here leaves the measure out. */
struct yp_measure {
    const char *name;
    const char *title; /* for --measure, exports and diff */
    enum yp_unit unit;
    unsigned abilities; /* of the modes that record it */
    uint32_t flags;     /* what else the process must have been recorded with; enough alone */
    size_t offset;      /* in struct yp_figures, unless it has a `sum` of several */
    int64_t (*sum)(const struct yp_figures *figures);
    const char *key, *total_key; /* its columns in CSV and JSON */
    const char *heading;         /* its minor column in text */
    unsigned rank;               /* of that among the others, from 1 */
    bool hides_trifles;          /* that is left out if it is under 0.1% of the running time */
    const char *after_sum;       /* what follows its amount in a report's header */
    const char *page_title;
    const char *pprof_name; /* if pprof knows it by another name */
};

enum { YP_MAX_MEASURES = 24 };

/* Ends with one that has no name. */
extern const struct yp_measure yp_measures[];

/* The name must be one of theirs. */
const struct yp_measure *yp_measure_named(const char *name);

/* The one thing that a mode has, or the measure named `timed` if it times code. */
const struct yp_measure *yp_leading_measure(enum yp_mode mode, const char *timed);

int64_t yp_measure_of(const struct yp_measure *measure, const struct yp_figures *figures);

#endif
