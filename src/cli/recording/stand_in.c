#include "cli/recording/stand_in.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/base/files.h"
#include "cli/base/message.h"
#include "support/memory.h"

/* As in scripts/lib/stand_ins.sh. */
static bool
any_stand_in(void)
{
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    char *path = state && *state ? yp_sprintf("%s/yarv-prof/rubies", state)
                                 : yp_sprintf("%s/.local/state/yarv-prof/rubies", home ? home : "");
    bool found = access(path, F_OK) == 0;

    free(path);
    return found;
}

/* Runs the script with `out` as its output, and returns whether it succeeded. */
static bool
run_script(char *script, FILE *out)
{
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    int status = 0;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(out), STDOUT_FILENO);
    int error = posix_spawn(&child, script, &actions, NULL, (char *[]){script, NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    return !error && waitpid(child, &status, 0) == child && status == 0;
}

void
yp_use_stand_in(const char *program)
{
    const char *slash = strrchr(program, '/');
    if ((slash && strncmp(slash, "/ruby", strlen("/ruby")) == 0) || !any_stand_in()) return;

    char *script = yp_data_path("scripts/application-env"), *variable = NULL;
    size_t size = 0;
    FILE *variables = tmpfile();

    if (variables && run_script(script, variables) && fseek(variables, 0, SEEK_SET) == 0) {
        while (getdelim(&variable, &size, '\0', variables) > 0) {
            char *value = variable;
            strsep(&value, "=");
            if (value) setenv(variable, value, 1);
        }
    } else {
        yp_warn("%s failed, so the command gets the ruby in PATH", script);
    }
    if (variables) fclose(variables);
    free(variable);
    free(script);
}
