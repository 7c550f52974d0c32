#include "mri/control/recording.h"

#include "mri/control/calibrate.h"
#include "mri/control/preamble.h"
#include "mri/gc/collector.h"
#include "mri/jit/compiler.h"
#include "mri/memory/memory.h"
#include "mri/probes/probes.h"
#include "mri/sampling/native.h"
#include "mri/sampling/sampler.h"
#include "mri/session/code.h"
#include "mri/session/counts.h"
#include "mri/threads/threads.h"
#include "mri/vm/interrupts.h"
#include "mri/vm/jit_suspension.h"
#include "mri/vm/stack_room.h"
#include "recorder/os/clock.h"
#include "recorder/ring/records.h"

bool yp_recording, yp_misses_watched;

/* Keeps yp_session alive for threads that a barrier doesn't stop. */
static pthread_mutex_t lifetime_lock = PTHREAD_MUTEX_INITIALIZER;
/* Snapshots that are being copied, without that lock. The session must outlast them. */
static _Atomic unsigned snapshots;
static pthread_cond_t snapshot_done = PTHREAD_COND_INITIALIZER;
/* Held from the beginning of a start until that has failed or the stop has ended. */
static _Atomic bool in_use;
static struct yp_session *parents_session;
static char last_path[PATH_MAX];

static void
lock_between_snapshots(void)
{
    pthread_mutex_lock(&lifetime_lock);
    while (snapshots) pthread_cond_wait(&snapshot_done, &lifetime_lock);
}

static void
publish(struct yp_session *session)
{
    lock_between_snapshots();
    yp_session = session;
    pthread_mutex_unlock(&lifetime_lock);
    yp_recording = session != NULL;
    yp_misses_watched = session && session->settings.misses;
}

/* Runs `work` while no other Ractor does. */
static void
with_world_stopped(void (*work)(void *session), struct yp_session *session)
{
    unsigned level = 0;
    RB_VM_LOCK_ENTER_LEV(&level);
    rb_vm_barrier();
    if (!session) session = yp_session;
    if (session) yp_run_with_stack_room(work, session);
    RB_VM_LOCK_LEAVE_LEV(&level);
}

static void
write_jit_suspended(struct yp_session *session)
{
    if (!yp_jit_held || !*yp_jit_name() || session->jit_suspension_written) return;
    session->jit_suspension_written = true;
    yp_preamble_name_jit(session);
    yp_record_end(yp_record_begin(session->channel, YP_RECORD_JIT));
}

static void
begin(void *argument)
{
    struct yp_session *session = argument;
    if (yp_jit_held) yp_jit_suspend();
    write_jit_suspended(session);
    yp_compiler_write_memory(session);
    yp_collector_begin(session);
    yp_memory_begin(session);
    publish(session);
    yp_threads_begin(session);
}

static void
flush(void *argument)
{
    struct yp_session *session = argument;
    write_jit_suspended(session);
    yp_compiler_write_memory(session);
    yp_threads_flush(session);
    yp_native_flush(session);
    yp_collector_flush();
    yp_counts_write(session);
}

/* A census is not the program's time. */
static void
unobserved(void (*work)(struct yp_session *), struct yp_session *session)
{
    struct yp_stream *stream = GET_EC()->yarv_prof.stream;
    if (stream) yp_ring_pause(stream->ring);
    yp_sampler_gc_enter(stream);
    work(session);
    yp_sampler_gc_exit(stream);
}

static void
flush_for_snapshot(void *session)
{
    flush(session);
    unobserved(yp_memory_flush, session);
}

static void
flush_for_exit(void *session)
{
    unobserved(yp_memory_exit, session);
}

static void
end(void *argument)
{
    struct yp_session *session = argument;
    yp_timer_stop(&session->timer);
    flush(session);
    unobserved(yp_memory_end, session);
    yp_threads_end();
    yp_collector_end();
    publish(NULL);
    yp_sampler_stop(session);
    yp_session_free(session, last_path);
    yp_jit_resume();
    in_use = false;
}

static struct yp_session *
prepare(const struct yp_settings *settings, struct yp_target *target, enum yp_claim claim,
        struct yp_error *error)
{
    yp_jit_held = yp_mode_has(settings->mode, YP_SUSPENDS_JIT);
    if (yp_jit_held && yp_other_jit()) {
        yp_error_set(error, "%s mode cannot suspend %s", yp_modes[settings->mode].name,
                     yp_other_jit());
        return NULL;
    }
    const struct yp_costs *costs = yp_calibrate(settings, error);
    if (!costs) return NULL;
    yp_collector_finish_pending();

