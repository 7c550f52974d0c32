#include "analysis/callers.h"

#include "analysis/index.h"

/* Bounds the search for a recursion, so that a deep stack without one stays cheap. */
enum { LONGEST_CYCLE = 32 };

struct caller {
    struct yp_key key;
    size_t open; /* how many calls on the walk's stack came this way */
    struct yp_node node;
};

/* A level of the walk's stack. */
struct level {
    const struct yp_node *node;
    uint32_t alias;      /* the level that stands for it on a path: itself, or an earlier round */
    uint32_t before;     /* the one before it on that path */
    struct caller *last; /* the end of its back trace, if it is chosen */
};

struct inversion {
    struct yp_profile *profile;
    struct yp_index index;
    struct level *stack;
    uint64_t levels;
};

static uint64_t
line_of(const struct yp_instruction *site)
{
    return site ? (uint64_t)site->line : 0;
}

static void
push(struct level *stack, const struct yp_node *node)
{
    uint32_t before = stack[node->depth - 1].alias;
    struct level *level = &stack[node->depth];

    *level = (struct level){node, node->depth, before, NULL};
    for (unsigned i = 0; before && i < LONGEST_CYCLE; i++, before = stack[before].before) {
        const struct yp_node *earlier = stack[before].node;

        if (earlier->method == node->method && earlier->parent->method == node->parent->method &&
            line_of(earlier->site) == line_of(node->site)) {
            level->alias = before;
            return;
        }
    }
}

static struct caller *
find_caller(struct inversion *inversion, struct caller *callee, const struct yp_node *node,
            const struct yp_instruction *site)
{
    struct yp_key key = {callee, node->method, line_of(site)};
    struct caller *caller = (struct caller *)*yp_index_slot(&inversion->index, key);
    if (caller) return caller;

    struct yp_node *parent = callee ? &callee->node : inversion->profile->root;
    caller = yp_arena_alloc(&inversion->profile->arena, sizeof *caller);
    caller->key = key;
    caller->node = (struct yp_node){
        .method = node->method,
        .name = node->name,
        .site = node->method->code ? site : NULL,
        .parent = parent,
        .sibling = parent->child,
        .depth = parent->depth + 1,
    };
    parent->child = &caller->node;
    inversion->profile->node_count++;
    yp_index_add(&inversion->index, &caller->key);
    return caller;
}

static struct caller *
add_trace(struct inversion *inversion, const struct yp_node *call)
{
    const struct level *stack = inversion->stack;
    const struct yp_instruction *site = NULL;
    struct caller *caller = NULL;

    for (uint32_t at = stack[call->depth].alias; at && stack[at].node->method;
         at = stack[at].before) {
        caller = find_caller(inversion, caller, stack[at].node, site);
        caller->node.calls += call->calls;
        yp_figures_add(&caller->node.self, &call->self);
        if (caller->open++ == 0) yp_figures_add(&caller->node.total, &call->total);
        if (inversion->levels && caller->node.depth > inversion->levels) break;
        site = stack[at].node->site;
    }
    return caller;
}

struct yp_profile *
yp_callers(const struct yp_profile *profile, const bool *chosen, uint64_t levels)
{
    struct yp_profile *inverted = yp_alloc(1, sizeof *inverted);
    struct inversion inversion = {inverted, yp_index_make(8), NULL, levels};
    size_t deepest = 0;

    *inverted = (struct yp_profile){.info = profile->info, .mode = profile->mode, .node_count = 1};
    inverted->root = yp_arena_alloc(&inverted->arena, sizeof *inverted->root);
    *inverted->root = (struct yp_node){.name = profile->root->name, .total = profile->root->total};
    YP_APPEND(inversion.stack, deepest)->node = profile->root;

    for (struct yp_walk walk = {.top = profile->root}; yp_walk(&walk);) {
        const struct yp_node *node = walk.node;

        if (node->depth == deepest) YP_APPEND(inversion.stack, deepest)->node = node;
        if (walk.leaving) {
            struct caller *caller = inversion.stack[node->depth].last;

            for (; caller; caller = (struct caller *)caller->key.first) caller->open--;
        } else if (node->parent) {
            push(inversion.stack, node);
            if (node->method && chosen[node->method->index])
                inversion.stack[node->depth].last = add_trace(&inversion, node);
        }
    }
    free(inversion.index.slots);
    free(inversion.stack);
    return inverted;
}
