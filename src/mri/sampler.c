#include "mri/sampler.h"

#include "mri/identity.h"
#include "mri/threads.h"
#include "recorder/clock.h"

static uint64_t interval_ns;

#define PEEK(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)

/* Races with the thread, so it follows no pointer out of the VM stack, which the lock keeps mapped.
 */
static void
sight(const struct yp_stream *stream, uint64_t now_ns, uint64_t delay_ns)
{
    rb_execution_context_t *ec = stream->running;
    struct yp_sighting *sighting = &rb_ec_thread_ptr(ec)->yarv_prof.sighting;
    const rb_control_frame_t *cfp = PEEK(ec->cfp);
    if (!sighting->ns) {
        *sighting = (struct yp_sighting){.ns = 0};
        if ((const VALUE *)cfp >= stream->stack_start &&
            (const VALUE *)(cfp + 2) <= stream->stack_end) {
            const VALUE *ep = PEEK(cfp->ep);
            bool on_stack = ep >= stream->stack_start + 2 && ep < stream->stack_end;
            sighting->cfp = cfp;
            sighting->iseq = PEEK(cfp->iseq);
            sighting->pc = PEEK(cfp->pc);
            sighting->caller_pc = PEEK(cfp[1].pc);
            if (on_stack) sighting->method = PEEK(ep[VM_ENV_DATA_INDEX_ME_CREF]);
        }
    }
    /* A tick also stands for those that it has missed, as far back as the thread has been running.
     */
    uint64_t run_ns = now_ns - stream->running_since_ns;
    sighting->ns +=
        interval_ns + (delay_ns < run_ns ? delay_ns : run_ns) / interval_ns * interval_ns;
    sighting->late |= delay_ns >= interval_ns;
    RUBY_VM_SET_POSTPONED_JOB_INTERRUPT(ec);
}

static uint64_t
tick(void *argument, uint64_t due_ns)
{
    const struct yp_session *session = argument;
    uint64_t now = yp_clock_ns();
    for (const struct yp_stream *stream = session->streams; stream; stream = stream->next) {
        if (stream->running && !stream->collecting) sight(stream, now, now - due_ns);
    }
    return due_ns + ((now - due_ns) / interval_ns + 1) * interval_ns;
}

bool
yp_sampler_start(struct yp_session *session, struct yp_problem *problem)
{
    if (session->settings.mode != YP_MODE_SAMPLE) return true;
    interval_ns = YP_SECOND / session->settings.rate;
    session->sampler = true;
    session->timer = (struct yp_timer){tick, session, &session->streams_lock,
                                       .due_ns = yp_clock_ns() + interval_ns};
    return yp_timer_start(&session->timer, problem);
}

/* Short waits add up until they are worth a stack, which samples them by their length. */
static bool
waits_are_due(const struct yp_thread *thread)
{
    return thread->running_ns + thread->waiting_ns + thread->gvl_ns >= interval_ns;
}

void
yp_sampler_watch(struct yp_stream *stream, rb_execution_context_t *ec)
{
    pthread_mutex_lock(&stream->session->streams_lock);
    bool was_running = stream->running != NULL;
    stream->running = ec;
    if (ec) {
        if (!was_running) stream->running_since_ns = yp_clock_ns();
        stream->stack_start = ec->vm_stack;
        stream->stack_end = ec->vm_stack + ec->vm_stack_size;
        const struct yp_thread *thread = &rb_ec_thread_ptr(ec)->yarv_prof;
        if (thread->sighting.ns || waits_are_due(thread)) RUBY_VM_SET_POSTPONED_JOB_INTERRUPT(ec);
    }
    pthread_mutex_unlock(&stream->session->streams_lock);
}

static const rb_callable_method_entry_t *
as_c_function(VALUE word)
{
    if (RB_SPECIAL_CONST_P(word) || !yp_is_heap_object(word) ||
        rb_objspace_garbage_object_p(word) || !IMEMO_TYPE_P(word, imemo_ment))
        return NULL;
    const rb_callable_method_entry_t *method = (const void *)word;
    return method->def && method->def->type == VM_METHOD_TYPE_CFUNC ? method : NULL;
}

static void
write_sighted_stack(rb_execution_context_t *ec, const struct yp_sighting *seen)
{
    const rb_control_frame_t *cfp = seen->cfp;
    bool in_stack = cfp && cfp + 1 >= ec->cfp && cfp + 1 < RUBY_VM_END_CONTROL_FRAME(ec);
    if (in_stack && cfp >= ec->cfp && (const void *)cfp->iseq == seen->iseq &&
        (seen->iseq || cfp->ep[VM_ENV_DATA_INDEX_ME_CREF] == seen->method)) {
        yp_stream_write_stack(ec, cfp, seen->pc, 0);
    } else if (in_stack) {
        /* JIT code returns from a C function with no check. */
        const rb_callable_method_entry_t *method = seen->iseq ? NULL : as_c_function(seen->method);
        uint32_t leaf = method ? yp_c_function_id(ec->yarv_prof.stream, method) : 0;
        yp_stream_write_stack(ec, cfp + 1, seen->caller_pc, leaf);
    } else {
        yp_stream_write_stack(ec, ec->cfp, ec->cfp->pc, 0);
    }
}

void
yp_sampler_collect(rb_thread_t *th)
{
    struct yp_stream *stream = th->ec->yarv_prof.stream;
    if (waits_are_due(&th->yarv_prof)) {
        yp_stream_sync(th->ec, th->ec->cfp);
        yp_thread_write_spent(th);
    }
    pthread_mutex_lock(&stream->session->streams_lock);
    struct yp_sighting seen = th->yarv_prof.sighting;
    th->yarv_prof.sighting.ns = 0;
    pthread_mutex_unlock(&stream->session->streams_lock);
    if (!seen.ns) return;

    /* If the timer was stopped too, it cannot say where the thread was while off the CPU. */
    uint64_t off_cpu_ns = yp_clock_off_cpu(seen.ns);
    if (seen.late) {
        seen.ns -= off_cpu_ns;
        off_cpu_ns = 0;
    }
    yp_stream_select(th->ec);
    write_sighted_stack(th->ec, &seen);
    yp_ring_write_time(stream->ring, yp_clock_ns());
    yp_ring_write_spent(stream->ring, YP_SPENT_SAMPLE, seen.ns);
    yp_ring_write_spent(stream->ring, YP_SPENT_OFF_CPU, off_cpu_ns);
}
