/* Builds the views that an overview draws on, and divides the time. */
#include "output/overview/overview.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static bool
has_marks(const struct yp_profile *profile)
{
    return profile->info->mark_count > 0;
}

/* Otherwise the gems' view would read the run again. */
static bool
has_all_paths(const struct yp_profile *profile)
{
    return !profile->dropped_count;
}

static bool
has_instructions(const struct yp_profile *profile)
{
    return yp_has_instructions(profile->mode);
}

static bool
has_tiers(const struct yp_profile *profile)
{
    return !yp_why_no_tiers(profile->info);
}

static bool
has_exits(const struct yp_profile *profile)
{
    return has_tiers(profile) && profile->info->overall.flags & YP_PROCESS_TALLIES;
}

/* Samples have only the sends that YJIT left to dynamic dispatch. */
static bool
has_misses(const struct yp_profile *profile)
{
    return !yp_mode_has(profile->mode, YP_TAKES_SAMPLES) || has_tiers(profile);
}

static bool
can_build(const struct yp_view_input *input)
{
    const struct yp_process *run = &input->profile->info->overall;
    const struct yp_view *view = input->view;
    struct yp_error ignored;

    return yp_mode_has(run->mode, view->abilities) && !(view->flags & ~run->flags) &&
           (!view->accepts || view->accepts(input->query, NULL, &ignored));
}

static bool
build_sections(const struct yp_view_input *input, struct yp_overview *overview)
{
    static const struct {
        const char *view;
        bool (*wanted)(const struct yp_profile *profile); /* or NULL */
    } all[] = {
        {"method", NULL},
        {"line", NULL},
        {"insn", has_instructions},
        {"mark", has_marks},
        {"query", NULL},
        {"gem", has_all_paths},
        {"alloc", NULL},
        {"retained", NULL},
        {"miss", has_misses},
        {"exit", has_exits},
        {"invalidation", has_exits},
    };
    static_assert(YP_LENGTH(all) <= YP_MOST_SECTIONS, "raise the limit");

    for (size_t i = 0; i < YP_LENGTH(all); i++) {
        struct yp_view_input own = *input;

        own.view = yp_view_named(all[i].view);
        if (!can_build(&own) || (all[i].wanted && !all[i].wanted(input->profile))) continue;

        struct yp_section *section = &overview->sections[overview->section_count++];
        section->view = own.view;
        if (!own.view->build(&own, &section->rows)) return false;
    }
    return true;
}

static bool
read_tiers(const struct yp_view_input *input, struct yp_overview *overview)
{
    struct yp_tier_profile tiers = {0};
    bool read =
        !has_tiers(input->profile) ||
        yp_tier_profile_read(input->run, input->query, input->profile, &tiers, input->error);

    overview->tiers = tiers.sum;
    free(tiers.methods);
    return read;
}

const struct yp_table *
yp_overview_table(const struct yp_overview *overview, const char *view)
{
    for (size_t i = 0; i < overview->section_count; i++) {
        const struct yp_section *section = &overview->sections[i];

        if (strcmp(section->view->name, view) == 0 && section->rows.table.row_count)
            return &section->rows.table;
    }
    return NULL;
}

static void
add_part(struct yp_overview *overview, const char *name, int64_t ns)
{
    if (ns <= 0) return;
    overview->parts[overview->part_count++] = (struct yp_time_part){name, ns};
    overview->whole_ns += ns;
}

static void
divide_running_time(struct yp_overview *overview)
{
    const struct yp_table *methods = yp_overview_table(overview, "method");
    const struct yp_row *rows = methods ? methods->rows : NULL;
    int64_t ruby_ns = 0, compiler_ns = 0;

    for (size_t i = 0; rows && i < methods->row_count; i++) {
        /* The compiler's frame has code, and can have native frames under it. */
        if (YP_IS_COMPILER(rows[i].name))
            compiler_ns += yp_cost_get(&rows[i].cost, YP_TOTAL).running_ns;
        else if (rows[i].method && rows[i].method->code)
            ruby_ns += yp_cost_get(&rows[i].cost, YP_SELF).running_ns;
    }
    add_part(overview, "Ruby", ruby_ns);
    add_part(overview, "C", overview->profile->root->total.running_ns - ruby_ns - compiler_ns);
    add_part(overview, "JIT compiler", compiler_ns);
}

static bool
divide_time(const struct yp_view_input *input, struct yp_overview *overview)
{
    const struct yp_figures *total = &overview->profile->root->total;
    const struct yp_filter *filter = &input->query->filter;
    enum yp_mode mode = overview->profile->mode;
    struct yp_period period;

    if (!yp_mode_has(mode, YP_HAS_CLOCK)) return true;
    if (!yp_mode_has(mode, YP_TIMES_CODE)) {
        if (!yp_selected_period(input->run, &input->query->selection, &period, input->error))
            return false;
        add_part(overview, "outside GC", yp_whole_ns(period.total_ns) - total->gc_ns);
    } else if (yp_filter_has_patterns(filter) || filter->depth) {
        /* Hidden C functions count as the Ruby that called them. */
        add_part(overview, "running", total->running_ns);
    } else {
        divide_running_time(overview);
    }
    add_part(overview, "GC", total->gc_ns);
    add_part(overview, "waiting", total->waiting_ns);
    add_part(overview, "GVL", total->gvl_ns);
    return true;
}

bool
yp_overview_make(const struct yp_view_input *input, struct yp_overview *overview)
{
    const struct yp_profile_query *query = input->query;

    *overview = (struct yp_overview){
        .info = yp_run_info(input->run),
        .profile = input->profile,
        .narrowed = yp_selection_narrows(&query->selection) ||
                    yp_filter_has_patterns(&query->filter) || query->filter.depth,
        .under_mark = query->selection.mark != NULL,
    };
    if (!build_sections(input, overview) || !read_tiers(input, overview) ||
        !divide_time(input, overview))
        return false;
    yp_overview_find(overview);
    return true;
}

void
yp_overview_free(struct yp_overview *overview)
{
    for (size_t i = 0; i < overview->section_count; i++)
        yp_view_table_free(&overview->sections[i].rows);
    yp_arena_free(&overview->arena);
}
