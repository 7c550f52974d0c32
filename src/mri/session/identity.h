/* The ids of frames, classes and fibers: the keys that tell them apart, and their first
 * description. */
#ifndef YP_MRI_SESSION_IDENTITY_H
#define YP_MRI_SESSION_IDENTITY_H

#include "mri/session/code.h"
#include "mri/session/stream.h"
#include "mri/vm/names.h"

/* Built from serial numbers, which unlike addresses are not used twice. The owner's address is
 * there only to part methods that share a definition, as module_function makes them. A method's
 * definition implies its code, whose id would cost a cache miss. */
YP_INLINE struct yp_id_key
yp_frame_key(VALUE magic, const rb_iseq_t *iseq, const rb_callable_method_entry_t *method)
{
    bool implied = method && magic == VM_FRAME_MAGIC_METHOD;
    uint64_t code = iseq && !implied ? ISEQ_BODY(iseq)->yarv_prof.first_frame : 0;
    uint64_t kind = magic >> 16 & 0xff;
    if (!method) return (struct yp_id_key){kind << 56 | code << 32, 0};
    return (struct yp_id_key){kind << 56 | code << 32 | (uint32_t)method->def->method_serial,
                              (uint32_t)(method->owner >> 3)};
}

YP_INLINE struct yp_id_key
yp_class_key(VALUE object, size_t size)
{
    VALUE visible = yp_visible_class(object);
    VALUE type = RB_BUILTIN_TYPE(object);
    if (!visible) visible = type == T_IMEMO ? type | (VALUE)imemo_type(object) << 8 : type;
    return (struct yp_id_key){visible, yp_address_epoch << 5 | yp_slot_class(size)};
}

/* These describe what is new, so the stream must be paused. They return 0 for a frame of the VM's
 * own, and when the recording has failed. */
uint32_t yp_frame_id(struct yp_stream *stream, const rb_control_frame_t *cfp);
uint32_t yp_frame_id_of(struct yp_stream *stream, VALUE magic, const rb_iseq_t *iseq,
                        const rb_callable_method_entry_t *method);
/* A new frame, with the code of yp_code_stand_in. It needs the VM lock. */
uint32_t yp_stand_in_frame(struct yp_session *session, const char *name, const char *path,
                           int32_t line, uint8_t opcode);
/* A frame that stands for YJIT's compiler. */
uint32_t yp_compiler_id(struct yp_stream *stream);
uint32_t yp_class_id(struct yp_stream *stream, VALUE object, size_t size);

/* Describes the frames from `top` to just short of `end`, with no event. Returns the last's id. */
uint32_t yp_describe_frames(struct yp_stream *stream, const rb_control_frame_t *top,
                            const rb_control_frame_t *end);

/* Gives the fiber its id, if it has none yet. */
uint64_t yp_fiber_id(rb_execution_context_t *ec);

#endif
