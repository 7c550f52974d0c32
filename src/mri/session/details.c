#include "mri/session/details.h"

#include "mri/vm/names.h"
#include "mri/vm/stack_room.h"

uint32_t yp_markings = 1;

uint32_t
yp_detail_id(struct yp_session *session, const struct yp_text *text, uint64_t salt)
{
    struct yp_id_key key = {st_hash(text->bytes, text->size, salt), (uint32_t)salt};
    int saved_errno = errno;
    unsigned level = 0;
    yp_touch_stack();
    RB_VM_LOCK_ENTER_LEV_NB(&level);
    uint32_t id = yp_ids_slot(&session->detail_ids, key)->id;
    if (!id && session->details < YP_MAX_ID) {
        id = ++session->details;
        struct yp_records *record = yp_record_begin(session->channel, YP_RECORD_DETAIL);
        yp_record_uint(record, id);
        yp_record_str(record, text->bytes, text->size);
        yp_record_end(record);
        yp_ids_add(&session->detail_ids, key, id);
    }
    RB_VM_LOCK_LEAVE_LEV(&level);
    errno = saved_errno;
    return id;
}

/* A key can be in its own place or in the one beside that, so two that collide both stay known.
 * This swaps the two, and returns its own. */
static struct yp_known_detail *
second_try(struct yp_known_detail *all, uint64_t key)
{
    struct yp_known_detail *own = yp_known_detail(all, key), *beside = &all[(own - all) ^ 1];
    struct yp_known_detail displaced = *own;
    *own = *beside;
    *beside = displaced;
    return own;
}

uint32_t
yp_class_detail_slowly(struct yp_stream *stream, VALUE klass)
{
    struct yp_known_detail *known = second_try(stream->known_classes, klass);
    if (known->key == klass && known->markings == yp_markings) return known->id;

    struct yp_text name;
    name.size = 0;
    bool unique = yp_name_class(&name, klass);
    *known = (struct yp_known_detail){
        klass, yp_detail_id(stream->session, &name, unique ? 0 : klass), yp_markings};
    return known->id;
}

uint32_t
yp_shape_detail_slowly(struct yp_stream *stream, VALUE object, uint64_t key)
{
    struct yp_known_detail *known = second_try(stream->known_shapes, key);
    if (known->key == key) return known->id;

    struct yp_text name;
    name.size = 0;
    /* A variable's name needs the VM lock. Left to take that itself, it would join a barrier, in
     * which another Ractor can stop the recording and free the stream. */
    int saved_errno = errno;
    unsigned level = 0;
    yp_touch_stack();
    RB_VM_LOCK_ENTER_LEV_NB(&level);
    yp_name_shape(&name, object);
    RB_VM_LOCK_LEAVE_LEV(&level);
    errno = saved_errno;
    *known = (struct yp_known_detail){key, .id = yp_detail_id(stream->session, &name, key)};
    return known->id;
}
