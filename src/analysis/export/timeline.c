/* Each amount of time extends the slices of the frames that it belongs to. Whether a slice is long
 * enough to keep is known only at its end, so its beginning is held back until then, or until a
 * slice inside it is kept. */
#include "analysis/export/timeline.h"

#include "analysis/export/mark_slices.h"
#include "analysis/export/timeline_clock.h"
#include "analysis/label.h"

#include <stdlib.h>

struct slice {
    const struct yp_method *method;
    double start;
    struct yp_edge *beginning;
    uint32_t level; /* the shown frames up to and including this one */
    bool visible;   /* to the filter's patterns */
    bool shown;     /* and within the depth */
};

struct lane {
    struct yp_track track;
    struct yp_ractor_clock *clock; /* NULL until the thread's first amount */
    uint64_t first_fiber;
    struct yp_moment end;
    struct slice *slices; /* one for each frame of the running fiber */
    size_t capacity, depth;
    size_t live;  /* those from here up belong to frames that have returned */
    size_t begun; /* those below here have a beginning, if they are shown */
};

struct collection {
    double start_ns;
    uint32_t process;
    bool major;
};

struct replay {
    struct yp_timeline *timeline;
    struct yp_edges edges;
    struct yp_mark_slices marks;
    bool exact; /* every entry and exit was recorded */
    bool corrected;
    bool cpu;           /* a thread's waits are not reported, so they are gaps */
    struct lane *lanes; /* by thread */
    struct yp_ractor_clock *clocks;
    uint8_t *visibility; /* by method */
    const char **labels; /* by method */
    struct collection *collections;
    size_t collection_count;
    double total_ns;
};

static bool
keeps(struct replay *replay, double length)
{
    if (length < 1) return false;
    if (length >= replay->timeline->shortest_ns) return true;
    replay->timeline->merged.light++;
    return false;
}

static void
begin_all(struct replay *replay, struct lane *lane)
{
    for (; lane->begun < lane->depth; lane->begun++) {
        struct slice *slice = &lane->slices[lane->begun];

        if (slice->shown)
            slice->beginning = yp_edges_begin(&replay->edges, &lane->track,
                                              replay->labels[slice->method->index], slice->start);
    }
}

static void
close_slices(struct replay *replay, struct lane *lane, size_t depth, double end)
{
    for (; lane->depth > depth; lane->depth--) {
        const struct slice *slice = &lane->slices[lane->depth - 1];

        if (!slice->shown || !(lane->begun >= lane->depth || keeps(replay, end - slice->start)))
            continue;
        begin_all(replay, lane);
        yp_edges_end(&replay->edges, slice->beginning, end);
    }
    if (lane->begun > lane->depth) lane->begun = lane->depth;
}

static void
open_slice(struct replay *replay, struct lane *lane, const struct yp_method *method, double start)
{
    static const struct slice root = {.visible = true};

    if (lane->depth == lane->capacity) (void)YP_APPEND(lane->slices, lane->capacity);

    struct yp_timeline *timeline = replay->timeline;
    struct slice caller = lane->depth ? lane->slices[lane->depth - 1] : root;
    enum yp_visibility visibility = replay->visibility[method->index];
    bool visible = visibility == YP_LIKE_CALLER ? caller.visible : visibility == YP_SHOWN;
    uint64_t depth = timeline->query->filter.depth;
    bool shown = visible && !(depth && caller.level >= depth);

    if (shown && timeline->limits.depth && caller.level >= timeline->limits.depth) {
        timeline->merged.deep++;
        shown = false;
    }
    lane->slices[lane->depth++] =
        (struct slice){method, start, NULL, caller.level + shown, visible, shown};
}

/* Makes the lane's slices those of the cursor's stack. */
static void
follow_stack(struct replay *replay, struct lane *lane, const struct yp_cursor *cursor,
             double last_end, double start)
{
    size_t depth = (size_t)(cursor->top - cursor->stack), same = 0;
    bool gap = replay->exact ? replay->cpu && start > last_end
                             : start > last_end + cursor->process->sample_interval_ns;

    if (!gap && lane->track.id == cursor->fiber) {
        if (replay->exact) same = lane->live;
        while (!replay->exact && same < depth && same < lane->depth &&
               lane->slices[same].method == cursor->stack[same + 1].method)
            same++;
    }
    close_slices(replay, lane, same, last_end);
    lane->track.id = cursor->fiber;
    lane->track.kind = cursor->fiber == lane->first_fiber ? YP_TRACK_THREAD : YP_TRACK_FIBER;
    while (lane->depth < depth)
        open_slice(replay, lane, cursor->stack[lane->depth + 1].method, start);
    lane->live = depth;
}

/* A slice that is no frame, under the frames or on a track of its own. */
static void
add_leaf(struct replay *replay, struct lane *lane, const struct yp_track *track, const char *name,
         double start)
{
    if (!keeps(replay, lane->end.shown - start)) return;
    if (track == &lane->track) begin_all(replay, lane);
    yp_edges_end(&replay->edges, yp_edges_begin(&replay->edges, track, name, start),
                 lane->end.shown);
}

static void
add_collection(void *user, const struct yp_collection *collection)
{
    struct replay *replay = user;

    *YP_APPEND(replay->collections, replay->collection_count) = (struct collection){
        collection->start_ns, collection->process->index, collection->gc.flags & YP_GC_MAJOR};
}

/* Names the last collection of this process to have begun by `ns`. */
static const char *
collection_name(const struct replay *replay, uint32_t process, double ns)
{
    size_t low = 0, high = replay->collection_count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const struct collection *one = &replay->collections[middle];

        if (one->process == process ? one->start_ns <= ns : one->process < process)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0 || replay->collections[low - 1].process != process) return "GC";
    return replay->collections[low - 1].major ? "major GC" : "minor GC";
}

