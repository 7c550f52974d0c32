/* Says what holds an object, as in "PageCache::STORE -> Hash -> String". It gives only the names of
 * constants, variables, methods and classes. */
#ifndef YP_MRI_MEMORY_HOLDERS_H
#define YP_MRI_MEMORY_HOLDERS_H

#include "mri/memory/walk.h"
#include "mri/vm/text.h"

/* The walk must have parents. */
void yp_name_holder(struct yp_text *out, const struct yp_heap_walk *walk, yp_handle handle);

#endif
