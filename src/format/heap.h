/* The heap at one moment, and the settings that decide when it is collected. */
#ifndef YP_FORMAT_HEAP_H
#define YP_FORMAT_HEAP_H

#include <stdint.h>

enum { YP_MAX_POOLS = 12, YP_HEAP_PAGE_BYTES = 64 << 10 };

/* In both lists the order is the file's. */
#define YP_POOL_FIELDS(X)                                                                          \
    X(slot_size)                                                                                   \
    X(init_slots) /* its RUBY_GC_HEAP_n_INIT_SLOTS */                                              \
    X(slots)                                                                                       \
    X(allocated) /* objects, since Ruby started */                                                 \
    X(freed)

#define YP_HEAP_FIELDS(X)                                                                          \
    X(ns)                                                                                          \
    X(number)          /* of the collection that is beginning, or 0 */                             \
    X(full_pool)       /* 1 more than the last pool to run out of slots, or 0 */                   \
    X(pages)           /* with those in no pool */                                                 \
    X(resident_bytes)  /* the process's RSS, or 0 if it can't be read */                           \
    X(anonymous_bytes) /* the part of that which is no file's */                                   \
    X(swept_bytes)     /* what collections have given back to malloc, in this recording */         \
    X(pool_count)

#define YP_HEAP_MEMBER(name) uint64_t name;
/* The objects of one slot size: a "heap" in GC.stat_heap. */
struct yp_pool {
    YP_POOL_FIELDS(YP_HEAP_MEMBER)
};

struct yp_heap {
    YP_HEAP_FIELDS(YP_HEAP_MEMBER)
    struct yp_pool pools[YP_MAX_POOLS];
};
#undef YP_HEAP_MEMBER

/* Each has its name after RUBY_GC_, MRI's own name for it, and its default. Append only. */
#define YP_GC_SETTINGS(X)                                                                          \
    X(HEAP_FREE_SLOTS, heap_free_slots, 4096)                                                      \
    X(HEAP_GROWTH_FACTOR, growth_factor, 1.8)                                                      \
    X(HEAP_GROWTH_MAX_SLOTS, growth_max_slots, 0)                                                  \
    X(HEAP_FREE_SLOTS_MIN_RATIO, heap_free_slots_min_ratio, 0.2)                                   \
    X(HEAP_FREE_SLOTS_GOAL_RATIO, heap_free_slots_goal_ratio, 0.4)                                 \
    X(HEAP_FREE_SLOTS_MAX_RATIO, heap_free_slots_max_ratio, 0.65)                                  \
    X(HEAP_OLDOBJECT_LIMIT_FACTOR, oldobject_limit_factor, 2)                                      \
    X(HEAP_REMEMBERED_WB_UNPROTECTED_OBJECTS_LIMIT_RATIO,                                          \
      uncollectible_wb_unprotected_objects_limit_ratio, 0.01)                                      \
    X(MALLOC_LIMIT, malloc_limit_min, 16 << 20)                                                    \
    X(MALLOC_LIMIT_MAX, malloc_limit_max, 32 << 20)                                                \
    X(MALLOC_LIMIT_GROWTH_FACTOR, malloc_limit_growth_factor, 1.4)                                 \
    X(OLDMALLOC_LIMIT, oldmalloc_limit_min, 16 << 20)                                              \
    X(OLDMALLOC_LIMIT_MAX, oldmalloc_limit_max, 128 << 20)                                         \
    X(OLDMALLOC_LIMIT_GROWTH_FACTOR, oldmalloc_limit_growth_factor, 1.2)

#define YP_GC_SETTING(name, member, initial) YP_GC_##name,
enum yp_gc_setting { YP_GC_SETTINGS(YP_GC_SETTING) YP_GC_SETTING_COUNT };
#undef YP_GC_SETTING

enum { YP_DEFAULT_INIT_SLOTS = 10000 };

/* The file has each setting in millionths, and at most this. */
#define YP_MAX_GC_SETTING 1e12

#endif
