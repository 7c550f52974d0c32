/* What one replay finds for several views, or several workers for one, must be what a plain replay
 * finds. */
#include "analysis/gc/triggers.h"
#include "analysis/instructions/instructions.h"
#include "analysis/tree/profile.h"
#include "reader_support.h"

#include <stdlib.h>

enum { TURNS = 12, TURN_NS = 1000, FIBERS = 3, PAUSE_NS = 50 };

static struct yp_error error;

/* Three fibers take turns, a segment each. The first two are inside a mark all the while. */
static struct yp_run *
record_turns(void)
{
    struct builder *b = begin_program(YP_MODE_TRACE);

    for (uint64_t fiber = 1; fiber < FIBERS; fiber++) {
        struct bytes mark = {0};

        bytes_uint(&mark, 0);
        bytes_uint(&mark, (uint64_t)(TURNS + 1) * TURN_NS);
        bytes_uint(&mark, 1);
        bytes_string(&mark, "work");
        bytes_uint(&mark, fiber);
        bytes_uint(&mark, 1);
        bytes_add(&b->notes, &(uint8_t){YP_RECORD_MARK}, 1);
        bytes_uint(&b->notes, mark.size);
        bytes_add(&b->notes, mark.data, mark.size);
        free(mark.data);
    }
    for (uint64_t turn = 0; turn < TURNS; turn++) {
        build_flush(b);
        b->index = 0;
        build_numbers(b, YP_TAG_TIME, NUMBERS((turn + 1) * TURN_NS));
        build_numbers(b, YP_TAG_CONTEXT, NUMBERS(1, 1 + turn % FIBERS));
        build_stack(b, NUMBERS(MAIN, 0));
        build_instruction(b, OP_PUT, 3);
        build_instruction(b, OP_SEND, 5);
        build_event(b, YP_TAG_TIMED_ENTER_C, EACH);
        build_ticks(b, 7, 0);
        build_event(b, YP_TAG_ENTER_RUBY, BLOCK);
        build_instruction(b, OP_NOP, 11);
        build_numbers(b, YP_TAG_SPENT, NUMBERS(YP_SPENT_GC, PAUSE_NS));
    }
    build_end(b, (uint64_t)(TURNS + 1) * TURN_NS);
    return open_run();
}

static void
check_mark_costs(const struct yp_mark_costs *costs)
{
    const int64_t own_turns = TURNS / FIBERS;

    ck_assert_uint_eq(costs->info->mark_count, 2);
    for (size_t i = 0; i < costs->info->mark_count; i++) {
        struct yp_figures spent = yp_mark_cost(costs, costs->info->marks[i]);

        ck_assert_int_eq(spent.running_ns, own_turns * (3 + 5 + 7 + 11));
        ck_assert_int_eq(spent.gc_ns, own_turns * PAUSE_NS);
        ck_assert_int_eq(spent.waiting_ns, (own_turns - 1) * (FIBERS - 1) * TURN_NS);
    }
}

static void
switch_fiber(const struct yp_cursor *cursor)
{
    yp_mark_share_switch(cursor->user, cursor);
}

static void
add_time(const struct yp_cursor *cursor, enum yp_time_kind kind, double ns)
{
    yp_mark_share_add(cursor->user, cursor, kind, ns);
}

START_TEST(a_suspension_can_span_any_number_of_shares)
{
    struct yp_run *run = record_turns();
    struct yp_mark_costs *costs = yp_mark_costs_begin(yp_run_info(run), &(struct yp_selection){0});
    const struct yp_reporter reporter = {.context = switch_fiber, .time = add_time};
    void *users[YP_MAX_WORKERS];

    for (size_t i = 0; i < YP_MAX_WORKERS; i++) users[i] = &costs->shares[i];
    ck_assert(yp_replay_parallel(run, NULL, &reporter, users, (size_t)_i, &error));
    yp_mark_costs_end(costs);
    check_mark_costs(costs);
    yp_mark_costs_free(costs);
}
END_TEST

START_TEST(a_profile_finds_what_marks_cost)
{
    const struct yp_profile_query query = {.positions = true, .extras = true};
    struct yp_profile *profile = yp_profile_build(record_turns(), &query, &error);

    check_mark_costs(profile->mark_costs);
    yp_profile_free(profile);
}
END_TEST

static const struct yp_profile_query opcode_queries[] = {
    {.positions = true},
    {.positions = true, .filter.exclude = {(const char *[]){"block"}, 1}},
    {.distributions = true, .no_instructions = true},
};

