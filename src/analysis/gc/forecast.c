/* Plays a process's allocations again, on a heap of another size. Between two recorded points,
 * objects are taken to be made, and to survive, at an even rate. */
#include "analysis/gc/advice.h"

#include <math.h>

enum {
    OLD_AGE = 3, /* an object is marked this many times before minor collections skip it */
    ASKED_FOR = YP_GC_BY_METHOD | YP_GC_BY_CAPI | YP_GC_BY_STRESS,
};

/* A sweep passes live objects by the word of its bitmap, far quicker than it frees dead ones. */
static double
sweep_work(double live, double dead)
{
    return dead + live / 16;
}

static double
live_objects(const struct yp_heap_log *log, size_t point)
{
    double sum = 0;

    for (size_t i = 0; i < log->pool_count; i++) sum += log->points[point].live[i];
    return sum;
}

static double
marking_ns(const struct yp_gc *gc)
{
    return (double)(gc->wait_ns + gc->roots_ns + gc->mark_ns + gc->weak_ns);
}

/* MRI's own figure is net of what a lazy sweep frees meanwhile. */
static double
malloc_before(const struct yp_heap_point *point)
{
    return fmax(point->swept_bytes, point->gc ? (double)point->gc->malloc_bytes : 0);
}

struct yp_gc_model
yp_gc_model_of(const struct yp_heap_log *log)
{
    struct yp_gc_model model = {.log = log};
    double minors = 0, young = 0, roots_ns = 0, marked = 0, swept = 0;

    for (size_t i = 0; i < log->count; i++) {
        const struct yp_heap_point *point = &log->points[i];
        const struct yp_gc *gc = point->gc;

        model.recorded.peak_bytes =
            fmax(model.recorded.peak_bytes, (double)point->state.heap.resident_bytes);
        model.heap_bytes =
            fmax(model.heap_bytes, (double)point->state.heap.pages * YP_HEAP_PAGE_BYTES);
        model.garbage_bytes = fmax(model.garbage_bytes, point->swept_bytes);
        model.malloc_bytes += malloc_before(point);
        if (!gc) continue;
        model.recorded.collections++;
        model.recorded.gc_ns += (double)gc->total_ns;
        model.forced += (gc->flags & ASKED_FOR) != 0;
        model.recorded.sweep_ns += (double)gc->total_ns - marking_ns(gc);
        swept += sweep_work(live_objects(log, i), (double)gc->freed_slots);
        if (gc->flags & YP_GC_MAJOR) {
            model.mark_ns += marking_ns(gc);
            marked += live_objects(log, i);
        } else {
            minors++;
            model.minor_ns += marking_ns(gc);
            roots_ns += (double)gc->roots_ns;
            young +=
                fmax(0, live_objects(log, i) - live_objects(log, i - (i < OLD_AGE ? i : OLD_AGE)));
        }
    }
    model.mark_ns /= fmax(marked, 1);
    model.sweep_ns = model.recorded.sweep_ns / fmax(swept, 1);
    model.minor_ns = fmax(model.minor_ns - young * model.mark_ns, roots_ns) / fmax(minors, 1);
    return model;
}

struct playback {
    const struct yp_gc_model *model;
    const struct yp_gc_plan *plan;
    struct yp_gc_outcome outcome;
    double used[YP_MAX_POOLS], most_used[YP_MAX_POOLS];     /* slots */
    double malloc_bytes, garbage_bytes, most_garbage_bytes; /* since the last collection */
    double earlier_live[OLD_AGE];                           /* after the last few, newest first */
    double old_limit;
};

