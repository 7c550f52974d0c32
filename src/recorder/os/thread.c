#include "recorder/os/thread.h"

#include <signal.h>

#include "recorder/os/clock.h"

bool
yp_thread_spawn(pthread_t *thread, void *(*run)(void *), void *argument, struct yp_error *error)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int number = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (number) return yp_error_set(error, "cannot start a thread: %s", yp_strerror(number));
    pthread_setname_np(*thread, "yarv-prof");
    return true;
}

void
yp_condition_init(pthread_cond_t *condition)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

bool
yp_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, uint64_t deadline_ns)
{
    struct timespec deadline = {(time_t)(deadline_ns / YP_SECOND), (long)(deadline_ns % YP_SECOND)};
    return pthread_cond_timedwait(condition, lock, &deadline) == 0;
}

static void *
run(void *argument)
{
    struct yp_timer *timer = argument;
    pthread_mutex_lock(timer->lock);
    while (timer->running) {
        if (!yp_wait_until(&timer->stop, timer->lock, timer->due_ns))
            timer->due_ns = timer->tick(timer->argument, timer->due_ns);
    }
    pthread_mutex_unlock(timer->lock);
    return NULL;
}

bool
yp_timer_start(struct yp_timer *timer, struct yp_error *error)
{
    yp_condition_init(&timer->stop);
    timer->running = true;
    if (yp_thread_spawn(&timer->thread, run, timer, error)) return true;
    return timer->running = false;
}

void
yp_timer_stop(struct yp_timer *timer)
{
    if (!timer->running) return;
    pthread_mutex_lock(timer->lock);
    timer->running = false;
    pthread_cond_signal(&timer->stop);
    pthread_mutex_unlock(timer->lock);
    pthread_join(timer->thread, NULL);
}
