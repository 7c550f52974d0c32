#include "mri/memory/kept_stacks.h"

#include <stdlib.h>

enum { PIECE_FRAMES = 8 };

struct yp_kept_stack {
    struct yp_kept_stack *callers; /* a full piece, or NULL */
    uint32_t users, depth;         /* with its callers' frames */
    struct yp_stack_entry frames[];
};

static struct yp_kept_stack *last;

static uint32_t
depth_of(const struct yp_kept_stack *kept)
{
    return kept ? kept->depth : 0;
}

static struct yp_kept_stack *
use(struct yp_kept_stack *kept)
{
    if (kept) kept->users++;
    return kept;
}

void
yp_stack_release(struct yp_kept_stack *kept)
{
    while (kept && --kept->users == 0) {
        struct yp_kept_stack *callers = kept->callers;
        free(kept);
        kept = callers;
    }
}

void
yp_stacks_forget(void)
{
    yp_stack_release(last);
    last = NULL;
}

/* As much of the last stack as this one can use. */
static struct yp_kept_stack *
common_start(const struct yp_stack_entry *stack, uint32_t depth)
{
    struct yp_kept_stack *common = last;
    for (const struct yp_kept_stack *piece = last; piece; piece = piece->callers) {
        uint32_t below = depth_of(piece->callers), count = piece->depth - below;
        bool fits = piece->depth == depth || (piece->depth < depth && count == PIECE_FRAMES);
        if (!fits || memcmp(piece->frames, stack + below, count * sizeof *stack) != 0)
            common = piece->callers;
    }
    return common;
}

bool
yp_stack_keep(struct yp_kept_stack **kept, const struct yp_stack_entry *stack, uint32_t depth)
{
    struct yp_kept_stack *top = use(common_start(stack, depth));
    for (uint32_t below = depth_of(top); below < depth; below = top->depth) {
        uint32_t count = depth - below < PIECE_FRAMES ? depth - below : PIECE_FRAMES;
        struct yp_kept_stack *piece = malloc(sizeof *piece + count * sizeof *stack);
        if (!piece) {
            yp_stack_release(top);
            return false;
        }
        *piece = (struct yp_kept_stack){top, 1, below + count};
        memcpy(piece->frames, stack + below, count * sizeof *stack);
        top = piece;
    }
    *kept = use(top);
    yp_stacks_forget();
    last = top;
    return true;
}

struct yp_stack_entry *
yp_stack_copy(const struct yp_kept_stack *kept, uint32_t *depth)
{
    *depth = depth_of(kept);
    struct yp_stack_entry *stack = malloc((*depth + 1) * sizeof *stack);
    for (; stack && kept; kept = kept->callers) {
        uint32_t below = depth_of(kept->callers);
        memcpy(stack + below, kept->frames, (kept->depth - below) * sizeof *stack);
    }
    return stack;
}
