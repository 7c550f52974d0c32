/* Takes out of a tree the frames that cost nothing in its selection: those of a server or test
 * runner that only led to the --mark, and those of idle threads. */
#include "analysis/tree/builder.h"

#include <string.h>
#include <sys/param.h>

static bool
makes_marks(const struct yp_method *method)
{
    static const char integrations[] = "<internal:yarv-prof/";

    return strcmp(method->name, "YarvProf.mark") == 0 ||
           strncmp(method->path, integrations, strlen(integrations)) == 0;
}

static bool
leads_to_a_mark(struct yp_node *top)
{
    for (struct yp_walk walk = {.top = top}; yp_walk(&walk);)
        if (makes_marks(walk.node->method)) return true;
    return false;
}

/* The last frame of the trunk that makes a mark. A request is still open while the server sends
 * its body, so that trunk can fork just below such a frame. */
static struct yp_node *
find_start(struct yp_node *first, uint32_t known_cut)
{
    struct yp_node *start = NULL, *node = first;

    for (;; node = node->child) {
        if (makes_marks(node->method) || (known_cut && node->depth - first->depth == known_cut))
            start = node;
        if (yp_figures_any(&node->self) || !node->child || node->child->sibling) break;
    }
    if (start) return start;
    return leads_to_a_mark(node) ? node : first;
}

static void
cut_below(struct yp_profile *profile, struct yp_node *parent, uint32_t known_cut)
{
    for (struct yp_node **link = &parent->child; *link; link = &(*link)->sibling) {
        struct yp_node *first = *link;

        if (!first->method) continue;

        struct yp_node *start = find_start(first, known_cut);
        uint32_t cut = start->depth - first->depth;

        for (struct yp_walk walk = {.top = start}; cut && yp_walk(&walk);)
            if (!walk.leaving) walk.node->depth -= cut;
        start->parent = parent;
        start->sibling = first->sibling;
        *link = start;
        profile->node_count -= cut;
        profile->frames_cut = MAX(profile->frames_cut, cut);
    }
}

void
yp_profile_cut_trunk(struct yp_profile *profile, uint32_t known_cut)
{
    cut_below(profile, profile->root, known_cut);
    for (struct yp_node *thread = profile->root->child; thread; thread = thread->sibling)
        if (!thread->method) cut_below(profile, thread, known_cut);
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
