/* yarv-prof jit */
#include "cli/reading/request.h"
#include "output/summaries/jit_summary.h"

#include <stdlib.h>

enum { TOP_ROWS = 8, HOT_PERCENT = 1 };

/* Shows the start of a view's table, if it has any rows, and frees them. */
static void
write_top(struct yp_request *request, const char *title, const char *view, struct yp_table table)
{
    FILE *out = yp_results(request);
    struct yp_table_style style = yp_table_style(out, YP_TABLE_TEXT);
    size_t limit = request->limit_given ? request->limit : TOP_ROWS;

    if (limit && table.row_count > limit) table.row_count = limit;
    if (table.row_count) {
        fprintf(out, "\n# %s (report --by %s)\n", title, view);
        yp_table_write(out, &table, &style);
    }
    free(table.rows);
}

static void
write_text(struct yp_request *request, struct yp_jit_summary *summary)
{
    struct yp_arena *arena = &summary->arena;

    yp_write_header(request, summary->info, NULL);
    yp_jit_summary_write(yp_results(request), summary);
    write_top(request, "By method", "tier", yp_tier_table(&summary->tiers, 0, arena));
    write_top(request, "Hot in the interpreter", "interpreted",
              yp_interpreted_table(summary->info, &summary->tiers, HOT_PERCENT, arena));
    write_top(request, "Side exits", "exit",
              yp_exit_table(summary->info, &summary->exits, 0, arena));
    write_top(request, "Invalidations", "invalidation",
              yp_invalidation_rows(&summary->invalidations, 0, arena));
}

static int
run_jit(struct yp_request *request, int count, char **operands)
{
    if (request->sort && request->format == YP_TABLE_TEXT)
        yp_fail_usage("jit shows several tables; sort one of them with report --by");

    struct yp_run *run = yp_open_run(request, count, operands);
    struct yp_jit_summary summary;

    yp_check(request, yp_jit_summary_read(run, &request->query, NULL, &summary, &request->error));
    if (request->format == YP_TABLE_TEXT) {
        write_text(request, &summary);
    } else {
        struct yp_table table = yp_jit_summary_table(&summary);

        yp_write_table(request, &table);
        free(table.rows);
    }
    yp_jit_summary_free(&summary);
    return yp_close_run(run);
}

const struct yp_command yp_jit_command = {
    .name = "jit",
    .summary = "show how much ran as YJIT's code, and what kept the rest from it",
    .description =
        "It needs a recording in sample mode, of a Ruby with YJIT on. --csv and --json give\n"
        "the totals; each table of the text is a view of report.\n",
    .examples = "yarv-prof record --mode sample -- ruby --yjit app.rb\n"
                "yarv-prof jit\n"
                "yarv-prof jit --from 30s --exclude gems\n"
                "yarv-prof report --by exit --csv\n",
    .groups = YP_OPTIONS_TABLE | YP_OPTIONS_PID | YP_OPTIONS_SPAN | YP_OPTIONS_PATTERNS |
              YP_OPTIONS_OUTPUT,
    .run = run_jit,
};
