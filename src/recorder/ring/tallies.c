#include "recorder/ring/tallies.h"

#include <stdlib.h>
#include <string.h>

#include "recorder/ring/records.h"

enum { FIRST_SIZE = 1 << 7, MAX_SIZE = 1 << 19, MOST_IN_RECORD = 1 << 12 };

bool
yp_tallies_init(struct yp_tallies *tallies, struct yp_channel *channel)
{
    *tallies = (struct yp_tallies){calloc(FIRST_SIZE, sizeof *tallies->slots), FIRST_SIZE - 1,
                                   .channel = channel};
    return tallies->slots != NULL;
}

static void
make_room(struct yp_tallies *tallies)
{
    size_t size = tallies->mask + 1;
    struct yp_tally_slot *old = tallies->slots;
    struct yp_tally_slot *larger = size < MAX_SIZE ? calloc(2 * size, sizeof *old) : NULL;
    if (!larger) {
        yp_tallies_write(tallies);
        memset(old, 0, size * sizeof *old);
        tallies->used = 0;
        return;
    }
    tallies->slots = larger;
    tallies->mask = 2 * size - 1;
    for (const struct yp_tally_slot *slot = old; slot < old + size; slot++) {
        if (slot->frame)
            *yp_tallies_slot(tallies, (struct yp_tally_key){slot->site, slot->detail}) = *slot;
    }
    free(old);
}

void
yp_tallies_add(struct yp_tallies *tallies, struct yp_tally_key key, uint32_t frame, uint64_t amount)
{
    if (tallies->used > tallies->mask / 2) make_room(tallies);
    struct yp_tally_slot *slot = yp_tallies_slot(tallies, key);
    if (!slot->frame) {
        *slot = (struct yp_tally_slot){key.site, key.detail, .frame = frame};
        tallies->used++;
    }
    slot->count += amount;
}

void
yp_tallies_write(struct yp_tallies *tallies)
{
    struct yp_records *record = NULL;
    for (size_t i = 0, entries = 0; i <= tallies->mask; i++) {
        struct yp_tally_slot *slot = &tallies->slots[i];
        uint64_t more = __atomic_load_n(&slot->count, __ATOMIC_RELAXED) - slot->written;
        if (!more) continue;
        if (entries++ % MOST_IN_RECORD == 0) {
            if (record) yp_record_end(record);
            record = yp_record_begin(tallies->channel, YP_RECORD_TALLIES);
        }
        yp_record_uint(record, slot->frame);
        yp_record_uint(record, (uint32_t)slot->site);
        yp_record_uint(record, (uint8_t)(slot->site >> 32));
        yp_record_uint(record, slot->detail);
        yp_record_uint(record, more);
        slot->written += more;
    }
    if (record) yp_record_end(record);
}

void
yp_tallies_free(struct yp_tallies *tallies)
{
    free(tallies->slots);
    tallies->slots = NULL;
}
