/* What the views of tallies have in common. */
#include "analysis/tables/tally_table.h"
#include "output/views/views.h"

bool
yp_accepts_tallies(const struct yp_profile_query *query, const struct yp_measure *measure,
                   struct yp_error *error)
{
    (void)measure;
    return !(yp_selection_narrows(&query->selection) || query->filter.depth) ||
           yp_error_set(error, "misses and exits are counted over a whole recording, with no time, "
                               "thread or stack; narrow them with --pid, --include or --exclude");
}

bool
yp_compare_tallies(const struct yp_view_input *input, const struct yp_comparison *to)
{
    const struct yp_info *info = yp_run_info(input->run);
    struct yp_tally_table table = yp_tally_table(
        info, &(struct yp_tally_query){input->view->tallies, .filter = &input->query->filter});

    yp_changes_add_tallies(to->changes, to->side, info, &table);
    yp_tally_table_free(&table);
    return true;
}
