/* What a probe can find out quickly about a frame that has only just been pushed. `ruby` says
 * whether the frame has a pc, and is a constant in each caller. */
#ifndef YP_MRI_PROBES_PUSHED_FRAME_H
#define YP_MRI_PROBES_PUSHED_FRAME_H

#include "mri/session/identity.h"
#include "mri/vm/raw_stack.h"

/* rb_vm_frame_method_entry, without the call. */
YP_INLINE const rb_callable_method_entry_t *
yp_pushed_method(const rb_control_frame_t *cfp)
{
    for (const VALUE *ep = cfp->ep;; ep = VM_ENV_PREV_EP(ep)) {
        const rb_callable_method_entry_t *method = yp_method_in(ep[VM_ENV_DATA_INDEX_ME_CREF]);
        if (LIKELY(method) || VM_ENV_LOCAL_P(ep)) return method;
    }
}

YP_INLINE struct yp_id_slot *
yp_pushed_slot(const struct yp_stream *stream, const rb_control_frame_t *cfp, bool ruby)
{
    /* Most frames are of Ruby methods and C functions, which hold their entry. */
    VALUE usual = ruby ? VM_FRAME_MAGIC_METHOD : VM_FRAME_MAGIC_CFUNC;
    const rb_callable_method_entry_t *method = (const void *)cfp->ep[VM_ENV_DATA_INDEX_ME_CREF];
    if (LIKELY(VM_FRAME_TYPE(cfp) == usual) && LIKELY(method))
        return yp_ids_slot(&stream->ids, yp_frame_key(usual, NULL, method));
    return yp_ids_slot(&stream->ids, yp_frame_key(VM_FRAME_TYPE(cfp), ruby ? cfp->iseq : NULL,
                                                  yp_pushed_method(cfp)));
}

#endif
