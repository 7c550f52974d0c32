/* What a report says above and below its table. */
#include "cli/reading/request.h"
#include "output/summaries/summaries.h"
#include "output/text/cell.h"

enum { ROWS_JUDGED = 1000 };

void
yp_write_header(struct yp_request *request, const struct yp_info *info,
                const struct yp_figures *totals)
{
    if (request->format != YP_TABLE_TEXT) return;
    yp_summary_write(yp_results(request), "# ", info, &request->query);
    if (totals) yp_summary_totals(yp_results(request), "# ", totals);
    fputc('\n', yp_results(request));
}

void
yp_suggest_filters(struct yp_request *request, const struct yp_table *entries)
{
    const struct yp_filter *filter = &request->query.filter;
    size_t placed = 0, in_gems = 0;

    if (request->format != YP_TABLE_TEXT || yp_filter_has_patterns(filter)) return;
    for (size_t i = 0; i < entries->row_count && i < ROWS_JUDGED; i++) {
        const struct yp_entry *entry = yp_table_row(entries, i);

        placed += *entry->path != '\0';
        in_gems += yp_path_in_gem(entry->path) != NULL;
    }
    if (in_gems > placed / 2)
        fputs("# To charge gems to the code that calls them: --exclude gems, or --include app\n",
              yp_results(request));
}

void
yp_note_merged_paths(const struct yp_profile *profile, size_t wanted)
{
    if (profile->dropped_count && (!wanted || profile->node_count <= wanted))
        yp_note("light paths were merged into the totals of the rows above them, to save memory; "
                "--max-paths 0 lists them all");
}
