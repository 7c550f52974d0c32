/* A builder's branches, bodies and allocations: finding them, adding them and merging them. */
#include "analysis/tree/builder.h"

#include <utlist.h>

enum {
    FIRST_INDEX_BITS = 12,
    /* Most nodes of a large tree have few children, so a node's first ones stay out of the index.
     */
    UNINDEXED_CHILDREN = 3,
};

struct body_entry {
    struct yp_key key;
    struct yp_body *body;
};

struct allocation_entry {
    struct yp_key key;
    size_t index; /* in the profile's allocations */
};

static struct yp_branch *
new_branch(struct yp_builder *builder)
{
    struct yp_branch *branch = yp_arena_alloc(&builder->branches, sizeof *branch);

    branch->place.branch = branch;
    branch->node = yp_arena_alloc(&builder->nodes, sizeof *branch->node);
    branch->node->branch = branch;
    builder->profile.node_count++;
    return branch;
}

struct yp_arena
yp_builder_restart(struct yp_builder *builder)
{
    struct yp_arena old = {0};

    yp_arena_adopt(&old, &builder->nodes);
    yp_arena_adopt(&old, &builder->branches);
    free(builder->places.slots);
    builder->places = yp_index_make(FIRST_INDEX_BITS);
    builder->profile.node_count = 0;
    builder->profile.root = new_branch(builder)->node;
    builder->profile.root->name = YP_ALL;
    return old;
}

void
yp_builder_start(struct yp_builder *builder, const struct yp_builder_plan *plan)
{
    *builder = (struct yp_builder){
        .profile = {.info = plan->info,
                    .mode = plan->info->overall.mode,
                    .weight = plan->query->weight},
        .plan = *plan,
        .dropped = yp_index_make(FIRST_INDEX_BITS),
        .bodies = yp_index_make(FIRST_INDEX_BITS),
        .details = yp_index_make(FIRST_INDEX_BITS),
        .allocations = yp_index_make(FIRST_INDEX_BITS),
        .sites = yp_index_make(FIRST_INDEX_BITS),
        .debts = yp_index_make(FIRST_INDEX_BITS),
    };
    yp_builder_restart(builder);
    if (plan->sum_executions)
        builder->profile.opcodes =
            yp_opcode_sums_make(plan->info, YP_WITH_DISTRIBUTIONS, &builder->profile.arena);
    if (plan->sum_tiers)
        builder->profile.tiers = yp_tier_sums_make(plan->info, &builder->profile.arena);
    if (plan->query->positions)
        builder->profile.bodies = yp_alloc(plan->info->method_count, sizeof(void *));
}

void
yp_builder_end(struct yp_builder *builder)
{
    free(builder->places.slots);
    free(builder->bodies.slots);
    free(builder->details.slots);
    free(builder->allocations.slots);
    free(builder->dropped.slots);
    free(builder->sites.slots);
    free(builder->debts.slots);
    yp_arena_free(&builder->keys);
    yp_arena_adopt(&builder->profile.arena, &builder->nodes);
}

/* Thread labels repeat between processes, and fibers have only numbers. */
static const char *
name_thread(struct yp_builder *builder, const struct yp_thread *thread, uint64_t fiber)
{
    struct yp_arena *arena = &builder->profile.arena;
    const char *name = thread->label;

    if (builder->profile.info->process_count > 1)
        name = yp_arena_sprintf(arena, "%s (pid %u)", name, (unsigned)thread->process->pid);
    if (builder->plan.query->split == YP_SPLIT_FIBERS)
        name = yp_arena_sprintf(arena, "%s, fiber %llu", name, (unsigned long long)fiber);
    return name;
}

static struct yp_branch *
find_child(const struct yp_builder *builder, const struct yp_branch *parent, struct yp_key key)
{
    struct yp_node *child = parent->node->child;

    for (unsigned i = 0; child && i < UNINDEXED_CHILDREN; i++, child = child->sibling) {
        struct yp_branch *branch = child->branch;

        if (branch->place.key.second == key.second && branch->place.key.third == key.third)
            return branch;
    }
    key.first = parent;
    return child ? (struct yp_branch *)*yp_index_slot(&builder->places, key) : NULL;
}

static void
append_child(struct yp_branch *parent, struct yp_node *child)
{
    *(parent->last_child ? &parent->last_child->sibling : &parent->node->child) = child;
    parent->last_child = child;
    child->parent = parent->node;
    child->sibling = NULL;
}

struct yp_branch *
yp_builder_branch(struct yp_builder *builder, struct yp_key key, const struct yp_node *like)
{
    struct yp_branch *parent = (struct yp_branch *)key.first;
    struct yp_branch *found = find_child(builder, parent, key);
    if (found) return found;

    struct yp_branch *branch = new_branch(builder);
    const struct yp_method *method = like->method;
    bool thread = !method && builder->plan.query->split != YP_SPLIT_MARKS;
    uint32_t index = method ? method->index : thread ? like->thread->index : 0;

    branch->place.key = key;
    branch->path = yp_path_hash(parent->path, 1 + index, key.third);
    branch->ruby = method && method->code ? method : parent->ruby;
    *branch->node = (struct yp_node){
        .method = method,
        .name = method   ? method->name
                : thread ? name_thread(builder, like->thread, key.third)
                         : YP_OUTSIDE,
        .site = parent->ruby ? like->site : NULL,
        .site_method = like->site ? parent->ruby : NULL,
        .thread = like->thread,
        .depth = parent->node->depth + 1,
        .branch = branch,
    };
    append_child(parent, branch->node);
    if (parent->children++ >= UNINDEXED_CHILDREN)
        yp_index_add(&builder->places, &branch->place.key);
    /* A method that only calls others can go without a sample, but its lines have totals. */
    if (builder->profile.bodies && method && method->code)
        yp_builder_body(builder, method, method->code);
    if (builder->profile.bodies && parent->ruby && like->site)
        yp_builder_body(builder, parent->ruby, like->site->code);
    return branch;
}

