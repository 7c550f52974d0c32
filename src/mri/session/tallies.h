/* Counts what happens at an instruction besides its running, such as a cache miss or an exit from
 * compiled code. These need the stream's GVL, keep errno, and start no GC. */
#ifndef YP_MRI_SESSION_TALLIES_H
#define YP_MRI_SESSION_TALLIES_H

#include "mri/session/stream.h"

/* The nearest frame from `cfp` down that has bytecode, or NULL. */
const rb_control_frame_t *yp_ruby_frame_from(const rb_control_frame_t *cfp);

/* `word` is the position of any word of the instruction. `detail` is 0, or from details.h. */
void yp_tally_add(struct yp_stream *stream, uint32_t frame, uint32_t word, enum yp_tally_kind kind,
                  uint32_t detail, uint64_t amount);

void yp_tally_slowly(struct yp_stream *stream, const rb_control_frame_t *cfp, const VALUE *word,
                     enum yp_tally_kind kind, uint32_t detail);

/* Adds one, in a frame that has bytecode and need not be described yet. */
YP_INLINE void
yp_tally(struct yp_stream *stream, const rb_control_frame_t *cfp, const VALUE *word,
         enum yp_tally_kind kind, uint32_t detail)
{
    const struct rb_iseq_constant_body *body = ISEQ_BODY(cfp->iseq);
    uint32_t frame = body->yarv_prof.first_frame;
    uint64_t site = yp_tally_site(frame, (uint32_t)(word - body->iseq_encoded), kind);
    if (UNLIKELY(!frame ||
                 !yp_tallies_queue(&stream->tallies, (struct yp_tally_entry){site, detail, 1})))
        yp_tally_slowly(stream, cfp, word, kind, detail);
}

#endif
