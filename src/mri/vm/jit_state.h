/* What YJIT knows of itself and of an iseq. It must be enabled. */
#ifndef YP_MRI_VM_JIT_STATE_H
#define YP_MRI_VM_JIT_STATE_H

#include "mri/mri.h"

/* The patch to yjit.rs fills this in. Ruby 3.3 has no second limit, and gives 0 for that pair. */
struct yp_jit_state {
    size_t code_bytes, code_limit;
    size_t other_bytes, total_limit;
    size_t full;
    /* Where a compiled frame that an exception resumed returns, if its caller is interpreted. */
    uintptr_t resumed_return;
};

struct yp_jit_progress {
    bool has_entry; /* so the interpreter's calls of it go into compiled code */
    bool has_code;  /* or has had */
    bool called_enough;
};

#if USE_YJIT
void rb_yjit_read_state(struct yp_jit_state *state);
size_t rb_yjit_sendish_sp_pops(const struct rb_callinfo *call);
void yp_yjit_each_iseq(void (*visit)(const rb_iseq_t *iseq, void *data), void *data);

static inline struct yp_jit_progress
yp_jit_progress(const struct rb_iseq_constant_body *body)
{
    return (struct yp_jit_progress){body->jit_entry != NULL, body->yjit_payload != NULL,
                                    body->jit_entry_calls >= rb_yjit_call_threshold};
}
#else
#define rb_yjit_read_state(state) ((void)(state))
#define rb_yjit_sendish_sp_pops(call) ((void)(call), 0)
#undef yp_yjit_each_iseq
#define yp_yjit_each_iseq(visit, data) ((void)(visit), (void)(data))
#define yp_jit_progress(body) ((void)(body), (struct yp_jit_progress){0})
#endif

/* Needs the VM lock. */
static inline struct yp_jit_state
yp_jit_state(void)
{
    struct yp_jit_state state = {0};
    rb_yjit_read_state(&state);
    return state;
}

#endif
