#include "mri/session/session.h"

#include "mri/session/code.h"
#include "mri/session/stream.h"

struct yp_session *yp_session;

struct yp_session *
yp_session_new(const struct yp_settings *settings, struct yp_target *target, enum yp_claim claim,
               struct yp_error *error)
{
    static uint64_t serials;
    struct yp_session *session = malloc(sizeof *session);
    if (!session) {
        yp_error_set(error, "out of memory");
        return NULL;
    }
    *session = (struct yp_session){
        .serial = ++serials,
        .settings = *settings,
        .writer = yp_writer_start(settings, target, claim, error),
        .streams_lock = PTHREAD_MUTEX_INITIALIZER,
        .sampler = yp_mode_has(settings->mode, YP_TAKES_SAMPLES),
        .counting = !yp_mode_has(settings->mode, YP_HAS_CLOCK),
    };
    if (!session->writer) {
        free(session);
        return NULL;
    }
    session->channel = yp_writer_channel(session->writer);
    ccan_list_head_init(&session->adopted);
    ccan_list_head_init(&session->counts);
    if (!yp_ids_init(&session->detail_ids, session->channel, false) ||
        !yp_ids_init(&session->cleared_caches, session->channel, false)) {
        yp_session_free(session, NULL);
        yp_error_set(error, "out of memory");
        return NULL;
    }
    return session;
}

void
yp_session_free(struct yp_session *session, char path[PATH_MAX])
{
    unsigned level = 0;
    yp_slow_saver_stop(&session->slow_saver);
    RB_VM_LOCK_ENTER_LEV_NB(&level);
    yp_code_forget_all();
    RB_VM_LOCK_LEAVE_LEV(&level);
    while (session->streams) yp_stream_close(session->streams);
    yp_writer_finish(session->writer, path);
    yp_ids_free(&session->detail_ids);
    yp_ids_free(&session->cleared_caches);
    free(session);
}
