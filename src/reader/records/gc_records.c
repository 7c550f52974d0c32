/* The records of collections and pauses. A long run has millions, so opening it only checks them
 * and notes their chunks, which are read again for whoever wants them. */
#include <fcntl.h>

#include "reader/records/records.h"

static bool
read_collection(const struct yp_file *file, struct yp_fields *in, struct yp_collection *collection)
{
    struct yp_gc gc;
#define READ(field) gc.field = yp_field_uint(in, YP_MAX_TIME);
    YP_GC_FIELDS(READ)
#undef READ
    if (in->bad) return false;
    const char *reason = yp_gc_reason(&gc), *major_reason = yp_gc_major_reason(&gc);
    *collection = (struct yp_collection){
        .process = &file->process,
        .start_ns = file->offset_ns + (double)gc.start_ns,
        .gc = gc,
        .reason = reason ? reason : "",
        .major_reason = major_reason ? major_reason : "",
    };
    return true;
}

static bool
read_pause(const struct yp_file *file, struct yp_fields *in, struct yp_pause *pause)
{
    *pause = (struct yp_pause){.process = &file->process, .number = yp_field_uint(in, UINT64_MAX)};
    pause->start_ns = file->offset_ns + yp_field_time(in);
    pause->duration_ns = yp_field_time(in);
    pause->thread_id = yp_field_uint(in, UINT64_MAX);
    if (in->at < in->end) pause->fiber = yp_field_uint(in, UINT64_MAX);
    return !in->bad;
}

void
yp_check_collection(struct yp_run *run, struct yp_file *file, struct yp_fields *in)
{
    struct yp_collection collection;
    (void)run;
    if (!read_collection(file, in, &collection)) return;
    file->process.gc_count += !file->process.gc_count || collection.gc.number != file->gc_number;
    file->gc_number = collection.gc.number;
    file->gc_records++;
    yp_lasts_until(file, (double)collection.gc.end_ns);
}

void
yp_check_pause(struct yp_run *run, struct yp_file *file, struct yp_fields *in)
{
    struct yp_pause pause;
    (void)run;
    if (!read_pause(file, in, &pause)) return;
    file->gc_records++;
    yp_lasts_until(file, pause.start_ns + pause.duration_ns);
}

struct gc_visit {
    const struct yp_reporter *on;
    void *user;
    /* The last collection, which the next record can replace; it has no process at first. Its first
     * pause, which follows it, says whose it is. */
    struct yp_collection held;
};

static void
read_chunk(const struct yp_file *file, struct yp_fields *in, void *argument)
{
    struct gc_visit *visit = argument;
    const struct yp_reporter *on = visit->on;
    struct yp_collection *held = &visit->held;
    void *user = visit->user;
    while (in->at < in->end) {
        struct yp_collection collection;
        struct yp_pause pause;
        struct yp_heap_state state;
        struct yp_fields record;
        uint8_t type = yp_field_record(in, &record);
        if (type == YP_RECORD_HEAP && on->heap && yp_heap_read(file, &record, &state))
            on->heap(user, &state);
        if (type == YP_RECORD_PAUSE && read_pause(file, &record, &pause)) {
            if (on->pause) on->pause(user, &pause);
            if (held->gc.number != pause.number || held->thread_id) continue;
            held->thread_id = pause.thread_id;
            held->fiber = pause.fiber;
        }
        if (type != YP_RECORD_COLLECTION || !on->collection ||
            !read_collection(file, &record, &collection))
            continue;
        if (held->process && held->gc.number == collection.gc.number) {
            collection.thread_id = held->thread_id;
            collection.fiber = held->fiber;
        } else if (held->process) {
            on->collection(user, held);
        }
        *held = collection;
    }
}

void
yp_visit_gc_chunks(struct yp_run *run, struct yp_file *file, yp_chunk_visitor *visit, void *user)
{
    run->fd = open(file->process.file, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    for (size_t i = 0; i < file->gc_chunks.count; i++) {
        const struct yp_chunk *chunk = file->gc_chunks.items[i];
        struct yp_fields in;
        const char *fault = yp_chunk_records(&run->unpacker, run->fd, chunk, &in);
        if (fault) {
            yp_run_warn_chunk(run, file, chunk->offset, fault);
        } else {
            visit(file, &in, user);
        }
    }
    yp_run_close_file(run);
}

void
yp_visit_gc_records(struct yp_run *run, const struct yp_reporter *on, void *user)
{
    for (size_t i = 0; i < run->files.count; i++) {
        struct gc_visit visit = {on, user, {0}};
        yp_visit_gc_chunks(run, run->files.items[i], read_chunk, &visit);
        if (visit.held.process) on->collection(user, &visit.held);
    }
}
