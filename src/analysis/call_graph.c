#include "analysis/call_graph.h"

static struct yp_call *
find_call(struct yp_index *calls, struct yp_function *caller, const struct yp_node *node,
          struct yp_arena *arena)
{
    const struct yp_instruction *site = caller->method && caller->method->code ? node->site : NULL;
    struct yp_key key = {caller, site, node->method->index};
    struct yp_call *call = (struct yp_call *)*yp_index_slot(calls, key);

    if (!call) {
        call = yp_arena_alloc(arena, sizeof *call);
        *call = (struct yp_call){key, node->method, site, .next = caller->calls};
        caller->calls = call;
        yp_index_add(calls, &call->key);
    }
    return call;
}

struct yp_function *
yp_call_graph(const struct yp_stacks *stacks)
{
    struct yp_arena *arena = &stacks->profile->arena;
    struct yp_function *functions =
        yp_arena_alloc(arena, (stacks->method_count + 1) * sizeof *functions);
    struct yp_index calls = yp_index_make(8);

    for (struct yp_walk walk = {.top = stacks->profile->root}; yp_walk(&walk);) {
        const struct yp_node *node = walk.node;
        if (!node->parent) continue;

        struct yp_function *callee = &functions[node->method->index];
        if (walk.leaving) {
            callee->running--;
            continue;
        }

        const struct yp_method *above = node->parent->method;
        struct yp_function *caller = &functions[above ? above->index : stacks->method_count];
        struct yp_call *call = find_call(&calls, caller, node, arena);
        callee->method = node->method;
        yp_figures_add(&callee->self, &node->self);
        call->count += node->calls;
        if (callee->running++ == 0) yp_figures_add(&call->total, &node->total);
    }
    free(calls.slots);
    return functions;
}
