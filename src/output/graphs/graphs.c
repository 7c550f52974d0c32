#include "output/graphs/graphs.h"

#include "analysis/label.h"
#include "format/modes.h"
#include "output/tables/tables.h"
#include "output/text/escape.h"
#include "output/text/units.h"

#include <inttypes.h>
#include <stdlib.h>

/* However long the run, a table has no more rows than its graph can show. */
enum {
    TOP_INSTRUCTIONS = 20,
    MAX_COLLECTIONS = 300,
    TIMELINE_STEPS = 200,
    FREQUENCY_STEPS = 50,
    UTILISATION_STEPS = 120,
    FLAME_DEPTH = 60,
    PASSED_PERCENT = 95,
    FLAME_STEPS = 2000,
    NAME_WIDTH = 150,
};

/* gnuplot runs commands that it finds in a script, so names go only in tables. There it reads
 * escapes once or twice, depending on the command, so quotes and backslashes become look-alikes. */
static void
put_name(FILE *out, const char *name)
{
    char *printable = yp_printable(name);

    yp_shorten(printable, NAME_WIDTH);
    fputc('"', out);
    for (const char *c = printable; *c; c++) {
        if (*c == '"')
            fputs("\u2033", out);
        else if (*c == '\\')
            fputs("\u2216", out);
        else
            fputc(*c, out);
    }
    fputc('"', out);
    free(printable);
}

static double
measure(const struct yp_instruction_row *row, bool time)
{
    return time ? row->total_ns : (double)row->count;
}

static int
largest_first(const void *left, const void *right, void *time)
{
    return YP_COMPARE(measure(right, *(bool *)time), measure(left, *(bool *)time));
}

static void
write_top(FILE *out, const struct yp_instruction_table *table, bool time)
{
    struct yp_instruction_row *rows = yp_alloc(table->count, sizeof *rows);
    double sum = time ? table->outside_ns : 0;

    for (size_t i = 0; i < table->count; i++) {
        rows[i] = table->rows[i];
        sum += measure(&rows[i], time);
    }
    qsort_r(rows, table->count, sizeof *rows, largest_first, &time);
    for (size_t i = 0; i < table->count && i < TOP_INSTRUCTIONS; i++) {
        double value = measure(&rows[i], time);

        if (value <= 0) break;
        put_name(out, rows[i].name);
        fprintf(out, " %.12g \"%s (%s)\"\n", time ? value / 1e6 : value,
                (time ? yp_human_time(value) : yp_human_count((int64_t)value)).text,
                yp_human_percent(100 * value / sum).text);
    }
    free(rows);
}

static void
write_top_times(FILE *out, const struct yp_graph_data *data)
{
    write_top(out, &data->instructions, true);
}

static void
write_top_counts(FILE *out, const struct yp_graph_data *data)
{
    write_top(out, &data->instructions, false);
}

static void
write_histogram(FILE *out, const struct yp_histogram *histogram, const char *name)
{
    for (size_t bar = 0; bar < YP_BARS; bar++) {
        if (histogram->counts[bar] == 0) continue;
        fprintf(out, "%g %g %" PRIu64 " ", yp_bar_start_ns(bar), yp_bar_start_ns(bar + 1),
                histogram->counts[bar]);
        put_name(out, name);
        fputc('\n', out);
    }
}

static void
write_times(FILE *out, const struct yp_graph_data *data)
{
    write_histogram(out, data->timed->histogram, data->timed->name);
}

static double
flame_percent(const struct yp_profile *profile, const struct yp_node *node)
{
    return 100 * (double)yp_weight(profile, &node->total) /
           (double)yp_weight(profile, &profile->root->total);
}

static bool
is_drawn(const struct yp_profile *profile, const struct yp_node *node)
{
    return flame_percent(profile, node) * FLAME_STEPS >= 100;
}

static bool
is_too_deep(const struct yp_profile *profile)
{
    for (struct yp_walk walk = {.top = profile->root}; yp_walk(&walk);)
        if (walk.node->depth > FLAME_DEPTH && is_drawn(profile, walk.node)) return true;
    return false;
}

/* The child that has nearly all of the node's time, or NULL. */
static const struct yp_node *
heir_of(const struct yp_profile *profile, const struct yp_node *node)
{
    const struct yp_node *child = node->child;

    while (child &&
           100 * flame_percent(profile, child) < PASSED_PERCENT * flame_percent(profile, node))
        child = child->sibling;
    return child;
}

