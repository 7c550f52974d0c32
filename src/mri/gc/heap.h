/* Records the size pools, the process's memory and the collector's settings. */
#ifndef YP_MRI_GC_HEAP_H
#define YP_MRI_GC_HEAP_H

#include "mri/mri.h"
#include "recorder/ring/channel.h"

/* Call each under the VM lock. */
void yp_heap_begin(struct yp_channel *channel);
/* `number` is that of a collection which is beginning, or 0. */
void yp_heap_write(struct yp_channel *channel, uint64_t number);

#endif
