/* --by query */
#include "analysis/tables/query_table.h"
#include "output/views/views.h"

#include <stdlib.h>

struct query_entry {
    struct yp_query_row row;
    const char *name, *path, *location, *within, *warning;
    int64_t line, mean_ns, n_plus_one;
};

#define QUERY_COLUMN(key, title, type, field, flags)                                               \
    {                                                                                              \
        key, title, YP_COLUMN_##type, offsetof(struct query_entry, field), flags, 0                \
    }

static bool
build(const struct yp_view_input *input, struct yp_view_table *out)
{
    static const struct yp_column columns[] = {
        QUERY_COLUMN("name", NULL, TEXT, name, 0),
        QUERY_COLUMN("total_ns", "Total", TIME, row.total_ns, 0),
        QUERY_COLUMN("count", "Count", COUNT, row.count, 0),
        QUERY_COLUMN("mean_ns", "Mean", TIME, mean_ns, YP_COLUMN_OPTIONAL),
        QUERY_COLUMN("max_ns", "Max", TIME, row.max_ns, YP_COLUMN_OPTIONAL),
        QUERY_COLUMN("repeats", NULL, COUNT, row.repeats, 0),
        QUERY_COLUMN("within", NULL, TEXT, within, 0),
        QUERY_COLUMN("n_plus_one", NULL, COUNT, n_plus_one, 0),
        QUERY_COLUMN(NULL, "Repeats", TEXT, warning, YP_COLUMN_HIDE_ZERO),
        QUERY_COLUMN(NULL, "Line", TEXT, location, YP_COLUMN_HIDE_ZERO),
        QUERY_COLUMN(NULL, "Statement", TEXT, name,
                     YP_COLUMN_NAME | YP_COLUMN_INDENTED | YP_COLUMN_LONG),
        QUERY_COLUMN("path", NULL, TEXT, path, 0),
        QUERY_COLUMN("line", NULL, ID, line, YP_COLUMN_ASCENDING),
    };
    struct yp_query_table queries;
    bool done = yp_query_table(input->run, &input->query->selection, &queries, input->error);
    struct query_entry *entries = yp_alloc(queries.count, sizeof *entries);
    struct yp_arena *arena = &out->arena;
    double total_ns = 0;

    out->table = (struct yp_table)YP_TABLE(entries, 0);
    for (size_t i = 0; i < queries.count; i++) total_ns += (double)queries.rows[i].total_ns;
    for (size_t i = 0; i < queries.count; i++) {
        const struct yp_query_row *row = &queries.rows[i];
        const struct yp_query *query = row->first;

        if (100 * (double)row->total_ns < input->min_percent * total_ns) continue;
        entries[out->table.row_count++] = (struct query_entry){
            .row = *row,
            .name = query->statement,
            .path = query->path,
            .location = yp_location(arena, query->path, query->line),
            .within = row->unit ? row->unit->name : "",
            .warning = yp_is_n_plus_one(row)
                           ? yp_arena_sprintf(arena, "N+1: %lld times", (long long)row->repeats)
                           : "",
            .line = query->line,
            .mean_ns = row->total_ns / row->count,
            .n_plus_one = yp_is_n_plus_one(row),
        };
    }
    yp_table_add(&out->table, columns, YP_LENGTH(columns));
    out->no_totals = true;
    if (queries.count == 0) out->footnote = "\n# No SQL was sent through Active Record\n";
    free(queries.rows);
    return done;
}

const struct yp_view yp_query_view = {
    .name = "query",
    .page_title = "SQL",
    .accepts = yp_accepts_no_frames,
    .build = build,
};
