/* Files that are cut, damaged or past a limit. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "analysis/instructions/instructions.h"
#include "reader_support.h"

enum { SEGMENTS = 3, PER_SEGMENT = 4 };

static long segment_offsets[SEGMENTS];

/* Returns a descriptor for changing it. */
static int
write_sample(void)
{
    struct builder *b = begin_program(YP_MODE_TRACE);
    for (int i = 0; i < SEGMENTS; i++) {
        build_record(b, YP_RECORD_MARK, NUMBERS(i, 0, 1), "mark");
        build_segment(b, 1000 * i);
        segment_offsets[i] = ftell(b->file);
        build_stack(b, NUMBERS(MAIN, 0));
        build_instruction(b, OP_PUT, 10);
        build_instruction(b, OP_SEND, 300);
        build_flush(b);
        build_event(b, YP_TAG_ENTER_RUBY, BLOCK);
        build_instruction(b, OP_NOP, 1);
        build_instruction(b, OP_LEAVE, 2);
        build_event(b, YP_TAG_LEAVE, 0);
    }
    build_end(b, 3000);
    return open(FILE_NAME, O_RDWR | O_CLOEXEC);
}

/* As `yarv-prof verify` judges it. */
static bool
verify(uint64_t *instructions)
{
    struct yp_error error;
    struct yp_event_counts events = {0};
    struct yp_run *run = try_open(FILE_NAME, &error);
    bool whole =
        run && yp_count_events(run, NULL, &events, &error) && yp_run_info(run)->overall.complete;
    if (instructions) *instructions = events.instructions;
    if (run) transcript(run, NULL, NULL);
    return whole;
}

static void
flip(int fd, off_t offset, uint8_t bits)
{
    uint8_t byte = 0;
    ck_assert_int_eq(pread(fd, &byte, 1, offset), 1);
    byte ^= bits;
    ck_assert_int_eq(pwrite(fd, &byte, 1, offset), 1);
}

START_TEST(no_cut_passes_and_none_loses_a_whole_chunk)
{
    int fd = write_sample();
    ck_assert(verify(NULL));
    for (off_t size = lseek(fd, 0, SEEK_END) - 1; size >= 0; size--) {
        uint64_t instructions;
        ck_assert_int_eq(ftruncate(fd, size), 0);
        ck_assert_msg(!verify(&instructions), "cut at %ld", (long)size);
        for (int i = 0; i < SEGMENTS; i++) {
            if (size >= segment_offsets[i]) ck_assert_uint_ge(instructions, i * PER_SEGMENT);
        }
    }
    close(fd);
}

START_TEST(no_damaged_bit_passes_or_costs_more_than_a_segment)
{
    int fd = write_sample();
    for (off_t offset = lseek(fd, 0, SEEK_END) - 1; offset >= 0; offset--) {
        for (int bit = 0; bit < 8; bit++) {
            uint64_t instructions;
            flip(fd, offset, 1 << bit);
            ck_assert_msg(!verify(&instructions), "bit %d of byte %ld", bit, (long)offset);
            if (offset >= segment_offsets[0])
                ck_assert_uint_ge(instructions, (SEGMENTS - 1) * PER_SEGMENT);
            flip(fd, offset, 1 << bit);
        }
    }
    ck_assert(verify(NULL));
    ck_assert_int_eq(write(fd, "", 1), 1);
    ck_assert(!verify(NULL));
    close(fd);
}

static const char *
complaints(struct builder *b)
{
    build_end(b, 100);
    struct yp_run *run = open_run();
    transcript(run, NULL, NULL);
    ck_assert(!yp_run_info(run)->overall.complete);
    return warnings(run);
}

static struct builder *
begin_events(void)
{
    struct builder *b = begin_program(YP_MODE_TRACE);
    build_segment(b, 0);
    build_stack(b, NUMBERS(MAIN, 0));
    return b;
}

START_TEST(events_that_make_no_sense_do_not_pass)
{
    struct builder *b = begin_events();
    build_event(b, YP_TAG_LIMIT, 0);
    assert_includes(complaints(b), "malformed event");
    build_instruction(b = begin_events(), OP_COUNT, 1);
    assert_includes(complaints(b), "malformed event");
    build_numbers(b = begin_events(), YP_TAG_CONTEXT, NUMBERS(77, 2));
    assert_includes(complaints(b), "malformed event");
    build_event(b = begin_events(), YP_TAG_ENTER_RUBY, FRAME_LIMIT);
    assert_includes(complaints(b), "don't fit their frames");
    build_ticks(b = begin_events(), 1, 0);
    assert_includes(complaints(b), "don't pair up");
    build_event(b = begin_events(), OP_PUT, 0);
    assert_includes(complaints(b), "don't pair up");
}

