/* Takes the usual events faster than decode.c, and leaves it all the others.
 *
 * It takes instructions by the row: those that follow one another in the code and in the events.
 * Time stays in registers until the frame changes. It stops short of an edge of the selection, a
 * long interval, and any event that doesn't fit. Its loop is compiled once for each way that a
 * reporter can want rows. */
#include <math.h>

#include "reader/replay/steps.h"

enum style { SUMS = 0, STRETCHES = 1, EXECUTIONS = 2, BOTH = STRETCHES | EXECUTIONS };
enum { LONGEST_ROW = 32 };

struct fast_loop {
    struct yp_worker *worker;
    const uint8_t *at, *tick;
    double start_ns;
    int64_t ticks; /* since then */

    /* What the top frame is owed: for the open interval, which is at tick[-1], and before that. */
    bool open, owed;
    double open_ns, owed_ns;

    /* A row that waits for its last interval to close, in the STRETCHES style. */
    size_t held;
    double *row_ns;
};

YP_HOT void
set_clock(const struct fast_loop *loop, int64_t ticks)
{
    loop->worker->cursor.now_ns = loop->start_ns + (double)ticks * loop->worker->tick_ns;
}

/* Gives the top frame an amount that ends `ticks` after the start. */
YP_HOT void
give(struct fast_loop *loop, enum style style, double ns, int64_t ticks)
{
    struct yp_worker *worker = loop->worker;
    if (style & EXECUTIONS) yp_owner(worker->slot)->ns += ns;
    if (style == EXECUTIONS) return;
    set_clock(loop, ticks);
    if (style & STRETCHES && loop->held) {
        loop->row_ns[loop->held - 1] = ns;
        worker->on.stretch(&worker->cursor, worker->slot->current + 1 - loop->held, loop->held,
                           loop->row_ns);
        loop->held = 0;
    } else if (worker->on.time) {
        worker->on.time(&worker->cursor, YP_TIME_RUNNING, ns);
    }
}

YP_HOT void
pay(struct fast_loop *loop, enum style style)
{
    if (loop->open)
        give(loop, style, loop->owed ? loop->owed_ns + loop->open_ns : loop->open_ns, loop->ticks);
    loop->open = loop->owed = false;
}

YP_HOT void
pay_less(struct fast_loop *loop, enum style style, double cost_ns)
{
    if (YP_RARELY(!loop->open && cost_ns != 0)) give(loop, style, -cost_ns, loop->ticks);
    loop->open_ns -= cost_ns;
    pay(loop, style);
}

YP_HOT void
take_entry(struct fast_loop *loop, enum style style, const struct yp_frame_type *type)
{
    pay_less(loop, style, yp_caller_cost(loop->worker, type));
    yp_push(loop->worker, type, 0, true, style == EXECUTIONS);
    loop->at += 4;
}

YP_HOT void
take_exit(struct fast_loop *loop, enum style style)
{
    pay_less(loop, style, yp_callee_cost(loop->worker));
    yp_leave(loop->worker, style == EXECUTIONS);
    loop->at++;
}

/* Pays all but the open interval. */
YP_HOT void
pay_earlier(struct fast_loop *loop, enum style style)
{
    if (loop->owed || (style & STRETCHES && loop->held))
        give(loop, style, loop->owed ? loop->owed_ns : 0, loop->ticks - loop->tick[-1]);
    loop->owed = false;
}

YP_HOT bool
is_usual(const struct fast_loop *loop, const uint16_t *tags, size_t i)
{
    return loop->at[i] == tags[i] && !YP_RARELY(loop->tick[i] == YP_TICK_ESCAPE);
}

