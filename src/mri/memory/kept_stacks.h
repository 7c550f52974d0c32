/* Stacks that wait in memory for a census. One mostly begins as the one before it did, so they are
 * cut into pieces, and share those that they begin with. All of this needs the VM lock. */
#ifndef YP_MRI_MEMORY_KEPT_STACKS_H
#define YP_MRI_MEMORY_KEPT_STACKS_H

#include "recorder/ring/ring.h"

/* Stands for a stack by its innermost piece. NULL is the empty one. */
struct yp_kept_stack;

/* False if there is no memory. */
bool yp_stack_keep(struct yp_kept_stack **kept, const struct yp_stack_entry *stack, uint32_t depth);
void yp_stack_release(struct yp_kept_stack *kept);
/* Lets go of the last one, which the next would have been compared with. */
void yp_stacks_forget(void);

/* Returns a copy for `free`, outermost first; or NULL. */
struct yp_stack_entry *yp_stack_copy(const struct yp_kept_stack *kept, uint32_t *depth);

#endif
