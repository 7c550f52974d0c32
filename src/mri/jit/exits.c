/* Counts the two ways in which compiled code hands work back to the VM. */
#include "mri/session/details.h"
#include "mri/session/tallies.h"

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

void
yp_on_dynamic_send(rb_execution_context_t *ec, const struct rb_callinfo *call)
{
    struct yp_stream *stream = sampled_stream(ec);
    if (!stream) return;
    const rb_control_frame_t *cfp = ec->cfp;
    VALUE receiver = *(cfp->sp - rb_yjit_sendish_sp_pops(call));
    yp_tally(stream, cfp, cfp->pc - 1, YP_TALLY_DYNAMIC_SEND,
             yp_class_detail(stream, CLASS_OF(receiver)));
}
