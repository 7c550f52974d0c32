/* Counts a replay's events into a tally. These run for every call and instruction. */
#include "analysis/tally.h"

#include <sys/param.h>

static const struct yp_instruction *
instruction_of(const struct yp_frame *frame)
{
    const struct yp_place *place = frame->user;

    return place->pinned ? place->key.second : frame->instruction;
}

static void
place_root(const struct yp_cursor *cursor)
{
    struct yp_tally *tally = cursor->user;
    struct yp_branch *root = yp_branch_of(tally->profile.root);
    enum yp_split split = tally->query->split;
    struct yp_key key = {root, cursor->thread, split == YP_SPLIT_FIBERS ? cursor->fiber : 0};

    cursor->stack[0].user =
        split ? yp_tally_branch(tally, key, &(struct yp_node){.thread = cursor->thread}) : root;
}

static struct yp_place *
pin(struct yp_tally *tally, struct yp_branch *branch, const struct yp_instruction *instruction,
    bool hidden)
{
    struct yp_key key = {branch, instruction, hidden};
    struct yp_place *place = (struct yp_place *)*yp_index_slot(&tally->places, key);

    if (!place) {
        place = yp_arena_alloc(&tally->tree, sizeof *place);
        *place = (struct yp_place){key, branch, true, hidden};
        yp_index_add(&tally->places, &place->key);
    }
    return place;
}

static bool
is_hidden(const struct yp_tally *tally, const struct yp_method *method,
          const struct yp_place *caller)
{
    enum yp_visibility visibility = tally->visibility[method->index];
    uint64_t depth = tally->query->filter.depth;

    return visibility == YP_HIDDEN || (visibility == YP_LIKE_CALLER && caller->hidden) ||
           (depth && caller->branch->node.depth - (tally->query->split != YP_SPLIT_NONE) >= depth);
}

/* Calls from one line share a node: were they apart, fib(n - 1) + fib(n - 2) would make one for
 * every call. */
static inline struct yp_branch *
callee(struct yp_tally *tally, struct yp_branch *parent, const struct yp_method *method,
       const struct yp_instruction *site, int32_t line)
{
    struct yp_key key = {parent, method, tally->query->by_name ? 0 : (uint64_t)line};
    /* A method mostly makes its calls in the order that it did before. */
    struct yp_branch *next = parent->latest ? parent->latest->follower : NULL;

    if (!next || next->place.key.second != method || next->place.key.third != key.third) {
        next = yp_tally_branch(tally, key, &(struct yp_node){.method = method, .site = site});
        if (parent->latest) parent->latest->follower = next;
    }
    return parent->latest = next;
}

__attribute__((always_inline)) static inline void
place_frame(struct yp_tally *tally, struct yp_frame *top, bool called)
{
    struct yp_place *caller = top[-1].user;
    const struct yp_instruction *site = instruction_of(&top[-1]);

    if (is_hidden(tally, top->method, caller)) {
        top->user = caller->hidden ? caller : pin(tally, caller->branch, site, true);
        return;
    }

    if (tally->visibility[top->method->index] == YP_FOLDED) {
        top->user = pin(tally, caller->branch, site, false);
        return;
    }

    /* A folded block's lines still tell its calls apart. */
    const struct yp_instruction *from =
        caller->pinned && !caller->hidden && top[-1].method->code ? top[-1].instruction : site;
    struct yp_branch *branch =
        callee(tally, caller->branch, top->method, site, from ? from->line : 0);
    branch->calls += called;
    top->user =
        caller->pinned && !top->method->code ? pin(tally, branch, site, false) : &branch->place;
}

/* Shedding leaves the places of every fiber's frames stale. */
static void
on_context(const struct yp_cursor *cursor)
{
    struct yp_tally *tally = cursor->user;

    place_root(cursor);
    for (struct yp_frame *frame = cursor->stack; tally->replanted && frame < cursor->top;)
        place_frame(tally, ++frame, false);
}

__attribute__((cold, noinline)) static void
shed(const struct yp_cursor *cursor)
{
    struct yp_tally *tally = cursor->user;

    yp_tally_shed(tally);
    tally->replanted = true;
    on_context(cursor);
    /* What cannot be shed, such as one deep stack, must not be tried again at each call. */
    tally->node_limit = MAX(tally->query->max_nodes, 2 * tally->profile.node_count);
}

static void
on_enter(const struct yp_cursor *cursor, bool called)
{
    struct yp_tally *tally = cursor->user;

    place_frame(tally, cursor->top, called);
    if (tally->profile.node_count > tally->node_limit) shed(cursor);
}

static inline struct yp_branch *
top_branch(const struct yp_cursor *cursor)
{
    return ((struct yp_place *)cursor->top->user)->branch;
}

static bool
is_native(const struct yp_branch *branch)
{
    return branch->ruby != branch->node.method;
}

__attribute__((noinline)) static bool
find_meters(struct yp_tally *tally, struct yp_branch *branch, const struct yp_code *code)
{
    if (!tally->profile.bodies || !branch->ruby) return false;
    branch->code = code;
    branch->meters = yp_body_meters(yp_tally_body(tally, branch->ruby, code), is_native(branch));
    return true;
}

