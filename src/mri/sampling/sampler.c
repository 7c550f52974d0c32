#include "mri/sampling/sampler.h"

#include "mri/jit/tiers.h"
#include "mri/sampling/native.h"
#include "mri/sampling/off_cpu.h"
#include "mri/session/counts.h"
#include "mri/session/waits.h"
#include "mri/vm/machine_pc.h"
#include "mri/vm/stack_room.h"

enum {
    /* A sample stands for at least this much for each frame, which bounds a deep stack's cost. */
    LEAST_NS_PER_FRAME = 500,
    /* As long as the writer lets events wait. */
    OVERDUE_NS = 100 * YP_MILLISECOND,
    /* A wait this long gets a stack of its own. Shorter ones get one in about this much. */
    EXACT_WAIT_NS = 100 * YP_MICROSECOND,
    SHORT_WAITS_NS = YP_MILLISECOND,
    /* A thread that has run this long is worth a perf event. */
    BUSY_NS = 2 * YP_MILLISECOND,
    /* What writing samples may use of the stack that Ruby keeps for signal handlers. */
    WRITING_STACK = 8 << 10,
};

/* The stream whose GVL this native thread has. */
static _Thread_local struct yp_stream *own_stream;

void
yp_sampler_write(struct yp_stream *stream)
{
    if (!stream->samples) return;
    int saved_errno = errno;
    yp_touch_stack();
    pthread_mutex_lock(&stream->samples->lock);
    yp_samples_write(stream);
    pthread_mutex_unlock(&stream->samples->lock);
    errno = saved_errno;
}

void
yp_sampler_flush(struct yp_stream *stream)
{
    if (!stream->samples) return;
    yp_sampler_write(stream);
    yp_samples_report(stream);
}

static void
write_at_next_frame(rb_execution_context_t *ec, const rb_control_frame_t *cfp)
{
    (void)cfp;
    ec->yarv_prof.enter = NULL;
    if (ec->yarv_prof.stream) yp_sampler_write(ec->yarv_prof.stream);
}

/* Compiled code pushes its own frames, so it can go on for ever without the interpreter's. An
 * interrupt check makes it exit, except the one with which C code ends a wait. */
static void
arrange_writing(const struct yp_stream *stream, bool ends_wait)
{
    const struct yp_samples *samples = stream->samples;
    samples->running->yarv_prof.enter = write_at_next_frame;
    /* A long C call, such as a match, may check for interrupts. */
    bool overdue = (ends_wait || !*yp_jit_name()) && yp_samples_age_ns(samples) > OVERDUE_NS;
    if (overdue || samples->size > samples->capacity / 2)
        RUBY_VM_SET_POSTPONED_JOB_INTERRUPT(samples->running);
}

static bool
can_sample(const struct yp_stream *stream)
{
    const struct yp_samples *samples = stream->samples;
    return samples->running && !samples->collecting && !stream->session->objects_may_move;
}

static bool
has_stack_to_write(const ucontext_t *context)
{
    uintptr_t left = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)context->uc_stack.ss_sp;
    return left >= WRITING_STACK && left < context->uc_stack.ss_size;
}

static void
take_own_sample(struct yp_stream *stream, uint64_t ns, const ucontext_t *context)
{
    struct yp_samples *samples = stream->samples;
    struct yp_vm_stack stack = yp_samples_stack(samples);
    uint64_t least_ns = yp_raw_stack_depth(&stack) * LEAST_NS_PER_FRAME;
    uint64_t *owed_ns = ns < least_ns ? &samples->carried_deep_ns : &samples->carried_ns;
    *owed_ns += ns;
    if (!least_ns || *owed_ns < least_ns) return;

    struct yp_sample sample = {
        .cpu_ns = *owed_ns,
        .off_cpu_ns = yp_off_cpu_share(samples),
        .machine_pc = yp_machine_pc(context, stack.top),
    };
    sample.tier =
        yp_tier_interrupted(stream->session, samples->running, context, sample.machine_pc);
    if (stream->session->settings.native)
        sample.capture = yp_native_capture(samples->running, context);
    if (!yp_samples_take(samples, &stack, sample)) return;
    *owed_ns = 0;
    samples->off_cpu.unplaced_ns -= (int64_t)sample.off_cpu_ns;
    if (yp_interrupted_bytecode(context) && has_stack_to_write(context))
        yp_samples_write(stream);
    else
        arrange_writing(stream, false);
}

/* The time that this leaves out is GC's or a wait's, which are measured, or the recorder's own. */
static void
on_signal(uint64_t ns, const ucontext_t *context)
{
    struct yp_stream *stream = own_stream;
    if (!stream) yp_native_note(ns, context);
    if (!stream || pthread_mutex_trylock(&stream->samples->lock) != 0) return;
    if (can_sample(stream)) take_own_sample(stream, ns, context);
    pthread_mutex_unlock(&stream->samples->lock);
}

static bool
take_waits(const struct yp_stream *stream, struct yp_waits waits)
{
    struct yp_samples *samples = stream->samples;
    struct yp_vm_stack stack = yp_samples_stack(samples);
    return can_sample(stream) &&
           yp_samples_take(samples, &stack, (struct yp_sample){.waits = waits});
}

/* Very short waits add up until one is picked for all. That is one during which the clock passed a
 * round number, so its chance follows its length. */
