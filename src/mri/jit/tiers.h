/* What kind of code a sample found running and, if that was the interpreter, why. */
#ifndef YP_MRI_JIT_TIERS_H
#define YP_MRI_JIT_TIERS_H

#include <signal.h>

#include "mri/session/session.h"

/* In the signal's handler. `machine_pc` is from yp_machine_pc. */
enum yp_tier yp_tier_interrupted(const struct yp_session *session, const rb_execution_context_t *ec,
                                 const ucontext_t *context, uintptr_t machine_pc);

#endif
