/* Finds the place in a builder's tree of each frame that a replay enters. */
#include "analysis/tree/placing.h"

#include <malloc.h>
#include <sys/param.h>

enum {
    /* A worker updates the shared node count each time it adds this fraction of the limit. */
    COUNT_FRACTION = 64,
    LARGE_TREE = 20000, /* nodes */
};

/* Sets of marks with the same names and kinds share a node. */
static struct yp_branch *
branch_of_marks(const struct yp_cursor *cursor)
{
    struct yp_builder *builder = cursor->user;
    struct yp_open_marks open = builder->open =
        yp_marks_open_at(builder->plan.query->marks, cursor->process, cursor->thread->id,
                         cursor->fiber, cursor->now_ns);
    const struct yp_mark *innermost = yp_open_marks_next(&open);
    struct yp_key key = {builder->profile.root->branch, innermost ? innermost->name : NULL, 0};

    for (const struct yp_mark *mark = innermost; mark; mark = yp_open_marks_next(&open))
        key.third = yp_path_hash(yp_path_hash(key.third, 1, (uintptr_t)mark->name), 1,
                                 (uintptr_t)mark->kind);
    return yp_builder_branch(builder, key, &(struct yp_node){.mark = innermost});
}

static void
place_root(const struct yp_cursor *cursor)
{
    struct yp_builder *builder = cursor->user;
    struct yp_branch *root = builder->profile.root->branch;
    enum yp_split split = builder->plan.query->split;
    struct yp_key key = {root, cursor->thread, split == YP_SPLIT_FIBERS ? cursor->fiber : 0};

    if (split == YP_SPLIT_MARKS)
        root = branch_of_marks(cursor);
    else if (split)
        root = yp_builder_branch(builder, key, &(struct yp_node){.thread = cursor->thread});
    cursor->stack[0].user = root;
}

static struct yp_place *
pin(struct yp_builder *builder, struct yp_branch *branch, const struct yp_instruction *instruction,
    bool hidden)
{
    struct yp_key key = {branch, instruction, hidden};
    struct yp_place *place = yp_index_get(&builder->places, key, &builder->branches, sizeof *place);

    if (!place->pinned) *place = (struct yp_place){key, branch, true, hidden};
    return place;
}

static bool
is_hidden(const struct yp_builder *builder, const struct yp_method *method,
          const struct yp_place *caller)
{
    enum yp_visibility visibility = builder->plan.visibility[method->index];
    uint64_t depth = builder->plan.query->filter.depth;

    return visibility == YP_HIDDEN || (visibility == YP_LIKE_CALLER && caller->hidden) ||
           (depth &&
            caller->branch->node->depth - (builder->plan.query->split != YP_SPLIT_NONE) >= depth);
}

/* A large tree doesn't fit in the cache, so this prefetches the branches likely to come next. */
static inline void
descend(struct yp_branch *parent, struct yp_branch *child)
{
    parent->latest = child;
    parent->expected = child->follower;
    for (size_t at = 0; at <= offsetof(struct yp_branch, meter_count); at += YP_CACHE_LINE) {
        __builtin_prefetch((const void *)((uintptr_t)child->expected + at + sizeof(void *)));
        __builtin_prefetch((const void *)((uintptr_t)child->follower + at + sizeof(void *)));
    }
}

/* Calls from one line share a node: were they apart, fib(n - 1) + fib(n - 2) would make one for
 * every call. `from` has that line. */
static struct yp_branch *
callee(struct yp_builder *builder, struct yp_branch *parent, const struct yp_method *method,
       const struct yp_instruction *site, const struct yp_instruction *from)
{
    struct yp_key key = {parent, method,
                         from && !builder->plan.query->by_name ? (uint64_t)from->line : 0};
    struct yp_branch *child = parent->expected;

    if (!child || child->place.key.second != method || child->place.key.third != key.third) {
        child = yp_builder_branch(builder, key, &(struct yp_node){.method = method, .site = site});
        if (parent->latest) parent->latest->follower = child;
    }
    child->last_site = from;
    descend(parent, child);
    return child;
}

static void
place_frame(struct yp_builder *builder, struct yp_frame *top, bool called)
{
    struct yp_place *caller = top[-1].user;
    const struct yp_instruction *site = yp_instruction_of(&top[-1]);

    if (is_hidden(builder, top->method, caller)) {
        top->user = caller->hidden ? caller : pin(builder, caller->branch, site, true);
        return;
    }

    if (builder->plan.visibility[top->method->index] == YP_FOLDED) {
        top->user = pin(builder, caller->branch, site, false);
        return;
    }

    /* A folded block's lines still tell its calls apart. */
    const struct yp_instruction *from =
        caller->pinned && !caller->hidden && top[-1].method->code ? top[-1].instruction : site;
    struct yp_branch *branch = callee(builder, caller->branch, top->method, site, from);
    branch->calls += called;
    top->user =
        caller->pinned && !top->method->code ? pin(builder, branch, site, false) : &branch->place;
}

