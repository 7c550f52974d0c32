/* The rarer events: those that set the time, the fiber, its stack and the pace, or spend time. */
#include <sys/param.h>

#include "reader/replay/steps.h"

static void
set_time(struct yp_worker *worker, double ns)
{
    worker->cursor.now_ns = worker->file->offset_ns + ns;
    if (worker->placed) yp_window_check(worker);
}

static void
unwind(struct yp_worker *worker, size_t depth)
{
    while (worker->slot > worker->fiber->slots + depth) yp_pop(worker, false);
}

/* Makes this the frame above the first `kept`. One that is still there stays: the same frame,
 * called from the same place. */
YP_HOT bool
place_frame(struct yp_worker *worker, size_t kept, const struct yp_frame_type *type,
            uint32_t position)
{
    struct yp_slot *slot = worker->fiber->slots + kept + 1;
    if (slot > worker->slot || slot->type != type) {
        unwind(worker, kept);
        return yp_push(worker, type, position, false, false);
    }
    if (type->bytecode && slot->next != yp_bytecode_following(type->bytecode, position)) {
        unwind(worker, kept + 1);
        slot->stepping = false;
        yp_move(worker, position, false);
    }
    return true;
}

/* The frames that go on top of the stack just given, if the next event names a capture. */
static struct yp_native_stack
take_native(const struct yp_worker *worker, struct yp_fields *in)
{
    static const struct yp_native_stack none = {NULL, 0};
    struct yp_fields event;
    if (in->at == in->end || *in->at != YP_TAG_NATIVE) return none;
    yp_field_record(in, &event);
    uint64_t capture = yp_field_uint(&event, UINT64_MAX);
    if (event.bad) yp_field_reject(in);
    return in->bad ? none : yp_native_stack(worker->file, capture);
}

static const struct yp_frame_type *
native_type(struct yp_worker *worker, uint32_t id)
{
    const struct yp_frame_type *type = yp_by_id(&worker->file->native_types, id);
    worker->misfits += !type;
    return type ? type : &yp_anonymous_frame;
}

/* Samples mostly have the outer frames of the one before, so this passes over the bytes that are
 * the same. Returns how many frames they hold. Each is two numbers. */
static size_t
skip_same_frames(struct yp_fields given, struct yp_fields *in, size_t depth)
{
    const uint64_t ones = UINT64_MAX / UINT8_MAX;
    size_t most = (size_t)MIN(given.end - given.at, in->end - in->at), size = 0, numbers = 0;

    for (; size + 8 <= most && yp_get_u64(given.at + size) == yp_get_u64(in->at + size); size += 8)
        numbers += (~yp_get_u64(in->at + size) >> 7 & ones) * ones >> 56;
    while (size && (in->at[size - 1] >= 0x80 || numbers % 2 || numbers > 2 * depth))
        numbers -= in->at[--size] < 0x80;
    in->at += size;
    return numbers / 2;
}

static bool
replace_stack(struct yp_worker *worker, struct yp_fields *in)
{
    size_t depth = yp_field_count(in, YP_MAX_DEPTH);
    const uint8_t *start = in->at;
    size_t kept = skip_same_frames(worker->fiber->given, in, depth);
    worker->fiber->given = (struct yp_fields){0};
    for (; kept < depth; kept++) {
        const struct yp_frame_type *type = yp_frame_type(worker, yp_field_small(in, YP_MAX_ID));
        uint32_t position = yp_field_small(in, UINT32_MAX);
        if (in->bad) return true;
        if (!place_frame(worker, kept, type, position)) return false;
    }
    worker->fiber->given = (struct yp_fields){start, in->at, false};
    struct yp_native_stack native = take_native(worker, in);
    for (size_t i = 0; i < native.depth; i++) {
        if (!place_frame(worker, depth++, native_type(worker, native.ids[i]), 0)) return false;
    }
    unwind(worker, depth);
    return true;
}

/* How much of the time just given was off the CPU, if the next event says. */
static double
take_off_cpu(struct yp_fields *in, enum yp_spent kind)
{
    enum yp_spent expected = kind == YP_SPENT_GC ? YP_SPENT_GC_OFF_CPU : YP_SPENT_OFF_CPU;
    while (yp_skip_later_event(in)) continue;
    if (in->end - in->at < 2 || in->at[0] != YP_TAG_SPENT || in->at[1] != expected) return 0;
    in->at += 2;
    return yp_field_time(in);
}

/* What kind of code the sample just given found, if the next event says. */
static enum yp_tier
take_tier(struct yp_fields *in)
{
    if (in->at == in->end || *in->at != YP_TAG_TIER) return YP_TIER_C;
    struct yp_fields event;
    yp_field_record(in, &event);
    uint8_t tier = yp_field_u8(&event);
    return tier < YP_TIERS ? tier : YP_TIER_NO_ENTRY;
}

