/* A worker's fibers and threads: their memory, switching between them, and their ends. */
#include <utlist.h>

#include "reader/replay/steps.h"

enum {
    FIRST_CAPACITY = 8,
    /* A fiber that is abandoned has no end, so past these, idle ones are dropped. Each segment
     * gives the stack of every fiber that it uses, so only the knowledge that the frames are the
     * same is lost. */
    MANY_FRAMES = 1 << 19,
    MANY_FIBERS = 1024,
    LONG_IDLE = 8, /* segments; with many frames, one is enough */
};

static void
switch_to(struct yp_worker *worker, struct yp_fiber *fiber)
{
    if (worker->fiber) {
        yp_stack_save(worker);
        worker->fiber->thread->last_opcode = worker->last_opcode;
    }
    yp_stack_load(worker, fiber);
    worker->last_opcode = fiber->thread->last_opcode;
    worker->cursor.thread = fiber->thread->thread;
    worker->cursor.fiber = fiber->id;
    yp_window_attach(worker);
}

static struct yp_fiber *
add_fiber(struct yp_worker *worker, const struct yp_thread *thread, uint64_t id)
{
    struct yp_fiber empty = {.id = id};
    yp_stack_resize(worker, &empty, FIRST_CAPACITY);
    struct yp_fiber *fiber = memcpy(yp_alloc(1, sizeof empty), &empty, sizeof empty);
    HASH_ADD(hh, worker->fibers, id, sizeof id, fiber);
    fiber->slots[0] = (struct yp_slot){.type = &yp_anonymous_frame};
    fiber->frames[0] = (struct yp_frame){0};
    fiber->last_ns = worker->cursor.now_ns;
    fiber->thread = &worker->threads[thread->index];
    if (!fiber->thread->thread) {
        *fiber->thread =
            (struct yp_worker_thread){thread, .last_opcode = fiber->thread->last_opcode};
        DL_APPEND(worker->live_threads, fiber->thread);
    }
    DL_APPEND(fiber->thread->fibers, fiber);
    return fiber;
}

/* Its frames exit at the time when it was last seen. Leaves no fiber selected. */
static void
end_fiber(struct yp_worker *worker, struct yp_fiber *fiber)
{
    double now = worker->cursor.now_ns;
    worker->cursor.now_ns = fiber->last_ns;
    /* Without exits to place, a `context` would only tell of a switch that never was. */
    if (!worker->replay->reporter->exit) worker->announced = fiber;
    switch_to(worker, fiber);
    yp_window_hide(worker);
    worker->cursor.now_ns = now;
    fiber->thread->last_opcode = worker->last_opcode;
    worker->fiber = NULL;
    if (worker->announced == fiber) worker->announced = NULL;
    HASH_DEL(worker->fibers, fiber);
    DL_DELETE(fiber->thread->fibers, fiber);
    worker->frame_capacity -= fiber->capacity;
    free(fiber->slots);
    free(fiber->frames);
    free(fiber);
}

static void
end_thread(struct yp_worker *worker, struct yp_worker_thread *thread)
{
    struct yp_fiber *fiber, *next;
    DL_FOREACH_SAFE(thread->fibers, fiber, next) end_fiber(worker, fiber);
    const struct yp_reporter *reporter = worker->replay->reporter;
    if (thread->seen && reporter->thread_end) {
        /* A thread that has no fiber left ends while another thread's is still selected. */
        struct yp_cursor *cursor = &worker->cursor, before = *cursor;
        struct yp_frame root = {0};
        cursor->thread = thread->thread;
        cursor->stack = cursor->top = &root;
        reporter->thread_end(cursor);
        *cursor = before;
    }
    DL_DELETE(worker->live_threads, thread);
    thread->thread = NULL;
}

bool
yp_fiber_select(struct yp_worker *worker, uint64_t thread_id, uint64_t fiber_id)
{
    const struct yp_file *file = worker->file;
    const struct yp_thread *thread = yp_map_get(file->threads, &thread_id, sizeof thread_id);
    if (!thread) thread = file->unknown_thread;
    if (!thread) return false;

    /* A finished fiber can still have events for as long as it stays selected. */
    struct yp_fiber *fiber = worker->fiber;
    worker->placed = false;
    if (fiber && fiber->finished && fiber->id != fiber_id) {
        struct yp_worker_thread *owner = fiber->thread;
        end_fiber(worker, fiber);
        if (owner->finished) end_thread(worker, owner);
    }
    HASH_FIND(hh, worker->fibers, &fiber_id, sizeof fiber_id, fiber);
    if (fiber && fiber->thread->thread != thread) return false;
    if (!fiber) fiber = add_fiber(worker, thread, fiber_id);
    if (fiber->last_segment != worker->segment) fiber->given = (struct yp_fields){0};
    fiber->last_segment = worker->segment;
    switch_to(worker, fiber);
    worker->placed = true;
    yp_window_check(worker);
    return true;
}

void
yp_fibers_drop_idle(struct yp_worker *worker)
{
    bool full = worker->frame_capacity >= MANY_FRAMES;
    if (!full && HASH_COUNT(worker->fibers) < MANY_FIBERS) return;
    struct yp_fiber *fiber, *next;
    HASH_ITER (hh, worker->fibers, fiber, next) {
        if (worker->segment - fiber->last_segment >= (full ? 1 : LONG_IDLE))
            end_fiber(worker, fiber);
    }
}

void
yp_fibers_end(struct yp_worker *worker)
{
    while (worker->live_threads) end_thread(worker, worker->live_threads);
}
