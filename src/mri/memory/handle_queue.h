/* Objects that wait their turn in a walk. Its memory is given back as it empties. */
#ifndef YP_MRI_MEMORY_HANDLE_QUEUE_H
#define YP_MRI_MEMORY_HANDLE_QUEUE_H

#include "mri/memory/walk.h"

enum { YP_BLOCK_HANDLES = 1000 };

struct yp_handle_block {
    struct yp_handle_block *next;
    uint32_t taken, count;
    yp_handle handles[YP_BLOCK_HANDLES];
};

/* All zeros is empty. */
struct yp_handle_queue {
    struct yp_handle_block *first, *last;
};

/* False if there is no memory. */
YP_INLINE bool
yp_queue_push(struct yp_handle_queue *queue, yp_handle handle)
{
    struct yp_handle_block *block = queue->last;
    if (UNLIKELY(!block || block->count == YP_BLOCK_HANDLES)) {
        struct yp_handle_block *next = malloc(sizeof *next);
        if (!next) return false;
        next->next = NULL;
        next->taken = next->count = 0;
        *(block ? &block->next : &queue->first) = next;
        queue->last = block = next;
    }
    block->handles[block->count++] = handle;
    return true;
}

/* The one that is this far behind the first; or 0, if none is at hand. */
YP_INLINE yp_handle
yp_queue_peek(const struct yp_handle_queue *queue, uint32_t distance)
{
    const struct yp_handle_block *block = queue->first;
    return block && block->taken + distance < block->count ? block->handles[block->taken + distance]
                                                           : 0;
}

/* 0 if it is empty. */
YP_INLINE yp_handle
yp_queue_pop(struct yp_handle_queue *queue)
{
    struct yp_handle_block *block = queue->first;
    yp_handle handle = yp_queue_peek(queue, 0);
    if (handle && ++block->taken == YP_BLOCK_HANDLES) {
        queue->first = block->next;
        if (!block->next) queue->last = NULL;
        free(block);
    }
    return handle;
}

static inline void
yp_queue_free(struct yp_handle_queue *queue)
{
    while (yp_queue_pop(queue)) continue;
    free(queue->first);
}

#endif
