#include "recorder/ring/tallies.h"

#include <stdlib.h>
#include <string.h>

#include "recorder/ring/records.h"

enum { FIRST_SIZE = 4 * YP_TALLY_QUEUE, MAX_SIZE = 1 << 20, MOST_IN_RECORD = 1 << 12 };

bool
yp_tallies_init(struct yp_tallies *tallies, struct yp_channel *channel)
{
    *tallies = (struct yp_tallies){.slots = calloc(FIRST_SIZE, sizeof *tallies->slots),
                                   .mask = FIRST_SIZE - 1,
                                   .channel = channel};
    return tallies->slots != NULL;
}

static size_t
first_place(const struct yp_tallies *tallies, const struct yp_tally_entry *entry)
{
    uint64_t hash = (entry->site ^ (uint64_t)entry->detail << 16) * UINT64_C(0x9e3779b97f4a7c15);
    return hash >> 44 & tallies->mask;
}

/* The entry's slot, or the empty one where it would go. */
static struct yp_tally_entry *
slot_of(const struct yp_tallies *tallies, const struct yp_tally_entry *entry)
{
    for (size_t i = first_place(tallies, entry);; i = (i + 1) & tallies->mask) {
        struct yp_tally_entry *slot = &tallies->slots[i];
        if ((slot->site == entry->site && slot->detail == entry->detail) || !slot->site)
            return slot;
    }
}

static void
write_slots(struct yp_channel *channel, struct yp_tally_entry *slots, size_t count)
{
    struct yp_records *record = NULL;
    size_t written = 0;
    for (struct yp_tally_entry *slot = slots; slot < slots + count; slot++) {
        if (!slot->count) continue;
        if (written++ % MOST_IN_RECORD == 0) {
            if (record) yp_record_end(record);
            record = yp_record_begin(channel, YP_RECORD_TALLIES);
        }
        yp_record_uint(record, slot->site >> 40);
        yp_record_uint(record, (uint32_t)slot->site);
        yp_record_uint(record, (uint8_t)(slot->site >> 32));
        yp_record_uint(record, slot->detail);
        yp_record_uint(record, slot->count);
        slot->count = 0;
    }
    if (record) yp_record_end(record);
}

static void
make_room(struct yp_tallies *tallies)
{
    size_t size = tallies->mask + 1;
    struct yp_tally_entry *old = tallies->slots;
    struct yp_tally_entry *larger = size < MAX_SIZE ? calloc(2 * size, sizeof *old) : NULL;
    if (!larger) {
        write_slots(tallies->channel, old, size);
        memset(old, 0, size * sizeof *old);
        tallies->used = 0;
        return;
    }
    tallies->slots = larger;
    tallies->mask = 2 * size - 1;
    for (const struct yp_tally_entry *slot = old; slot < old + size; slot++) {
        if (slot->site) *slot_of(tallies, slot) = *slot;
    }
    free(old);
}

void
yp_tallies_count_queue(struct yp_tallies *tallies)
{
    uint32_t end = atomic_load_explicit(&tallies->queued, memory_order_acquire);
    if (tallies->used > tallies->mask / 2) make_room(tallies);
    for (uint32_t i = tallies->counted; i != end; i++)
        __builtin_prefetch(
            &tallies->slots[first_place(tallies, &tallies->queue[i % YP_TALLY_QUEUE])]);

    for (uint32_t i = tallies->counted; i != end; i++) {
        const struct yp_tally_entry *entry = &tallies->queue[i % YP_TALLY_QUEUE];
        struct yp_tally_entry *slot = slot_of(tallies, entry);
        if (!slot->site) {
            *slot = (struct yp_tally_entry){entry->site, entry->detail, 0};
            tallies->used++;
        }
        if (slot->count > UINT32_MAX - entry->count) write_slots(tallies->channel, slot, 1);
        slot->count += entry->count;
    }
    tallies->counted = end;
}

void
yp_tallies_write(struct yp_tallies *tallies)
{
    yp_tallies_count_queue(tallies);
    write_slots(tallies->channel, tallies->slots, tallies->mask + 1);
}

void
yp_tallies_free(struct yp_tallies *tallies)
{
    free(tallies->slots);
    tallies->slots = NULL;
}
