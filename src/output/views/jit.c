/* --by tier, interpreted, exit and invalidation */
#include "output/tables/jit_tables.h"
#include "output/text/units.h"
#include "output/views/views.h"

#include <stdlib.h>

extern const struct yp_view yp_tier_view;

static bool
has_tiers(const struct yp_view_input *input)
{
    const char *why_not = yp_why_no_tiers(yp_run_info(input->run));

    return !why_not || yp_error_set(input->error, "%s", why_not);
}

static bool
has_tallies(const struct yp_view_input *input)
{
    return has_tiers(input) && yp_accepts_tallies(input->query, NULL, input->error) &&
           (yp_run_info(input->run)->overall.flags & YP_PROCESS_TALLIES ||
            yp_error_set(input->error, "a file that stands for one mark has no exits or "
                                       "invalidations, which are counted over a whole recording"));
}

static bool
accepts_methods(const struct yp_profile_query *query, const struct yp_measure *measure,
                struct yp_error *error)
{
    (void)measure;
    return !query->filter.depth || yp_error_set(error, "--depth does not apply to YJIT's views");
}

static bool
build_tiers(const struct yp_view_input *input, struct yp_view_table *out)
{
    struct yp_tier_profile profile;

    if (!has_tiers(input) ||
        !yp_tier_profile_read(input->run, input->query, input->profile, &profile, input->error))
        return false;
    out->table = input->view == &yp_tier_view
                     ? yp_tier_table(&profile, input->min_percent, &out->arena)
                     : yp_interpreted_table(yp_run_info(input->run), &profile, input->min_percent,
                                            &out->arena);
    out->no_totals = true;
    free(profile.methods);
    return true;
}

static bool
build_exits(const struct yp_view_input *input, struct yp_view_table *out)
{
    const struct yp_info *info = yp_run_info(input->run);

    if (!has_tallies(input)) return false;

    struct yp_tally_table exits = yp_tally_table(
        info, &(struct yp_tally_query){YP_EXITS, YP_TALLY_BY_OPCODE, &input->query->filter, NULL});
    out->table = yp_exit_table(info, &exits, input->min_percent, &out->arena);
    out->no_totals = true;
    out->footnote = yp_arena_sprintf(&out->arena, "\n# %s exits in all, counted exactly\n",
                                     yp_human_count(exits.totals[YP_TALLY_EXIT]).text);
    yp_tally_table_free(&exits);
    return true;
}

static bool
build_invalidations(const struct yp_view_input *input, struct yp_view_table *out)
{
    if (!has_tallies(input)) return false;

    struct yp_invalidation_table found =
        yp_invalidation_table(yp_run_info(input->run), &input->query->filter);
    out->table = yp_invalidation_rows(&found, input->min_percent, &out->arena);
    out->no_totals = true;
    out->footnote = yp_arena_sprintf(
        &out->arena, "\n# %s blocks in all, with %s for the first lookups of constants\n",
        yp_human_count(found.sum.blocks).text, yp_human_count(found.first_lookups).text);
    yp_arena_adopt(&out->arena, &found.arena);
    yp_invalidation_table_free(&found);
    return true;
}

static bool
compare(const struct yp_view_input *input, const struct yp_comparison *to)
{
    return has_tallies(input) && yp_compare_tallies(input, to);
}

const struct yp_view yp_tier_view = {
    .name = "tier",
    .page_title = "JIT by method",
    .abilities = YP_TAKES_SAMPLES,
    .subject = "a view of YJIT's work",
    .accepts = accepts_methods,
    .build = build_tiers,
};

const struct yp_view yp_interpreted_view = {
    .name = "interpreted",
    .page_title = "Not compiled",
    .abilities = YP_TAKES_SAMPLES,
    .subject = "a view of YJIT's work",
    .accepts = accepts_methods,
    .build = build_tiers,
};

const struct yp_view yp_exit_view = {
    .name = "exit",
    .page_title = "Side exits",
    .abilities = YP_TAKES_SAMPLES,
    .subject = "a view of YJIT's exits",
    .accepts = yp_accepts_tallies,
    .build = build_exits,
    .compare = compare,
    .tallies = YP_EXITS,
    .measure = &(const struct yp_measure){"exits", "side exits", .unit = YP_UNIT_COUNT},
};

const struct yp_view yp_invalidation_view = {
    .name = "invalidation",
    .page_title = "Invalidations",
    .abilities = YP_TAKES_SAMPLES,
    .subject = "a view of YJIT's invalidations",
    .accepts = yp_accepts_tallies,
    .build = build_invalidations,
    .compare = compare,
    .tallies = 1 << YP_TALLY_INVALIDATION,
    .measure = &(const struct yp_measure){"invalidations", "invalidations", .unit = YP_UNIT_COUNT},
};
