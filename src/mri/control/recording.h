/* Starts, copies and stops the process's one recording. */
#ifndef YP_MRI_CONTROL_RECORDING_H
#define YP_MRI_CONTROL_RECORDING_H

#include "mri/session/session.h"
#include "recorder/control/control.h"

/* Sets `target`'s path to the name that a dated file was given. */
bool yp_recording_start(const struct yp_settings *settings, struct yp_target *target,
                        enum yp_claim claim, struct yp_error *error);
/* Whether one is starting, running or stopping. */
bool yp_recording_is_in_use(void);
/* Waits for any snapshot that is being copied. */
void yp_recording_stop(void);
/* At a safe point. The writer goes on asking for one until this has worked. */
void yp_recording_stop_if_failed(void);
/* The file of the last recording, once: false if none was started since the last call. */
bool yp_recording_take_path(char path[PATH_MAX]);

/* Publishes what threads and counters still hold, and a census, ahead of a snapshot. */
void yp_recording_flush(void);

/* These four are safe on any thread, and need no GVL. */
bool yp_recording_snapshot(const struct yp_snapshot_request *request, char path[PATH_MAX],
                           struct yp_error *error);
bool yp_recording_has_snapshots(void);
void *yp_recording_await_snapshots(void *unused);
bool yp_recording_status(struct yp_reply *status);

/* In a forked child: the first at once, the second once the VM works again. YJIT stays suspended
 * for the start that follows. */
void yp_recording_after_fork(void);
void yp_recording_free_inherited(void);

#endif
