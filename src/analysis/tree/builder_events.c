/* Counts a replay's events into a builder. These run for every call and instruction. */
#include "analysis/tree/builder.h"

#include "analysis/gc/triggers.h"

#include <sys/param.h>

enum {
    CACHE_LINE = 64,
    /* A worker updates the shared node count each time it adds this fraction of the limit. */
    COUNT_FRACTION = 64,
};

static const struct yp_instruction *
instruction_of(const struct yp_frame *frame)
{
    const struct yp_place *place = frame->user;

    return place->pinned ? place->key.second : frame->instruction;
}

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
    for (size_t at = 0; at <= offsetof(struct yp_branch, meter_count); at += CACHE_LINE) {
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
    const struct yp_instruction *site = instruction_of(&top[-1]);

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
static void
on_context(const struct yp_cursor *cursor)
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
    on_context(cursor);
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
    return atomic_fetch_add(builder->plan.node_count, growth) + growth;
}

/* Workers share one limit, since a program's start has far more paths than the rest. */
__attribute__((cold, noinline)) static void
check_size(const struct yp_cursor *cursor)
{
    struct yp_builder *builder = cursor->user;
    size_t limit = builder->plan.node_limit;

    if (count_nodes(builder) <= limit ||
        builder->counted < MAX(builder->least_shrunk, limit / COUNT_FRACTION))
        return;
    make_room(cursor);
    count_nodes(builder);
}

__attribute__((noinline)) static void
enter_unexpected(const struct yp_cursor *cursor, bool called)
{
    struct yp_builder *builder = cursor->user;

    place_frame(builder, cursor->top, called);
    if (builder->profile.node_count > builder->next_count) check_size(cursor);
}

static void
on_enter(const struct yp_cursor *cursor, bool called)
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

static inline struct yp_branch *
top_branch(const struct yp_cursor *cursor)
{
    return ((struct yp_place *)cursor->top->user)->branch;
}

static bool
is_native(const struct yp_branch *branch)
{
    return branch->ruby != branch->node->method;
}

/* NULL if positions aren't wanted, or the frame is at none. */
static struct yp_detail *
find_detail(struct yp_builder *builder, struct yp_branch *branch,
            const struct yp_instruction *instruction)
{
    if (branch->detail && branch->detail->key.second == instruction) return branch->detail;
    if (!instruction || !builder->profile.bodies || !branch->ruby) return NULL;

    struct yp_body *body = yp_builder_body(builder, branch->ruby, instruction->code);
    return branch->detail = yp_builder_detail(builder, body, instruction, is_native(branch));
}

__attribute__((noinline)) static struct yp_meter *
find_meter(struct yp_builder *builder, struct yp_branch *branch,
           const struct yp_instruction *instruction)
{
    if (!instruction || !builder->profile.bodies || !branch->ruby) return NULL;

    const struct yp_code *code = instruction->code;
    bool native = is_native(branch);
    branch->first = native ? instruction : code->instructions;
    branch->meter_count = native ? 1 : code->instruction_count;
    branch->meters = native ? &find_detail(builder, branch, instruction)->meter
                            : yp_builder_body(builder, branch->ruby, code)->meters;
    return &branch->meters[instruction - branch->first];
}

/* NULL if positions aren't wanted, or the frame is at none. It reads no instruction. */
static inline struct yp_meter *
meter_at(const struct yp_cursor *cursor, const struct yp_instruction *instruction)
{
    struct yp_branch *branch = top_branch(cursor);
    size_t index = ((uintptr_t)instruction - (uintptr_t)branch->first) / sizeof *instruction;

    return index < branch->meter_count ? &branch->meters[index]
                                       : find_meter(cursor->user, branch, instruction);
}

struct yp_destination
yp_place_of_top(const struct yp_cursor *cursor)
{
    return (struct yp_destination){top_branch(cursor), instruction_of(cursor->top)};
}

struct yp_destination
yp_builder_place_stack(const struct yp_cursor *cursor)
{
    place_root(cursor);
    for (struct yp_frame *frame = cursor->stack; frame < cursor->top;)
        place_frame(cursor->user, ++frame, false);
    return yp_place_of_top(cursor);
}

bool
yp_builder_add(struct yp_builder *builder, struct yp_destination place,
               const struct yp_figures *figures)
{
    struct yp_detail *detail = find_detail(builder, place.branch, place.instruction);

    yp_figures_add(&place.branch->node->self, figures);
    if (detail) yp_detail_add(detail, figures, &builder->profile.arena);
    return detail != NULL;
}

