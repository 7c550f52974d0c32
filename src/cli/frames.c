#include "cli/frames.h"

#include "output/summary.h"

#include <string.h>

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
