#include "format/events.h"

#include "format/bytes.h"
#include "format/format.h"

uint64_t
yp_events_tally(const uint8_t *ops, size_t size, uint64_t carry, uint64_t counts[256])
{
    static const struct {
        uint8_t bytes, numbers;
    } operands[256] = {
        [YP_TAG_AT] = {3, 0},
        [YP_TAG_ENTER_RUBY] = {3, 0},
        [YP_TAG_ENTER_C] = {3, 0},
        [YP_TAG_TIMED_ENTER_RUBY] = {3, 0},
        [YP_TAG_TIMED_ENTER_C] = {3, 0},
        [YP_TAG_ALLOCATION] = {3, 0},
        [YP_TAG_RESUME] = {0, 1},
        [YP_TAG_TIME] = {0, 1},
        [YP_TAG_CONTEXT] = {0, 2},
        [YP_TAG_SPENT] = {0, 2},
        [YP_TAG_PACE] = {0, 1},
    };
    const uint8_t *end = ops + size;
    for (uint64_t total = 0, number = 0;; total++) {
        while (carry > 0 && yp_get_uint(&ops, end, &number)) carry--;
        if (ops >= end) return total;
        uint8_t tag = *ops;
        counts[tag]++;
        ops += 1 + operands[tag].bytes;
        carry = operands[tag].numbers;
        if (tag == YP_TAG_STACK && yp_get_uint(&ops, end, &number)) carry = 2 * number;
    }
}
