/* Correcting for the probes subtracts a mean cost from each event, so a sum of few events can be
 * negative. Dropping those sums would inflate the total. Instead a node's deficit goes to its
 * caller, which keeps every total above it unbiased, and a method's instructions then share what
 * its nodes were left with. Every view of frames and lines is a sum of these figures. */
#include "analysis/tally.h"

#include <math.h>
#include <sys/param.h>

static void
settle_upwards(struct yp_node *root)
{
    for (struct yp_walk walk = {.top = root}; yp_walk(&walk);) {
        struct yp_node *node = walk.node;
        double ns = yp_branch_of(node)->meter.running_ns;

        if (!walk.leaving) continue;
        node->self.running_ns = yp_whole_ns(fmax(ns, 0));
        node->self.instructions = yp_branch_of(node)->meter.instructions;
        node->calls = yp_branch_of(node)->calls;
        node->self.gc_ns = MAX(node->self.gc_ns, 0);
        /* What rounding leaves goes up as well. */
        if (node->parent)
            yp_branch_of(node->parent)->meter.running_ns += ns - (double)node->self.running_ns;
    }
}

/* The root has no caller, so all nodes share its deficit. */
static void
settle_root(struct yp_profile *profile)
{
    double *values = yp_alloc(profile->node_count, sizeof *values);
    double total = yp_branch_of(profile->root)->meter.running_ns;
    size_t count = 0;

    for (struct yp_walk walk = {.top = profile->root}; yp_walk(&walk);)
        if (!walk.leaving) total += values[count++] = (double)walk.node->self.running_ns;
    yp_settle(values, count, yp_whole_ns(total));
    count = 0;
    for (struct yp_walk walk = {.top = profile->root}; yp_walk(&walk);)
        if (!walk.leaving) walk.node->self.running_ns = (int64_t)values[count++];
    free(values);
}

static void
add_up_totals(struct yp_node *root)
{
    for (struct yp_walk walk = {.top = root}; yp_walk(&walk);) {
        if (!walk.leaving) continue;
        yp_figures_add(&walk.node->total, &walk.node->self);
        if (walk.node->parent) yp_figures_add(&walk.node->parent->total, &walk.node->total);
    }
}

static void
settle_spots(struct yp_body *bodies, bool native, int64_t total)
{
    double *values = NULL;
    size_t count = 0;

    for (struct yp_body *body = bodies; body; body = body->next)
        for (size_t i = 0; i < body->code->instruction_count; i++)
            *YP_APPEND(values, count) = yp_body_meters(body, native)[i].running_ns;
    if (!values) return;
    yp_settle(values, count, total);
    count = 0;
    for (struct yp_body *body = bodies; body; body = body->next) {
        for (size_t i = 0; i < body->code->instruction_count; i++) {
            struct yp_figures *figures = native ? &body->spots[i].native : &body->spots[i].self;

            figures->running_ns = (int64_t)values[count++];
            figures->instructions = yp_body_meters(body, native)[i].instructions;
        }
    }
    free(values);
}

/* During the replay, the first instruction's meter stands in for it. */
static void
take_unplaced(struct yp_body *body)
{
    for (; body; body = body->next) {
        if (!body->code->instruction_count) continue;
        body->unplaced_ns = body->spots->self.running_ns;
        body->spots->self.running_ns = 0;
    }
}

static void
add_to_method(struct yp_spot *sums, const struct yp_method *ruby, const struct yp_node *node)
{
    if (!ruby) return;
    yp_figures_add(ruby == node->method ? &sums[ruby->index].self : &sums[ruby->index].native,
                   &node->self);
}

static void
settle_bodies(struct yp_profile *profile)
{
    size_t method_count = profile->info->method_count;
    struct yp_spot *sums = yp_alloc(method_count, sizeof *sums);

    for (struct yp_walk walk = {.top = profile->root}; yp_walk(&walk);)
        if (!walk.leaving) add_to_method(sums, yp_branch_of(walk.node)->ruby, walk.node);
    for (const struct yp_remnant *remnant = profile->remnants; remnant; remnant = remnant->next)
        add_to_method(sums, remnant->ruby, &remnant->node);
    for (size_t i = 0; i < method_count; i++) {
        settle_spots(profile->bodies[i], false, sums[i].self.running_ns);
        settle_spots(profile->bodies[i], true, sums[i].native.running_ns);
        if (profile->mode == YP_MODE_CALLS) take_unplaced(profile->bodies[i]);
    }
    free(sums);
}

void
yp_subtree_settle(struct yp_node *top)
{
    settle_upwards(top);
    add_up_totals(top);
}

void
yp_profile_settle(struct yp_profile *profile)
{
    settle_upwards(profile->root);
    if (yp_whole_ns(yp_branch_of(profile->root)->meter.running_ns) < 0) settle_root(profile);
    add_up_totals(profile->root);
    if (profile->bodies) settle_bodies(profile);
}
