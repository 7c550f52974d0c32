/* How one process's heap filled and emptied. */
#ifndef YP_ANALYSIS_GC_HEAP_LOG_H
#define YP_ANALYSIS_GC_HEAP_LOG_H

#include "analysis/gc/collections.h"

/* The heap as a collection began, or where the recording begins or ends. */
struct yp_heap_point {
    struct yp_heap_state state;
    const struct yp_gc *gc; /* that collection, if the log has it */
    /* By pool: the objects that it left, or else those that the one before left. */
    double live[YP_MAX_POOLS];
    double swept_bytes; /* what it gave back to malloc */
};

struct yp_heap_log {
    struct yp_heap_point *points; /* none in a recording that has no size pools */
    size_t count;
    size_t pool_count;
};

/* Pools belong to a process, not to a thread or a mark. */
static inline bool
yp_selects_a_whole_heap(const struct yp_selection *selection)
{
    return !selection->mark && !selection->during && !selection->thread;
}

/* `gc` is from yp_gc_log_busiest, and must outlive the log. The caller frees the points. */
bool yp_heap_log_read(struct yp_run *run, const struct yp_selection *selection,
                      const struct yp_gc_log *gc, struct yp_heap_log *log, struct yp_error *error);

/* The objects that a pool was given since the point before. */
double yp_heap_allocated(const struct yp_heap_log *log, size_t point, size_t pool);

double yp_heap_live_bytes(const struct yp_heap_point *point);

/* Resident memory that is neither a file's nor a page of the heap: mostly malloc's. */
double yp_heap_outside_bytes(const struct yp_heap *heap);

struct yp_pool_summary {
    int64_t number, slot_size, init_slots;
    int64_t collections; /* that began because it was full */
    int64_t allocated;
    int64_t live, slots; /* the most that it had */
};

struct yp_pool_summary yp_pool_summarize(const struct yp_heap_log *log, size_t pool);

#endif
