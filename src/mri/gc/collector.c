#include "mri/gc/collector.h"

#include "mri/gc/heap.h"
#include "mri/gc/sweep.h"
#include "mri/memory/births.h"
#include "mri/sampling/sampler.h"
#include "mri/session/identity.h"
#include "mri/threads/sync.h"
#include "recorder/os/clock.h"

enum { LONG_PAUSE_NS = 100 * YP_MICROSECOND };

bool yp_gc_watched;

static struct yp_gc history[YP_GC_HISTORY];

static struct {
    struct yp_channel *channel; /* NULL with no recording */
    yp_gc_row_handler *on_row;  /* set once the history is to go on without one */
    uint64_t origin_ns;
    uint64_t collections;
    uint64_t earlier_ns; /* the total of all rows before the current one */
    size_t pages, pages_freed;

    /* Within a pause: the column that time is going to, and a second one for roots. */
    uint64_t *phase, *root;
    uint64_t pause_start_ns, phase_start_ns;
    uint64_t finalizers_start_ns;
} gc;

static struct yp_gc *
current(void)
{
    return gc.collections ? &history[(gc.collections - 1) % YP_GC_HISTORY] : NULL;
}

static void
write_row(struct yp_gc *row)
{
    if (!gc.channel) return;
    struct yp_records *record = yp_record_begin(gc.channel, YP_RECORD_COLLECTION);
#define WRITE_FIELD(name) yp_record_uint(record, row->name);
    YP_GC_FIELDS(WRITE_FIELD)
#undef WRITE_FIELD
    yp_record_end(record);
}

static size_t
stat_of(const char *key)
{
    return rb_gc_stat(ID2SYM(rb_intern(key)));
}

void
yp_collector_finish_pending(void)
{
    /* Disabling GC finishes it. */
    if (!RTEST(rb_gc_disable())) rb_gc_enable();
    stat_of("heap_allocated_pages"); /* its first use allocates */
}

static void
restart(uint64_t origin_ns)
{
    if (gc.on_row && current()) gc.on_row(current());
    gc.origin_ns = origin_ns;
    gc.collections = gc.earlier_ns = gc.finalizers_start_ns = 0;
    gc.pages = stat_of("heap_allocated_pages");
    gc.pages_freed = stat_of("total_freed_pages");
    yp_gc_watched = true;
}

void
yp_collector_begin(struct yp_session *session)
{
    if (session->counting) return;
    restart(session->channel->origin_ns);
    gc.channel = session->channel;
    yp_heap_begin(gc.channel);
}

void
yp_collector_flush(void)
{
    if (current()) write_row(current());
    if (gc.channel) yp_heap_write(gc.channel, 0);
}

void
yp_collector_end(void)
{
    gc.channel = NULL;
    yp_gc_watched = gc.on_row != NULL;
}

void
yp_collector_keep_watching(yp_gc_row_handler *on_row)
{
    if (!yp_gc_watched) yp_collector_finish_pending();
    unsigned level = 0;
    RB_VM_LOCK_ENTER_LEV(&level);
    if (!yp_gc_watched && !gc.collections) restart(yp_clock_ns());
    gc.on_row = on_row;
    yp_gc_watched = true;
    RB_VM_LOCK_LEAVE_LEV(&level);
}

uint64_t
yp_collector_rows(void)
{
    return gc.collections;
}

bool
yp_collector_row(uint64_t index, struct yp_gc *row)
{
    unsigned level = 0;
    RB_VM_LOCK_ENTER_LEV(&level);
    bool kept = index < gc.collections && gc.collections - index <= YP_GC_HISTORY;
    if (kept) *row = history[index % YP_GC_HISTORY];
    RB_VM_LOCK_LEAVE_LEV(&level);
    return kept;
}

static void
begin_row(uint64_t now_ns)
{
    const struct yp_gc *before = current();
    uint64_t start_ns = now_ns - gc.origin_ns;
    uint64_t interval_ns = start_ns - (before ? before->start_ns : 0);
    if (before) gc.earlier_ns += before->total_ns;
    if (gc.on_row && before) gc.on_row(before);
    gc.collections++;
    *current() = (struct yp_gc){
        .number = rb_gc_count() + 1,
        .start_ns = start_ns,
        .interval_ns = interval_ns,
        .app_ns = start_ns > gc.earlier_ns ? start_ns - gc.earlier_ns : 0,
    };
    yp_sweep_reset();
}

static struct yp_stream *
current_stream(void)
{
    return gc.channel ? GET_EC()->yarv_prof.stream : NULL;
}

void
yp_on_gc_enter(bool collects, bool begins)
{
    struct yp_stream *stream = current_stream();
    yp_sampler_gc_enter(stream);
    if (!collects || (!begins && (!current() || current()->flags & YP_GC_FINISHED))) return;
    /* Now, because objects may move or die before the pause ends. */
    if (stream) yp_stream_sync(GET_EC(), GET_EC()->cfp);
    yp_clock_off_cpu(0); /* earlier waits are not this pause's */
    gc.pause_start_ns = gc.phase_start_ns = yp_clock_ns();
    if (begins) begin_row(gc.pause_start_ns);
    gc.phase = &current()->wait_ns;
    gc.root = NULL;
}

