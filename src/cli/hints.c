/* The advice under a text table. */
#include "cli/frames.h"

void
yp_view_suggest_filters(const struct yp_entry *entries, size_t count)
{
    const struct yp_filter *filter = &yp_view.query.filter;
    size_t placed = 0, in_gems = 0;

    if (yp_view.format != YP_TABLE_TEXT || yp_filter_has_patterns(filter)) return;
    for (size_t i = 0; i < count; i++) {
        placed += *entries[i].path != '\0';
        in_gems += yp_path_in_gem(entries[i].path) != NULL;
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
