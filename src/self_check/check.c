/* Checks the recordings of program.rb, one in each mode, against what that program does. */
#include <stdio.h>
#include <string.h>

#include "format/modes.h"
#include "reader/yarvprof.h"

enum {
    STEPS = 100 * 100 + 234,
    STEP_INSTRUCTIONS = 4, /* getlocal, putobject, opt_plus and leave */
    /* Ten times what a probe costs with the slowest of clocks. */
    MOST_COST_NS = 50000,
};

struct seen {
    uint64_t calls, instructions, samples, collections;
};

static bool
is_named(const struct yp_method *method, const char *name)
{
    return method && strcmp(method->name, name) == 0;
}

static void
enter(const struct yp_cursor *cursor, bool called)
{
    struct seen *seen = cursor->user;
    seen->calls += called && is_named(cursor->top->method, "Object#step");
}

static void
instruction(const struct yp_cursor *cursor)
{
    struct seen *seen = cursor->user;
    seen->instructions += is_named(cursor->top->method, "Object#step");
}

static void
counts(void *user, const struct yp_method *method, uint64_t calls, const struct yp_code *code,
       const uint64_t *executions)
{
    struct seen *seen = user;
    if (!is_named(method, "Object#step")) return;
    seen->calls += calls;
    for (uint32_t i = 0; code && i < code->instruction_count; i++)
        seen->instructions += executions[i];
}

static void
time_spent(const struct yp_cursor *cursor, enum yp_time_kind kind, double ns)
{
    struct seen *seen = cursor->user;
    for (const struct yp_frame *frame = cursor->stack; frame <= cursor->top; frame++)
        seen->samples += kind == YP_TIME_SAMPLE && ns > 0 && is_named(frame->method, "Object#spin");
}

static void
collection(void *user, const struct yp_collection *found)
{
    struct seen *seen = user;
    seen->collections += strcmp(found->reason, "method") == 0;
}

/* Returns what is wrong, or NULL. */
static const char *
fault(const struct yp_info *info, const struct seen *seen)
{
    enum yp_mode mode = info->overall.mode;
    double cost_ns = info->overall.instruction_cost_ns;

    if (info->warning_count) return info->warnings[0]->message;
    if (!info->overall.complete) return "the recording is not whole";
    if (info->process_count != 2) return "the forked child is missing";
    if (yp_mode_has(mode, YP_HAS_CLOCK) && seen->collections != 1)
        return "GC.start is not there once";
    if (yp_mode_has(mode, YP_SEES_CALLS) && seen->calls != STEPS)
        return "the count of calls is wrong";
    if (yp_mode_has(mode, YP_SEES_INSTRUCTIONS) &&
        seen->instructions != (uint64_t)STEPS * STEP_INSTRUCTIONS)
        return "the count of instructions is wrong";
    if (yp_mode_has(mode, YP_TAKES_SAMPLES) && !seen->samples)
        return "the busy method has no sample";
    if (yp_mode_has(mode, YP_TIMES_INSTRUCTIONS) && !(cost_ns > 0 && cost_ns < MOST_COST_NS))
        return "the calibration is not plausible";
    return NULL;
}

int
main(int count, char **paths)
{
    static const struct yp_reporter reporter = {.enter = enter,
                                                .instruction = instruction,
                                                .time = time_spent,
                                                .counts = counts,
                                                .collection = collection};
    int status = count - 1 != YP_MODE_LIMIT;

    if (status) fprintf(stderr, "not every mode made a recording\n");
    for (int i = 1; i < count; i++) {
        struct yp_error error;
        struct seen seen = {0};
        struct yp_run *run = yp_run_open((const char *[]){paths[i]}, 1, 0, &error);
        bool read = run && yp_replay(run, NULL, &reporter, &seen, &error);
        const char *wrong = read ? fault(yp_run_info(run), &seen) : error.message;

        if (wrong)
            fprintf(stderr, "%s: %s\n",
                    run ? yp_mode_name(yp_run_info(run)->overall.mode) : paths[i], wrong);
        status |= wrong != NULL;
        yp_run_close(run);
    }
    return status;
}