START_TEST(a_profile_finds_the_table_of_instructions)
{
    const struct yp_profile_query *query = &opcode_queries[_i];
    struct yp_run *run = record_turns();
    struct yp_profile *profile = yp_profile_build(run, query, &error);
    struct yp_instruction_table found, read;

    ck_assert_ptr_nonnull(profile->opcodes);
    ck_assert(yp_opcode_table_of(run, query, profile, &found, NULL, &error));
    ck_assert(yp_opcode_table(run, query, false, &read, NULL, &error));
    ck_assert_uint_eq(found.count, query->filter.exclude.count ? 2 : 3);
    ck_assert_uint_eq(found.count, read.count);
    for (size_t i = 0; i < read.count; i++) {
        ck_assert_str_eq(found.rows[i].name, read.rows[i].name);
        ck_assert_uint_eq(found.rows[i].count, read.rows[i].count);
        ck_assert_double_eq(found.rows[i].total_ns, read.rows[i].total_ns);
        if (query->distributions) ck_assert_double_eq(found.rows[i].max_ns, read.rows[i].max_ns);
    }
    free(found.rows);
    free(read.rows);
    yp_profile_free(profile);
}
END_TEST

/* A depth under a mark takes two replays. */
START_TEST(a_pause_is_blamed_once)
{
    struct yp_run *run = record_turns();
    struct yp_profile_query query = {.selection.mark = "work", .filter.depth = 2};

    query.triggers = yp_triggers_begin(yp_run_info(run), &query.filter);
    yp_profile_free(yp_profile_build(run, &query, &error));

    struct yp_triggers triggers =
        yp_triggers_end(query.triggers, yp_run_info(run), &query.selection, 0);
    ck_assert_int_eq(triggers.gc_ns, (int64_t)2 * TURNS / FIBERS * PAUSE_NS);
    yp_triggers_free(&triggers);
}
END_TEST

enum { SAMPLES = 2000, DEEPEST = 40 };

static struct sample {
    uint64_t numbers[2 * DEEPEST];
    size_t depth;
} samples[SAMPLES];

static void
check_sample(const struct yp_cursor *cursor, enum yp_time_kind kind, double ns)
{
    const struct sample *sample = &samples[(size_t)ns - 1];

    (void)kind;
    ++*(size_t *)cursor->user;
    ck_assert_int_eq(cursor->top - cursor->stack, (ptrdiff_t)sample->depth);
    for (size_t i = 0; i < sample->depth; i++) {
        const struct yp_frame *frame = &cursor->stack[i + 1];

        if (frame->method->line != (sample->numbers[2 * i] == MAIN ? 10 : 20) ||
            (frame->instruction->position == 0) != (sample->numbers[2 * i + 1] == 0))
            ck_abort_msg("frame %zu of sample %.0f is wrong", i, ns);
    }
}

/* Positions take one to three bytes, and now and then an event changes the stack between two. */
START_TEST(a_sample_has_its_own_stack_whatever_it_shares_with_the_last)
{
    static const uint64_t positions[] = {0, 5, 200, 20000};
    struct builder *b = begin_program(YP_MODE_SAMPLE);
    unsigned seed = 1;
    size_t checked = 0;

    for (size_t i = 0; i < SAMPLES; i++) {
        struct sample *sample = &samples[i];
        size_t kept = i ? (size_t)rand_r(&seed) % (sample[-1].depth + 1) : 0;

        if (i % 100 == 0) build_segment(b, SAMPLES);
        if (i) *sample = sample[-1];
        sample->depth = 1 + (size_t)rand_r(&seed) % DEEPEST;
        for (size_t frame = kept; frame < sample->depth; frame++) {
            sample->numbers[2 * frame] = rand_r(&seed) % 2 ? MAIN : WORK;
            sample->numbers[2 * frame + 1] = positions[rand_r(&seed) % 4];
        }
        build_stack(b, sample->numbers, 2 * sample->depth);
        build_numbers(b, YP_TAG_SPENT, NUMBERS(YP_SPENT_SAMPLE, i + 1));
        if (i % 7 == 0) build_event(b, YP_TAG_LEAVE, 0);
    }
    build_end(b, SAMPLES);
    ck_assert(
        yp_replay(open_run(), NULL, &(struct yp_reporter){.time = check_sample}, &checked, &error));
    ck_assert_uint_eq(checked, SAMPLES);
}
END_TEST

int
main(void)
{
    TCase *tests = reader_case("sharing");

    tcase_add_loop_test(tests, a_suspension_can_span_any_number_of_shares, 1, YP_MAX_WORKERS + 1);
    tcase_add_test(tests, a_profile_finds_what_marks_cost);
    tcase_add_loop_test(tests, a_profile_finds_the_table_of_instructions, 0,
                        YP_LENGTH(opcode_queries));
    tcase_add_test(tests, a_pause_is_blamed_once);
    tcase_add_test(tests, a_sample_has_its_own_stack_whatever_it_shares_with_the_last);
    return run_case(tests);
}
