/* How often each thing happened at each instruction, in one stream. Its thread counts with no lock.
 * Counts only go up, which lets another thread write them out meanwhile. */
#ifndef YP_RECORDER_RING_TALLIES_H
#define YP_RECORDER_RING_TALLIES_H

#include "recorder/ring/channel.h"

struct yp_tally_key {
    uint64_t site;
    uint32_t detail;
};

struct yp_tally_slot {
    uint64_t site;
    uint32_t detail;
    uint32_t frame; /* one that runs the site's code; 0 in an empty slot */
    uint64_t count, written;
};

struct yp_tallies {
    struct yp_tally_slot *slots;
    size_t mask, used;
    struct yp_channel *channel;
};

/* Ids are never used twice, so a key outlasts its code. */
static inline struct yp_tally_key
yp_tally_key(uint32_t code, uint32_t word, enum yp_tally_kind kind, uint32_t detail)
{
    return (struct yp_tally_key){(uint64_t)code << 40 | (uint64_t)kind << 32 | word, detail};
}

/* The key's slot, or the empty one where it would go. */
static inline struct yp_tally_slot *
yp_tallies_slot(const struct yp_tallies *tallies, struct yp_tally_key key)
{
    uint64_t hash = (key.site ^ (uint64_t)key.detail << 16) * UINT64_C(0x9e3779b97f4a7c15);
    for (size_t i = hash >> 44;; i++) {
        struct yp_tally_slot *slot = &tallies->slots[i & tallies->mask];
        if (__builtin_expect(slot->site == key.site && slot->detail == key.detail, 1) ||
            !slot->frame)
            return slot;
    }
}

bool yp_tallies_init(struct yp_tallies *tallies, struct yp_channel *channel);
/* At its limit the table is written and starts again, so it does not grow for ever. */
void yp_tallies_add(struct yp_tallies *tallies, struct yp_tally_key key, uint32_t frame,
                    uint64_t amount);
/* Writes what was counted since the last time. Another thread can be counting, but not adding. */
void yp_tallies_write(struct yp_tallies *tallies);
void yp_tallies_free(struct yp_tallies *tallies);

#endif
