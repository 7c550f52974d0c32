/* Counts what happens at an instruction besides its running, such as a cache miss or an exit from
 * compiled code. These need the stream's GVL, keep errno, and start no GC. */
#ifndef YP_MRI_SESSION_TALLIES_H
#define YP_MRI_SESSION_TALLIES_H

#include "mri/session/stream.h"

/* The nearest frame from `cfp` down that has bytecode, or NULL. */
const rb_control_frame_t *yp_ruby_frame_from(const rb_control_frame_t *cfp);

/* For a frame that is described already. Its id can stand for the code's in the key, if it does in
 * every key of that kind. */
void yp_tally_add(struct yp_stream *stream, struct yp_tally_key key, uint32_t frame,
                  uint64_t amount);

void yp_tally_slowly(struct yp_stream *stream, const rb_control_frame_t *cfp, const VALUE *word,
                     enum yp_tally_kind kind, uint32_t detail);

/* `cfp` has bytecode, and `word` is any word of the instruction. `detail` is 0, or from details.h.
 */
YP_INLINE void
yp_tally(struct yp_stream *stream, const rb_control_frame_t *cfp, const VALUE *word,
         enum yp_tally_kind kind, uint32_t detail)
{
    const struct rb_iseq_constant_body *body = ISEQ_BODY(cfp->iseq);
    struct yp_tally_slot *slot = yp_tallies_slot(
        &stream->tallies,
        yp_tally_key(body->yarv_prof.id, (uint32_t)(word - body->iseq_encoded), kind, detail));
    if (LIKELY(slot->frame))
        slot->count++;
    else
        yp_tally_slowly(stream, cfp, word, kind, detail);
}

#endif
