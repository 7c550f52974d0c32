/* The call tree of a run, filtered and added up, from which every view of frames is made.
 * Stacks can be a million deep: walk it with yp_walk, never by recursion. */
#ifndef YP_ANALYSIS_TREE_PROFILE_H
#define YP_ANALYSIS_TREE_PROFILE_H

#include "analysis/marks/mark_costs.h"
#include "analysis/query.h"
#include "analysis/tree/body.h"

/* The name of the root, and that of a row for its self figures. */
#define YP_ALL "(all)"
#define YP_OUTSIDE "(no frame shown)"

/* A method, as called from one line by one chain of callers. No figure is negative. */
struct yp_node {
    const struct yp_method *method;      /* NULL in the root, and in a thread or fiber */
    const char *name;                    /* never NULL */
    const struct yp_instruction *site;   /* the first to make this call, or NULL; see yp_frame */
    const struct yp_method *site_method; /* the Ruby method that `site` is in */
    union {
        const struct yp_thread *thread; /* only in a thread or fiber */
        const struct yp_mark *mark;     /* in a set of marks: one that was its innermost, or NULL */
    };
    struct yp_node *parent, *child, *sibling; /* children are in the order first called */
    uint32_t depth;                           /* 0 in the root */
    bool incomplete;       /* see exact_paths; pruning and trimming always take it out */
    int64_t calls;         /* 0 if it was only found on a stack */
    int64_t dropped_calls; /* made in its dropped subtrees, which are still in its total */
    struct yp_figures self, total;
    struct yp_branch *branch; /* only while the profile is being built */
};

/* The method whose file a node counts towards, or NULL. */
static inline const struct yp_method *
yp_filed_under(const struct yp_node *node)
{
    return node->method && !node->method->code ? node->site_method : node->method;
}

/* The objects of one class and slot size that one instruction allocated. */
struct yp_allocation {
    const struct yp_method *method; /* both NULL outside any Ruby frame */
    const struct yp_instruction *instruction;
    const struct yp_class *type; /* yp_no_class for memory that is for no new object */
    int64_t count, malloc_bytes;
};

extern const struct yp_class yp_no_class;

static inline struct yp_figures
yp_allocation_figures(const struct yp_allocation *allocation)
{
    return (struct yp_figures){
        .allocations = allocation->count,
        .bytes = (int64_t)((uint64_t)allocation->count * allocation->type->slot_size),
        .malloc_bytes = allocation->malloc_bytes,
    };
}

/* A part of a census, and the shown instruction that it counts towards. */
struct yp_retained {
    const struct yp_method *method; /* both NULL outside any Ruby frame */
    const struct yp_instruction *instruction;
    struct yp_survivors survivors;
};

struct yp_profile {
    const struct yp_info *info;
    enum yp_mode mode;
    const struct yp_measure *weight; /* the query's */
    /* Its total is the run's, and its self is what was spent outside every shown frame. In a
     * `count` recording it has a child for each method, and they have none. */
    struct yp_node *root;
    size_t node_count, dropped_count;
    uint32_t
        frames_cut; /* under --mark: the most frames at the bottom of a stack that have no node */
    struct yp_stored_dropped *dropped; /* see dropped.h */
    struct yp_body **bodies; /* a list for each method's index, NULL if it never ran; or NULL */
    /* What a replay for the table of instructions would find; or NULL, as under some filters. It
     * takes `positions` or `distributions`. */
    struct yp_opcode_sums *opcodes;
    struct yp_mark_costs *mark_costs; /* or NULL, as in a part of the run */
    struct yp_tier_sums *tiers;       /* or NULL */
    struct yp_allocation *allocations;
    struct yp_retained *retained;
    size_t allocation_count, retained_count;
    struct yp_arena arena;
};

/* Returns NULL and fills `error` on failure. The run must outlive the profile. */
struct yp_profile *yp_profile_build(struct yp_run *run, const struct yp_profile_query *query,
                                    struct yp_error *error);
void yp_profile_free(struct yp_profile *profile);

/* What ranks figures in this mode: instructions for `count`, GC time for `gc`, else yp_elapsed;
 * unless the query chose a measure. */
int64_t yp_weight(const struct yp_profile *profile, const struct yp_figures *figures);

/* Whether figures weigh at least `percent` of the run. */
bool yp_reaches(const struct yp_profile *profile, const struct yp_figures *figures, double percent);

struct yp_rank {
    int64_t weight;
    uint32_t depth;
};

/* One for each node below the root, heaviest first. Adds to `count`; free() the array. */
struct yp_rank *yp_profile_rank(const struct yp_profile *profile, bool with_incomplete,
                                size_t *count);

/* Folds into its caller's self figures each subtree that weighs under `min_percent` of the run, and
 * then the lightest until `max_nodes` are left below the root (0 for no limit). Returns how many
 * nodes went. So do the sums of dropped nodes. Totals and bodies don't change, so make flat tables
 * first.
 */
size_t yp_profile_prune(struct yp_profile *profile, double min_percent, size_t max_nodes);

/* The same, but what goes is only left out: self figures stay true, and don't add up. */
size_t yp_profile_trim(struct yp_profile *profile, double min_percent, size_t max_nodes);

/* Visits each node of a subtree twice, before and after its children:
 *     for (struct yp_walk walk = {.top = root}; yp_walk(&walk);) ... */
struct yp_walk {
    struct yp_node *top, *node;
    bool leaving; /* set it on the first visit to skip the children and the second visit */
};

bool yp_walk(struct yp_walk *walk);

/* callers.c: back traces, which are a call tree turned upside down. */

/* Returns a profile whose top level is the chosen methods, and in which a node's children are its
 * callers, up to the filter's depth. A node has the calls and figures of the chosen method along
 * that path, and its `site` is where it makes the next call. A path goes round a recursion once.
 * The root has the whole run's total.
 *
 * If there are too many paths for the query's max_nodes, only the heaviest are there, and
 * dropped_count is not 0. Their figures are still whole. Returns NULL and fills `error` on failure.
 */
struct yp_profile *yp_callers(struct yp_run *run, const struct yp_profile_query *query,
                              const bool *chosen, struct yp_error *error);

#endif
