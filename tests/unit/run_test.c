/* Opening a run: its files, its tables, and what it says about files that it can't read. */
#include <sys/stat.h>

#include "reader_support.h"

static void
write_file(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "we");
    ck_assert_ptr_nonnull(file);
    fwrite(bytes, 1, size, file);
    ck_assert_int_eq(fclose(file), 0);
}

static void
assert_refused(const char *path, const char *part)
{
    struct yp_error error;
    ck_assert_ptr_null(try_open(path, &error));
    assert_includes(error.message, path);
    assert_includes(error.message, part);
}

START_TEST(each_unreadable_file_has_its_own_message)
{
    assert_refused("missing", "No such file or directory; record one with");
    write_file("empty", "", 0);
    assert_refused("empty", "is empty");
    write_file("foreign", "GIF89a", 6);
    assert_refused("foreign", "not a yarv-prof recording");
    write_file("dump", "insn,timestamp\n", 15);
    assert_refused("dump", "--load");
    write_file("newer", YP_FILE_MAGIC "\x09\0\0\0", 12);
    assert_refused("newer", "version 9, and this yarv-prof reads version 1; install a newer");
    build_cut(build_file("bare", 1, 1));
    assert_refused("bare", "at its very start");
    ck_assert_int_eq(mkdir("folder", 0700), 0);
    assert_refused("folder", "is a directory");
    ck_assert_int_eq(mkfifo("fifo", 0600), 0);
    assert_refused("fifo", "not a regular file");
}

static void
write_process(const char *path, uint32_t pid, uint64_t run, uint64_t origin, uint32_t id)
{
    struct builder *b = build_process(path, YP_MODE_TRACE, pid, run, origin);
    build_ruby_frame(b, id, YP_FRAME_METHOD, "Foo#bar", -3, CODE(OP_PUT, OP_SEND, OP_LEAVE));
    build_record(b, YP_RECORD_CLASS, NUMBERS(id, 40), "String");
    build_record(b, YP_RECORD_MARK, NUMBERS(10, 0, 1), "phase");
    build_end(b, 100);
}

START_TEST(siblings_of_the_same_run_share_an_axis_and_tables)
{
    write_process(FILE_NAME, 50, 7, 1000, 1);
    write_process(FILE_NAME ".9", 9, 7, 1080, 2);
    write_process(FILE_NAME ".51-2", 51, 7, 1020, 3);
    write_process(FILE_NAME ".52", 52, 8, 1000, 1);
    write_process(FILE_NAME ".old", 53, 7, 1000, 1);
    const struct yp_info *info = yp_run_info(open_run());
    ck_assert_uint_eq(info->process_count, 3);
    ck_assert_uint_eq(info->processes[1]->pid, 51);
    ck_assert_double_eq(info->processes[2]->start_ns, 80);
    ck_assert_double_eq(info->overall.end_ns, 180);
    ck_assert_double_eq(info->marks[1]->start_ns, 30);
    ck_assert_double_eq(info->marks[1]->end_ns, 120);
    ck_assert_uint_eq(info->method_count, 1);
    ck_assert_uint_eq(info->code_count, 2);
    ck_assert_uint_eq(info->class_count, 1);
    ck_assert_uint_eq(info->opcode_count, OP_COUNT);
    ck_assert(info->overall.complete);
}

START_TEST(separate_runs_are_laid_end_to_end_and_a_pid_narrows_them)
{
    write_process("a", 1, 7, 5000, 1);
    write_process("a.2", 2, 7, 5010, 1);
    write_process("b", 3, 8, 0, 1);
    const char *paths[] = {"a", "b", "a.2", "./a"};
    struct yp_error error;
    struct yp_run *run = yp_run_open(paths, 4, 0, &error);
    ck_assert_uint_eq(yp_run_info(run)->process_count, 3);
    ck_assert_double_eq(yp_run_info(run)->processes[2]->start_ns, 110);
    yp_run_close(run);

    run = yp_run_open(paths, 1, 2, &error);
    ck_assert_uint_eq(yp_run_info(run)->process_count, 1);
    ck_assert_str_eq(yp_run_info(run)->overall.file, "a.2");
    yp_run_close(run);
    ck_assert_ptr_null(yp_run_open(paths, 1, 3, &error));
    assert_includes(error.message, "no process 3");
}

START_TEST(instructions_are_found_by_position)
{
    write_process(FILE_NAME, 1, 7, 0, 1);
    const struct yp_info *info = yp_run_info(open_run());
    const struct yp_code *code = info->methods[0]->code;
    ck_assert_str_eq(info->methods[0]->owner, "Foo");
    ck_assert_str_eq(info->opcodes[yp_code_at(code, 2)->opcode]->name, "send");
    ck_assert_int_eq(yp_code_at(code, 5)->line, -1);
    ck_assert_uint_eq(yp_code_at(code, 5)->index, info->instruction_count - 1);
    ck_assert_ptr_null(yp_code_at(code, 3));
    ck_assert_ptr_null(yp_code_at(code, 6));
    ck_assert_ptr_null(yp_code_at(code, UINT32_MAX));
}

