#ifndef YP_UNWINDER_NEED_H
#define YP_UNWINDER_NEED_H

#include <stdlib.h>

/* For an allocation. A worker that runs out of memory is replaced, like one that crashes. */
static inline void *
yp_need(void *memory)
{
    if (!memory) abort();
    return memory;
}

#endif
