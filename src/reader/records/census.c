/* The records of censuses. A file has one for each snapshot so far, of which only the last counts.
 * So opening it only checks them, and they are read again as those of collections are. */
#include <math.h>

#include "reader/records/records.h"

struct survivors_record {
    struct yp_survivors survivors;
    uint64_t census, thread_id, fiber;
    double born_ns;
    size_t depth;
};

/* With no store, only skips it. */
static const char *
read_text(struct yp_fields *in, struct yp_store *store)
{
    if (store) return yp_field_string(in, store);
    in->at += yp_field_count(in, YP_MAX_STRING);
    return "";
}

/* Leaves `in` at the frames of the stack. */
static struct survivors_record
read_head(struct yp_fields *in, struct yp_store *store)
{
    struct survivors_record record = {.census = yp_field_uint(in, UINT64_MAX)};
    struct yp_survivors *survivors = &record.survivors;
    survivors->flags = yp_field_small(in, UINT32_MAX);
    survivors->class_name = read_text(in, store);
    survivors->objects = yp_field_uint(in, YP_MAX_TIME);
    survivors->bytes = yp_field_uint(in, YP_MAX_TIME);
    survivors->mean_age = yp_field_small(in, UINT32_MAX);
    survivors->oldest_age = yp_field_small(in, UINT32_MAX);
    survivors->holder = read_text(in, store);
    survivors->own_holder = read_text(in, store);
    record.thread_id = yp_field_uint(in, UINT64_MAX);
    record.fiber = yp_field_uint(in, UINT64_MAX);
    record.born_ns = yp_field_time(in);
    record.depth = yp_field_count(in, YP_MAX_DEPTH);
    return record;
}

void
yp_check_survivors(struct yp_run *run, struct yp_file *file, struct yp_fields *in)
{
    (void)run;
    struct survivors_record record = read_head(in, NULL);
    for (size_t i = 0; i < record.depth; i++) {
        yp_field_small(in, YP_MAX_ID);
        yp_field_small(in, UINT32_MAX);
    }
    if (in->bad) return;
    if (record.census != file->open_census) file->open_census_records = 0;
    file->open_census = record.census;
    file->open_census_records++;
    file->gc_records++;
}

/* A flight recorder or damage can have taken a part of a census, which then doesn't count. */
void
yp_read_census(struct yp_run *run, struct yp_file *file, struct yp_fields *in)
{
    (void)run;
    uint64_t number = yp_field_uint(in, UINT64_MAX);
    uint64_t records = yp_field_uint(in, UINT64_MAX);
    double start_ns = yp_field_time(in);
    double pause_ns = yp_field_time(in);
    if (in->bad || number != file->open_census || records != file->open_census_records) return;
    file->census = number;
    file->census_ns = start_ns;
    file->census_pause_ns = pause_ns;
    yp_lasts_until(file, start_ns);
}

void
yp_censuses_place(struct yp_run *run)
{
    struct yp_info *info = &run->info;
    const struct yp_file *earlier = NULL;
    for (size_t i = 0; i < run->files.count; i++) {
        struct yp_file *file = run->files.items[i];
        if (!file->census) continue;
        file->shares_inherited = earlier && earlier->group == file->group;
        earlier = file;
        info->census_count++;
        info->census_ns = fmax(info->census_ns, file->offset_ns + file->census_ns);
        info->census_pause_ns = fmax(info->census_pause_ns, file->census_pause_ns);
    }
}

struct census_visit {
    struct yp_run *run;
    const struct yp_census_reader *reader;
    struct yp_frame *frames;
    size_t capacity;
};

/* As a replay would have it: a clause is a part of the frame below. Returns the top. */
static struct yp_frame *
read_stack(struct census_visit *visit, const struct yp_file *file, struct yp_fields *in,
           size_t depth)
{
    if (depth >= visit->capacity) {
        visit->capacity = 2 * depth + 1;
        visit->frames =
            yp_arena_alloc(visit->reader->arena, visit->capacity * sizeof *visit->frames);
    }
    struct yp_frame *top = visit->frames;
    bool hidden = false;
    *top = (struct yp_frame){0};
    while (depth-- > 0) {
        const struct yp_frame_type *type =
            yp_by_id(&file->frame_types, yp_field_small(in, YP_MAX_ID));
        uint32_t position = yp_field_small(in, UINT32_MAX);
        if (type && type->method) hidden = visit->reader->methods_hidden[type->method_index];
        if (!type || hidden) continue;
        if (type->method) {
            top[1] = (struct yp_frame){type->method, top->instruction, NULL};
            top++;
        }
        if (!type->bytecode || !type->bytecode->code.instruction_count) continue;
        uint32_t next = yp_bytecode_following(type->bytecode, position);
        top->instruction = type->first + next - (next > 0);
    }
    return top;
}

static void
give_survivors(struct census_visit *visit, const struct yp_file *file, struct yp_fields *in)
{
    struct survivors_record record = read_head(in, &visit->run->store);
    const struct yp_thread unknown = {.process = &file->process, .name = "", .label = "(unknown)"};
    const struct yp_thread *thread =
        yp_map_get(file->threads, &record.thread_id, sizeof record.thread_id);
    struct yp_frame *top = read_stack(visit, file, in, record.depth);
    bool shared = record.survivors.flags & (YP_SURVIVORS_INHERITED | YP_SURVIVORS_EARLIER);
    if (in->bad || (shared && file->shares_inherited)) return;

    record.survivors.sampled = thread != NULL;
    struct yp_cursor cursor = {
        .info = &visit->run->info,
        .process = &file->process,
        .thread = thread ? thread : &unknown,
        .fiber = record.fiber,
        .now_ns = file->offset_ns + record.born_ns,
        .stack = visit->frames,
        .top = top,
    };
    visit->reader->give(visit->reader->user, &cursor, &record.survivors);
}

static void
read_chunk(const struct yp_file *file, struct yp_fields *in, void *visit)
{
    while (in->at < in->end) {
        struct yp_fields record;
        uint8_t type = yp_field_record(in, &record);
        struct yp_fields number = record;
        if (type == YP_RECORD_SURVIVORS && yp_field_uint(&number, UINT64_MAX) == file->census)
            give_survivors(visit, file, &record);
    }
}

void
yp_visit_censuses(struct yp_run *run, const struct yp_census_reader *reader)
{
    struct census_visit visit = {run, reader, NULL, 0};
    for (size_t i = 0; i < run->files.count; i++) {
        struct yp_file *file = run->files.items[i];
        if (file->census) yp_visit_gc_chunks(run, file, read_chunk, &visit);
    }
}
