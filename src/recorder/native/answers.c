#include "recorder/native/answers.h"

#include <string.h>

#include "recorder/os/clock.h"
#include "recorder/ring/records.h"

#define PATIENCE_NS (UINT64_C(3) * YP_SECOND)

/* Waking the unwinder costs as much as ten captures do, so it is given many at once. */
enum { BATCH = YP_SLOTS / 8, BATCH_NS = 40 * YP_MILLISECOND };

static void
write_new_functions(struct yp_channel *channel, const struct yp_capture *capture)
{
    const char *at = capture->bytes, *end = at + sizeof capture->bytes;
    for (uint32_t id = capture->first_new; id < capture->end_new && at < end; id++) {
        struct yp_records *record = yp_record_begin(channel, YP_RECORD_NATIVE_FUNCTION);
        yp_record_uint(record, id);
        for (int strings = 0; strings < 2; strings++) {
            size_t size = strnlen(at, (size_t)(end - at));
            yp_record_str(record, at, size);
            at += size + (at + size < end);
        }
        yp_record_end(record);
    }
}

static void
write_answers(struct yp_exchange *exchange, struct yp_channel *channel, uint64_t last)
{
    uint64_t first = exchange->collected + 1;
    for (uint64_t number = first; number <= last; number++)
        write_new_functions(channel, yp_capture_numbered(exchange, number));

    struct yp_records *record = yp_record_begin(channel, YP_RECORD_NATIVE_STACKS);
    yp_record_uint(record, first);
    for (uint64_t number = first; number <= last; number++) {
        const struct yp_capture *capture = yp_capture_numbered(exchange, number);
        uint32_t depth = capture->depth <= YP_MAX_NATIVE_DEPTH ? capture->depth : 0;
        yp_record_uint(record, depth);
        while (depth > 0) yp_record_uint(record, capture->functions[--depth]);
    }
    yp_record_end(record);
    exchange->collected = last;
}

/* Returns until when the unwinder is worth waiting for. */
static uint64_t
collect(struct yp_answers *answers, uint64_t batch)
{
    struct yp_exchange *exchange = answers->exchange;
    pthread_mutex_lock(&answers->lock);
    uint64_t answered = exchange->answered;
    if (answered > exchange->collected) {
        write_answers(exchange, answers->channel, answered);
        answers->patient_until_ns = 0;
    }
    uint64_t waiting = exchange->claimed - answered, now_ns = yp_clock_ns();
    if (waiting >= batch || (waiting && now_ns - answers->woken_ns >= BATCH_NS)) {
        if (!answers->patient_until_ns) answers->patient_until_ns = now_ns + PATIENCE_NS;
        answers->woken_ns = now_ns;
        sem_post(&exchange->work);
    }
    uint64_t until_ns = answers->patient_until_ns;
    pthread_mutex_unlock(&answers->lock);
    return until_ns;
}

void
yp_answers_collect(struct yp_answers *answers)
{
    collect(answers, BATCH);
}

void
yp_answers_await(struct yp_answers *answers)
{
    const struct yp_exchange *exchange = answers->exchange;
    for (uint64_t last = exchange->claimed;
         collect(answers, 1) > yp_clock_ns() && exchange->collected < last;)
        nanosleep(&(struct timespec){.tv_nsec = 200 * YP_MICROSECOND}, NULL);
}
