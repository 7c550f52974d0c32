#include "mri/session/identity.h"

#include "mri/vm/bytecode.h"
#include "mri/vm/stack_room.h"

/* Descriptions hold the VM lock without joining a barrier: no GC or stop may come within a probe.
 */

static uint32_t
next_id(struct yp_session *session, uint32_t *last)
{
    if (*last < YP_MAX_ID) return ++*last;
    yp_channel_fail(session->channel, YP_END_EXHAUSTED);
    return 0;
}

static void
write_frame(struct yp_channel *channel, uint32_t id, uint32_t code,
            const struct yp_frame_name *frame)
{
    struct yp_records *record = yp_record_begin(channel, YP_RECORD_FRAME);
    yp_record_uint(record, id);
    yp_record_uint(record, frame->kind);
    yp_record_uint(record, code);
    yp_record_str(record, frame->name.bytes, frame->name.size);
    yp_record_str(record, frame->owner.bytes, frame->owner.size);
    yp_record_end(record);
}

YP_SLOW_PATH uint32_t
describe_frame(struct yp_stream *stream, VALUE magic, const rb_iseq_t *iseq,
               const rb_callable_method_entry_t *method)
{
    static struct yp_frame_name frame;
    if (yp_is_leaf_builtin(iseq)) return 0;
    struct yp_session *session = stream->session;
    unsigned level = 0;
    RB_VM_LOCK_ENTER_LEV_NB(&level);
    uint32_t id = next_id(session, &session->frames);
    uint32_t code = id && iseq ? yp_code_adopt(session, iseq, id) : 0;
    if (iseq && !code) {
        yp_channel_fail(session->channel, YP_END_EXHAUSTED);
        id = 0;
    }
    if (id) {
        yp_name_frame(&frame, magic, iseq, method);
        write_frame(session->channel, id, code, &frame);
        /* Only now, since another Ractor tallies under this id with no lock. */
        if (iseq && !ISEQ_BODY(iseq)->yarv_prof.first_frame)
            ISEQ_BODY(iseq)->yarv_prof.first_frame = id;
        /* Count mode's timer reads the table. */
        pthread_mutex_lock(&session->streams_lock);
        yp_ids_add(&stream->ids, yp_frame_key(magic, iseq, method), id);
        pthread_mutex_unlock(&session->streams_lock);
    }
    RB_VM_LOCK_LEAVE_LEV(&level);
    return id;
}

uint32_t
yp_frame_id_of(struct yp_stream *stream, VALUE magic, const rb_iseq_t *iseq,
               const rb_callable_method_entry_t *method)
{
    if (magic == VM_FRAME_MAGIC_DUMMY) return 0;
    uint32_t id = yp_ids_slot(&stream->ids, yp_frame_key(magic, iseq, method))->id;
    return id ? id : describe_frame(stream, magic, iseq, method);
}

uint32_t
yp_frame_id(struct yp_stream *stream, const rb_control_frame_t *cfp)
{
    if (VM_FRAME_TYPE(cfp) == VM_FRAME_MAGIC_DUMMY) return 0;
    return yp_frame_id_of(stream, VM_FRAME_TYPE(cfp), yp_frame_iseq(cfp),
                          rb_vm_frame_method_entry(cfp));
}

uint32_t
yp_stand_in_frame(struct yp_session *session, const char *name, const char *path, int32_t line,
                  uint8_t opcode)
{
    static struct yp_frame_name frame = {.kind = YP_FRAME_METHOD};
    uint32_t id = next_id(session, &session->frames);
    frame.name.size = 0;
    yp_text_cstr(&frame.name, name);
    if (id)
        write_frame(session->channel, id, yp_code_stand_in(session, path, line, opcode), &frame);
    return id;
}

uint32_t
yp_compiler_id(struct yp_stream *stream)
{
    struct yp_session *session = stream->session;
    unsigned level = 0;
    RB_VM_LOCK_ENTER_LEV_NB(&level);
    if (!session->compiler_frame)
        session->compiler_frame =
            yp_stand_in_frame(session, YP_COMPILER_NAME, YP_COMPILER_NAME, 0, YP_OPCODES);
    RB_VM_LOCK_LEAVE_LEV(&level);
    return session->compiler_frame;
}

/* Every class is looked up again in each epoch, so one that is named as before keeps its id. */
static uint32_t
describe_class(struct yp_stream *stream, VALUE object)
{
    static struct yp_text name;
    struct yp_session *session = stream->session;
    uint32_t slot_size = (uint32_t)rb_gc_obj_slot_size(object);
    yp_name_class_of(&name, object);
    struct yp_id_key key = {st_hash(name.bytes, name.size, 0), slot_size};
    uint32_t id = yp_ids_slot(&stream->ids, key)->id;
    if (id || !(id = next_id(session, &session->classes))) return id;

    struct yp_records *record = yp_record_begin(session->channel, YP_RECORD_CLASS);
    yp_record_uint(record, id);
    yp_record_uint(record, slot_size);
    yp_record_str(record, name.bytes, name.size);
    yp_record_end(record);
    yp_ids_add(&stream->ids, key, id);
    return id;
}

uint32_t
yp_class_id(struct yp_stream *stream, VALUE object, size_t size)
{
    struct yp_id_key key = yp_class_key(object, size);
    uint32_t id = yp_ids_slot(&stream->ids, key)->id;
    if (id) return id;

    unsigned level = 0;
    RB_VM_LOCK_ENTER_LEV_NB(&level);
    id = describe_class(stream, object);
    if (id) yp_ids_add(&stream->ids, key, id);
    RB_VM_LOCK_LEAVE_LEV(&level);
    return id;
}

uint32_t
yp_describe_frames(struct yp_stream *stream, const rb_control_frame_t *top,
                   const rb_control_frame_t *end)
{
    int saved_errno = errno;
    uint32_t id = 0;
    yp_touch_stack();
    for (; top && top < end; top++) id = yp_frame_id(stream, top);
    errno = saved_errno;
    return id;
}

uint64_t
yp_fiber_id(rb_execution_context_t *ec)
{
    static _Atomic uint64_t fibers;
    if (!ec->yarv_prof.id) ec->yarv_prof.id = ++fibers;
    return ec->yarv_prof.id;
}
