/* Takes a segment's events one by one, and hands the stretches that it can to fast_path.c. */
#include "reader/replay/steps.h"

static const char malformed[] = "has a malformed event";

static void
pay(struct yp_worker *worker)
{
    if (worker->owed_ns == 0) return;
    yp_charge(worker, YP_TIME_RUNNING, worker->owed_ns);
    worker->owed_ns = 0;
}

static void
close_interval(struct yp_worker *worker)
{
    if (!worker->open) return;
    worker->open = false;
    double from = worker->cursor.now_ns, to = from + worker->interval_wall_ns;
    if (to >= worker->edge_ns) {
        pay(worker);
        yp_window_charge(worker, YP_TIME_RUNNING, (struct yp_range){from, to}, worker->interval_ns);
        worker->cursor.now_ns = to;
        yp_window_check(worker);
        return;
    }
    worker->cursor.now_ns = to;
    worker->owed_ns += worker->interval_ns;
}

static void
flush_time(struct yp_worker *worker)
{
    close_interval(worker);
    pay(worker);
}

static double
read_long_interval(struct yp_worker *worker)
{
    struct yp_fields in = {worker->tick, worker->ticks_end, false};
    yp_field_u8(&in);
    uint64_t ticks = yp_field_uint(&in, (uint64_t)(YP_MAX_TIME / (worker->tick_ns + 1)));
    uint64_t off_cpu = yp_field_uint(&in, UINT64_MAX);
    worker->tick = in.at;
    worker->missing_ticks += in.bad;
    worker->interval_wall_ns = (double)ticks * worker->tick_ns;
    if (worker->replay->scope.cpu) ticks -= off_cpu < ticks ? off_cpu : ticks;
    return (double)ticks * worker->tick_ns;
}

/* For the timed event with this tag, once it has taken effect. `after` is the event after it. The
 * interval loses that event's cost, and the costs of the untimed events that lie in it. */
static void
open_interval(struct yp_worker *worker, uint8_t tag, const uint8_t *after)
{
    double ns = *worker->tick == YP_TICK_ESCAPE
                    ? read_long_interval(worker)
                    : (worker->interval_wall_ns = *worker->tick++ * worker->tick_ns);
    worker->open = true;
    worker->interval_ns = ns - worker->cost_ns[tag] - yp_untimed_cost(worker, after);
}

/* TracePoint makes MRI swap one opcode for another of the same width. */
static bool
fits(const struct yp_worker *worker, const struct yp_slot *slot, uint8_t tag)
{
    uint16_t expected = slot->type->tags[slot->next];
    const uint8_t *widths = worker->file->opcodes->width;
    return expected < YP_OPCODE_LIMIT && widths[expected] == widths[tag];
}

/* The frame's code has another opcode here, or the frame has no code. The count stays right. */
static const struct yp_instruction *
misfit_instruction(struct yp_worker *worker, uint8_t tag)
{
    worker->misfits++;
    if (!worker->slot->hidden) worker->slot->above_owner = 0;
    return &worker->replay->run->unknown_code->code.instructions[worker->opcodes[tag]];
}

/* False if there is no such opcode. */
static bool
instruction(struct yp_worker *worker, uint8_t tag)
{
    struct yp_slot *slot = worker->slot;
    /* First, since crossing an edge of the selection changes the callbacks. */
    close_interval(worker);
    if (worker->on.instruction || worker->on.executions) pay(worker);
    yp_end_execution(worker, slot, false);
    if (worker->opcodes[tag] == YP_NO_OPCODE) return false;

    slot->current = fits(worker, slot, tag) ? &slot->type->first[slot->next++]
                                            : misfit_instruction(worker, tag);
    slot->stepping = true;
    if (slot->hidden) return true;
    if (worker->on.executions) {
        yp_begin_execution(worker, slot, (uint16_t)slot->current->opcode);
    } else {
        worker->last_opcode = YP_NO_OPCODE;
    }
    worker->cursor.top->instruction = slot->current;
    if (worker->on.instruction) worker->on.instruction(&worker->cursor);
    return true;
}

static bool
enter(struct yp_worker *worker, uint8_t tag, uint32_t id)
{
    const struct yp_frame_type *type = yp_frame_type(worker, id);
    /* An untimed call of C takes the open interval with it. */
    if (tag != YP_TAG_ENTER_C) close_interval(worker);
    worker->owed_ns -= yp_caller_cost(worker, type);
    pay(worker);
    if (!yp_push(worker, type, 0, true, false)) return false;
    flush_time(worker);
    return true;
}