START_TEST(tallies_add_up_and_must_refer_to_what_is_there)
{
    struct builder *b = begin_program(YP_MODE_COUNT);
    build_record(b, YP_RECORD_DETAIL, NUMBERS(1), "Foo");
    build_record(b, YP_RECORD_TALLIES, NUMBERS(MAIN, 0, 0, 1, 5, MAIN, 0, 99, 1, 1), NULL);
    build_record(b, YP_RECORD_TALLIES, NUMBERS(MAIN, UINT32_MAX, 0, 1, 2), NULL);
    build_end(b, 100);
    const struct yp_info *info = yp_run_info(open_run());
    ck_assert(info->overall.complete);
    ck_assert_uint_eq(info->tally_count, 1);
    ck_assert_uint_eq(info->tallies[0]->count, 7);
    ck_assert_str_eq(info->tallies[0]->detail, "Foo");

    build_record(b = begin_events(), YP_RECORD_TALLIES, NUMBERS(MAIN, 0, 0, 1, 5), NULL);
    assert_includes(complaints(b), "malformed record");
    build_record(b = begin_events(), YP_RECORD_TALLIES, NUMBERS(FRAME_LIMIT, 0, 0, 0, 5), NULL);
    assert_includes(complaints(b), "malformed record");
    build_record(b = begin_events(), YP_RECORD_TALLIES, NUMBERS(MAIN, 0, 0), NULL);
    assert_includes(complaints(b), "malformed record");
}

START_TEST(an_instruction_out_of_place_still_counts)
{
    struct builder *b = begin_events();
    build_instruction(b, OP_NOP, 1);
    assert_includes(complaints(b), "don't fit their frames");
    uint64_t instructions;
    ck_assert(!verify(&instructions));
    ck_assert_uint_eq(instructions, 1);
}

static void
add_zeros(struct bytes *bytes, size_t size)
{
    void *zeros = calloc(1, size);
    bytes_add(bytes, zeros, size);
    free(zeros);
}

START_TEST(each_limit_is_enforced)
{
    static char name[YP_MAX_STRING + 2];
    struct builder *b = begin_program(YP_MODE_TRACE);
    build_c_frame(b, FRAME_LIMIT, memset(name, 'x', YP_MAX_STRING + 1));
    assert_includes(complaints(b), "malformed record");

    add_zeros(&(b = begin_events())->events, YP_MAX_PART);
    assert_includes(complaints(b), "is over the size limit");

    build_event(b = begin_events(), YP_TAG_LIMIT, 0);
    for (int i = 0; i < 5; i++, build_flush(b)) add_zeros(&b->events, YP_MAX_SEGMENT / 5 + 1);
    assert_includes(complaints(b), "its segment over the size limit");

    b = begin_events();
    for (int i = 0; i < YP_MAX_DEPTH; i++) build_event(b, YP_TAG_ENTER_C, 0);
    assert_includes(complaints(b), "malformed event");
}

START_TEST(a_small_file_cannot_ask_for_huge_tables)
{
    struct builder *b = begin_program(YP_MODE_TRACE);
    build_c_frame(b, YP_MAX_ID, "last");
    build_end(b, 1);
    struct yp_error error;
    ck_assert_ptr_null(try_open(FILE_NAME, &error));
    assert_includes(error.message, "the limit for its size");
}

int
main(void)
{
    TCase *tests = reader_case("damage");
    tcase_add_test(tests, no_cut_passes_and_none_loses_a_whole_chunk);
    tcase_add_test(tests, no_damaged_bit_passes_or_costs_more_than_a_segment);
    tcase_add_test(tests, events_that_make_no_sense_do_not_pass);
    tcase_add_test(tests, tallies_add_up_and_must_refer_to_what_is_there);
    tcase_add_test(tests, an_instruction_out_of_place_still_counts);
    tcase_add_test(tests, each_limit_is_enforced);
    tcase_add_test(tests, a_small_file_cannot_ask_for_huge_tables);
    return run_case(tests);
}
