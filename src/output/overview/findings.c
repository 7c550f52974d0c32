/* What stands out in a run. A finding states a figure from a view, and names the view. */
#include "output/overview/overview.h"

#include "output/text/cell.h"
#include "output/text/escape.h"
#include "output/text/units.h"
#include "support/glob.h"

#include <string.h>

/* Shares of the time, in percent, from which something is worth a line. */
enum { SLIGHT = 2, NOTABLE = 10, LARGE = 25, MOST = 50 };

/* In a shorter run, every share is Ruby's own start. */
enum { LEAST_NS = 20 * 1000 * 1000 };

enum { NOTABLE_BYTES = 1 << 20, ROOTS_TRIED = 10 };

static void
add(struct yp_overview *overview, const char *command, const char *text)
{
    if (overview->finding_count < YP_MOST_FINDINGS)
        overview->findings[overview->finding_count++] = (struct yp_finding){text, command};
}

#define ADD(overview, command, ...)                                                                \
    add(overview, command, yp_arena_sprintf(&(overview)->arena, __VA_ARGS__))

static const char *
text_at(const struct yp_table *table, size_t row, const char *key)
{
    return yp_cell_text(yp_table_column(table, key), yp_table_row(table, row));
}

static double
number_at(const struct yp_table *table, size_t row, const char *key)
{
    return yp_cell_number(yp_table_column(table, key), yp_table_row(table, row));
}

static double
percent_of_time(const struct yp_overview *overview, double ns)
{
    return overview->whole_ns < LEAST_NS ? 0 : 100 * ns / (double)overview->whole_ns;
}

/* As a table's Self% and Total%, which leave GC out of the whole. */
static double
percent_in_tables(const struct yp_overview *overview, double ns)
{
    double whole = (double)(overview->whole_ns - overview->profile->root->total.gc_ns);

    return overview->whole_ns < LEAST_NS || whole <= 0 ? 0 : 100 * ns / whole;
}

static const char *
place_at(struct yp_overview *overview, const struct yp_table *table, size_t row)
{
    const char *path = text_at(table, row, "path");

    return *path ? yp_location(&overview->arena, path, (int64_t)number_at(table, row, "line"))
                 : "(no line)";
}

static const char *
callers_of(struct yp_overview *overview, const char *name)
{
    return yp_arena_sprintf(&overview->arena, "callers %s", yp_shell_word(&overview->arena, name));
}

static void
find_n_plus_one(struct yp_overview *overview)
{
    const struct yp_table *queries = yp_overview_table(overview, "query");

    for (size_t i = 0; queries && i < queries->row_count; i++) {
        if (number_at(queries, i, "n_plus_one") == 0) continue;
        ADD(overview, "report --by query", "N+1: %s runs one query %s times in one %s",
            place_at(overview, queries, i),
            yp_human_count((int64_t)number_at(queries, i, "repeats")).text,
            text_at(queries, i, "within"));
        return;
    }
}

/* The start of a holder, as far as names one variable or constant. */
static size_t
root_length(const char *holder)
{
    static const char step[] = " -> ", thread[] = "Thread -> ";
    size_t skipped = strncmp(holder, thread, strlen(thread)) == 0 ? strlen(thread) : 0;
    const char *end = strstr(holder + skipped, step);

    return end ? (size_t)(end - holder) : strlen(holder);
}

/* Rows of retained memory that have one root. */
struct held {
    size_t largest, rows;
    double bytes;
};

static struct held
held_with(const struct yp_table *lines, size_t first)
{
    const char *holder = text_at(lines, first, "holder");
    size_t length = root_length(holder), end = length ? lines->row_count : first + 1;
    struct held held = {.largest = first};

    for (size_t i = first; i < end; i++) {
        const char *other = text_at(lines, i, "holder");
        if (root_length(other) != length || strncmp(other, holder, length) != 0) continue;

        held.rows++;
        held.bytes += number_at(lines, i, "retained_bytes");
    }
    return held;
}

/* A model or a parsed document is made on many lines, none of which need stand out. */
static void
find_retained(struct yp_overview *overview)
{
    const struct yp_table *lines = yp_overview_table(overview, "retained");
    double all = (double)overview->profile->root->total.retained_bytes;
    struct held most = {0};

    if (!lines) return;
    for (size_t i = 0; i < lines->row_count && i < ROOTS_TRIED; i++) {
        struct held held = held_with(lines, i);

        if (held.bytes > most.bytes) most = held;
    }
    if (most.bytes < fmax(NOTABLE_BYTES, all * NOTABLE / 100)) return;

    const char *holder = text_at(lines, most.largest, "holder");
    double bytes = number_at(lines, most.largest, "retained_bytes");
    const char *command = yp_path_in_gem(text_at(lines, most.largest, "path"))
                              ? "report --by retained --exclude gems"
                              : "report --by retained";
    if (100 * bytes >= MOST * most.bytes)
        ADD(overview, command, "%s made at %s is still alive%s%s", yp_human_bytes(bytes).text,
            place_at(overview, lines, most.largest), *holder ? ", in " : "", holder);
    else
        ADD(overview, command, "About %s made on %zu lines is still alive, in %.*s",
            yp_human_bytes(most.bytes).text, most.rows, (int)root_length(holder), holder);
}

