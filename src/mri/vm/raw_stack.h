/* Reads a VM stack that may have been stopped at any machine instruction. It takes no lock and
 * allocates nothing. What it gives holds until the next GC marks. */
#ifndef YP_MRI_VM_RAW_STACK_H
#define YP_MRI_VM_RAW_STACK_H

#include "mri/mri.h"

struct yp_raw_frame {
    VALUE magic;
    const rb_callable_method_entry_t *method;
    const rb_iseq_t *iseq; /* NULL in a C frame, and then so is the pc */
    const VALUE *pc;
};

struct yp_vm_stack {
    const VALUE *start, *end;
    const rb_control_frame_t *top;
    /* Where to read the words from `start` to `end`: there, or in a copy. */
    const VALUE *words;
};

/* The method that a frame's VM_ENV_DATA_INDEX_ME_CREF word gives, or NULL. */
YP_INLINE const rb_callable_method_entry_t *
yp_method_in(VALUE word)
{
    if (LIKELY(word && imemo_type(word) == imemo_ment)) return (const void *)word;
    if (!word || imemo_type(word) != imemo_svar) return NULL;
    word = ((struct vm_svar *)word)->cref_or_me;
    return word && imemo_type(word) == imemo_ment ? (const void *)word : NULL;
}

/* 0 if `top` is not within the stack, as when a fiber is ending. */
size_t yp_raw_stack_depth(const struct yp_vm_stack *stack);

/* Copies the parts that are in use to `copy`, which has room for all, and reads from that. The
 * thread can be running: then the copy is rubbish, and must not be read. */
void yp_raw_stack_copy(struct yp_vm_stack *stack, VALUE *copy);

/* One frame of the running fiber. It fails as the next does. */
bool yp_raw_frame_read(const rb_control_frame_t *cfp, struct yp_raw_frame *frame);

/* Outermost first. False if the VM is in the middle of moving a frame's variables to the heap. */
bool yp_raw_stack_read(const struct yp_vm_stack *stack, struct yp_raw_frame *frames);

#endif
