/* What the machine's pc adds to a sample: the instruction that the top frame is really in. */
#ifndef YP_MRI_VM_MACHINE_PC_H
#define YP_MRI_VM_MACHINE_PC_H

#include <signal.h>

#include "mri/mri.h"

void yp_machine_pc_init(void);

/* Whether a signal came in the VM loop itself or in compiled code. Neither holds a lock or is
 * within the C library, so the handler can then do all that a probe can. */
bool yp_interrupted_bytecode(const ucontext_t *context);

/* The address in the VM loop or in compiled code at which `top` was interrupted, or 0. */
uintptr_t yp_machine_pc(const ucontext_t *context, const rb_control_frame_t *top);

/* Whether the fiber's top frame, which began in compiled code, still runs there. `machine_pc` is
 * what the last function gave. */
bool yp_still_compiled(const ucontext_t *context, uintptr_t machine_pc,
                       const rb_execution_context_t *ec);

/* Corrects `position`, which the top frame had saved. `caller` is the code below it, or NULL. */
uint32_t yp_machine_position(uintptr_t machine_pc, const rb_iseq_t *iseq, uint32_t position,
                             const rb_iseq_t *caller);

#endif
