/* A Ractor's samples, from when they are taken until they are written.
 *
 * Taking one only copies pointers, which a signal handler can do. Writing it may have to describe a
 * method, so that waits for the first of: a signal that comes in bytecode, a frame that the
 * interpreter pushes, and a GC, which could free what the sample points to. An interrupt check is
 * the last resort, since it makes compiled code exit. */
#ifndef YP_MRI_SAMPLING_SAMPLES_H
#define YP_MRI_SAMPLING_SAMPLES_H

#include "mri/session/stream.h"
#include "mri/vm/raw_stack.h"
#include "recorder/os/cpu_signals.h"

/* What a sample stands for, and where in its top frame it is. */
struct yp_sample {
    uint64_t cpu_ns, off_cpu_ns; /* both with the GVL */
    struct yp_waits waits;
    uint64_t ago_ns;  /* how long before it was taken all that ended */
    uint64_t capture; /* of its native frames, or 0 */
    uintptr_t machine_pc;
    enum yp_tier tier;
};

/* Frames this deep keep their ids from one sample to the next. */
enum { YP_REMEMBERED_FRAMES = 256 };

struct yp_samples {
    /* For all of this. A signal handler only ever tries it. */
    pthread_mutex_t lock;

    /* The fiber that has the GVL, if any: since when, on which native thread, and its stack. */
    rb_execution_context_t *running;
    uint64_t running_since_ns;
    struct yp_cpu_source *source;
    const VALUE *stack_start, *stack_end;
    bool collecting;

    /* Time that the next sample is to stand for as well, or the next of a very deep stack. */
    uint64_t carried_ns, carried_deep_ns;

    /* A turn lasts from taking the GVL to letting go of it. */
    struct yp_off_cpu {
        uint64_t looked_at_ns, cpu_ns; /* the last look, and the thread's clock then */
        uint64_t seen_in_turn_ns;
        int64_t unplaced_ns; /* by the clocks, less what samples have stood for */
    } off_cpu;

    uint8_t *waiting;
    size_t size, capacity;
    struct yp_waiting_sample *last;
    uint64_t count, unreported_count, unreported_ns; /* of those on the CPU */

    size_t remembered_count;
    struct {
        struct yp_raw_frame frame;
        struct yp_stack_entry place;
    } remembered[YP_REMEMBERED_FRAMES];
};

/* The most words that a VM stack has. */
size_t yp_largest_vm_stack(void);

/* One block, for `free`; or NULL. */
struct yp_samples *yp_samples_new(void);

/* The rest need the lock, and the first two a running fiber. */

struct yp_vm_stack yp_samples_stack(const struct yp_samples *samples);
/* False if the stack can't be read just now. Async-signal-safe. */
bool yp_samples_take(struct yp_samples *samples, const struct yp_vm_stack *stack,
                     struct yp_sample sample);
/* For how long the oldest has waited. */
uint64_t yp_samples_age_ns(const struct yp_samples *samples);

/* Where a probe could run: writes those that are waiting. */
void yp_samples_write(struct yp_stream *stream);
/* Says how many there have been, which gives the real rate. */
void yp_samples_report(struct yp_stream *stream);

#endif
