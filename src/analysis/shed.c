/* Recursion over varied data, such as a syntax tree, makes new call paths for as long as it runs.
 * So a tree that outgrows its limit sheds its lightest subtrees, and is copied without them. What
 * flat tables need of a shed node stays in a remnant, and those are no more than the code's calls.
 */
#include "analysis/tally.h"

#include <math.h>

enum { KEPT_FRACTION = 8, POWERS = 64 };

/* How many nodes on the walk's stack belong to one method, class, file or line. */
struct count {
    struct yp_key key;
    size_t open;
};

struct shedding {
    struct yp_tally *tally;
    struct yp_index counts;
    struct yp_arena arena;
};

static int
power_of(int64_t weight)
{
    return weight > 0 ? POWERS - __builtin_clzll((uint64_t)weight) : 0;
}

/* Sets each branch's weight, and returns the highest power of two among those that must go. */
static int
weigh(const struct yp_tally *tally)
{
    const struct yp_profile *profile = &tally->profile;
    size_t nodes[POWERS] = {0}, kept = 0;

    for (struct yp_walk walk = {.top = profile->root}; yp_walk(&walk);) {
        struct yp_branch *branch = yp_branch_of(walk.node);
        if (!walk.leaving) continue;

        struct yp_figures own = walk.node->self;
        own.running_ns = yp_whole_ns(fmax(branch->meter.running_ns, 0));
        yp_figures_add(&own, &walk.node->total);
        branch->weight += yp_weight(profile, &own);
        if (walk.node->parent) yp_branch_of(walk.node->parent)->weight += branch->weight;
        nodes[power_of(branch->weight)]++;
    }

    int power = POWERS - 1;
    while (power > 0 && (kept += nodes[power]) <= tally->query->max_nodes / KEPT_FRACTION) power--;
    return power;
}

static size_t *
open_count(struct shedding *shedding, struct yp_key key)
{
    struct count *count = (struct count *)*yp_index_slot(&shedding->counts, key);

    if (!count) {
        count = yp_arena_alloc(&shedding->arena, sizeof *count);
        count->key = key;
        yp_index_add(&shedding->counts, &count->key);
    }
    return &count->open;
}

/* Counts a visit, and returns the node's enum yp_standing. The reader's strings are interned. */
static unsigned
visit(struct shedding *shedding, const struct yp_walk *walk)
{
    const struct yp_node *node = walk->node;
    const struct yp_method *method = node->method, *filed = yp_filed_under(node);
    const struct yp_instruction *site = node->site;
    const struct yp_key groups[] = {
        {method, NULL, YP_FIRST_OF_METHOD},
        {*method->owner ? method->owner : NULL, NULL, YP_FIRST_OF_CLASS},
        {filed ? filed->path : NULL, NULL, YP_FIRST_OF_FILE},
        {NULL, site ? site->code->path : NULL, site ? (uint32_t)site->line : 0},
    };
    unsigned standing = 0;

    for (size_t i = 0; i < YP_LENGTH(groups); i++) {
        size_t *open = open_count(shedding, groups[i]);

        if (walk->leaving)
            --*open;
        else if ((*open)++ == 0)
            standing |= 1U << i;
    }
    if (!walk->leaving && method->code &&
        *open_count(shedding, (struct yp_key){NULL, method->path, (uint32_t)method->line}))
        standing |= YP_UNDER_OWN_LINE;
    return standing;
}

static void
add_remnant(struct yp_tally *tally, struct yp_node *node, unsigned standing)
{
    const struct yp_method *caller = node->parent->method, *ruby = yp_branch_of(node)->ruby;
    uint64_t callers =
        (uint64_t)(caller ? caller->index + 1 : 0) << 28 | (ruby ? ruby->index + 1 : 0);
    struct yp_key key = {node->method, node->site, callers << 8 | standing};
    struct yp_remnant *remnant = (struct yp_remnant *)*yp_index_slot(&tally->remnants, key);

    if (!remnant) {
        remnant = yp_arena_alloc(&tally->profile.arena, sizeof *remnant);
        *remnant =
            (struct yp_remnant){key, caller, ruby, standing, .next = tally->profile.remnants};
        remnant->node = (struct yp_node){
            .method = node->method, .site = node->site, .site_method = node->site_method};
        tally->profile.remnants = remnant;
        yp_index_add(&tally->remnants, &remnant->key);
    }
    remnant->node.calls += node->calls;
    yp_figures_add(&remnant->node.self, &node->self);
    yp_figures_add(&remnant->node.total, &node->total);
}

/* Its total, and any deficit, are left in its parent. */
static void
shed_subtree(struct shedding *shedding, struct yp_node *top)
{
    yp_subtree_settle(top);
    for (struct yp_walk walk = {.top = top}; yp_walk(&walk);) {
        unsigned standing = visit(shedding, &walk);

        if (walk.leaving) continue;
        add_remnant(shedding->tally, walk.node, standing);
        top->parent->shed_calls += walk.node->calls + walk.node->shed_calls;
        shedding->tally->profile.shed_count++;
    }
}

/* The chosen methods and their callers stay, however light. */
static void
protect(const struct yp_tally *tally)
{
    const bool *kept = tally->query->callers_of;

    for (struct yp_walk walk = {.top = tally->profile.root}; yp_walk(&walk);) {
        struct yp_node *node = walk.node;

        if (!walk.leaving || !node->parent) continue;
        if (!node->method || (kept && kept[node->method->index])) yp_branch_of(node)->weight = -1;
        if (yp_branch_of(node)->weight < 0) yp_branch_of(node->parent)->weight = -1;
    }
}

void
yp_tally_shed(struct yp_tally *tally)
{
    struct shedding shedding = {tally, yp_index_make(12), {0}};
    struct yp_node *old_root = tally->profile.root;
    int power = weigh(tally);

    protect(tally);

    struct yp_arena old = yp_tally_replant(tally);
    /* An old branch's place now names its copy. */
    yp_branch_of(old_root)->place.branch = yp_branch_of(tally->profile.root);
    for (struct yp_walk walk = {.top = old_root}; yp_walk(&walk);) {
        struct yp_node *node = walk.node;
        struct yp_branch *branch = yp_branch_of(node);

        if (node->parent && branch->weight >= 0 && power_of(branch->weight) <= power) {
            shed_subtree(&shedding, node);
            walk.leaving = true;
            continue;
        }
        if (node->method) visit(&shedding, &walk);
        if (walk.leaving) {
            yp_branch_add(branch->place.branch, branch);
        } else if (node->parent) {
            branch->place.key.first = yp_branch_of(node->parent)->place.branch;
            branch->place.branch = yp_tally_branch(tally, branch->place.key, node);
        }
    }
    yp_arena_free(&old);
    yp_arena_free(&shedding.arena);
    free(shedding.counts.slots);
}
