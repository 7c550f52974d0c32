/* Count mode's probes: for calls, and for the instructions that a twin cannot count. */
#include "mri/probes/probes.h"
#include "mri/probes/pushed_frame.h"
#include "mri/session/counts.h"

static uintptr_t *
cached_counters(const struct yp_stream *stream, const rb_control_frame_t *cfp)
{
    const struct yp_ids *ids = &stream->ids;
    struct yp_id_key key =
        yp_frame_key(VM_FRAME_TYPE(cfp), cfp->iseq, rb_vm_frame_method_entry(cfp));
    return &ids->counters[yp_ids_slot(ids, key) - ids->slots];
}

/* Counters go by the frame's name, as a program can define one method anew without end. */
YP_SLOW_PATH uintptr_t
find_counters(struct yp_stream *stream, const rb_control_frame_t *cfp)
{
    static struct yp_frame_name frame;
    uint32_t id = yp_describe_frames(stream, cfp, cfp + 1);
    if (!id) return 0;

    int saved_errno = errno;
    unsigned level = 0;
    RB_VM_LOCK_ENTER_LEV_NB(&level);
    yp_name_frame(&frame, VM_FRAME_TYPE(cfp), cfp->iseq, rb_vm_frame_method_entry(cfp));
    uint64_t name = st_hash(frame.name.bytes, frame.name.size, frame.kind);
    uintptr_t counters = yp_code_shared_counters(stream->session, cfp->iseq, id, name);
    RB_VM_LOCK_LEAVE_LEV(&level);
    if (!counters) yp_channel_fail(stream->session->channel, YP_END_EXHAUSTED);
    errno = saved_errno;
    return *cached_counters(stream, cfp) = counters;
}

YP_INLINE void
add(uintptr_t counters, const VALUE *pc)
{
    uint64_t *counter = (uint64_t *)(counters + (uintptr_t)pc);
    if (rb_multi_ractor_p())
        __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
    else
        ++*counter;
}

static __attribute__((noinline)) void
count_in_new_frame(rb_execution_context_t *ec, const VALUE *pc)
{
    struct yp_context *context = &ec->yarv_prof;
    uintptr_t counters = *cached_counters(context->stream, ec->cfp);
    if (!counters && !(counters = find_counters(context->stream, ec->cfp))) return;
    context->top = ec->cfp;
    context->counters = counters;
    add(counters, pc);
}

void
yp_count_instruction(rb_execution_context_t *ec, const VALUE *pc, unsigned opcode)
{
    const struct yp_context *context = &ec->yarv_prof;
    uintptr_t counters = ISEQ_BODY(ec->cfp->iseq)->yarv_prof.counters;
    (void)opcode;
    if (counters)
        add(counters, pc);
    else if (!context->stream)
        return;
    else if (context->top == ec->cfp && context->segment == context->stream->segment)
        add(context->counters, pc);
    else
        count_in_new_frame(ec, pc);
}

YP_INLINE uint32_t
count_in_table(struct yp_stream *stream, const rb_control_frame_t *cfp, bool ruby)
{
    const struct yp_id_slot *slot = yp_pushed_slot(stream, cfp, ruby);
    if (LIKELY(slot->id)) stream->ids.calls[slot - stream->ids.slots]++;
    return slot->id;
}

/* The counts of code that only one method has run, while there is one Ractor; otherwise NULL. */
YP_INLINE struct yp_counts *
own_counts(const rb_iseq_t *iseq)
{
    const struct rb_iseq_constant_body *body = ISEQ_BODY(iseq);
    if (UNLIKELY(!body->yarv_prof.counters || rb_multi_ractor_p())) return NULL;
    return (struct yp_counts *)(body->yarv_prof.counters + (uintptr_t)body->iseq_encoded -
                                offsetof(struct yp_counts, counters));
}

YP_SLOW_PATH void
count_first_call(struct yp_stream *stream, const rb_control_frame_t *cfp)
{
    if (yp_is_leaf_builtin(yp_frame_iseq(cfp))) return;
    yp_describe_frames(stream, cfp, cfp + 1);
    count_in_table(stream, cfp, cfp->pc != NULL);
}

static __attribute__((noinline)) void
count_unknown_method(struct yp_stream *stream, const rb_control_frame_t *cfp)
{
    uint32_t id = count_in_table(stream, cfp, true);
    struct yp_counts *counts = own_counts(cfp->iseq);
    if (!id) {
        count_first_call(stream, cfp);
    } else if (counts && counts->frame == id) {
        counts->method = yp_pushed_method(cfp);
        counts->markings = yp_markings;
    }
}

/* Ruby's calls are counted beside the counters that are about to be used, which saves a search. */
void
yp_count_enter(rb_execution_context_t *ec, const rb_control_frame_t *cfp)
{
    struct yp_context *context = &ec->yarv_prof;
    if (!cfp->pc) {
        if (UNLIKELY(!count_in_table(context->stream, cfp, false)))
            count_first_call(context->stream, cfp);
        return;
    }
    if (UNLIKELY(context->top == cfp)) context->top = NULL; /* those counters were another's */
    struct yp_counts *counts = own_counts(cfp->iseq);
    if (LIKELY(counts && counts->method == yp_pushed_method(cfp) &&
               counts->markings == yp_markings))
        counts->calls++;
    else
        count_unknown_method(context->stream, cfp);
}

/* Runs once after each switch: a fiber can return into code that was entered before the start. */
void
yp_count_leave(rb_execution_context_t *ec, const rb_control_frame_t *cfp)
{
    struct yp_context *context = &ec->yarv_prof;
    if (context->segment != context->stream->segment)
        yp_describe_frames(context->stream, cfp + 1, RUBY_VM_END_CONTROL_FRAME(ec));
    context->segment = context->stream->segment;
    context->top = NULL;
    context->leave = NULL;
}
