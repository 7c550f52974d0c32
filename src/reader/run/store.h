/* The memory of an open run: all of it is freed at once, and its amount is limited. Nothing here
 * returns a failure. It gives up the attempt to open, and the half-built run is closed like any
 * other. */
#ifndef YP_READER_RUN_STORE_H
#define YP_READER_RUN_STORE_H

#include "reader/yarvprof.h"
#include "support/attempt.h"
#include "support/memory.h"

struct yp_store {
    struct yp_arena kept, scratch; /* the second is needed only while the files are read */
    uint64_t limit;                /* in bytes, for both together */
    struct yp_map *strings;
};

struct yp_list {
    void **items;
    size_t count;
};

/* Zeroed. */
void *yp_store_alloc(struct yp_store *store, size_t count, size_t size);
void *yp_store_copy(struct yp_store *store, const void *item, size_t size);
/* Frees the scratch arena, with its maps and the one that finds equal strings. */
void yp_store_free_scratch(struct yp_store *store);

/* Equal strings are the same pointer. A NUL among the bytes becomes '?'. */
const char *yp_store_string(struct yp_store *store, const void *bytes, size_t size);

/* The place for this key's value, which holds NULL if the key is new. An empty map is NULL. */
void **yp_map_place(struct yp_store *store, struct yp_map **map, const void *key, size_t size);
/* The same for a map that is needed only while the files are read. */
void **yp_scratch_place(struct yp_store *store, struct yp_map **map, const void *key, size_t size);
void *yp_map_get(const struct yp_map *map, const void *key, size_t size);

/* Returns the item's index. */
uint32_t yp_list_add(struct yp_store *store, struct yp_list *list, void *item);
/* Any gap before it is filled with NULL. */
void yp_list_set(struct yp_store *store, struct yp_list *list, uint32_t index, void *item);
void yp_list_sort(struct yp_list *list, int (*compare)(const void *, const void *));

/* For a comparison that yp_list_sort calls. */
#define YP_ITEM(type, pointer) (*(const type *const *)(pointer))

#endif
