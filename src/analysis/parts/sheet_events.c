/* Counts a replay's events into sheets. Each worker has a small one, which it drains into those
 * that they share. */
#include "analysis/parts/sheet.h"

#include "analysis/tree/builder.h"

#include <math.h>
#include <string.h>

enum { MOST_CELLS = 100000, FRESH_CELLS = 32000, RECENT_LINES = 8 };

/* Where a frame's figures go. It follows the rules by which the call tree was built. */
struct seat {
    struct yp_key key; /* all that it depends on: see seat_frame */
    uint32_t node;
    int32_t line; /* that calls it, in the nearest shown Ruby frame */
    bool taken, hidden, merged;
    bool pinned; /* what it calls is called from that line too */
    bool last;   /* what it calls has the same seat */
    bool counted;
    bool fixed; /* all of its figures go to `fixed_line` */
    int32_t fixed_line;
    /* As in the tree: the seat that it called last, and the one that came after it last time. */
    struct seat *latest, *follower;
    uint64_t epoch;
    struct yp_sheet_cell *cells[RECENT_LINES]; /* by line, or NULL; if its epoch is the worker's */
};

struct sheet_work {
    struct yp_parts *parts;
    const struct yp_outline *outline;
    const struct yp_filter *filter;
    const enum yp_visibility *visibility; /* by method */
    pthread_mutex_t partition_lock, sheets_lock;
};

/* Aligned so that workers share no cache line. */
struct sheet_worker {
    _Alignas(128) struct sheet_work *work;
    struct yp_sheet fresh;
    struct yp_stay stay;
    uint64_t epoch; /* grows when the part changes, or the cells move */
    struct seat root;
    struct yp_index seats;
    struct yp_arena arena;
};

static void
drain(struct sheet_worker *worker)
{
    struct sheet_work *work = worker->work;

    yp_sheet_drain(&worker->fresh, &work->parts->by_step, &work->parts->overall, &work->sheets_lock,
                   MOST_CELLS);
    worker->epoch++;
}

__attribute__((noinline)) static void
find_part(const struct yp_cursor *cursor, double ns, double marks_ns)
{
    struct sheet_worker *worker = cursor->user;

    pthread_mutex_lock(&worker->work->partition_lock);
    worker->stay =
        yp_stay_at(&worker->work->parts->partition, cursor->thread, cursor->fiber, ns, marks_ns);
    pthread_mutex_unlock(&worker->work->partition_lock);
    worker->epoch++;
}

static inline bool
stays(const struct yp_cursor *cursor, double from_ns, double to_ns)
{
    const struct yp_stay *stay = &((const struct sheet_worker *)cursor->user)->stay;

    return from_ns >= stay->from_ns && to_ns < stay->to_ns;
}

__attribute__((noinline)) static struct yp_sheet_cell *
find_cell(struct sheet_worker *worker, struct seat *seat, int32_t line)
{
    if (worker->fresh.index.count >= FRESH_CELLS) drain(worker);
    if (seat->epoch != worker->epoch) memset((void *)seat->cells, 0, sizeof seat->cells);
    seat->epoch = worker->epoch;
    return seat->cells[(uint32_t)line % RECENT_LINES] =
               yp_sheet_at(&worker->fresh, worker->stay.part, seat->node, line);
}

/* The top frame's cell, in the part that was found last. */
static inline struct yp_sheet_cell *
cell_at(const struct yp_cursor *cursor, int32_t line)
{
    struct sheet_worker *worker = cursor->user;
    struct seat *seat = cursor->top->user;

    if (seat->fixed) line = seat->fixed_line;

    struct yp_sheet_cell *cell = seat->cells[(uint32_t)line % RECENT_LINES];
    return seat->epoch == worker->epoch && cell && cell->line == line
               ? cell
               : find_cell(worker, seat, line);
}

static inline struct yp_sheet_cell *
cell_now(const struct yp_cursor *cursor, int32_t line)
{
    if (!stays(cursor, cursor->now_ns, cursor->now_ns))
        find_part(cursor, cursor->now_ns, cursor->now_ns);
    return cell_at(cursor, line);
}

static void
on_context(const struct yp_cursor *cursor)
{
    struct sheet_worker *worker = cursor->user;

    cursor->stack[0].user = &worker->root;
    worker->stay = (struct yp_stay){0};
}

