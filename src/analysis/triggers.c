#include "analysis/triggers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <uthash.h>

/* Has no padding, because it is hashed as bytes. */
struct site {
    const struct yp_method *method; /* NULL outside the program's frames */
    int64_t line;
};

struct tally {
    struct site site;
    double ns;
    UT_hash_handle hh;
};

/* Aligned so that two workers never write to one cache line. */
struct worker {
    _Alignas(64) double running_ns;
    const struct yp_filter *filter;
    struct tally *lines;
    struct yp_arena arena;
};

static void
add(struct tally **tallies, struct site site, double ns, struct yp_arena *arena)
{
    struct tally *tally = NULL;

    HASH_FIND(hh, *tallies, &site, sizeof site, tally);
    if (!tally) {
        tally = yp_arena_alloc(arena, sizeof *tally);
        tally->site = site;
        HASH_ADD(hh, *tallies, site, sizeof site, tally);
    }
    tally->ns += ns;
}

static bool
take(void *user, const struct yp_method *method)
{
    const struct worker *worker = user;

    return method->code && !yp_is_built_in(method) &&
           yp_filter_method(worker->filter, method) != YP_HIDDEN;
}

static void
spend(const struct yp_cursor *cursor, enum yp_time_kind kind, double ns)
{
    struct worker *worker = cursor->user;
    const struct yp_frame *top = cursor->top;

    if (kind == YP_TIME_RUNNING) worker->running_ns += ns;
    if (kind != YP_TIME_GC) return;

    struct site site = {top->method, top->method && top->instruction ? top->instruction->line : 0};
    add(&worker->lines, site, ns, &worker->arena);
}

static int
longest_first(const void *left, const void *right)
{
    const struct yp_trigger *a = left;
    const struct yp_trigger *b = right;

    return (a->gc_ns < b->gc_ns) - (a->gc_ns > b->gc_ns);
}

/* Uses up the tallies. */
static struct yp_trigger *
rank(struct tally *tallies, size_t *count)
{
    struct yp_trigger *list = yp_alloc(HASH_COUNT(tallies), sizeof *list);

    for (const struct tally *tally = tallies; tally; tally = tally->hh.next) {
        const struct site *site = &tally->site;

        list[(*count)++] = (struct yp_trigger){
            site->method,
            site->method ? site->method->path : "",
            site->line,
            llround(tally->ns),
        };
    }
    HASH_CLEAR(hh, tallies);
    qsort(list, *count, sizeof *list, longest_first);
    return list;
}

static void
merge(struct yp_triggers *triggers, struct worker *workers, size_t count)
{
    struct tally *methods = NULL;
    struct tally *lines = NULL;
    struct yp_arena arena = {0};

    for (struct worker *worker = workers; worker < workers + count; worker++) {
        for (const struct tally *tally = worker->lines; tally; tally = tally->hh.next) {
            const struct yp_method *method = tally->site.method;

            add(&lines, tally->site, tally->ns, &arena);
            add(&methods, (struct site){method, method ? method->line : 0}, tally->ns, &arena);
            triggers->gc_ns += llround(tally->ns);
        }
        triggers->unprobed_ns += worker->running_ns;
        HASH_CLEAR(hh, worker->lines);
        yp_arena_free(&worker->arena);
    }
    triggers->methods = rank(methods, &triggers->method_count);
    triggers->lines = rank(lines, &triggers->line_count);
    yp_arena_free(&arena);
}

bool
yp_triggers_find(struct yp_run *run, const struct yp_profile_query *query,
                 struct yp_triggers *triggers, struct yp_error *error)
{
    static const struct yp_reporter reporter = {.take = take, .time = spend};
    struct worker workers[YP_MAX_WORKERS];
    void *users[YP_MAX_WORKERS];
    size_t count = yp_replay_workers(run);

    for (size_t i = 0; i < count; i++) {
        workers[i] = (struct worker){.filter = &query->filter};
        users[i] = &workers[i];
    }

    bool replayed = yp_replay_parallel(run, &query->selection, &reporter, users, count, error);

    *triggers = (struct yp_triggers){0};
    merge(triggers, workers, count);
    if (yp_run_info(run)->overall.mode > YP_MODE_CALLS || query->selection.uncorrected)
        triggers->unprobed_ns = 0;
    if (!replayed) yp_triggers_free(triggers);
    return replayed;
}

void
yp_triggers_free(struct yp_triggers *triggers)
{
    free(triggers->methods);
    free(triggers->lines);
}
