/* The quick loop must give what the event-by-event one does, which a reporter gets by asking for
 * each instruction. */
#include <stdlib.h>

#include "reader_support.h"

enum { STEPS = 20000, DEPTHS = 24, LINES = 128, STRAIGHT = FRAME_LIMIT, LONG_ROW = 70 };

static const struct program {
    uint32_t id;
    size_t count;
    uint8_t opcodes[5];
} programs[] = {
    {MAIN, 4, {OP_PUT, OP_SEND, OP_SEND, OP_LEAVE}},
    {WORK, 5, {OP_PUT, OP_JUMP, OP_NOP, OP_SEND, OP_LEAVE}},
    {BLOCK, 2, {OP_NOP, OP_LEAVE}},
    {RESCUE, 2, {OP_PUT, OP_LEAVE}},
    {STRAIGHT, LONG_ROW, {OP_NOP}},
};

struct frame {
    const struct program *program; /* NULL for C */
    size_t next;
};

static unsigned seed;
static size_t stretched;

static unsigned
below(unsigned limit)
{
    return (unsigned)rand_r(&seed) % limit;
}

static uint64_t
some_ticks(void)
{
    return below(50) ? below(20) : below(400);
}

static void
write_frame_event(struct builder *b, uint8_t tag, uint8_t timed_tag, uint32_t id)
{
    bool timed = below(4) == 0;
    build_event(b, timed ? timed_tag : tag, id);
    if (timed) build_ticks(b, some_ticks(), 0);
}

/* Any event can follow any other, as long as it fits the stack. */
static struct frame *
write_step(struct builder *b, struct frame *stack, struct frame *top)
{
    const struct program *program = top->program;
    unsigned choice = below(program && program->id == STRAIGHT ? 400 : 16);
    if (choice < 2 && top < stack + DEPTHS - 2) {
        *++top = (struct frame){&programs[below(sizeof programs / sizeof *programs)], 0};
        write_frame_event(b, YP_TAG_ENTER_RUBY, YP_TAG_TIMED_ENTER_RUBY, top->program->id);
    } else if (choice < 4 && top < stack + DEPTHS - 2) {
        *++top = (struct frame){NULL, 0};
        write_frame_event(b, YP_TAG_ENTER_C, YP_TAG_TIMED_ENTER_C, below(20) ? EACH : 0);
    } else if (choice == 4) {
        build_event(b, YP_TAG_ALLOCATION, 1);
    } else if (program && choice > 7 && top->next < program->count) {
        build_instruction(b, program->opcodes[program->id == STRAIGHT ? 0 : top->next],
                          some_ticks());
        top->next++;
    } else if (program && (choice == 5 || top == stack)) {
        build_event(b, YP_TAG_AT, 0);
        top->next = 0;
    } else {
        write_frame_event(b, YP_TAG_LEAVE,
                          program || below(2) ? YP_TAG_TIMED_LEAVE : YP_TAG_TIMED_LEAVE_C, 0);
        top--;
    }
    return top;
}

static void
write_walk(void)
{
    static const uint64_t nops[LONG_ROW] = {OP_NOP};
    struct frame stack[DEPTHS] = {{programs, 0}}, *top = stack;
    struct builder *b = begin_program(YP_MODE_TRACE);
    build_ruby_frame(b, STRAIGHT, YP_FRAME_METHOD, "straight", 40, nops, LONG_ROW);
    for (int tag = 0; tag < YP_TAG_LIMIT; tag++)
        build_cost(b, (uint8_t)tag, tag < YP_OPCODE_LIMIT ? 2500 : 125 * (tag - YP_TAG_AT + 1));
    for (int64_t i = 0; i < (int64_t)YP_ROLES * YP_ROLES; i++)
        build_call_cost(b, i / YP_ROLES, i % YP_ROLES, 250 * i, 1000 - 500 * i);
    build_segment(b, 0);
    build_stack(b, NUMBERS(MAIN, 0));
    for (int i = 0; i < STEPS; i++) {
        if (below(2000) == 0) build_numbers(b, YP_TAG_PACE, NUMBERS(YP_PACE_ONE / 4 * below(8)));
        top = write_step(b, stack, top);
    }
    build_end(b, 1000000);
}

/* Only doubles, to be compared one by one. */
struct findings {
    double frame_ns[DEPTHS][STRAIGHT + 1], edges[DEPTHS][LINES], allocations[LINES];
    double line_ns[LINES], line_counts[LINES];
    double counts[OP_COUNT + 1], sums[OP_COUNT + 1], squares[OP_COUNT + 1];
    double pairs[OP_COUNT][OP_COUNT];
};

static int32_t
line_of(const struct yp_frame *frame)
{
    return frame->instruction ? frame->instruction->line : 0;
}

static bool
take_all_but_work(void *user, const struct yp_method *method)
{
    (void)user;
    return strcmp(method->name, "work") != 0;
}

