#include "recorder/file/slow_saver.h"

#include <inttypes.h>

#include "recorder/os/clock.h"
#include "recorder/os/fork_safe.h"
#include "recorder/os/thread.h"

/* Waiting must use up little of what the flight recorder keeps. */
enum {
    LONGEST_SPACING_NS = YP_SECOND,
    SPACING_BY_SIZE_NS = 100 * YP_MILLISECOND,
    SPACINGS_KEPT = 8
};

/* A run of failures gets one line. */
static bool
save(struct yp_writer *writer, uint64_t count, bool last_worked)
{
    char path[PATH_MAX];
    struct yp_error error;
    bool saved = yp_writer_snapshot(writer, &(struct yp_snapshot_request){0}, path, &error);
    if (saved) {
        yp_error_set(&error, "%" PRIu64 " slow %s saved in %s", count,
                     count == 1 ? "request or job" : "requests or jobs", path);
        yp_error_print(&error, "`yarv-prof report --by instance` lists them");
    } else if (last_worked) {
        yp_error_print(&error, "slow requests and jobs are not being saved");
    }
    return saved;
}

static void *
run(void *argument)
{
    struct yp_slow_saver *saver = argument;
    uint64_t due_ns = 0;
    bool worked = true;
    pthread_mutex_lock(&saver->lock);
    for (;;) {
        while (!saver->unsaved && !saver->stopping)
            pthread_cond_wait(&saver->changed, &saver->lock);
        while (!saver->stopping && yp_wait_until(&saver->changed, &saver->lock, due_ns)) {
        }
        uint64_t count = saver->unsaved;
        if (!count) break;
        saver->unsaved = 0;
        pthread_mutex_unlock(&saver->lock);
        worked = save(saver->writer, count, worked);
        due_ns = yp_clock_ns() + saver->spacing_ns;
        pthread_mutex_lock(&saver->lock);
    }
    pthread_mutex_unlock(&saver->lock);
    return NULL;
}

bool
yp_slow_saver_start(struct yp_slow_saver *saver, struct yp_writer *writer,
                    const struct yp_settings *settings, struct yp_error *error)
{
    if (!settings->slow_ns) return true;
    uint64_t spacing_ns =
        settings->keep_ns ? settings->keep_ns / SPACINGS_KEPT : SPACING_BY_SIZE_NS;
    *saver = (struct yp_slow_saver){
        .writer = writer,
        .spacing_ns = spacing_ns < LONGEST_SPACING_NS ? spacing_ns : LONGEST_SPACING_NS,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    yp_condition_init(&saver->changed);
    if (yp_thread_spawn(&saver->thread, run, saver, error)) return true;
    saver->writer = NULL;
    return false;
}

void
yp_slow_saver_ask(struct yp_slow_saver *saver)
{
    pthread_mutex_lock(&saver->lock);
    saver->unsaved++;
    pthread_cond_signal(&saver->changed);
    pthread_mutex_unlock(&saver->lock);
}

void
yp_slow_saver_stop(struct yp_slow_saver *saver)
{
    if (!saver->writer) return;
    pthread_mutex_lock(&saver->lock);
    saver->stopping = true;
    pthread_cond_signal(&saver->changed);
    pthread_mutex_unlock(&saver->lock);
    pthread_join(saver->thread, NULL);
    saver->writer = NULL;
}
