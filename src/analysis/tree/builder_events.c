/* Counts a replay's times and instructions into a builder. These run for every one of them. */
#include "analysis/tree/placing.h"

#include "analysis/gc/triggers.h"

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
    struct yp_branch *branch = yp_top_branch(cursor);
    size_t index = ((uintptr_t)instruction - (uintptr_t)branch->first) / sizeof *instruction;

    return index < branch->meter_count ? &branch->meters[index]
                                       : find_meter(cursor->user, branch, instruction);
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
        yp_top_branch(cursor)->meter.running_ns += ns;
    if (kind != YP_TIME_RUNNING) add_other_time(cursor, kind, ns);
}

/* A `calls` recording knows the instruction of a call, but not those that ran between two. */
static inline const struct yp_instruction *
running_at(const struct yp_cursor *cursor)
{
    const struct yp_place *place = cursor->top->user;
    const struct yp_method *method = cursor->top->method;

    if (!yp_times_calls_alone(cursor->process->mode) || place->pinned || !method || !method->code)
        return yp_instruction_of(cursor->top);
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
    yp_top_branch(cursor)->meter.instructions++;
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
    add_stretch(yp_top_branch(cursor), NULL, count, ns);
}

__attribute__((noinline)) static double
add_pinned_stretch(const struct yp_cursor *cursor, size_t count, const double *ns)
{
    struct yp_meter *meter = meter_at(cursor, yp_instruction_of(cursor->top));
    double sum_ns = add_stretch(yp_top_branch(cursor), NULL, count, ns);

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
on_time_with_tiers(const struct yp_cursor *cursor, enum yp_time_kind kind, double ns)
{
    yp_tier_sums_add(((struct yp_builder *)cursor->user)->profile.tiers, cursor, kind, ns);
    on_time_at_position(cursor, kind, ns);
}

static void
on_context_with_costs(const struct yp_cursor *cursor)
{
    yp_mark_share_switch(((struct yp_builder *)cursor->user)->marks, cursor);
    yp_place_fiber(cursor);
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
        branch = yp_place_method(builder, method);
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

static void
on_instruction_in_marks(const struct yp_cursor *cursor)
{
    yp_follow_marks(cursor, cursor->top);
    on_instruction(cursor);
}

static void
on_time_in_marks(const struct yp_cursor *cursor, enum yp_time_kind kind, double ns)
{
    yp_follow_marks(cursor, cursor->top);
    on_time(cursor, kind, ns);
}

static void
on_allocation_in_marks(const struct yp_cursor *cursor, const struct yp_class *type)
{
    yp_follow_marks(cursor, cursor->top);
    yp_count_allocation(cursor, type);
}

static void
on_malloc_in_marks(const struct yp_cursor *cursor, uint64_t bytes)
{
    yp_follow_marks(cursor, cursor->top);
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
        .context = yp_place_fiber,
        .enter = yp_place_top,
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
        reporter.context = yp_place_fiber_in_marks;
        reporter.enter = yp_place_top_in_marks;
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
    if (plan->sum_tiers) reporter.time = on_time_with_tiers;
    if (plan->mark_costs) {
        reporter.context = on_context_with_costs;
        reporter.allocation = on_allocation_with_costs;
    }
    return reporter;
}
