/* Correcting for the probes subtracts a mean cost from each event, so a sum of few events can be
 * negative. Dropping those sums would inflate the total. Instead a node's deficit goes to its
 * caller, which keeps every total above it unbiased, and a method's instructions then share what
 * its nodes were left with. Every view of frames and lines is a sum of these figures. */
#include "analysis/tree/builder.h"

#include <math.h>
#include <sys/param.h>

static void
pass_deficits_up(struct yp_node *root)
{
    for (struct yp_walk walk = {.top = root}; yp_walk(&walk);) {
        struct yp_node *node = walk.node;
        double ns = node->branch->meter.running_ns;

        if (!walk.leaving) continue;
        node->self.running_ns = yp_whole_ns(fmax(ns, 0));
        node->self.instructions = node->branch->meter.instructions;
        node->calls = node->branch->calls;
        node->self.gc_ns = MAX(node->self.gc_ns, 0);
        /* What rounding leaves goes up as well. */
        if (node->parent)
            node->parent->branch->meter.running_ns += ns - (double)node->self.running_ns;
    }
}

/* The root has no caller, so all nodes share its deficit. */
static void
share_root_deficit(struct yp_profile *profile)
{
    double *values = yp_alloc(profile->node_count, sizeof *values);
    double total = profile->root->branch->meter.running_ns;
    size_t count = 0;

    for (struct yp_walk walk = {.top = profile->root}; yp_walk(&walk);)
        if (!walk.leaving) total += values[count++] = (double)walk.node->self.running_ns;
    yp_apportion(values, count, yp_whole_ns(total));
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

/* The replay keeps a body's unplaced_ns in the meter of its first instruction. */
static void
take_unplaced(struct yp_body *body)
{
    for (; body; body = body->next) {
        if (!body->code->instruction_count) continue;
        body->unplaced_ns = (int64_t)body->meters->running_ns;
        body->meters->running_ns = 0;
    }
}

struct running {
    int64_t self_ns, native_ns;
};

static void
add_to_method(struct running *sums, const struct yp_method *ruby, const struct yp_node *node)
{
    if (!ruby) return;

    int64_t *sum = ruby == node->method ? &sums[ruby->index].self_ns : &sums[ruby->index].native_ns;
    (void)__builtin_add_overflow(*sum, node->self.running_ns, sum);
}

static void
apportion_bodies(struct yp_profile *profile)
{
    size_t method_count = profile->info->method_count;
    struct running *sums = yp_alloc(method_count, sizeof *sums);

    for (struct yp_walk walk = {.top = profile->root}; yp_walk(&walk);)
        if (!walk.leaving) add_to_method(sums, walk.node->branch->ruby, walk.node);
    for (struct yp_dropped dropped = {.next = profile->dropped};
         yp_next_dropped(profile, &dropped);)
        add_to_method(sums, dropped.ruby, &dropped.node);
    for (size_t i = 0; i < method_count; i++) {
        if (profile->bodies[i])
            yp_bodies_apportion(profile->bodies[i], sums[i].self_ns, sums[i].native_ns);
        if (yp_times_calls_alone(profile->mode)) take_unplaced(profile->bodies[i]);
    }
    free(sums);
}

static void
add_to_opcode(struct yp_opcode_sums *sums, const struct yp_instruction *instruction, double ns,
              int64_t count)
{
    sums->totals[instruction->opcode].count += (uint64_t)count;
    sums->totals[instruction->opcode].ns += ns;
    sums->outside_ns -= ns;
}

/* Opcodes have deficits of their own, so this takes the meters before they are apportioned. */
static void
sum_opcodes(struct yp_opcode_sums *sums, const struct yp_body *body, bool sampled)
{
    for (; body; body = body->next) {
        for (size_t i = 0; i < body->code->instruction_count; i++)
            add_to_opcode(sums, &body->code->instructions[i], body->meters[i].running_ns,
                          sampled ? 0 : body->meters[i].instructions);
        for (const struct yp_detail *detail = body->details; detail; detail = detail->next)
            add_to_opcode(sums, detail->key.second, detail->meter.running_ns,
                          sampled && detail->figures ? detail->figures->samples : 0);
    }
}

void
yp_subtree_add_up(struct yp_node *top)
{
    pass_deficits_up(top);
    add_up_totals(top);
}

void
yp_profile_add_up(struct yp_profile *profile)
{
    pass_deficits_up(profile->root);
    if (yp_whole_ns(profile->root->branch->meter.running_ns) < 0) share_root_deficit(profile);
    add_up_totals(profile->root);
    if (profile->opcodes && !profile->opcodes->distributions) {
        profile->opcodes->outside_ns = (double)profile->root->total.running_ns;
        for (size_t i = 0; i < profile->info->method_count; i++)
            sum_opcodes(profile->opcodes, profile->bodies[i],
                        yp_mode_has(profile->mode, YP_TAKES_SAMPLES));
    }
    if (profile->bodies) apportion_bodies(profile);
}
