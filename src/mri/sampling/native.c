#include "mri/sampling/native.h"

#include "mri/session/waits.h"
#include "mri/vm/jit_map.h"
#include "mri/vm/machine_pc.h"
#include "recorder/native/answers.h"
#include "recorder/native/capture.h"
#include "recorder/native/launch.h"

enum {
    MOST_NOTES = 2048,
    /* With no limit on its stack, Ruby counts much that is not stack as the main thread's. */
    LARGEST_STACK = 1 << 30,
};

/* What a thread has done since it let go of the GVL. Each note stands for `stride` signals. */
struct notes {
    const rb_execution_context_t *fiber;
    struct yp_address_range stack;
    size_t count, stride, signals;
    struct note {
        uint64_t capture, ns;
    } all[MOST_NOTES];
};

static struct yp_answers answers;
static uint64_t recording; /* the serial of the session that has them, or 0 */

static _Thread_local struct {
    uint64_t recording;
    struct notes *_Atomic notes; /* while it is without the GVL */
} own;

bool
yp_native_start(const struct yp_session *session, struct yp_error *error)
{
    recording = 0;
    if (!session->settings.native) return true;
    answers = (struct yp_answers){yp_unwinder_launch((uintptr_t)yp_instructions[0], error),
                                  session->channel, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (!answers.exchange) return false;
    yp_capture_prepare(answers.exchange);
    recording = session->serial;
    return true;
}

void
yp_native_collect(const struct yp_session *session)
{
    if (recording == session->serial) yp_answers_collect(&answers);
}

void
yp_native_flush(const struct yp_session *session)
{
    if (recording == session->serial) yp_answers_await(&answers);
}

void
yp_native_stop(const struct yp_session *session)
{
    if (recording == session->serial) yp_unwinder_dismiss(answers.exchange);
    recording = 0;
}

static struct yp_address_range
stack_of(const rb_execution_context_t *ec)
{
    uintptr_t end = (uintptr_t)ec->machine.stack_start;
    size_t size = ec->machine.stack_maxsize;
    return (struct yp_address_range){end - (size < LARGEST_STACK ? size : LARGEST_STACK), end};
}

static uint64_t
capture(struct yp_address_range stack, const ucontext_t *context)
{
    struct yp_address_range compiled;
    yp_jit_map_bounds(&compiled.start, &compiled.end);
    return yp_capture(answers.exchange, context, stack, compiled);
}

/* C code pushes a block's frame before it calls the VM to run that. It is not the block's code. */
static bool
is_about_to_begin(const rb_execution_context_t *ec)
{
    const rb_control_frame_t *top = ec->cfp;
    /* Flags are no number while their frame's variables move to the heap. */
    const rb_iseq_t *iseq =
        RB_FIXNUM_P(top->ep[VM_ENV_DATA_INDEX_FLAGS]) ? yp_frame_iseq(top) : NULL;
    return iseq && !yp_may_be_compiled(top) && top->pc == ISEQ_BODY(iseq)->iseq_encoded &&
           yp_jit_compiling_for != ec;
}

uint64_t
yp_native_capture(const rb_execution_context_t *ec, const ucontext_t *context)
{
    if (yp_interrupted_bytecode(context) || is_about_to_begin(ec)) return 0;
    return capture(stack_of(ec), context);
}

void
yp_native_leave(const struct yp_samples *samples)
{
    struct yp_cpu_source *source = samples->source;
    own.notes = NULL;
    if (!source->extra) source->extra = malloc(sizeof(struct notes));
    struct notes *notes = source->extra;
    if (!notes) return;
    notes->fiber = samples->running;
    notes->stack = stack_of(samples->running);
    notes->count = notes->signals = 0;
    notes->stride = 1;
    own.recording = recording;
    own.notes = notes;
}

static struct notes *
own_notes(void)
{
    return own.recording == recording ? own.notes : NULL;
}

static void
halve(struct notes *notes)
{
    notes->count /= 2;
    notes->stride *= 2;
    for (size_t i = 0; i < notes->count; i++) {
        const struct note *pair = &notes->all[2 * i];
        notes->all[i] = (struct note){pair[0].capture, pair[0].ns + pair[1].ns};
    }
}

void
yp_native_note(uint64_t ns, const ucontext_t *context)
{
    struct notes *notes = own_notes();
    if (!notes) return;
    if (notes->signals++ % notes->stride == 0) {
        if (notes->count == MOST_NOTES) halve(notes);
        notes->all[notes->count++] = (struct note){capture(notes->stack, context), 0};
    }
    notes->all[notes->count - 1].ns += ns;
}

bool
yp_native_return(struct yp_samples *samples, struct yp_waits *wait, bool can_sample)
{
    const struct notes *notes = own_notes();
    own.notes = NULL;
    /* Under M:N scheduling, this can be another Ruby thread's wait. */
    if (!notes || notes->fiber != samples->running || !can_sample) return false;

    /* A snapshot has already written the time before it. */
    uint64_t left_ns = 0, wait_ns = yp_waits_total(wait);
    const struct note *end = notes->all + notes->count, *note = end;
    while (note > notes->all && left_ns < wait_ns) left_ns += (--note)->ns;
    wait->running_ns = 0;
    if (note == end) return false;

    struct yp_vm_stack stack = yp_samples_stack(samples);
    if (!yp_samples_take(samples, &stack, (struct yp_sample){.waits = *wait, .ago_ns = left_ns}))
        return false;
    for (; note < end; note++) {
        left_ns -= note->ns;
        yp_samples_take(
            samples, &stack,
            (struct yp_sample){.cpu_ns = note->ns, .capture = note->capture, .ago_ns = left_ns});
    }
    return true;
}