/* What a frame on the walk's stack leaves for those that it calls. */
struct flame_level {
    const struct yp_node *heir;
    double next; /* where the next of them begins */
    uint32_t row;
    bool passing; /* it is inside a chain of heirs, which shares one row */
};

/* A framework's stack can be a hundred deep before it branches, so a deep graph shortens chains. */
static void
write_flame(FILE *out, const struct yp_graph_data *data)
{
    const struct yp_profile *profile = data->profile;
    struct flame_level *levels = yp_alloc(profile->node_count, sizeof *levels);
    struct yp_arena arena = {0};
    bool shortened = is_too_deep(profile);

    fprintf(out, "0 100 0 0 \"all: %s%s\"\n",
            yp_human_time((double)yp_weight(profile, &profile->root->total)).text,
            yp_mode_has(profile->mode, YP_TIMES_CODE) ? "" : " of GC");
    for (struct yp_walk walk = {.top = profile->root}; yp_walk(&walk);) {
        const struct yp_node *node = walk.node;

        if (walk.leaving || !node->method) continue;
        walk.leaving = !is_drawn(profile, node);
        if (walk.leaving) continue;

        struct flame_level *level = &levels[node->depth], *below = level - 1;
        *level = (struct flame_level){shortened ? heir_of(profile, node) : NULL, below->next,
                                      .row = below->row};
        below->next += flame_percent(profile, node);
        level->passing =
            level->heir && below->heir == node && (below->passing || heir_of(profile, level->heir));
        if (level->passing && below->passing) continue;

        /* The top row stands for all that is above it. */
        walk.leaving = ++level->row == FLAME_DEPTH && node->child;

        const char *omitted = walk.leaving     ? "(deeper frames)"
                              : level->passing ? "(a chain of calls)"
                                               : NULL;
        fprintf(out, "%.3f %.3f %" PRIu32 " %d ", level->next, below->next, level->row,
                omitted ? 0 : 1 + !node->method->code);
        put_name(out, omitted ? omitted : yp_label(&arena, node->method));
        fputc('\n', out);
    }
    yp_arena_free(&arena);
    free(levels);
}

static void
write_timeline(FILE *out, const struct yp_graph_data *data)
{
    const struct yp_gc_log *log = &data->gc;
    double step_ns = (log->to_ns - log->from_ns) / TIMELINE_STEPS;
    double paused[TIMELINE_STEPS] = {0};

    yp_paused_fractions(log, paused, TIMELINE_STEPS);
    for (int i = 0; i < TIMELINE_STEPS; i++)
        fprintf(out, "%.9f %.9f %.3f\n", (log->from_ns + step_ns * i) / 1e9,
                (log->from_ns + step_ns * (i + 1)) / 1e9, 100 * paused[i]);
}

static void
write_collections(FILE *out, const struct yp_graph_data *data)
{
    yp_gc_dat_write(out, &data->gc, (data->gc.collection_count - 1) / MAX_COLLECTIONS + 1);
}

static void
write_memory(FILE *out, const struct yp_graph_data *data)
{
    const double mib = 1 << 20;
    size_t last = data->heap.count - 1, rows = last < MAX_COLLECTIONS ? last : MAX_COLLECTIONS;

    for (size_t row = 0; row <= rows; row++) {
        const struct yp_heap_point *point = &data->heap.points[row * last / rows];
        const struct yp_heap *heap = &point->state.heap;

        fprintf(out, "%.6f %.3f %.3f %.3f %.3f\n", point->state.ns / 1e9,
                (double)heap->resident_bytes / mib, yp_heap_outside_bytes(heap) / mib,
                (double)heap->pages * YP_HEAP_PAGE_BYTES / mib, yp_heap_live_bytes(point) / mib);
    }
}

