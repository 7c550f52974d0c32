/* Starts the unwinder, which lies beside Ruby's executable, in a way that the program cannot
 * notice: it is left with no child, no SIGCHLD and no descriptor. */
#ifndef YP_RECORDER_NATIVE_LAUNCH_H
#define YP_RECORDER_NATIVE_LAUNCH_H

#include "recorder/native/exchange.h"
#include "support/error.h"

/* Returns the memory that it shares, which a forked child does not get; or NULL. */
struct yp_exchange *yp_unwinder_launch(uint64_t vm_loop, struct yp_error *error);
/* Tells it to exit, and does not wait. */
void yp_unwinder_dismiss(struct yp_exchange *exchange);

#endif
