/* Each probe is written once and compiled for each mode and clock. Whatever it doesn't expect goes
 * by a tail call to a slow path, which pauses the ring, puts things right and writes the event.
 * It never tries again, and reads no clock after resuming, so a slow clock cannot hold it up. */
#include "mri/probes/probes.h"

#include "mri/probes/pushed_frame.h"
#include "mri/threads/sync.h"
#include "mri/vm/bytecode.h"
#include "recorder/os/clock.h"

yp_instruction_probe *yp_on_instruction;

/* A constant in each probe. */
enum ticker { MONOTONIC, COUNTER, NO_TICKS };

YP_INLINE uint64_t
ticks(enum ticker ticker)
{
    return ticker == NO_TICKS ? 0 : yp_clock_ticks(ticker == COUNTER);
}

YP_INLINE uint8_t *
put_position(uint8_t *cursor, const rb_control_frame_t *cfp, const VALUE *pc)
{
    return yp_put_event(cursor, YP_TAG_AT, (uint32_t)(pc - ISEQ_BODY(cfp->iseq)->iseq_encoded));
}

YP_INLINE bool
put_instruction(rb_execution_context_t *ec, struct yp_ring *ring, const VALUE *pc, unsigned opcode,
                uint64_t now)
{
    struct yp_context *context = &ec->yarv_prof;
    uint8_t *cursor = yp_ring_cursor(ring);
    if (UNLIKELY(!yp_ring_ready(ring, cursor))) return false;
    if (UNLIKELY(pc != context->pc)) {
        if (UNLIKELY(ec->cfp != context->top)) return false;
        cursor = put_position(cursor, ec->cfp, pc);
    }
    if (!yp_ring_stamp(ring, now)) return false;
    context->pc = pc + yp_widths[opcode];
    *cursor = (uint8_t)opcode;
    yp_ring_publish(ring, cursor + 1);
    return true;
}

YP_SLOW_PATH void
instruction_slowly(rb_execution_context_t *ec, const VALUE *pc, unsigned opcode)
{
    struct yp_ring *ring = ec->yarv_prof.ring;
    yp_stream_sync(ec, ec->cfp);
    yp_ring_resume(ring);
    put_instruction(ec, ring, pc, opcode, ring->last);
}

YP_INLINE void
instruction(rb_execution_context_t *ec, const VALUE *pc, unsigned opcode, enum ticker ticker)
{
    struct yp_ring *ring = ec->yarv_prof.ring;
    if (UNLIKELY(!ring)) return;
    if (UNLIKELY(!put_instruction(ec, ring, pc, opcode, ticks(ticker))))
        instruction_slowly(ec, pc, opcode);
}

/* In trace mode a Ruby frame's own instructions time it. A C frame, which has no pc, needs the
 * clock, or it would be charged with its caller's search for it. */
YP_INLINE bool
entry_is_timed(bool ruby, bool trace)
{
    return !trace || !ruby;
}

YP_INLINE bool
put_entry(rb_execution_context_t *ec, const rb_control_frame_t *cfp, uint32_t id, bool ruby,
          bool trace, uint64_t now)
{
    bool timed = entry_is_timed(ruby, trace);
    struct yp_context *context = &ec->yarv_prof;
    struct yp_ring *ring = context->ring;
    const rb_control_frame_t *caller = cfp + 1;
    uint8_t *cursor = yp_ring_cursor(ring);
    if (UNLIKELY(caller != context->top || !yp_ring_ready(ring, cursor))) return false;
    if (timed && !yp_ring_stamp(ring, now)) return false;

    if (caller->pc != context->pc) cursor = put_position(cursor, caller, caller->pc);
    context->top = cfp;
    /* Optional arguments can start a method part way, which only its instructions need to say. */
    context->pc = trace && ruby ? ISEQ_BODY(cfp->iseq)->iseq_encoded : cfp->pc;
    enum yp_tag tag = (timed ? YP_TAG_TIMED_ENTER_RUBY : YP_TAG_ENTER_RUBY) + !ruby;
    yp_ring_publish(ring, yp_put_event(cursor, tag, id));
    return true;
}

YP_SLOW_PATH void
enter_slowly(rb_execution_context_t *ec, const rb_control_frame_t *cfp, bool trace)
{
    if (yp_is_leaf_builtin(yp_frame_iseq(cfp))) return; /* leave_slowly takes it for dropped */
    struct yp_stream *stream = ec->yarv_prof.stream;
    yp_stream_sync(ec, cfp + 1);
    uint32_t id = yp_describe_frames(stream, cfp, cfp + 1);
    yp_ring_resume(stream->ring);
    put_entry(ec, cfp, id, yp_frame_iseq(cfp) != NULL, trace, stream->ring->last);
}

YP_INLINE void
enter_as(rb_execution_context_t *ec, const rb_control_frame_t *cfp, bool ruby, bool trace,
         enum ticker ticker)
{
    /* The clock comes first, so that the search for the id can overlap the callee. */
    uint64_t now = entry_is_timed(ruby, trace) ? ticks(ticker) : 0;
    uint32_t id = yp_pushed_slot(ec->yarv_prof.stream, cfp, ruby)->id;
    if (UNLIKELY(!id || !put_entry(ec, cfp, id, ruby, trace, now))) enter_slowly(ec, cfp, trace);
}

