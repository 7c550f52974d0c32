/* --by retained and retained-class */
#include "analysis/tables/retained_table.h"
#include "output/text/escape.h"
#include "output/text/units.h"
#include "output/views/views.h"

#include <string.h>

enum { EARLIER_CLASSES_SHOWN = 3, LEAST_EARLIER_BYTES = 1 << 20, SHORT_HOLDER = 40 };

struct retained_entry {
    struct yp_retained_row row;
    const char *name, *method, *location;
    int64_t line;
};

#define RETAINED_COLUMN(...) YP_COLUMN(retained_entry, __VA_ARGS__)

extern const struct yp_view yp_retained_view;

static enum yp_retained_by
grouping_of(const struct yp_view *view)
{
    return view == &yp_retained_view ? YP_RETAINED_BY_LINE : YP_RETAINED_BY_CLASS;
}

/* A census needs no events, so this is quick however long the run. */
static const struct yp_profile *
read_census(const struct yp_view_input *input, struct yp_view_table *out)
{
    struct yp_profile_query query = *input->query;

    if (input->profile) return input->profile;
    if (!yp_run_info(input->run)->census_count) {
        yp_error_set(input->error,
                     "%s has no whole census; one is taken when a recording ends, and at each "
                     "snapshot that you ask for, but --keep-last must leave room for it",
                     yp_run_info(input->run)->overall.file);
        return NULL;
    }
    query.positions = query.census_only = true;
    return out->profile = yp_profile_build(input->run, &query, input->error);
}

static struct retained_entry
entry_of(const struct yp_retained_row *row, enum yp_retained_by by, struct yp_arena *arena)
{
    const char *suffix = row->internal ? " (internal)" : "";
    struct retained_entry entry = {*row, YP_OUTSIDE, "", YP_OUTSIDE, YP_BLANK};

    if (row->method) {
        entry.name = yp_arena_sprintf(arena, "%s:%d", row->path, (int)row->line);
        entry.method = row->method->name;
        entry.location = yp_location(arena, row->path, row->line);
        entry.line = row->line;
    }
    entry.name = by == YP_RETAINED_BY_LINE ? yp_arena_sprintf(arena, "%s%s", entry.name, suffix)
                                           : row->class_name;
    return entry;
}

static const char *
describe_earlier(const struct yp_profile *profile, struct yp_arena *arena)
{
    struct yp_retained_table earlier = yp_retained_table(profile, YP_EARLIER_BY_CLASS);
    const char *text =
        earlier.count
            ? yp_arena_sprintf(arena, "# %s more, in %s objects, was made before the recording\n",
                               yp_human_bytes((double)earlier.bytes).text,
                               yp_human_count(earlier.objects).text)
            : "";

    /* Those of Ruby's own start are not worth a look. */
    for (size_t i = 0; i < earlier.count && i < EARLIER_CLASSES_SHOWN; i++) {
        const struct yp_retained_row *row = &earlier.rows[i];
        if (row->bytes < LEAST_EARLIER_BYTES || row->bytes < profile->root->total.retained_bytes)
            break;

        /* The holder of one method's bytecode says nothing of the rest. */
        char *what = yp_printable(*row->holder && !row->internal ? row->holder : row->class_name);
        text = yp_arena_sprintf(arena, "%s#   %s  %s\n", text,
                                yp_human_bytes((double)row->bytes).text, what);
        free(what);
    }
    free(earlier.rows);
    return text;
}

static const char *
footnote(const struct yp_view_input *input, const struct yp_profile *profile,
         struct yp_arena *arena)
{
    const struct yp_info *info = profile->info;
    const char *missing = "";

    if (!info->census_count) return "# No census was taken\n";
    if (info->census_count < info->process_count)
        missing = yp_arena_sprintf(arena, "# Only %zu of the %zu processes have a census\n",
                                   info->census_count, info->process_count);
    return yp_arena_sprintf(
        arena, "# From a census at %s, which took %s. Ages are in collections\n%s%s%s",
        yp_human_time(info->census_ns).text, yp_human_time(info->census_pause_ns).text, missing,
        yp_selection_narrows(&input->query->selection)
            ? "# Which objects were made within the selection is estimated, from sampled stacks\n"
            : "",
        describe_earlier(profile, arena));
}

/* A terminal cuts a long one short in the table. */
static const char *
first_holder(const struct yp_retained_table *table, struct yp_arena *arena)
{
    if (!table->count || strlen(table->rows->holder) <= SHORT_HOLDER) return "";

    char *holder = yp_printable(table->rows->holder);
    const char *text = yp_arena_sprintf(arena, "# The largest is held by %s\n", holder);
    free(holder);
    return text;
}

