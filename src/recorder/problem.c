#include "recorder/problem.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

bool
yp_problem_set(struct yp_problem *problem, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem->text, sizeof problem->text, format, arguments);
    va_end(arguments);
    /* A path or a value must not add a line or drive the terminal. */
    for (char *c = problem->text; *c; c++) {
        if ((unsigned char)*c < ' ' || *c == 0x7f) *c = '?';
    }
    return false;
}

void
yp_problem_print(const struct yp_problem *problem, const char *consequence)
{
    dprintf(STDERR_FILENO, "yarv-prof: %s; %s\n", problem->text, consequence);
}
