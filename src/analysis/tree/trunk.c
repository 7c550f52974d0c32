/* Takes out of a tree the frames that cost nothing in its selection: those of a server or test
 * runner that only led to the --mark, and those of idle threads. */
#include "analysis/tree/builder.h"

#include <string.h>
#include <sys/param.h>

#define INTEGRATIONS "<internal:yarv-prof/"

static bool
makes_marks(const struct yp_method *method)
{
    return strcmp(method->name, "YarvProf.mark") == 0 ||
           strncmp(method->path, INTEGRATIONS, strlen(INTEGRATIONS)) == 0;
}

static bool
leads_to_a_mark(struct yp_node *top)
{
    for (struct yp_walk walk = {.top = top}; yp_walk(&walk);)
        if (makes_marks(walk.node->method)) return true;
    return false;
}

/* Follows a node's only child while it costs nothing itself. `marking` gets the last frame on the
 * way that makes a mark; Rails' notifications do so under such a frame. */
static struct yp_node *
end_of_trunk(struct yp_node *node, struct yp_node **marking)
{
    for (;; node = node->child) {
        if (makes_marks(node->method) ||
            (*marking &&
             strcmp(node->name, "ActiveSupport::Notifications::Instrumenter#instrument") == 0))
            *marking = node;
        if (yp_figures_any(&node->self) || !node->child || node->child->sibling) return node;
    }
}

/* Where the heaviest path from a node enters a request, or NULL. */
static struct yp_node *
request_under(const struct yp_profile *profile, struct yp_node *node)
{
    while (node && strcmp(node->method->path, INTEGRATIONS "requests>") != 0) {
        struct yp_node *heaviest = node->child;

        for (struct yp_node *child = node->child; child; child = child->sibling)
            if (yp_weight(profile, &child->total) > yp_weight(profile, &heaviest->total))
                heaviest = child;
        node = heaviest;
    }
    return node;
}

/* Moves a node to just before one of its callers, and takes its figures from all in between. */
static void
hoist(struct yp_node *node, struct yp_node **link)
{
    struct yp_node *first = *link, **own = &node->parent->child;
    uint32_t cut = node->depth - first->depth;

    if (!cut) return;
    while (*own != node) own = &(*own)->sibling;
    *own = node->sibling;
    for (struct yp_node *caller = node->parent; caller != first->parent; caller = caller->parent)
        yp_figures_subtract(&caller->total, &node->total);
    for (struct yp_walk walk = {.top = node}; yp_walk(&walk);)
        if (!walk.leaving) walk.node->depth -= cut;
    node->parent = first->parent;
    node->sibling = first;
    *link = node;
}

/* A request is still open while the server sends its body, which then makes a second branch. */
static void
cut_below(struct yp_profile *profile, struct yp_node *parent)
{
    for (struct yp_node **link = &parent->child, *first; (first = *link); link = &first->sibling) {
        if (!first->method) continue;

        struct yp_node *marking = NULL, *fork = end_of_trunk(first, &marking);
        struct yp_node *request = marking ? NULL : request_under(profile, fork);
        struct yp_node *start = marking ? marking : leads_to_a_mark(fork) ? fork : first;

        if (request) end_of_trunk(request, &marking);
        struct yp_node *second = request ? marking : NULL;

        profile->frames_cut =
            MAX(profile->frames_cut, (second ? second : start)->depth - first->depth);
        hoist(start, link);
        if (second) hoist(second, link);
    }
}

void
yp_profile_cut_trunk(struct yp_profile *profile)
{
    yp_profile_cut_empty(profile);
    cut_below(profile, profile->root);
    for (struct yp_node *thread = profile->root->child; thread; thread = thread->sibling)
        if (!thread->method) cut_below(profile, thread);
    yp_profile_cut_empty(profile);
}

void
yp_profile_cut_empty(struct yp_profile *profile)
{
    for (struct yp_walk walk = {.top = profile->root}; yp_walk(&walk);) {
        for (struct yp_node **link = &walk.node->child; walk.leaving && *link;) {
            const struct yp_node *child = *link;
            bool empty = !child->child && !child->calls && !yp_figures_any(&child->total);

            profile->node_count -= empty;
            if (empty)
                *link = child->sibling;
            else
                link = &(*link)->sibling;
        }
    }
}

void
yp_profile_cut_depth(struct yp_profile *profile, uint64_t depth)
{
    for (struct yp_walk walk = {.top = profile->root}; yp_walk(&walk);) {
        if (!walk.leaving || walk.node->depth < depth) continue;
        profile->node_count -= walk.node->depth > depth;
        walk.node->self = walk.node->total;
        walk.node->child = NULL;
    }
}