/* Collects at a fraction of the way from the point before `index` to that one. */
static void
collect(struct playback *play, size_t index, double at, bool major)
{
    const struct yp_gc_model *model = play->model;
    const struct yp_heap_point *to = &model->log->points[index], *from = to - 1;
    double live = 0, dead = 0, old = play->earlier_live[OLD_AGE - 1];

    for (size_t i = 0; i < model->log->pool_count; i++) {
        double left = fmin(from->live[i] + at * (to->live[i] - from->live[i]), play->used[i]);

        dead += play->used[i] - left;
        live += play->used[i] = left;
    }
    major |= old > play->old_limit;
    if (major) play->old_limit = old * to->state.settings[YP_GC_HEAP_OLDOBJECT_LIMIT_FACTOR];

    double sweep_ns = sweep_work(live, dead) * model->sweep_ns;
    play->outcome.collections++;
    play->outcome.sweep_ns += sweep_ns;
    play->outcome.gc_ns +=
        sweep_ns +
        (major ? live * model->mark_ns : model->minor_ns + fmax(0, live - old) * model->mark_ns);
    for (size_t age = OLD_AGE; age-- > 0;)
        play->earlier_live[age] = age ? play->earlier_live[age - 1] : live;
    play->malloc_bytes = play->garbage_bytes = 0;
}

/* The fraction of the way to a point that the program can go before something is full. */
static double
room(const struct playback *play, size_t index)
{
    const struct yp_heap_log *log = play->model->log;
    double fraction =
        (play->plan->malloc_limit - play->malloc_bytes) / malloc_before(&log->points[index]);

    for (size_t i = 0; i < log->pool_count; i++)
        fraction = fmin(fraction, (play->plan->init_slots[i] - play->used[i]) /
                                      yp_heap_allocated(log, index, i));
    return isnan(fraction) ? 1 : fmax(fraction, 0);
}

static void
allocate(struct playback *play, size_t index, double fraction)
{
    const struct yp_heap_log *log = play->model->log;

    for (size_t i = 0; i < log->pool_count; i++) {
        play->used[i] += fraction * yp_heap_allocated(log, index, i);
        play->most_used[i] = fmax(play->most_used[i], play->used[i]);
    }
    play->malloc_bytes += fraction * malloc_before(&log->points[index]);
    play->outcome.malloc_bytes = fmax(play->outcome.malloc_bytes, play->malloc_bytes);
    play->garbage_bytes += fraction * log->points[index].swept_bytes;
    play->most_garbage_bytes = fmax(play->most_garbage_bytes, play->garbage_bytes);
}

static void
play_up_to(struct playback *play, size_t index)
{
    const struct yp_gc *gc = play->model->log->points[index].gc;

    for (double at = 0;;) {
        double step = room(play, index);

        allocate(play, index, fmin(step, 1 - at));
        if ((at += step) >= 1) break;
        collect(play, index, at, false);
        /* Such a plan is no use, so there is no need to see it through. */
        if (play->outcome.collections > play->model->recorded.collections) return;
    }
    if (gc && gc->flags & ASKED_FOR) collect(play, index, 1, gc->flags & YP_GC_MAJOR);
}

struct yp_gc_outcome
yp_gc_forecast(const struct yp_gc_model *model, const struct yp_gc_plan *plan)
{
    const struct yp_heap_log *log = model->log;
    const struct yp_heap_point *first = log->points;
    struct playback play = {.model = model, .plan = plan};
    double heap_bytes = 0;

    for (size_t i = 0; i < log->pool_count; i++) play.used[i] = first->live[i];
    for (size_t age = 0; age < OLD_AGE; age++) play.earlier_live[age] = live_objects(log, 0);
    play.old_limit =
        live_objects(log, 0) * first->state.settings[YP_GC_HEAP_OLDOBJECT_LIMIT_FACTOR];
    for (size_t i = 1; i < log->count; i++) play_up_to(&play, i);
    for (size_t i = 0; i < log->pool_count; i++)
        heap_bytes += play.most_used[i] * (double)first->state.heap.pools[i].slot_size;
    play.outcome.peak_bytes = model->recorded.peak_bytes + heap_bytes - model->heap_bytes +
                              play.most_garbage_bytes - model->garbage_bytes;
    return play.outcome;
}
