/* The loop over a segment's events, and those of them that come by the million. */
#include "reader/steps.h"

enum { MAX_STRETCH = 64 };
enum skim_to { TO_SUM, TO_COUNTS, TO_STRETCH };

static const char malformed[] = "has a malformed event";

const struct yp_frame_type yp_anonymous_frame = {0};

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
YP_HOT void
open_interval(struct yp_worker *worker, uint8_t tag, const uint8_t *after, bool lean)
{
    double ns = *worker->tick * worker->tick_ns, cost_ns = worker->cost_ns[tag];
    if (YP_RARELY(*worker->tick == YP_TICK_ESCAPE)) {
        ns = read_long_interval(worker);
    } else {
        worker->tick++;
        if (!lean) worker->interval_wall_ns = ns;
    }
    while ((*after >= YP_TAG_AT && *after <= YP_TAG_LEAVE) || *after == YP_TAG_ALLOCATION) {
        cost_ns += worker->cost_ns[*after];
        after += *after == YP_TAG_LEAVE ? 1 : 4;
    }
    if (lean) {
        worker->fiber->slots[worker->slot->owner].ns += ns - cost_ns;
    } else {
        worker->open = true;
        worker->interval_ns = ns - cost_ns;
    }
}

YP_HOT void
settle(struct yp_worker *worker, bool lean)
{
    if (lean) return;
    yp_close_interval(worker);
    yp_pay(worker);
}

