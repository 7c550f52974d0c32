#include "recorder/os/cpu_signals.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "recorder/os/clock.h"

enum {
    /* Linux's clocks for the calling thread that go up by whole ticks. The C library names none. */
    CLOCK_ALL_TICKS = -4,
    CLOCK_USER_TICKS = -3,
    /* Nor do older headers name these. */
    CALL_CLOSE_RANGE = 436,
    CLOSE_IN_OWN_TABLE = 2,

    CHANCE_TICKS = 4,
    SHARES = 8,
    FEWEST_TO_TIDY = 32,
};

static struct {
    _Atomic uint64_t generation; /* of the sampling under way, or 0 */
    atomic_int handlers_running;
    uint64_t interval_ns, tick_ns;
    yp_cpu_handler *handler;
    struct sigaction previous;
    _Atomic int64_t left_ns; /* what brief threads were owed as they ended */

    pthread_mutex_t lock; /* for the list */
    struct yp_cpu_source *sources;
    _Atomic size_t count;
    size_t tidy_at;
} all = {.lock = PTHREAD_MUTEX_INITIALIZER};

static _Thread_local struct own {
    uint64_t generation;
    struct yp_cpu_source *source;
    uint64_t cpu_ns, all_ticks_ns, user_ticks_ns; /* at the timer's last signal */
    int64_t owed_ns;   /* CPU time, less what the signals have stood for */
    uint64_t event_ns; /* what the event's signals have stood for since */
    bool has_event, has_ticked;
} own;

static uint64_t
advance(uint64_t *last, clockid_t clock)
{
    uint64_t before = *last;
    *last = yp_clock_read(clock);
    return *last > before ? *last - before : 0;
}

/* On a busy core a thread tends to get its turns between two ticks, and so to dodge them. Its true
 * clock shows that, and what chance can't explain is shared among the ticks that do come. */
static uint64_t
corrected(uint64_t ns)
{
    int64_t chance_ns = (int64_t)(CHANCE_TICKS * all.tick_ns), left_ns = own.owed_ns - (int64_t)ns;
    if (left_ns > chance_ns) return ns + (uint64_t)(left_ns - chance_ns) / SHARES;
    if (left_ns > -chance_ns) return ns;
    uint64_t less_ns = (uint64_t)(-left_ns - chance_ns) / SHARES;
    return less_ns < ns ? ns - less_ns : 0;
}

/* A brief thread can dodge every tick. The next such thread that meets one speaks for it. */
static uint64_t
inherited(void)
{
    int64_t half_ns = (all.left_ns - (int64_t)(CHANCE_TICKS * all.tick_ns)) / 2;
    bool first = !own.has_ticked && !own.has_event;
    own.has_ticked = true;
    if (!first || half_ns <= 0) return 0;
    all.left_ns -= half_ns;
    return (uint64_t)half_ns;
}

/* Whole ticks, not the time since the last signal: that would favour whatever follows a sleep. */
static uint64_t
weigh_timer(void)
{
    uint64_t user_ns = advance(&own.user_ticks_ns, CLOCK_USER_TICKS);
    uint64_t all_ns = advance(&own.all_ticks_ns, CLOCK_ALL_TICKS);
    uint64_t covered_ns = own.has_event ? user_ns : 0;
    /* C code can block the signal for a while, and then the event's are merged into one. */
    if (covered_ns > own.event_ns + 2 * all.tick_ns) covered_ns = own.event_ns;
    own.owed_ns += (int64_t)advance(&own.cpu_ns, CLOCK_THREAD_CPUTIME_ID) - (int64_t)own.event_ns;
    own.event_ns = 0;
    uint64_t ns = all_ns > covered_ns ? corrected(all_ns - covered_ns) : 0;
    own.owed_ns -= (int64_t)ns;
    return ns + inherited();
}

static uint64_t
weigh_event(void)
{
    own.has_event = true;
    own.event_ns += all.interval_ns;
    return all.interval_ns;
}

static void
pass_on(int number, siginfo_t *info, void *context)
{
    if (all.previous.sa_handler == SIG_DFL || all.previous.sa_handler == SIG_IGN) return;
    if (all.previous.sa_flags & SA_SIGINFO)
        all.previous.sa_sigaction(number, info, context);
    else
        all.previous.sa_handler(number);
}

static void
on_signal(int number, siginfo_t *info, void *context)
{
    bool timer = info->si_code == SI_TIMER && info->si_value.sival_ptr == &all;
    if (!timer && info->si_code != POLL_IN) {
        pass_on(number, info, context);
        return;
    }
    int saved_errno = errno;
    all.handlers_running++;
    if (own.generation && own.generation == all.generation) {
        uint64_t ns = timer ? weigh_timer() : weigh_event();
        if (ns) all.handler(ns, context);
    }
    all.handlers_running--;
    errno = saved_errno;
}

/* A child inherits no timer and no event. */
static void
forget_in_child(void)
{
    all.generation = 0;
    all.handlers_running = 0;
    all.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    all.sources = NULL;
    all.count = 0;
}