/* False if the first instruction is already unusual. All but the last are whole executions. */
YP_HOT bool
take_row(struct fast_loop *loop, enum style style)
{
    struct yp_worker *worker = loop->worker;
    struct yp_slot *slot = worker->slot;
    const uint16_t *tags = slot->type->tags + slot->next;
    if (YP_RARELY(!is_usual(loop, tags, 0))) return false;
    if (style != SUMS) pay(loop, style);
    if (style & EXECUTIONS) yp_end_execution(worker, slot, true);

    double sum_ns = (loop->owed ? loop->owed_ns : 0) + (loop->open ? loop->open_ns : 0);
    size_t count = 1;
    for (; is_usual(loop, tags, count) && !YP_RARELY(count == LONGEST_ROW); count++) {
        size_t ticks = loop->tick[count - 1];
        loop->ticks += (int64_t)ticks;
        if (style == SUMS) sum_ns += worker->instruction_ns[ticks];
        if (style & STRETCHES) loop->row_ns[count - 1] = worker->instruction_ns[ticks];
        if (style & EXECUTIONS) yp_count_execution(worker, tags[count - 1], ticks);
    }
    if (style & EXECUTIONS) yp_begin_execution(worker, slot, worker->opcodes[tags[count - 1]]);
    if (style & STRETCHES) loop->held = count;

    loop->owed = style == SUMS && (loop->open || count > 1);
    loop->owed_ns = sum_ns;
    loop->at += count;
    loop->tick += count;
    loop->ticks += loop->tick[-1];
    loop->open = true;
    loop->open_ns = worker->instruction_ns[loop->tick[-1]];
    slot->next += (uint32_t)count;
    slot->current = slot->type->first + slot->next - 1;
    slot->stepping = true;
    if (style & STRETCHES || (style == SUMS && !slot->hidden))
        worker->cursor.top->instruction = slot->current;
    return true;
}

/* The frame that the next event enters, or NULL if it is unknown or the stack is full. */
YP_HOT const struct yp_frame_type *
entered(const struct fast_loop *loop)
{
    const struct yp_worker *worker = loop->worker;
    if (YP_RARELY(worker->slot == worker->slot_limit)) return NULL;
    return yp_by_id(&worker->frame_types, yp_get_u32(loop->at) >> 8);
}

/* Whether the next event enters C, which returns with no other event in its interval. */
YP_HOT bool
returns_at_once(const struct fast_loop *loop, const struct yp_frame_type *type)
{
    return loop->at[4] == YP_TAG_TIMED_LEAVE &&
           !YP_RARELY(type->first || loop->tick[1] == YP_TICK_ESCAPE);
}

/* All of such a call is part of its caller's execution, so it needs no frame. */
YP_HOT void
take_whole_call(struct fast_loop *loop, const struct yp_frame_type *type)
{
    const struct yp_worker *worker = loop->worker;
    struct yp_call_cost cost = worker->call_costs[worker->slot->type->role][type->role];
    double ns = *loop->tick * worker->tick_ns - worker->cost_ns[*loop->at];
    pay_less(loop, EXECUTIONS, cost.caller_ns + cost.callee_ns - ns);
    loop->ticks += *loop->tick++;
    loop->at += 5;
}

/* Takes a row, or a timed entry or exit. False if it is unusual. */
YP_HOT bool
begin_interval(struct fast_loop *loop, enum style style)
{
    struct yp_worker *worker = loop->worker;
    uint8_t tag = *loop->at;
    if (tag < YP_OPCODE_LIMIT) {
        if (style != SUMS && YP_RARELY(worker->slot->hidden)) return take_row(loop, SUMS);
        return take_row(loop, style);
    }
    if (YP_RARELY(*loop->tick == YP_TICK_ESCAPE)) return false;
    if (tag == YP_TAG_TIMED_LEAVE || tag == YP_TAG_TIMED_LEAVE_C) {
        take_exit(loop, style);
    } else if (tag == YP_TAG_TIMED_ENTER_RUBY || tag == YP_TAG_TIMED_ENTER_C) {
        const struct yp_frame_type *type = entered(loop);
        if (YP_RARELY(!type)) return false;
        if (style == EXECUTIONS && returns_at_once(loop, type)) {
            take_whole_call(loop, type);
            tag = YP_TAG_TIMED_LEAVE;
        } else {
            take_entry(loop, style, type);
        }
    } else {
        return false;
    }
    loop->ticks += *loop->tick;
    loop->open = true;
    loop->open_ns = *loop->tick++ * worker->tick_ns - worker->cost_ns[tag];
    return true;
}

