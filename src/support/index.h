/* Finds objects by the key that each begins with. The profile looks one up for every call and
 * allocation in a run, so this is inline, and takes two words an object where uthash takes eight.
 */
#ifndef YP_SUPPORT_INDEX_H
#define YP_SUPPORT_INDEX_H

#include "support/memory.h"

#include <stdint.h>
#include <stdlib.h>

struct yp_key {
    const void *first, *second;
    uint64_t third;
};

struct yp_index {
    struct yp_key **slots; /* 1 << bits of them */
    unsigned bits;
    size_t count;
};

static inline struct yp_index
yp_index_make(unsigned bits)
{
    return (struct yp_index){yp_alloc((size_t)1 << bits, sizeof(void *)), bits, 0};
}

/* Where the search for a key begins. */
static inline size_t
yp_index_home(const struct yp_index *index, struct yp_key key)
{
    const uint64_t mix = 0x9e3779b97f4a7c15;
    uint64_t hash = (((uintptr_t)key.first * mix ^ (uintptr_t)key.second) * mix ^ key.third) * mix;

    return hash >> (64 - index->bits);
}

/* The slot that has this key, or the empty one where it belongs. */
static inline struct yp_key **
yp_index_slot(const struct yp_index *index, struct yp_key key)
{
    for (size_t i = yp_index_home(index, key);; i++) {
        struct yp_key **slot = &index->slots[i & (((size_t)1 << index->bits) - 1)];

        if (!*slot || ((*slot)->first == key.first && (*slot)->second == key.second &&
                       (*slot)->third == key.third))
            return slot;
    }
}

/* Adds an object whose key is not there yet. */
static inline void
yp_index_add(struct yp_index *index, struct yp_key *object)
{
    size_t size = (size_t)1 << index->bits;

    if (++index->count > size / 2) {
        struct yp_key **old = index->slots;

        index->slots = yp_index_make(++index->bits).slots;
        for (size_t i = 0; i < size; i++)
            if (old[i]) *yp_index_slot(index, *old[i]) = old[i];
        free(old);
    }
    *yp_index_slot(index, *object) = object;
}

/* The object with this key. The first time, it is made in the arena: zeros, but for its key. */
static inline void *
yp_index_get(struct yp_index *index, struct yp_key key, struct yp_arena *arena, size_t size)
{
    struct yp_key *object = *yp_index_slot(index, key);

    if (object) return object;
    object = yp_arena_alloc(arena, size);
    *object = key;
    yp_index_add(index, object);
    return object;
}

#endif
