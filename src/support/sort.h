/* Sorts by a number, in linear time. For the hundreds of thousands of cells, nodes and lines of a
 * large program, qsort is slow, since it reads each many times. */
#ifndef YP_SUPPORT_SORT_H
#define YP_SUPPORT_SORT_H

#include <stddef.h>
#include <stdint.h>

struct yp_keyed {
    uint64_t key;
    void *item;
};

/* Least first. Equal ones keep their order, so to sort by several keys, begin with the last. */
void yp_sort_keyed(struct yp_keyed *list, size_t count);

#endif
