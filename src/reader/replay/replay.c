/* Shares a run's segments among workers, runs them, and then reports what needs no events. */

/* The last two functions here take the names of the header's inline ones. */
#define yp_replay(...) inline_replay(__VA_ARGS__)
#define yp_replay_parallel(...) inline_replay_parallel(__VA_ARGS__)

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include "reader/replay/worker.h"
#include "reader/sized.h"
#include "support/cores.h"

/* A worker is worth starting for this many segments. */
enum { LEAST_SHARE = 4 };

static void
leave_file(struct yp_worker *worker)
{
    if (!worker->file) return;
    yp_fibers_end(worker);
    if (worker->fd >= 0) close(worker->fd);
}

/* Files are opened again, one at a time, because a run can have more than a process may hold. */
static void
enter_file(struct yp_worker *worker, const struct yp_file *file)
{
    leave_file(worker);
    worker->file = file;
    worker->fd = open(file->process.file, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    worker->cursor.process = &file->process;
    worker->cursor.now_ns = file->process.start_ns;
    worker->opcodes = file->opcodes->index;
    worker->frame_types = file->frame_types;
    worker->tick_ns = file->tick_ns;
    worker->pace = -1; /* so that the first segment sets the costs */
}

static void
replay_segment(struct yp_worker *worker, struct yp_segment *segment)
{
    if (worker->file != segment->file) enter_file(worker, segment->file);
    yp_unpacker_empty(&worker->unpacker);
    const struct yp_chunk *chunk = &segment->first;
    const char *fault = NULL;
    while (chunk && !(fault = yp_chunk_unpack(&worker->unpacker, worker->fd, chunk)))
        chunk = chunk->next;
    const char *event_fault = chunk == &segment->first ? NULL : yp_decode(worker);
    segment->fault = chunk ? fault : event_fault;
    segment->fault_offset = chunk ? chunk->offset : segment->first.offset;
}

static void
replay_share(void *state)
{
    struct yp_worker *worker = state;
    struct yp_replay *replay = worker->replay;
    void *const *segments = replay->run->segments.items;
    for (; worker->segment < worker->last_segment && !replay->failed; worker->segment++) {
        struct yp_segment *segment = segments[worker->segment];
        replay_segment(worker, segment);
        yp_fibers_drop_idle(worker);
        uint64_t done = atomic_fetch_add(&replay->size_done, segment->size) + segment->size;
        if (worker->index == 0 && replay->selection->progress)
            replay->selection->progress((double)done / (double)replay->size);
    }
    worker->cutting = true;
    leave_file(worker);
    yp_executions_flush(worker);
}

static void *
work(void *state)
{
    struct yp_worker *worker = state;
    struct yp_error error;
    /* Once the replay has failed, another attempt only ends the fibers, which needs no memory. */
    while (!yp_attempt(replay_share, worker, &error))
        yp_replay_fail(&worker->cursor, error.message);
    yp_unpacker_free(&worker->unpacker);
    return NULL;
}

/* Shares are about equal in stored bytes. */
static void
assign_shares(struct yp_replay *replay, struct yp_worker *workers, size_t count)
{
    const struct yp_list *list = &replay->run->segments;
    struct yp_segment *const *segments = (struct yp_segment *const *)list->items;
    for (size_t i = 0; i < list->count; i++) replay->size += segments[i]->size;
    uint64_t assigned = 0;
    for (size_t i = 0, next = 0; i < count; i++) {
        workers[i].segment = next;
        while (next < list->count && assigned * count < replay->size * (i + 1))
            assigned += segments[next++]->size;
        workers[i].last_segment = next;
    }
}

static void
make_workers(struct yp_replay *replay)
{
    struct yp_arena *arena = &replay->scope.arena;
    size_t threads = replay->run->threads.count;
    yp_scope_init(&replay->scope, replay->run, replay->selection);
    if (replay->selection->without_idle && replay->reporter->time && !replay->scope.cpu)
        yp_idleness_init(&replay->idleness, replay->run, arena);
    replay->workers = yp_arena_alloc(arena, replay->worker_count * sizeof *replay->workers);
    for (size_t index = 0; index < replay->worker_count; index++) {
        struct yp_worker *worker = &replay->workers[index];
        worker->cursor =
            (struct yp_cursor){.user = replay->users[index], .info = &replay->run->info};
        worker->replay = replay;
        worker->index = index;
        worker->batch_end = worker->batch;
        worker->methods_hidden = replay->scope.methods_hidden;
        if (replay->reporter->executions && !replay->reporter->pairs)
            worker->counted_ticks = YP_COUNTED_TICKS;
        worker->threads = yp_arena_alloc(arena, threads * sizeof *worker->threads);
        for (size_t i = 0; i < threads; i++)
            worker->threads[i].last_opcode = index ? YP_EARLIER_OPCODE : YP_NO_OPCODE;
    }
}

static void
replay_events(struct yp_replay *replay, struct yp_worker *workers, size_t count)
{
    assign_shares(replay, workers, count);

    pthread_t threads[YP_MAX_WORKERS];
    size_t started = 1;
    while (started < count && pthread_create(&threads[started], NULL, work, &workers[started]) == 0)
        started++;
    work(&workers[0]);
    for (size_t i = started; i < count; i++) work(&workers[i]);
    for (size_t i = 1; i < started; i++) pthread_join(threads[i], NULL);

    if (replay->selection->progress) replay->selection->progress(1);
    yp_executions_join(workers, count);
    if (replay->idleness.serves) replay->run->info.idle_ns = 0;
    for (size_t i = 0; i < count; i++) replay->run->info.idle_ns += workers[i].idle_ns;
    for (size_t i = 0; i < replay->run->segments.count; i++) {
        const struct yp_segment *segment = replay->run->segments.items[i];
        if (segment->fault)
            yp_run_warn_chunk(replay->run, segment->file, segment->fault_offset, segment->fault);
    }
}

static void
replay_counts(const struct yp_replay *replay, const struct yp_file *file, void *user)
{
    for (size_t i = 0; i < file->frame_counts.count; i++) {
        const struct yp_frame_counts *counts = file->frame_counts.items[i];
        if (replay->scope.methods_hidden[counts->method->index]) continue;
        const struct yp_code *code = counts->executions ? &counts->type->bytecode->code : NULL;
        replay->reporter->counts(user, counts->method, counts->calls, code, counts->executions);
    }
}

static void
give_collection(void *user, const struct yp_collection *collection)
{
    const struct yp_replay *replay = user;
    if (yp_scope_has(&replay->scope, collection->process, collection->thread_id, collection->fiber,
                     collection->start_ns))
        replay->reporter->collection(replay->users[0], collection);
}

static void
give_pause(void *user, const struct yp_pause *pause)
{
    const struct yp_replay *replay = user;
    if (yp_scope_has(&replay->scope, pause->process, pause->thread_id, pause->fiber,
                     pause->start_ns))
        replay->reporter->pause(replay->users[0], pause);
}

static void
give_survivors(void *user, struct yp_cursor *cursor, const struct yp_survivors *survivors)
{
    const struct yp_replay *replay = user;
    bool narrowed =
        yp_selection_narrows(replay->selection) || yp_file_of(cursor->process)->excerpt_mark;
    if (narrowed &&
        !(survivors->sampled && yp_scope_has(&replay->scope, cursor->process, cursor->thread->id,
                                             cursor->fiber, cursor->now_ns)))
        return;
    cursor->user = replay->users[0];
    replay->reporter->survivors(cursor, survivors);
}

static void
give_heap(void *user, const struct yp_heap_state *state)
{
    const struct yp_replay *replay = user;
    if (yp_spans_after(&replay->scope.times, (struct yp_span_owner){0}, state->ns).from_ns <=
        state->ns)
        replay->reporter->heap(replay->users[0], state);
}

static void
replay_marks(const struct yp_replay *replay, void *user)
{
    const struct yp_reporter *on = replay->reporter;
    const struct yp_run *run = replay->run;
    for (size_t i = 0; on->mark && i < run->marks.count; i++) {
        const struct yp_mark *mark = run->marks.items[i];
        if (yp_scope_has(&replay->scope, mark->process, mark->thread_id, mark->fiber,
                         mark->start_ns))
            on->mark(user, mark);
    }
    for (size_t i = 0; on->query && i < run->queries.count; i++) {
        const struct yp_query *query = run->queries.items[i];
        if (yp_scope_has(&replay->scope, query->process, query->thread_id, query->fiber,
                         query->start_ns))
            on->query(user, query);
    }
}

static void
replay_records(struct yp_replay *replay, void *user)
{
    const struct yp_reporter *on = replay->reporter;
    const struct yp_info *info = &replay->run->info;
    for (size_t i = 0; on->counts && i < info->process_count; i++)
        replay_counts(replay, replay->run->files.items[i], user);
    if (on->survivors)
        yp_visit_censuses(replay->run, &(struct yp_census_reader){give_survivors, replay,
                                                                  replay->scope.methods_hidden,
                                                                  &replay->scope.arena});
    replay_marks(replay, user);
    if (on->collection)
        yp_visit_gc_records(replay->run, &(struct yp_reporter){.collection = give_collection},
                            replay);
    if (on->pause)
        yp_visit_gc_records(replay->run, &(struct yp_reporter){.pause = give_pause}, replay);
    if (on->heap)
        yp_visit_gc_records(replay->run, &(struct yp_reporter){.heap = give_heap}, replay);
    if (on->end) on->end(user, info);
}

/* Counters have no time and no fiber. The marks and queries beside them have. */
static void
check_narrowing(const struct yp_replay *replay)
{
    const struct yp_reporter *on = replay->reporter;
    const struct yp_info *info = &replay->run->info;
    if (!yp_selection_narrows(replay->selection) || ((on->mark || on->query) && !on->counts))
        return;
    for (size_t i = 0; i < info->process_count; i++) {
        if (!yp_mode_has(info->processes[i]->mode, YP_HAS_CLOCK))
            yp_give_up("a count recording can't be narrowed by time, mark or thread; record with "
                       "--mode count --stacks for that");
    }
}

static void
replay_all(void *state)
{
    struct yp_replay *replay = state;
    const struct yp_reporter *on = replay->reporter;
    const struct yp_info *info = &replay->run->info;
    void *user = replay->users[0];
    check_narrowing(replay);
    make_workers(replay);
    if (on->begin) on->begin(user, info);
    for (size_t i = 0; on->take && i < info->method_count; i++)
        replay->scope.methods_hidden[i] = !on->take(user, info->methods[i]);
    if (on->executions || yp_reporter_has_cursor(on))
        replay_events(replay, replay->workers, replay->worker_count);
    if (!replay->failed) replay_records(replay, user);
}

bool
yp_replay_sized(struct yp_run *run, const struct yp_selection *selection, size_t selection_size,
                const struct yp_reporter *reporter, size_t reporter_size, void *const *users,
                size_t workers, struct yp_error *error)
{
    struct yp_selection selected;
    struct yp_reporter on;
    if (workers < 1 || workers > YP_MAX_WORKERS)
        return yp_error_set(error, "a replay takes 1 to %d workers", YP_MAX_WORKERS);
    if (!yp_copy_sized(&selected, sizeof selected, selection, selection_size, error) ||
        !yp_copy_sized(&on, sizeof on, reporter, reporter_size, error))
        return false;

    struct yp_replay replay = {run, &on, &selected, users, workers, .error = error};
    bool done = yp_attempt(replay_all, &replay, error);
    for (size_t i = 0; replay.workers && i < workers; i++) free(replay.workers[i].pieces);
    yp_arena_free(&replay.scope.arena);
    return done && !replay.failed;
}

size_t
yp_replay_workers(const struct yp_run *run)
{
    size_t count = yp_core_count();
    if (count > YP_MAX_WORKERS) count = YP_MAX_WORKERS;
    while (count > 1 && count * LEAST_SHARE > run->segments.count) count--;
    return count;
}

double
yp_last_segment_end(struct yp_run *run)
{
    struct yp_error error;
    struct yp_reporter none = {0};
    struct yp_selection all = {0};
    struct yp_replay replay = {run, &none, &all, &(void *){NULL}, 1, .error = &error};
    make_workers(&replay);
    replay.workers->segment = run->segments.count - 1;
    replay.workers->last_segment = run->segments.count;
    work(replay.workers);
    double ns = replay.workers->cursor.now_ns;
    yp_arena_free(&replay.scope.arena);
    return ns;
}

/* What was built against the first release calls these, with its structs as they were then. */
#undef yp_replay
#undef yp_replay_parallel
YP_API __typeof__(inline_replay) yp_replay;
YP_API __typeof__(inline_replay_parallel) yp_replay_parallel;

bool
yp_replay_parallel(struct yp_run *run, const struct yp_selection *selection,
                   const struct yp_reporter *reporter, void *const *users, size_t workers,
                   struct yp_error *error)
{
    return yp_replay_sized(run, selection, offsetof(struct yp_selection, during), reporter,
                           offsetof(struct yp_reporter, pairs) + sizeof(bool), users, workers,
                           error);
}

bool
yp_replay(struct yp_run *run, const struct yp_selection *selection,
          const struct yp_reporter *reporter, void *user, struct yp_error *error)
{
    return yp_replay_parallel(run, selection, reporter, &user, 1, error);
}
