/* A custom reporter: the slowest single call of each Ruby method, which no sum can show.
 * docs/library.md says how to build and run it. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <yarvprof.h>

static double *slowest_ns; /* by method */

static void
begin(void *user, const struct yp_info *info)
{
    (void)user;
    slowest_ns = calloc(info->method_count + 1, sizeof *slowest_ns);
}

static bool
take(void *user, const struct yp_method *method)
{
    (void)user;
    return method->kind == YP_FRAME_METHOD;
}

static void
enter(const struct yp_cursor *cursor, bool called)
{
    if (!called) return; /* it began before the recording did */
    double *start_ns = cursor->top->user = malloc(sizeof *start_ns);
    if (start_ns) *start_ns = cursor->now_ns;
    if (!start_ns || !slowest_ns) yp_replay_fail(cursor, "out of memory");
}

static void
leave(const struct yp_cursor *cursor)
{
    double *start_ns = cursor->top->user;
    uint32_t method = cursor->top->method->index;
    if (start_ns && slowest_ns && cursor->now_ns - *start_ns > slowest_ns[method])
        slowest_ns[method] = cursor->now_ns - *start_ns;
    free(start_ns);
}

static void
end(void *user, const struct yp_info *info)
{
    (void)user;
    for (size_t i = 0; slowest_ns && i < info->method_count; i++) {
        if (slowest_ns[i] == 0) continue;
        printf("%12.3f ms  ", slowest_ns[i] / 1e6);
        for (const char *at = info->methods[i]->name; *at; at++)
            putchar(iscntrl(*at & 255) ? '?' : *at);
        putchar('\n');
    }
    free(slowest_ns);
}

const struct yp_reporter yp_service = {
    .begin = begin, .take = take, .enter = enter, .exit = leave, .end = end};
