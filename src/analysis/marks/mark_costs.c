#include "analysis/marks/mark_costs.h"

#include "format/modes.h"

#include <math.h>

struct marked_fiber {
    struct yp_key key;
    const struct yp_thread *thread;
    double first_ns, left_ns; /* when the share first had it running; when it last left it, or 0 */
};

struct yp_mark_lane {
    struct marked_fiber *running; /* NULL if it has no marks */
    double first_ns;
    bool seen;
};

struct yp_mark_costs *
yp_mark_costs_begin(const struct yp_info *info, const struct yp_selection *selection)
{
    struct yp_mark_costs *costs =
        yp_allocated(aligned_alloc(_Alignof(struct yp_mark_costs), sizeof *costs));

    *costs = (struct yp_mark_costs){
        .info = info,
        .index = yp_mark_index_make(info),
        .amounts = yp_alloc(info->mark_count, sizeof *costs->amounts),
        .times_switches =
            yp_mode_has(info->overall.mode, YP_TIMES_EVENTS) && !yp_uses_cpu_clock(info, selection),
    };
    for (size_t i = 0; i < YP_MAX_WORKERS; i++)
        costs->shares[i] = (struct yp_mark_share){
            .costs = costs,
            .lanes = yp_alloc(info->thread_count, sizeof(struct yp_mark_lane)),
            .fibers = yp_index_make(4),
        };
    return costs;
}

/* A mark can last across the border between two shares. */
static void
charge_open_marks(struct yp_mark_share *share)
{
    for (size_t what = 0; what < YP_MARK_AMOUNTS; what++) {
        if (share->amounts[what] == 0) continue;

        struct yp_open_marks open = share->open;
        int64_t amount = yp_whole_ns(share->amounts[what]);
        for (const struct yp_mark *mark; (mark = yp_open_marks_next(&open));)
            atomic_fetch_add(&share->costs->amounts[mark->index][what], amount);
        share->amounts[what] = 0;
    }
}

void
yp_mark_share_move(struct yp_mark_share *share, const struct yp_cursor *cursor)
{
    charge_open_marks(share);
    share->open = yp_marks_open_at(&share->costs->index, cursor->process, cursor->thread->id,
                                   cursor->fiber, cursor->now_ns);
}

static struct marked_fiber *
find_fiber(struct yp_mark_share *share, const struct yp_cursor *cursor)
{
    struct marked_fiber *fiber =
        yp_index_get(&share->fibers, (struct yp_key){cursor->process, NULL, cursor->fiber},
                     &share->arena, sizeof *fiber);

    if (!fiber->thread)
        *fiber = (struct marked_fiber){fiber->key, cursor->thread, cursor->now_ns, 0};
    return fiber;
}

static void
resume(struct yp_mark_share *share, const struct yp_cursor *cursor,
       const struct marked_fiber *fiber)
{
    if (fiber->left_ns > 0)
        yp_mark_share_add(share, cursor, YP_TIME_WAITING, cursor->now_ns - fiber->left_ns);
}

void
yp_mark_share_switch(struct yp_mark_share *share, const struct yp_cursor *cursor)
{
    if (!share->costs->times_switches) return;
    if (!yp_open_marks_hold(&share->open, cursor)) yp_mark_share_move(share, cursor);

    struct yp_mark_lane *lane = &share->lanes[cursor->thread->index];
    bool has_marks = isfinite(share->open.from_ns) || isfinite(share->open.to_ns);
    struct marked_fiber *fiber = has_marks ? find_fiber(share, cursor) : NULL;

    if (!lane->seen) *lane = (struct yp_mark_lane){NULL, cursor->now_ns, true};
    if (lane->running == fiber) return;
    if (lane->running) lane->running->left_ns = cursor->now_ns;
    if (fiber) resume(share, cursor, fiber);
    lane->running = fiber;
}

