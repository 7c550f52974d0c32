#include "output/summaries/summaries.h"

#include "output/text/table.h"
#include "support/memory.h"

#include <stdlib.h>
#include <sys/param.h>

#define LABEL "%-13s"

enum { LABEL_WIDTH = 13, MAX_REASONS = 8 };

struct part {
    const char *name;
    uint64_t value;
};

static int
largest_first(const void *left, const void *right)
{
    const struct part *a = left;
    const struct part *b = right;

    return (a->value < b->value) - (a->value > b->value);
}

/* Lists the parts that are not zero, as times or as counts. */
static void
write_parts(FILE *out, const char *label, struct part *parts, size_t count, bool times)
{
    qsort(parts, count, sizeof *parts, largest_first);
    if (parts[0].value == 0) return;

    struct yp_list_line line = yp_list_line_begin(out, label, LABEL_WIDTH);
    for (size_t i = 0; i < count && parts[i].value > 0; i++) {
        struct yp_human value =
            times ? yp_human_time((double)parts[i].value) : yp_human_count((int64_t)parts[i].value);

        yp_list_line_add(&line, parts[i].name, value.text);
    }
    fputc('\n', out);
}

static void
write_reasons(FILE *out, const char *label, const struct yp_gc_log *log,
              const char *(*reason)(const struct yp_gc *gc))
{
    struct part parts[MAX_REASONS] = {0};

    for (size_t i = 0; i < log->collection_count; i++) {
        const char *name = reason(&log->collections[i].gc);
        struct part *part = parts;

        if (!name) continue;
        while (part->name && part->name != name) part++;
        *part = (struct part){name, part->value + 1};
    }
    write_parts(out, label, parts, MAX_REASONS, false);
}

static void
write_breakdown(FILE *out, const struct yp_gc *sum)
{
#define PHASE(name) {#name, sum->name##_ns},
    struct part phases[] = {YP_GC_PHASES(PHASE)};
#undef PHASE
    struct part roots[] = {
        {"VM", sum->roots_vm_ns},           {"machine stacks", sum->roots_machine_ns},
        {"globals", sum->roots_globals_ns}, {"JIT", sum->roots_jit_ns},
        {"other", sum->roots_other_ns},
    };
    struct part freeing[] = {
        {"pages", 0},
        {"objects", sum->free_object_ns},
        {"strings", sum->free_string_ns},
        {"arrays", sum->free_array_ns},
        {"hashes", sum->free_hash_ns},
        {"C data", sum->free_data_ns},
        {"other types", sum->free_other_ns},
    };

    uint64_t rest_ns = sum->sweep_ns;

    for (size_t i = 1; i < YP_LENGTH(freeing); i++) rest_ns -= MIN(rest_ns, freeing[i].value);
    freeing[0].value = rest_ns;
    write_parts(out, "Phases", phases, YP_LENGTH(phases), true);
    write_parts(out, "  in roots", roots, YP_LENGTH(roots), true);
    write_parts(out, "  in sweep", freeing, YP_LENGTH(freeing), true);
}

static void
write_verdict(FILE *out, const struct yp_gc *sum)
{
    if (sum->roots_ns + sum->mark_ns + sum->weak_ns > sum->total_ns / 2)
        fprintf(out, LABEL "marking: keep fewer objects alive, or collect less often\n",
                "Bound by");
    else if (sum->sweep_ns > sum->total_ns / 2)
        fprintf(out, LABEL "sweeping: make fewer short-lived objects\n", "Bound by");
}

/* A collection's later pauses can fall outside a selection, in other threads or at other times. So
 * a selection's GC time is that of its own pauses, as it is in the other views. */
static void
write_share(FILE *out, const struct yp_gc_log *log, const struct yp_gc *sum,
            const struct yp_triggers *triggers)
{
    double gc_ns = log->narrowed ? (double)triggers->gc_ns : (double)sum->total_ns;

    fprintf(out, LABEL "%s, %s of the %s wall time", "GC time", yp_human_time(gc_ns).text,
            yp_human_percent(log->span_ns > 0 ? 100 * gc_ns / log->span_ns : 0).text,
            log->narrowed ? "selected" : "run's");
    if (triggers->unprobed_ns > 0)
        fprintf(out, "\n" LABEL "%s without the probes and waiting", "",
                yp_human_percent(100 * gc_ns / (gc_ns + triggers->unprobed_ns)).text);
    fputc('\n', out);
}

void
yp_gc_summary_write(FILE *out, const struct yp_gc_log *log, const struct yp_triggers *triggers)
{
    struct yp_gc_summary summary = yp_gc_summarize(log);
    const struct yp_gc *sum = &summary.sum;
    int64_t count = (int64_t)log->collection_count;
    int64_t major = (int64_t)summary.major_count;

    if (count > 0 || log->narrowed) write_share(out, log, sum, triggers);
    if (count == 0) {
        fputs(log->narrowed ? "No collection began in this selection.\n" : "No collection ran.\n",
              out);
        return;
    }
    if (sum->off_cpu_ns > sum->total_ns / 20)
        fprintf(out, LABEL "%s of %s, which --clock cpu leaves out\n", "  off CPU",
                yp_human_time((double)sum->off_cpu_ns).text,
                log->narrowed ? "the collections below" : "that");
    fprintf(out, LABEL "%s (%s minor, %s major), %.1f a second\n", "Collections",
            yp_human_count(count).text, yp_human_count(count - major).text,
            yp_human_count(major).text, 1e9 * (double)count / log->span_ns);
    fprintf(out, LABEL "%s: p50 %s, p99 %s, max %s\n", "Pauses",
            yp_human_count((int64_t)log->lengths->count).text,
            yp_human_time(yp_pause_percentile(log->lengths, 50)).text,
            yp_human_time(yp_pause_percentile(log->lengths, 99)).text,
            yp_human_time(yp_pause_percentile(log->lengths, 100)).text);
    write_reasons(out, "Reasons", log, yp_gc_reason);
    write_reasons(out, "  for major", log, yp_gc_major_reason);
    write_breakdown(out, sum);
    fprintf(out, LABEL "%s slots freed; %s pages allocated, %s freed\n", "Heap",
            yp_human_count((int64_t)sum->freed_slots).text,
            yp_human_count((int64_t)sum->pages_allocated).text,
            yp_human_count((int64_t)sum->pages_freed).text);
    write_verdict(out, sum);
}
