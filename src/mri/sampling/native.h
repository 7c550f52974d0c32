/* The `native` option. A sample gets the number of a capture of the machine stack, which another
 * process unwinds: see recorder/native/exchange.h.
 *
 * A thread that runs C code without the GVL is then sampled too. Its Ruby stack stands still
 * meanwhile, so it only notes its captures, and they become samples when it has the GVL again. */
#ifndef YP_MRI_SAMPLING_NATIVE_H
#define YP_MRI_SAMPLING_NATIVE_H

#include "mri/sampling/samples.h"

/* These do nothing to a session without the option. The first and the last are for while there are
 * no signals. */
bool yp_native_start(const struct yp_session *session, struct yp_error *error);
/* Writes what has been unwound so far. The second first waits for the rest. */
void yp_native_collect(const struct yp_session *session);
void yp_native_flush(const struct yp_session *session);
void yp_native_stop(const struct yp_session *session);

/* The rest need the option, and run on the sampled thread. */

/* In the handler, with the GVL. 0 if the top frame is not in a C call. */
uint64_t yp_native_capture(const rb_execution_context_t *ec, const ucontext_t *context);

/* With the lock, as the running fiber lets go of the GVL. */
void yp_native_leave(const struct yp_samples *samples);
/* In the handler, without the GVL. It does nothing unless that was called in this recording. */
void yp_native_note(uint64_t ns, const ucontext_t *context);
/* With the lock, once a fiber has the GVL after `wait`: takes that and its samples. False if it has
 * no samples. Either way, the wait is left with no running time, which samples now stand for. */
bool yp_native_return(struct yp_samples *samples, struct yp_waits *wait, bool can_sample);

#endif
