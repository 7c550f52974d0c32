/* One garbage collection, as the file, the gc command and YarvProf.gc_stats all see it. */
#ifndef YP_FORMAT_GC_H
#define YP_FORMAT_GC_H

#include <stdint.h>

/* The order is the file's: append only. */
#define YP_GC_FIELDS(X)                                                                            \
    X(number)      /* GC.count once it has begun */                                                \
    X(flags)       /* enum yp_gc_flag */                                                           \
    X(start_ns)    /* when its first pause began */                                                \
    X(end_ns)      /* when its last pause ended */                                                 \
    X(interval_ns) /* since the start of the one before, or of the recording */                    \
    X(app_ns)      /* start_ns less all earlier total_ns */                                        \
    X(pauses)                                                                                      \
    X(max_pause_ns)                                                                                \
    X(total_ns)   /* the sum of the seven phases */                                                \
    X(off_cpu_ns) /* the part of total_ns that was off the CPU */                                  \
    /* The phases. All but finalize_ns lie within pauses. */                                       \
    X(wait_ns)                                                                                     \
    X(roots_ns)                                                                                    \
    X(mark_ns)                                                                                     \
    X(weak_ns)                                                                                     \
    X(sweep_ns)                                                                                    \
    X(compact_ns)                                                                                  \
    X(finalize_ns)                                                                                 \
    /* These add up to roots_ns. */                                                                \
    X(roots_vm_ns)                                                                                 \
    X(roots_machine_ns)                                                                            \
    X(roots_globals_ns)                                                                            \
    X(roots_jit_ns)                                                                                \
    X(roots_other_ns)                                                                              \
    /* Estimated from a sample of the objects. With the walk over the pages they make sweep_ns. */ \
    X(free_object_ns)                                                                              \
    X(free_string_ns)                                                                              \
    X(free_array_ns)                                                                               \
    X(free_hash_ns)                                                                                \
    X(free_data_ns)                                                                                \
    X(free_other_ns)                                                                               \
    /* Exact numbers of objects swept. */                                                          \
    X(freed_objects)                                                                               \
    X(freed_strings)                                                                               \
    X(freed_arrays)                                                                                \
    X(freed_hashes)                                                                                \
    X(freed_data)                                                                                  \
    X(freed_other)                                                                                 \
    X(freed_slots)     /* the sum of those six */                                                  \
    X(live_slots)      /* after its last pause */                                                  \
    X(heap_pages)      /* likewise */                                                              \
    X(pages_allocated) /* since the last pause of the one before */                                \
    X(pages_freed)     /* likewise */                                                              \
    X(malloc_bytes)    /* growth since the one before, as it began */

struct yp_gc {
#define YP_GC_MEMBER(name) uint64_t name;
    YP_GC_FIELDS(YP_GC_MEMBER)
#undef YP_GC_MEMBER
};

/* The low 24 bits are MRI's own reason flags. */
enum yp_gc_flag {
    YP_GC_MAJOR_BY_NOFREE = 0x1,
    YP_GC_MAJOR_BY_OLDGEN = 0x2,
    YP_GC_MAJOR_BY_SHADY = 0x4,
    YP_GC_MAJOR_BY_FORCE = 0x8,
    YP_GC_MAJOR_BY_OLDMALLOC = 0x20,
    YP_GC_BY_NEWOBJ = 0x100,
    YP_GC_BY_MALLOC = 0x200,
    YP_GC_BY_METHOD = 0x400,
    YP_GC_BY_CAPI = 0x800,
    YP_GC_BY_STRESS = 0x1000,
    YP_GC_MAJOR = 1 << 24,
    YP_GC_FINISHED = 1 << 25, /* its sweep ended within the recording */
};

/* GC.latest_gc_info's :gc_by and :major_by, or NULL where those are nil. */
const char *yp_gc_reason(const struct yp_gc *gc);
const char *yp_gc_major_reason(const struct yp_gc *gc);

#endif