/* Adds the suspensions that began before the later share, and makes the first end as that does. */
static void
join(struct yp_mark_share *first, const struct yp_mark_share *later)
{
    for (size_t i = 0; i < first->costs->info->thread_count; i++) {
        if (!later->lanes[i].seen || !first->lanes[i].running) continue;
        first->lanes[i].running->left_ns = later->lanes[i].first_ns;
        first->lanes[i].running = NULL;
    }
    for (size_t slot = 0; slot < (size_t)1 << later->fibers.bits; slot++) {
        const struct marked_fiber *theirs = (struct marked_fiber *)later->fibers.slots[slot];
        if (!theirs) continue;

        const struct yp_thread *thread = theirs->thread;
        const struct yp_cursor cursor = {.process = thread->process,
                                         .thread = thread,
                                         .fiber = theirs->key.third,
                                         .now_ns = theirs->first_ns};
        struct marked_fiber *ours = find_fiber(first, &cursor);

        resume(first, &cursor, ours);
        ours->left_ns = theirs->left_ns;
        if (later->lanes[thread->index].running == theirs)
            first->lanes[thread->index].running = ours;
    }
}

void
yp_mark_costs_end(struct yp_mark_costs *costs)
{
    for (size_t i = 1; i < YP_MAX_WORKERS; i++) join(costs->shares, &costs->shares[i]);
    for (size_t i = 0; i < YP_MAX_WORKERS; i++) charge_open_marks(&costs->shares[i]);
}

static void
on_context(const struct yp_cursor *cursor)
{
    yp_mark_share_switch(cursor->user, cursor);
}

static void
on_instruction(const struct yp_cursor *cursor)
{
    yp_mark_share_add(cursor->user, cursor, YP_MARK_INSTRUCTIONS, 1);
}

static void
on_time(const struct yp_cursor *cursor, enum yp_time_kind kind, double ns)
{
    yp_mark_share_add(cursor->user, cursor, kind, ns);
}

static void
on_allocation(const struct yp_cursor *cursor, const struct yp_class *type)
{
    yp_mark_share_allocate(cursor->user, cursor, type);
}

struct yp_mark_costs *
yp_mark_costs_read(struct yp_run *run, const struct yp_selection *selection, struct yp_error *error)
{
    const struct yp_info *info = yp_run_info(run);
    bool counted = !yp_mode_has(info->overall.mode, YP_HAS_CLOCK);
    const struct yp_selection whole = {.clock = selection->clock,
                                       .uncorrected = selection->uncorrected,
                                       .progress = selection->progress};
    const struct yp_reporter reporter = {
        .context = on_context,
        .instruction = counted ? on_instruction : NULL,
        .time = counted ? NULL : on_time,
        .allocation = on_allocation,
    };
    void *users[YP_MAX_WORKERS];
    struct yp_mark_costs *costs = yp_mark_costs_begin(info, selection);

    for (size_t i = 0; i < YP_MAX_WORKERS; i++) users[i] = &costs->shares[i];
    if (!yp_replay_parallel(run, &whole, &reporter, users, yp_replay_workers(run), error)) {
        yp_mark_costs_free(costs);
        return NULL;
    }
    yp_mark_costs_end(costs);
    return costs;
}

void
yp_mark_costs_free(struct yp_mark_costs *costs)
{
    if (!costs) return;
    for (size_t i = 0; i < YP_MAX_WORKERS; i++) {
        free(costs->shares[i].lanes);
        free(costs->shares[i].fibers.slots);
        yp_arena_free(&costs->shares[i].arena);
    }
    free((void *)costs->amounts);
    yp_mark_index_free(&costs->index);
    free(costs);
}

struct yp_figures
yp_mark_cost(const struct yp_mark_costs *costs, const struct yp_mark *mark)
{
    _Atomic int64_t *amounts = costs->amounts[mark->index];
    struct yp_figures figures = {
        .running_ns = amounts[YP_TIME_RUNNING],
        .waiting_ns = amounts[YP_TIME_WAITING],
        .gvl_ns = amounts[YP_TIME_GVL],
        .gc_ns = amounts[YP_TIME_GC],
        .instructions = amounts[YP_MARK_INSTRUCTIONS],
        .allocations = amounts[YP_MARK_OBJECTS],
        .bytes = amounts[YP_MARK_BYTES],
    };

    yp_figures_add(&figures, &(struct yp_figures){.running_ns = amounts[YP_TIME_SAMPLE]});
    return figures;
}
