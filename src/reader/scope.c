#include "reader/scope.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "reader/store.h"

static int
compare_spans(const void *a, const void *b)
{
    return YP_COMPARE(((const struct yp_stretch *)a)->from_ns,
                      ((const struct yp_stretch *)b)->from_ns);
}

/* Sorts and joins the spans, and cuts them to the window. */
static void
tidy_spans(struct yp_scope *scope, size_t count, struct yp_stretch window)
{
    struct yp_stretch *spans = scope->spans;
    size_t kept = 0;
    qsort(spans, count, sizeof *spans, compare_spans);
    for (size_t i = 0; i < count; i++) {
        struct yp_stretch span = {fmax(spans[i].from_ns, window.from_ns),
                                  fmin(spans[i].to_ns, window.to_ns)};
        if (span.from_ns >= span.to_ns) continue;
        if (kept && span.from_ns <= spans[kept - 1].to_ns) {
            spans[kept - 1].to_ns = fmax(spans[kept - 1].to_ns, span.to_ns);
        } else {
            spans[kept++] = span;
        }
    }
    spans[kept] = (struct yp_stretch){INFINITY, INFINITY};
    scope->span_count = kept;
}

static bool
select_times(struct yp_scope *scope, const struct yp_info *info,
             const struct yp_selection *selection, struct yp_error *error)
{
    struct yp_stretch window = {selection->from_ns > 0 ? selection->from_ns : -INFINITY,
                                selection->to_ns > 0 ? selection->to_ns : INFINITY};
    if (window.from_ns >= window.to_ns)
        return yp_read_error(error, "the time window must end after it begins");
    if (window.from_ns > info->overall.end_ns) {
        return yp_read_error(error, "the time window begins after the run, which lasts %.3f s",
                             info->overall.end_ns / 1e9);
    }
    size_t count = 0;
    if (!selection->mark) scope->spans[count++] = window;
    for (size_t i = 0; selection->mark && i < info->mark_count; i++) {
        const struct yp_mark *mark = info->marks[i];
        if (strcmp(mark->name, selection->mark) == 0)
            scope->spans[count++] = (struct yp_stretch){mark->start_ns, mark->end_ns};
    }
    if (count == 0) {
        return yp_read_error(error, "the run has no mark named '%s'; `yarv-prof info` lists them",
                             selection->mark);
    }
    tidy_spans(scope, count, window);
    return true;
}

static bool
select_threads(struct yp_scope *scope, const struct yp_info *info, const char *wanted,
               struct yp_error *error)
{
    bool found = false;
    for (size_t i = 0; i < info->thread_count; i++) {
        const struct yp_thread *thread = info->threads[i];
        char id[24];
        snprintf(id, sizeof id, "%" PRIu64, thread->id);
        bool match = strcmp(wanted, thread->label) == 0 || strcmp(wanted, id) == 0 ||
                     (thread->main && strcmp(wanted, "main") == 0);
        scope->threads_hidden[i] = !match;
        found |= match;
    }
    return found ||
           yp_read_error(error, "the run has no thread '%s'; `yarv-prof info` lists them", wanted);
}

bool
yp_scope_init(struct yp_scope *scope, const struct yp_info *info,
              const struct yp_selection *selection, struct yp_error *error)
{
    bool recorded_cpu = info->overall.flags & YP_PROCESS_CPU_CLOCK;
    *scope = (struct yp_scope){
        .cpu =
            selection->clock == YP_CLOCK_RECORDED ? recorded_cpu : selection->clock == YP_CLOCK_CPU,
        .uncorrected = selection->uncorrected,
        .spans = calloc(info->mark_count + 2, sizeof *scope->spans),
        .methods_hidden = calloc(info->method_count + 1, sizeof(bool)),
        .threads_hidden = calloc(info->thread_count + 1, sizeof(bool)),
    };
    if (!scope->spans || !scope->methods_hidden || !scope->threads_hidden)
        return yp_read_error(error, "out of memory");
    bool narrowed =
        selection->from_ns > 0 || selection->to_ns > 0 || selection->mark || selection->thread;
    if (info->overall.mode == YP_MODE_COUNT && narrowed) {
        return yp_read_error(error, "a count recording can't be narrowed by time, mark or thread; "
                                    "record in trace mode for that");
    }
    return select_times(scope, info, selection, error) &&
           (!selection->thread || select_threads(scope, info, selection->thread, error));
}

void
yp_scope_free(struct yp_scope *scope)
{
    free(scope->spans);
    free(scope->methods_hidden);
    free(scope->threads_hidden);
}

const struct yp_stretch *
yp_scope_span(const struct yp_scope *scope, double ns)
{
    size_t low = 0, high = scope->span_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (scope->spans[middle].to_ns > ns) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return &scope->spans[low];
}
