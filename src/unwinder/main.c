/* yarv-prof-unwinder: turns the stacks that a recorded Ruby has copied into the names of functions.
 *
 * It is a process of its own because libdw allocates, takes locks and trusts the files that it
 * reads, and none of that may harm the program. recorder/native/exchange.h says how the two talk.
 */
#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "unwinder/unwind.h"

enum { LONGEST_UNWIND_SECONDS = 10 };

/* Its maps are empty once it has died or become another program. */
static bool
is_recording(const struct yp_exchange *exchange)
{
    return !exchange->closed && pread(exchange->maps, &(char){0}, 1, 0) == 1;
}

/* The last of the captures that are whole, and have none before them that is not. */
static uint64_t
last_ready(struct yp_exchange *exchange)
{
    uint64_t last = exchange->answered;
    while (yp_capture_numbered(exchange, last + 1)->number == last + 1) last++;
    return last;
}

/* False once there will be no more. */
static bool
await_work(struct yp_exchange *exchange)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec++;
    if (sem_timedwait(&exchange->work, &deadline) != 0) return is_recording(exchange);
    while (sem_trywait(&exchange->work) == 0) continue;
    return !exchange->closed;
}

static void
work(struct yp_exchange *exchange)
{
    struct yp_libraries *libraries = yp_unwind_begin(exchange);
    do {
        uint64_t last = last_ready(exchange);
        alarm(LONGEST_UNWIND_SECONDS);
        yp_libraries_next_batch(libraries);
        for (; exchange->answered < last; exchange->answered++)
            yp_unwind(libraries, yp_capture_numbered(exchange, exchange->answered + 1));
        alarm(0);
    } while (await_work(exchange));
}

/* A damaged library can crash or hang libdw. That costs one capture, and another worker goes on. */
static void
supervise(struct yp_exchange *exchange)
{
    while (is_recording(exchange)) {
        pid_t worker = fork();
        if (worker == 0) {
            work(exchange);
            return;
        }
        int status = 0;
        if (worker < 0 || waitpid(worker, &status, 0) < 0 || WIFEXITED(status)) return;
        if (last_ready(exchange) == exchange->answered) {
            await_work(exchange);
            continue;
        }
        struct yp_capture *capture = yp_capture_numbered(exchange, exchange->answered + 1);
        capture->depth = 1;
        capture->functions[0] = capture->first_new = capture->end_new = 0;
        exchange->answered++;
    }
}

/* Holding the program's pipes, directory or terminal would be noticed. All signals come blocked. */
static void
let_go(const struct yp_exchange *exchange)
{
    DIR *all = opendir("/proc/self/fd");
    for (const struct dirent *entry = NULL; all && (entry = readdir(all));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        if (fd != exchange->maps && fd != exchange->process && fd != dirfd(all)) close(fd);
    }
    if (all) closedir(all);
    (void)!chdir("/");
    setsid();
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});

    sigset_t watchdog;
    sigemptyset(&watchdog);
    sigaddset(&watchdog, SIGALRM);
    sigprocmask(SIG_UNBLOCK, &watchdog, NULL);
    signal(SIGALRM, SIG_DFL);
    signal(SIGCHLD, SIG_DFL);
}

int
main(int count, char **arguments)
{
    int fd = count == 2 ? (int)strtol(arguments[1], NULL, 10) : -1;
    struct yp_exchange *exchange =
        mmap(NULL, sizeof *exchange, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (exchange == MAP_FAILED) {
        fputs(YP_UNWINDER_NAME
              " works, but is only for Ruby to run: see yarv-prof record --native\n",
              stderr);
        return 2;
    }
    if (exchange->version != YP_EXCHANGE_VERSION) return 1;
    let_go(exchange);
    pid_t supervisor = fork();
    if (supervisor == 0) supervise(exchange);
    if (supervisor > 0) exchange->ready = true;
    return supervisor < 0;
}
