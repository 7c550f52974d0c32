/* Counts a replay's events into a tally. These run for every call and instruction. */
#include "analysis/tally.h"

static const struct yp_instruction *
instruction_of(const struct yp_frame *frame)
{
    const struct yp_place *place = frame->user;

    return place->pinned ? place->instruction : frame->instruction;
}

static void
on_context(const struct yp_cursor *cursor)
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
        place = yp_arena_alloc(&tally->profile.arena, sizeof *place);
        *place = (struct yp_place){key, branch, instruction, true, hidden};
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
static struct yp_branch *
callee(struct yp_tally *tally, struct yp_branch *parent, const struct yp_method *method,
       const struct yp_instruction *site, int32_t line)
{
    struct yp_key key = {parent, method, tally->query->by_name ? 0 : (uint64_t)line};
    struct yp_key *found = *yp_index_slot(&tally->places, key);

    if (found) return (struct yp_branch *)found;
    return yp_tally_branch(tally, key, &(struct yp_node){.method = method, .site = site});
}

static void
on_enter(const struct yp_cursor *cursor, bool called)
{
    struct yp_tally *tally = cursor->user;
    struct yp_frame *top = cursor->top;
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
    branch->node.calls += called;
    top->user =
        caller->pinned && !top->method->code ? pin(tally, branch, site, false) : &branch->place;
}

/* Figures, and the unsettled running time that goes with them. */
struct account {
    struct yp_figures *figures;
    double *running_ns;
};

static inline struct account
node_account(const struct yp_cursor *cursor)
{
    struct yp_branch *branch = ((struct yp_place *)cursor->top->user)->branch;

    return (struct account){&branch->node.self, &branch->running_ns};
}

/* Has no figures if positions aren't wanted, or the frame is at none. */
static inline struct account
spot_account(const struct yp_cursor *cursor)
{
    struct yp_tally *tally = cursor->user;
    if (!tally->profile.bodies) return (struct account){0};

    const struct yp_branch *branch = ((struct yp_place *)cursor->top->user)->branch;
    const struct yp_instruction *instruction = instruction_of(cursor->top);
    if (!instruction || !branch->ruby) return (struct account){0};

    struct yp_body *body = tally->profile.bodies[branch->ruby->index];
    if (!body || body->code != instruction->code)
        body = yp_tally_body(tally, branch->ruby, instruction->code);

    size_t index = (size_t)(instruction - body->code->instructions);
    struct yp_spot *spot = &body->spots[index];
    bool native = branch->ruby != branch->node.method;
    return (struct account){native ? &spot->native : &spot->self,
                            &yp_body_times(body)[2 * index + native]};
}

static inline void
charge(struct account account, enum yp_time_kind kind, double ns)
{
    if (kind == YP_TIME_RUNNING || kind == YP_TIME_SAMPLE) {
        *account.running_ns += ns;
        if (kind == YP_TIME_SAMPLE) account.figures->samples++;
        return;
    }

    int64_t whole = yp_whole_ns(ns);
    yp_figures_add(account.figures, &(struct yp_figures){
                                        .waiting_ns = kind == YP_TIME_WAITING ? whole : 0,
                                        .gvl_ns = kind == YP_TIME_GVL ? whole : 0,
                                        .gc_ns = kind == YP_TIME_GC ? whole : 0,
                                    });
}

static void
on_time(const struct yp_cursor *cursor, enum yp_time_kind kind, double ns)
{
    struct account spot = spot_account(cursor);

    charge(node_account(cursor), kind, ns);
    if (spot.figures) charge(spot, kind, ns);
}

/* A spot's instructions are its executions, so those of hidden frames go only to the node. */
static void
on_instruction(const struct yp_cursor *cursor)
{
    struct account spot = spot_account(cursor);

    node_account(cursor).figures->instructions++;
    if (spot.figures && !((struct yp_place *)cursor->top->user)->pinned)
        spot.figures->instructions++;
}

static void
on_allocation(const struct yp_cursor *cursor, const struct yp_class *type)
{
    struct yp_tally *tally = cursor->user;
    struct yp_figures object = {.allocations = 1, .bytes = (int64_t)type->slot_size};
    struct yp_allocation like = {.type = type};
    struct account spot = spot_account(cursor);

    yp_figures_add(node_account(cursor).figures, &object);
    if (spot.figures) {
        yp_figures_add(spot.figures, &object);
        like.method = ((struct yp_place *)cursor->top->user)->branch->ruby;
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
    struct yp_node *node = tally->profile.root;
    struct yp_body *body = NULL;

    if (tally->visibility[method->index] != YP_HIDDEN) {
        node = &callee(tally, yp_branch_of(node), method, NULL, 0)->node;
        node->calls = (int64_t)((uint64_t)node->calls + calls);
        if (code && tally->profile.bodies) body = yp_tally_body(tally, method, code);
    }
    for (size_t i = 0; code && i < code->instruction_count; i++) {
        struct yp_figures ran = {.instructions = (int64_t)executions[i]};

        yp_figures_add(&node->self, &ran);
        if (body) yp_figures_add(&body->spots[i].self, &ran);
    }
}

struct yp_reporter
yp_tally_reporter(const struct yp_profile_query *query)
{
    return (struct yp_reporter){
        .context = on_context,
        .enter = on_enter,
        .instruction = query->positions || !query->no_instructions ? on_instruction : NULL,
        .time = on_time,
        .allocation = on_allocation,
        .counts = on_counts,
    };
}