START_TEST(later_records_replace_earlier_ones)
{
    struct builder *b = build_begin(FILE_NAME, YP_MODE_GC);
    uint64_t fields[sizeof(struct yp_gc) / sizeof(uint64_t)] = {12, 0, 30};
    build_record(b, YP_RECORD_COLLECTION, fields, sizeof fields / sizeof *fields, NULL);
    fields[1] = YP_GC_FINISHED | YP_GC_BY_MALLOC;
    build_record(b, YP_RECORD_COLLECTION, fields, sizeof fields / sizeof *fields, NULL);
    build_record(b, YP_RECORD_THREAD, NUMBERS(1, 1, 1), "renamed");
    build_end(b, 100);
    const struct yp_info *info = yp_run_info(open_run());
    ck_assert_uint_eq(info->overall.gc_count, 1);
    ck_assert_uint_eq(info->collections[0]->gc.flags, fields[1]);
    ck_assert_str_eq(info->collections[0]->reason, "malloc");
    ck_assert_uint_eq(info->thread_count, 1);
    ck_assert_str_eq(info->threads[0]->label, "renamed");
}

static void
add_collection(void *sum, const struct yp_collection *collection)
{
    *(uint64_t *)sum += collection->gc.number * collection->gc.flags;
}

static void
add_pause(void *sum, const struct yp_pause *pause)
{
    *(uint64_t *)sum += (uint64_t)pause->duration_ns;
}

START_TEST(a_light_run_lists_no_collections_but_replays_them)
{
    struct builder *b = build_begin(FILE_NAME, YP_MODE_GC);
    for (uint64_t i = 2; i < 6; i++) {
        uint64_t fields[sizeof(struct yp_gc) / sizeof(uint64_t)] = {i / 2, i};
        build_record(b, YP_RECORD_COLLECTION, fields, sizeof fields / sizeof *fields, NULL);
        build_record(b, YP_RECORD_PAUSE, NUMBERS(i / 2, i, 100, 1), NULL);
        build_flush(b);
    }
    build_end(b, 1000);
    ck_assert_uint_eq(yp_run_info(open_run())->collection_count, 2);
    ck_assert_uint_eq(yp_run_info(open_run())->pause_count, 4);

    const struct yp_reporter reporter = {.collection = add_collection, .pause = add_pause};
    struct yp_error error;
    struct yp_run *run = yp_run_open_light(&(const char *){FILE_NAME}, 1, 0, &error);
    const struct yp_info *info = yp_run_info(run);
    uint64_t sum = 0;
    ck_assert_uint_eq(info->collection_count + info->pause_count, 0);
    ck_assert_uint_eq(info->overall.gc_count, 2);
    ck_assert(yp_replay(run, NULL, &reporter, &sum, &error));
    ck_assert_uint_eq(sum, 1 * 3 + 2 * 5 + 4 * 100);
    yp_run_close(run);
}

START_TEST(what_a_later_version_adds_is_skipped)
{
    struct builder *b = build_begin(FILE_NAME, YP_MODE_TRACE);
    build_record(b, 200, NUMBERS(1, 2, 3), "new");
    build_record(b, YP_RECORD_PAUSE, NUMBERS(1, 2, 3, 1), "a new field");
    build_flush(b);
    bytes_string(&b->notes, "a new kind");
    build_chunk(b, 99, &b->notes, &b->ticks);
    build_end(b, 100);
    struct yp_run *run = open_run();
    ck_assert_str_eq(transcript(run, NULL, NULL), "pause 2");
    ck_assert_str_eq(warnings(run), "");
}

START_TEST(a_file_that_is_still_being_written_is_read_as_it_was_when_opened)
{
    struct builder *b = begin_program(YP_MODE_TRACE);
    build_segment(b, 1000);
    build_stack(b, NUMBERS(MAIN, 0));
    build_instruction(b, OP_PUT, 10);
    build_event(b, OP_SEND, 0);
    build_flush(b);
    struct yp_run *run = open_run();
    build_ticks(b, 20, 0);
    build_end(b, 1030);
    ck_assert_str_eq(transcript(run, NULL, NULL), "@1 =main main:10 10 -main #1");
    ck_assert_double_eq(yp_run_info(run)->overall.end_ns, 1010);
    ck_assert(!yp_run_info(run)->overall.complete);
    assert_includes(warnings(run), "still being written");
}

START_TEST(an_early_stop_and_lost_events_are_reported)
{
    struct builder *b = build_begin(FILE_NAME, YP_MODE_TRACE);
    build_flush(b);
    build_record(b, YP_RECORD_END, NUMBERS(2000000000, YP_END_WRITE_ERROR, 17, 5, 28, 0), NULL);
    build_chunk(b, YP_CHUNK_END, &b->notes, &b->ticks);
    build_cut(b);
    struct yp_run *run = open_run();
    ck_assert_str_eq(warnings(run), "a.dat: recording stopped after 2.000 s, on a write error: No "
                                    "space left on device a.dat: 17 events were lost");
    ck_assert_uint_eq(yp_run_info(run)->overall.lost_events, 17);
    ck_assert(!yp_run_info(run)->overall.complete);
}

int
main(void)
{
    TCase *tests = reader_case("run");
    tcase_add_test(tests, each_unreadable_file_has_its_own_message);
    tcase_add_test(tests, siblings_of_the_same_run_share_an_axis_and_tables);
    tcase_add_test(tests, separate_runs_are_laid_end_to_end_and_a_pid_narrows_them);
    tcase_add_test(tests, instructions_are_found_by_position);
    tcase_add_test(tests, later_records_replace_earlier_ones);
    tcase_add_test(tests, a_light_run_lists_no_collections_but_replays_them);
    tcase_add_test(tests, what_a_later_version_adds_is_skipped);
    tcase_add_test(tests, a_file_that_is_still_being_written_is_read_as_it_was_when_opened);
    tcase_add_test(tests, an_early_stop_and_lost_events_are_reported);
    return run_case(tests);
}