void
yp_cpu_signals_start(uint64_t interval_ns, yp_cpu_handler *handler)
{
    static uint64_t generations;
    if (!generations) pthread_atfork(NULL, NULL, forget_in_child);
    struct timespec tick = {0, 0};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    all.tick_ns = yp_timespec_ns(tick);
    all.interval_ns = interval_ns;
    all.handler = handler;
    all.tidy_at = FEWEST_TO_TIDY;
    all.left_ns = 0;

    /* Ruby's own use of the signal needs no SA_RESTART, and a stack that is nearly full needs
     * SA_ONSTACK. The handler stays after a stop, for any signal that is still on its way. */
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    struct sigaction current;
    sigaction(SIGVTALRM, NULL, &current);
    if (current.sa_sigaction != on_signal) all.previous = current;
    sigaction(SIGVTALRM, &action, NULL);
    all.generation = ++generations;
}

static void
release(struct yp_cpu_source *source)
{
    timer_delete(source->timer);
    free(source->extra);
    free(source);
}

void
yp_cpu_signals_stop(void)
{
    all.generation = 0;
    while (all.handlers_running) sched_yield();
    /* The events closed as the tending thread ended. */
    for (struct yp_cpu_source *source = all.sources, *next = NULL; source; source = next) {
        next = source->next;
        release(source);
    }
    all.sources = NULL;
    all.count = 0;
}

struct yp_cpu_source *
yp_cpu_signals_join(void)
{
    if (own.generation == all.generation) return own.source;
    struct yp_cpu_source *source = malloc(sizeof *source);
    if (!source) return NULL;
    *source = (struct yp_cpu_source){.thread = (pid_t)syscall(SYS_gettid), .event = -1};
    struct sigevent delivery = {.sigev_notify = SIGEV_THREAD_ID,
                                .sigev_signo = SIGVTALRM,
                                .sigev_value.sival_ptr = &all,
                                ._sigev_un._tid = source->thread};
    if (pthread_getcpuclockid(pthread_self(), &source->clock) != 0 ||
        timer_create(CLOCK_ALL_TICKS, &delivery, &source->timer) != 0) {
        free(source);
        return NULL;
    }
    own = (struct own){all.generation, source, .cpu_ns = yp_clock_read(CLOCK_THREAD_CPUTIME_ID),
                       .all_ticks_ns = yp_clock_read(CLOCK_ALL_TICKS),
                       .user_ticks_ns = yp_clock_read(CLOCK_USER_TICKS)};
    /* From the very first tick, or threads that end sooner than the interval would go unseen. */
    uint64_t period_ns = all.interval_ns > all.tick_ns ? all.interval_ns : 1;
    struct timespec period = {(time_t)(period_ns / YP_SECOND), (long)(period_ns % YP_SECOND)};
    timer_settime(source->timer, 0, &(struct itimerspec){period, {0, 1}}, NULL);

    pthread_mutex_lock(&all.lock);
    source->next = all.sources;
    all.sources = source;
    all.count++;
    pthread_mutex_unlock(&all.lock);
    return source;
}

void
yp_cpu_signals_end_thread(void)
{
    if (own.generation != all.generation || own.has_event) return;
    all.left_ns += own.owed_ns + (int64_t)advance(&own.cpu_ns, CLOCK_THREAD_CPUTIME_ID);
    own.owed_ns = 0;
}

static int
open_event(pid_t thread)
{
    static _Thread_local bool own_table;
    /* A filter, such as systemd's, can kill the process for so much as asking. */
    errno = EPERM;
    if (prctl(PR_GET_SECCOMP) > 0) return -1;
    if (!own_table && syscall(CALL_CLOSE_RANGE, 0U, ~0U, CLOSE_IN_OWN_TABLE) != 0) return -1;
    own_table = true;

    struct perf_event_attr event = {.size = sizeof event,
                                    .type = PERF_TYPE_SOFTWARE,
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .sample_period = all.interval_ns,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1};
    return (int)syscall(SYS_perf_event_open, &event, thread, -1, -1, 0UL);
}

bool
yp_cpu_source_speed_up(struct yp_cpu_source *source)
{
    source->tried_event = true;
    if (all.interval_ns >= all.tick_ns) return true;
    int fd = source->event = open_event(source->thread);
    if (fd < 0) return errno == ESRCH;
    return fcntl(fd, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, source->thread}) == 0 &&
           fcntl(fd, F_SETSIG, SIGVTALRM) == 0 && fcntl(fd, F_SETFL, O_ASYNC) == 0;
}

void
yp_cpu_signals_tidy(void)
{
    if (all.count < all.tidy_at) return;
    pthread_mutex_lock(&all.lock);
    for (struct yp_cpu_source **link = &all.sources; *link;) {
        struct yp_cpu_source *source = *link;
        if (clock_gettime(source->clock, &(struct timespec){0, 0}) == 0) {
            link = &source->next;
            continue;
        }
        *link = source->next;
        all.count--;
        if (source->event >= 0) close(source->event);
        release(source);
    }
    all.tidy_at = 2 * all.count + FEWEST_TO_TIDY;
    pthread_mutex_unlock(&all.lock);
}
