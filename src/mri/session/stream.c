#include "mri/session/stream.h"

#include "mri/session/identity.h"
#include "mri/session/marks.h"

enum { SMALL_RING = 256 << 10 };

static _Atomic uint64_t segments;

struct yp_stream *
yp_stream_open(struct yp_session *session, rb_ractor_t *ractor, struct yp_samples *samples)
{
    /* Only the main Ractor gets the whole size, so that many of them still take little memory. */
    size_t size = session->settings.bufsize;
    if (ractor != GET_VM()->ractor.main_ractor && size > SMALL_RING)
        size = size / 16 > SMALL_RING ? size / 16 : SMALL_RING;

    size_t sites = session->has_sites ? YP_CACHED_SITES : 0;
    struct yp_stream *stream = calloc(1, sizeof *stream + sites * sizeof *stream->sites);
    if (!stream || (session->sampler && !samples) ||
        !yp_ids_init(&stream->ids, session->channel, session->counting) ||
        !yp_tallies_init(&stream->tallies, session->channel) ||
        !(stream->ring = yp_ring_open(session->channel, size))) {
        if (stream) yp_ids_free(&stream->ids);
        if (stream) yp_tallies_free(&stream->tallies);
        free(samples);
        free(stream);
        yp_channel_fail(session->channel, YP_END_EXHAUSTED);
        return NULL;
    }
    stream->session = session;
    stream->ractor = ractor;
    stream->samples = samples;
    stream->segment = ++segments;
    pthread_mutex_lock(&session->streams_lock);
    stream->next = session->streams;
    session->streams = stream;
    pthread_mutex_unlock(&session->streams_lock);
    return ractor->yarv_prof = stream;
}

void
yp_stream_close(struct yp_stream *stream)
{
    struct yp_session *session = stream->session;
    pthread_mutex_lock(&session->streams_lock);
    struct yp_stream **link = &session->streams;
    while (*link != stream) link = &(*link)->next;
    *link = stream->next;
    pthread_mutex_unlock(&session->streams_lock);

    stream->ractor->yarv_prof = NULL;
    yp_ids_write_calls(&stream->ids);
    yp_ids_free(&stream->ids);
    yp_tallies_write(&stream->tallies);
    yp_tallies_free(&stream->tallies);
    yp_ring_close(stream->ring);
    free(stream->samples);
    free(stream);
}

void
yp_context_attach(rb_execution_context_t *ec, struct yp_stream *stream)
{
    struct yp_context *context = &ec->yarv_prof;
    context->enter = stream->session->enter;
    context->leave = stream->session->leave;
    context->ring = stream->ring;
    context->stream = stream;
}

void
yp_context_detach(rb_execution_context_t *ec)
{
    struct yp_context *context = &ec->yarv_prof;
    context->enter = context->leave = NULL;
    context->ring = NULL;
    context->stream = NULL;
}

uint32_t
yp_position(const rb_control_frame_t *cfp, const VALUE *pc)
{
    return yp_position_in(yp_frame_iseq(cfp), pc);
}

uint32_t
yp_position_in(const rb_iseq_t *iseq, const VALUE *pc)
{
    if (!iseq) return 0;
    size_t position = ((uintptr_t)pc - (uintptr_t)ISEQ_BODY(iseq)->iseq_encoded) / sizeof *pc;
    return position <= ISEQ_BODY(iseq)->iseq_size ? (uint32_t)position : 0;
}

uint32_t
yp_stream_check_depth(const struct yp_stream *stream, size_t depth)
{
    if (depth < YP_MAX_DEPTH) return (uint32_t)depth;
    yp_channel_fail(stream->session->channel, YP_END_EXHAUSTED);
    return 0;
}

void
yp_thread_describe(rb_thread_t *th)
{
    const struct yp_stream *stream = th->ec->yarv_prof.stream;
    struct yp_records *record = yp_record_begin(stream->session->channel, YP_RECORD_THREAD);
    yp_record_uint(record, th->yarv_prof.id);
    yp_record_uint(record, stream->ring->stream);
    yp_record_uint(record, th == th->vm->ractor.main_thread);
    yp_record_string(record, th->name);
    yp_record_uint(record, !th->yarv_prof.ended || th->to_kill);
    yp_record_end(record);
    th->yarv_prof.described = true;
}

void
yp_stream_switch(struct yp_stream *stream, rb_execution_context_t *ec, uint64_t now_ns)
{
    rb_thread_t *th = rb_ec_thread_ptr(ec);
    if (yp_ring_turn(stream->ring, now_ns)) {
        stream->segment = ++segments;
        stream->fiber = 0;
    }
    if (stream->fiber == yp_fiber_id(ec)) return;
    stream->fiber = ec->yarv_prof.id;
    if (!th->yarv_prof.described) yp_thread_describe(th);
    yp_marks_write_origin(ec);
    yp_ring_write_time(stream->ring, now_ns);
    yp_ring_write(stream->ring, YP_TAG_CONTEXT, (const uint64_t[]){th->yarv_prof.id, stream->fiber},
                  2);
}
