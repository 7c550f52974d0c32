/* The hooks that explain YJIT's speed. yjit.h includes this, after its own declarations. */
#ifndef YP_MRI_JIT_HOOKS_H
#define YP_MRI_JIT_HOOKS_H

/* Why YJIT invalidates code. The last is its own doing. */
enum yp_jit_cause {
    YP_CAUSE_METHOD,
    YP_CAUSE_OPERATOR,
    YP_CAUSE_CONSTANT,
    YP_CAUSE_LOOKUP,
    YP_CAUSE_SINGLETON,
    YP_CAUSE_CLOSURE,
    YP_CAUSE_RACTOR,
    YP_CAUSE_TRACING,
    YP_CAUSE_CODE_GC,
};

void yp_on_jit_exit(rb_execution_context_t *ec);
void yp_on_jit_exit_after_resume(rb_execution_context_t *ec, const rb_control_frame_t *resumed);
void yp_on_dynamic_send(rb_execution_context_t *ec, const struct rb_callinfo *call);
void yp_on_jit_threat(enum yp_jit_cause cause, VALUE subject);

#if OPT_YARV_PROF && USE_YJIT

/* Compiled code returns Qundef when the interpreter has to go on from where it stands. */
#define YP_RUN_COMPILED(call, on_exit)                                                             \
    __extension__({                                                                                \
        VALUE yp_result = (call);                                                                  \
        YP_WHEN(UNDEF_P(yp_result) && yp_recording, on_exit);                                      \
        yp_result;                                                                                 \
    })
#define YARV_PROF_JIT_RUN(ec, call) YP_RUN_COMPILED(call, yp_on_jit_exit(ec))
#define YARV_PROF_JIT_RESUME(ec, call)                                                             \
    __extension__({                                                                                \
        const rb_control_frame_t *yp_resumed = (ec)->cfp;                                          \
        YP_RUN_COMPILED(call, yp_on_jit_exit_after_resume(ec, yp_resumed));                        \
    })
/* For where the call of an entry point is out of a patch's reach: this is called in its place. */
static inline VALUE
yp_run_entry(rb_execution_context_t *ec, rb_control_frame_t *cfp)
{
    return YARV_PROF_JIT_RUN(ec, ISEQ_BODY(cfp->iseq)->jit_entry(ec, cfp));
}
#define YARV_PROF_JIT_ENTRY(entry) (RB_UNLIKELY(yp_recording) && (entry) ? yp_run_entry : (entry))
#define YARV_PROF_DYNAMIC_SEND(ec, cd) YP_WHEN(yp_recording, yp_on_dynamic_send(ec, (cd)->ci))

/* The VM calls these when something has changed that compiled code may rely on. Each is given a
 * macro of its own name, so that the hook has the cause of whatever YJIT then invalidates. */
#define YP_THREAT(cause, subject, call)                                                            \
    do {                                                                                           \
        YP_WHEN(yp_recording, yp_on_jit_threat(YP_CAUSE_##cause, (VALUE)(subject)));               \
        call;                                                                                      \
    } while (0)
#define rb_yjit_cme_invalidate(cme) YP_THREAT(METHOD, cme, rb_yjit_cme_invalidate(cme))
#define rb_yjit_bop_redefined(flag, bop) YP_THREAT(OPERATOR, 0, rb_yjit_bop_redefined(flag, bop))
#define rb_yjit_constant_state_changed(id)                                                         \
    YP_THREAT(CONSTANT, id, rb_yjit_constant_state_changed(id))
#define rb_yjit_constant_ic_update(iseq, ic, at)                                                   \
    YP_THREAT(LOOKUP, ic, rb_yjit_constant_ic_update(iseq, ic, at))
#define rb_yjit_invalidate_no_singleton_class(klass)                                               \
    YP_THREAT(SINGLETON, klass, rb_yjit_invalidate_no_singleton_class(klass))
#define rb_yjit_invalidate_ep_is_bp(iseq) YP_THREAT(CLOSURE, 0, rb_yjit_invalidate_ep_is_bp(iseq))
#define rb_yjit_before_ractor_spawn() YP_THREAT(RACTOR, 0, rb_yjit_before_ractor_spawn())
#define rb_yjit_tracing_invalidate_all() YP_THREAT(TRACING, 0, rb_yjit_tracing_invalidate_all())

#else
#define YARV_PROF_JIT_RUN(ec, call) (call)
#define YARV_PROF_JIT_RESUME(ec, call) (call)
#define YARV_PROF_JIT_ENTRY(entry) (entry)
#define YARV_PROF_DYNAMIC_SEND(ec, cd)
#endif

#endif
