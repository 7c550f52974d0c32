/* The loop over a segment's events, and those of them that come by the million. */
#include "reader/steps.h"

static const char malformed[] = "has a malformed event";

const struct yp_frame_type yp_anonymous_frame = {0};

static void
open_long_interval(struct yp_worker *worker)
{
    struct yp_fields in = {worker->tick, worker->ticks_end, false};
    yp_field_u8(&in);
    uint64_t ticks = yp_field_uint(&in, (uint64_t)(YP_MAX_TIME / (worker->tick_ns + 1)));
    uint64_t off_cpu = yp_field_uint(&in, UINT64_MAX);
    worker->tick = in.at;
    worker->missing_ticks += in.bad;
    worker->interval_wall_ns = (double)ticks * worker->tick_ns;
    if (worker->replay->scope.cpu) ticks -= off_cpu < ticks ? off_cpu : ticks;
    worker->interval_ns = (double)ticks * worker->tick_ns;
}

YP_HOT void
open_interval(struct yp_worker *worker, uint8_t tag)
{
    worker->open = true;
    if (YP_RARELY(*worker->tick == YP_TICK_ESCAPE)) {
        open_long_interval(worker);
    } else {
        worker->interval_ns = worker->interval_wall_ns = *worker->tick++ * worker->tick_ns;
    }
    worker->interval_ns -= worker->cost_ns[tag];
}

YP_HOT void
settle(struct yp_worker *worker)
{
    yp_close_interval(worker);
    yp_pay(worker);
}

/* An untimed event is about to change the stack, so its interval has to be charged now: less the
 * costs of this event and of the untimed ones that are still to come in it. */
YP_HOT void
settle_early(struct yp_worker *worker, const uint8_t *at)
{
    if (!worker->open) return;
    while ((*at >= YP_TAG_AT && *at <= YP_TAG_LEAVE) || *at == YP_TAG_ALLOCATION) {
        worker->interval_ns -= worker->cost_ns[*at];
        at += *at == YP_TAG_LEAVE ? 1 : 4;
    }
    settle(worker);
}

/* The frame's code has another opcode here, or the frame has no code. The count stays right. */
static const struct yp_instruction *
stray_instruction(struct yp_worker *worker, uint16_t opcode)
{
    struct yp_slot *slot = worker->slot;
    worker->strays++;
    if (!slot->hidden) slot->owner = (uint32_t)(slot - worker->fiber->slots);
    return &worker->replay->run->unknown_code->code.instructions[opcode];
}

/* An instruction with another right after it is a whole execution and a whole interval. Unless
 * the reporter wants to see each begin, a row of them needs none of the worker's state. */
YP_HOT const uint8_t *
skim_instructions(struct yp_worker *worker, const uint8_t *at, bool executions)
{
    const struct yp_instruction *next = worker->slot->next;
    const uint8_t *tick = worker->tick;
    struct yp_execution *out = worker->batch_end;
    const struct yp_execution *limit = worker->batch + YP_BATCH - 1;
    uint16_t previous = worker->last_opcode;
    int64_t ticks = 0;
    double cost_ns = 0;

    for (; at[1] < YP_OPCODE_LIMIT; at++, next++, tick++) {
        uint16_t opcode = worker->opcodes[*at];
        if (YP_RARELY(opcode != next->opcode || !next->code || *tick == YP_TICK_ESCAPE)) break;
        if (executions) {
            if (YP_RARELY(out == limit)) break;
            double ns = *tick * worker->tick_ns - worker->cost_ns[*at];
            *out++ = (struct yp_execution){ns, opcode, previous, true};
            previous = opcode;
        } else {
            cost_ns += worker->cost_ns[*at];
        }
        ticks += *tick;
    }
    worker->slot->next = next;
    worker->tick = tick;
    worker->cursor.now_ns += (double)ticks * worker->tick_ns;
    if (executions) {
        worker->batch_end = out;
        worker->last_opcode = previous;
    } else {
        worker->owed_ns += (double)ticks * worker->tick_ns - cost_ns;
    }
    return at;
}

/* Takes one instruction or more. NULL if there is no such opcode. */
YP_HOT const uint8_t *
instructions(struct yp_worker *worker, const uint8_t *at)
{
    struct yp_slot *slot = worker->slot;
    yp_close_interval(worker);
    if (!worker->stepwise) {
        at = skim_instructions(worker, at, false);
    } else {
        yp_pay(worker);
        yp_end_execution(worker, slot);
        if (worker->skims_executions && !slot->hidden) at = skim_instructions(worker, at, true);
    }

    uint16_t opcode = worker->opcodes[*at];
    if (YP_RARELY(opcode == YP_NO_OPCODE)) return NULL;
    const struct yp_instruction *instruction = slot->next;
    if (YP_RARELY(instruction->opcode != opcode)) {
        instruction = stray_instruction(worker, opcode);
    } else {
        slot->next++;
    }
    slot->current = instruction;
    slot->stepping = true;
    if (!slot->hidden) {
        worker->cursor.top->instruction = instruction;
        slot->begun = worker->on.executions;
        slot->previous = worker->last_opcode;
        worker->last_opcode = opcode;
        if (worker->on.instruction) worker->on.instruction(&worker->cursor);
    }
    open_interval(worker, *at);
    return at + 1;
}

