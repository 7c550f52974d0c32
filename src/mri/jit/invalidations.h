/* Tallies YJIT's invalidations at the line that caused each.
 *
 * One hook gives the cause as the VM calls YJIT, and another comes for each block that YJIT then
 * discards. The block's iseq keeps a number for that line and cause, which is charged with the
 * time that it takes to compile from then on. */
#ifndef YP_MRI_JIT_INVALIDATIONS_H
#define YP_MRI_JIT_INVALIDATIONS_H

#include "mri/session/stream.h"

/* Needs the VM lock. A number from an earlier recording is ignored. */
void yp_invalidation_charge(struct yp_stream *stream, uint32_t number, uint64_t compile_ns);

#endif
