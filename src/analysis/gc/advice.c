#include "analysis/gc/advice.h"

#include <math.h>

enum { LEAST_BUDGET = 64 << 20, PLANS = 96 };

/* MRI grows a pool, by major collections, unless a fifth of it is free after each. */
#define MOST_FULL 0.7
/* Shares of the recorded GC time: the least worth any memory, and the most given up to save it. */
#define LEAST_GAIN 0.1
#define SPARED_GAIN 0.04

static double
two_digits(double value)
{
    double unit = pow(10, floor(log10(fmax(value, 10))) - 1);

    return ceil(value / unit) * unit;
}

/* Gives each pool room for the same share of all that it was given, so that they fill together.
 * The limit on malloc gets such a share too, or else is put out of the pools' way. */
static struct yp_gc_plan
plan_for(const struct yp_gc_model *model, const struct yp_pool_summary *pools, double share,
         bool pools_decide)
{
    struct yp_gc_plan plan = {.malloc_limit = INFINITY};

    for (size_t i = 0; i < model->log->pool_count; i++) {
        double live = (double)pools[i].live;
        double slots = fmax(live / MOST_FULL, live + share * (double)pools[i].allocated);

        plan.init_slots[i] = fmax((double)pools[i].init_slots, two_digits(slots));
    }

    double bytes =
        pools_decide ? yp_gc_forecast(model, &plan).malloc_bytes : share * model->malloc_bytes;
    plan.malloc_limit =
        fmax(model->log->points->state.settings[YP_GC_MALLOC_LIMIT], two_digits(1.25 * bytes));
    return plan;
}

struct yp_gc_advice
yp_gc_advise(const struct yp_heap_log *log, double budget_bytes)
{
    struct yp_gc_advice advice = {.model = yp_gc_model_of(log)};
    const struct yp_gc_outcome *recorded = &advice.model.recorded;
    struct yp_pool_summary pools[YP_MAX_POOLS] = {0};
    struct yp_gc_plan plans[PLANS];
    struct yp_gc_outcome outcomes[PLANS];
    double best_ns = recorded->gc_ns;

    advice.budget_bytes = budget_bytes ? budget_bytes : fmax(recorded->peak_bytes, LEAST_BUDGET);
    for (size_t i = 0; i < log->pool_count; i++) pools[i] = yp_pool_summarize(log, i);
    /* From as many collections as there were, to two. */
    for (int i = 0; i < PLANS; i++) {
        double share = pow(fmax(recorded->collections / 2, 1), (double)i / (PLANS - 1) - 1) / 2;

        plans[i] = plan_for(&advice.model, pools, share, i % 2);
        outcomes[i] = yp_gc_forecast(&advice.model, &plans[i]);
        if (outcomes[i].peak_bytes > recorded->peak_bytes + advice.budget_bytes ||
            outcomes[i].collections > recorded->collections)
            outcomes[i].gc_ns = INFINITY;
        best_ns = fmin(best_ns, outcomes[i].gc_ns);
    }
    advice.predicted = *recorded;
    advice.worthwhile = best_ns < (1 - LEAST_GAIN) * recorded->gc_ns;
    for (int i = PLANS - 1; advice.worthwhile && i >= 0; i--) {
        if (outcomes[i].gc_ns > best_ns + SPARED_GAIN * recorded->gc_ns) continue;
        advice.plan = plans[i];
        advice.predicted = outcomes[i];
    }
    return advice;
}