__attribute__((cold, noinline)) static void
add_other_time(const struct yp_cursor *cursor, enum yp_time_kind kind, double ns)
{
    const struct yp_builder *builder = cursor->user;

    if (kind == YP_TIME_GC && builder->plan.triggers)
        yp_triggers_add(builder->plan.triggers, cursor, ns);
    yp_builder_add(cursor->user, yp_place_of_top(cursor),
                   &(struct yp_figures){
                       .waiting_ns = kind == YP_TIME_WAITING ? yp_whole_ns(ns) : 0,
                       .gvl_ns = kind == YP_TIME_GVL ? yp_whole_ns(ns) : 0,
                       .gc_ns = kind == YP_TIME_GC ? yp_whole_ns(ns) : 0,
                       .samples = kind == YP_TIME_SAMPLE,
                   });
}

static void
on_time(const struct yp_cursor *cursor, enum yp_time_kind kind, double ns)
{
    if (kind == YP_TIME_RUNNING || kind == YP_TIME_SAMPLE)
        top_branch(cursor)->meter.running_ns += ns;
    if (kind != YP_TIME_RUNNING) add_other_time(cursor, kind, ns);
}

/* A `calls` recording knows the instruction of a call, but not those that ran between two. */
static inline const struct yp_instruction *
running_at(const struct yp_cursor *cursor)
{
    const struct yp_place *place = cursor->top->user;
    const struct yp_method *method = cursor->top->method;

    if (!yp_times_calls_alone(cursor->process->mode) || place->pinned || !method || !method->code)
        return instruction_of(cursor->top);
    return method->code->instruction_count ? method->code->instructions : NULL;
}

static void
on_time_at_position(const struct yp_cursor *cursor, enum yp_time_kind kind, double ns)
{
    struct yp_mark_share *marks = ((struct yp_builder *)cursor->user)->marks;
    struct yp_meter *meter = meter_at(cursor, running_at(cursor));

    if (marks) yp_mark_share_add(marks, cursor, kind, ns);
    if (meter && (kind == YP_TIME_RUNNING || kind == YP_TIME_SAMPLE)) meter->running_ns += ns;
    on_time(cursor, kind, ns);
}

static void
on_instruction(const struct yp_cursor *cursor)
{
    top_branch(cursor)->meter.instructions++;
}

/* A spot's instructions are its executions, so those of hidden frames go only to the node. */
static void
on_instruction_at_position(const struct yp_cursor *cursor)
{
    const struct yp_place *place = cursor->top->user;
    struct yp_meter *meter = place->pinned ? NULL : meter_at(cursor, cursor->top->instruction);

    if (meter) meter->instructions++;
    on_instruction(cursor);
}

static inline double
add_stretch(struct yp_branch *branch, struct yp_meter *meters, size_t count, const double *ns)
{
    double sum_ns = 0;

    for (size_t i = 0; i < count; i++) {
        sum_ns += ns[i];
        if (meters) yp_meter_add(&meters[i], (struct yp_meter){ns[i], 1});
    }
    yp_meter_add(&branch->meter, (struct yp_meter){sum_ns, (int64_t)count});
    return sum_ns;
}

static void
on_stretch(const struct yp_cursor *cursor, const struct yp_instruction *first, size_t count,
           const double *ns)
{
    (void)first;
    add_stretch(top_branch(cursor), NULL, count, ns);
}

__attribute__((noinline)) static double
add_pinned_stretch(const struct yp_cursor *cursor, size_t count, const double *ns)
{
    struct yp_meter *meter = meter_at(cursor, instruction_of(cursor->top));
    double sum_ns = add_stretch(top_branch(cursor), NULL, count, ns);

    if (meter) meter->running_ns += sum_ns;
    return sum_ns;
}

static void
on_stretch_at_position(const struct yp_cursor *cursor, const struct yp_instruction *first,
                       size_t count, const double *ns)
{
    const struct yp_place *place = cursor->top->user;
    struct yp_meter *meters = place->pinned ? NULL : meter_at(cursor, first);
    double sum_ns = meters && count <= place->branch->meter_count
                        ? add_stretch(place->branch, meters, count, ns)
                        : add_pinned_stretch(cursor, count, ns);
    struct yp_mark_share *marks = ((struct yp_builder *)cursor->user)->marks;

    if (marks) yp_mark_share_add(marks, cursor, YP_TIME_RUNNING, sum_ns);
}

static void
on_context_with_costs(const struct yp_cursor *cursor)
{
    yp_mark_share_switch(((struct yp_builder *)cursor->user)->marks, cursor);
    on_context(cursor);
}

