#include "analysis/call_graph.h"

static struct yp_call *
find_call(struct yp_function *caller, const struct yp_node *node, struct yp_arena *arena)
{
    struct yp_call *call;
    struct yp_call_key key;

    memset(&key, 0, sizeof key);
    key.callee = node->method;
    if (caller->method && caller->method->code) key.site = node->site;
    HASH_FIND(hh, caller->calls, &key, sizeof key, call);
    if (!call) {
        call = yp_arena_alloc(arena, sizeof *call);
        call->key = key;
        HASH_ADD(hh, caller->calls, key, sizeof key, call);
    }
    return call;
}

struct yp_function *
yp_call_graph(const struct yp_stacks *stacks)
{
    struct yp_function *functions = yp_alloc(stacks->method_count + 1, sizeof *functions);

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
        struct yp_call *call = find_call(caller, node, &stacks->profile->arena);
        callee->method = node->method;
        yp_figures_add(&callee->self, &node->self);
        call->count += node->calls;
        if (callee->running++ == 0) yp_figures_add(&call->total, &node->total);
    }
    return functions;
}

void
yp_call_graph_free(struct yp_function *functions, const struct yp_stacks *stacks)
{
    for (size_t i = 0; i <= stacks->method_count; i++) HASH_CLEAR(hh, functions[i].calls);
    free(functions);
}