/* Whether a view's first row happened this often in each second of running time, which in a
 * recording with no clock is taken to be a hundred million instructions. */
static bool
is_frequent(const struct yp_overview *overview, const struct yp_table *table, double per_second)
{
    const struct yp_figures *total = &overview->profile->root->total;
    double seconds =
        total->running_ns ? (double)total->running_ns / 1e9 : (double)total->instructions / 1e8;

    return table && number_at(table, 0, "count") >= per_second * fmax(seconds, LEAST_NS / 1e9);
}

static void
find_frequent(struct yp_overview *overview, const char *view, double per_second, const char *what)
{
    const struct yp_table *table = yp_overview_table(overview, view);

    if (is_frequent(overview, table, per_second))
        ADD(overview, yp_arena_sprintf(&overview->arena, "report --by %s", view), "%s %s %s times",
            place_at(overview, table, 0), what,
            yp_human_count((int64_t)number_at(table, 0, "count")).text);
}

/* Each rate is about where it comes to a hundredth of the time. */
static void
find_caches_and_exits(struct yp_overview *overview)
{
    bool sampled = yp_mode_has(overview->profile->mode, YP_TAKES_SAMPLES);

    find_frequent(overview, "invalidation", 500, "discards compiled code");
    find_frequent(overview, "exit", 1e5, "leaves compiled code");
    find_frequent(overview, "miss", 3e5,
                  sampled ? "falls back to dynamic dispatch" : "misses its cache");
}

static void
find_jit(struct yp_overview *overview)
{
    double interpreted = percent_of_time(overview, (double)overview->tiers.interpreted_ns);
    double compiling = percent_of_time(overview, (double)overview->tiers.compiler_ns);

    if (overview->tiers.all_ns && overview->info->jit_memory && overview->info->jit_memory->full)
        add(overview, "jit", "YJIT ran out of memory for code, and stopped compiling");
    else if (interpreted >= LARGE)
        ADD(overview, "jit", "%s of the time is in the interpreter, though YJIT was on",
            yp_human_percent(interpreted).text);
    else if (compiling >= NOTABLE)
        ADD(overview, "jit", "Compiling takes %s of the time", yp_human_percent(compiling).text);
}

static void
find_gc(struct yp_overview *overview)
{
    double percent = percent_of_time(overview, (double)overview->profile->root->total.gc_ns);

    if (percent >= NOTABLE)
        ADD(overview, overview->narrowed ? "gc" : "gc --advise", "GC takes %s of the time",
            yp_human_percent(percent).text);
}

static void
find_gvl(struct yp_overview *overview)
{
    double percent = percent_of_time(overview, (double)overview->profile->root->total.gvl_ns);

    if (percent >= NOTABLE)
        ADD(overview, "report --by thread", "Threads spend %s of the time queueing for the GVL",
            yp_human_percent(percent).text);
}

static void
find_waiting(struct yp_overview *overview)
{
    const struct yp_table *methods = yp_overview_table(overview, "method");
    size_t top = 0;

    if (!methods) return;
    for (size_t i = 1; i < methods->row_count; i++) {
        const struct yp_row *rows = methods->rows;

        if (yp_cost_get(&rows[i].cost, YP_SELF).waiting_ns >
            yp_cost_get(&rows[top].cost, YP_SELF).waiting_ns)
            top = i;
    }

    const struct yp_row *row = (const struct yp_row *)methods->rows + top;
    double percent = percent_of_time(overview, (double)yp_cost_get(&row->cost, YP_SELF).waiting_ns);
    if (row->method && percent >= NOTABLE)
        ADD(overview, callers_of(overview, row->name), "%s of the time is spent waiting in %s",
            yp_human_percent(percent).text, row->name);
}

/* The slowest of a kind of mark that is a part of others, or comes before them. */
static void
find_mark(struct yp_overview *overview, const char *kind)
{
    const struct yp_table *marks = overview->narrowed ? NULL : yp_overview_table(overview, "mark");

    for (size_t i = 0; marks && i < marks->row_count; i++) {
        const char *name = text_at(marks, i, "name");
        /* That one only runs the files of config/initializers, which have marks of their own. */
        if (strcmp(text_at(marks, i, "kind"), kind) != 0 ||
            strcmp(name, "load_config_initializers") == 0)
            continue;

        double ns = number_at(marks, i, "total_ns");
        if (percent_of_time(overview, ns) >= NOTABLE)
            ADD(overview,
                yp_arena_sprintf(&overview->arena, "report --by mark --mark '%s:*'", kind),
                "The %s %s takes %s in all", kind, name, yp_human_time(ns).text);
        return;
    }
}

