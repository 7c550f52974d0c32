#include "mri/jit/compiler.h"

#include "mri/jit/invalidations.h"
#include "mri/session/tallies.h"
#include "recorder/os/clock.h"
#include "recorder/ring/records.h"

/* A process that is killed leaves a size that is right to within this part. */
enum { GROWTH_TO_WRITE = 8 };

void
yp_compiler_write_memory(struct yp_session *session)
{
    if (!session->sampler || !rb_yjit_enabled_p) return;
    struct yp_jit_state state = yp_jit_state();
    struct yp_records *record = yp_record_begin(session->channel, YP_RECORD_JIT_MEMORY);
    yp_record_uint(record, state.code_bytes);
    yp_record_uint(record, state.code_limit);
    yp_record_uint(record, state.other_bytes);
    yp_record_uint(record, state.total_limit);
    yp_record_uint(record, state.full);
    yp_record_end(record);
    session->jit = state;
}

static void
check_memory(struct yp_stream *stream, const rb_control_frame_t *cfp)
{
    struct yp_session *session = stream->session;
    struct yp_jit_state state = yp_jit_state();
    size_t written = session->jit.code_bytes;
    if (state.full && !session->jit.full) yp_tally(stream, cfp, cfp->pc, YP_TALLY_CODE_FULL, 0);
    if (state.full != session->jit.full || state.code_bytes > written + written / GROWTH_TO_WRITE)
        yp_compiler_write_memory(session);
}

void
yp_compiler_watch(bool begins)
{
    static _Thread_local uint64_t began_ns;
    if (!rb_yjit_enabled_p) return;
    const rb_execution_context_t *ec = GET_EC();
    struct yp_stream *stream = ec->yarv_prof.stream;
    uint32_t invalidation = ISEQ_BODY(ec->cfp->iseq)->yarv_prof.invalidated_by;
    if (begins) began_ns = stream && invalidation ? yp_clock_ns() : 0;
    /* YJIT compiles nothing with so little stack. */
    if (begins || !stream || !stream->samples || ruby_stack_check()) return;

    int saved_errno = errno;
    unsigned level = 0;
    RB_VM_LOCK_ENTER_LEV_NB(&level);
    if (began_ns) yp_invalidation_charge(stream, invalidation, yp_clock_ns() - began_ns);
    check_memory(stream, ec->cfp);
    RB_VM_LOCK_LEAVE_LEV(&level);
    errno = saved_errno;
}
