#include "mri/sampling/samples.h"

#include "mri/session/identity.h"
#include "mri/session/waits.h"
#include "mri/vm/machine_pc.h"
#include "recorder/native/capture.h"
#include "recorder/os/clock.h"

enum { DEEPEST_STACKS = 8, FEWEST_TO_REPORT = 16 };

/* Its frames follow it, unless they are those of the one before. */
struct yp_waiting_sample {
    struct yp_sample sample;
    uint64_t time_ns;
    rb_execution_context_t *fiber;
    const struct yp_raw_frame *frames;
    size_t depth, size;
};

size_t
yp_largest_vm_stack(void)
{
    const rb_vm_t *vm = GET_VM();
    size_t thread = vm->default_params.thread_vm_stack_size;
    size_t fiber = vm->default_params.fiber_vm_stack_size;
    return (thread > fiber ? thread : fiber) / sizeof(VALUE);
}

struct yp_samples *
yp_samples_new(void)
{
    /* Few of its pages are ever touched. */
    size_t deepest = yp_largest_vm_stack() * sizeof(VALUE) / sizeof(rb_control_frame_t);
    size_t capacity = DEEPEST_STACKS * deepest * sizeof(struct yp_raw_frame);
    struct yp_samples *samples = malloc(sizeof *samples + capacity);
    if (!samples) return NULL;
    *samples = (struct yp_samples){.lock = PTHREAD_MUTEX_INITIALIZER,
                                   .waiting = (uint8_t *)(samples + 1),
                                   .capacity = capacity};
    return samples;
}

struct yp_vm_stack
yp_samples_stack(const struct yp_samples *samples)
{
    return (struct yp_vm_stack){samples->stack_start, samples->stack_end,
                                __atomic_load_n(&samples->running->cfp, __ATOMIC_RELAXED),
                                samples->stack_start};
}

static void
add_times(struct yp_sample *sum, const struct yp_sample *more)
{
    sum->cpu_ns += more->cpu_ns;
    sum->off_cpu_ns += more->off_cpu_ns;
    yp_waits_add(&sum->waits, more->waits);
    if (more->capture) sum->capture = YP_NO_CAPTURE;
}

bool
yp_samples_take(struct yp_samples *samples, const struct yp_vm_stack *stack,
                struct yp_sample sample)
{
    struct yp_waiting_sample *last = samples->last;
    struct yp_waiting_sample *next = (void *)(samples->waiting + samples->size);
    struct yp_raw_frame *frames = (void *)(next + 1);
    size_t depth = yp_raw_stack_depth(stack), frames_size = depth * sizeof *frames;
    if (!depth) return false;
    /* Only one long C call fills it, so the stack is still the last one's. */
    if (samples->size + sizeof *next + frames_size > samples->capacity) {
        if (last) add_times(&last->sample, &sample);
        return last != NULL;
    }
    if (!yp_raw_stack_read(stack, frames)) return false;

    bool same = last && last->depth == depth && memcmp(last->frames, frames, frames_size) == 0;
    *next = (struct yp_waiting_sample){
        .sample = sample,
        .time_ns = yp_clock_ns(),
        .fiber = samples->running,
        .frames = same ? last->frames : frames,
        .depth = depth,
        .size = sizeof *next + (same ? 0 : frames_size),
    };
    samples->size += next->size;
    samples->last = next;
    return true;
}

uint64_t
yp_samples_age_ns(const struct yp_samples *samples)
{
    const struct yp_waiting_sample *first = (const void *)samples->waiting;
    return samples->last ? samples->last->time_ns - first->time_ns : 0;
}

static struct yp_stack_entry
place_of(struct yp_stream *stream, const struct yp_raw_frame *frame, size_t index)
{
    struct yp_samples *samples = stream->samples;
    if (index < samples->remembered_count &&
        memcmp(&samples->remembered[index].frame, frame, sizeof *frame) == 0)
        return samples->remembered[index].place;

    struct yp_stack_entry place = {yp_frame_id_of(stream, frame->magic, frame->iseq, frame->method),
                                   yp_position_in(frame->iseq, frame->pc)};
    if (index < YP_REMEMBERED_FRAMES) {
        samples->remembered[index].frame = *frame;
        samples->remembered[index].place = place;
        if (index == samples->remembered_count) samples->remembered_count++;
    }
    return place;
}

