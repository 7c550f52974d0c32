/* Signals that come to a thread as it uses the CPU, and never while it is in a system call, so that
 * none of those fails with EINTR.
 *
 * Each thread has a timer on its CPU clock. That needs no privilege, but fires only at the kernel's
 * tick, often 250 times a second. Where the kernel allows, a busy thread also gets a perf event,
 * which fires at any rate but only in user code. Its timer then speaks only for the kernel's time.
 *
 * The signal is SIGVTALRM. Ruby keeps that for waking its own threads, so no program can trap it
 * and no other profiler uses it. */
#ifndef YP_RECORDER_OS_CPU_SIGNALS_H
#define YP_RECORDER_OS_CPU_SIGNALS_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/* One native thread's signals. */
struct yp_cpu_source {
    struct yp_cpu_source *next;
    pid_t thread;
    clockid_t clock;
    timer_t timer;
    int event; /* a descriptor in the tending thread's own table, or -1 */
    bool tried_event;
    void *extra; /* the handler's own, which is freed with this */
};

/* Runs as the signal's handler. The signal stands for `ns` of the thread's CPU time. */
typedef void yp_cpu_handler(uint64_t ns, const ucontext_t *context);

void yp_cpu_signals_start(uint64_t interval_ns, yp_cpu_handler *handler);
/* Once the tending thread has ended. Returns when no handler is running. */
void yp_cpu_signals_stop(void);

/* Starts the calling thread's signals, if they haven't been. NULL if it can have no timer. */
struct yp_cpu_source *yp_cpu_signals_join(void);
/* As the calling thread ends: leaves the time that no signal stood for to those that come later. */
void yp_cpu_signals_end_thread(void);

/* These two are for one thread of the recorder's own, which tends the others' sources. It loses
 * the process's descriptors, and gets a table of its own, so the program sees no more of them. */

/* Adds the perf event. False if that is needed and refused. The first can take 20 ms. */
bool yp_cpu_source_speed_up(struct yp_cpu_source *source);
/* Frees the sources of threads that have ended. Takes constant time on average. */
void yp_cpu_signals_tidy(void);

#endif