void
yp_on_gc_start(unsigned reason, bool major, size_t malloc_bytes)
{
    yp_births_grow_older();
    if (!gc.phase) return;
    current()->flags = reason | (major ? YP_GC_MAJOR : 0);
    current()->malloc_bytes = malloc_bytes;
    if (gc.channel) yp_heap_write(gc.channel, current()->number);
}

static uint64_t
switch_phase(uint64_t *phase, uint64_t *root)
{
    uint64_t now = yp_clock_ns();
    *gc.phase += now - gc.phase_start_ns;
    if (gc.root) *gc.root += now - gc.phase_start_ns;
    gc.phase = phase;
    gc.root = root;
    return gc.phase_start_ns = now;
}

void
yp_on_gc_phase(enum yp_gc_phase phase)
{
    if (!gc.phase) return;
    struct yp_gc *row = current();
    uint64_t *const columns[] = {&row->mark_ns, &row->weak_ns, &row->sweep_ns, &row->compact_ns};
    if (phase == YP_PHASE_COMPACT) yp_address_epoch++;
    /* With one Ractor there is nobody to wait for. */
    if (gc.phase == &row->wait_ns && !rb_multi_ractor_p())
        gc.phase = columns[phase];
    else
        switch_phase(columns[phase], NULL);
}

void
yp_on_gc_roots(const char *kind)
{
    yp_sampler_gc_marks();
    if (!gc.phase) return;
    struct yp_gc *row = current();
    uint64_t *root = yp_roots_column(row, kind);
    switch_phase(root ? &row->roots_ns : &row->mark_ns, root);
}

void
yp_on_gc_swept(void)
{
    if (gc.phase) current()->flags |= YP_GC_FINISHED;
}

static void
write_pause(const struct yp_gc *row, uint64_t ns, uint64_t off_cpu_ns)
{
    struct yp_records *record = yp_record_begin(gc.channel, YP_RECORD_PAUSE);
    yp_record_uint(record, row->number);
    yp_record_uint(record, gc.pause_start_ns - gc.origin_ns);
    yp_record_uint(record, ns);
    yp_record_uint(record, GET_THREAD()->yarv_prof.id);
    yp_record_uint(record, yp_fiber_id(GET_EC()));
    yp_record_end(record);

    struct yp_stream *stream = current_stream();
    if (!stream) return;
    yp_ring_write_time(stream->ring, gc.pause_start_ns);
    yp_ring_write_spent(stream->ring, YP_SPENT_GC, ns);
    yp_ring_write_spent(stream->ring, YP_SPENT_GC_OFF_CPU, off_cpu_ns);
    yp_ring_resume(stream->ring);
}

static void
end_pause(size_t live_slots, size_t pages, size_t pages_freed)
{
    struct yp_gc *row = current();
    uint64_t now = switch_phase(NULL, NULL);
    uint64_t ns = now - gc.pause_start_ns;
    uint64_t off_cpu_ns = ns < LONG_PAUSE_NS ? 0 : yp_clock_off_cpu(ns);
    /* The pause is not the finalizers'. In another Ractor, they can have begun during it. */
    if (gc.finalizers_start_ns)
        gc.finalizers_start_ns =
            gc.finalizers_start_ns < gc.pause_start_ns ? gc.finalizers_start_ns + ns : now;

    row->end_ns = now - gc.origin_ns;
    row->total_ns += ns;
    row->off_cpu_ns += off_cpu_ns;
    if (ns > row->max_pause_ns) row->max_pause_ns = ns;
    /* Ractors race on MRI's count of allocations, which can leave this below zero. */
    row->live_slots = live_slots > SIZE_MAX / 2 ? 0 : live_slots;
    row->heap_pages = pages;
    row->pages_allocated += pages + pages_freed - gc.pages - gc.pages_freed;
    row->pages_freed += pages_freed - gc.pages_freed;
    gc.pages = pages;
    gc.pages_freed = pages_freed;
    yp_sweep_summarize(row);

    /* The first pause too, so that a killed program leaves a row for every collection. */
    if (++row->pauses == 1 || row->flags & YP_GC_FINISHED) write_row(row);
    if (gc.channel) write_pause(row, ns, off_cpu_ns);
}

void
yp_on_gc_exit(size_t live_slots, size_t pages, size_t pages_freed)
{
    int saved_errno = errno;
    if (gc.phase) end_pause(live_slots, pages, pages_freed);
    yp_sampler_gc_exit(current_stream());
    errno = saved_errno;
}

void
yp_on_gc_finalizers(bool begins)
{
    unsigned level = 0;
    RB_VM_LOCK_ENTER_LEV_NB(&level);
    uint64_t now = yp_clock_ns();
    if (!begins && gc.finalizers_start_ns && current()) {
        current()->finalize_ns += now - gc.finalizers_start_ns;
        current()->total_ns += now - gc.finalizers_start_ns;
        write_row(current());
    }
    gc.finalizers_start_ns = begins ? now : 0;
    RB_VM_LOCK_LEAVE_LEV(&level);
}
