#include "mri/session/tallies.h"

#include "mri/session/identity.h"
#include "mri/vm/stack_room.h"

const rb_control_frame_t *
yp_ruby_frame_from(const rb_control_frame_t *cfp)
{
    for (const rb_control_frame_t *end = RUBY_VM_END_CONTROL_FRAME(GET_EC()); cfp < end; cfp++) {
        const rb_iseq_t *iseq = yp_frame_iseq(cfp);
        if (iseq && !yp_is_leaf_builtin(iseq)) return cfp;
    }
    return NULL;
}

void
yp_tally_add(struct yp_stream *stream, struct yp_tally_key key, uint32_t frame, uint64_t amount)
{
    int saved_errno = errno;
    yp_touch_stack();
    pthread_mutex_lock(&stream->session->streams_lock);
    yp_tallies_add(&stream->tallies, key, frame, amount);
    pthread_mutex_unlock(&stream->session->streams_lock);
    errno = saved_errno;
}

void
yp_tally_slowly(struct yp_stream *stream, const rb_control_frame_t *cfp, const VALUE *word,
                enum yp_tally_kind kind, uint32_t detail)
{
    /* A leaf built-in is a part of its caller. */
    const rb_control_frame_t *shown = yp_ruby_frame_from(cfp);
    uint32_t frame = shown ? yp_describe_frames(stream, shown, shown + 1) : 0;
    if (!frame) return;

    uint32_t position = yp_position(shown, shown == cfp ? word : shown->pc - 1);
    uint32_t code = ISEQ_BODY(shown->iseq)->yarv_prof.id;
    yp_tally_add(stream, yp_tally_key(code, position, kind, detail), frame, 1);
}
