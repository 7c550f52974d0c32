/* --by mark and --by instance */
#include "analysis/tables/mark_table.h"
#include "output/views/views.h"

#include <stdlib.h>
#include <string.h>

enum { SPARE = YP_COLUMN_OPTIONAL | YP_COLUMN_HIDE_ZERO };

struct mark_entry {
    struct yp_mark_row row;
    const char *name, *kind, *id;
    int64_t start_ns;
};

#define MARK_COLUMN(key, title, type, field, flags)                                                \
    {                                                                                              \
        key, title, YP_COLUMN_##type, offsetof(struct mark_entry, field), flags, 0                 \
    }
#define ADD_COLUMNS(table, columns) yp_table_add(table, columns, YP_LENGTH(columns))

static void
add_length_columns(struct yp_table *table, bool instances)
{
    static const struct yp_column by_name[] = {
        MARK_COLUMN("total_ns", "Total", TIME, row.total_ns, 0),
        MARK_COLUMN("count", "Count", COUNT, row.count, 0),
        MARK_COLUMN("p50_ns", "Median", TIME, row.p50_ns, 0),
        MARK_COLUMN("p99_ns", "p99", TIME, row.p99_ns, 0),
        MARK_COLUMN("max_ns", "Max", TIME, row.max_ns, 0),
        MARK_COLUMN("slowest", NULL, TEXT, id, 0),
    };
    static const struct yp_column one_by_one[] = {
        MARK_COLUMN("total_ns", "Total", TIME, row.total_ns, 0),
        MARK_COLUMN("count", NULL, COUNT, row.count, 0),
        MARK_COLUMN("id", "Id", TEXT, id, 0),
        MARK_COLUMN("start_ns", "Start", TIME, start_ns, YP_COLUMN_ASCENDING),
    };

    if (instances)
        ADD_COLUMNS(table, one_by_one);
    else
        ADD_COLUMNS(table, by_name);
}

static void
add_figure_columns(struct yp_table *table, const struct yp_process *run)
{
    static const struct yp_column times[] = {
        MARK_COLUMN("running_ns", "Running", TIME, row.figures.running_ns, SPARE),
        MARK_COLUMN("waiting_ns", "Waiting", TIME, row.figures.waiting_ns, SPARE),
        MARK_COLUMN("gvl_ns", "GVL", TIME, row.figures.gvl_ns, SPARE),
    };
    static const struct yp_column gc[] = {
        MARK_COLUMN("gc_ns", "GC", TIME, row.figures.gc_ns, SPARE),
    };
    static const struct yp_column instructions[] = {
        MARK_COLUMN("instructions", "Instructions", COUNT, row.figures.instructions, 0),
    };
    static const struct yp_column allocations[] = {
        MARK_COLUMN("allocations", "Objects", COUNT, row.figures.allocations, SPARE),
        MARK_COLUMN("bytes", NULL, BYTES, row.figures.bytes, 0),
    };

    if (yp_mode_has(run->mode, YP_TIMES_CODE)) ADD_COLUMNS(table, times);
    if (yp_mode_has(run->mode, YP_HAS_CLOCK)) ADD_COLUMNS(table, gc);
    if (run->flags & YP_PROCESS_NO_TICKS) ADD_COLUMNS(table, instructions);
    if (run->flags & YP_PROCESS_ALLOCATIONS) ADD_COLUMNS(table, allocations);
}

static const char *
footnote(const struct yp_mark_table *marks, bool instances)
{
    if (!marks->count)
        return "\n# No marks: requests, jobs and tests make them, as does YarvProf.mark\n";
    if (!instances)
        return "\n# Other views take --mark NAME, and --by instance lists the slowest ones\n";
    return marks->count < marks->marks
               ? "\n# Of the 10,000 longest only. Other views take --mark ID\n"
               : "\n# Other views take --mark ID\n";
}

/* Whether a pattern such as test:* asks for this kind, and not only for what is inside such marks.
 */
static bool
names_kind(const char *pattern, const char *kind)
{
    size_t length = strlen(kind);

    return pattern && length && strncmp(pattern, kind, length) == 0 && pattern[length] == ':';
}

/* Adds those that are of the kind that the pattern names, or else the rest. */
static void
add_rows(const struct yp_view_input *input, const struct yp_mark_table *marks, bool named,
         struct yp_view_table *out)
{
    const struct yp_process *run = &yp_run_info(input->run)->overall;
    struct mark_entry *entries = out->table.rows;

    for (size_t i = 0; i < marks->count; i++) {
        const struct yp_mark_row *row = &marks->rows[i];
        const struct yp_mark *mark = row->slowest;

        if (names_kind(input->query->selection.mark, mark->kind) != named ||
            100 * (double)row->total_ns < input->min_percent * (run->end_ns - run->start_ns))
            continue;
        entries[out->table.row_count++] =
            (struct mark_entry){*row, mark->name, mark->kind,
                                yp_arena_sprintf(&out->arena, "%s", yp_mark_id(mark).text),
                                yp_whole_ns(mark->start_ns)};
    }
}

static bool
build(const struct yp_view_input *input, struct yp_view_table *out, bool instances)
{
    static const struct yp_column first[] = {
        MARK_COLUMN("name", NULL, TEXT, name, 0),
    };
    static const struct yp_column last[] = {
        MARK_COLUMN("queries", "Queries", COUNT, row.queries, SPARE),
        MARK_COLUMN("query_ns", NULL, TIME, row.query_ns, 0),
        MARK_COLUMN("kind", "Kind", TEXT, kind, YP_COLUMN_HIDE_ZERO),
        MARK_COLUMN(NULL, "Mark", TEXT, name, YP_COLUMN_NAME),
    };
    const struct yp_process *run = &yp_run_info(input->run)->overall;
    struct yp_mark_table marks;
    bool done =
        yp_mark_table(input->run, &input->query->selection, instances,
                      input->profile ? input->profile->mark_costs : NULL, &marks, input->error);
    struct mark_entry *entries = yp_alloc(marks.count, sizeof *entries);

    out->table = (struct yp_table)YP_TABLE(entries, 0);
    add_rows(input, &marks, true, out);
    add_rows(input, &marks, false, out);
    ADD_COLUMNS(&out->table, first);
    add_length_columns(&out->table, instances);
    add_figure_columns(&out->table, run);
    ADD_COLUMNS(&out->table, last);
    if (names_kind(input->query->selection.mark, "test"))
        out->table.columns[out->table.column_count - 1].flags |= YP_COLUMN_LONG;
    out->no_totals = true;
    out->footnote = footnote(&marks, instances);
    free(marks.rows);
    return done;
}

static bool
build_by_name(const struct yp_view_input *input, struct yp_view_table *out)
{
    return build(input, out, false);
}

static bool
build_instances(const struct yp_view_input *input, struct yp_view_table *out)
{
    return build(input, out, true);
}

const struct yp_view yp_mark_view = {
    .name = "mark",
    .page_title = "Marks",
    .accepts = yp_accepts_no_frames,
    .build = build_by_name,
};

const struct yp_view yp_instance_view = {
    .name = "instance",
    .page_title = "Slowest marks",
    .accepts = yp_accepts_no_frames,
    .build = build_instances,
};