static void
find_marks(struct yp_overview *overview)
{
    find_mark(overview, "factory");
    find_mark(overview, "initializer");
}

static bool
loads_files(const char *name)
{
    static const char *const loaders[] = {
        "Kernel#require*", "Kernel.require*", "Kernel#load", "RubyVM::InstructionSequence.*",
        "Bootsnap::*",
    };

    for (size_t i = 0; i < YP_LENGTH(loaders); i++)
        if (yp_glob(loaders[i], name, "")) return true;
    return false;
}

static void
find_loading(struct yp_overview *overview)
{
    const struct yp_table *methods = yp_overview_table(overview, "method");
    int64_t ns = 0;

    for (size_t i = 0; methods && i < methods->row_count; i++) {
        const struct yp_row *row = (const struct yp_row *)methods->rows + i;

        if (loads_files(row->name)) ns += yp_cost_get(&row->cost, YP_SELF).running_ns;
    }

    double percent = percent_in_tables(overview, (double)ns);
    if (percent >= NOTABLE)
        ADD(overview, "tree --include '<top (required)>'",
            "Finding and compiling files takes %s of the time", yp_human_percent(percent).text);
}

/* In a framework, the first lines of the table are no place to make a change. */
static void
find_gem_caller(struct yp_overview *overview)
{
    const struct yp_table *lines = yp_overview_table(overview, "line");
    if (!lines || yp_is_own_path(text_at(lines, 0, "path"))) return;

    struct yp_gem_caller caller = yp_heaviest_gem_caller(overview->profile);
    double percent = percent_in_tables(overview, (double)caller.running_ns);
    if (percent >= SLIGHT)
        ADD(overview, "report --by line --exclude gems",
            "The gems that %s calls take %s of the time",
            yp_location(&overview->arena, caller.site->code->path, caller.site->line),
            yp_human_percent(percent).text);
}

/* Its own name says little of which code to change. */
static void
find_c_function(struct yp_overview *overview)
{
    const struct yp_table *methods = yp_overview_table(overview, "method");
    const struct yp_row *row = methods ? methods->rows : NULL;

    if (!row || !row->method || row->method->code || YP_IS_COMPILER(row->name) ||
        loads_files(row->name))
        return;

    double percent =
        percent_in_tables(overview, (double)yp_cost_get(&row->cost, YP_SELF).running_ns);
    if (percent >= NOTABLE)
        ADD(overview, callers_of(overview, row->name), "The C function %s takes %s of the time",
            row->name, yp_human_percent(percent).text);
}

static void
find_gem(struct yp_overview *overview)
{
    const struct yp_table *gems = yp_overview_table(overview, "gem");
    if (!gems || *text_at(gems, 0, "name") == '(') return;

    double percent = percent_in_tables(overview, number_at(gems, 0, "self_ns"));
    if (percent >= LARGE)
        ADD(overview, "report --by gem", "The gem %s takes %s of the time",
            text_at(gems, 0, "name"), yp_human_percent(percent).text);
}

static void
find_allocations(struct yp_overview *overview)
{
    const struct yp_table *sites = yp_overview_table(overview, "alloc");
    double all = (double)overview->profile->root->total.allocations;

    if (sites && all > 0 && 100 * number_at(sites, 0, "count") >= NOTABLE * all)
        ADD(overview, "report --by alloc", "%s makes %s of the objects",
            place_at(overview, sites, 0),
            yp_human_percent(100 * number_at(sites, 0, "count") / all).text);
}

static void
find_interpreting(struct yp_overview *overview)
{
    const struct yp_time_part *first = overview->parts;
    double percent = percent_of_time(overview, (double)first->ns);

    if (yp_mode_has(overview->profile->mode, YP_TAKES_SAMPLES) && percent >= MOST &&
        strcmp(first->name, "Ruby") == 0 && strcmp(overview->info->jit, "none") == 0)
        ADD(overview, "report --by insn", "%s of the time is in the interpreter, and YJIT was off",
            yp_human_percent(percent).text);
}

void
yp_overview_find(struct yp_overview *overview)
{
    static void (*const finders[])(struct yp_overview *) = {
        find_retained,         find_n_plus_one, find_gc,          find_waiting,      find_gvl,
        find_caches_and_exits, find_jit,        find_marks,       find_c_function,   find_loading,
        find_gem_caller,       find_gem,        find_allocations, find_interpreting,
    };

    for (size_t i = 0; i < YP_LENGTH(finders); i++) finders[i](overview);
}