/* NULL if positions aren't wanted, or the frame is at none. */
static inline struct yp_meter *
meter_at(const struct yp_cursor *cursor, const struct yp_instruction *instruction)
{
    struct yp_branch *branch = top_branch(cursor);

    if (!instruction || (branch->code != instruction->code &&
                         !find_meters(cursor->user, branch, instruction->code)))
        return NULL;
    return &branch->meters[instruction - branch->code->instructions];
}

/* For all figures but those in a meter. Returns whether they went to a spot as well as a node. */
static bool
add_figures(const struct yp_cursor *cursor, const struct yp_figures *figures)
{
    struct yp_branch *branch = top_branch(cursor);
    const struct yp_instruction *instruction = instruction_of(cursor->top);
    const struct yp_meter *meter = meter_at(cursor, instruction);

    yp_figures_add(&branch->node.self, figures);
    if (!meter) return false;

    struct yp_spot *spot =
        &yp_tally_body(cursor->user, branch->ruby, branch->code)->spots[meter - branch->meters];
    yp_figures_add(is_native(branch) ? &spot->native : &spot->self, figures);
    return true;
}

__attribute__((cold, noinline)) static void
add_other_time(const struct yp_cursor *cursor, enum yp_time_kind kind, double ns)
{
    add_figures(cursor, &(struct yp_figures){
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
static const struct yp_instruction *
running_at(const struct yp_cursor *cursor)
{
    const struct yp_place *place = cursor->top->user;
    const struct yp_method *method = cursor->top->method;

    if (cursor->process->mode != YP_MODE_CALLS || place->pinned || !method || !method->code)
        return instruction_of(cursor->top);
    return method->code->instruction_count ? method->code->instructions : NULL;
}

static void
on_time_at_position(const struct yp_cursor *cursor, enum yp_time_kind kind, double ns)
{
    struct yp_meter *meter = meter_at(cursor, running_at(cursor));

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

static void
on_stretch(const struct yp_cursor *cursor, const struct yp_instruction *first, size_t count,
           const double *ns)
{
    const struct yp_place *place = cursor->top->user;
    struct yp_meter sum = {.instructions = (int64_t)count};

    (void)first;
    for (size_t i = 0; i < count; i++) sum.running_ns += ns[i];
    yp_meter_add(&place->branch->meter, sum);
}

static void
on_stretch_at_position(const struct yp_cursor *cursor, const struct yp_instruction *first,
                       size_t count, const double *ns)
{
    const struct yp_place *place = cursor->top->user;
    struct yp_meter *meters = meter_at(cursor, place->pinned ? place->key.second : first);

    if (meters && place->pinned) {
        for (size_t i = 0; i < count; i++) meters->running_ns += ns[i];
    } else if (meters) {
        for (size_t i = 0; i < count; i++) yp_meter_add(&meters[i], (struct yp_meter){ns[i], 1});
    }
    on_stretch(cursor, first, count, ns);
}

static void
on_allocation(const struct yp_cursor *cursor, const struct yp_class *type)
{
    struct yp_tally *tally = cursor->user;
    struct yp_allocation like = {.type = type};

    if (add_figures(cursor,
                    &(struct yp_figures){.allocations = 1, .bytes = (int64_t)type->slot_size})) {
        like.method = top_branch(cursor)->ruby;
        like.instruction = instruction_of(cursor->top);
    }
    if (tally->profile.bodies) yp_tally_allocation(tally, like)->count++;
}

/* With no stacks, what a hidden method ran has no caller to go to, and goes to the root. */
static void
on_counts(void *user, const struct yp_method *method, uint64_t calls, const struct yp_code *code,
          const uint64_t *executions)
{
    struct yp_tally *tally = user;
    struct yp_branch *branch = yp_branch_of(tally->profile.root);
    struct yp_meter *meters = NULL;

    if (tally->visibility[method->index] != YP_HIDDEN) {
        branch = callee(tally, branch, method, NULL, 0);
        branch->calls = (int64_t)((uint64_t)branch->calls + calls);
        if (code && tally->profile.bodies)
            meters = yp_body_meters(yp_tally_body(tally, method, code), false);
    }
    for (size_t i = 0; code && i < code->instruction_count; i++) {
        struct yp_meter ran = {.instructions = (int64_t)executions[i]};

        yp_meter_add(&branch->meter, ran);
        if (meters) yp_meter_add(&meters[i], ran);
    }
}

struct yp_reporter
yp_tally_reporter(const struct yp_profile_query *query)
{
    struct yp_reporter reporter = {
        .context = on_context,
        .enter = on_enter,
        .instruction = query->no_instructions ? NULL : on_instruction,
        .time = on_time,
        .stretch = on_stretch,
        .allocation = on_allocation,
        .counts = on_counts,
    };

    if (query->positions) {
        reporter.instruction = on_instruction_at_position;
        reporter.time = on_time_at_position;
        reporter.stretch = on_stretch_at_position;
    }
    return reporter;
}
