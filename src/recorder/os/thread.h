/* The recorder's own threads, which the program must not notice. */
#ifndef YP_RECORDER_OS_THREAD_H
#define YP_RECORDER_OS_THREAD_H

#include <pthread.h>
#include <stdint.h>

#include "recorder/os/fork_safe.h"

/* Starts a thread that no signal is delivered to. */
bool yp_thread_spawn(pthread_t *thread, void *(*run)(void *), void *argument,
                     struct yp_error *error);

/* Makes a condition that yp_wait_until can wait for. */
void yp_condition_init(pthread_cond_t *condition);
/* Like pthread_cond_timedwait, with a deadline on yp_clock_ns. False once that has passed. */
bool yp_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, uint64_t deadline_ns);

/* A thread that calls a function now and then, with a lock held. Set the first four, and leave the
 * rest zero. */
struct yp_timer {
    /* Returns when it is next due, on yp_clock_ns. */
    uint64_t (*tick)(void *argument, uint64_t due_ns);
    void *argument;
    pthread_mutex_t *lock;
    uint64_t due_ns;

    pthread_t thread;
    pthread_cond_t stop;
    bool running;
};

bool yp_timer_start(struct yp_timer *timer, struct yp_error *error);
/* Does nothing to a timer that isn't running. */
void yp_timer_stop(struct yp_timer *timer);

#endif
