/* Native functions, and the stack of them that each capture turned out to hold. */
#include "reader/records/records.h"

/* Captures are looked up a page at a time, so that no number costs more than one page. */
enum { PAGE = 256 };

static const struct yp_frame_type *
native_type(struct yp_run *run, const char *name, const char *library)
{
    struct yp_frame_type type = {.tags = &yp_no_tag, .name = name, .owner = library};
    type.method = yp_native_method_for(run, &type);
    type.method_index = type.method->index;
    return yp_store_copy(&run->store, &type, sizeof type);
}

void
yp_native_begin(struct yp_run *run, struct yp_file *file)
{
    const char *name = yp_store_string(&run->store, YP_UNKNOWN_NATIVE, strlen(YP_UNKNOWN_NATIVE));
    yp_list_set(&run->store, &file->native_types, 0, (void *)native_type(run, name, ""));
}

void
yp_read_native_function(struct yp_run *run, struct yp_file *file, struct yp_fields *in)
{
    uint32_t id = yp_field_small(in, YP_MAX_ID);
    const char *name = yp_field_string(in, &run->store);
    const char *library = yp_field_string(in, &run->store);
    if (!id) yp_field_reject(in);
    if (!in->bad)
        yp_list_set(&run->store, &file->native_types, id, (void *)native_type(run, name, library));
}

void
yp_read_native_stacks(struct yp_run *run, struct yp_file *file, struct yp_fields *in)
{
    struct yp_store *store = &run->store;
    for (uint64_t capture = yp_field_uint(in, INT64_MAX); in->at < in->end; capture++) {
        uint32_t words[1 + YP_MAX_NATIVE_DEPTH];
        words[0] = (uint32_t)yp_field_count(in, YP_MAX_NATIVE_DEPTH);
        for (uint32_t i = 1; i <= words[0]; i++) words[i] = yp_field_small(in, YP_MAX_ID);
        if (in->bad) return;

        size_t size = (1 + words[0]) * sizeof *words;
        void **stack = yp_scratch_place(store, &run->native_stacks, words, size);
        if (!*stack) *stack = yp_store_copy(store, words, size);
        void **page = yp_map_place(store, &file->captures, &(uint64_t){capture / PAGE}, 8);
        if (!*page) *page = yp_store_alloc(store, PAGE, sizeof(void *));
        ((void **)*page)[capture % PAGE] = *stack;
    }
}

struct yp_native_stack
yp_native_stack(const struct yp_file *file, uint64_t capture)
{
    static const uint32_t unknown[] = {1, 0};
    const uint32_t *const *page = yp_map_get(file->captures, &(uint64_t){capture / PAGE}, 8);
    const uint32_t *words = page && page[capture % PAGE] ? page[capture % PAGE] : unknown;
    return (struct yp_native_stack){words + 1, words[0]};
}
