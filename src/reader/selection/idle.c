/* Tells a wait for work from a wait that is part of some work. docs/reports.md has the rule. */
#include "reader/selection/selection.h"

#include <math.h>
#include <string.h>

static bool
is_served(const struct yp_mark *mark)
{
    return strcmp(mark->kind, "request") == 0 || strcmp(mark->kind, "job") == 0 ||
           strcmp(mark->kind, "test") == 0;
}

void
yp_idleness_init(struct yp_idleness *idleness, const struct yp_run *run, struct yp_arena *arena)
{
    *idleness = (struct yp_idleness){
        .serving_from_ns = INFINITY,
        .serves = yp_arena_alloc(arena, run->threads.count * sizeof(bool)),
    };
    for (size_t i = 0; i < run->marks.count; i++) {
        const struct yp_mark *mark = run->marks.items[i];
        if (!is_served(mark)) continue;
        const struct yp_thread *thread = yp_map_get(yp_file_of(mark->process)->threads,
                                                    &mark->thread_id, sizeof mark->thread_id);
        if (thread) idleness->serves[thread->index] = true;
        idleness->serving_from_ns = fmin(idleness->serving_from_ns, mark->start_ns);
    }
    if (!run->marks.count) return;
    idleness->marked = yp_marked_spans(run, "*", YP_OWNED_BY_FIBER, arena);
    yp_spans_tidy(&idleness->marked, (struct yp_range){-INFINITY, INFINITY});
}

static bool
is_named(const struct yp_method *method, const char *name)
{
    return method && strcmp(method->name, name) == 0;
}

static bool
asks_for_work(const struct yp_wait *wait)
{
    static const char *const names[] = {
        "Thread::Queue#pop", "Thread::SizedQueue#pop", "Thread::Mutex#sleep",
        "IO.select",         "Kernel#select",          "NIO::Selector#select",
        "TCPServer#accept",  "Socket#accept",          "UNIXServer#accept",
    };
    for (size_t i = 0; i < YP_LENGTH(names); i++)
        if (is_named(wait->frames[0], names[i])) return true;
    return is_named(wait->frames[0], "Kernel#sleep") && is_named(wait->frames[2], "Kernel#loop");
}

static bool
looks_idle(const struct yp_idleness *idleness, const struct yp_wait *wait)
{
    const struct yp_thread *thread = wait->thread;
    const struct yp_process *process = thread->process;
    bool serving = wait->when.to_ns > idleness->serving_from_ns;

    /* A thread that takes work has some by the time that it wants the GVL. */
    if (wait->for_gvl) return serving && !idleness->serves[thread->index];
    /* A main thread that serves may be a script or a test, whose other waits are its work. */
    if (serving) return !(thread->main && idleness->serves[thread->index]) || asks_for_work(wait);
    if (thread->main || wait->depth > YP_OUTER_LOOP_FRAMES) return false;
    if (asks_for_work(wait)) return true;
    /* Nothing waited for the thread, so it is one that wakes now and then, such as a reaper. */
    return thread->unfinished &&
           (is_named(wait->frames[0], "Kernel#sleep") ||
            wait->when.to_ns - wait->when.from_ns > (process->end_ns - process->start_ns) / 2);
}

bool
yp_is_idle(const struct yp_idleness *idleness, const struct yp_wait *wait)
{
    double middle_ns = (wait->when.from_ns + wait->when.to_ns) / 2;
    struct yp_span_owner owner =
        yp_fiber_owner(wait->thread->process, wait->thread->id, wait->fiber);

    return looks_idle(idleness, wait) &&
           yp_spans_after(&idleness->marked, owner, middle_ns).from_ns > middle_ns;
}