/* TracePoint makes MRI swap one opcode for another of the same width. */
static bool
is_rewritten(const struct yp_worker *worker, const struct yp_instruction *instruction, uint8_t tag)
{
    uint32_t width = worker->file->opcodes->width[tag];
    return width && instruction->opcode != YP_END_OF_CODE &&
           instruction[1].position - instruction->position == width;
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

/* An instruction with another right after it is a whole execution and a whole interval. So a
 * row of them needs none of the worker's state. */
YP_HOT const uint8_t *
skim_instructions(struct yp_worker *worker, const uint8_t *at, enum skim_to to)
{
    const struct yp_instruction *first = worker->slot->next;
    const uint8_t *tick = worker->tick;
    const uint16_t *opcodes = worker->opcodes;
    uint64_t(*skimmed)[YP_OPCODE_LIMIT] = worker->skimmed;
    double cost_ns = 0, each_ns[MAX_STRETCH];
    int64_t ticks = 0;
    size_t i = 0;

    /* A row must not reach an edge of the selection. */
    double longest_ns = MAX_STRETCH * YP_TICK_ESCAPE * worker->tick_ns;
    if (to != TO_COUNTS && YP_RARELY(worker->cursor.now_ns + longest_ns >= worker->edge_ns))
        return at;
    for (; at[i + 1] < YP_OPCODE_LIMIT && (to == TO_COUNTS || i < MAX_STRETCH); i++) {
        if (YP_RARELY(opcodes[at[i]] != first[i].opcode || tick[i] == YP_TICK_ESCAPE)) break;
        if (to == TO_COUNTS) skimmed[tick[i]][at[i]]++;
        if (to == TO_SUM) cost_ns += worker->cost_ns[at[i]];
        if (to == TO_STRETCH) each_ns[i] = tick[i] * worker->tick_ns - worker->cost_ns[at[i]];
        ticks += tick[i];
    }
    worker->slot->next += i;
    worker->tick += i;
    if (to != TO_COUNTS) worker->cursor.now_ns += (double)ticks * worker->tick_ns;
    if (to == TO_SUM) worker->owed_ns += (double)ticks * worker->tick_ns - cost_ns;
    if (to == TO_STRETCH && i) {
        worker->cursor.top->instruction = first + i - 1;
        worker->on.stretch(&worker->cursor, first, i, each_ns);
    }
    return at + i;
}

/* Takes one instruction or more. NULL if there is no such opcode. */
YP_HOT const uint8_t *
instructions(struct yp_worker *worker, const uint8_t *at, bool lean)
{
    struct yp_slot *slot = worker->slot;
    /* First, since crossing an edge of the selection changes the callbacks. */
    if (!lean) yp_close_interval(worker);
    if (lean || worker->stepwise) {
        if (!lean) yp_pay(worker);
        yp_end_execution(worker, slot, lean);
        if (lean && worker->skimmed && !slot->hidden) at = skim_instructions(worker, at, TO_COUNTS);
        if (!lean && worker->on.stretch && !slot->hidden)
            at = skim_instructions(worker, at, TO_STRETCH);
    } else {
        at = skim_instructions(worker, at, TO_SUM);
    }

    uint16_t opcode = worker->opcodes[*at];
    const struct yp_instruction *instruction = slot->next;
    if (YP_RARELY(instruction->opcode != opcode) && !is_rewritten(worker, instruction, *at)) {
        if (opcode == YP_NO_OPCODE) return NULL;
        instruction = stray_instruction(worker, opcode);
    } else {
        opcode = (uint16_t)instruction->opcode;
        slot->next++;
    }
    slot->current = instruction;
    slot->stepping = true;
    if (!slot->hidden) {
        slot->begun = lean || worker->on.executions;
        slot->previous = worker->last_opcode;
        worker->last_opcode = slot->begun ? opcode : YP_NO_OPCODE;
        if (!lean) worker->cursor.top->instruction = instruction;
        if (!lean && worker->on.instruction) worker->on.instruction(&worker->cursor);
    }
    open_interval(worker, *at, at + 1, lean);
    return at + 1;
}

YP_HOT void
leave(struct yp_worker *worker, bool lean)
{
    settle(worker, lean);
    if (YP_RARELY(worker->slot == worker->fiber->slots)) {
        worker->strays++;
    } else {
        yp_pop(worker, lean);
    }
}

YP_HOT bool
enter(struct yp_worker *worker, uint8_t tag, uint32_t id, bool lean)
{
    /* An untimed call of C takes the open interval with it. */
    if (tag != YP_TAG_ENTER_C) settle(worker, lean);
    if (tag == YP_TAG_ENTER_C && !lean) yp_pay(worker);
    if (!yp_push(worker, yp_frame_type(worker, id), 0, true, lean)) return false;
    if (tag == YP_TAG_ENTER_C) settle(worker, lean);
    return true;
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
YP_HOT const uint8_t *
frequent_events(struct yp_worker *worker, const uint8_t *at, const uint8_t *end, bool lean)
{
    for (;;) {
        while (*at < YP_OPCODE_LIMIT) {
            at = instructions(worker, at, lean);
            if (YP_RARELY(!at)) return NULL;
        }
        uint8_t tag = *at;
        if (tag == YP_TAG_LEAVE || tag == YP_TAG_TIMED_LEAVE || tag == YP_TAG_TIMED_LEAVE_C) {
            leave(worker, lean);
            at++;
            if (tag != YP_TAG_LEAVE) open_interval(worker, tag, at, lean);
            continue;
        }
        if (YP_RARELY(tag > YP_TAG_ALLOCATION || end - at < 4)) return at;

        uint32_t operand = yp_get_u32(at) >> 8;
        at += 4;
        if (tag == YP_TAG_AT) {
            yp_move(worker, operand, lean);
        } else if (tag == YP_TAG_ALLOCATION) {
            allocation(worker, operand);
        } else {
            if (!enter(worker, tag, operand, lean)) return NULL;
            if (tag > YP_TAG_LEAVE) open_interval(worker, tag, at, lean);
        }
    }
}

static __attribute__((noinline)) const uint8_t *
lean_events(struct yp_worker *worker, const uint8_t *at, const uint8_t *end)
{
    return frequent_events(worker, at, end, true);
}

static const char *
decode_events(struct yp_worker *worker, struct yp_fields *in)
{
    while (in->at < in->end) {
        if (*in->at <= YP_TAG_ALLOCATION) {
            const uint8_t *from = in->at;
            if (!worker->placed) return malformed;
            in->at = worker->lean ? lean_events(worker, from, in->end)
                                  : frequent_events(worker, from, in->end, false);
            settle(worker, false);
            worker->fiber->last_ns = worker->cursor.now_ns;
            if (!in->at) return malformed;
            if (in->at == from) yp_field_reject(in);
            continue;
        }
        uint8_t tag = yp_field_u8(in);
        settle(worker, false);
        if (!yp_context_event(worker, tag, in)) return malformed;
        if (tag == YP_TAG_RESUME) open_interval(worker, tag, in->at, worker->lean);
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
    yp_set_pace(worker, 1);

    const char *fault = decode_events(worker, &in);
    settle(worker, false);
    /* In a file that is cut or damaged, these follow from what has been said already. */
    if (fault || !worker->file->process.complete) return fault;
    if (worker->strays) return "has events that don't fit their frames";
    /* A snapshot takes each ring as it is, in the middle of an interval or even of an event. */
    if (worker->file->process.end_reason == YP_END_SNAPSHOT) return NULL;
    if (in.bad) return malformed;
    bool paired = worker->missing_ticks == 0 && worker->tick == worker->ticks_end;
    return paired ? NULL : "has events and times that don't pair up";
}
