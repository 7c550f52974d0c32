/* Builds a profile from a tally for each worker; walks it and prunes it. */
#include "analysis/profile.h"

#include "analysis/tally.h"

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
    yp_arena_free(&profile->arena);
}

struct yp_profile *
yp_profile_build(struct yp_run *run, const struct yp_profile_query *query, struct yp_error *error)
{
    const struct yp_info *info = yp_run_info(run);
    const struct yp_reporter reporter = yp_tally_reporter(query);
    enum yp_visibility *visibility = filter_methods(info, query);
    size_t workers = yp_replay_workers(run);
    struct yp_tally tallies[YP_MAX_WORKERS];
    void *users[YP_MAX_WORKERS];

    for (size_t i = 0; i < YP_MAX_WORKERS; i++) {
        yp_tally_start(&tallies[i], info, query, visibility);
        users[i] = &tallies[i];
    }

    bool replayed = yp_replay_parallel(run, &query->selection, &reporter, users, workers, error);
    for (size_t i = YP_MAX_WORKERS - 1; i > 0; i--) {
        yp_tally_end(&tallies[i]);
        yp_tally_merge(&tallies[i - 1], &tallies[i]);
        release(&tallies[i].profile);
    }
    yp_tally_end(&tallies[0]);
    free(visibility);

    struct yp_profile *profile = yp_alloc(1, sizeof *profile);
    *profile = tallies[0].profile;
    if (!replayed) {
        yp_profile_free(profile);
        return NULL;
    }
    yp_profile_settle(profile);
    return profile;
}

void
yp_profile_free(struct yp_profile *profile)
{
    if (profile) release(profile);
    free(profile);
}

bool
yp_uses_cpu_clock(const struct yp_info *info, const struct yp_selection *selection)
{
    if (selection->clock == YP_CLOCK_RECORDED) return info->overall.flags & YP_PROCESS_CPU_CLOCK;
    return selection->clock == YP_CLOCK_CPU;
}

int64_t
yp_weight(const struct yp_profile *profile, const struct yp_figures *figures)
{
    if (profile->mode == YP_MODE_COUNT) return figures->instructions;
    return profile->mode == YP_MODE_GC ? figures->gc_ns : yp_elapsed(figures);
}

bool
yp_reaches(const struct yp_profile *profile, const struct yp_figures *figures, double percent)
{
    return 100 * (double)yp_weight(profile, figures) >=
           percent * (double)yp_weight(profile, &profile->root->total);
}

bool
yp_walk(struct yp_walk *walk)
{
    struct yp_node *node = walk->node;

    if (!node) {
        walk->node = walk->top;
    } else if (!walk->leaving) {
        walk->leaving = !node->child;
        if (node->child) walk->node = node->child;
    } else if (node == walk->top) {
        return false;
    } else {
        walk->leaving = !node->sibling;
        walk->node = node->sibling ? node->sibling : node->parent;
    }
    return true;
}

static int
heaviest_first(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left;
    int64_t b = *(const int64_t *)right;

    return (a < b) - (a > b);
}

/* A node stays if it outweighs `weight`, or equals it while `ties` last. */
struct cutoff {
    int64_t weight;
    size_t ties;
};

static struct cutoff
find_cutoff(const struct yp_profile *profile, size_t max_nodes)
{
    if (!max_nodes || profile->node_count - 1 <= max_nodes) return (struct cutoff){INT64_MIN, 0};

    int64_t *weights = yp_alloc(profile->node_count, sizeof *weights);
    size_t count = 0;
    for (struct yp_walk walk = {.top = profile->root}; yp_walk(&walk);)
        if (!walk.leaving && walk.node->parent)
            weights[count++] = yp_weight(profile, &walk.node->total);
    qsort(weights, count, sizeof *weights, heaviest_first);

    struct cutoff cutoff = {weights[max_nodes], 0};
    for (size_t i = 0; i < max_nodes; i++) cutoff.ties += weights[i] == cutoff.weight;
    free(weights);
    return cutoff;
}

static bool
stays(struct cutoff *cutoff, int64_t weight)
{
    if (weight != cutoff->weight || !cutoff->ties) return weight > cutoff->weight;
    cutoff->ties--;
    return true;
}

static size_t
cut(struct yp_profile *profile, double min_percent, size_t max_nodes, bool fold)
{
    struct cutoff cutoff = find_cutoff(profile, max_nodes);
    size_t before = profile->node_count;

    profile->node_count = 0;
    if (fold) profile->remnants = NULL;
    for (struct yp_walk walk = {.top = profile->root}; yp_walk(&walk);) {
        if (walk.leaving) continue;
        profile->node_count++;
        if (fold) walk.node->self = walk.node->total;
        for (struct yp_node **link = &walk.node->child; *link;) {
            const struct yp_figures *total = &(*link)->total;

            if (yp_reaches(profile, total, min_percent) &&
                stays(&cutoff, yp_weight(profile, total))) {
                if (fold) yp_figures_subtract(&walk.node->self, total);
                link = &(*link)->sibling;
            } else {
                *link = (*link)->sibling;
            }
        }
    }
    return before - profile->node_count;
}

size_t
yp_profile_prune(struct yp_profile *profile, double min_percent, size_t max_nodes)
{
    return cut(profile, min_percent, max_nodes, true);
}

size_t
yp_profile_trim(struct yp_profile *profile, double min_percent, size_t max_nodes)
{
    return cut(profile, min_percent, max_nodes, false);
}
