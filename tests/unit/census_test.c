/* Censuses, whole and damaged. */
#include "reader_support.h"

/* With empty names, ages of 0 and no sample. Then come a depth, and each frame with its position.
 */
#define SURVIVORS(census, objects, ...)                                                            \
    YP_RECORD_SURVIVORS, NUMBERS(census, 0, 0, objects, 40, 0, 0, 0, 0, 0, 0, 0, __VA_ARGS__), NULL
#define CENSUS(number, records) YP_RECORD_CENSUS, NUMBERS(number, records, 500, 7), NULL

static void
add_survivors(const struct yp_cursor *cursor, const struct yp_survivors *survivors)
{
    const struct yp_frame *top = cursor->top;
    char *text = cursor->user;
    sprintf(text + strlen(text), "%d in %s:%d;", (int)survivors->objects,
            top->method ? top->method->name : "", top->instruction ? top->instruction->line : 0);
}

static const char *
census_of(struct yp_run *run)
{
    static char text[256];
    struct yp_error error;
    text[0] = '\0';
    ck_assert(
        yp_replay(run, NULL, &(struct yp_reporter){.survivors = add_survivors}, text, &error));
    return text;
}

START_TEST(only_the_last_whole_census_counts)
{
    struct builder *b = begin_program(YP_MODE_GC);
    build_record(b, SURVIVORS(1, 10, 1, MAIN, 2));
    build_record(b, CENSUS(1, 1));
    build_record(b, SURVIVORS(2, 20, 2, MAIN, 5, WORK, 4));
    build_flush(b);
    build_record(b, SURVIVORS(2, 21, 2, WORK, 0, RESCUE, 3));
    build_record(b, CENSUS(2, 2));
    build_record(b, SURVIVORS(3, 30, 0));
    build_record(b, CENSUS(3, 2));
    build_record(b, SURVIVORS(4, 40, 0));
    build_end(b, 1000);

    struct yp_run *run = open_run();
    ck_assert_str_eq(census_of(run), "20 in work:21;21 in work:23;");
    ck_assert_uint_eq(yp_run_info(run)->census_count, 1);
}

START_TEST(a_stack_that_is_cut_short_is_damage)
{
    struct builder *b = begin_program(YP_MODE_GC);
    build_record(b, SURVIVORS(1, 10, 2, MAIN, 2, WORK));
    build_record(b, CENSUS(1, 1));
    build_end(b, 1000);

    struct yp_run *run = open_run();
    ck_assert_str_eq(census_of(run), "");
    assert_includes(warnings(run), "malformed record");
}

START_TEST(unknown_frames_and_positions_are_harmless)
{
    struct builder *b = begin_program(YP_MODE_GC);
    build_record(b, SURVIVORS(1, 10, 3, RESCUE, 0, BLOCK, 9999, 777, 1));
    build_record(b, CENSUS(1, 1));
    build_end(b, 1000);

    ck_assert_str_eq(census_of(open_run()), "10 in block:31;");
}

int
main(void)
{
    TCase *tests = reader_case("census");
    tcase_add_test(tests, only_the_last_whole_census_counts);
    tcase_add_test(tests, a_stack_that_is_cut_short_is_damage);
    tcase_add_test(tests, unknown_frames_and_positions_are_harmless);
    return run_case(tests);
}
