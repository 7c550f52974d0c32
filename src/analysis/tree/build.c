/* Replays a run into one builder for each worker, and merges those into a profile. */
#include "analysis/tree/builder.h"

#include <malloc.h>
#include <sys/param.h>

enum {
    /* Each worker can come to have a node for every method, and a meter for every instruction. */
    BYTES_FOR_WORKERS = 128 << 20,
    /* How much of the limit the paths that a second replay keeps can take. */
    KEPT_FRACTION = 4,
    SMALLEST_FRACTION = 7,
};

/* A path that lacks some of its calls is worth a second replay if it has this much of the run. */
#define NOTABLE_PERCENT 0.05

static enum yp_visibility *
filter_methods(const struct yp_info *info, const struct yp_profile_query *query)
{
    enum yp_visibility *visibility = yp_alloc(info->method_count, sizeof *visibility);

    for (size_t i = 0; i < info->method_count; i++) {
        const struct yp_method *method = info->methods[i];
        bool block = method->kind == YP_FRAME_BLOCK || method->kind == YP_FRAME_C_BLOCK;

        visibility[i] = yp_filter_method(&query->filter, method);
        if (block && query->no_blocks && visibility[i] != YP_HIDDEN) visibility[i] = YP_FOLDED;
    }
    return visibility;
}

static void
release(struct yp_profile *profile)
{
    free(profile->bodies);
    free(profile->allocations);
    free(profile->retained);
    yp_mark_costs_free(profile->mark_costs);
    yp_arena_free(&profile->arena);
}

static size_t
count_workers(const struct yp_run *run, const struct yp_profile_query *query)
{
    const struct yp_info *info = yp_run_info(run);
    size_t bytes = (info->method_count + 1) * (sizeof(struct yp_branch) + sizeof(struct yp_node));

    if (query->positions) bytes += info->instruction_count * sizeof(struct yp_meter);
    return MAX(MIN(yp_replay_workers(run), BYTES_FOR_WORKERS / bytes), 1);
}

/* A larger program leaves the tree less room: the run grows with it, as do the sums of dropped
 * nodes and the tables made from them. */
static size_t
limit_nodes(const struct yp_builder_plan *plan)
{
    size_t limit = plan->query->max_nodes;
    size_t taken = (plan->sum_dropped ? 3 : 1) * plan->info->method_count;

    return limit ? limit - MIN(taken, limit - MAX(limit / SMALLEST_FRACTION, 1)) : SIZE_MAX;
}

static bool
wants_distributions(const struct yp_info *info, const struct yp_profile_query *query)
{
    return query->distributions && yp_mode_has(info->overall.mode, YP_TIMES_INSTRUCTIONS);
}

/* The table of instructions knows no depth, and folds no blocks. */
static bool
bodies_have_opcodes(const struct yp_builder_plan *plan)
{
    const struct yp_profile_query *query = plan->query;

    return yp_has_instructions(plan->info->overall.mode) && query->positions &&
           !query->filter.depth && !query->no_blocks && !query->census_only && !query->drain &&
           !wants_distributions(plan->info, query);
}

/* Returns a finished profile, or NULL. Its nodes' branches are put in `branches`. */
static struct yp_profile *
replay(struct yp_run *run, const struct yp_builder_plan *plan, size_t workers,
       struct yp_arena *branches, struct yp_error *error)
{
    const struct yp_reporter reporter = yp_builder_reporter(plan);
    struct yp_builder builders[YP_MAX_WORKERS];
    void *users[YP_MAX_WORKERS];

    plan->node_count->count = 0;
    for (size_t i = 0; i < workers; i++) {
        yp_builder_start(&builders[i], plan);
        if (plan->mark_costs) builders[i].marks = &plan->mark_costs->shares[i];
        users[i] = &builders[i];
    }

    bool replayed =
        yp_replay_parallel(run, &plan->query->selection, &reporter, users, workers, error);
    yp_builders_settle(builders, workers);
    for (size_t i = 0; plan->kept && i < workers; i++) yp_builder_shrink(&builders[i]);
    for (size_t i = workers; i-- > 0;) {
        yp_builder_end(&builders[i]);
        yp_arena_adopt(branches, &builders[i].branches);
        if (i == 0) break;
        yp_builder_merge(&builders[i - 1], &builders[i]);
        release(&builders[i].profile);
    }

    struct yp_profile *profile = yp_alloc(1, sizeof *profile);
    *profile = builders[0].profile;
    if (!replayed) {
        yp_profile_free(profile);
        return NULL;
    }
    if (bodies_have_opcodes(plan))
        profile->opcodes = yp_opcode_sums_make(plan->info, YP_BY_OPCODE, &profile->arena);
    yp_profile_add_up(profile);
    if (yp_samples_callers(&plan->info->overall)) yp_profile_drop_empty(profile);
    return profile;
}

