/* One worker's share of a profile, as it grows during the replay and before it is added up. */
#ifndef YP_ANALYSIS_TREE_BUILDER_H
#define YP_ANALYSIS_TREE_BUILDER_H

#include "analysis/instructions/opcode_sums.h"
#include "analysis/jit/tier_times.h"
#include "analysis/tree/dropped.h"
#include "analysis/tree/paths.h"
#include "support/index.h"

#include <pthread.h>

/* Where a frame's figures go. A frame that isn't shown, or a C function that such a frame called,
 * has a place of its own that pins them to the instruction of the nearest shown Ruby caller. */
struct yp_place {
    struct yp_key key; /* if pinned, its second part is that instruction */
    struct yp_branch *branch;
    bool pinned, hidden;
};

/* The part of a node that only the replay needs. Its most used fields come first. */
struct yp_branch {
    struct yp_place place;
    /* A method mostly makes its calls in the order that it did before. */
    const struct yp_instruction *last_site; /* where it was last called from */
    struct yp_branch *follower; /* the child that its parent called after it, the last time */
    struct yp_branch *latest,
        *expected; /* the child that it called last, and that one's follower */
    int64_t calls;
    struct yp_meter meter;

    /* The instructions that it was last seen at: a body's, or for a C function the calling one. */
    const struct yp_instruction *first;
    struct yp_meter *meters;
    uint32_t meter_count;

    uint32_t children;
    const struct yp_method *ruby; /* its own method, or for a C function its nearest Ruby caller */
    struct yp_detail *detail;     /* the last that it added to, or NULL */
    struct yp_node *node, *last_child;

    /* For shrinking. weights.h explains the charges. */
    uint64_t path; /* its hash */
    int64_t weight, charges;
};

/* Where one amount goes. */
struct yp_destination {
    struct yp_branch *branch;
    const struct yp_instruction *instruction; /* or NULL */
};

struct yp_node_count {
    pthread_mutex_t lock; /* held while a tree shrinks, so that no other grows far meanwhile */
    size_t count;
};

/* What all the builders of one replay share. */
struct yp_builder_plan {
    const struct yp_info *info;
    const struct yp_profile_query *query;
    const enum yp_visibility *visibility; /* for each method */
    size_t node_limit;                    /* for all of them together */
    struct yp_node_count *node_count;     /* likewise; each adds to it now and then */
    bool sum_dropped;                     /* see dropped.h */
    bool sum_executions;                  /* into the profile's `opcodes` */
    bool sum_tiers;
    struct yp_trigger_search *triggers; /* the query's, in only one of its replays; or NULL */
    struct yp_mark_costs *mark_costs;   /* likewise */
    struct yp_paths *dropped_paths;     /* is given the top of each dropped subtree; or NULL */
    const struct yp_paths *kept;        /* the only paths that are not dropped; or NULL */
};

/* Aligned so that workers share no cache line. */
struct yp_builder {
    _Alignas(128) struct yp_profile profile;
    struct yp_builder_plan plan;
    struct yp_index places, bodies, details, allocations, dropped;
    struct yp_arena nodes, branches; /* the second holds places too */
    struct yp_arena keys;            /* for the indexes of bodies and allocations */
    size_t counted;                  /* its part of the plan's node_count */
    size_t next_count;               /* the size at which it next adds to that */
    size_t least_shrunk;             /* the size below which it doesn't shrink */
    bool restarted;
    struct yp_open_marks open;   /* when split by marks */
    struct yp_mark_share *marks; /* of the plan's mark_costs, or NULL */

    /* For memory.c. Its entries are in `keys`. */
    struct yp_index sites, debts;
    struct yp_allocating_site *site_list;
    struct yp_allocation newest;
};

static inline void
yp_meter_add(struct yp_meter *sum, struct yp_meter more)
{
    sum->running_ns += more.running_ns;
    sum->instructions = (int64_t)((uint64_t)sum->instructions + (uint64_t)more.instructions);
}

void yp_builder_start(struct yp_builder *builder, const struct yp_builder_plan *plan);

/* Moves a later share into an earlier one, which can then take no further share. */
void yp_builder_merge(struct yp_builder *builder, struct yp_builder *later);

/* Adds one branch's own figures to another's. */
void yp_branch_add(struct yp_branch *sum, const struct yp_branch *more);

/* Starts an empty tree, and returns the memory of the one before. */
struct yp_arena yp_builder_restart(struct yp_builder *builder);

/* Replaces the tree with a far smaller one, so every frame's place must be found again. */
void yp_builder_shrink(struct yp_builder *builder);

/* Frees all but its profile and its branches. */
void yp_builder_end(struct yp_builder *builder);

/* These find an item, and add it the first time. */
struct yp_branch *yp_builder_branch(struct yp_builder *builder, struct yp_key key,
                                    const struct yp_node *like);
struct yp_body *yp_builder_body(struct yp_builder *builder, const struct yp_method *method,
                                const struct yp_code *code);
struct yp_detail *yp_builder_detail(struct yp_builder *builder, struct yp_body *body,
                                    const struct yp_instruction *instruction, bool native);
void yp_builder_add_allocation(struct yp_builder *builder, struct yp_allocation more);

/* The callbacks that fill a builder. */
struct yp_reporter yp_builder_reporter(const struct yp_builder_plan *plan);

/* For all figures but those in a meter. Returns whether they went to a spot as well as a node. */
bool yp_builder_add(struct yp_builder *builder, struct yp_destination place,
                    const struct yp_figures *figures);

/* memory.c */
void yp_count_allocation(const struct yp_cursor *cursor, const struct yp_class *type);
void yp_count_malloc(const struct yp_cursor *cursor, uint64_t bytes);
void yp_count_survivors(const struct yp_cursor *cursor, const struct yp_survivors *survivors);
/* Places the allocations that still wait for a stack. It must come before branches go. */
void yp_builders_settle(struct yp_builder *builders, size_t count);
/* Takes out the nodes that only a stack of one frame made, once the profile is added up. */
void yp_profile_drop_empty(struct yp_profile *profile);

/* Whether the callers of its allocations are sampled. */
static inline bool
yp_samples_callers(const struct yp_process *process)
{
    return process->flags & YP_PROCESS_MALLOC && !yp_mode_has(process->mode, YP_SEES_CALLS);
}

/* Turns corrected times into figures that are never negative, and adds up the totals. */
void yp_profile_add_up(struct yp_profile *profile);

/* The same for a subtree, whose total and any deficit go to its parent. */
void yp_subtree_add_up(struct yp_node *top);

/* trunk.c */

/* Starts each branch of the root at the mark that it leads to. */
void yp_profile_cut_trunk(struct yp_profile *profile);

/* Charges what is deeper than this to its callers. */
void yp_profile_cut_depth(struct yp_profile *profile, uint64_t depth);

/* Takes out the branches that have no calls and no figures. */
void yp_profile_cut_empty(struct yp_profile *profile);

#endif
