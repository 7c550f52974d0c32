#include "reader/store.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define uthash_malloc(size) yp_store_alloc(store, 1, size)
#define uthash_free(pointer, size)
#include <uthash.h>

enum { BLOCK_SIZE = 256 << 10, ALIGNMENT = 8 };

struct yp_block {
    struct yp_block *next;
    uint8_t bytes[];
};

/* A map is its first entry, as uthash has it. */
struct yp_map {
    UT_hash_handle hh;
    void *value;
    char key[]; /* with a NUL after it */
};

void
yp_store_refuse(struct yp_store *store, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(store->error->message, sizeof store->error->message, format, arguments);
    va_end(arguments);
    longjmp(store->escape, 1);
}

static void
add_block(struct yp_store *store, size_t size)
{
    store->used += size;
    if (store->used > store->limit) {
        yp_store_refuse(store,
                        "the recording's tables need over %" PRIu64 " MiB, the limit for its size; "
                        "it is damaged, or was not written by yarv-prof",
                        store->limit >> 20);
    }
    struct yp_block *block = calloc(1, sizeof *block + size);
    if (!block) yp_store_refuse(store, "out of memory");
    block->next = store->blocks;
    store->blocks = block;
    store->spare = size;
}

void *
yp_store_alloc(struct yp_store *store, size_t count, size_t size)
{
    size = (count * size + ALIGNMENT) & ~(size_t)(ALIGNMENT - 1);
    if (size > store->spare) add_block(store, size > BLOCK_SIZE ? size : BLOCK_SIZE);
    store->spare -= size;
    return store->blocks->bytes + store->spare;
}

void *
yp_store_copy(struct yp_store *store, const void *item, size_t size)
{
    return memcpy(yp_store_alloc(store, 1, size), item, size);
}

void
yp_store_free(struct yp_store *store)
{
    while (store->blocks) {
        struct yp_block *block = store->blocks;
        store->blocks = block->next;
        free(block);
    }
}

static struct yp_map *
find(const struct yp_map *map, const void *key, size_t size)
{
    struct yp_map *entry;
    HASH_FIND(hh, map, key, size, entry);
    return entry;
}

static struct yp_map *
find_or_add(struct yp_store *store, struct yp_map **map, const void *key, size_t size)
{
    struct yp_map *entry = find(*map, key, size);
    if (entry) return entry;
    entry = yp_store_alloc(store, 1, sizeof *entry + size + 1);
    memcpy(entry->key, key, size);
    HASH_ADD_KEYPTR(hh, *map, entry->key, size, entry);
    return entry;
}

void **
yp_map_place(struct yp_store *store, struct yp_map **map, const void *key, size_t size)
{
    return &find_or_add(store, map, key, size)->value;
}

void *
yp_map_get(const struct yp_map *map, const void *key, size_t size)
{
    const struct yp_map *entry = find(map, key, size);
    return entry ? entry->value : NULL;
}

const char *
yp_store_string(struct yp_store *store, const void *bytes, size_t size)
{
    const char *text = bytes;
    char clean[YP_MAX_STRING];
    if (size > sizeof clean) size = sizeof clean;
    for (size_t i = 0; i < size; i++) clean[i] = (char)(text[i] ? text[i] : '?');
    return find_or_add(store, &store->strings, size ? clean : "", size)->key;
}

uint32_t
yp_list_add(struct yp_store *store, struct yp_list *list, void *item)
{
    if (list->count == list->capacity) {
        list->capacity = list->capacity ? 2 * list->capacity : 4;
        void **items = yp_store_alloc(store, list->capacity, sizeof(void *));
        for (size_t i = 0; i < list->count; i++) items[i] = list->items[i];
        list->items = items;
    }
    list->items[list->count] = item;
    return (uint32_t)list->count++;
}

void
yp_list_sort(struct yp_list *list, int (*compare)(const void *, const void *))
{
    if (list->count > 1) qsort((void *)list->items, list->count, sizeof(void *), compare);
}
