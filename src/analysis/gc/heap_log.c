#include "analysis/gc/heap_log.h"

#include <math.h>

#include "support/memory.h"

struct heap_reading {
    struct yp_heap_log *log;
    const struct yp_process *process; /* NULL takes the first */
};

static void
add_point(void *user, const struct yp_heap_state *state)
{
    struct heap_reading *reading = user;

    if (!reading->process) reading->process = state->process;
    if (state->process != reading->process) return;
    *YP_APPEND(reading->log->points, reading->log->count) = (struct yp_heap_point){.state = *state};
    reading->log->pool_count = state->heap.pool_count;
}

static double
growth(uint64_t before, uint64_t after)
{
    return after > before ? (double)(after - before) : 0;
}

/* A sweep is over by the next collection, so that one's count of freed objects says what is left.
 */
static void
find_survivors(struct yp_heap_log *log, size_t index)
{
    struct yp_heap_point *point = &log->points[index], *last = &log->points[log->count - 1];
    const struct yp_heap *heap = &point->state.heap;
    const struct yp_heap_point *after = point;

    while (heap->number && after < last && !(++after)->state.heap.number) continue;

    bool swept = after > point &&
                 (after->state.heap.number || (point->gc && point->gc->flags & YP_GC_FINISHED));
    for (size_t i = 0; i < log->pool_count; i++)
        point->live[i] = swept || index == 0
                             ? growth(after->state.heap.pools[i].freed, heap->pools[i].allocated)
                             : point[-1].live[i];
    point->swept_bytes = growth(heap->swept_bytes, after->state.heap.swept_bytes);
}

bool
yp_heap_log_read(struct yp_run *run, const struct yp_selection *selection,
                 const struct yp_gc_log *gc, struct yp_heap_log *log, struct yp_error *error)
{
    const struct yp_collection *next = gc->collections, *end = next + gc->collection_count;
    struct heap_reading reading = {log, next < end ? next->process : NULL};

    *log = (struct yp_heap_log){0};
    if (!yp_replay(run, selection, &(struct yp_reporter){.heap = add_point}, &reading, error))
        return false;
    for (size_t i = 0; i < log->count; i++) {
        uint64_t number = log->points[i].state.heap.number;

        while (next < end && next->gc.number < number) next++;
        if (next < end && next->gc.number == number) log->points[i].gc = &next->gc;
        find_survivors(log, i);
    }
    return true;
}

double
yp_heap_allocated(const struct yp_heap_log *log, size_t point, size_t pool)
{
    return point ? growth(log->points[point - 1].state.heap.pools[pool].allocated,
                          log->points[point].state.heap.pools[pool].allocated)
                 : 0;
}

double
yp_heap_live_bytes(const struct yp_heap_point *point)
{
    double bytes = 0;

    for (size_t i = 0; i < point->state.heap.pool_count; i++)
        bytes += point->live[i] * (double)point->state.heap.pools[i].slot_size;
    return bytes;
}

double
yp_heap_outside_bytes(const struct yp_heap *heap)
{
    return fmax(0, (double)heap->anonymous_bytes - (double)heap->pages * YP_HEAP_PAGE_BYTES);
}

struct yp_pool_summary
yp_pool_summarize(const struct yp_heap_log *log, size_t pool)
{
    const struct yp_pool *first = &log->points->state.heap.pools[pool];
    double allocated = 0, live = 0, slots = 0;
    int64_t collections = 0;

    for (size_t i = 0; i < log->count; i++) {
        const struct yp_heap_point *point = &log->points[i];

        collections += point->gc && point->gc->flags & YP_GC_BY_NEWOBJ &&
                       point->state.heap.full_pool == pool + 1;
        allocated += yp_heap_allocated(log, i, pool);
        live = fmax(live, point->live[pool]);
        slots = fmax(slots, (double)point->state.heap.pools[pool].slots);
    }
    return (struct yp_pool_summary){
        .number = (int64_t)pool,
        .slot_size = (int64_t)first->slot_size,
        .init_slots = (int64_t)first->init_slots,
        .collections = collections,
        .allocated = llround(allocated),
        .live = llround(live),
        .slots = llround(slots),
    };
}
