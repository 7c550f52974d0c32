/* --by line and alloc */
#include "analysis/label.h"
#include "output/views/views.h"

#include <string.h>

static const struct yp_column line_columns[] = {
    YP_ENTRY_COLUMN(NULL, "Line", TEXT, label, YP_COLUMN_NAME),
    YP_ENTRY_COLUMN("method", NULL, TEXT, method, 0),
    YP_ENTRY_COLUMN(NULL, "In", TEXT, remark, YP_COLUMN_REMARK | YP_COLUMN_OPTIONAL),
    YP_ENTRY_COLUMN("path", NULL, TEXT, path, 0),
    YP_ENTRY_COLUMN("line", NULL, ID, line, YP_COLUMN_ASCENDING),
    {0},
};

static void
describe_line(struct yp_entry *entry, const struct yp_row *row, struct yp_arena *arena)
{
    entry->label = row->method ? yp_location(arena, row->path, row->line) : YP_OUTSIDE;
    entry->method = row->method ? row->method->name : "";
    entry->remark = row->method ? yp_label(arena, row->method) : "";
    if (row->method && YP_IS_COMPILER(row->path)) entry->label = row->path;
    entry->detail = row->class_name;
    if (row->class_name) entry->number = yp_measure_of(yp_measure_named("memory"), &entry->self);
}

static bool
build_lines(const struct yp_view_input *input, struct yp_view_table *out)
{
    out->footnote = yp_lines_footnote(yp_run_info(input->run)->overall.mode);
    return yp_build_flat(input, out);
}

const struct yp_view yp_line_view = {
    .name = "line",
    .page_title = "Lines",
    .build = build_lines,
    .compare = yp_compare_flat,
    .grouping = YP_BY_LINE,
    .count_title = "Count",
    .columns = line_columns,
    .describe = describe_line,
};

static bool
build_allocations(const struct yp_view_input *input, struct yp_view_table *out)
{
    const struct yp_profile *read = yp_view_profile(input, out);
    if (!read) return false;

    struct yp_profile profile = *read;
    const struct yp_column columns[] = {
        YP_ENTRY_COLUMN("name", NULL, TEXT, name, 0),
        {NULL, "Share", YP_COLUMN_SHARE, offsetof(struct yp_entry, count), 0,
         profile.root->total.allocations},
        YP_ENTRY_COLUMN("count", "Objects", COUNT, count, 0),
        YP_ENTRY_COLUMN("self_ns", NULL, TIME, self.running_ns, 0),
        YP_ENTRY_COLUMN("total_ns", NULL, TIME, total_ns, 0),
        YP_ENTRY_COLUMN("bytes", "Slot bytes", BYTES, self.bytes, 0),
        YP_ENTRY_COLUMN("class", "Class", TEXT, detail, YP_COLUMN_NAME),
    };
    static const struct yp_column from_malloc[] = {
        YP_ENTRY_COLUMN("malloc_bytes", "Malloc", BYTES, self.malloc_bytes, 0),
        YP_ENTRY_COLUMN(NULL, "Bytes", BYTES, number, YP_COLUMN_OPTIONAL),
    };

    profile.weight = yp_measure_named("allocations"); /* what --min-percent judges */
    yp_table_add(&out->table, columns, YP_LENGTH(columns));
    yp_show_rows(input->view, &profile, yp_flat_table(&profile, input->view->grouping),
                 input->min_percent, out);
    if (profile.info->overall.flags & YP_PROCESS_MALLOC)
        yp_table_add(&out->table, from_malloc, YP_LENGTH(from_malloc));
    return true;
}

const struct yp_view yp_alloc_view = {
    .name = "alloc",
    .page_title = "Allocations",
    .flags = YP_PROCESS_ALLOCATIONS,
    .without_flags =
        "this recording has no allocations; record with --allocations, in trace, calls or gc mode",
    .build = build_allocations,
    .grouping = YP_BY_ALLOC,
    .columns = line_columns,
    .describe = describe_line,
};