/* Compiled apart for Ruby and for C, so that neither tests again which it is. */
YP_INLINE void
enter(rb_execution_context_t *ec, const rb_control_frame_t *cfp, bool trace, enum ticker ticker)
{
    if (cfp->pc)
        enter_as(ec, cfp, true, trace, ticker);
    else
        enter_as(ec, cfp, false, trace, ticker);
}

/* In trace mode only a return from Ruby to Ruby goes without the clock. After a C function, the
 * instruction or built-in that called it can go on for long. */
YP_INLINE bool
exit_is_timed(const rb_control_frame_t *cfp, bool trace)
{
    return !trace || !cfp->pc || !cfp[1].pc;
}

YP_INLINE bool
put_exit(rb_execution_context_t *ec, const rb_control_frame_t *cfp, bool timed, uint64_t now)
{
    struct yp_context *context = &ec->yarv_prof;
    struct yp_ring *ring = context->ring;
    const rb_control_frame_t *caller = cfp + 1;
    uint8_t *cursor = yp_ring_cursor(ring);
    if (UNLIKELY(cfp != context->top || !yp_ring_ready(ring, cursor))) return false;
    if (timed && !yp_ring_stamp(ring, now)) return false;
    context->top = caller;
    context->pc = caller->pc;
    *cursor = timed ? YP_TAG_TIMED_LEAVE : YP_TAG_LEAVE;
    yp_ring_publish(ring, cursor + 1);
    return true;
}

YP_SLOW_PATH void
leave_slowly(rb_execution_context_t *ec, const rb_control_frame_t *cfp, bool timed)
{
    /* A frame that the VM dropped and put back may have been overwritten, and must not be read. */
    struct yp_context *context = &ec->yarv_prof;
    if (context->top == cfp + 1 && context->segment == context->stream->segment) return;
    yp_stream_sync(ec, cfp);
    yp_ring_resume(context->ring);
    put_exit(ec, cfp, timed, context->ring->last);
}

YP_INLINE void
leave(rb_execution_context_t *ec, const rb_control_frame_t *cfp, bool trace, enum ticker ticker)
{
    bool timed = exit_is_timed(cfp, trace);
    bool done = timed ? put_exit(ec, cfp, true, ticks(ticker)) : put_exit(ec, cfp, false, 0);
    if (UNLIKELY(!done)) leave_slowly(ec, cfp, timed);
}

#define FRAME_PROBE(name, probe, trace, ticker)                                                    \
    static void name(rb_execution_context_t *ec, const rb_control_frame_t *cfp)                    \
    {                                                                                              \
        probe(ec, cfp, trace, ticker);                                                             \
    }

FRAME_PROBE(enter_calls_monotonic, enter, false, MONOTONIC)
FRAME_PROBE(enter_calls_counter, enter, false, COUNTER)
FRAME_PROBE(enter_trace_monotonic, enter, true, MONOTONIC)
FRAME_PROBE(enter_trace_counter, enter, true, COUNTER)
FRAME_PROBE(enter_trace_no_ticks, enter, true, NO_TICKS)
FRAME_PROBE(leave_calls_monotonic, leave, false, MONOTONIC)
FRAME_PROBE(leave_calls_counter, leave, false, COUNTER)
FRAME_PROBE(leave_trace_monotonic, leave, true, MONOTONIC)
FRAME_PROBE(leave_trace_counter, leave, true, COUNTER)
FRAME_PROBE(leave_trace_no_ticks, leave, true, NO_TICKS)

static void
instruction_monotonic(rb_execution_context_t *ec, const VALUE *pc, unsigned opcode)
{
    instruction(ec, pc, opcode, MONOTONIC);
}

static void
instruction_counter(rb_execution_context_t *ec, const VALUE *pc, unsigned opcode)
{
    instruction(ec, pc, opcode, COUNTER);
}

static void
instruction_no_ticks(rb_execution_context_t *ec, const VALUE *pc, unsigned opcode)
{
    instruction(ec, pc, opcode, NO_TICKS);
}

void
yp_probes_choose(struct yp_session *session)
{
    bool counter = session->channel->counter;
    yp_on_instruction = counter ? instruction_counter : instruction_monotonic;
    if (session->counting) {
        yp_on_instruction = yp_count_instruction;
        session->enter = yp_count_enter;
        session->leave = yp_count_leave;
    } else if (session->channel->no_ticks) {
        yp_on_instruction = instruction_no_ticks;
        session->enter = enter_trace_no_ticks;
        session->leave = leave_trace_no_ticks;
    } else if (yp_mode_has(session->settings.mode, YP_TIMES_INSTRUCTIONS)) {
        session->enter = counter ? enter_trace_counter : enter_trace_monotonic;
        session->leave = counter ? leave_trace_counter : leave_trace_monotonic;
    } else if (yp_mode_has(session->settings.mode, YP_TIMES_EVENTS)) {
        session->enter = counter ? enter_calls_counter : enter_calls_monotonic;
        session->leave = counter ? leave_calls_counter : leave_calls_monotonic;
    }
}
