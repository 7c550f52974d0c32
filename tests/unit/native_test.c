/* Joining samples to the native stacks that are written after them. */
#include "reader_support.h"

/* The builder writes one string to a record, so the name is given as its length and bytes. */
static struct builder *
begin_with_functions(void)
{
    struct builder *b = begin_program(YP_MODE_SAMPLE);
    build_record(b, YP_RECORD_NATIVE_FUNCTION, NUMBERS(1, 1, 'f'), "a.so");
    build_record(b, YP_RECORD_NATIVE_FUNCTION, NUMBERS(2, 1, 'g'), "a.so");
    build_segment(b, 100);
    return b;
}

static void
add_sample(struct builder *b, uint8_t capture, uint64_t ns)
{
    build_stack(b, NUMBERS(MAIN, 0));
    if (capture) build_numbers(b, YP_TAG_NATIVE, NUMBERS(1, capture));
    build_numbers(b, YP_TAG_SPENT, NUMBERS(YP_SPENT_SAMPLE, ns));
}

START_TEST(frames_stay_from_one_sample_to_the_next)
{
    struct builder *b = begin_with_functions();
    add_sample(b, 1, 5);
    add_sample(b, 2, 6);
    add_sample(b, 0, 7);
    build_flush(b);
    build_record(b, YP_RECORD_NATIVE_STACKS, NUMBERS(1, 2, 1, 2, 1, 1), NULL);
    build_end(b, 1000);

    struct yp_run *run = open_run();
    assert_includes(transcript(run, NULL, NULL),
                    "=main =f =g g:10 sample 5 -g f:10 sample 6 -f main:10 sample 7 -main");
    ck_assert_str_eq(warnings(run), "");
}

START_TEST(damage_costs_no_time)
{
    struct builder *b = begin_with_functions();
    add_sample(b, 1, 5);
    if (_i == 0) build_record(b, YP_RECORD_NATIVE_STACKS, NUMBERS(1, 1, 99), NULL);
    if (_i == 1) build_record(b, YP_RECORD_NATIVE_STACKS, NUMBERS(1, 200, 1), NULL);
    if (_i == 2) build_record(b, YP_RECORD_NATIVE_STACKS, NUMBERS(UINT64_MAX, 1, 1), NULL);
    build_end(b, 1000);

    struct yp_run *run = open_run();
    assert_includes(transcript(run, NULL, NULL), "main:10 sample 5");
    ck_assert_str_ne(warnings(run), "");
}

int
main(void)
{
    TCase *tests = reader_case("native");
    tcase_add_test(tests, frames_stay_from_one_sample_to_the_next);
    tcase_add_loop_test(tests, damage_costs_no_time, 0, 3);
    return run_case(tests);
}