/* Shrinking the tree leaves the places of every fiber's frames stale. */
void
yp_place_fiber(const struct yp_cursor *cursor)
{
    struct yp_builder *builder = cursor->user;

    place_root(cursor);
    for (struct yp_frame *frame = cursor->stack; builder->restarted && frame < cursor->top;)
        place_frame(builder, ++frame, false);
}

static void
make_room(const struct yp_cursor *cursor)
{
    struct yp_builder *builder = cursor->user;

    yp_builders_settle(builder, 1);
    if (builder->plan.query->drain) {
        yp_profile_add_up(&builder->profile);
        builder->plan.query->drain(builder->plan.query->drain_user, &builder->profile);

        struct yp_arena old = yp_builder_restart(builder);
        yp_arena_free(&old);
    } else {
        yp_builder_shrink(builder);
    }
    builder->restarted = true;
    yp_place_fiber(cursor);
    /* A tree that cannot shrink, such as one deep stack, must not be tried at each call. */
    builder->least_shrunk = 2 * builder->profile.node_count;
}

/* Returns how many nodes all workers have. */
static size_t
count_nodes(struct yp_builder *builder)
{
    size_t growth = builder->profile.node_count - builder->counted; /* it wraps after shrinking */

    builder->counted = builder->profile.node_count;
    builder->next_count = builder->counted + builder->plan.node_limit / COUNT_FRACTION;
    return builder->plan.node_count->count += growth;
}

/* Workers share one limit, since a program's start has far more paths than the rest. */
__attribute__((cold, noinline)) static void
check_size(const struct yp_cursor *cursor)
{
    struct yp_builder *builder = cursor->user;
    size_t limit = builder->plan.node_limit;

    pthread_mutex_lock(&builder->plan.node_count->lock);
    if (count_nodes(builder) > limit &&
        builder->counted >= MAX(builder->least_shrunk, limit / COUNT_FRACTION)) {
        make_room(cursor);
        /* Another worker may be the next to grow, and malloc would not give it this one's memory.
         */
        if (builder->counted >= LARGE_TREE) malloc_trim(0);
        count_nodes(builder);
    }
    pthread_mutex_unlock(&builder->plan.node_count->lock);
}

__attribute__((noinline)) static void
enter_unexpected(const struct yp_cursor *cursor, bool called)
{
    struct yp_builder *builder = cursor->user;

    place_frame(builder, cursor->top, called);
    if (builder->profile.node_count > builder->next_count) check_size(cursor);
}

void
yp_place_top(const struct yp_cursor *cursor, bool called)
{
    struct yp_frame *top = cursor->top;
    const struct yp_place *caller = top[-1].user;
    struct yp_branch *child = caller->branch->expected;

    if (caller->pinned || !child || child->place.key.second != top->method ||
        child->last_site != top[-1].instruction) {
        enter_unexpected(cursor, called);
        return;
    }
    descend(caller->branch, child);
    child->calls += called;
    top->user = &child->place;
}

/* The open marks have changed, so the frames up to `top` may be under another set. */
void
yp_place_under_marks(const struct yp_cursor *cursor, struct yp_frame *top)
{
    const void *before = cursor->stack[0].user;
    place_root(cursor);
    for (struct yp_frame *frame = cursor->stack; cursor->stack[0].user != before && frame < top;)
        place_frame(cursor->user, ++frame, false);
}

void
yp_place_fiber_in_marks(const struct yp_cursor *cursor)
{
    ((struct yp_builder *)cursor->user)->open = (struct yp_open_marks){0};
    yp_follow_marks(cursor, cursor->top);
    yp_place_fiber(cursor);
}

void
yp_place_top_in_marks(const struct yp_cursor *cursor, bool called)
{
    yp_follow_marks(cursor, cursor->top - 1);
    yp_place_top(cursor, called);
}

struct yp_destination
yp_place_of_top(const struct yp_cursor *cursor)
{
    return (struct yp_destination){yp_top_branch(cursor), yp_instruction_of(cursor->top)};
}

struct yp_destination
yp_builder_place_stack(const struct yp_cursor *cursor)
{
    place_root(cursor);
    for (struct yp_frame *frame = cursor->stack; frame < cursor->top;)
        place_frame(cursor->user, ++frame, false);
    return yp_place_of_top(cursor);
}

struct yp_branch *
yp_place_method(struct yp_builder *builder, const struct yp_method *method)
{
    return callee(builder, builder->profile.root->branch, method, NULL, NULL);
}