static bool
build(const struct yp_view_input *input, struct yp_view_table *out)
{
    const struct yp_profile *profile = read_census(input, out);
    if (!profile) return false;

    enum yp_retained_by by = grouping_of(input->view);
    struct yp_retained_table all = yp_retained_table(profile, by);
    struct retained_entry *entries = yp_alloc(all.count, sizeof *entries);
    const struct yp_column line = RETAINED_COLUMN(
        NULL, by == YP_RETAINED_BY_LINE ? "Line" : "Mostly from", TEXT, location, YP_COLUMN_NAME);
    const struct yp_column class =
        RETAINED_COLUMN("class", "Class", TEXT, row.class_name, YP_COLUMN_NAME);
    const struct yp_column columns[] = {
        RETAINED_COLUMN("name", NULL, TEXT, name, 0),
        RETAINED_COLUMN("count", NULL, COUNT, row.objects, 0),
        {NULL, "Share", YP_COLUMN_SHARE, offsetof(struct retained_entry, row.bytes),
         YP_COLUMN_OPTIONAL, all.bytes},
        RETAINED_COLUMN("retained_bytes", "Retained", BYTES, row.bytes, 0),
        RETAINED_COLUMN("retained_objects", "Objects", COUNT, row.objects, 0),
        RETAINED_COLUMN("mean_age", "Age", COUNT, row.mean_age, 0),
        RETAINED_COLUMN("oldest_age", "Oldest", COUNT, row.oldest_age, YP_COLUMN_OPTIONAL),
        by == YP_RETAINED_BY_LINE ? line : class,
        by == YP_RETAINED_BY_LINE ? class : line,
        RETAINED_COLUMN("holder", "Held by", TEXT, row.holder,
                        YP_COLUMN_NAME | YP_COLUMN_INDENTED | YP_COLUMN_HIDE_ZERO),
        RETAINED_COLUMN("method", NULL, TEXT, method, 0),
        RETAINED_COLUMN("path", NULL, TEXT, row.path, 0),
        RETAINED_COLUMN("line", NULL, ID, line, YP_COLUMN_ASCENDING),
    };

    out->table = (struct yp_table)YP_TABLE(entries, 0);
    for (size_t i = 0; i < all.count; i++)
        if (100 * (double)all.rows[i].bytes >= input->min_percent * (double)all.bytes)
            entries[out->table.row_count++] = entry_of(&all.rows[i], by, &out->arena);
    yp_table_add(&out->table, columns, YP_LENGTH(columns));
    out->totals = (struct yp_figures){.retained_objects = all.objects, .retained_bytes = all.bytes};
    out->footnote = yp_arena_sprintf(&out->arena, "\n%s%s", first_holder(&all, &out->arena),
                                     footnote(input, profile, &out->arena));
    free(all.rows);
    return true;
}

static bool
compare(const struct yp_view_input *input, const struct yp_comparison *to)
{
    struct yp_view_table read = {0};
    bool built = build(input, &read);
    const struct retained_entry *entries = read.table.rows;
    struct yp_flat flat = {yp_alloc(read.table.row_count, sizeof *flat.rows), .count = 0};

    for (; flat.count < read.table.row_count; flat.count++) {
        const struct yp_retained_row *row = &entries[flat.count].row;
        bool line = grouping_of(input->view) == YP_RETAINED_BY_LINE && !row->internal;

        flat.rows[flat.count] = (struct yp_row){entries[flat.count].name, line ? row->path : "",
                                                row->line, .count = row->objects};
        yp_cost_add(
            &flat.rows[flat.count].cost, YP_SELF,
            (struct yp_figures){.retained_objects = row->objects, .retained_bytes = row->bytes},
            &flat.arena);
    }
    if (built)
        yp_changes_add_rows(to->changes, to->side, yp_run_info(input->run), &flat, YP_BY_LINE,
                            to->measure);
    yp_flat_free(&flat);
    yp_view_table_free(&read);
    return built;
}

static bool
accepts(const struct yp_profile_query *query, const struct yp_measure *measure,
        struct yp_error *error)
{
    (void)query;
    return !measure || measure->flags & YP_PROCESS_MEMORY ||
           yp_error_set(error, "a census has only the measures retained and retained_objects");
}

#define CENSUS_VIEW                                                                                \
    .flags = YP_PROCESS_MEMORY,                                                                    \
    .without_flags = "this recording has no census of live objects; record with --memory",         \
    .accepts = accepts, .build = build, .compare = compare, .usual_measure = "retained"

const struct yp_view yp_retained_view = {
    .name = "retained", .page_title = "Retained memory", CENSUS_VIEW};
const struct yp_view yp_retained_class_view = {
    .name = "retained-class", .page_title = "Retained by class", CENSUS_VIEW};
