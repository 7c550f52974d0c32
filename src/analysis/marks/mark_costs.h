/* What was spent inside each mark, by its own fiber. The tables of marks are sums of these. */
#ifndef YP_ANALYSIS_MARKS_MARK_COSTS_H
#define YP_ANALYSIS_MARKS_MARK_COSTS_H

#include "analysis/figures.h"
#include "analysis/marks/mark_index.h"
#include "support/index.h"

#include <stdatomic.h>

/* What is counted besides each kind of time. */
enum {
    YP_MARK_INSTRUCTIONS = YP_TIME_GC + 1,
    YP_MARK_OBJECTS,
    YP_MARK_BYTES,
    YP_MARK_AMOUNTS,
};

/* One worker's. Aligned so that workers share no cache line. */
struct yp_mark_share {
    _Alignas(128) struct yp_open_marks open;
    double amounts[YP_MARK_AMOUNTS]; /* since the open marks last changed */
    struct yp_mark_costs *costs;
    struct yp_mark_lane *lanes; /* by thread */
    struct yp_index fibers;     /* those that have marks */
    struct yp_arena arena;
};

struct yp_mark_costs {
    struct yp_mark_share shares[YP_MAX_WORKERS];
    const struct yp_info *info;
    struct yp_mark_index index;
    _Atomic int64_t (*amounts)[YP_MARK_AMOUNTS]; /* by mark */
    bool times_switches;                         /* a suspended fiber is taken to be waiting */
};

/* A selected mark is shown whole, so the replay between these two must not be narrowed. */
struct yp_mark_costs *yp_mark_costs_begin(const struct yp_info *info,
                                          const struct yp_selection *selection);
void yp_mark_costs_end(struct yp_mark_costs *costs);
/* Does both, with a replay of its own. Returns NULL and fills `error` on failure. */
struct yp_mark_costs *yp_mark_costs_read(struct yp_run *run, const struct yp_selection *selection,
                                         struct yp_error *error);
void yp_mark_costs_free(struct yp_mark_costs *costs);

struct yp_figures yp_mark_cost(const struct yp_mark_costs *costs, const struct yp_mark *mark);

/* The replay calls the rest. */

void yp_mark_share_switch(struct yp_mark_share *share, const struct yp_cursor *cursor);
void yp_mark_share_move(struct yp_mark_share *share, const struct yp_cursor *cursor);

/* `what` is a kind of time, or one of the others above. */
static inline void
yp_mark_share_add(struct yp_mark_share *share, const struct yp_cursor *cursor, unsigned what,
                  double amount)
{
    if (!yp_open_marks_hold(&share->open, cursor)) yp_mark_share_move(share, cursor);
    share->amounts[what] += amount;
}

static inline void
yp_mark_share_allocate(struct yp_mark_share *share, const struct yp_cursor *cursor,
                       const struct yp_class *type)
{
    yp_mark_share_add(share, cursor, YP_MARK_OBJECTS, 1);
    share->amounts[YP_MARK_BYTES] += (double)type->slot_size;
}

#endif
