#include "cli/frames.h"

#include "analysis/lookup.h"
#include "output/summary.h"
#include "output/tree_rows.h"
#include "output/units.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { FEWEST_TEXT_NODES = 100, MOST_TEXT_NODES = 500, NOTABLE_PERCENT = 5, SUGGESTIONS = 5 };

static _Noreturn void
fail_unknown(const struct yp_info *info, const char *name)
{
    const char *near[SUGGESTIONS];
    size_t count = yp_near_names(info, name, near, SUGGESTIONS);

    if (!count) yp_fail("no method named '%s' was recorded; 'report --by method' lists them", name);

    char *list = yp_strdup(near[0]);
    for (size_t i = 1; i < count; i++) {
        char *longer = yp_sprintf("%s%s%s", list, i + 1 < count ? ", " : " or ", near[i]);

        free(list);
        list = longer;
    }
    yp_fail("no method named '%s' was recorded; did you mean %s?", name, list);
}

struct yp_run *
yp_view_open_method(int count, char **operands, bool with_blocks, bool **chosen)
{
    if (count < 1) yp_fail_usage("%s needs a method, such as 'Foo#bar'", yp_running_command);

    struct yp_run *run = yp_view_open(count - 1, operands + 1);
    *chosen = yp_lookup(yp_run_info(run), operands[0], with_blocks);
    if (!*chosen) fail_unknown(yp_run_info(run), operands[0]);
    yp_view.query.filter.kept = *chosen;
    return run;
}

bool
yp_view_shows_instructions(void)
{
    return yp_view.format != YP_TABLE_TEXT ||
           (yp_view.sort && strcasestr(yp_view.sort, "instructions"));
}

void
yp_view_totals(const struct yp_info *info, const struct yp_figures *totals)
{
    if (yp_view.format != YP_TABLE_TEXT) return;
    yp_summary_write(yp_view_out(), "# ", info, &yp_view.query);
    yp_summary_totals(yp_view_out(), "# ", totals);
    /* One thread that only sleeps, as in every Rails application, halves each Total%. */
    if (info->thread_count > 1 && !yp_view.query.selection.thread &&
        totals->waiting_ns > totals->running_ns / 2)
        fprintf(yp_view_out(),
                "# Totals add up the waiting of %zu threads: see --thread and --clock cpu\n",
                info->thread_count);
    fputc('\n', yp_view_out());
}

void
yp_view_suggest_filters(const struct yp_entry *entries, size_t count)
{
    const struct yp_filter *filter = &yp_view.query.filter;
    size_t placed = 0, in_gems = 0;

    if (yp_view.format != YP_TABLE_TEXT || filter->include.count || filter->exclude.count) return;
    for (size_t i = 0; i < count; i++) {
        placed += *entries[i].path != '\0';
        in_gems += strstr(entries[i].path, "/gems/") != NULL;
    }
    if (in_gems > placed / 2)
        fputs("# To charge gems to the code that calls them: --exclude gems, or --include app\n",
              yp_view_out());
}

void
yp_view_explain_lines(const struct yp_profile *profile)
{
    if (yp_view.format != YP_TABLE_TEXT || profile->mode != YP_MODE_CALLS) return;
    fputs("\n# In calls mode a line has the calls that it made, and a method's own time is all on\n"
          "# the line where it begins; trace mode times every line\n",
          yp_view_out());
}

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
yp_view_tree(struct yp_profile *profile, const char *title, const char *site_title)
{
    const struct yp_column columns[] = {
        YP_ENTRY_COLUMN("depth", NULL, ID, number, 0),
        YP_ENTRY_COLUMN("path", NULL, TEXT, path, 0),
        YP_ENTRY_COLUMN("line", NULL, ID, line, YP_COLUMN_ASCENDING),
        YP_ENTRY_COLUMN(NULL, title, TEXT, label, YP_COLUMN_NAME | YP_COLUMN_NESTED),
        YP_ENTRY_COLUMN(NULL, site_title, TEXT, remark, YP_COLUMN_REMARK),
    };
    struct yp_table table = {.row_size = sizeof(struct yp_entry)};
    bool text = yp_view.format == YP_TABLE_TEXT;
    bool fit = text && !yp_view.limit_given && yp_view.min_percent == 0;
    size_t omitted =
        yp_profile_trim(profile, yp_view.min_percent, fit ? text_nodes(profile) : yp_view.limit);

    yp_add_entry_columns(&table, profile, YP_TOTAL_FIRST, "Calls");
    yp_table_add(&table, columns, YP_LENGTH(columns));
    if (yp_view.sort) {
        table.rows = yp_tree_entries(profile, &table.row_count);
        yp_view_sort(&table);
        yp_tree_reorder(profile, table.rows, table.row_count);
        free(table.rows);
    }
    table.rows = yp_tree_entries(profile, &table.row_count);
    /* The rows of a trimmed tree don't add up anyway. */
    if (omitted && table.row_count == profile->node_count) table.row_count--;
    yp_view_totals(profile->info, &profile->root->total);

    struct yp_table_style style = yp_table_style(yp_view_out(), yp_view.format);
    if (text) yp_tree_label(table.rows, table.row_count, &style, &profile->arena);
    yp_table_write(yp_view_out(), &table, &style);
    if (text && omitted)
        fprintf(yp_view_out(), "\n# Lighter nodes left out: %s%s\n",
                yp_human_count((int64_t)omitted).text, fit ? "; --limit 0 shows all" : "");
    if (profile->shed_count)
        yp_note("light paths were merged to save memory, so a node's figures can be a little low; "
                "--max-paths 0 keeps them");
    if (omitted) yp_view_suggest_filters(table.rows, table.row_count);
    free(table.rows);
}