static void
on_exit_frame(const struct yp_cursor *cursor)
{
    struct findings *findings = cursor->user;
    findings->edges[cursor->top - cursor->stack][line_of(cursor->top - 1)] += cursor->now_ns;
}

static void
on_enter(const struct yp_cursor *cursor, bool called)
{
    if (called) on_exit_frame(cursor);
}

static void
on_time(const struct yp_cursor *cursor, enum yp_time_kind kind, double ns)
{
    struct findings *findings = cursor->user;
    const struct yp_method *method = cursor->top->method;
    (void)kind;
    findings->frame_ns[cursor->top - cursor->stack][method ? method->index + 1 : 0] += ns;
}

static void
on_time_by_line(const struct yp_cursor *cursor, enum yp_time_kind kind, double ns)
{
    ((struct findings *)cursor->user)->line_ns[line_of(cursor->top)] += ns;
    on_time(cursor, kind, ns);
}

static void
on_instruction(const struct yp_cursor *cursor)
{
    ((struct findings *)cursor->user)->line_counts[line_of(cursor->top)]++;
}

static void
on_stretch(const struct yp_cursor *cursor, const struct yp_instruction *first, size_t count,
           const double *ns)
{
    struct findings *findings = cursor->user;
    stretched += count;
    for (size_t i = 0; i < count; i++) {
        findings->line_ns[first[i].line] += ns[i];
        findings->line_counts[first[i].line]++;
        on_time(cursor, YP_TIME_RUNNING, ns[i]);
    }
}

static void
on_allocation(const struct yp_cursor *cursor, const struct yp_class *type)
{
    (void)type;
    ((struct findings *)cursor->user)->allocations[line_of(cursor->top)]++;
}

static void
on_executions(void *user, const struct yp_execution *executions, size_t count)
{
    struct findings *findings = user;
    for (const struct yp_execution *at = executions; at < executions + count; at++) {
        size_t opcode = at->opcode == YP_NO_OPCODE ? OP_COUNT : at->opcode;
        findings->counts[opcode] += at->count;
        findings->sums[opcode] += at->ns * (at->count ? at->count : 1);
        findings->squares[opcode] += at->ns * at->ns * at->count;
    }
}

static void
on_pairs(void *user, const struct yp_execution *executions, size_t count)
{
    struct findings *findings = user;
    for (const struct yp_execution *at = executions; at < executions + count; at++)
        if (at->previous != YP_NO_OPCODE) findings->pairs[at->previous][at->opcode] += at->ns + 999;
}

static void
ignore(const struct yp_cursor *cursor)
{
    (void)cursor;
}

#define FRAMES .enter = on_enter, .exit = on_exit_frame, .allocation = on_allocation
static const struct yp_reporter reporters[] = {
    {FRAMES, .time = on_time},
    {FRAMES, .time = on_time_by_line, .instruction = on_instruction, .stretch = on_stretch},
    {FRAMES, .time = on_time_by_line, .instruction = on_instruction, .stretch = on_stretch,
     .executions = on_executions},
    {.executions = on_executions},
    {.executions = on_pairs, .pairs = true},
};

enum { REPORTERS = sizeof reporters / sizeof *reporters, HIDING = 1, WINDOW = 2, VARIANTS = 16 };

START_TEST(both_loops_agree_on_any_walk)
{
    static struct findings quick, slow;
    int variant = _i / REPORTERS;
    struct yp_reporter reporter = reporters[_i % REPORTERS];
    struct yp_selection selection = {0};
    struct yp_error error;
    if (variant & HIDING) reporter.take = take_all_but_work;
    if (variant & WINDOW) selection = (struct yp_selection){.from_ns = 30001, .to_ns = 150002};
    seed = (unsigned)_i;
    stretched = 0;
    quick = slow = (struct findings){0};

    write_walk();
    struct yp_run *run = open_run();
    ck_assert(yp_replay(run, &selection, &reporter, &quick, &error));
    if (reporter.stretch) ck_assert_uint_gt(stretched, STEPS / 4);
    reporter.stretch = NULL;
    if (!reporter.instruction) reporter.instruction = ignore;
    ck_assert(yp_replay(run, &selection, &reporter, &slow, &error));

    ck_assert_str_eq(warnings(run), "");
    double sum = 0;
    for (size_t i = 0; i < sizeof quick / sizeof(double); i++) {
        ck_assert_double_eq_tol(((double *)&quick)[i], ((double *)&slow)[i], 1e-3);
        sum += ((double *)&slow)[i];
    }
    ck_assert_double_gt(sum, STEPS);
}

int
main(void)
{
    TCase *tests = reader_case("fast path");
    tcase_add_loop_test(tests, both_loops_agree_on_any_walk, 0, REPORTERS * VARIANTS);
    return run_case(tests);
}
