/* Chooses RUBY_GC_* settings, by playing a process's allocations again on larger heaps. */
#ifndef YP_ANALYSIS_GC_ADVICE_H
#define YP_ANALYSIS_GC_ADVICE_H

#include "analysis/gc/heap_log.h"

struct yp_gc_plan {
    double init_slots[YP_MAX_POOLS];
    double malloc_limit;
};

struct yp_gc_outcome {
    double collections, gc_ns;
    double sweep_ns;     /* of that time */
    double peak_bytes;   /* resident */
    double malloc_bytes; /* in a forecast: the most that was allocated between two collections */
};

/* forecast.c */

/* What the recording shows of the program, whatever the size of its heap. */
struct yp_gc_model {
    const struct yp_heap_log *log;
    struct yp_gc_outcome recorded;
    double forced;                      /* the collections that the program asked for */
    double minor_ns, mark_ns, sweep_ns; /* for each minor collection, live object and dead one */
    double heap_bytes, garbage_bytes;   /* the most in pages; and in malloc, of dead objects */
    double malloc_bytes;                /* allocated in all */
};

/* The log must have points. */
struct yp_gc_model yp_gc_model_of(const struct yp_heap_log *log);

/* Each pool in the plan must have room for more than was ever alive in it. */
struct yp_gc_outcome yp_gc_forecast(const struct yp_gc_model *model, const struct yp_gc_plan *plan);

/* advice.c */

struct yp_gc_advice {
    struct yp_gc_model model;
    double budget_bytes;
    bool worthwhile; /* if not, the plan is zeros and the prediction is what was recorded */
    struct yp_gc_plan plan;
    struct yp_gc_outcome predicted;
};

/* The smallest heap that gains nearly all that the budget can. A budget of 0 is the default. */
struct yp_gc_advice yp_gc_advise(const struct yp_heap_log *log, double budget_bytes);

#endif