static void
write_frequency(FILE *out, const struct yp_graph_data *data)
{
    const struct yp_gc_log *log = &data->gc;
    const struct yp_collection *first = log->collections;
    /* Application time stops during GC, so the span is shorter by all of that. */
    double from_ns = fmax(0, (double)first->gc.app_ns - (first->start_ns - log->from_ns));
    double span_ns = fmax(1, log->to_ns - log->from_ns - yp_gc_summarize(log).paused_ns);
    size_t steps = (size_t)fmin(FREQUENCY_STEPS, fmax(8, (double)log->collection_count / 4));
    double step_ns = span_ns / (double)steps;
    double rates[FREQUENCY_STEPS][2] = {0};

    for (size_t i = 0; i < log->collection_count; i++) {
        const struct yp_gc *gc = &log->collections[i].gc;
        double step = fmin(fmax(0, ((double)gc->app_ns - from_ns) / step_ns), (double)steps - 1);

        rates[(size_t)step][(gc->flags & YP_GC_MAJOR) != 0] += 1e9 / step_ns;
    }
    for (size_t i = 0; i < steps; i++)
        fprintf(out, "%.9f %.9f %g %g\n", (from_ns + step_ns * (double)i) / 1e9,
                (from_ns + step_ns * (double)(i + 1)) / 1e9, rates[i][0], rates[i][1]);
}

static void
write_pauses(FILE *out, const struct yp_graph_data *data)
{
    struct yp_histogram histogram = {0};

    for (size_t i = 0; i < data->gc.pause_count; i++)
        yp_histogram_add(&histogram, data->gc.pauses[i].duration_ns, 1);
    write_histogram(out, &histogram, "pauses");
}

/* Windows run from well under the longest pause, where nothing is left, to the whole run. */
static void
write_utilisation(FILE *out, const struct yp_graph_data *data)
{
    double longest_ns = data->gc.to_ns - data->gc.from_ns;
    double shortest_ns = fmax(1, fmin(yp_gc_summarize(&data->gc).pause_max_ns, longest_ns) / 4);

    for (int i = 0; i <= UTILISATION_STEPS; i++) {
        double ns = shortest_ns * pow(longest_ns / shortest_ns, (double)i / UTILISATION_STEPS);

        fprintf(out, "%.1f %.3f\n", ns, 100 * yp_minimum_utilisation(&data->gc, ns));
    }
}

static bool
has_times(const struct yp_graph_data *data)
{
    return data->instructions.count > 0 && data->instructions.timed;
}

/* A `sample` recording counts samples, which would only repeat the graph of times. */
static bool
has_counts(const struct yp_graph_data *data)
{
    return data->instructions.count > 0 && !yp_mode_has(data->profile->mode, YP_TAKES_SAMPLES);
}

static bool
has_distribution(const struct yp_graph_data *data)
{
    return data->timed != NULL;
}

static bool
has_stacks(const struct yp_graph_data *data)
{
    const struct yp_profile *profile = data->profile;

    return yp_mode_has(profile->mode, YP_HAS_CLOCK) &&
           yp_weight(profile, &profile->root->total) > 0;
}

static bool
has_span(const struct yp_graph_data *data)
{
    return data->gc.span_ns > 0;
}

static bool
has_collections(const struct yp_graph_data *data)
{
    return has_span(data) && data->gc.collection_count > 0;
}

static bool
has_memory(const struct yp_graph_data *data)
{
    return has_collections(data) && data->heap.count > 1;
}

static bool
has_pauses(const struct yp_graph_data *data)
{
    return has_span(data) && data->gc.pause_count > 0;
}

const struct yp_graph yp_graphs[] = {
    {"instructions_time", "instructions_time", "top instructions by time", has_times,
     write_top_times},
    {"instructions_count", "instructions_count", "top instructions by count", has_counts,
     write_top_counts},
    {"instruction_times", "instruction_times", "distribution of one instruction's times",
     has_distribution, write_times},
    {"flame", "flame", "flame graph", has_stacks, write_flame},
    {"timeline", "timeline", "timeline of the program against GC", has_span, write_timeline},
    {"gc_phases", "gc", "GC phases per collection", has_collections, write_collections},
    {"gc_heap", "gc", "heap pages and live slots", has_collections, write_collections},
    {"gc_memory", "gc_memory", "memory over time", has_memory, write_memory},
    {"gc_frequency", "gc_frequency", "GC frequency", has_collections, write_frequency},
    {"gc_pauses", "gc_pauses", "histogram of GC pauses", has_pauses, write_pauses},
    {"gc_mmu", "gc_mmu", "minimum mutator utilisation", has_pauses, write_utilisation},
    {0},
};