static void
on_allocation_with_costs(const struct yp_cursor *cursor, const struct yp_class *type)
{
    yp_mark_share_allocate(((struct yp_builder *)cursor->user)->marks, cursor, type);
    yp_count_allocation(cursor, type);
}

/* With no stacks, what a hidden method ran has no caller to go to, and goes to the root. */
static void
on_counts(void *user, const struct yp_method *method, uint64_t calls, const struct yp_code *code,
          const uint64_t *executions)
{
    struct yp_builder *builder = user;
    struct yp_branch *branch = builder->profile.root->branch;
    struct yp_meter *meters = NULL;

    if (builder->plan.visibility[method->index] != YP_HIDDEN) {
        branch = callee(builder, branch, method, NULL, NULL);
        branch->calls = (int64_t)((uint64_t)branch->calls + calls);
        if (code && builder->profile.bodies)
            meters = yp_builder_body(builder, method, code)->meters;
    }
    for (size_t i = 0; code && i < code->instruction_count; i++) {
        struct yp_meter ran = {.instructions = (int64_t)executions[i]};

        yp_meter_add(&branch->meter, ran);
        if (meters) yp_meter_add(&meters[i], ran);
    }
}

/* When the open marks have changed, moves the frames up to `top` under their new set. */
static inline void
follow_marks(const struct yp_cursor *cursor, struct yp_frame *top)
{
    if (yp_open_marks_hold(&((struct yp_builder *)cursor->user)->open, cursor)) return;

    const void *before = cursor->stack[0].user;
    place_root(cursor);
    for (struct yp_frame *frame = cursor->stack; cursor->stack[0].user != before && frame < top;)
        place_frame(cursor->user, ++frame, false);
}

static void
on_context_in_marks(const struct yp_cursor *cursor)
{
    ((struct yp_builder *)cursor->user)->open = (struct yp_open_marks){0};
    follow_marks(cursor, cursor->top);
    on_context(cursor);
}

static void
on_enter_in_marks(const struct yp_cursor *cursor, bool called)
{
    follow_marks(cursor, cursor->top - 1);
    on_enter(cursor, called);
}

static void
on_instruction_in_marks(const struct yp_cursor *cursor)
{
    follow_marks(cursor, cursor->top);
    on_instruction(cursor);
}

static void
on_time_in_marks(const struct yp_cursor *cursor, enum yp_time_kind kind, double ns)
{
    follow_marks(cursor, cursor->top);
    on_time(cursor, kind, ns);
}

static void
on_allocation_in_marks(const struct yp_cursor *cursor, const struct yp_class *type)
{
    follow_marks(cursor, cursor->top);
    yp_count_allocation(cursor, type);
}

static void
on_malloc_in_marks(const struct yp_cursor *cursor, uint64_t bytes)
{
    follow_marks(cursor, cursor->top);
    yp_count_malloc(cursor, bytes);
}

static void
on_executions(void *builder, const struct yp_execution *executions, size_t count)
{
    yp_opcode_sums_add(((struct yp_builder *)builder)->profile.opcodes, executions, count);
}

struct yp_reporter
yp_builder_reporter(const struct yp_builder_plan *plan)
{
    const struct yp_profile_query *query = plan->query;
    struct yp_reporter reporter = {
        .context = on_context,
        .enter = on_enter,
        .instruction = query->no_instructions && !plan->sum_executions ? NULL : on_instruction,
        .time = on_time,
        .stretch = on_stretch,
        .allocation = yp_count_allocation,
        .executions = plan->sum_executions ? on_executions : NULL,
        .counts = on_counts,
        .malloc_bytes = yp_count_malloc,
        .survivors = yp_count_survivors,
    };

    if (query->census_only) return (struct yp_reporter){.survivors = yp_count_survivors};
    if (query->split == YP_SPLIT_MARKS) {
        reporter.context = on_context_in_marks;
        reporter.enter = on_enter_in_marks;
        if (reporter.instruction) reporter.instruction = on_instruction_in_marks;
        reporter.time = on_time_in_marks;
        reporter.stretch = NULL;
        reporter.allocation = on_allocation_in_marks;
        reporter.malloc_bytes = on_malloc_in_marks;
    } else if (query->positions) {
        reporter.instruction = on_instruction_at_position;
        reporter.time = on_time_at_position;
        reporter.stretch = on_stretch_at_position;
    }
    if (plan->mark_costs) {
        reporter.context = on_context_with_costs;
        reporter.allocation = on_allocation_with_costs;
    }
    return reporter;
}
