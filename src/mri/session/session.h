/* A recording's state. Calibration has a session too, which writes nothing. */
#ifndef YP_MRI_SESSION_SESSION_H
#define YP_MRI_SESSION_SESSION_H

#include "mri/vm/jit_state.h"
#include "recorder/file/slow_saver.h"
#include "recorder/file/writer.h"
#include "recorder/os/thread.h"
#include "recorder/ring/ids.h"

/* The blocks of YarvProf.profile that share a recording. */
struct yp_profile_blocks {
    _Atomic unsigned open;
    uint64_t owner;  /* the fiber whose block started it, or 0 */
    bool concurrent; /* another fiber has had one */
};

struct yp_session {
    uint64_t serial;
    struct yp_settings settings;
    struct yp_writer *writer;
    struct yp_channel *channel;
    yp_frame_probe *enter, *leave;
    bool sampler, counting; /* the mode takes samples; it has only counters */
    bool has_sites;         /* see mri/memory/sites.h */
    bool inherited;         /* by a forked child, which must write nothing of it */

    /* Guards the lists, and what the timer reads through them. */
    pthread_mutex_t streams_lock;
    struct yp_stream *streams;
    struct ccan_list_head counts;
    struct yp_timer timer; /* looks after the sampled threads, or saves counts */
    uint64_t save_due_ns;
    _Atomic bool perf_refused, objects_may_move;
    struct yp_slow_saver slow_saver;
    struct yp_profile_blocks blocks;

    _Atomic uint64_t threads;
    uint64_t clock_cost_ns;
    /* The rest is under the VM lock. */
    struct ccan_list_head adopted;
    const void *const *twins; /* what adopted code points at, if not its instructions */
    uint32_t codes, frames, classes, details; /* the last ids given out */
    struct yp_ids detail_ids;
    struct yp_ids cleared_caches; /* of constants, each with the detail of what cleared it */
    uint32_t compiler_frame, censuses;
    struct yp_jit_state jit; /* as last written */
    bool jit_named, jit_suspension_written;
};

/* Changes only while all other Ractors are stopped, so a thread that runs Ruby can rely on it. */
extern struct yp_session *yp_session;

/* A session that no thread is attached to yet. With no target it writes nothing. */
struct yp_session *yp_session_new(const struct yp_settings *settings, struct yp_target *target,
                                  enum yp_claim claim, struct yp_error *error);
/* Once its threads are detached. `path` is as for yp_writer_finish. */
void yp_session_free(struct yp_session *session, char path[PATH_MAX]);

#endif
