/* What an event does to a worker. These run for every event, so they are all inlined.
 *
 * `lean` is a constant: true where the reporter is known to want executions and nothing else, for
 * all of the time. Then there are no callbacks to test for and no clock to keep, and an interval
 * can go straight to its execution, which a call of C doesn't change. */
#ifndef YP_READER_STEPS_H
#define YP_READER_STEPS_H

#include "reader/worker.h"

static const struct yp_instruction yp_no_instruction = {.opcode = YP_END_OF_CODE};

YP_HOT void
yp_add_execution(struct yp_worker *worker, struct yp_execution execution)
{
    *worker->batch_end++ = execution;
    if (YP_RARELY(worker->batch_end == worker->batch + YP_BATCH)) yp_executions_flush(worker);
}

YP_HOT void
yp_end_execution(struct yp_worker *worker, struct yp_slot *slot, bool lean)
{
    if (!lean && !worker->on.executions) return;
    if (slot->begun && slot->previous != YP_EARLIER_OPCODE && (lean || !worker->cutting)) {
        uint16_t opcode = (uint16_t)slot->current->opcode;
        yp_add_execution(worker, (struct yp_execution){slot->ns, 1, opcode, slot->previous});
    } else if (YP_RARELY(slot->begun || slot->ns != 0)) {
        yp_execution_end_part(worker, slot);
    }
    slot->begun = false;
    slot->ns = 0;
}

YP_HOT void
yp_charge(struct yp_worker *worker, enum yp_time_kind kind, double ns)
{
    if (worker->on.executions && kind == YP_TIME_RUNNING)
        worker->fiber->slots[worker->slot->owner].ns += ns;
    if (worker->on.time) worker->on.time(&worker->cursor, kind, ns);
}

YP_HOT void
yp_pay(struct yp_worker *worker)
{
    if (worker->owed_ns == 0) return;
    yp_charge(worker, YP_TIME_RUNNING, worker->owed_ns);
    worker->owed_ns = 0;
}

YP_HOT void
yp_close_interval(struct yp_worker *worker)
{
    if (!worker->open) return;
    worker->open = false;
    double from = worker->cursor.now_ns, to = from + worker->interval_wall_ns;
    if (YP_RARELY(to >= worker->edge_ns)) {
        yp_pay(worker);
        yp_window_charge(worker, YP_TIME_RUNNING, (struct yp_stretch){from, to},
                         worker->interval_ns);
        worker->cursor.now_ns = to;
        yp_window_check(worker);
        return;
    }
    worker->cursor.now_ns = to;
    worker->owed_ns += worker->interval_ns;
}

/* The instruction that a frame is in, given the one that it will run next. */
YP_HOT const struct yp_instruction *
yp_instruction_before(const struct yp_instruction *next)
{
    return next->position ? next - 1 : next;
}

/* False if there is no room. */
YP_HOT bool
yp_push(struct yp_worker *worker, const struct yp_frame_type *type, uint32_t position, bool called,
        bool lean)
{
    if (YP_RARELY(worker->slot == worker->slot_limit) && !yp_fiber_grow(worker)) return false;
    const struct yp_slot *below = worker->slot++;
    struct yp_slot *slot = worker->slot;
    const struct yp_method *method = type->method;
    bool hidden = method ? worker->methods_hidden[type->method_index] : below->hidden;
    *slot = (struct yp_slot){
        .type = type,
        .next = &yp_no_instruction,
        .owner = below->owner,
        .shown = method && !hidden,
        .hidden = hidden,
    };

    struct yp_frame *top = worker->cursor.top;
    if (slot->shown) {
        if (!lean) top[1] = (struct yp_frame){method, top->instruction, NULL};
        worker->cursor.top = ++top;
    }
    if (type->bytecode) {
        slot->current = slot->next = type->first;
        if (position) {
            slot->next = yp_bytecode_following(type->bytecode, position);
            slot->current = yp_instruction_before(slot->next);
        }
        if (!hidden) {
            slot->owner = (uint32_t)(slot - worker->fiber->slots);
            if (!lean) top->instruction = slot->current;
        }
    }
    if (!lean && slot->shown && worker->on.enter) worker->on.enter(&worker->cursor, called);
    return true;
}

YP_HOT void
yp_pop(struct yp_worker *worker, bool lean)
{
    struct yp_slot *slot = worker->slot--;
    yp_end_execution(worker, slot, lean);
    if (slot->shown) {
        if (!lean && worker->on.exit) worker->on.exit(&worker->cursor);
        worker->cursor.top--;
    } else if (!lean) {
        worker->cursor.top->instruction = worker->fiber->slots[worker->slot->owner].current;
    }
}

/* Sets the top frame's position. */
YP_HOT void
yp_move(struct yp_worker *worker, uint32_t position, bool lean)
{
    struct yp_slot *slot = worker->slot;
    if (YP_RARELY(!slot->type->bytecode)) return;
    slot->next = yp_bytecode_following(slot->type->bytecode, position);
    if (slot->stepping) return;
    yp_end_execution(worker, slot, lean);
    slot->current = yp_instruction_before(slot->next);
    if (!lean && !slot->hidden) worker->cursor.top->instruction = slot->current;
}

YP_HOT const struct yp_frame_type *
yp_frame_type(struct yp_worker *worker, uint32_t id)
{
    const struct yp_frame_type *type = yp_by_id(&worker->file->frame_types, id);
    if (type) return type;
    worker->strays += id != 0;
    return &yp_anonymous_frame;
}

#endif
