/* The process's life: boot, safe points, fork, exec and exit. */
#include "mri/control/integrations.h"
#include "mri/control/module.h"
#include "mri/control/remote.h"
#include "mri/gc/collector.h"
#include "mri/memory/memory.h"
#include "mri/sampling/sampler.h"
#include "mri/threads/gvl.h"
#include "mri/vm/bytecode.h"
#include "mri/vm/interrupts.h"
#include "mri/vm/names.h"
#include "mri/vm/stack_room.h"
#include "recorder/control/attach_wait.h"
#include "recorder/control/control.h"
#include "recorder/os/clock.h"

/* A recording that a fork, an exec or a daemon has cut short, to go on in a file of its own. */
static struct {
    bool wanted;
    struct yp_settings settings;
    struct yp_target target;
} restart;

static void
plan_restart(void)
{
    if (!yp_session) return;
    restart.wanted = true;
    yp_memory_hold();
    restart.settings = yp_session->settings;
    yp_writer_copy_target(yp_session->writer, &restart.target);
}

/* Also runs when native code forks, where nothing would ever empty the child's ring. */
static void
after_fork(void)
{
    plan_restart();
    yp_recording_after_fork();
    yp_remote_after_fork();
    yp_interrupts_after_fork();
}

void
yp_on_process_end(void)
{
    plan_restart();
    yp_remote_suspend();
    yp_recording_stop();
}

static void
resume(void *unused)
{
    (void)unused;
    struct yp_error error;
    yp_recording_free_inherited();
    if (restart.wanted &&
        !yp_recording_start(&restart.settings, &restart.target, YP_CLAIM_JOIN, &error))
        yp_target_report_unrecorded(&restart.target, &error);
    if (restart.wanted) yp_roster_close(&restart.target.roster);
    restart.wanted = false;
    yp_memory_release();
    yp_remote_resume();
}

void
yp_on_process_resume(void)
{
    int saved_errno = errno;
    /* The one step of a restart's start that can collect. Calibration is done already. */
    if (restart.wanted) yp_collector_finish_pending();
    yp_run_with_stack_room(resume, NULL);
    errno = saved_errno;
}

bool
yp_owns_descriptor(int fd)
{
    return fd >= 0 && (yp_control_owns(fd) || yp_writer_owns(fd));
}

void
yp_on_interrupt(rb_thread_t *th, bool postponed_job)
{
    int saved_errno = errno;
    if (th->ec->yarv_prof.stream && yp_session->sampler) {
        yp_thread_update_waits(th, yp_clock_ns());
        yp_sampler_write(th->ec->yarv_prof.stream);
    }
    if (postponed_job) yp_recording_stop_if_failed();
    if (postponed_job) yp_remote_serve();
    errno = saved_errno;
}

static bool
start_from_environment(const char *setting, struct yp_target *target, struct yp_error *error)
{
    struct yp_settings settings = yp_default_settings;
    bool child = yp_target_inherit(target, setting);
    if (!yp_settings_read_environment(&settings, error) || !yp_settings_check(&settings, error))
        return false;
    if (!*setting && !settings.control) return true;

    if (settings.integrations) yp_integrations_enable();
    bool named = *setting && strcmp(setting, "1") != 0;
    if (!child && !yp_target_init(target, named ? setting : YP_DEFAULT_FILE, error)) return false;
    if (settings.control ? !yp_remote_enable(&settings, target, error)
                         : !yp_recording_start(&settings, target,
                                               child ? YP_CLAIM_JOIN : YP_CLAIM_REPLACE, error))
        return false;
    yp_target_export(target, setting);
    if (settings.control == YP_CONTROL_WAIT) {
        yp_attach_wait_begin();
        yp_remote_wait_for_start();
    } else if (settings.control && yp_attach_wait_inherit(&settings, target)) {
        return yp_recording_start(&settings, target, YP_CLAIM_JOIN, error);
    }
    return true;
}

void
yp_on_boot(void)
{
    static bool booted;
    if (booted) return;
    booted = true;
    yp_bytecode_init();
    yp_names_init();
    yp_module_define();
    pthread_atfork(NULL, NULL, after_fork);

    /* secure_getenv finds nothing in a setuid program. */
    const char *setting = secure_getenv("YARV_PROF");
    const char *control = secure_getenv("YARV_PROF_CONTROL");
    if (!setting) setting = "";
    if (strcmp(setting, "0") == 0 || (!*setting && !(control && *control))) return;
    struct yp_error error;
    struct yp_target target;
    if (start_from_environment(setting, &target, &error)) return;
    if (target.inherited)
        yp_target_report_unrecorded(&target, &error);
    else
        yp_error_print(&error, "not recording");
}
