/* The probes for each new object, and for memory that is taken with malloc.
 *
 * With no frame probes there is no stack to point into. So each event then comes with a stack of
 * one frame, which is its site, and only now and then with the whole. */
#include "mri/memory/births.h"
#include "mri/sampling/sampler.h"
#include "mri/session/identity.h"
#include "mri/threads/sync.h"
#include "recorder/os/clock.h"

YP_INLINE const rb_control_frame_t *
top_frame(const rb_execution_context_t *ec)
{
    const rb_control_frame_t *cfp = ec->cfp;
    return cfp && yp_is_leaf_builtin(yp_frame_iseq(cfp)) ? cfp + 1 : cfp;
}

static const VALUE no_variables[VM_ENV_DATA_SIZE] = {0, 0,
                                                     VM_FRAME_MAGIC_DUMMY | VM_ENV_FLAG_LOCAL};
static const rb_control_frame_t no_frame = {.ep = &no_variables[VM_ENV_DATA_SIZE - 1]};

YP_INLINE const rb_control_frame_t *
nearest_ruby_frame(const rb_execution_context_t *ec)
{
    for (const rb_control_frame_t *cfp = top_frame(ec); cfp && cfp < RUBY_VM_END_CONTROL_FRAME(ec);
         cfp++) {
        if (yp_frame_iseq(cfp) || yp_is_compiling(cfp)) return cfp;
    }
    return &no_frame;
}

YP_INLINE struct yp_cached_site *
cache_entry(struct yp_stream *stream, const rb_control_frame_t *cfp)
{
    return &stream->sites[(uintptr_t)cfp->pc / sizeof(VALUE) % YP_CACHED_SITES];
}

/* What tells apart frames with one iseq and pc. One that compiles a file has no pc, and its iseq's
 * address can be another's after any collection. */
YP_INLINE VALUE
method_of(const rb_control_frame_t *cfp)
{
    return LIKELY(cfp->pc) ? cfp->ep[VM_ENV_DATA_INDEX_ME_CREF] : yp_markings;
}

static void
cache_site(struct yp_stream *stream, const rb_control_frame_t *cfp, struct yp_stack_entry place,
           uint32_t id)
{
    struct yp_cached_site *cached = cache_entry(stream, cfp);
    *cached = (struct yp_cached_site){cfp->pc, cfp->iseq, method_of(cfp),   yp_address_epoch,
                                      id,      0,         {YP_TAG_STACK, 1}};
    uint8_t *end = yp_put_uint(yp_put_uint(cached->event + 2, place.frame), place.position);
    cached->size = (uint8_t)(end - cached->event);
}

/* False if the site is new. */
static __attribute__((noinline)) bool
recall_site(struct yp_stream *stream, const rb_control_frame_t *cfp)
{
    if (!yp_frame_iseq(cfp)) return false;
    struct yp_id_key key =
        yp_frame_key(VM_FRAME_TYPE(cfp), cfp->iseq, rb_vm_frame_method_entry(cfp));
    struct yp_stack_entry place = {yp_ids_slot(&stream->ids, key)->id, yp_position(cfp, cfp->pc)};
    uint32_t id = place.frame ? yp_site_find(place) : 0;
    if (id) cache_site(stream, cfp, place, id);
    return id != 0;
}

/* NULL if it is new. YJIT can leave another method's pc in a frame, so that alone won't do. */
YP_INLINE const struct yp_cached_site *
find_site(const rb_execution_context_t *ec, struct yp_stream *stream)
{
    const rb_control_frame_t *cfp = nearest_ruby_frame(ec);
    const struct yp_cached_site *cached = cache_entry(stream, cfp);
    bool known = cached->pc == cfp->pc && cached->iseq == cfp->iseq &&
                 cached->method == method_of(cfp) && cached->epoch == yp_address_epoch;
    return LIKELY(known) || recall_site(stream, cfp) ? cached : NULL;
}

YP_INLINE uint8_t *
put_position(uint8_t *cursor, rb_execution_context_t *ec)
{
    struct yp_context *context = &ec->yarv_prof;
    const rb_control_frame_t *cfp = LIKELY(ec->cfp == context->top) ? ec->cfp : top_frame(ec);
    if (UNLIKELY(cfp != context->top || !cfp)) return cfp == context->top ? cursor : NULL;
    if (cfp->pc == context->pc) return cursor;
    context->pc = cfp->pc;
    return yp_put_event(cursor, YP_TAG_AT, yp_position(cfp, cfp->pc));
}

/* With no class, the bytes are malloc's. */
YP_INLINE uint8_t *
put_taken(uint8_t *cursor, uint32_t class_id, size_t bytes)
{
    if (class_id) return yp_put_event(cursor, YP_TAG_ALLOCATION, class_id);
    uint8_t *end = yp_put_uint(cursor + 2, bytes);
    cursor[0] = YP_TAG_MALLOC;
    cursor[1] = (uint8_t)(end - cursor - 2);
    return end;
}

YP_INLINE void
note_birth(struct yp_stream *stream, VALUE object, uint32_t site)
{
    if (!object || !yp_births_kept) return;
    stream->newest = object;
    yp_birth_set(object, yp_birth_now(site));
}

