/* The records of the heap's size pools and of the collector's settings. */
#include "reader/records/records.h"

bool
yp_heap_read(const struct yp_file *file, struct yp_fields *in, struct yp_heap_state *state)
{
    struct yp_heap *heap = &state->heap;
    *state = (struct yp_heap_state){.process = &file->process, .settings = file->gc_settings};
#define READ(field) heap->field = yp_field_uint(in, YP_MAX_TIME);
    YP_HEAP_FIELDS(READ)
#undef READ
    if (heap->pool_count > YP_MAX_POOLS || heap->full_pool > heap->pool_count) yp_field_reject(in);
    for (size_t i = 0; i < heap->pool_count && !in->bad; i++) {
#define READ(field) heap->pools[i].field = yp_field_uint(in, YP_MAX_TIME);
        YP_POOL_FIELDS(READ)
#undef READ
    }
    state->ns = file->offset_ns + (double)heap->ns;
    return !in->bad;
}

void
yp_check_heap(struct yp_run *run, struct yp_file *file, struct yp_fields *in)
{
    struct yp_heap_state state;
    (void)run;
    file->gc_records += yp_heap_read(file, in, &state);
}

void
yp_read_gc_settings(struct yp_run *run, struct yp_file *file, struct yp_fields *in)
{
    (void)run;
    for (size_t i = 0; i < YP_GC_SETTING_COUNT; i++)
        file->gc_settings[i] = (double)yp_field_uint(in, UINT64_MAX) / 1e6;
}
