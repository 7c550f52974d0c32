/* Watches YJIT's compiler: what makes it work again, and how much memory it has left. These do
 * nothing unless the session samples and YJIT is on. */
#ifndef YP_MRI_JIT_COMPILER_H
#define YP_MRI_JIT_COMPILER_H

#include "mri/session/session.h"

/* On the fiber that it compiles for. */
void yp_compiler_watch(bool begins);

/* Needs the VM lock. */
void yp_compiler_write_memory(struct yp_session *session);

#endif
