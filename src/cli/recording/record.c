#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/reading/request.h"
#include "cli/recording/stand_in.h"
#include "output/text/units.h"
#include "recorder/os/paths.h"
#include "recorder/run/mailbox.h"
#include "recorder/run/run_files.h"
#include "recorder/run/target.h"

/* As shells report them. */
enum { CANNOT_RUN = 126, NOT_FOUND = 127, SIGNALLED = 128 };

enum { MAIL_PAUSE_NS = 100 * 1000 * 1000 };

static volatile sig_atomic_t child;

static void
forward(int signal, siginfo_t *info, void *context)
{
    (void)context;
    /* The terminal has already sent its signals to the whole group. */
    if (info->si_code != SI_KERNEL) kill(child, signal);
}

/* Counts the processes that cannot open the run's first file. */
static void
read_mail(struct yp_target *target)
{
    yp_roster_open(&target->roster, target->path, target->run);
    yp_roster_read_mail(&target->roster);
}

static int
await_child(struct yp_target *target, const char *name)
{
    sigset_t ended;
    sigemptyset(&ended);
    sigaddset(&ended, SIGCHLD);
    sigprocmask(SIG_BLOCK, &ended, NULL);
    int status = 0;
    for (pid_t found = 0; (found = waitpid(child, &status, WNOHANG)) != child;) {
        if (found < 0) yp_fail("lost %s: %s", name, strerror(errno));
        sigtimedwait(&ended, NULL, &(struct timespec){.tv_nsec = MAIL_PAUSE_NS});
        read_mail(target);
    }
    return WIFSIGNALED(status) ? SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
}

static int
run(char **command, struct yp_target *target)
{
    static const int forwarded[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    child = fork();
    if (child < 0) yp_fail("cannot start %s: %s", command[0], strerror(errno));
    if (child == 0) {
        sigprocmask(SIG_SETMASK, &before, NULL);
        execvp(command[0], command);
        int error = errno;
        yp_warn("cannot run %s: %s", command[0], strerror(error));
        _exit(error == ENOENT ? NOT_FOUND : CANNOT_RUN);
    }
    struct sigaction action = {.sa_sigaction = forward, .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t i = 0; i < sizeof forwarded / sizeof *forwarded; i++)
        sigaction(forwarded[i], &action, NULL);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return await_child(target, command[0]);
}

/* The run begins here and not in the first Ruby, so that it holds all that a script starts. */
static void
begin_run(const struct yp_request *request, struct yp_target *target)
{
    const char *output = request->output ? request->output : YP_DEFAULT_FILE;
    struct yp_error error;
    if (!yp_target_init(target, output, &error)) yp_fail("%s", error.message);

    if (access(yp_path_directory(target->path).text, W_OK | X_OK) != 0)
        yp_fail("cannot create %s: %s", target->path, strerror(errno));
    /* With control, each `attach start` claims the path for a run of its own. */
    bool ready = request->settings.control
                     ? yp_run_files_check(target->path, &error) != YP_PATH_REFUSED
                     : yp_target_reserve(target, &error);
    if (!ready) yp_fail("%s", error.message);
    setenv("YARV_PROF", target->path, 1);
    yp_target_export(target, target->path);
    yp_mailbox_open(&target->roster.mailbox, target->run);
}

static void
end_run(struct yp_target *target)
{
    /* A Ruby that ran as another user may have had no right to move the last run. */
    yp_run_files_promote(target->path, target->run, target->predecessor);
    read_mail(target);
    yp_roster_close(&target->roster);
}

static int
record(struct yp_request *request, int count, char **command)
{
    if (count == 0) yp_fail_usage("give the command to record, such as: -- ruby app.rb");
    for (size_t i = 0; i < YP_SETTING_COUNT; i++) {
        const char *value = request->given[i];
        if (value) setenv(yp_setting_table[i].variable, value, 1);
    }
    struct yp_error error;
    if (!yp_settings_read_environment(&request->settings, &error) ||
        !yp_settings_check(&request->settings, &error))
        yp_fail_usage("%s", error.message);

    yp_use_stand_in(command[0]);

    struct yp_target target;
    begin_run(request, &target);
    int status = run(command, &target);
    end_run(&target);
    uint64_t id = yp_run_files_at(target.path).run;
    uint64_t size = yp_target_is_related(&target, id) ? yp_run_files_size(target.path, id) : 0;
    if (size)
        yp_note("wrote %s (%s)", target.path, yp_human_bytes((double)size).text);
    else if (!request->settings.control && status != NOT_FOUND && status != CANNOT_RUN)
        yp_warn("no patched Ruby ran, so nothing was recorded: run `yarv-prof build-ruby` in the "
                "application's directory, or put a patched Ruby first in PATH");
    return status;
}

const struct yp_command yp_record_command = {
    .name = "record",
    .summary = "run a command, and record every patched Ruby in it",
    .usage = "[OPTIONS] [--] COMMAND...",
    .description =
        "The exit status is the command's. Once a Ruby records, the last run's files are\n"
        "moved to FILE.old. In an application for which build-ruby has made a Ruby, the\n"
        "command finds that one first in PATH, with the application's gems.\n",
    .examples = "yarv-prof record -- ruby app.rb\n"
                "yarv-prof record --mode calls --allocations -o test.dat -- bundle exec rake test\n"
                "yarv-prof record --mode sample --keep-last 30s -- bin/rails server\n",
    .groups = YP_OPTIONS_RECORDER,
    .stops_at_operand = true,
    .run = record,
};
