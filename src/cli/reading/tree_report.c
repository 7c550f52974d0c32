/* The tree that tree and callers write. */
#include "cli/reading/request.h"
#include "output/tables/tables.h"
#include "output/text/units.h"

#include <stdlib.h>
#include <sys/param.h>

enum { FEWEST_TEXT_NODES = 100, MOST_TEXT_NODES = 500, NOTABLE_PERCENT = 5 };

/* A framework's stack can be a hundred deep before it branches. */
static size_t
text_nodes(const struct yp_profile *profile)
{
    size_t notable = 0;

    for (struct yp_walk walk = {.top = profile->root}; yp_walk(&walk);)
        notable += !walk.leaving && yp_reaches(profile, &walk.node->total, NOTABLE_PERCENT);
    return MIN(MAX(notable, FEWEST_TEXT_NODES), MOST_TEXT_NODES);
}

void
yp_write_tree(struct yp_request *request, struct yp_profile *profile, const char *title,
              const char *site_title)
{
    const struct yp_column columns[] = {
        YP_ENTRY_COLUMN("depth", NULL, ID, number, 0),
        YP_ENTRY_COLUMN("path", NULL, TEXT, path, 0),
        YP_ENTRY_COLUMN("line", NULL, ID, line, YP_COLUMN_ASCENDING),
        YP_ENTRY_COLUMN(NULL, title, TEXT, label, YP_COLUMN_NAME | YP_COLUMN_NESTED),
        YP_ENTRY_COLUMN(NULL, site_title, TEXT, remark, YP_COLUMN_REMARK),
    };
    struct yp_table table = {0};
    bool text = request->format == YP_TABLE_TEXT;
    bool fit = text && !request->limit_given && request->min_percent == 0;
    size_t wanted = fit ? text_nodes(profile) : request->limit;
    size_t omitted = yp_profile_trim(profile, request->min_percent, wanted);

    yp_add_entry_columns(&table, profile, YP_TOTAL_FIRST, "Calls");
    yp_table_add(&table, columns, YP_LENGTH(columns));
    if (request->sort) {
        yp_tree_rows(profile, &table);
        yp_sort_table(request, &table);
        yp_tree_reorder(profile, &table);
        free(table.rows);
    }
    yp_tree_rows(profile, &table);
    /* The rows of a trimmed tree don't add up anyway. */
    if (omitted && table.row_count == profile->node_count) table.row_count--;
    yp_write_header(request, profile->info, &profile->root->total);

    struct yp_table_style style = yp_table_style(yp_results(request), request->format);
    if (text) yp_tree_label(&table, &style, &profile->arena);
    yp_table_write(yp_results(request), &table, &style);
    if (text && omitted)
        fprintf(yp_results(request), "\n# Lighter nodes left out: %s%s%s\n",
                profile->dropped_count ? "over " : "", yp_human_count((int64_t)omitted).text,
                fit && !profile->dropped_count ? "; --limit 0 shows all" : "");
    yp_note_merged_paths(profile, wanted);
    if (omitted) yp_suggest_filters(request, &table);
    free(table.rows);
}
