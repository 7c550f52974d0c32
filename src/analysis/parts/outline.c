#include "analysis/parts/outline.h"

#include <math.h>
#include <sys/param.h>

double
yp_greatest_share(const struct yp_profile *profile, const struct yp_figures *figures)
{
    double share = 0;

    for (const struct yp_measure *measure = yp_measures; measure->name; measure++) {
        int64_t amount = measure->sum ? 0 : yp_measure_of(measure, figures);
        int64_t whole = amount ? yp_measure_of(measure, &profile->root->total) : 0;

        if (whole > 0) share = fmax(share, fabs((double)amount) / (double)whole);
    }
    return share;
}

static bool
is_eligible(const struct yp_profile *profile, const struct yp_node *node, double min_percent)
{
    return !node->incomplete && yp_reaches(profile, &node->total, min_percent);
}

static int
greatest_first(const void *left, const void *right)
{
    return YP_COMPARE(*(const double *)right, *(const double *)left);
}

/* A node stays if its share is greater than this one, or equal while `ties` last. */
struct least_share {
    double share;
    size_t ties;
};

static struct least_share
find_least_share(const struct yp_profile *profile, double min_percent, size_t most)
{
    double *shares = yp_alloc(profile->node_count, sizeof *shares);
    struct least_share least = {-1, 0};
    size_t count = 0;

    for (struct yp_walk walk = {.top = profile->root}; yp_walk(&walk);) {
        if (walk.leaving || !walk.node->parent) continue;
        walk.leaving = !is_eligible(profile, walk.node, min_percent);
        if (!walk.leaving) shares[count++] = yp_greatest_share(profile, &walk.node->total);
    }
    if (count > most) {
        qsort(shares, count, sizeof *shares, greatest_first);
        least.share = shares[most];
        for (size_t i = 0; i < most; i++) least.ties += shares[i] == least.share;
    }
    free(shares);
    return least;
}

static bool
is_heavy(struct least_share *least, double share)
{
    if (share != least->share || !least->ties) return share > least->share;
    least->ties--;
    return true;
}

struct yp_outline
yp_outline_make(const struct yp_profile *profile, double min_percent, size_t most)
{
    struct least_share least = find_least_share(profile, min_percent, most);
    struct yp_outline_node *nodes = yp_alloc(MIN(most + 1, profile->node_count), sizeof *nodes);
    struct yp_outline outline = {profile, nodes, 1, yp_index_make(8)};
    uint32_t at = 0;

    nodes->node = profile->root;
    for (struct yp_walk walk = {.top = profile->root}; yp_walk(&walk);) {
        const struct yp_node *node = walk.node;

        if (!node->parent) continue;
        if (walk.leaving) {
            at = nodes[at].parent;
        } else if (is_eligible(profile, node, min_percent) &&
                   is_heavy(&least, yp_greatest_share(profile, &node->total))) {
            struct yp_key key = {&nodes[at], node->method, (uint32_t)yp_line_of(node->site)};

            nodes[outline.count] = (struct yp_outline_node){key, node, at, node->total};
            yp_figures_subtract(&nodes[at].merged, &node->total);
            at = (uint32_t)outline.count++;
            yp_figures_subtract(&nodes[at].merged, &node->self);
            yp_index_add(&outline.index, &nodes[at].key);
        } else {
            walk.leaving = true;
        }
    }
    yp_figures_add(&nodes->merged, &profile->root->total);
    yp_figures_subtract(&nodes->merged, &profile->root->self);
    return outline;
}

void
yp_outline_free(struct yp_outline *outline)
{
    free(outline->nodes);
    free(outline->index.slots);
}

uint32_t
yp_outline_child(const struct yp_outline *outline, uint32_t parent, const struct yp_method *method,
                 int32_t line)
{
    struct yp_key key = {&outline->nodes[parent], method, (uint32_t)line};
    const struct yp_outline_node *child = (const void *)*yp_index_slot(&outline->index, key);

    return child ? (uint32_t)(child - outline->nodes) : 0;
}