/* Every eval from one line is one method, so a method can have any number of bodies. */
struct yp_body *
yp_builder_body(struct yp_builder *builder, const struct yp_method *method,
                const struct yp_code *code)
{
    struct yp_body **list = &builder->profile.bodies[method->index];
    if (*list && (*list)->code == code) return *list;

    struct yp_key key = {method, code, 0};
    struct body_entry *entry = (struct body_entry *)*yp_index_slot(&builder->bodies, key);
    if (entry) return entry->body;

    struct yp_body *body = yp_arena_alloc(
        &builder->profile.arena, sizeof *body + code->instruction_count * sizeof *body->meters);
    body->code = code;
    if (!*list) return *list = body;

    entry = yp_arena_alloc(&builder->keys, sizeof *entry);
    *entry = (struct body_entry){key, body};
    yp_index_add(&builder->bodies, &entry->key);
    LL_PREPEND((*list)->next, body);
    return body;
}

struct yp_detail *
yp_builder_detail(struct yp_builder *builder, struct yp_body *body,
                  const struct yp_instruction *instruction, bool native)
{
    struct yp_key key = {body, instruction, native};
    size_t known = builder->details.count;
    struct yp_detail *detail =
        yp_index_get(&builder->details, key, &builder->profile.arena, sizeof *detail);

    if (builder->details.count > known) LL_PREPEND(body->details, detail);
    return detail;
}

void
yp_builder_add_allocation(struct yp_builder *builder, struct yp_allocation more)
{
    struct yp_profile *profile = &builder->profile;
    struct yp_key key = {more.method, more.instruction, more.type->index};
    struct allocation_entry *entry =
        yp_index_get(&builder->allocations, key, &builder->keys, sizeof *entry);

    if (builder->allocations.count > profile->allocation_count) {
        entry->index = profile->allocation_count;
        *YP_APPEND(profile->allocations, profile->allocation_count) = more;
        return;
    }

    struct yp_allocation *sum = &profile->allocations[entry->index];
    sum->count += more.count;
    sum->malloc_bytes = yp_saturated_sum(sum->malloc_bytes, more.malloc_bytes);
}

void
yp_branch_add(struct yp_branch *sum, const struct yp_branch *more)
{
    sum->calls += more->calls;
    sum->charges += more->charges;
    sum->node->dropped_calls += more->node->dropped_calls;
    yp_meter_add(&sum->meter, more->meter);
    yp_figures_add(&sum->node->self, &more->node->self);
    yp_figures_add(&sum->node->total, &more->node->total);
}

/* Subtrees that only the later builder has are moved over whole. */
static void
merge_tree(struct yp_builder *builder, struct yp_node *later_root)
{
    struct match {
        struct yp_branch *ours, *theirs;
    } *matches = NULL;
    size_t count = 0;

    *YP_APPEND(matches, count) = (struct match){builder->profile.root->branch, later_root->branch};
    for (size_t i = 0; i < count; i++) {
        struct match match = matches[i];

        yp_branch_add(match.ours, match.theirs);
        for (struct yp_node *child = match.theirs->node->child, *next; child; child = next) {
            struct yp_branch *ours = find_child(builder, match.ours, child->branch->place.key);

            next = child->sibling;
            if (ours)
                *YP_APPEND(matches, count) = (struct match){ours, child->branch};
            else
                append_child(match.ours, child);
        }
    }
    builder->profile.node_count -= count;
    free(matches);
}

static void
merge_body(struct yp_builder *builder, struct yp_body *ours, const struct yp_body *theirs)
{
    for (size_t i = 0; i < ours->code->instruction_count; i++)
        yp_meter_add(&ours->meters[i], theirs->meters[i]);
    for (const struct yp_detail *more = theirs->details; more; more = more->next) {
        struct yp_detail *sum = yp_builder_detail(builder, ours, more->key.second, more->key.third);

        yp_meter_add(&sum->meter, more->meter);
        if (more->figures) yp_detail_add(sum, more->figures, &builder->profile.arena);
    }
}

void
yp_builder_merge(struct yp_builder *builder, struct yp_builder *later)
{
    struct yp_profile *profile = &later->profile;

    builder->profile.node_count += profile->node_count;
    builder->profile.dropped_count += profile->dropped_count;
    yp_dropped_adopt(&builder->profile, profile);
    yp_arena_adopt(&builder->profile.arena, &profile->arena);
    merge_tree(builder, profile->root);
    if (profile->tiers) yp_tier_sums_merge(builder->profile.tiers, profile->tiers, profile->info);
    if (profile->opcodes) yp_opcode_sums_merge(builder->profile.opcodes, profile->opcodes);
    for (size_t i = 0; profile->bodies && i < profile->info->method_count; i++)
        for (struct yp_body *body = profile->bodies[i]; body; body = body->next)
            merge_body(builder, yp_builder_body(builder, profile->info->methods[i], body->code),
                       body);
    for (size_t i = 0; i < profile->allocation_count; i++)
        yp_builder_add_allocation(builder, profile->allocations[i]);
}
