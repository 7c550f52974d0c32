/* Allocation for the library and the tool. None of it returns on failure. */
#ifndef YP_SUPPORT_MEMORY_H
#define YP_SUPPORT_MEMORY_H

#include <stddef.h>

/* Where every failed allocation ends: in the program's handler, if it has set one, which must not
 * return. Otherwise it gives up the thread's attempt; see attempt.h. */
_Noreturn void yp_out_of_memory(void);
extern void (*yp_out_of_memory_handler)(void);

/* Include this header before uthash.h. */
#define uthash_fatal(message) yp_out_of_memory()

enum { YP_CACHE_LINE = 64 };

#define YP_LENGTH(array) (sizeof(array) / sizeof(__typeof__(*(array))))

/* For qsort: -1, 0 or 1. */
#define YP_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Returns the result of another library's allocation, unless it is NULL. */
void *yp_allocated(void *memory) __attribute__((returns_nonnull));

/* Returns `count` zeroed elements. */
void *yp_alloc(size_t count, size_t size) __attribute__((malloc, returns_nonnull));
void *yp_resize(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
char *yp_sprintf(const char *format, ...)
    __attribute__((malloc, returns_nonnull, format(printf, 1, 2)));

/* Many small objects that are freed together. A zeroed arena is empty. */
struct yp_arena {
    struct yp_arena_block *block;
    size_t left, used; /* bytes: free in that block, and given out of all */
};

/* Returns zeroed memory. */
void *yp_arena_alloc(struct yp_arena *arena, size_t size) __attribute__((returns_nonnull));
char *yp_arena_sprintf(struct yp_arena *arena, const char *format, ...)
    __attribute__((returns_nonnull, format(printf, 2, 3)));
/* Moves all of `other` into `arena`. */
void yp_arena_adopt(struct yp_arena *arena, struct yp_arena *other);
/* Empties it, but keeps a block for what comes next. */
void yp_arena_reset(struct yp_arena *arena);
void yp_arena_free(struct yp_arena *arena);

/* Returns `array` with a zeroed element at index `count`. It lives in `arena`, or on the heap if
 * that is NULL. It must have grown only by this function, from NULL, because its capacity is
 * implied by its length. */
void *yp_extend(struct yp_arena *arena, void *array, size_t count, size_t size)
    __attribute__((returns_nonnull));

/* Appends a zeroed element to such an array on the heap, and gives its address. */
#define YP_APPEND(array, count)                                                                    \
    ((array) = yp_extend(NULL, (array), (count), sizeof(__typeof__(*(array)))), &(array)[(count)++])

#endif
