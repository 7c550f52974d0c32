/* YJIT's tiers and memory, in recordings made by hand. */
#include "analysis/jit/tier_times.h"
#include "reader_support.h"

#include <stdlib.h>
#include <string.h>

enum { LATER_TIER = 100 };

static struct builder *
begin_under(const char *jit)
{
    struct builder *b = begin_program(YP_MODE_SAMPLE);

    build_record(b, YP_RECORD_JIT_NAME, NULL, 0, jit);
    return b;
}

static void
sample(struct builder *b, unsigned tier, uint64_t ns, uint64_t off_cpu_ns)
{
    build_numbers(b, YP_TAG_SPENT, NUMBERS(YP_SPENT_SAMPLE, ns));
    if (tier != YP_TIER_C) build_numbers(b, YP_TAG_TIER, NUMBERS(1, tier));
    build_numbers(b, YP_TAG_SPENT, NUMBERS(YP_SPENT_OFF_CPU, off_cpu_ns));
}

START_TEST(a_method_has_its_own_time_and_that_of_the_c_that_it_calls)
{
    struct builder *b = begin_under("YJIT");
    struct yp_profile_query query = {.selection.clock = YP_CLOCK_CPU};
    struct yp_tier_profile profile;
    struct yp_error error;

    build_segment(b, 5000);
    build_stack(b, NUMBERS(MAIN, 5, WORK, 2));
    sample(b, YP_TIER_COMPILED, 150, 50);
    sample(b, YP_TIER_EXITED, 20, 0);
    sample(b, LATER_TIER, 30, 0);
    build_stack(b, NUMBERS(MAIN, 5, WORK, 2, EACH, 0));
    sample(b, YP_TIER_C, 7, 0);
    build_numbers(b, YP_TAG_SPENT, NUMBERS(YP_SPENT_GC, 3));
    build_end(b, 9000);

    ck_assert(yp_tier_profile_read(open_run(), &query, NULL, &profile, &error));
    ck_assert_uint_eq(profile.method_count, 1);
    ck_assert_str_eq(profile.methods->method->name, "work");
    ck_assert_int_eq(profile.methods->compiled_ns, 100);
    ck_assert_int_eq(profile.methods->interpreted_ns, 50);
    ck_assert_int_eq(profile.methods->c_ns, 7);
    ck_assert_int_eq(profile.methods->gc_ns, 3);
    ck_assert_int_eq(profile.methods->reason, YP_TIER_NO_ENTRY);
    free(profile.methods);
}
END_TEST

START_TEST(a_malformed_record_of_memory_is_left_out)
{
    struct builder *b = begin_under("YJIT");

    build_record(b, YP_RECORD_JIT_MEMORY, NUMBERS(10, 100, 0, 0, 0), NULL);
    build_record(b, YP_RECORD_JIT_MEMORY, NUMBERS(50, 100), NULL);
    build_end(b, 1000);

    const struct yp_info *info = yp_run_info(open_run());
    ck_assert_uint_eq(info->jit_memory->code_bytes, 10);
    ck_assert(!info->overall.complete);
}
END_TEST

START_TEST(another_jit_is_named)
{
    build_end(begin_under("ZJIT"), 1000);
    assert_includes(yp_why_no_tiers(yp_run_info(open_run())), "ran under ZJIT");
}
END_TEST

int
main(void)
{
    TCase *tests = reader_case("tiers");

    tcase_add_test(tests, a_method_has_its_own_time_and_that_of_the_c_that_it_calls);
    tcase_add_test(tests, a_malformed_record_of_memory_is_left_out);
    tcase_add_test(tests, another_jit_is_named);
    return run_case(tests);
}
