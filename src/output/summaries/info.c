#include "output/summaries/summaries.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdarg.h>
#include <stdlib.h>
#include <time.h>

#include "output/text/escape.h"
#include "support/memory.h"

/* The text lists this many processes, threads and marks. */
enum { MAX_LISTED = 20 };

static const char *
clock_name(const struct yp_process *process)
{
    if (!yp_mode_has(process->mode, YP_HAS_CLOCK)) return "none";
    return process->flags & YP_PROCESS_CPU_CLOCK ? "cpu" : "wall";
}

static struct yp_human
date(const struct yp_process *process)
{
    struct yp_human human = {""};
    time_t seconds = (time_t)(process->unix_ns / 1000000000);
    struct tm parts;
    if (gmtime_r(&seconds, &parts)) strftime(human.text, sizeof human.text, "%FT%TZ", &parts);
    return human;
}

__attribute__((format(printf, 3, 4))) static void
line(FILE *out, const char *label, const char *format, ...)
{
    char text[3 * YP_MAX_STRING];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(out, "%-14s", label);
    yp_put_printable(out, text);
    fputc('\n', out);
}

static void
count_line(FILE *out, const char *label, uint64_t count)
{
    line(out, label, "%s", yp_human_count((int64_t)count).text);
}

/* Whether to list item i, having said how many more there are if not. */
static bool
listed(FILE *out, size_t i, size_t count)
{
    if (i == MAX_LISTED && i < count) line(out, "", "and %zu more; --json has all", count - i);
    return i < MAX_LISTED && i < count;
}

static void
write_lists(FILE *out, const struct yp_info *info)
{
    count_line(out, "Processes", info->process_count);
    for (size_t i = 0; listed(out, i, info->process_count); i++) {
        const struct yp_process *process = info->processes[i];
        line(out, "", "pid %u: %s, %s to %s, %s, in %s", process->pid, process->program,
             yp_human_time(process->start_ns).text, yp_human_time(process->end_ns).text,
             yp_end_name(process), process->file);
    }
    if (info->thread_count) count_line(out, "Threads", info->thread_count);
    for (size_t i = 0; listed(out, i, info->thread_count); i++) {
        const struct yp_thread *thread = info->threads[i];
        line(out, "", "id %" PRIu64 ": %s, in pid %u", thread->id, thread->label,
             thread->process->pid);
    }
    if (info->mark_count) count_line(out, "Marks", info->mark_count);
    for (size_t i = 0; listed(out, i, info->mark_count); i++) {
        const struct yp_mark *mark = info->marks[i];
        line(out, "", "%s: %s to %s", mark->name, yp_human_time(mark->start_ns).text,
             yp_human_time(mark->end_ns).text);
    }
}

void
yp_info_write_text(FILE *out, const struct yp_info *info, const struct yp_event_counts *events)
{
    const struct yp_process *run = &info->overall;
    line(out, "Program", "%s", yp_run_program(info));
    if (*info->root) line(out, "Root", "%s", info->root);
    line(out, "Ruby", "%s", run->ruby);
    line(out, "Started", "%s", date(run).text);
    line(out, "Duration", "%s", yp_human_time(run->end_ns).text);
    line(out, "Mode", "%s%s%s", yp_mode_name(run->mode),
         run->flags & YP_PROCESS_MEMORY        ? ", with memory"
         : run->flags & YP_PROCESS_ALLOCATIONS ? ", with allocations"
                                               : "",
         run->flags & YP_PROCESS_FLIGHT ? ", flight recorder" : "");
    if (yp_mode_has(run->mode, YP_HAS_CLOCK))
        line(out, "Clock", "%s, by %s", clock_name(run), run->timer);
    struct yp_human cost = yp_probe_cost(run);
    if (*cost.text) line(out, "Probe cost", "%s", cost.text);
    if (yp_sample_rate(info))
        line(out, "Sample rate", "%s a second%s", yp_human_count(yp_sample_rate(info)).text,
             info->perf_refused ? ", without perf events" : "");
    if (run->jit_suspended || *info->jit)
        line(out, "JIT", "%s", run->jit_suspended ? "suspended while recording" : info->jit);
    line(out, "Size", "%s", yp_human_bytes((double)run->file_size).text);
    line(out, "Complete", "%s", run->complete ? "yes" : "no");
    count_line(out, "Lost events", run->lost_events);
    if (run->stall_ns > 0) line(out, "Disk waits", "%s", yp_human_time(run->stall_ns).text);
    if (events->instructions) count_line(out, "Instructions", events->instructions);
    if (events->calls) count_line(out, "Calls", events->calls);
    if (events->samples) count_line(out, "Samples", events->samples);
    if (events->allocations) count_line(out, "Allocations", events->allocations);
    count_line(out, "Methods", info->method_count);
    count_line(out, "Collections", run->gc_count);
    write_lists(out, info);
}

