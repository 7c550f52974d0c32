#include "recorder/native/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "recorder/os/fork_safe.h"
#include "recorder/os/paths.h"

enum { MEMORY, MAPS, PROCESS, DESCRIPTORS };

struct launch {
    struct yp_path program;
    int descriptors[DESCRIPTORS];
    char argument[16];
    posix_spawn_file_actions_t actions;
    int error;
    _Alignas(16) char stack[64 << 10];
};

/* The unwinder's first process exits once a second is ready. Its environment is empty, so that
 * nothing is preloaded into it, and libdw asks no server for symbols. */
static int
go_between(void *argument)
{
    struct launch *launch = argument;
    char *const arguments[] = {launch->program.text, launch->argument, NULL};
    pid_t pid = 0;
    launch->error = posix_spawn(&pid, launch->program.text, &launch->actions, NULL, arguments,
                                (char *const[]){NULL});
    if (!launch->error) waitpid(pid, NULL, 0);
    return 0;
}

/* A child that asks for no signal at its end is hidden from wait, but only until it calls exec. So
 * it takes one such to start the real one. */
static bool
spawn(struct launch *launch)
{
    snprintf(launch->argument, sizeof launch->argument, "%d", launch->descriptors[MEMORY]);
    posix_spawn_file_actions_init(&launch->actions);
    for (const int *fd = launch->descriptors; fd < launch->descriptors + DESCRIPTORS; fd++)
        posix_spawn_file_actions_adddup2(&launch->actions, *fd, *fd);

    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pid_t pid =
        clone(go_between, launch->stack + sizeof launch->stack, CLONE_VM | CLONE_VFORK, launch);
    if (pid < 0)
        launch->error = errno;
    else
        waitpid(pid, NULL, __WCLONE);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    posix_spawn_file_actions_destroy(&launch->actions);
    errno = launch->error;
    return !errno;
}

static struct yp_exchange *
share(int fd)
{
    /* SIGXFSZ would kill the program. */
    struct rlimit most = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_FSIZE, &most);
    struct yp_exchange *exchange = NULL;
    errno = EFBIG;
    if (sizeof *exchange > most.rlim_cur || ftruncate(fd, sizeof *exchange) != 0) return NULL;
    exchange = mmap(NULL, sizeof *exchange, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (exchange == MAP_FAILED) return NULL;
    madvise(exchange, sizeof *exchange, MADV_DONTFORK);
    exchange->version = YP_EXCHANGE_VERSION;
    sem_init(&exchange->work, true, 0);
    return exchange;
}

/* The process opens its own maps, since another may have no right to. */
static struct yp_exchange *
prepare(struct launch *launch)
{
    struct yp_path ruby = {""};
    int *fd = launch->descriptors;
    if (readlink("/proc/self/exe", ruby.text, PATH_MAX - sizeof "/" YP_UNWINDER_NAME) < 0 ||
        (fd[MAPS] = open("/proc/self/maps", O_RDONLY | O_CLOEXEC)) < 0 ||
        (fd[PROCESS] = open("/proc/self", O_PATH | O_CLOEXEC)) < 0 ||
        (fd[MEMORY] = memfd_create("yarv-prof", MFD_CLOEXEC)) < 0)
        return NULL;
    launch->program = yp_path_directory(ruby.text);
    stpcpy(strchr(launch->program.text, '\0'), "/" YP_UNWINDER_NAME);
    return share(fd[MEMORY]);
}

static bool
run(struct launch *launch, struct yp_exchange *exchange, struct yp_error *error)
{
    const char *path = launch->program.text;
    exchange->maps = launch->descriptors[MAPS];
    exchange->process = launch->descriptors[PROCESS];
    if (spawn(launch))
        return exchange->ready ||
               yp_error_set(error,
                            "%s did not start: run it to see why, or restart this Ruby if "
                            "it has been installed again",
                            path);
    if (errno == ENOENT)
        return yp_error_set(
            error, "native needs %s: install libdw's headers, and build this Ruby again", path);
    return yp_error_set(error, "cannot run %s: %s", path, yp_strerror(errno));
}

struct yp_exchange *
yp_unwinder_launch(uint64_t vm_loop, struct yp_error *error)
{
    struct launch *launch = calloc(1, sizeof *launch);
    if (!launch) return yp_error_set(error, "out of memory"), NULL;
    for (int i = 0; i < DESCRIPTORS; i++) launch->descriptors[i] = -1;

    struct yp_exchange *exchange = prepare(launch);
    if (exchange)
        exchange->vm_loop = vm_loop;
    else
        yp_error_set(error, "cannot prepare for native frames: %s", yp_strerror(errno));
    if (exchange && !run(launch, exchange, error)) {
        yp_unwinder_dismiss(exchange);
        exchange = NULL;
    }
    for (int i = 0; i < DESCRIPTORS; i++) close(launch->descriptors[i]);
    free(launch);
    return exchange;
}

void
yp_unwinder_dismiss(struct yp_exchange *exchange)
{
    exchange->closed = true;
    sem_post(&exchange->work);
    munmap(exchange, sizeof *exchange);
}
