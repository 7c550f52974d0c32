/* The probe for each new object. */
#include "mri/identity.h"
#include "recorder/clock.h"

/* With no frame probes there is no stack to point into, so gc mode gives a stack of one frame. */
static const rb_control_frame_t *
nearest_ruby_frame(const rb_execution_context_t *ec)
{
    for (const rb_control_frame_t *cfp = ec->cfp; cfp && cfp < RUBY_VM_END_CONTROL_FRAME(ec);
         cfp++) {
        if (yp_frame_iseq(cfp)) return cfp;
    }
    return NULL;
}

YP_INLINE uint8_t *
put_site(uint8_t *cursor, rb_execution_context_t *ec)
{
    struct yp_context *context = &ec->yarv_prof;
    struct yp_stream *stream = context->stream;
    const rb_control_frame_t *cfp = nearest_ruby_frame(ec);
    if (!cfp) {
        context->pc = NULL;
        *cursor++ = YP_TAG_STACK;
        return yp_put_uint(cursor, 0);
    }
    VALUE method = cfp->ep[VM_ENV_DATA_INDEX_ME_CREF];
    if (cfp->pc && cfp->pc == context->pc && method == stream->site_method) return cursor;

    struct yp_key key = yp_frame_key(VM_FRAME_TYPE(cfp), cfp->iseq, rb_vm_frame_method_entry(cfp));
    uint32_t id = yp_ids_slot(&stream->ids, key)->id;
    if (!id) return NULL;
    context->pc = cfp->pc;
    stream->site_method = method;
    *cursor++ = YP_TAG_STACK;
    *cursor++ = 1;
    return yp_put_uint(yp_put_uint(cursor, id), yp_position(cfp, cfp->pc));
}

YP_INLINE uint8_t *
put_position(uint8_t *cursor, rb_execution_context_t *ec)
{
    struct yp_context *context = &ec->yarv_prof;
    const rb_control_frame_t *cfp = ec->cfp;
    if (UNLIKELY(cfp != context->top || !cfp)) return cfp == context->top ? cursor : NULL;
    if (cfp->pc == context->pc) return cursor;
    context->pc = cfp->pc;
    return yp_put_event(cursor, YP_TAG_AT, yp_position(cfp, cfp->pc));
}

YP_INLINE bool
put_allocation(rb_execution_context_t *ec, uint32_t class_id)
{
    struct yp_ring *ring = ec->yarv_prof.ring;
    uint8_t *cursor = yp_ring_cursor(ring);
    if (UNLIKELY(!class_id || !yp_ring_ready(ring, cursor))) return false;
    cursor = ec->yarv_prof.enter ? put_position(cursor, ec) : put_site(cursor, ec);
    if (UNLIKELY(!cursor)) return false;
    yp_ring_publish(ring, yp_put_event(cursor, YP_TAG_ALLOCATION, class_id));
    return true;
}

YP_SLOW_PATH void
allocate_slowly(rb_execution_context_t *ec, VALUE object, size_t slot_size)
{
    int saved_errno = errno;
    struct yp_stream *stream = ec->yarv_prof.stream;
    if (ec->yarv_prof.enter) {
        yp_stream_sync(ec, ec->cfp);
    } else {
        const rb_control_frame_t *site = nearest_ruby_frame(ec);
        yp_stream_select(ec);
        yp_ring_write_time(stream->ring, yp_clock_ns());
        if (site) yp_frame_id(stream, site);
        ec->yarv_prof.pc = NULL;
    }
    uint32_t class_id = yp_class_id(stream, object, slot_size);
    yp_ring_resume(stream->ring);
    put_allocation(ec, class_id);
    errno = saved_errno;
}

void
yp_on_allocation(VALUE object)
{
    rb_execution_context_t *ec = GET_EC();
    if (UNLIKELY(!ec->yarv_prof.stream)) return;
    size_t slot_size = rb_gc_obj_slot_size(object);
    uint32_t class_id =
        yp_ids_slot(&ec->yarv_prof.stream->ids, yp_class_key(object, slot_size))->id;
    if (!put_allocation(ec, class_id)) allocate_slowly(ec, object, slot_size);
}