static bool
is_idle(const struct yp_worker *worker, enum yp_time_kind kind, struct yp_range when)
{
    if (!worker->replay->idleness.serves) return false;
    struct yp_wait wait = {worker->cursor.thread, worker->cursor.fiber, when,
                           .for_gvl = kind == YP_TIME_GVL};
    for (const struct yp_slot *slot = worker->slot;
         slot > worker->fiber->slots && wait.depth <= YP_OUTER_LOOP_FRAMES; slot--) {
        if (slot->type->method) wait.frames[wait.depth++] = slot->type->method;
    }
    return yp_is_idle(&worker->replay->idleness, &wait);
}

static void
spend(struct yp_worker *worker, struct yp_fields *in)
{
    uint64_t spent = yp_field_uint(in, UINT64_MAX);
    double ns = yp_field_time(in), now = worker->cursor.now_ns;
    struct yp_range when = {now - ns, now};
    enum yp_time_kind kind;
    switch (spent) {
    case YP_SPENT_RUNNING: kind = YP_TIME_RUNNING; break;
    case YP_SPENT_SAMPLE: kind = YP_TIME_SAMPLE; break;
    case YP_SPENT_WAITING: kind = YP_TIME_WAITING; break;
    case YP_SPENT_GVL: kind = YP_TIME_GVL; break;
    case YP_SPENT_GC:
        kind = YP_TIME_GC;
        when = (struct yp_range){now, now + ns};
        break;
    default: return;
    }
    worker->cursor.tier = take_tier(in);
    double off_cpu = take_off_cpu(in, spent);
    if (worker->replay->scope.cpu) {
        if (kind == YP_TIME_WAITING || kind == YP_TIME_GVL) return;
        ns -= off_cpu < ns ? off_cpu : ns;
    }
    if (in->bad) return;
    if ((kind == YP_TIME_WAITING || kind == YP_TIME_GVL) && is_idle(worker, kind, when))
        worker->idle_ns += yp_window_overlap(worker, when);
    else
        yp_window_charge(worker, kind, when, ns);
    worker->cursor.now_ns = now;
    worker->fiber->last_ns = when.to_ns;
    yp_window_check(worker);
}

void
yp_set_pace(struct yp_worker *worker, double pace)
{
    if (worker->replay->scope.uncorrected) pace = 0;
    if (pace == worker->pace) return;
    yp_executions_add_counted(worker);
    worker->pace = pace;
    for (size_t tag = 0; tag < YP_TAG_LIMIT; tag++)
        worker->cost_ns[tag] = pace * worker->file->cost_ns[tag];
    for (int caller = 0; caller < YP_ROLES; caller++) {
        for (int callee = 0; callee < YP_ROLES; callee++) {
            struct yp_call_cost cost = worker->file->call_costs[caller][callee];
            worker->call_costs[caller][callee] =
                (struct yp_call_cost){pace * cost.caller_ns, pace * cost.callee_ns};
        }
    }
    for (int ticks = 0; ticks < YP_TICK_ESCAPE; ticks++)
        worker->instruction_ns[ticks] = ticks * worker->tick_ns - worker->cost_ns[0];
}

bool
yp_context_event(struct yp_worker *worker, uint8_t tag, struct yp_fields *in)
{
    if (tag == YP_TAG_CONTEXT) {
        uint64_t thread = yp_field_uint(in, UINT64_MAX);
        uint64_t fiber = yp_field_uint(in, UINT64_MAX);
        return in->bad || yp_fiber_select(worker, thread, fiber);
    }
    if (tag != YP_TAG_TIME && !worker->placed) return false;
    switch (tag) {
    case YP_TAG_TIME:
    case YP_TAG_RESUME: {
        double ns = yp_field_time(in);
        if (!in->bad) set_time(worker, ns);
        return true;
    }
    case YP_TAG_STACK:
        worker->fiber->last_ns = worker->cursor.now_ns;
        return replace_stack(worker, in);
    case YP_TAG_PACE:
        yp_set_pace(worker, (double)yp_field_small(in, UINT32_MAX) / YP_PACE_ONE);
        return true;
    case YP_TAG_SPENT: spend(worker, in); return true;
    case YP_TAG_THREAD_END:
    case YP_TAG_FIBER_END:
        unwind(worker, 0);
        worker->fiber->given = (struct yp_fields){0};
        worker->fiber->last_ns = worker->cursor.now_ns;
        worker->fiber->finished = true;
        worker->fiber->thread->finished |= tag == YP_TAG_THREAD_END;
        return true;
    default: return false;
    }
}