static void
allocation(struct yp_worker *worker, uint32_t id)
{
    const struct yp_class *type = yp_by_id(&worker->file->classes, id);
    worker->misfits += !type;
    if (!type) type = worker->replay->run->unknown_class;
    if (type && worker->on.allocation) worker->on.allocation(&worker->cursor, type);
}

static void
malloc_bytes(struct yp_worker *worker, struct yp_fields *in)
{
    struct yp_fields event;
    yp_field_record(in, &event);
    uint64_t bytes = yp_field_uint(&event, INT64_MAX);
    worker->misfits += event.bad && !in->bad;
    if (!event.bad) worker->on.malloc_bytes(&worker->cursor, bytes);
}

/* An event up to YP_TAG_ALLOCATION. False if it is malformed. */
static bool
frame_event(struct yp_worker *worker, uint8_t tag, struct yp_fields *in)
{
    if (tag != YP_TAG_ALLOCATION) worker->fiber->given = (struct yp_fields){0};
    if (tag < YP_OPCODE_LIMIT) return instruction(worker, tag);
    if (tag == YP_TAG_LEAVE || tag == YP_TAG_TIMED_LEAVE || tag == YP_TAG_TIMED_LEAVE_C) {
        close_interval(worker);
        worker->owed_ns -= yp_callee_cost(worker);
        pay(worker);
        yp_leave(worker, false);
        return true;
    }
    if (in->end - in->at < 3) return yp_field_reject(in), true;

    uint32_t operand = yp_get_u32(in->at - 1) >> 8;
    in->at += 3;
    if (tag == YP_TAG_AT) {
        yp_move(worker, operand, false);
    } else if (tag == YP_TAG_ALLOCATION) {
        allocation(worker, operand);
    } else {
        return enter(worker, tag, operand);
    }
    return true;
}

static bool
begins_interval(uint8_t tag)
{
    return tag <= YP_TAG_RESUME && !yp_is_untimed(tag);
}

static const char *
decode_events(struct yp_worker *worker, struct yp_fields *in)
{
    while (in->at < in->end) {
        if (worker->fast_path && worker->placed && begins_interval(*in->at)) {
            flush_time(worker);
            if (worker->fast_path) in->at = worker->fast_path(worker, in->at, in->end);
            worker->fiber->last_ns = worker->cursor.now_ns;
            worker->fiber->given = (struct yp_fields){0};
            if (in->at == in->end) break;
        }

        if (*in->at == YP_TAG_MALLOC && worker->placed && worker->on.malloc_bytes &&
            worker->file->process.flags & YP_PROCESS_MALLOC) {
            malloc_bytes(worker, in);
            continue;
        }
        if (yp_skip_later_event(in)) continue;
        uint8_t tag = yp_field_u8(in);
        if (tag > YP_TAG_ALLOCATION) {
            flush_time(worker);
            if (!yp_context_event(worker, tag, in)) return malformed;
        } else if (!worker->placed || !frame_event(worker, tag, in)) {
            return malformed;
        }
        if (begins_interval(tag) && !in->bad) open_interval(worker, tag, in->at);
        if (tag <= YP_TAG_RESUME)
            worker->fiber->last_ns =
                worker->cursor.now_ns + (worker->open ? worker->interval_wall_ns : 0);
    }
    return NULL;
}

const char *
yp_decode(struct yp_worker *worker)
{
    const struct yp_buffer *events = &worker->unpacker.parts[0];
    const struct yp_buffer *ticks = &worker->unpacker.parts[1];
    struct yp_fields in = {events->bytes, events->bytes + events->size, false};
    worker->events_end = in.end;
    worker->tick = ticks->bytes;
    worker->ticks_end = ticks->bytes + ticks->size;
    worker->misfits = worker->missing_ticks = 0;
    worker->placed = false;
    yp_set_pace(worker, 1);

    const char *fault = decode_events(worker, &in);
    flush_time(worker);
    yp_executions_add_counted(worker);
    /* In a file that is cut or damaged, these follow from what has been said already. */
    if (fault || !worker->file->process.complete) return fault;
    if (worker->misfits) return "has events that don't fit their frames";
    /* A snapshot takes each ring as it is, in the middle of an interval or even of an event. */
    if (worker->file->process.end_reason == YP_END_SNAPSHOT) return NULL;
    if (in.bad) return malformed;
    bool paired = worker->missing_ticks == 0 && worker->tick == worker->ticks_end;
    return paired ? NULL : "has events and times that don't pair up";
}