static void
take_seat(const struct sheet_work *work, struct seat *seat, const struct seat *caller,
          const struct yp_method *method, int32_t line)
{
    const struct yp_outline *outline = work->outline;
    uint64_t depth = work->filter->depth;
    bool too_deep = depth && outline->nodes[caller->node].node->depth >= depth;
    bool excluded = work->visibility[method->index] == YP_HIDDEN;
    bool cut = outline->profile->frames_cut > 0;
    uint32_t own = too_deep || excluded || caller->merged
                       ? 0
                       : yp_outline_child(outline, caller->node, method, line);

    /* A tree that starts at its mark has no nodes for the frames that lead there. */
    if (!own && !excluded && cut) own = yp_outline_child(outline, 0, method, line);

    bool hidden = !own && (too_deep || excluded);
    bool merged = !own && (!hidden || caller->merged);
    const struct yp_method *shown = outline->nodes[own ? own : caller->node].node->method;
    bool has_lines = shown && shown->code;

    *seat = (struct seat){
        .key = seat->key,
        .node = own ? own : caller->node,
        .line = line,
        .taken = true,
        .hidden = hidden,
        .pinned = hidden || (caller->pinned && !method->code),
        .merged = merged,
        .last = !cut && (too_deep || merged),
        .counted = own != 0,
        .fixed = !own || !has_lines,
        .fixed_line = merged      ? YP_MERGED
                      : has_lines ? line
                                  : 0,
    };
}

static inline struct seat *
seat_frame(struct sheet_worker *worker, struct yp_frame *top)
{
    const struct sheet_work *work = worker->work;
    struct seat *caller = top->user = top[-1].user;

    if (caller->last || (caller->hidden && work->visibility[top->method->index] != YP_SHOWN))
        return NULL;

    int32_t line = caller->pinned ? caller->line : yp_line_of(top[-1].instruction);
    struct yp_key key = {&work->outline->nodes[caller->node], top->method,
                         (uint64_t)(2 * caller->merged + caller->pinned) << 32 | (uint32_t)line};
    struct seat *seat = caller->latest ? caller->latest->follower : NULL;

    if (!seat || seat->key.second != key.second || seat->key.third != key.third) {
        seat = yp_index_get(&worker->seats, key, &worker->arena, sizeof *seat);
        if (!seat->taken) take_seat(work, seat, caller, top->method, line);
        if (caller->latest) caller->latest->follower = seat;
    }
    return top->user = caller->latest = seat;
}

static void
on_enter(const struct yp_cursor *cursor, bool called)
{
    const struct seat *seat = seat_frame(cursor->user, cursor->top);

    if (called && seat && seat->counted) cell_now(cursor, cursor->top->method->line)->calls++;
}

static void
add_time(struct yp_sheet_cell *cell, enum yp_time_kind kind, double ns)
{
    if (kind == YP_TIME_WAITING)
        cell->self.waiting_ns += yp_whole_ns(ns);
    else if (kind == YP_TIME_GVL)
        cell->self.gvl_ns += yp_whole_ns(ns);
    else if (kind == YP_TIME_GC)
        cell->self.gc_ns += yp_whole_ns(ns);
    else
        cell->running_ns += ns;
}

/* Shares an amount among the parts that it spans. As in the reader, a sample knows its marks only
 * at its end, and a sampled wait only after its first interval. */
__attribute__((noinline)) static void
share_time(const struct yp_cursor *cursor, enum yp_time_kind kind, double ns, int32_t line)
{
    const struct sheet_worker *worker = cursor->user;
    const struct yp_period *period = &worker->work->parts->partition.period;
    double length = fmax(ns, 0);
    double from =
        fmax(kind == YP_TIME_GC ? cursor->now_ns : cursor->now_ns - length, period->from_ns);
    double end = kind == YP_TIME_GC ? from + length : cursor->now_ns;
    double known = kind == YP_TIME_GC       ? from
                   : kind == YP_TIME_SAMPLE ? end
                                            : fmin(from + cursor->process->sample_interval_ns, end);

    for (;;) {
        find_part(cursor, from, fmax(from, known));

        double to = worker->stay.to_ns;
        if (to <= from || to >= fmin(end, period->to_ns)) break;
        add_time(cell_at(cursor, line), kind, to - from);
        ns -= to - from;
        from = to;
    }
    add_time(cell_at(cursor, line), kind, ns);
}

static void
on_time(const struct yp_cursor *cursor, enum yp_time_kind kind, double ns)
{
    const struct yp_frame *top = cursor->top;
    bool unplaced =
        kind == YP_TIME_RUNNING && top->method && yp_times_calls_alone(cursor->process->mode);
    int32_t line = unplaced ? top->method->line : yp_line_of(top->instruction);

    if (kind != YP_TIME_GC && stays(cursor, cursor->now_ns - (ns > 0 ? ns : 0), cursor->now_ns))
        add_time(cell_at(cursor, line), kind, ns);
    else
        share_time(cursor, kind, ns, line);
    if (kind == YP_TIME_SAMPLE) cell_at(cursor, line)->self.samples++;
}

static void
on_instruction(const struct yp_cursor *cursor)
{
    cell_now(cursor, yp_line_of(cursor->top->instruction))->self.instructions++;
}

