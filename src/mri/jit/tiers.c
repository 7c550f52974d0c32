#include "mri/jit/tiers.h"

#include "mri/vm/bytecode.h"
#include "mri/vm/jit_map.h"
#include "mri/vm/machine_pc.h"
#include "mri/vm/raw_stack.h"

/* YJIT's own limits. */
static bool
is_too_large(const struct rb_iseq_constant_body *body)
{
    return body->iseq_size >= UINT16_MAX || body->stack_max >= INT8_MAX;
}

static enum yp_tier
why_interpreted(const struct yp_session *session, const struct rb_iseq_constant_body *body,
                bool exited)
{
    struct yp_jit_progress progress = yp_jit_progress(body);
    if (yp_opcode_at(body, 0) >= YP_OPCODES) return YP_TIER_TRACED;
    if (exited) return session->jit.full ? YP_TIER_NO_MEMORY : YP_TIER_EXITED;
    if (progress.has_entry) return YP_TIER_BEGAN_EARLIER;
    if (is_too_large(body)) return YP_TIER_TOO_LARGE;
    if (!progress.called_enough)
        return body->yarv_prof.invalidated_by ? YP_TIER_INVALIDATED : YP_TIER_FEW_CALLS;
    if (session->jit.full) return YP_TIER_NO_MEMORY;
    return progress.has_code ? YP_TIER_NO_ENTRY : YP_TIER_COLD;
}

enum yp_tier
yp_tier_interrupted(const struct yp_session *session, const rb_execution_context_t *ec,
                    const ucontext_t *context, uintptr_t machine_pc)
{
    const rb_control_frame_t *top = ec->cfp;
    struct yp_raw_frame frame;
    if (yp_jit_compiling_for == ec) return YP_TIER_COMPILER;
    if (yp_jit_map_covers(machine_pc)) return YP_TIER_COMPILED;
    if (!yp_raw_frame_read(top, &frame) || !frame.iseq) return YP_TIER_C;
    if (!rb_yjit_enabled_p) return YP_TIER_NO_JIT;

    /* The first half of a call goes with the code that it leads to. */
    const struct rb_iseq_constant_body *body = ISEQ_BODY(frame.iseq);
    bool compiled = top->jit_return
                        ? yp_still_compiled(context, machine_pc, ec)
                        : top->pc == body->iseq_encoded && yp_jit_progress(body).has_entry;
    return compiled ? YP_TIER_COMPILED : why_interpreted(session, body, top->jit_return != NULL);
}
