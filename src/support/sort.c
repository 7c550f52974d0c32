#include "support/sort.h"

#include <stdlib.h>
#include <string.h>

#include "support/memory.h"

static void
sort_by_byte(struct yp_keyed *to, const struct yp_keyed *from, size_t count, unsigned shift)
{
    size_t places[UINT8_MAX + 1] = {0};

    for (size_t i = 0; i < count; i++) places[(uint8_t)(from[i].key >> shift)]++;
    for (size_t byte = YP_LENGTH(places), end = count; byte-- > 0;)
        places[byte] = end -= places[byte];
    for (size_t i = 0; i < count; i++) to[places[(uint8_t)(from[i].key >> shift)]++] = from[i];
}

void
yp_sort_keyed(struct yp_keyed *list, size_t count)
{
    uint64_t differing = 0;

    for (size_t i = 0; i < count; i++) differing |= list[i].key ^ list[0].key;
    if (!differing) return;

    struct yp_keyed *spare = yp_resize(NULL, count, sizeof *spare), *from = list;
    for (unsigned shift = 0; shift < 64; shift += 8) {
        if (!(uint8_t)(differing >> shift)) continue;

        struct yp_keyed *to = from == list ? spare : list;
        sort_by_byte(to, from, count, shift);
        from = to;
    }
    if (from != list) memcpy(list, from, count * sizeof *list);
    free(spare);
}