YP_HOT void
leave(struct yp_worker *worker)
{
    if (YP_RARELY(worker->slot == worker->fiber->slots)) {
        worker->strays++;
    } else {
        yp_pop(worker);
    }
}

YP_HOT void
allocation(struct yp_worker *worker, uint32_t id)
{
    const struct yp_class *type = yp_by_id(&worker->file->classes, id);
    worker->strays += !type;
    if (!type) type = worker->replay->run->unknown_class;
    if (type && worker->on.allocation) worker->on.allocation(&worker->cursor, type);
}

/* Takes events up to the first that needs context.c, or the end. NULL if one is malformed. */
static const uint8_t *
frequent_events(struct yp_worker *worker, const uint8_t *at, const uint8_t *end)
{
    for (;;) {
        while (*at < YP_OPCODE_LIMIT) {
            at = instructions(worker, at);
            if (YP_RARELY(!at)) return NULL;
        }
        uint8_t tag = *at;
        if (tag == YP_TAG_LEAVE) {
            settle_early(worker, at++);
            leave(worker);
            continue;
        }
        if (tag == YP_TAG_TIMED_LEAVE) {
            settle(worker);
            leave(worker);
            open_interval(worker, *at++);
            continue;
        }
        if (YP_RARELY(tag > YP_TAG_ALLOCATION || end - at < 4)) return at;

        uint32_t operand = yp_get_u32(at) >> 8;
        if (tag == YP_TAG_AT) {
            worker->interval_ns -= worker->cost_ns[tag];
            yp_move(worker, operand);
        } else if (tag == YP_TAG_ALLOCATION) {
            worker->interval_ns -= worker->cost_ns[tag];
            allocation(worker, operand);
        } else {
            if (tag == YP_TAG_ENTER_RUBY) {
                settle_early(worker, at);
            } else if (tag == YP_TAG_ENTER_C) {
                yp_pay(worker); /* the open interval is the C function's */
            } else {
                settle(worker);
            }
            if (!yp_push(worker, yp_frame_type(worker, operand), 0, true)) return NULL;
            if (tag == YP_TAG_ENTER_C) settle_early(worker, at);
            if (tag > YP_TAG_LEAVE) open_interval(worker, tag);
        }
        at += 4;
    }
}

static const char *
decode_events(struct yp_worker *worker, struct yp_fields *in)
{
    while (in->at < in->end) {
        if (*in->at <= YP_TAG_ALLOCATION) {
            const uint8_t *from = in->at;
            if (!worker->placed) return malformed;
            in->at = frequent_events(worker, from, in->end);
            settle(worker);
            worker->fiber->last_ns = worker->cursor.now_ns;
            if (!in->at) return malformed;
            if (in->at == from) yp_field_reject(in);
            continue;
        }
        uint8_t tag = yp_field_u8(in);
        settle(worker);
        if (!yp_context_event(worker, tag, in)) return malformed;
        if (tag == YP_TAG_RESUME) open_interval(worker, tag);
    }
    return NULL;
}

const char *
yp_decode(struct yp_worker *worker)
{
    const struct yp_buffer *events = &worker->unpacker.parts[0];
    const struct yp_buffer *ticks = &worker->unpacker.parts[1];
    struct yp_fields in = {events->bytes, events->bytes + events->size, false};
    worker->tick = ticks->bytes;
    worker->ticks_end = ticks->bytes + ticks->size;
    worker->strays = worker->missing_ticks = 0;
    worker->placed = false;

    const char *fault = decode_events(worker, &in);
    settle(worker);
    /* In a file that is cut or damaged, these follow from what has been said already. */
    if (fault || !worker->file->process.complete) return fault;
    if (worker->strays) return "has events that don't fit their frames";
    /* A snapshot takes each ring as it is, in the middle of an interval or even of an event. */
    if (worker->file->process.end_reason == YP_END_SNAPSHOT) return NULL;
    if (in.bad) return malformed;
    bool paired = worker->missing_ticks == 0 && worker->tick == worker->ticks_end;
    return paired ? NULL : "has events and times that don't pair up";
}
