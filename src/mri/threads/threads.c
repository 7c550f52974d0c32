#include "mri/threads/threads.h"

#include "mri/sampling/sampler.h"
#include "mri/sampling/samples.h"
#include "mri/session/identity.h"
#include "mri/session/waits.h"
#include "mri/threads/gvl.h"
#include "mri/threads/sync.h"
#include "recorder/os/clock.h"
#include "recorder/os/cpu_signals.h"

void
yp_on_fiber_switch(rb_thread_t *th, rb_execution_context_t *next, bool finished)
{
    rb_execution_context_t *ec = th->ec;
    struct yp_stream *stream = ec->yarv_prof.stream;
    if (!stream) return;
    yp_ring_pause(stream->ring);
    if (stream->samples) {
        /* Until a continuation is restored, the stack is half one and half another. */
        yp_sampler_watch(stream, next == ec ? NULL : next, YP_NO_WAIT);
        if (stream->samples->last) yp_sampler_write(stream);
    }
    if (finished && stream->fiber == ec->yarv_prof.id && stream->fiber) {
        yp_ring_write(stream->ring, YP_TAG_FIBER_END, NULL, 0);
        stream->fiber = 0;
    }
    /* A continuation replaces the stack of the fiber that it is in. */
    if (next == ec) next->yarv_prof.segment = 0;
    yp_context_detach(ec);
    yp_context_attach(next, stream);
    if (stream->session->channel->timed && !th->yarv_prof.resumed_ns)
        th->yarv_prof.resumed_ns = yp_clock_ns();
}

void
yp_on_continuation(rb_thread_t *th, bool restored)
{
    if (!restored)
        yp_on_fiber_switch(th, th->ec, false);
    else if (th->ec->yarv_prof.stream)
        yp_sampler_watch(th->ec->yarv_prof.stream, th->ec, YP_NO_WAIT);
}

static void
flush_thread(struct yp_session *session, rb_thread_t *th)
{
    struct yp_thread_state *thread = &th->yarv_prof;
    if (!th->ec->yarv_prof.stream) return;
    yp_sampler_flush(th->ec->yarv_prof.stream);
    if (yp_mode_has(session->settings.mode, YP_TIMES_CODE)) {
        /* The wait is written as far as it has got, and goes on. */
        uint64_t now = yp_clock_ns();
        bool suspended = thread->suspended_ns != 0;
        bool ready = suspended && thread->ready_ns >= thread->suspended_ns;
        if (suspended) yp_waits_add(&thread->unwritten, yp_thread_end_wait(th, now, 0));
        yp_stream_sync(th->ec, th->ec->cfp);
        yp_thread_write_spent(th);
        if (suspended) thread->suspended_ns = now;
        if (ready) thread->ready_ns = now;
    }
}

/* A thread can have been named since it was described. */
static void
flush_living_thread(struct yp_session *session, rb_thread_t *th)
{
    flush_thread(session, th);
    if (th->ec->yarv_prof.stream && th->yarv_prof.described && RTEST(th->name))
        yp_thread_describe(th);
}

void
yp_on_thread_end(rb_thread_t *th)
{
    struct yp_stream *stream = th->ec->yarv_prof.stream;
    if (!stream) return;
    /* Ending a wait starts the thread's samples again, so that must not be left until later. */
    if (th->yarv_prof.suspended_ns) yp_thread_begin_running(th, yp_clock_ns());
    yp_stream_stop_producing(stream);
    if (stream->samples) yp_cpu_signals_end_thread();
    flush_thread(yp_session, th);
    th->yarv_prof.ended = true;
    if (th->yarv_prof.described) {
        yp_thread_describe(th);
        yp_stream_select(th->ec);
        yp_ring_write(stream->ring, YP_TAG_THREAD_END, NULL, 0);
        stream->fiber = 0;
    }
    yp_context_detach(th->ec);
    if (th->invoke_type == thread_invoke_type_ractor_proc) yp_stream_close(stream);
}

static void
each_thread(void (*visit)(struct yp_session *, rb_thread_t *), struct yp_session *session)
{
    rb_ractor_t *ractor = NULL;
    rb_thread_t *th = NULL;
    ccan_list_for_each (&GET_VM()->ractor.set, ractor, vmlr_node) {
        ccan_list_for_each (&ractor->threads.set, th, lt_node) visit(session, th);
    }
}

static void
begin_thread(struct yp_session *session, rb_thread_t *th)
{
    /* One with no stack is past its end hook, and would never be detached. */
    if (!th->ec->cfp) return;
    yp_thread_attach(session, th);
    struct yp_stream *stream = th->ec->yarv_prof.stream;
    if (!stream) return;
    /* It may go on in the middle of Ruby code, where only a twin would notice. */
    if (yp_jit_held) yp_describe_frames(stream, th->ec->cfp, RUBY_VM_END_CONTROL_FRAME(th->ec));
    if (!yp_mode_has(session->settings.mode, YP_TIMES_CODE) || th == GET_THREAD()) return;
    th->yarv_prof.suspended_ns = yp_clock_ns();
    if (th->status != THREAD_RUNNABLE) return;
    th->yarv_prof.ready_ns = th->yarv_prof.suspended_ns;
    RUBY_VM_SET_POSTPONED_JOB_INTERRUPT(th->ec); /* in case it runs in another Ractor */
}

void
yp_threads_begin(struct yp_session *session)
{
    session->clock_cost_ns = yp_clock_cost_ns();
    each_thread(begin_thread, session);
    rb_thread_t *th = GET_THREAD();
    if (yp_mode_has(session->settings.mode, YP_TIMES_CODE) && th->ec->yarv_prof.stream)
        yp_thread_begin_running(th, yp_clock_ns());
}

void
yp_threads_flush(struct yp_session *session)
{
    each_thread(flush_living_thread, session);
}

static void
end_thread(struct yp_session *unused, rb_thread_t *th)
{
    (void)unused;
    yp_context_detach(th->ec);
}

void
yp_threads_end(void)
{
    each_thread(end_thread, NULL);
}
