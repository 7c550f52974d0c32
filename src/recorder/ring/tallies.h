/* How often each thing happened at each instruction, in one stream, since that was last written.
 *
 * A large program's table does not fit the CPU's caches, and waiting for a slot would cost more
 * than the event itself. So the stream's thread only queues each one, with no lock. The queue is
 * counted in batches, whose slots are fetched together. All else needs a lock of the caller's. */
#ifndef YP_RECORDER_RING_TALLIES_H
#define YP_RECORDER_RING_TALLIES_H

#include <stdatomic.h>

#include "recorder/ring/channel.h"

struct yp_tally_entry {
    uint64_t site; /* 0 in an empty slot */
    uint32_t detail, count;
};

enum { YP_TALLY_QUEUE = 128 };

struct yp_tallies {
    _Atomic uint32_t queued, counted; /* so far; they wrap around */
    struct yp_tally_entry queue[YP_TALLY_QUEUE];
    struct yp_tally_entry *slots;
    size_t mask, used;
    struct yp_channel *channel;
};

/* Ids are never used twice, so a site outlasts its code. */
static inline uint64_t
yp_tally_site(uint32_t frame, uint32_t word, enum yp_tally_kind kind)
{
    return (uint64_t)frame << 40 | (uint64_t)kind << 32 | word;
}

/* False if the queue is full, and must be counted first. */
static inline bool
yp_tallies_queue(struct yp_tallies *tallies, struct yp_tally_entry entry)
{
    uint32_t queued = atomic_load_explicit(&tallies->queued, memory_order_relaxed);
    if (queued - atomic_load_explicit(&tallies->counted, memory_order_acquire) == YP_TALLY_QUEUE)
        return false;
    tallies->queue[queued++ % YP_TALLY_QUEUE] = entry;
    atomic_store_explicit(&tallies->queued, queued, memory_order_release);
    return true;
}

bool yp_tallies_init(struct yp_tallies *tallies, struct yp_channel *channel);
/* At its limit the table is written and starts again, so it does not grow for ever. */
void yp_tallies_count_queue(struct yp_tallies *tallies);
/* With what is queued. */
void yp_tallies_write(struct yp_tallies *tallies);
void yp_tallies_free(struct yp_tallies *tallies);

#endif
