/* All that a signal's handler does for native frames: it copies the registers and the top of the
 * machine stack. It takes no lock, makes no system call, and reads no unwind table. */
#ifndef YP_RECORDER_NATIVE_CAPTURE_H
#define YP_RECORDER_NATIVE_CAPTURE_H

#include <signal.h>

#include "recorder/native/exchange.h"

/* Before the first capture, and not in a handler. */
void yp_capture_prepare(struct yp_exchange *exchange);

/* `stack` is where the thread's stack should be. Returns the capture's number, or
 * YP_NO_CAPTURE if no slot is free. */
uint64_t yp_capture(struct yp_exchange *exchange, const ucontext_t *context,
                    struct yp_address_range stack, struct yp_address_range compiled);

/* No capture ever has this number, so a reader shows it as unknown code. */
#define YP_NO_CAPTURE UINT64_MAX

#endif
