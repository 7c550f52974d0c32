/* The probes on the miss paths of the interpreter's inline caches. */
#include "mri/session/details.h"
#include "mri/session/tallies.h"
#include "mri/vm/stack_room.h"

/* In the session's table of cleared caches: this one has been filled since. */
enum { REFILLED = YP_MAX_ID + 1 };

void
yp_on_call_miss(VALUE owner, VALUE klass, bool fills)
{
    const rb_execution_context_t *ec = GET_EC();
    struct yp_stream *stream = ec->yarv_prof.stream;
    /* A call from C comes here too, with a cache that belongs to no instruction. */
    if (!stream || owner != (VALUE)ec->cfp->iseq) return;
    /* Filling an empty cache says nothing of the program: in Ruby 3.4.5 a GC empties them all. */
    uint32_t detail = fills ? 0 : yp_class_detail(stream, klass);
    yp_tally(stream, ec->cfp, ec->cfp->pc - 1, YP_TALLY_CALL_MISS, detail);
}

void
yp_on_variable_miss(VALUE object)
{
    const rb_execution_context_t *ec = GET_EC();
    struct yp_stream *stream = ec->yarv_prof.stream;
    if (!stream) return;
    /* C can call an attribute's method, as in map(&:name). */
    const rb_control_frame_t *cfp = yp_frame_iseq(ec->cfp) ? ec->cfp : yp_ruby_frame_from(ec->cfp);
    if (cfp)
        yp_tally(stream, cfp, cfp->pc - 1, YP_TALLY_VARIABLE_MISS, yp_shape_detail(stream, object));
}

/* Notes what has emptied a constant's cache, or REFILLED. Returns the note that this replaces. */
static uint32_t
swap_note(struct yp_session *session, IC cache, uint32_t note)
{
    struct yp_id_key key = {(uintptr_t)cache, (uint32_t)(uintptr_t)cache->segments};
    int saved_errno = errno;
    unsigned level = 0;
    yp_touch_stack();
    RB_VM_LOCK_ENTER_LEV_NB(&level);
    struct yp_id_slot *slot = yp_ids_slot(&session->cleared_caches, key);
    uint32_t old = slot->id ? slot->id : REFILLED;
    if (slot->id)
        slot->id = note;
    else if (note != REFILLED)
        yp_ids_add(&session->cleared_caches, key, note);
    RB_VM_LOCK_LEAVE_LEV(&level);
    errno = saved_errno;
    return old;
}

void
yp_on_constant_cleared(IC cache)
{
    const rb_execution_context_t *ec = GET_EC();
    const rb_control_frame_t *cfp = cache->entry ? yp_ruby_frame_from(ec->cfp) : NULL;
    if (!cfp || !ec->yarv_prof.stream) return;

    struct yp_text text;
    text.size = 0;
    yp_text_cstr(&text, YP_CLEARED_BY);
    yp_text_string(&text, rb_iseq_path(cfp->iseq));
    yp_text_cstr(&text, ":");
    yp_text_number(&text, rb_vm_get_sourceline(cfp));
    struct yp_session *session = ec->yarv_prof.stream->session;
    uint32_t detail = yp_detail_id(session, &text, 0);
    if (detail) swap_note(session, cache, detail);
}

void
yp_on_constant_miss(IC cache)
{
#define TEXT(literal)                                                                              \
    {                                                                                              \
        sizeof(literal) - 1, literal                                                               \
    }
    static const struct yp_text empty = TEXT("not cached"),
                                unfit = TEXT("cached for another scope");
    const rb_execution_context_t *ec = GET_EC();
    struct yp_stream *stream = ec->yarv_prof.stream;
    if (!stream) return;

    uint32_t detail = swap_note(stream->session, cache, REFILLED);
    if (detail == REFILLED)
        detail = yp_detail_id(stream->session, cache->entry ? &unfit : &empty, 0);
    yp_tally(stream, ec->cfp, ec->cfp->pc - 1, YP_TALLY_CONSTANT_MISS, detail);
}