/* A thread shares the clock of the first thread of its Ractor. */
static void
start_lane(struct replay *replay, struct lane *lane, const struct yp_cursor *cursor, double start)
{
    const struct yp_thread *thread = cursor->thread, *const *first = cursor->info->threads;

    while ((*first)->process != thread->process || (*first)->ractor != thread->ractor) first++;
    lane->clock = &replay->clocks[(*first)->index];
    if (lane->clock->now.recorded == 0) lane->clock->now = (struct yp_moment){start, start};
    lane->end = replay->corrected ? lane->clock->now : (struct yp_moment){start, start};
    lane->track.thread = thread;
    lane->first_fiber = cursor->fiber;
}

static void
on_time(const struct yp_cursor *cursor, enum yp_time_kind kind, double ns)
{
    struct replay *replay = cursor->user;
    const struct yp_thread *thread = cursor->thread;
    struct lane *lane = &replay->lanes[thread->index];
    double end = cursor->now_ns + (kind == YP_TIME_GC ? ns : 0), start = end - ns;

    if (!lane->clock) start_lane(replay, lane, cursor, start);

    double last_end = lane->end.shown;
    if (replay->corrected) {
        start = yp_clock_advance(lane->clock, &lane->end, kind, end, ns);
    } else {
        start = fmax(start, last_end);
        lane->end.shown = fmax(start, end);
    }
    replay->total_ns += ns;
    yp_mark_slices_extend(&replay->marks, cursor, start, lane->end.shown);
    follow_stack(replay, lane, cursor, last_end, start);

    if (kind == YP_TIME_WAITING) {
        add_leaf(replay, lane, &lane->track, YP_WAITING_FRAME, start);
    } else if (kind == YP_TIME_GVL) {
        add_leaf(replay, lane, &lane->track, YP_GVL_FRAME, start);
        add_leaf(replay, lane, &(struct yp_track){YP_TRACK_GVL, thread, thread->id},
                 "waiting for the GVL", start);
    } else if (kind == YP_TIME_GC) {
        add_leaf(replay, lane, &lane->track, "(GC)", start);
        add_leaf(replay, lane, &(struct yp_track){YP_TRACK_GC, thread, thread->ractor},
                 collection_name(replay, cursor->process->index, end), start);
    } else if (cursor->top == cursor->stack) {
        add_leaf(replay, lane, &lane->track, YP_OUTSIDE, start);
    }
}

static void
on_return(const struct yp_cursor *cursor)
{
    struct replay *replay = cursor->user;
    struct lane *lane = &replay->lanes[cursor->thread->index];
    size_t below = (size_t)(cursor->top - cursor->stack) - 1;

    if (lane->track.id == cursor->fiber && lane->live > below) lane->live = below;
}

static void
on_mark(void *replay, const struct yp_mark *mark)
{
    yp_mark_slices_select(&((struct replay *)replay)->marks, mark);
}

static bool
replay_lanes(struct replay *replay, struct yp_error *error)
{
    const struct yp_timeline *timeline = replay->timeline;
    const struct yp_reporter reporter = {.time = on_time, .exit = on_return, .mark = on_mark};
    size_t threads = yp_run_info(timeline->run)->thread_count;

    replay->lanes = yp_alloc(threads, sizeof *replay->lanes);
    replay->clocks = yp_alloc(threads, sizeof *replay->clocks);

    struct yp_selection selection = timeline->query->selection;
    selection.without_idle = false; /* a thread's track accounts for all of its time */

    bool done = yp_replay(timeline->run, &selection, &reporter, replay, error);
    for (struct lane *lane = replay->lanes; lane < replay->lanes + threads; lane++) {
        close_slices(replay, lane, 0, lane->end.shown);
        free(lane->slices);
    }
    free(replay->lanes);
    free(replay->clocks);
    return done;
}

bool
yp_timeline_replay(struct yp_timeline *timeline, yp_edge_callback *edge, void *user,
                   struct yp_error *error)
{
    const struct yp_info *info = yp_run_info(timeline->run);
    bool exact = yp_mode_has(info->overall.mode, YP_TIMES_EVENTS);
    bool corrected = exact && !timeline->query->selection.uncorrected;
    const struct yp_filter *filter = &timeline->query->filter;
    struct replay replay = {
        .timeline = timeline,
        .edges = {.timeline = timeline, .callback = edge, .user = user},
        .marks = yp_mark_slices_make(info, corrected),
        .exact = exact,
        .corrected = corrected,
        .cpu = corrected && yp_uses_cpu_clock(info, &timeline->query->selection),
        .visibility = yp_alloc(info->method_count, sizeof *replay.visibility),
        .labels = yp_alloc(info->method_count, sizeof *replay.labels),
    };
    struct yp_arena arena = {0};

    for (size_t i = 0; i < info->method_count; i++) {
        replay.labels[i] = yp_label(&arena, info->methods[i]);
        replay.visibility[i] = (uint8_t)yp_filter_method(filter, info->methods[i]);
    }

    /* A selected pause can belong to a collection that is not selected. */
    const struct yp_reporter collector = {.collection = add_collection};
    bool done =
        yp_replay(timeline->run, NULL, &collector, &replay, error) && replay_lanes(&replay, error);
    yp_mark_slices_finish(&replay.marks, &replay.edges, &arena);
    yp_edges_finish(&replay.edges, replay.total_ns);
    free(replay.visibility);
    free(replay.labels);
    free(replay.collections);
    yp_arena_free(&arena);
    return done;
}