static void
put(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) != 0) yp_out_of_memory();
}

static json_t *
text(const char *bytes)
{
    char *printable = yp_printable(bytes);
    json_t *string = json_string(printable);
    free(printable);
    return string;
}

static json_t *
whole(uint64_t number)
{
    return json_integer(number < INT64_MAX ? (json_int_t)number : INT64_MAX);
}

static json_t *
nanoseconds(double ns)
{
    return whole(ns <= 0 ? 0 : ns < (double)INT64_MAX ? (uint64_t)ns : INT64_MAX);
}

static json_t *
append(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) != 0) yp_out_of_memory();
    return item;
}

static json_t *
put_array(json_t *object, const char *key)
{
    json_t *array = json_array();
    put(object, key, array);
    return array;
}

/* The keys that the run and each of its processes have in common. */
static void
put_process(json_t *object, const struct yp_process *process)
{
    put(object, "mode", text(yp_mode_name(process->mode)));
    put(object, "complete", json_boolean(process->complete));
    put(object, "end_reason", text(yp_end_name(process)));
    put(object, "file", text(process->file));
    put(object, "pid", whole(process->pid));
    put(object, "parent_pid", whole(process->parent_pid));
    put(object, "program", text(process->program));
    put(object, "ruby", text(process->ruby));
    put(object, "clock", text(clock_name(process)));
    put(object, "timer", text(process->timer));
    put(object, "started", text(date(process).text));
    put(object, "start_ns", nanoseconds(process->start_ns));
    put(object, "duration_ns", nanoseconds(process->end_ns - process->start_ns));
    put(object, "sample_interval_ns", nanoseconds(process->sample_interval_ns));
    put(object, "instruction_cost_ns", json_real(process->instruction_cost_ns));
    put(object, "call_cost_ns", json_real(process->call_cost_ns));
    put(object, "allocation_cost_ns", json_real(process->allocation_cost_ns));
    put(object, "flight_recorder", json_boolean(process->flags & YP_PROCESS_FLIGHT));
    put(object, "jit_suspended", json_boolean(process->jit_suspended));
    put(object, "lost_events", whole(process->lost_events));
    put(object, "stall_ns", nanoseconds(process->stall_ns));
    put(object, "gc_count", whole(process->gc_count));
    put(object, "bytes", whole(process->file_size));
}

static void
put_lists(json_t *root, const struct yp_info *info)
{
    json_t *list = put_array(root, "process_list");
    for (size_t i = 0; i < info->process_count; i++)
        put_process(append(list, json_object()), info->processes[i]);
    list = put_array(root, "thread_list");
    for (size_t i = 0; i < info->thread_count; i++) {
        json_t *item = append(list, json_object());
        put(item, "pid", whole(info->threads[i]->process->pid));
        put(item, "id", whole(info->threads[i]->id));
        put(item, "name", text(info->threads[i]->label));
        put(item, "ractor", whole(info->threads[i]->ractor));
    }
    list = put_array(root, "marks");
    for (size_t i = 0; i < info->mark_count; i++) {
        json_t *item = append(list, json_object());
        put(item, "pid", whole(info->marks[i]->process->pid));
        put(item, "name", text(info->marks[i]->name));
        put(item, "kind", text(info->marks[i]->kind));
        put(item, "start_ns", nanoseconds(info->marks[i]->start_ns));
        put(item, "end_ns", nanoseconds(info->marks[i]->end_ns));
    }
    list = put_array(root, "warnings");
    for (size_t i = 0; i < info->warning_count; i++) append(list, text(info->warnings[i]->message));
}

void
yp_info_write_json(FILE *out, const struct yp_info *info, const struct yp_event_counts *events)
{
    json_t *root = json_object();
    put_process(root, &info->overall);
    put(root, "program", text(yp_run_program(info)));
    put(root, "root", text(info->root));
    put(root, "instructions", whole(events->instructions));
    put(root, "calls", whole(events->calls));
    put(root, "samples", whole(events->samples));
    put(root, "sample_rate", whole((uint64_t)yp_sample_rate(info)));
    put(root, "perf_refused", json_boolean(info->perf_refused));
    put(root, "jit", *info->jit ? text(info->jit) : json_null());
    put(root, "allocations", whole(events->allocations));
    put(root, "methods", whole(info->method_count));
    put(root, "processes", whole(info->process_count));
    put(root, "missing_processes", whole(info->missing_process_count));
    put(root, "threads", whole(info->thread_count));
    put_lists(root, info);
    json_dumpf(root, out, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
    fputc('\n', out);
    json_decref(root);
}
