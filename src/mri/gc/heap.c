#include "mri/gc/heap.h"

#include <math.h>
#include <unistd.h>

#include "recorder/os/clock.h"
#include "recorder/os/fork_safe.h"
#include "recorder/ring/records.h"

/* Asking the kernel takes as long as a small collection does. */
enum { MEASURE_EVERY_NS = 10 * YP_MILLISECOND };

struct yp_heap yp_heap_now;

static void
measure_process(struct yp_heap *heap)
{
    char text[128], *rest = NULL;
    uint64_t page_bytes = (uint64_t)sysconf(_SC_PAGESIZE);
    /* In pages: all that is mapped, what is resident, and what of that is shared. */
    (void)strtoull(yp_read_short_file("/proc/self/statm", text, sizeof text), &rest, 10);
    heap->resident_bytes = page_bytes * strtoull(rest, &rest, 10);
    heap->anonymous_bytes = heap->resident_bytes - page_bytes * strtoull(rest, NULL, 10);
}

void
yp_heap_write(struct yp_channel *channel, uint64_t number)
{
    static uint64_t measured_ns;
    struct yp_heap *heap = &yp_heap_now;
    uint64_t now_ns = yp_clock_ns();
    int saved_errno = errno;
    if (!number || now_ns - measured_ns > MEASURE_EVERY_NS) {
        measure_process(heap);
        measured_ns = now_ns;
    }
    heap->ns = now_ns - channel->origin_ns;
    heap->number = number;
    yp_gc_read_pools(heap);

    struct yp_records *record = yp_record_begin(channel, YP_RECORD_HEAP);
#define WRITE_FIELD(name) yp_record_uint(record, heap->name);
    YP_HEAP_FIELDS(WRITE_FIELD)
#undef WRITE_FIELD
    for (const struct yp_pool *pool = heap->pools; pool < heap->pools + heap->pool_count; pool++) {
#define WRITE_FIELD(name) yp_record_uint(record, pool->name);
        YP_POOL_FIELDS(WRITE_FIELD)
#undef WRITE_FIELD
    }
    yp_record_end(record);
    errno = saved_errno;
}

void
yp_heap_begin(struct yp_channel *channel)
{
    double settings[YP_GC_SETTING_COUNT];
    yp_gc_read_settings(settings);
    struct yp_records *record = yp_record_begin(channel, YP_RECORD_GC_SETTINGS);
    for (int i = 0; i < YP_GC_SETTING_COUNT; i++)
        yp_record_uint(record, (uint64_t)llround(1e6 * fmin(settings[i], YP_MAX_GC_SETTING)));
    yp_record_end(record);

    yp_heap_now = (struct yp_heap){0};
    yp_heap_write(channel, 0);
}
