#include "reader/run/store.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "format/header.h"

enum { FIRST_SLOTS = 8 };

struct entry {
    void *value;
    uint32_t hash, size;
    char key[]; /* with a NUL after it */
};

/* A large program has millions of entries, and this takes a third of what uthash does for each. */
struct yp_map {
    size_t count, mask;
    struct entry *slots[]; /* mask + 1 of them, open addressed */
};

static void *
within_limit(const struct yp_store *store, void *taken)
{
    if (store->kept.used + store->scratch.used <= store->limit) return taken;
    yp_give_up("the recording's tables need over %" PRIu64 " MiB, the limit for its size; "
               "it is damaged, or was not written by yarv-prof",
               store->limit >> 20);
}

static void *
take(struct yp_store *store, struct yp_arena *arena, size_t size)
{
    return within_limit(store, yp_arena_alloc(arena, size));
}

void *
yp_store_alloc(struct yp_store *store, size_t count, size_t size)
{
    return take(store, &store->kept, count * size);
}

void *
yp_store_copy(struct yp_store *store, const void *item, size_t size)
{
    return memcpy(yp_store_alloc(store, 1, size), item, size);
}

void
yp_store_free_scratch(struct yp_store *store)
{
    yp_arena_free(&store->scratch);
    store->strings = NULL;
}

/* The checksum's lowest bits hardly depend on a key's last bytes. */
static uint32_t
hash_of(const void *key, size_t size)
{
    return (uint32_t)(yp_checksum(key, size, 0) * 0x9e3779b97f4a7c15 >> 32);
}

/* The slot that has this key, or the empty one where it belongs. */
static size_t
slot_of(const struct yp_map *map, const void *key, size_t size, uint32_t hash)
{
    for (size_t i = hash & map->mask;; i = (i + 1) & map->mask) {
        const struct entry *entry = map->slots[i];
        if (!entry ||
            (entry->hash == hash && entry->size == size && memcmp(entry->key, key, size) == 0))
            return i;
    }
}

static struct yp_map *
grown(struct yp_store *store, struct yp_arena *arena, const struct yp_map *old)
{
    size_t slots = old ? 2 * (old->mask + 1) : FIRST_SLOTS;
    struct yp_map *map = take(store, arena, sizeof *map + slots * sizeof(void *));
    map->mask = slots - 1;
    for (size_t i = 0; old && i <= old->mask; i++) {
        struct entry *entry = old->slots[i];
        if (!entry) continue;
        map->slots[slot_of(map, entry->key, entry->size, entry->hash)] = entry;
        map->count++;
    }
    return map;
}

/* The map's slots come from one arena, and its entries from another. */
static struct entry *
find_or_add(struct yp_store *store, struct yp_arena *slots, struct yp_arena *entries,
            struct yp_map **map, const void *key, size_t size)
{
    if (!*map || (*map)->count > (*map)->mask / 2) *map = grown(store, slots, *map);
    uint32_t hash = hash_of(key, size);
    struct entry **slot = &(*map)->slots[slot_of(*map, key, size, hash)];
    if (*slot) return *slot;

    struct entry *entry = take(store, entries, sizeof *entry + size + 1);
    entry->hash = hash;
    entry->size = (uint32_t)size;
    memcpy(entry->key, key, size);
    (*map)->count++;
    return *slot = entry;
}

void **
yp_map_place(struct yp_store *store, struct yp_map **map, const void *key, size_t size)
{
    return &find_or_add(store, &store->kept, &store->kept, map, key, size)->value;
}

void **
yp_scratch_place(struct yp_store *store, struct yp_map **map, const void *key, size_t size)
{
    return &find_or_add(store, &store->scratch, &store->scratch, map, key, size)->value;
}

void *
yp_map_get(const struct yp_map *map, const void *key, size_t size)
{
    uint32_t hash = hash_of(key, size);
    const struct entry *entry = map ? map->slots[slot_of(map, key, size, hash)] : NULL;
    return entry ? entry->value : NULL;
}

const char *
yp_store_string(struct yp_store *store, const void *bytes, size_t size)
{
    const char *text = bytes;
    char clean[YP_MAX_STRING];
    if (size > sizeof clean) size = sizeof clean;
    for (size_t i = 0; i < size; i++) clean[i] = (char)(text[i] ? text[i] : '?');
    return find_or_add(store, &store->scratch, &store->kept, &store->strings, size ? clean : "",
                       size)
        ->key;
}

uint32_t
yp_list_add(struct yp_store *store, struct yp_list *list, void *item)
{
    list->items =
        within_limit(store, yp_extend(&store->kept, list->items, list->count, sizeof item));
    list->items[list->count] = item;
    return (uint32_t)list->count++;
}

void
yp_list_set(struct yp_store *store, struct yp_list *list, uint32_t index, void *item)
{
    while (list->count <= index) yp_list_add(store, list, NULL);
    list->items[index] = item;
}

void
yp_list_sort(struct yp_list *list, int (*compare)(const void *, const void *))
{
    if (list->count > 1) qsort((void *)list->items, list->count, sizeof(void *), compare);
}
