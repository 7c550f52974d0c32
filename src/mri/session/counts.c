#include "mri/session/counts.h"

#include "internal/hash.h"

#include "mri/session/stream.h"
#include "mri/vm/bytecode.h"
#include "recorder/os/clock.h"
#include "recorder/ring/records.h"

/* Each saving adds a record for all the code that ran, so they grow rarer as the run goes on, up
 * to the longest wait, which is the most that kill -9 can lose. */
enum { LEAST_WAIT_NS = 100 * YP_MILLISECOND, WAITS_IN_RUN = 8 };
#define LONGEST_WAIT_NS (UINT64_C(5) * YP_SECOND)

static bool
always_goes_on(int opcode)
{
    switch (opcode) {
    case BIN(nop):
    case BIN(getlocal):
    case BIN(getlocal_WC_0):
    case BIN(getlocal_WC_1):
    case BIN(setlocal):
    case BIN(setlocal_WC_0):
    case BIN(setlocal_WC_1):
    case BIN(putnil):
    case BIN(putself):
    case BIN(putobject):
    case BIN(putobject_INT2FIX_0_):
    case BIN(putobject_INT2FIX_1_):
    case BIN(pop):
    case BIN(dup):
    case BIN(dupn):
    case BIN(swap):
    case BIN(topn):
    case BIN(setn):
    case BIN(adjuststack): return true;
    default: return false;
    }
}

static int
mark_when(st_data_t key, st_data_t offset, st_data_t marks)
{
    (void)key;
    ((uint64_t *)marks)[FIX2LONG(offset)] = true;
    return ST_CONTINUE;
}

/* Marks each position that a jump, an exception or a call can lead to. */
static void
mark_targets(const struct rb_iseq_constant_body *body, uint64_t *marks)
{
    for (unsigned at = 0, next = 0; at < body->iseq_size; at = next) {
        const VALUE *operand = &body->iseq_encoded[at + 1];
        next = yp_position_after(body, at);
        for (const char *type = insn_op_types(yp_opcode_at(body, at)); *type; type++, operand++) {
            if (*type == TS_OFFSET) marks[next + (long)*operand] = true;
            if (*type == TS_CDHASH)
                rb_hash_stlike_foreach(*operand, mark_when, (st_data_t)&marks[next]);
        }
    }
    for (unsigned i = 0; body->catch_table && i < body->catch_table->size; i++)
        marks[body->catch_table->entries[i].cont] = true;
    for (int i = 0; body->param.flags.has_opt && i <= body->param.opt_num; i++)
        marks[body->param.opt_table[i]] = true;
}

/* The counters serve as the marks until they are cleared. */
static void
share_counters(const struct rb_iseq_constant_body *body, struct yp_counts *counts)
{
    mark_targets(body, counts->counters);
    for (unsigned i = 0, waiting = 0, at = 0, next = 0; at < body->iseq_size; i++, at = next) {
        next = yp_position_after(body, at);
        if (always_goes_on(yp_opcode_at(body, at) % YP_OPCODES) && next < body->iseq_size &&
            !counts->counters[next])
            continue;
        while (waiting <= i) counts->instructions[waiting++].counter = at;
    }
    memset(counts->counters, 0, body->iseq_size * sizeof *counts->counters);
}

struct yp_counts *
yp_counts_new(struct yp_session *session, const rb_iseq_t *iseq, uint32_t frame,
              uint32_t instruction_count)
{
    /* A catch table can name the end of the code. */
    size_t words = ISEQ_BODY(iseq)->iseq_size + 1;
    struct yp_counts *counts = calloc(1, sizeof *counts + words * sizeof *counts->counters +
                                             instruction_count * sizeof *counts->instructions);
    if (!counts) return NULL;
    counts->frame = frame;
    counts->method = counts; /* none yet: NULL is that of code outside any method */
    counts->instruction_count = instruction_count;
    counts->instructions = (struct yp_counted *)&counts->counters[words];
    share_counters(ISEQ_BODY(iseq), counts);
    pthread_mutex_lock(&session->streams_lock);
    ccan_list_add(&session->counts, &counts->node);
    pthread_mutex_unlock(&session->streams_lock);
    return counts;
}

static uint64_t
unwritten(const struct yp_counts *counts, const struct yp_counted *instruction)
{
    return __atomic_load_n(&counts->counters[instruction->counter], __ATOMIC_RELAXED) -
           instruction->written;
}

static void
write_executions(struct yp_channel *channel, struct yp_counts *counts)
{
    struct yp_counted *at = counts->instructions, *end = at + counts->instruction_count;
    uint64_t calls = __atomic_load_n(&counts->calls, __ATOMIC_RELAXED) - counts->calls_written;
    while (at < end && !unwritten(counts, at)) at++;
    if (at == end && !calls) return;

    struct yp_records *record = yp_record_begin(channel, YP_RECORD_COUNTS);
    yp_record_uint(record, counts->frame);
    yp_record_uint(record, calls);
    counts->calls_written += calls;
    yp_record_uint(record, counts->instruction_count);
    for (at = counts->instructions; at < end; at++) {
        uint64_t more = unwritten(counts, at);
        yp_record_uint(record, more);
        at->written += more;
    }
    yp_record_end(record);
}

static void
write_all(const struct yp_session *session)
{
    struct yp_counts *counts = NULL;
    ccan_list_for_each (&session->counts, counts, node) write_executions(session->channel, counts);
    for (struct yp_stream *stream = session->streams; stream; stream = stream->next) {
        yp_ids_write_calls(&stream->ids);
        yp_tallies_write(&stream->tallies);
    }
}

void
yp_counts_write(struct yp_session *session)
{
    pthread_mutex_lock(&session->streams_lock);
    write_all(session);
    pthread_mutex_unlock(&session->streams_lock);
}

void
yp_counts_free(struct yp_session *session, struct yp_counts *counts)
{
    if (!session->inherited) {
        pthread_mutex_lock(&session->streams_lock);
        write_executions(session->channel, counts);
    }
    ccan_list_del(&counts->node);
    if (!session->inherited) pthread_mutex_unlock(&session->streams_lock);
    free(counts);
}

void
yp_counts_save_if_due(struct yp_session *session)
{
    if (yp_clock_ns() < session->save_due_ns) return;
    /* A flight recorder keeps these records for good, so it writes tallies only when asked to. */
    if (session->counting || !session->settings.keep_bytes) write_all(session);
    uint64_t now_ns = yp_clock_ns();
    uint64_t wait_ns = (now_ns - session->channel->origin_ns) / WAITS_IN_RUN;
    if (wait_ns > LONGEST_WAIT_NS) wait_ns = LONGEST_WAIT_NS;
    session->save_due_ns = now_ns + (wait_ns > LEAST_WAIT_NS ? wait_ns : LEAST_WAIT_NS);
}

static uint64_t
save(void *argument, uint64_t due_ns)
{
    struct yp_session *session = argument;
    (void)due_ns;
    yp_counts_save_if_due(session);
    return session->save_due_ns;
}

bool
yp_counts_start(struct yp_session *session, struct yp_error *error)
{
    if (!session->counting && !session->settings.misses) return true;
    session->timer = (struct yp_timer){save, session, &session->streams_lock,
                                       .due_ns = yp_clock_ns() + LEAST_WAIT_NS};
    return yp_timer_start(&session->timer, error);
}
