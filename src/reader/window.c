/* Shows the selected fiber to the reporter while it is inside the selection, and only then. */
#include <math.h>

#include "reader/steps.h"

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
    if (worker->file->process.mode != YP_MODE_TRACE) worker->on.executions = NULL;
    worker->rush = yp_rush_choose(worker);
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

static const struct yp_stretch *
span_after(const struct yp_worker *worker, double ns)
{
    const struct yp_scope *scope = &worker->replay->scope;
    bool hidden = scope->threads_hidden[worker->cursor.thread->index];
    return hidden ? &scope->spans[scope->span_count] : yp_scope_span(scope, ns);
}

/* Call after the time or the fiber has changed. */
void
yp_window_check(struct yp_worker *worker)
{
    const struct yp_stretch *span = span_after(worker, worker->cursor.now_ns);
    if (span->from_ns <= worker->cursor.now_ns) {
        show(worker);
        worker->edge_ns = worker->fiber->visible_until_ns = span->to_ns;
    } else {
        yp_window_hide(worker);
        worker->edge_ns = span->from_ns;
    }
}

/* Charges the share of `ns` that lies in the selection. The caller then sets the time again. */
void
yp_window_charge(struct yp_worker *worker, enum yp_time_kind kind, struct yp_stretch when,
                 double ns)
{
    double length = when.to_ns - when.from_ns;
    for (const struct yp_stretch *span = span_after(worker, when.from_ns);
         span->from_ns < when.to_ns || span->from_ns <= when.from_ns; span++) {
        double from = fmax(span->from_ns, when.from_ns), to = fmin(span->to_ns, when.to_ns);
        worker->cursor.now_ns = from;
        show(worker);
        worker->fiber->visible_until_ns = span->to_ns;
        if (kind != YP_TIME_GC) worker->cursor.now_ns = to;
        yp_charge(worker, kind, to - from < length ? ns * (to - from) / length : ns);
        worker->cursor.now_ns = to;
        if (to < when.to_ns) yp_window_hide(worker);
    }
}
