/* Shows the selected fiber to the reporter while it is inside the selection, and only then. */
#include <math.h>

#include "reader/replay/steps.h"

static void
announce(struct yp_worker *worker)
{
    if (worker->announced == worker->fiber) return;
    worker->announced = worker->fiber;
    worker->fiber->thread->seen = true;
    if (worker->on.context) worker->on.context(&worker->cursor);
}

/* Connects the callbacks as the selected fiber needs them. */
void
yp_window_attach(struct yp_worker *worker)
{
    worker->on = worker->fiber->visible ? *worker->replay->reporter : (struct yp_reporter){0};
    /* Its waits and pauses alone would pass for its time. */
    if (worker->file->process.flags & YP_PROCESS_NO_TICKS) worker->on.time = NULL;
    if (!yp_mode_has(worker->file->process.mode, YP_TIMES_INSTRUCTIONS))
        worker->on.executions = NULL;
    worker->fast_path = yp_fast_path_choose(worker);
    if (worker->fiber->visible) announce(worker);
}

static void
show(struct yp_worker *worker)
{
    if (worker->fiber->visible) return;
    struct yp_cursor *cursor = &worker->cursor;
    const struct yp_frame *top = cursor->top;
    cursor->top = cursor->stack;
    worker->fiber->visible = true;
    yp_window_attach(worker);
    while (cursor->top < top) {
        (++cursor->top)->user = NULL;
        if (worker->on.enter) worker->on.enter(cursor, false);
    }
}

void
yp_window_hide(struct yp_worker *worker)
{
    struct yp_fiber *fiber = worker->fiber;
    if (!fiber->visible) return;
    struct yp_cursor *cursor = &worker->cursor;
    struct yp_cursor before = *cursor;
    cursor->now_ns = fmin(cursor->now_ns, fiber->visible_until_ns);
    for (struct yp_slot *slot = worker->slot + 1; slot > fiber->slots;)
        yp_end_execution(worker, --slot, false);
    for (; cursor->top > cursor->stack; cursor->top--) {
        if (worker->on.exit) worker->on.exit(cursor);
    }
    *cursor = before;
    fiber->visible = false;
    yp_window_attach(worker);
}

static struct yp_range
span_after(const struct yp_worker *worker, double ns)
{
    return yp_scope_span(&worker->replay->scope, worker->cursor.thread, worker->cursor.fiber, ns);
}

/* Call after the time or the fiber has changed. */
void
yp_window_check(struct yp_worker *worker)
{
    struct yp_range span = span_after(worker, worker->cursor.now_ns);
    if (span.from_ns <= worker->cursor.now_ns) {
        show(worker);
        worker->edge_ns = worker->fiber->visible_until_ns = span.to_ns;
    } else {
        yp_window_hide(worker);
        worker->edge_ns = span.from_ns;
    }
}

/* How much of this time is selected for the fiber. */
double
yp_window_overlap(const struct yp_worker *worker, struct yp_range when)
{
    double ns = 0;
    for (struct yp_range span = span_after(worker, when.from_ns); span.from_ns < when.to_ns;
         span = span_after(worker, span.to_ns)) {
        struct yp_range shared = yp_range_overlap(span, when);
        ns += shared.to_ns - shared.from_ns;
    }
    return ns;
}

/* A sample saw its stack only at its end, and a sampled wait can begin with up to an interval of
 * shorter ones. Sharing that time out would show one mark's frames in the mark before it. */
static double
stack_known_from(const struct yp_worker *worker, enum yp_time_kind kind, struct yp_range when)
{
    if (kind == YP_TIME_GC) return when.from_ns;
    if (kind == YP_TIME_SAMPLE) return when.to_ns;
    return fmin(when.from_ns + worker->file->process.sample_interval_ns, when.to_ns);
}

/* Charges the share of `ns` that lies in the selection. The caller then sets the time again. */
void
yp_window_charge(struct yp_worker *worker, enum yp_time_kind kind, struct yp_range when, double ns)
{
    if (worker->replay->scope.by_marks) when.from_ns = stack_known_from(worker, kind, when);

    double length = when.to_ns - when.from_ns;
    for (struct yp_range span = span_after(worker, when.from_ns);
         span.from_ns < when.to_ns || span.from_ns <= when.from_ns;
         span = span_after(worker, span.to_ns)) {
        if (span.from_ns == span.to_ns) continue;
        double from = fmax(span.from_ns, when.from_ns), to = fmin(span.to_ns, when.to_ns);
        worker->cursor.now_ns = from;
        show(worker);
        worker->fiber->visible_until_ns = span.to_ns;
        if (kind != YP_TIME_GC) worker->cursor.now_ns = to;
        yp_charge(worker, kind, to - from < length ? ns * (to - from) / length : ns);
        worker->cursor.now_ns = to;
        if (to == when.to_ns) return;
        yp_window_hide(worker);
    }
}