struct writing {
    struct yp_stream *stream;
    const struct yp_waiting_sample *waiting;
};

static struct yp_stack_entry
place_at(void *argument, uint32_t index)
{
    const struct writing *writing = argument;
    const struct yp_waiting_sample *waiting = writing->waiting;
    if (index == waiting->depth) return (struct yp_stack_entry){yp_compiler_id(writing->stream), 0};

    const struct yp_raw_frame *frame = &waiting->frames[index];
    struct yp_stack_entry place = place_of(writing->stream, frame, index);
    if (index + 1 == waiting->depth && frame->iseq && waiting->sample.machine_pc)
        place.position = yp_machine_position(waiting->sample.machine_pc, frame->iseq,
                                             place.position, index ? frame[-1].iseq : NULL);
    return place;
}

static void
write_capture(struct yp_ring *ring, uint64_t capture)
{
    uint8_t bytes[YP_MAX_UINT_SIZE];
    uint64_t size = (uint64_t)(yp_put_uint(bytes, capture) - bytes);
    yp_ring_write(ring, YP_TAG_NATIVE, (const uint64_t[]){size, capture}, 2);
}

static void
write_one(struct yp_stream *stream, const struct yp_waiting_sample *waiting)
{
    const struct yp_sample *sample = &waiting->sample;
    struct yp_ring *ring = stream->ring;
    uint32_t depth =
        yp_stream_check_depth(stream, waiting->depth + (sample->tier == YP_TIER_COMPILER));
    yp_stream_switch(stream, waiting->fiber, waiting->time_ns);
    yp_ring_write_stack(ring, depth, place_at, &(struct writing){stream, waiting});
    if (sample->capture) write_capture(ring, sample->capture);
    uint64_t end_ns = waiting->time_ns - sample->ago_ns;
    yp_waits_write(ring, &sample->waits, end_ns);
    if (!sample->cpu_ns && !sample->off_cpu_ns) return;

    yp_ring_write_time(ring, end_ns);
    yp_ring_write_spent(ring, YP_SPENT_SAMPLE, sample->cpu_ns + sample->off_cpu_ns);
    if (sample->tier != YP_TIER_C)
        yp_ring_write(ring, YP_TAG_TIER, (const uint64_t[]){1, sample->tier}, 2);
    yp_ring_write_spent(ring, YP_SPENT_OFF_CPU, sample->off_cpu_ns);
    stream->samples->unreported_count += sample->cpu_ns > 0;
    stream->samples->unreported_ns += sample->cpu_ns;
}

void
yp_samples_write(struct yp_stream *stream)
{
    struct yp_samples *samples = stream->samples;
    if (!samples->last) return;
    yp_ring_pause(stream->ring);
    for (size_t at = 0; at < samples->size;) {
        const struct yp_waiting_sample *waiting = (const void *)(samples->waiting + at);
        write_one(stream, waiting);
        at += waiting->size;
    }
    samples->size = 0;
    samples->last = NULL;
    /* Ever more rarely, but enough for a process that is killed to leave a rate. */
    if (samples->unreported_count >= samples->count + FEWEST_TO_REPORT) yp_samples_report(stream);
}

void
yp_samples_report(struct yp_stream *stream)
{
    struct yp_samples *samples = stream->samples;
    if (!samples->unreported_count) return;
    struct yp_records *record = yp_record_begin(stream->session->channel, YP_RECORD_SAMPLING);
    yp_record_uint(record, samples->unreported_count);
    yp_record_uint(record, samples->unreported_ns);
    yp_record_uint(record, stream->session->perf_refused);
    yp_record_end(record);
    samples->count += samples->unreported_count;
    samples->unreported_count = samples->unreported_ns = 0;
}
