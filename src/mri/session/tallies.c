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

static void
empty_queue(struct yp_stream *stream)
{
    int saved_errno = errno;
    yp_touch_stack();
    pthread_mutex_lock(&stream->session->streams_lock);
    yp_tallies_count_queue(&stream->tallies);
    pthread_mutex_unlock(&stream->session->streams_lock);
    errno = saved_errno;
}

void
yp_tally_add(struct yp_stream *stream, uint32_t frame, uint32_t word, enum yp_tally_kind kind,
             uint32_t detail, uint64_t amount)
{
    struct yp_tally_entry entry = {yp_tally_site(frame, word, kind), detail, 0};
    for (; amount > 0; amount -= entry.count) {
        entry.count = amount < UINT32_MAX ? (uint32_t)amount : UINT32_MAX;
        while (!yp_tallies_queue(&stream->tallies, entry)) empty_queue(stream);
    }
}

void
yp_tally_slowly(struct yp_stream *stream, const rb_control_frame_t *cfp, const VALUE *word,
                enum yp_tally_kind kind, uint32_t detail)
{
    /* A leaf built-in is a part of its caller. */
    const rb_control_frame_t *shown = yp_ruby_frame_from(cfp);
    if (!shown) return;
    const struct yp_iseq_state *code = &ISEQ_BODY(shown->iseq)->yarv_prof;
    if (code->first_frame || yp_describe_frames(stream, shown, shown + 1))
        yp_tally_add(stream, code->first_frame,
                     yp_position(shown, shown == cfp ? word : shown->pc - 1), kind, detail, 1);
}