static void
on_stretch(const struct yp_cursor *cursor, const struct yp_instruction *first, size_t count,
           const double *ns)
{
    struct yp_sheet_cell *cell = NULL;

    for (size_t i = 0; i < count; i++) {
        if (!cell || first[i].line != first[i - 1].line) cell = cell_now(cursor, first[i].line);
        cell->running_ns += ns[i];
        cell->self.instructions++;
    }
}

/* The seat of the last whole stack that allocated at an instruction. */
struct last_stack {
    struct yp_key key;
    struct seat *seat;
};

/* A mode that sees no calls gives most allocations only their own frame. */
static struct yp_figures *
memory_figures(const struct yp_cursor *cursor)
{
    struct sheet_worker *worker = cursor->user;
    struct yp_frame top = *cursor->top;
    struct yp_cursor seated = *cursor;

    if (top.instruction && yp_samples_callers(cursor->process)) {
        struct last_stack *last =
            yp_index_get(&worker->seats, (struct yp_key){top.instruction, cursor->thread, 0},
                         &worker->arena, sizeof *last);

        if (cursor->top - cursor->stack > 1)
            last->seat = top.user;
        else if (last->seat)
            top.user = last->seat;
    }
    seated.top = &top;
    return &cell_now(&seated, yp_line_of(top.instruction))->self;
}

static void
on_allocation(const struct yp_cursor *cursor, const struct yp_class *type)
{
    struct yp_figures *figures = memory_figures(cursor);

    figures->allocations++;
    figures->bytes += (int64_t)type->slot_size;
}

static void
on_malloc(const struct yp_cursor *cursor, uint64_t bytes)
{
    yp_figures_add(memory_figures(cursor), &(struct yp_figures){.malloc_bytes = (int64_t)bytes});
}

/* Only a sample knows its thread and time. */
static void
on_survivors(const struct yp_cursor *cursor, const struct yp_survivors *survivors)
{
    if (!survivors->sampled || survivors->flags & YP_SURVIVORS_EARLIER) return;
    on_context(cursor);
    for (struct yp_frame *frame = cursor->stack; frame < cursor->top;)
        seat_frame(cursor->user, ++frame);
    yp_figures_add(&cell_now(cursor, yp_line_of(cursor->top->instruction))->self,
                   &(struct yp_figures){.retained_objects = (int64_t)survivors->objects,
                                        .retained_bytes = (int64_t)survivors->bytes});
}

static bool
replay(struct sheet_work *work, struct yp_run *run, const struct yp_selection *selection,
       struct yp_error *error)
{
    static const struct yp_reporter reporter = {
        .context = on_context,
        .enter = on_enter,
        .instruction = on_instruction,
        .time = on_time,
        .stretch = on_stretch,
        .allocation = on_allocation,
        .malloc_bytes = on_malloc,
        .survivors = on_survivors,
    };
    struct sheet_worker workers[YP_MAX_WORKERS];
    void *users[YP_MAX_WORKERS];
    size_t count = yp_replay_workers(run);

    for (size_t i = 0; i < count; i++) {
        workers[i] = (struct sheet_worker){work, yp_sheet_make(work->outline), .epoch = 1,
                                           .root.fixed = true, .seats = yp_index_make(8)};
        users[i] = &workers[i];
    }

    bool done = yp_replay_parallel(run, selection, &reporter, users, count, error);
    for (size_t i = 0; i < count; i++) {
        drain(&workers[i]);
        yp_sheet_free(&workers[i].fresh);
        free(workers[i].seats.slots);
        yp_arena_free(&workers[i].arena);
    }
    return done;
}

bool
yp_parts_read(struct yp_parts *parts, struct yp_run *run, const struct yp_profile_query *query,
              const struct yp_outline *outline, struct yp_error *error)
{
    const struct yp_info *info = yp_run_info(run);
    enum yp_visibility *visibility = yp_alloc(info->method_count, sizeof *visibility);
    struct sheet_work work = {parts,
                              outline,
                              &query->filter,
                              visibility,
                              PTHREAD_MUTEX_INITIALIZER,
                              PTHREAD_MUTEX_INITIALIZER};

    for (size_t i = 0; i < info->method_count; i++)
        visibility[i] = yp_filter_method(&query->filter, info->methods[i]);
    parts->by_step = yp_sheet_make(outline);
    parts->overall = yp_sheet_make(outline);

    bool done = yp_partition_make(&parts->partition, run, &query->selection, error) &&
                replay(&work, run, &query->selection, error);
    yp_sheet_fit(&parts->by_step, MOST_CELLS);
    yp_sheet_fit(&parts->overall, MOST_CELLS);
    free(visibility);
    return done;
}

void
yp_parts_free(struct yp_parts *parts)
{
    yp_sheet_free(&parts->by_step);
    yp_sheet_free(&parts->overall);
    yp_partition_free(&parts->partition);
}
