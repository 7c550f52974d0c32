/* Finds what belongs to the heap page that an address is in, with two loads and no lock. */
#ifndef YP_MRI_MEMORY_PAGE_MAP_H
#define YP_MRI_MEMORY_PAGE_MAP_H

#include "mri/mri.h"

enum { YP_PAGE_SIZE = 1 << YP_PAGE_BITS, YP_MAP_BITS = 16, YP_MAP_SIZE = 1 << YP_MAP_BITS };

/* It covers 48 bits, which is all that mmap gives unasked. Little of it is ever touched. */
struct yp_page_map {
    void **leaves[YP_MAP_SIZE];
};

YP_INLINE void *
yp_page_map_get(const struct yp_page_map *map, uintptr_t address)
{
    void **leaf = map->leaves[(address >> (YP_PAGE_BITS + YP_MAP_BITS)) % YP_MAP_SIZE];
    return leaf ? leaf[(address >> YP_PAGE_BITS) % YP_MAP_SIZE] : NULL;
}

/* False if there is no memory. One thread at a time may call it. */
static inline bool
yp_page_map_set(struct yp_page_map *map, uintptr_t address, void *value)
{
    void ***leaf = &map->leaves[(address >> (YP_PAGE_BITS + YP_MAP_BITS)) % YP_MAP_SIZE];
    if (!*leaf) __atomic_store_n(leaf, calloc(YP_MAP_SIZE, sizeof(void *)), __ATOMIC_RELEASE);
    if (*leaf) (*leaf)[(address >> YP_PAGE_BITS) % YP_MAP_SIZE] = value;
    return *leaf != NULL;
}

static inline void
yp_page_map_free(struct yp_page_map *map)
{
    for (size_t i = 0; map && i < YP_MAP_SIZE; i++) free((void *)map->leaves[i]);
    free(map);
}

/* Numbers the slots of a page by multiplying, where a division would be slow. */
struct yp_slots {
    uint32_t count, reciprocal;
};

static inline struct yp_slots
yp_slots_beside(VALUE object)
{
    uint32_t size = (uint32_t)rb_gc_obj_slot_size(object);
    return (struct yp_slots){YP_PAGE_SIZE / size + 1, UINT32_MAX / size + 1};
}

YP_INLINE size_t
yp_slot_number(struct yp_slots slots, VALUE object)
{
    return object % YP_PAGE_SIZE * slots.reciprocal >> 32;
}

#endif
