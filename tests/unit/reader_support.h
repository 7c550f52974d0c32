/* What the reader's tests share. Each test runs in an empty directory of its own. */
#ifndef YP_TESTS_READER_SUPPORT_H
#define YP_TESTS_READER_SUPPORT_H

#include <check.h>

#include "builder.h"
#include "reader/yarvprof.h"

#define FILE_NAME "a.dat"

#define assert_includes(text, part)                                                                \
    ck_assert_msg(strstr(text, part), "'%s' is not in '%s'", part, text)

/* The frames of begin_program. */
enum { MAIN = 1, WORK, BLOCK, RESCUE, EACH, FRAME_LIMIT };

/* A file with these, where positions follow from the widths:
 *     main      line 10: put send send leave
 *     work      line 20: put jump nop send leave
 *     block     line 30: nop leave
 *     a rescue  line 22: put leave
 *     each      in C
 * and class 1, String. */
struct builder *begin_program(enum yp_mode mode);

TCase *reader_case(const char *name);
int run_case(TCase *tests);

/* The run stays open until the next is opened or the test ends. */
struct yp_run *try_open(const char *path, struct yp_error *error);
struct yp_run *open_run(void);

/* The callbacks of a replay as words: "+name" enters by a call, "=name" finds it on the stack,
 * "-name" exits, "name:line 5" is time, "@fiber" a context and "#thread" a thread's end. Methods
 * named `hidden` aren't taken. It lasts until the next call. */
const char *transcript(struct yp_run *run, const struct yp_selection *selection,
                       const char *hidden);
const char *warnings(const struct yp_run *run);

#endif