    struct yp_session *session = yp_session_new(settings, target, claim, error);
    if (!session) return NULL;
    yp_probes_choose(session);
    session->channel->on_failure = yp_interrupt_running_threads;
    session->channel->pace_ns = costs->pace_ns;
    yp_preamble_write(session, costs);
    if (!yp_slow_saver_start(&session->slow_saver, session->writer, settings, error) ||
        !yp_sampler_start(session, error) || !yp_counts_start(session, error)) {
        yp_sampler_stop(session);
        yp_session_free(session, NULL);
        last_path[0] = '\0';
        return NULL;
    }
    return session;
}

bool
yp_recording_start(const struct yp_settings *settings, struct yp_target *target,
                   enum yp_claim claim, struct yp_error *error)
{
    if (yp_session && yp_session->channel->failure) yp_recording_stop();
    if (atomic_exchange(&in_use, true)) return yp_error_set(error, "already recording");
    struct yp_settings effective = yp_settings_in_effect(settings);
    struct yp_session *session = prepare(&effective, target, claim, error);
    if (!session) {
        yp_jit_resume();
        in_use = false;
        return false;
    }
    with_world_stopped(begin, session);
    return true;
}

bool
yp_recording_is_in_use(void)
{
    return in_use;
}

void
yp_recording_stop(void)
{
    if (yp_session) with_world_stopped(end, NULL);
}

void
yp_recording_stop_if_failed(void)
{
    if (yp_session && yp_session->channel->failure && !snapshots) yp_recording_stop();
}

bool
yp_recording_take_path(char path[PATH_MAX])
{
    memcpy(path, last_path, PATH_MAX);
    last_path[0] = '\0';
    return path[0] != '\0';
}

void
yp_recording_flush(void)
{
    if (yp_session) with_world_stopped(flush_for_snapshot, NULL);
}

void
yp_on_program_end(void)
{
    if (yp_births_kept) with_world_stopped(flush_for_exit, NULL);
    yp_memory_exit(NULL);
}

bool
yp_recording_snapshot(const struct yp_snapshot_request *request, char path[PATH_MAX],
                      struct yp_error *error)
{
    pthread_mutex_lock(&lifetime_lock);
    struct yp_session *session = yp_session;
    if (session) snapshots++;
    pthread_mutex_unlock(&lifetime_lock);
    if (!session) return yp_error_set(error, "not recording");

    yp_counts_write(session); /* which needs no thread to have come by */
    bool done = yp_writer_snapshot(session->writer, request, path, error);
    pthread_mutex_lock(&lifetime_lock);
    snapshots--;
    pthread_cond_broadcast(&snapshot_done);
    pthread_mutex_unlock(&lifetime_lock);
    return done;
}

void *
yp_recording_await_snapshots(void *unused)
{
    lock_between_snapshots();
    pthread_mutex_unlock(&lifetime_lock);
    return unused;
}

bool
yp_recording_has_snapshots(void)
{
    return snapshots > 0;
}

bool
yp_recording_status(struct yp_reply *status)
{
    pthread_mutex_lock(&lifetime_lock);
    const struct yp_session *session = yp_session;
    if (session && session->channel->failure) session = NULL; /* it ends at the next safe point */
    if (session)
        snprintf(status->text, sizeof status->text, "recording in %s mode to %s, %.1f s so far",
                 session->settings.no_ticks ? "count" : yp_modes[session->settings.mode].name,
                 yp_writer_path(session->writer),
                 (double)(yp_clock_ns() - session->channel->origin_ns) / YP_SECOND);
    else
        snprintf(status->text, sizeof status->text, "idle");
    pthread_mutex_unlock(&lifetime_lock);
    return session != NULL;
}

/* Any lock may be held by a thread that the child lacks, so this takes none. */
void
yp_recording_after_fork(void)
{
    lifetime_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    snapshot_done = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    snapshots = 0;
    in_use = false;
    if (!yp_session) return;
    parents_session = yp_session;
    rb_execution_context_t *ec = rb_current_execution_context(false);
    if (ec) {
        yp_context_detach(ec);
        rb_ec_ractor_ptr(ec)->yarv_prof = NULL;
    }
    yp_collector_end();
    parents_session->inherited = true;
    publish(NULL);
    yp_writer_abandon(parents_session->writer);
}

void
yp_recording_free_inherited(void)
{
    if (!parents_session) return;
    yp_code_forget_all();
    for (struct yp_stream *stream = parents_session->streams; stream; stream = stream->next)
        yp_ring_free(stream->ring);
    parents_session = NULL;
}