/* Marks the nodes that may have been dropped and come back. Returns whether any is notable. */
static bool
mark_incomplete(struct yp_profile *profile, const struct yp_paths *dropped_paths)
{
    bool notable = false;

    for (struct yp_walk walk = {.top = profile->root}; yp_walk(&walk);) {
        struct yp_node *node = walk.node;

        if (walk.leaving || !node->method || !yp_paths_have(dropped_paths, node->branch->path))
            continue;
        node->incomplete = walk.leaving = true;
        notable |= yp_reaches(profile, &node->total, NOTABLE_PERCENT);
    }
    return notable;
}

/* Trims the profile. */
static struct yp_paths *
heaviest_paths(struct yp_profile *profile, size_t count)
{
    struct yp_paths *paths = yp_alloc(1, sizeof *paths);

    for (struct yp_walk walk = {.top = profile->root}; yp_walk(&walk);)
        walk.node->incomplete = false;
    yp_profile_trim(profile, 0, count);
    for (struct yp_walk walk = {.top = profile->root}; yp_walk(&walk);)
        if (!walk.leaving) yp_paths_add(paths, walk.node->branch->path);
    return paths;
}

static bool
finds_extras(const struct yp_profile_query *query)
{
    return query->extras && query->positions && !query->split && !query->census_only;
}

static bool
finds_mark_costs(const struct yp_info *info, const struct yp_profile_query *query)
{
    return finds_extras(query) && info->mark_count && !yp_selection_narrows(&query->selection) &&
           yp_mode_has(info->overall.mode, YP_HAS_CLOCK);
}

static struct yp_profile *
build(struct yp_run *run, const struct yp_profile_query *query, struct yp_error *error)
{
    enum yp_visibility *visibility = filter_methods(yp_run_info(run), query);
    size_t workers = count_workers(run, query);
    struct yp_mark_costs *mark_costs =
        finds_mark_costs(yp_run_info(run), query)
            ? yp_mark_costs_begin(yp_run_info(run), &query->selection)
            : NULL;
    struct yp_node_count node_count = {PTHREAD_MUTEX_INITIALIZER, 0};
    struct yp_builder_plan plan = {
        .info = yp_run_info(run),
        .query = query,
        .visibility = visibility,
        .node_count = &node_count,
        .sum_dropped = !query->drain && (query->positions || !query->exact_paths),
        /* The reader would have to hide what the patterns do, and the tree needs to see it. */
        .sum_executions =
            wants_distributions(yp_run_info(run), query) && !yp_filter_has_patterns(&query->filter),
        .sum_tiers = finds_extras(query) && !yp_why_no_tiers(yp_run_info(run)),
        .triggers = query->triggers,
        .mark_costs = mark_costs,
        .dropped_paths = query->exact_paths ? yp_alloc(1, sizeof *plan.dropped_paths) : NULL,
    };
    plan.node_limit = limit_nodes(&plan);

    struct yp_arena branches = {0};
    struct yp_profile *profile = replay(run, &plan, workers, &branches, error);

    if (profile && profile->dropped_count && plan.dropped_paths &&
        mark_incomplete(profile, plan.dropped_paths)) {
        struct yp_paths *heaviest =
            heaviest_paths(profile, MAX(plan.node_limit / workers / KEPT_FRACTION, 1));

        yp_profile_free(profile);
        yp_arena_free(&branches);
        malloc_trim(0);
        plan.kept = heaviest;
        plan.triggers = NULL;
        plan.mark_costs = NULL;
        profile = replay(run, &plan, workers, &branches, error);
        free(heaviest);
    }
    if (mark_costs) yp_mark_costs_end(mark_costs);
    if (profile)
        profile->mark_costs = mark_costs;
    else
        yp_mark_costs_free(mark_costs);
    yp_arena_free(&branches);
    free(plan.dropped_paths);
    free(visibility);
    /* Tables are large blocks, which would not reuse the small ones that have been freed. */
    malloc_trim(0);
    return profile;
}

struct yp_profile *
yp_profile_build(struct yp_run *run, const struct yp_profile_query *query, struct yp_error *error)
{
    bool from_mark = query->selection.mark && !query->drain && !query->keeps_trunk;
    struct yp_profile_query deeper = *query;

    /* A depth counts from the mark, so that must be found first. */
    if (from_mark && query->filter.depth) {
        deeper.filter.depth = 0;
        deeper.triggers = NULL;

        struct yp_profile *whole = build(run, &deeper, error);
        if (!whole) return NULL;
        yp_profile_cut_trunk(whole);
        deeper.filter.depth = query->filter.depth + whole->frames_cut;
        deeper.triggers = query->triggers;
        yp_profile_free(whole);
    }

    struct yp_profile *profile = build(run, &deeper, error);
    if (profile && query->selection.without_idle && yp_run_info(run)->idle_ns > 0)
        yp_profile_cut_empty(profile);
    if (profile && from_mark) yp_profile_cut_trunk(profile);
    if (profile && from_mark && query->filter.depth)
        yp_profile_cut_depth(profile, query->filter.depth + (query->split != YP_SPLIT_NONE));
    return profile;
}

void
yp_profile_free(struct yp_profile *profile)
{
    if (profile) release(profile);
    free(profile);
}
