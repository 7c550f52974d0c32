/* Finds every object that the program can reach, and by what path, without collecting: a collection
 * would change GC.count, run finalizers and age the objects. MRI's mark functions give most edges.
 *
 * The search is breadth first. It follows constants and variables as far as they go before it turns
 * to the VM's own structures, and then to stacks, so that a path is one that the program has made.
 * All of this needs the other Ractors to be stopped, and GC to be disabled. */
#ifndef YP_MRI_MEMORY_WALK_H
#define YP_MRI_MEMORY_WALK_H

#include "mri/memory/births.h"

/* An object in half the space of its address. None is 0. */
typedef uint32_t yp_handle;

enum yp_parents {
    YP_NO_PARENTS,
    YP_OWN_PARENTS,
    YP_PARENTS_OVER_BIRTHS, /* takes no more memory, but leaves the births of no use */
};

struct yp_heap_root {
    VALUE object;
    const char *kind; /* as MRI's collector calls it */
    ID global;        /* or 0 */
};

typedef void yp_heap_visitor(void *context, VALUE object, yp_handle handle, uint32_t birth);

/* Visits each object once. NULL if there is no memory, or the heap has over 32 GiB of pages. */
struct yp_heap_walk *yp_heap_walk(enum yp_parents parents, yp_heap_visitor *visit, void *context);
void yp_heap_walk_free(struct yp_heap_walk *walk);

/* 0 if the walk did not reach it. */
yp_handle yp_heap_handle(const struct yp_heap_walk *walk, VALUE object);
VALUE yp_heap_object(const struct yp_heap_walk *walk, yp_handle handle);
/* Where the object that first led to this one is noted. That is 0 for a root. */
yp_handle *yp_heap_parent(const struct yp_heap_walk *walk, yp_handle handle);
/* NULL if the walk began there by itself, as it does at Object and at each thread. */
const struct yp_heap_root *yp_heap_root(const struct yp_heap_walk *walk, VALUE object);

/* The context of a Thread or a Fiber; else NULL. */
const rb_execution_context_t *yp_context_of(VALUE object);

#endif
