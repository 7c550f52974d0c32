#include "reader_support.h"

#include <ftw.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

static char folder[sizeof P_tmpdir "/yarv-prof-XXXXXX"];
static struct yp_run *current;
static char text[1 << 16];

static void
set_up(void)
{
    snprintf(folder, sizeof folder, P_tmpdir "/yarv-prof-XXXXXX");
    ck_assert_ptr_nonnull(mkdtemp(folder));
    ck_assert_int_eq(chdir(folder), 0);
}

static int
remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

static void
tear_down(void)
{
    yp_run_close(current);
    current = NULL;
    ck_assert_int_eq(nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS), 0);
}

TCase *
reader_case(const char *name)
{
    TCase *tests = tcase_create(name);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_set_timeout(tests, 120);
    return tests;
}

int
run_case(TCase *tests)
{
    Suite *suite = suite_create("reader");
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

struct builder *
begin_program(enum yp_mode mode)
{
    struct builder *b = build_begin(FILE_NAME, mode);
    build_ruby_frame(b, MAIN, YP_FRAME_BODY, "main", 10, CODE(OP_PUT, OP_SEND, OP_SEND, OP_LEAVE));
    build_ruby_frame(b, WORK, YP_FRAME_METHOD, "work", 20,
                     CODE(OP_PUT, OP_JUMP, OP_NOP, OP_SEND, OP_LEAVE));
    build_ruby_frame(b, BLOCK, YP_FRAME_BLOCK, "block", 30, CODE(OP_NOP, OP_LEAVE));
    build_ruby_frame(b, RESCUE, YP_FRAME_CLAUSE, "rescue in work", 22, CODE(OP_PUT, OP_LEAVE));
    build_c_frame(b, EACH, "each");
    build_record(b, YP_RECORD_CLASS, NUMBERS(1, 40), "String");
    return b;
}

struct yp_run *
try_open(const char *path, struct yp_error *error)
{
    yp_run_close(current);
    return current = yp_run_open(&path, 1, 0, error);
}

struct yp_run *
open_run(void)
{
    struct yp_error error;
    struct yp_run *run = try_open(FILE_NAME, &error);
    ck_assert_msg(run, "%s", error.message);
    return run;
}

__attribute__((format(printf, 1, 2))) static void
say(const char *format, ...)
{
    size_t used = strlen(text);
    if (used && used < sizeof text - 1) text[used++] = ' ';
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, sizeof text - used, format, arguments);
    va_end(arguments);
}

static bool
take(void *hidden, const struct yp_method *method)
{
    return !hidden || strcmp(method->name, hidden) != 0;
}

static void
on_context(const struct yp_cursor *cursor)
{
    say("@%" PRIu64, cursor->fiber);
}

static void
on_enter(const struct yp_cursor *cursor, bool called)
{
    say("%c%s", called ? '+' : '=', cursor->top->method->name);
}

static void
on_leave(const struct yp_cursor *cursor)
{
    say("-%s", cursor->top->method->name);
}

static void
say_place(const struct yp_frame *top)
{
    say("%s:%d", top->method ? top->method->name : "root",
        top->instruction ? top->instruction->line : 0);
}

static void
on_instruction(const struct yp_cursor *cursor)
{
    (void)cursor; /* only so that time comes instruction by instruction */
}

static void
on_time(const struct yp_cursor *cursor, enum yp_time_kind kind, double ns)
{
    static const char *const kinds[] = {"", "sample ", "waiting ", "gvl ", "gc "};
    say_place(cursor->top);
    say("%s%g", kinds[kind], ns);
}

static void
on_allocation(const struct yp_cursor *cursor, const struct yp_class *type)
{
    say_place(cursor->top);
    say("%s", type->name);
}

static void
on_thread_end(const struct yp_cursor *cursor)
{
    say("#%" PRIu64, cursor->thread->id);
}

static void
on_counts(void *user, const struct yp_method *method, uint64_t calls, const struct yp_code *code,
          const uint64_t *executions)
{
    (void)user;
    say("%s*%" PRIu64, method->name, calls);
    for (uint32_t i = 0; code && i < code->instruction_count; i++) say("%" PRIu64, executions[i]);
}

static void
on_pause(void *user, const struct yp_pause *pause)
{
    (void)user;
    say("pause %g", pause->start_ns);
}

const char *
transcript(struct yp_run *run, const struct yp_selection *selection, const char *hidden)
{
    static const struct yp_reporter reporter = {
        .take = take,
        .context = on_context,
        .enter = on_enter,
        .exit = on_leave,
        .instruction = on_instruction,
        .time = on_time,
        .allocation = on_allocation,
        .thread_end = on_thread_end,
        .counts = on_counts,
        .pause = on_pause,
    };
    struct yp_error error;
    text[0] = '\0';
    if (!yp_replay(run, selection, &reporter, (void *)hidden, &error))
        say("failed: %s", error.message);
    return text;
}

const char *
warnings(const struct yp_run *run)
{
    const struct yp_info *info = yp_run_info(run);
    text[0] = '\0';
    for (size_t i = 0; i < info->warning_count; i++) say("%s", info->warnings[i]->message);
    return text;
}
