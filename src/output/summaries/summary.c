#include "output/summaries/summaries.h"

#include "output/text/escape.h"
#include "output/text/table.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

struct header_lines {
    FILE *out;
    const char *prefix;
};

/* Where to break a line that is wider than `room`: at the last comma or colon that fits. */
static size_t
first_part(const char *text, size_t room)
{
    for (size_t end = strlen(text) > room ? room : 0; end > 1; end--)
        if (text[end] == ' ' && strchr(",:", text[end - 1])) return end;
    return strlen(text);
}

__attribute__((format(printf, 2, 3))) static void
line(const struct header_lines *lines, const char *format, ...)
{
    char *text = NULL;
    va_list arguments;

    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0) yp_out_of_memory();
    va_end(arguments);

    char *printable = yp_printable(text);
    size_t width = yp_table_style(lines->out, YP_TABLE_TEXT).width;
    const char *indent = "";
    for (const char *rest = printable; *rest; indent = "  ") {
        size_t margin = strlen(lines->prefix) + strlen(indent);
        size_t length = first_part(rest, width > margin ? width - margin : SIZE_MAX);

        fprintf(lines->out, "%s%s%.*s\n", lines->prefix, indent, (int)length, rest);
        rest += length + (rest[length] == ' ');
    }
    free(printable);
    free(text);
}

/* A command such as puma or rake says little, so it gets the name of its project's directory. */
static const char *
application_of(const struct yp_info *info)
{
    const char *program = yp_run_program(info), *slash = strrchr(info->root, '/');
    bool command = *program != '-' && !strchr(basename(program), '.');

    return command && slash ? slash + 1 : "";
}

static void
describe_run(const struct header_lines *lines, const struct yp_info *info,
             const struct yp_selection *selection)
{
    const struct yp_process *run = &info->overall;
    const char *clock = yp_uses_cpu_clock(info, selection) ? "CPU clock" : "wall clock";
    const char *details = strstr(run->ruby, " ("); /* a date, a revision and a platform */
    const char *application = application_of(info);
    char processes[40] = "";

    if (info->process_count > 1)
        snprintf(processes, sizeof processes, ", %zu processes", info->process_count);
    line(lines, "%s%s%s (%.*s)",
         *application ? basename(yp_run_program(info)) : yp_run_program(info),
         *application ? " in " : "", application,
         (int)(details ? details - run->ruby : YP_MAX_STRING), run->ruby);
    line(lines, "Recorded for %s in %s mode, %s%s", yp_human_time(run->end_ns - run->start_ns).text,
         yp_mode_name(run->mode), yp_mode_has(run->mode, YP_HAS_CLOCK) ? clock : "no clock",
         processes);
}

static void
describe_jit(const struct header_lines *lines, const struct yp_info *info)
{
    if (info->overall.jit_suspended)
        line(lines, "%s was suspended: these are the interpreter's %s",
             strcmp(info->jit, "ZJIT") == 0 ? "ZJIT" : "YJIT",
             !yp_mode_has(info->overall.mode, YP_HAS_CLOCK)
                 ? "counts"
                 : "times, and sample mode gives the deployed ones");
    else if (*info->jit)
        line(lines, "%s was on", strcmp(info->jit, "none") == 0 ? "No JIT" : info->jit);
}

static void
describe_method(const struct header_lines *lines, const struct yp_info *info, bool uncorrected)
{
    const struct yp_process *run = &info->overall;
    const char *fate = uncorrected ? "NOT subtracted" : "subtracted";
    struct yp_human cost = yp_probe_cost(run);

    if (*cost.text) line(lines, "Probe cost, %s: %s", fate, cost.text);
    if (yp_mode_has(run->mode, YP_TAKES_SAMPLES))
        line(lines, "Figures are estimates, from %s samples a second%s",
             yp_human_count(yp_sample_rate(info)).text,
             info->perf_refused ? ", which is all that the kernel gives without perf events" : "");
    if (run->flags & YP_PROCESS_NATIVE)
        line(lines, "Native frames are under the Ruby frame that called them");
    describe_jit(lines, info);
    if (run->flags & YP_PROCESS_FLIGHT)
        line(lines, "A flight recorder kept only the last stretch of the run");
}

static void
describe_selection(const struct header_lines *lines, const struct yp_info *info,
                   const struct yp_profile_query *query)
{
    const struct yp_selection *selection = &query->selection;
    const struct yp_filter *filter = &query->filter;

    if (selection->from_ns > 0 || selection->to_ns > 0)
        line(lines, "Only from %s to %s", yp_human_time(selection->from_ns).text,
             yp_human_time(selection->to_ns > 0 ? selection->to_ns : info->overall.end_ns).text);
    if (selection->mark) line(lines, "Only the mark %s", selection->mark);
    if (query->selection.during) line(lines, "Only during the mark %s", query->selection.during);
    if (selection->thread) line(lines, "Only the thread %s", selection->thread);
    if (info->idle_ns > 0)
        line(lines, "Left out: %s that threads spent waiting for work, which --idle shows",
             yp_human_time(info->idle_ns).text);
    for (size_t i = 0; i < filter->include.count; i++)
        line(lines, "Including %s", filter->include.items[i]);
    for (size_t i = 0; i < filter->exclude.count; i++)
        line(lines, "Excluding %s", filter->exclude.items[i]);
}

static const char *
why_it_ends(const struct yp_process *process)
{
    if (process->ended && process->end_reason <= YP_END_SNAPSHOT) return NULL;
    return process->end_reason == YP_END_WRITE_ERROR ? strerror(process->write_errno)
                                                     : yp_end_name(process);
}

static void
describe_losses(const struct header_lines *lines, const struct yp_info *info)
{
    const struct yp_process *run = &info->overall;
    bool explained = run->lost_events > 0 || info->missing_process_count > 0;

    for (size_t i = 0; i < info->process_count; i++) {
        const struct yp_process *process = info->processes[i];
        const char *reason = why_it_ends(process);

        explained |= reason != NULL;
        if (reason)
            line(lines, "Incomplete: %s ends at %s (%s)", process->file,
                 yp_human_time(process->end_ns).text, reason);
    }
    if (info->missing_process_count)
        line(lines, "Incomplete: %zu of %zu processes are missing", info->missing_process_count,
             info->missing_process_count + info->process_count);
    if (!explained && !run->complete) line(lines, "Incomplete: part of the recording is damaged");
    if (run->lost_events)
        line(lines, "Lost: %s events", yp_human_count((int64_t)run->lost_events).text);
    if (run->stall_ns > 0)
        line(lines, "The program waited %s for the disk, which no figure includes",
             yp_human_time(run->stall_ns).text);
}

void
yp_summary_write(FILE *out, const char *prefix, const struct yp_info *info,
                 const struct yp_profile_query *query)
{
    const struct header_lines lines = {out, prefix};

    describe_run(&lines, info, &query->selection);
    describe_method(&lines, info, query->selection.uncorrected);
    describe_selection(&lines, info, query);
    describe_losses(&lines, info);
}

void
yp_summary_totals(FILE *out, const char *prefix, const struct yp_figures *totals)
{
    char text[YP_MAX_MEASURES * (sizeof(struct yp_human) + 32)];
    char *end = text;

    for (const struct yp_measure *measure = yp_measures; measure->name; measure++) {
        int64_t amount = yp_measure_of(measure, totals);

        if (amount && measure->after_sum)
            end += sprintf(end, "%s%s %s", end > text ? ", " : "",
                           yp_human_amount(measure->unit, amount).text, measure->after_sum);
    }
    line(&(struct header_lines){out, prefix}, "In all: %s", end > text ? text : "nothing");
}
