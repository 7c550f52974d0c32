/* Counts the two ways in which compiled code hands work back to the VM. */
#include "mri/session/details.h"
#include "mri/session/identity.h"
#include "mri/session/tallies.h"

enum { EXACT_SENDS = 4096, WIDEST_GAP = 1024 };

static struct yp_stream *
sampled_stream(const rb_execution_context_t *ec)
{
    struct yp_stream *stream = ec->yarv_prof.stream;
    return stream && stream->samples && rb_yjit_enabled_p ? stream : NULL;
}

void
yp_on_jit_exit(rb_execution_context_t *ec)
{
    struct yp_stream *stream = sampled_stream(ec);
    if (stream) yp_tally(stream, ec->cfp, ec->cfp->pc, YP_TALLY_EXIT, 0);
}

/* Code that an exception resumed also returns this way when it is simply done. The frame that has
 * just been popped then shows it. */
void
yp_on_jit_exit_after_resume(rb_execution_context_t *ec, const rb_control_frame_t *resumed)
{
    const struct yp_stream *stream = sampled_stream(ec);
    if (!stream) return;
    const rb_control_frame_t *popped = RUBY_VM_NEXT_CONTROL_FRAME(ec->cfp);
    if (popped < resumed || (uintptr_t)popped->jit_return != stream->session->jit.resumed_return)
        yp_on_jit_exit(ec);
}

/* The gaps are random, so that they keep in step with no loop, but the same in every run. */
static uint64_t
next_gap(uint64_t sends)
{
    uint64_t widest = 1 + sends / EXACT_SENDS;
    return 1 + st_hash(&sends, sizeof sends, 0) % (widest < WIDEST_GAP ? widest : WIDEST_GAP);
}

YP_SLOW_PATH void
tally_send(rb_execution_context_t *ec, const struct rb_callinfo *call)
{
    struct yp_sends *sends = &ec->yarv_prof.stream->sends;
    uint64_t amount = sends->count - sends->tallied;
    sends->tallied = sends->count;
    sends->next = sends->count + next_gap(sends->count);

    struct yp_stream *stream = sampled_stream(ec);
    const rb_control_frame_t *cfp = ec->cfp;
    uint32_t frame = stream ? yp_describe_frames(stream, cfp, cfp + 1) : 0;
    if (!frame) return;
    VALUE receiver = *(cfp->sp - rb_yjit_sendish_sp_pops(call));
    yp_tally_add(stream, frame, yp_position(cfp, cfp->pc - 1), YP_TALLY_DYNAMIC_SEND,
                 yp_class_detail(stream, CLASS_OF(receiver)), amount);
}

/* A program can make one every microsecond, and tallying each would slow it by a tenth. So after
 * the first few thousand, one now and then stands for those since the last. */
void
yp_on_dynamic_send(rb_execution_context_t *ec, const struct rb_callinfo *call)
{
    struct yp_stream *stream = ec->yarv_prof.stream;
    if (stream && ++stream->sends.count >= stream->sends.next) tally_send(ec, call);
}
