#include "mri/vm/raw_stack.h"

static bool
is_within(const struct yp_vm_stack *stack, const void *address)
{
    return (uintptr_t)address - (uintptr_t)stack->start <
           (uintptr_t)stack->end - (uintptr_t)stack->start;
}

static const void *
readable(const struct yp_vm_stack *stack, const void *address)
{
    return is_within(stack, address) ? stack->words + ((const VALUE *)address - stack->start)
                                     : address;
}

size_t
yp_raw_stack_depth(const struct yp_vm_stack *stack)
{
    if (!is_within(stack, stack->top)) return 0;
    return (size_t)((const rb_control_frame_t *)stack->end - stack->top);
}

void
yp_raw_stack_copy(struct yp_vm_stack *stack, VALUE *copy)
{
    size_t depth = yp_raw_stack_depth(stack);
    if (!depth) return;
    stack->words = copy;
    rb_control_frame_t *frames = (void *)(copy + ((const VALUE *)stack->top - stack->start));
    memcpy(frames, stack->top, depth * sizeof *frames);

    const VALUE *last = stack->start;
    for (size_t i = 0; i < depth; i++) {
        if (is_within(stack, frames[i].ep) && frames[i].ep > last) last = frames[i].ep;
    }
    memcpy(copy, stack->start, (size_t)(last + 1 - stack->start) * sizeof *copy);
}

static bool
read_frame(const struct yp_vm_stack *stack, const rb_control_frame_t *cfp,
           struct yp_raw_frame *frame)
{
    const VALUE *ep = readable(stack, cfp->ep);
    VALUE flags = ep[VM_ENV_DATA_INDEX_FLAGS];
    *frame = (struct yp_raw_frame){.magic = flags & VM_FRAME_MAGIC_MASK};
    if (frame->magic == VM_FRAME_MAGIC_DUMMY) return true;
    if (!(flags & VM_FRAME_FLAG_CFRAME)) {
        frame->iseq = cfp->iseq;
        frame->pc = cfp->pc;
    }
    /* The flags of variables that have moved are overwritten before all pointers to them are. */
    for (; RB_FIXNUM_P(flags); flags = ep[VM_ENV_DATA_INDEX_FLAGS]) {
        frame->method = yp_method_in(ep[VM_ENV_DATA_INDEX_ME_CREF]);
        if (frame->method || flags & VM_ENV_FLAG_LOCAL) return true;
        ep = readable(stack, GC_GUARDED_PTR_REF(ep[VM_ENV_DATA_INDEX_SPECVAL]));
    }
    return false;
}

bool
yp_raw_frame_read(const rb_control_frame_t *cfp, struct yp_raw_frame *frame)
{
    return read_frame(&(struct yp_vm_stack){0}, cfp, frame);
}

bool
yp_raw_stack_read(const struct yp_vm_stack *stack, struct yp_raw_frame *frames)
{
    const rb_control_frame_t *top = readable(stack, stack->top);
    for (size_t left = yp_raw_stack_depth(stack); left > 0; left--) {
        if (!read_frame(stack, &top[left - 1], frames++)) return false;
    }
    return true;
}