static void
place_wait(const struct yp_stream *stream, struct yp_waits wait)
{
    const struct yp_samples *samples = stream->samples;
    struct yp_waits *sum = &rb_ec_thread_ptr(samples->running)->yarv_prof.unwritten;
    if (yp_waits_total(&wait) >= EXACT_WAIT_NS && take_waits(stream, wait)) return;
    yp_waits_add(sum, wait);
    uint64_t chance_ns = samples->running_since_ns % SHORT_WAITS_NS;
    if (chance_ns < yp_waits_total(&wait) && take_waits(stream, *sum)) *sum = YP_NO_WAIT;
}

void
yp_sampler_watch(struct yp_stream *stream, rb_execution_context_t *ec, struct yp_waits wait)
{
    struct yp_samples *samples = stream->samples;
    if (!samples) return;
    int saved_errno = errno;
    bool native = stream->session->settings.native;
    own_stream = NULL; /* it can be an earlier recording's, and a signal can come within the join */
    struct yp_cpu_source *source = ec ? yp_cpu_signals_join() : NULL;
    if (ec && !source) yp_channel_fail(stream->session->channel, YP_END_EXHAUSTED);
    own_stream = source ? stream : NULL;

    pthread_mutex_lock(&samples->lock);
    if (source && !samples->running) samples->running_since_ns = yp_clock_ns();
    if (!source && samples->running) {
        yp_off_cpu_end_turn(samples);
        if (native) yp_native_leave(samples);
    }
    samples->running = source ? ec : NULL;
    samples->source = source;
    if (source) {
        samples->stack_start = ec->vm_stack;
        samples->stack_end = ec->vm_stack + ec->vm_stack_size;
        bool ends_wait = yp_waits_total(&wait) > 0;
        if (!native || !yp_native_return(samples, &wait, can_sample(stream)))
            place_wait(stream, wait);
        if (samples->last) arrange_writing(stream, ends_wait);
    }
    pthread_mutex_unlock(&samples->lock);
    errno = saved_errno;
}

static void
set_collecting(struct yp_samples *samples, bool collecting)
{
    pthread_mutex_lock(&samples->lock);
    samples->collecting = collecting;
    pthread_mutex_unlock(&samples->lock);
}

void
yp_sampler_gc_enter(struct yp_stream *stream)
{
    if (!stream || !stream->samples) return;
    yp_touch_stack(); /* an overflow after the next line would leave the sampler off */
    set_collecting(stream->samples, true);
    yp_sampler_write(stream);
}

void
yp_sampler_gc_marks(void)
{
    if (!yp_session || !yp_session->sampler || yp_session->objects_may_move || !rb_during_gc())
        return;
    yp_session->objects_may_move = true;
    rb_ractor_t *ractor = NULL;
    ccan_list_for_each (&GET_VM()->ractor.set, ractor, vmlr_node) {
        struct yp_stream *stream = ractor->yarv_prof;
        if (!stream) continue;
        yp_sampler_write(stream);
        stream->samples->remembered_count = 0;
    }
}

void
yp_sampler_gc_exit(struct yp_stream *stream)
{
    if (yp_session) yp_session->objects_may_move = false;
    if (stream && stream->samples) set_collecting(stream->samples, false);
}

/* Returns the running thread's source if it is due a perf event. */
static struct yp_cpu_source *
look_at(const struct yp_stream *stream)
{
    struct yp_samples *samples = stream->samples;
    if (pthread_mutex_trylock(&samples->lock) != 0) return NULL;
    struct yp_cpu_source *source = samples->source;
    if (!can_sample(stream))
        samples->off_cpu.looked_at_ns = 0;
    else if (yp_off_cpu_look(samples))
        arrange_writing(stream, false);
    bool due = source && !source->tried_event && yp_clock_read(source->clock) >= BUSY_NS;
    pthread_mutex_unlock(&samples->lock);
    return due ? source : NULL;
}

static uint64_t
look_around(void *argument, uint64_t due_ns)
{
    struct yp_session *session = argument;
    struct yp_cpu_source *busy = NULL;
    for (const struct yp_stream *stream = session->streams; stream; stream = stream->next) {
        struct yp_cpu_source *source = look_at(stream);
        if (source) busy = source;
    }
    yp_counts_save_if_due(session);
    pthread_mutex_unlock(&session->streams_lock);
    if (busy && !yp_cpu_source_speed_up(busy)) session->perf_refused = true;
    yp_cpu_signals_tidy();
    yp_native_collect(session);
    pthread_mutex_lock(&session->streams_lock);
    return due_ns + ((yp_clock_ns() - due_ns) / YP_LOOK_EVERY_NS + 1) * YP_LOOK_EVERY_NS;
}

bool
yp_sampler_start(struct yp_session *session, struct yp_error *error)
{
    if (!session->sampler) return true;
    yp_machine_pc_init();
    if (!yp_native_start(session, error)) return false;
    yp_cpu_signals_start(YP_SECOND / session->settings.rate, on_signal);
    session->timer = (struct yp_timer){look_around, session, &session->streams_lock,
                                       .due_ns = yp_clock_ns() + BUSY_NS};
    return yp_timer_start(&session->timer, error);
}

void
yp_sampler_stop(const struct yp_session *session)
{
    if (!session->sampler) return;
    yp_cpu_signals_stop();
    yp_native_stop(session);
}
