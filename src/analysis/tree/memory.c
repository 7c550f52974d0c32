/* Counts allocations and a census into a builder.
 *
 * A mode that sees no calls gives each allocation only its own frame, and samples the callers now
 * and then. So a site's allocations are owed until its next whole stack comes, and go there. Its
 * own line and method stay exact, and its callers' shares are estimates. */
#include "analysis/tree/placing.h"

#include <utlist.h>

const struct yp_class yp_no_class = {UINT32_MAX, "(malloc)", 0};

struct yp_allocating_site {
    struct yp_key key; /* its instruction, its method, and the path of its thread or marks */
    struct yp_destination sampled, alone; /* with its last whole stack, and with no callers */
    struct debt *debts;
    struct yp_allocating_site *next;
};

struct debt {
    struct yp_key key; /* its site's, with its class */
    struct yp_allocating_site *site;
    struct yp_allocation owed;
    struct debt *next; /* while it owes anything */
};

static void
charge(struct yp_builder *builder, struct yp_destination place, struct yp_allocation amount)
{
    const struct yp_figures figures = yp_allocation_figures(&amount);

    if (yp_builder_add(builder, place, &figures)) {
        amount.method = place.branch->ruby;
        amount.instruction = place.instruction;
    }
    if (builder->profile.bodies) yp_builder_add_allocation(builder, amount);
}

static void
pay(struct yp_allocating_site *site, struct yp_builder *builder, struct yp_destination place)
{
    for (; site->debts; site->debts = site->debts->next) {
        charge(builder, place, site->debts->owed);
        site->debts->owed = (struct yp_allocation){.type = site->debts->owed.type};
    }
}

static struct debt *
find_debt(struct yp_builder *builder, struct yp_key site_key, const struct yp_class *type)
{
    struct yp_key key = {site_key.first, site_key.second,
                         yp_path_hash(site_key.third, 1, type->index)};
    struct debt *debt = yp_index_get(&builder->debts, key, &builder->keys, sizeof *debt);
    if (debt->site) return debt;

    size_t known = builder->sites.count;
    debt->owed.type = type;
    debt->site = yp_index_get(&builder->sites, site_key, &builder->keys, sizeof *debt->site);
    if (builder->sites.count > known) LL_PREPEND(builder->site_list, debt->site);
    return debt;
}

static void
take(const struct yp_cursor *cursor, struct yp_allocation amount)
{
    struct yp_builder *builder = cursor->user;
    const struct yp_instruction *instruction = cursor->top->instruction;

    if (!yp_samples_callers(cursor->process) || !instruction || !instruction->code) {
        charge(builder, yp_place_of_top(cursor), amount);
        return;
    }

    /* Alone, a rescue clause has no frame at all. */
    bool clause = instruction->code->clause;
    const struct yp_place *root = cursor->stack->user;
    struct debt *debt = find_debt(
        builder,
        (struct yp_key){instruction, clause ? NULL : cursor->top->method, root->branch->path},
        amount.type);
    struct yp_allocating_site *site = debt->site;

    if (!debt->owed.count && !debt->owed.malloc_bytes) LL_PREPEND(site->debts, debt);
    debt->owed.count += amount.count;
    debt->owed.malloc_bytes = yp_saturated_sum(debt->owed.malloc_bytes, amount.malloc_bytes);
    if (cursor->top - cursor->stack > !clause) {
        site->sampled = yp_place_of_top(cursor);
        pay(site, builder, site->sampled);
    } else if (!site->alone.branch) {
        site->alone = yp_place_of_top(cursor);
    }
}

void
yp_count_allocation(const struct yp_cursor *cursor, const struct yp_class *type)
{
    struct yp_builder *builder = cursor->user;

    builder->newest = (struct yp_allocation){.instruction = cursor->top->instruction, .type = type};
    take(cursor, (struct yp_allocation){.type = type, .count = 1});
}

/* It is taken to be for the last object, if the same instruction made that. */
void
yp_count_malloc(const struct yp_cursor *cursor, uint64_t bytes)
{
    const struct yp_allocation *newest = &((struct yp_builder *)cursor->user)->newest;
    bool same = newest->type && newest->instruction == cursor->top->instruction;

    if (bytes)
        take(cursor, (struct yp_allocation){.type = same ? newest->type : &yp_no_class,
                                            .malloc_bytes = (int64_t)bytes});
}

/* A site that one worker has no whole stack for can have one in another's share. */
static void
settle(struct yp_allocating_site *site, struct yp_builder *builders, size_t count, size_t own)
{
    for (size_t i = 0; site->debts && i < count; i++) {
        struct yp_builder *other = &builders[(own + count - i) % count];
        const struct yp_allocating_site *same = (void *)*yp_index_slot(&other->sites, site->key);

        if (same && same->sampled.branch) pay(site, other, same->sampled);
    }
    pay(site, &builders[own], site->alone);
}

void
yp_builders_settle(struct yp_builder *builders, size_t count)
{
    struct yp_allocating_site *site;

    for (size_t i = 0; i < count; i++)
        LL_FOREACH(builders[i].site_list, site) settle(site, builders, count, i);
    for (size_t i = 0; i < count; i++) LL_FOREACH(builders[i].site_list, site)
    site->sampled = site->alone = (struct yp_destination){0};
}

void
yp_count_survivors(const struct yp_cursor *cursor, const struct yp_survivors *survivors)
{
    struct yp_builder *builder = cursor->user;
    struct yp_profile *profile = &builder->profile;
    enum yp_split split = builder->plan.query->split;
    struct yp_retained retained = {.survivors = *survivors};
    struct yp_destination place = {profile->root->branch, NULL};
    const struct yp_figures figures = {.retained_objects = (int64_t)survivors->objects,
                                       .retained_bytes = (int64_t)survivors->bytes};

    /* Only a sample knows its thread. */
    if (survivors->sampled || split == YP_SPLIT_NONE || split == YP_SPLIT_MARKS)
        place = yp_builder_place_stack(cursor);
    if (!(survivors->flags & YP_SURVIVORS_EARLIER) && yp_builder_add(builder, place, &figures)) {
        retained.method = place.branch->ruby;
        retained.instruction = place.instruction;
    }
    /* A filter has moved them to a caller, whose objects can have another holder than most. */
    if (survivors->sampled && retained.instruction != cursor->top->instruction)
        retained.survivors.holder = survivors->own_holder;
    if (profile->bodies) *YP_APPEND(profile->retained, profile->retained_count) = retained;
}

void
yp_profile_drop_empty(struct yp_profile *profile)
{
    profile->node_count = 0;
    for (struct yp_walk walk = {.top = profile->root}; yp_walk(&walk);) {
        if (walk.leaving) continue;
        profile->node_count++;
        for (struct yp_node **link = &walk.node->child; *link;) {
            if ((*link)->calls || yp_figures_any(&(*link)->total))
                link = &(*link)->sibling;
            else
                *link = (*link)->sibling;
        }
    }
}
