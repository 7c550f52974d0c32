/* Sample mode, with no signals. A timer thread notes each running thread's frame and pc, and asks
 * for an interrupt. The thread takes its stack at the next check, which comes before that frame is
 * popped; so a sample lands where the timer fell, not on a safe point. */
#ifndef YP_MRI_SAMPLER_H
#define YP_MRI_SAMPLER_H

#include "mri/stream.h"

/* Does nothing in other modes. */
bool yp_sampler_start(struct yp_session *session, struct yp_problem *problem);

/* Says which fiber now runs in the stream's Ractor, if any. */
void yp_sampler_watch(struct yp_stream *stream, rb_execution_context_t *ec);

/* At an interrupt check: writes what the timer saw, and waits that have added up to a sample. */
void yp_sampler_collect(rb_thread_t *th);

#endif
