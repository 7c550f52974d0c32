#include "mri/control/remote.h"

#include <unistd.h>

#include "mri/vm/interrupts.h"
#include "mri/vm/stack_room.h"
#include "recorder/control/attach_wait.h"
#include "recorder/control/control.h"
#include "recorder/os/clock.h"
#include "recorder/os/thread.h"

enum { NUDGE_NS = 20 * YP_MILLISECOND, FLUSH_NUDGES = 15, CHANGE_NUDGES = 500 };

struct request {
    bool (*work)(struct request *);
    struct yp_settings settings;
    char options[256]; /* as the client gave them, each followed by a comma */
    struct yp_target target;
    struct yp_reply *reply;
    struct yp_error *error;
    bool done, succeeded;
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct request *_Atomic waiting;
    bool closing;
} box = {.lock = PTHREAD_MUTEX_INITIALIZER};

static bool enabled;
static struct request defaults;

void
yp_remote_serve(void)
{
    if (!box.waiting || !rb_ractor_main_p() || !yp_has_stack_room()) return;
    struct request *request = atomic_exchange(&box.waiting, NULL);
    if (!request) return;
    bool succeeded = request->work(request);
    pthread_mutex_lock(&box.lock);
    request->succeeded = succeeded;
    request->done = true;
    pthread_cond_broadcast(&box.changed);
    pthread_mutex_unlock(&box.lock);
}

static bool
submit(struct request *request, int nudges)
{
    pthread_mutex_lock(&box.lock);
    box.waiting = request;
    for (int nudge = 0; !request->done; nudge++) {
        if ((nudge >= nudges || box.closing) && atomic_exchange(&box.waiting, NULL)) {
            yp_error_set(request->error,
                         "the process is in native code that holds the GVL, is nearly out of "
                         "stack, or is ending");
            break;
        }
        /* A system call is interrupted only if the thread didn't come by on its own. */
        if (box.waiting) yp_interrupt_main_thread(nudge > 0);
        yp_wait_until(&box.changed, &box.lock, yp_clock_ns() + NUDGE_NS);
    }
    pthread_mutex_unlock(&box.lock);
    return request->succeeded;
}

static bool
start(struct request *request)
{
    if (!yp_recording_start(&request->settings, &request->target, YP_CLAIM_SHARE, request->error))
        return false;
    yp_attach_wait_end(request->options, &request->target);
    return yp_recording_status(request->reply) ||
           yp_error_set(request->error, "%s", request->reply->text);
}

static bool
stop(struct request *request)
{
    yp_recording_stop();
    yp_attach_wait_forget();
    return yp_recording_take_path(request->reply->text) ||
           yp_error_set(request->error, "not recording");
}

static bool
flush(struct request *request)
{
    (void)request;
    yp_recording_flush();
    return true;
}

static bool
add_option(struct request *request, char *option)
{
    size_t used = strlen(request->options);
    snprintf(request->options + used, sizeof request->options - used, "%s,", option);
    return yp_settings_assign(&request->settings, option, request->error);
}

static bool
ask_to_start(struct request *request, const char *path, char **options, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!add_option(request, options[i])) return false;
    }
    /* A trace slows a live server several times over. But samples hold allocations only
     * with `memory`. */
    if (!request->settings.mode_chosen &&
        (request->settings.memory || !request->settings.allocations))
        add_option(request, (char[]){"mode=sample"});
    if (!yp_settings_check(&request->settings, request->error) ||
        !yp_target_init(&request->target, *path ? path : defaults.target.path, request->error))
        return false;
    /* Forked workers share the defaults, and so one run while they record at the same time. */
    yp_target_relate(&request->target, &defaults.target);
    request->work = start;
    return submit(request, CHANGE_NUDGES);
}

static bool
handle(char **words, size_t count, struct yp_reply *reply, struct yp_error *error)
{
    const char *command = words[0], *path = words[1];
    struct request request = defaults;
    request.reply = reply;
    request.error = error;
    if (strcmp(command, "start") == 0) return ask_to_start(&request, path, words + 2, count - 2);
    if (strcmp(command, "stop") == 0) {
        request.work = stop;
        yp_recording_await_snapshots(NULL);
        return submit(&request, CHANGE_NUDGES);
    }
    if (strcmp(command, "snapshot") == 0) {
        /* If no thread comes by, the snapshot lacks only the waits that are still open. */
        request.work = flush;
        if (yp_recording_status(reply)) submit(&request, FLUSH_NUDGES);
        return yp_recording_snapshot(&(struct yp_snapshot_request){.path = *path ? path : NULL},
                                     reply->text, error);
    }
    if (strcmp(command, "status") != 0) return yp_error_set(error, "unknown command");
    yp_recording_status(reply);
    return true;
}

bool
yp_remote_enable(const struct yp_settings *settings, const struct yp_target *target,
                 struct yp_error *error)
{
    yp_remote_suspend();
    defaults.settings = *settings;
    defaults.target = *target;
    yp_condition_init(&box.changed);
    box.closing = false;
    return enabled = yp_control_listen(handle, error);
}

void
yp_remote_wait_for_start(void)
{
    dprintf(STDERR_FILENO, "yarv-prof: waiting for `yarv-prof attach %d start`\n", (int)getpid());
    while (!yp_session) rb_thread_wait_for((struct timeval){.tv_usec = 10000});
}

void
yp_remote_suspend(void)
{
    pthread_mutex_lock(&box.lock);
    box.closing = true;
    pthread_cond_broadcast(&box.changed);
    pthread_mutex_unlock(&box.lock);
    yp_control_close();
}

void
yp_remote_resume(void)
{
    struct yp_error error;
    box.closing = false;
    if (enabled && !yp_control_listen(handle, &error))
        yp_error_print(&error, "attach will not work");
}

void
yp_remote_after_fork(void)
{
    box.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    yp_condition_init(&box.changed);
    box.waiting = NULL;
    yp_control_abandon();
}
