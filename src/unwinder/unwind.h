/* Unwinds one capture with libdw, from the interrupted function out to the VM's call of it. */
#ifndef YP_UNWINDER_UNWIND_H
#define YP_UNWINDER_UNWIND_H

#include "unwinder/libraries.h"

struct yp_libraries *yp_unwind_begin(struct yp_exchange *exchange);
/* Puts the answer in the capture. */
void yp_unwind(struct yp_libraries *libraries, struct yp_capture *capture);

#endif