/* Leaves the open interval, and the untimed events in it, to decode.c. */
YP_HOT bool
hand_over(struct fast_loop *loop, enum style style)
{
    struct yp_worker *worker = loop->worker;
    pay_earlier(loop, style);
    worker->open = true;
    worker->interval_wall_ns = loop->tick[-1] * worker->tick_ns;
    worker->interval_ns = loop->open_ns - yp_untimed_cost(worker, loop->at);
    loop->ticks -= loop->tick[-1];
    return loop->open = false;
}

/* Takes the untimed events that usually lie in an interval: a position, and then a call of Ruby or
 * a return. False if others are left. */
YP_HOT bool
finish_interval(struct fast_loop *loop, enum style style)
{
    struct yp_worker *worker = loop->worker;
    const struct yp_frame_type *type = NULL;
    if (*loop->at == YP_TAG_AT) {
        loop->open_ns -= worker->cost_ns[YP_TAG_AT];
        yp_move(worker, yp_get_u32(loop->at) >> 8, style == EXECUTIONS);
        loop->at += 4;
    }

    if (*loop->at == YP_TAG_LEAVE && !YP_RARELY(yp_is_untimed(loop->at[1]))) {
        loop->open_ns -= worker->cost_ns[YP_TAG_LEAVE];
        take_exit(loop, style);
    } else if (*loop->at == YP_TAG_ENTER_RUBY && !YP_RARELY(yp_is_untimed(loop->at[4])) &&
               (type = entered(loop))) {
        loop->open_ns -= worker->cost_ns[YP_TAG_ENTER_RUBY];
        take_entry(loop, style, type);
    } else if (YP_RARELY(yp_is_untimed(*loop->at))) {
        return hand_over(loop, style);
    }
    return true;
}

YP_HOT const uint8_t *
take_events(struct yp_worker *worker, const uint8_t *at, const uint8_t *end, enum style style)
{
    /* One turn of the loop reads a row and three events, and lasts no longer than a row can. */
    enum { TURN_BYTES = LONGEST_ROW + 3 * 4, TURN_TICKS = LONGEST_ROW * YP_TICK_ESCAPE };
    if (style & EXECUTIONS && worker->last_opcode == YP_EARLIER_OPCODE) return at;
    double row_ns[LONGEST_ROW];
    struct fast_loop loop = {worker, at, worker->tick, worker->cursor.now_ns, .row_ns = row_ns};
    double to_edge = (worker->edge_ns - loop.start_ns) / worker->tick_ns;
    int64_t last_ticks = (int64_t)fmax(fmin(to_edge, (double)YP_MAX_TIME), 0) - TURN_TICKS;
    const uint8_t *last = end - at > TURN_BYTES ? end - TURN_BYTES : at;

    while (loop.at < last && loop.ticks < last_ticks && begin_interval(&loop, style) &&
           finish_interval(&loop, style)) {
    }
    pay(&loop, style);
    set_clock(&loop, loop.ticks);
    worker->tick = loop.tick;
    return loop.at;
}

#define FAST_PATH(name, style)                                                                     \
    static const uint8_t *name(struct yp_worker *worker, const uint8_t *at, const uint8_t *end)    \
    {                                                                                              \
        return take_events(worker, at, end, style);                                                \
    }

FAST_PATH(take_sums, SUMS)
FAST_PATH(take_stretches, STRETCHES)
FAST_PATH(take_executions, EXECUTIONS)
FAST_PATH(take_both, BOTH)

yp_fast_path *
yp_fast_path_choose(const struct yp_worker *worker)
{
    const struct yp_reporter *on = &worker->on;
    if (!worker->file->even_costs) return NULL;
    if (on->instruction && on->stretch) return on->executions ? take_both : take_stretches;
    if (on->executions) return yp_reporter_has_cursor(on) ? NULL : take_executions;
    return on->instruction ? NULL : take_sums;
}