/* False if it has done nothing. */
YP_INLINE bool
take_quickly(rb_execution_context_t *ec, VALUE object, uint32_t class_id, size_t bytes)
{
    struct yp_stream *stream = ec->yarv_prof.stream;
    struct yp_ring *ring = ec->yarv_prof.ring;
    uint8_t *cursor = yp_ring_cursor(ring);
    if (UNLIKELY(!yp_ring_ready(ring, cursor))) return false;

    const struct yp_cached_site *cached = NULL;
    if (stream->session->has_sites) {
        cached = find_site(ec, stream);
        if (UNLIKELY(!cached || bytes >= yp_sites[cached->id].countdown)) return false;
    }
    if (cached && !stream->session->enter) {
        memcpy(cursor, cached->event, sizeof cached->event);
        cursor += cached->size;
    } else if (UNLIKELY(!(cursor = put_position(cursor, ec)))) {
        return false;
    }
    yp_ring_publish(ring, put_taken(cursor, class_id, bytes));
    if (!cached) return true;
    yp_sites[cached->id].countdown -= (uint32_t)bytes;
    note_birth(stream, object, cached->id);
    return true;
}

static struct yp_stack_entry
entry_at(void *stack, uint32_t index)
{
    return ((const struct yp_stack_entry *)stack)[index];
}

static void
give_stack(const struct yp_stream *stream, struct yp_stack_entry *stack, uint32_t depth)
{
    if (!stream->session->enter) yp_ring_write_stack(stream->ring, depth, entry_at, stack);
}

/* False if there is no memory for it. */
static bool
sample_stack(rb_execution_context_t *ec, const rb_control_frame_t *top, uint32_t id, size_t bytes)
{
    struct yp_stream *stream = ec->yarv_prof.stream;
    const rb_control_frame_t *end = RUBY_VM_END_CONTROL_FRAME(ec);
    uint32_t depth = top == &no_frame ? 0 : yp_stream_check_depth(stream, (size_t)(end - top));
    struct yp_stack_entry *stack = malloc((depth + 1) * sizeof *stack);
    if (!stack) return false;
    for (uint32_t i = 0; i < depth; i++) stack[i] = yp_site_place(stream, end - 1 - i);
    give_stack(stream, stack, depth);
    /* Memory from malloc is mostly for the object that the same instruction has just made. */
    if (yp_births_kept)
        yp_birth_sample(ec, stream->newest, id, yp_sites[id].interval, stack, depth);
    yp_site_restart(&yp_sites[id], bytes, depth);
    free(stack);
    return true;
}

static void
count_at_site(rb_execution_context_t *ec, VALUE object, size_t bytes)
{
    struct yp_stream *stream = ec->yarv_prof.stream;
    const rb_control_frame_t *cfp = nearest_ruby_frame(ec);
    struct yp_stack_entry place = yp_site_place(stream, cfp);
    uint32_t id = yp_site_id(stream, cfp, place);
    cache_site(stream, cfp, place, id);
    note_birth(stream, object, id);
    if (bytes < yp_sites[id].countdown)
        yp_sites[id].countdown -= (uint32_t)bytes;
    else if (sample_stack(ec, cfp, id, bytes))
        return;
    give_stack(stream, &place, 1);
}

static size_t
slot_bytes(size_t size)
{
    return 5 * sizeof(VALUE) << (31 - yp_slot_class(size));
}

YP_SLOW_PATH void
take_slowly(rb_execution_context_t *ec, VALUE object, size_t size)
{
    int saved_errno = errno;
    struct yp_stream *stream = ec->yarv_prof.stream;
    if (stream->session->enter) {
        yp_stream_sync(ec, top_frame(ec));
    } else {
        yp_sampler_write(stream); /* or their times would come after a later one */
        yp_stream_select(ec);
        yp_ring_write_time(stream->ring, yp_clock_ns());
    }
    if (stream->session->has_sites) count_at_site(ec, object, object ? slot_bytes(size) : size);
    uint32_t class_id = object ? yp_class_id(stream, object, size) : 0;
    yp_ring_resume(stream->ring);
    if (class_id || !object)
        yp_ring_publish(stream->ring, put_taken(yp_ring_cursor(stream->ring), class_id, size));
    errno = saved_errno;
}

void
yp_on_allocation(VALUE object, size_t size)
{
    rb_execution_context_t *ec = GET_EC();
    if (UNLIKELY(!ec->yarv_prof.stream)) {
        if (yp_births_kept) yp_birth_set(object, 0);
        return;
    }
    uint32_t class_id = yp_ids_slot(&ec->yarv_prof.stream->ids, yp_class_key(object, size))->id;
    if (UNLIKELY(!class_id || !take_quickly(ec, object, class_id, slot_bytes(size))))
        take_slowly(ec, object, size);
}

void
yp_on_malloc(size_t bytes)
{
    rb_execution_context_t *ec = rb_current_execution_context(false);
    if (!ec || !ec->yarv_prof.stream || rb_ec_thread_ptr(ec)->blocking_region_buffer ||
        rb_during_gc())
        return;
    if (UNLIKELY(!take_quickly(ec, Qfalse, 0, bytes))) take_slowly(ec, Qfalse, bytes);
}
