/* Everything that the patches put into MRI's own files, but for the VM loop's twins.h.
 * vm_core.h includes this. With OPT_YARV_PROF at 0, every macro here is empty. */
#ifndef YP_MRI_HOOKS_H
#define YP_MRI_HOOKS_H

#if OPT_YARV_PROF

#include "../format/heap.h"

struct iseq_inline_constant_cache;
struct rb_execution_context_struct;
struct rb_control_frame_struct;
struct rb_iseq_struct;
struct rb_thread_struct;

typedef void yp_frame_probe(struct rb_execution_context_struct *ec,
                            const struct rb_control_frame_struct *cfp);

/* Of a fiber. The first four are set only while it is a recorded thread's current fiber. */
struct yp_context {
    yp_frame_probe *enter, *leave;
    struct yp_ring *ring;
    struct yp_stream *stream;
    /* What a reader believes: the top frame and its pc. An event that disagrees corrects them. */
    const struct rb_control_frame_struct *top;
    const VALUE *pc;
    uint64_t segment; /* the last that was given this stack */
    uint64_t id;
    uintptr_t counters; /* in count mode, those of `top` if its code is shared: see counts.h */
};

/* The fiber inside whose marks another was started, or 0; and how many it had begun by then. */
struct yp_origin {
    uint64_t fiber, marks_begun;
};

/* Of a fiber, kept with or without a recording. marks.h explains it. */
struct yp_fiber_marks {
    uint64_t begun;
    uint32_t open_blocks;
    bool blockless_open;
    struct yp_origin origin;
    uint64_t origin_segment; /* the last in which the origin was written */
};

/* A thread's time that no probe or sample accounts for. */
struct yp_waits {
    uint64_t waiting_ns, gvl_ns;
    uint64_t running_ns; /* without the GVL, or between a switch and the next probe */
};

struct yp_thread_state {
    uint64_t session; /* the rest holds only for this one */
    uint64_t id;
    uint64_t suspended_ns, ready_ns, resumed_ns;
    struct yp_waits unwritten;
    bool described, ended;
};

/* Of an iseq's body, from its first use in a recording to the end of that. */
struct yp_iseq_state {
    uint32_t first_frame;    /* the id of the first frame to run it, which no other code has */
    uint32_t invalidated_by; /* see invalidations.h. It is kept whether or not it has run. */
    uintptr_t counters;      /* added to a pc, gives that instruction's counter */
    struct yp_adopted_code *code;
};

enum yp_gc_phase {
    YP_PHASE_MARK,
    YP_PHASE_WEAK,
    YP_PHASE_SWEEP,
    YP_PHASE_COMPACT,
};

/* The addresses of the twins that twins.h defines, by opcode. */
enum yp_twin { YP_TWIN_PROBE, YP_TWIN_COUNT, YP_TWINS };
extern const void *const *yp_twins[YP_TWINS];

extern bool yp_recording, yp_jit_held, yp_jit_padded, yp_gc_watched, yp_allocations_watched;

extern bool yp_misses_watched;

/* Goes up as each GC ends its marking. An object in use keeps its address until the next time. */
extern uint32_t yp_markings;

/* For a census: whether the option is on; the global variable that was marked last; and the table
 * of finalizers, where that is not among the roots that MRI lists. */
extern bool yp_births_kept;
extern ID yp_marked_global;
extern struct st_table *yp_finalizers;

/* For each type of object, how many more to sweep before one is timed. */
extern uint32_t yp_sweep_countdown[RUBY_T_MASK + 1];
extern uint64_t yp_sweep_timed_since;

void yp_on_boot(void);
void yp_on_process_end(void);
void yp_on_process_resume(void);
void yp_on_required(VALUE path);
bool yp_owns_descriptor(int fd);
void yp_on_fiber_free(void);
void yp_on_jit_pad(uint8_t *end, size_t size);
void yp_on_jit_reset(void);
void yp_on_jit_invalidation(const struct rb_iseq_struct *iseq);

void yp_on_gvl(rb_event_flag_t event, struct rb_thread_struct *th);
void yp_on_interrupt(struct rb_thread_struct *th, bool postponed_job);
void yp_on_fiber_switch(struct rb_thread_struct *th, struct rb_execution_context_struct *next,
                        bool finished);
void yp_on_continuation(struct rb_thread_struct *th, bool restored);
void yp_on_thread_end(struct rb_thread_struct *th);
void yp_on_new_stack(struct rb_execution_context_struct *ec);
void yp_on_marked_fiber_end(struct rb_execution_context_struct *ec);
void yp_on_code_free(struct yp_adopted_code *code);

void yp_on_call_miss(VALUE owner, VALUE klass, bool fills);
void yp_on_variable_miss(VALUE object);
void yp_on_constant_miss(struct iseq_inline_constant_cache *cache);
void yp_on_constant_cleared(struct iseq_inline_constant_cache *cache);

void yp_on_jit_position(const uint8_t *code, const VALUE *pc);
void yp_on_jit_compiling(bool begins);

void yp_on_allocation(VALUE object, size_t size);
void yp_on_malloc(size_t bytes);
void yp_on_move(VALUE from, VALUE to);
void yp_on_page_reset(uintptr_t address);
void yp_on_program_end(void);
void yp_on_gc_enter(bool collects, bool begins);
void yp_on_gc_start(unsigned reason, bool major, size_t malloc_bytes);
void yp_on_gc_phase(enum yp_gc_phase phase);
void yp_on_gc_roots(const char *kind);
void yp_on_gc_swept(void);
void yp_on_gc_exit(size_t live_slots, size_t pages, size_t pages_freed);
void yp_on_gc_finalizers(bool begins);
void yp_on_free_begin(VALUE object);
void yp_on_free_end(void);

/* The heap's next record. Two hooks fill in a part, and the collector defines its readers. */
extern struct yp_heap yp_heap_now;
void yp_gc_read_pools(struct yp_heap *heap);
void yp_gc_read_settings(double settings[YP_GC_SETTING_COUNT]);

#define YP_IF_ENABLED(...) __VA_ARGS__
#else
#define YP_IF_ENABLED(...)
#endif

#define YP_WHEN(condition, call)                                                                   \
    YP_IF_ENABLED(do {                                                                             \
        if (RB_UNLIKELY(condition)) call;                                                          \
    } while (0))

/* Each goes last in its struct, so no other member moves. */
#define YARV_PROF_BODY_MEMBER YP_IF_ENABLED(struct yp_iseq_state yarv_prof;)
#define YARV_PROF_EC_MEMBER                                                                        \
    YP_IF_ENABLED(struct yp_context yarv_prof; struct yp_fiber_marks yarv_prof_marks;)
#define YARV_PROF_THREAD_MEMBER YP_IF_ENABLED(struct yp_thread_state yarv_prof;)
#define YARV_PROF_RACTOR_MEMBER YP_IF_ENABLED(struct yp_stream *yarv_prof;)

#define YARV_PROF_BOOT() YP_IF_ENABLED(yp_on_boot())
#define YARV_PROF_PROCESS_END() YP_IF_ENABLED(yp_on_process_end())
#define YARV_PROF_PROCESS_RESUME() YP_IF_ENABLED(yp_on_process_resume())
#define YARV_PROF_REQUIRED(loaded, path) YP_WHEN(loaded, yp_on_required(path))
#define YARV_PROF_RESERVE_FD(fd) YP_WHEN(yp_owns_descriptor(fd), return 1)
#define YARV_PROF_FIBER_FREE() YP_IF_ENABLED(yp_on_fiber_free())
#define YARV_PROF_JIT_WANTS_PADS() YP_WHEN(yp_jit_padded, return true)
#define YARV_PROF_JIT_PAD(end, size) YP_IF_ENABLED(yp_on_jit_pad(end, size))
#define YARV_PROF_JIT_INVALIDATION(iseq)                                                           \
    YP_WHEN(!(iseq), yp_on_jit_reset());                                                           \
    YP_WHEN(yp_recording, yp_on_jit_invalidation(iseq))

#define YARV_PROF_ENTER(ec, cfp) YP_WHEN((ec)->yarv_prof.enter, (ec)->yarv_prof.enter(ec, cfp))
#define YARV_PROF_LEAVE(ec, cfp) YP_WHEN((ec)->yarv_prof.leave, (ec)->yarv_prof.leave(ec, cfp))
/* For a hot function that GCC inlines in stock Ruby, but finds too large with those two. */
#define YARV_PROF_KEEP_INLINE YP_IF_ENABLED(inline __attribute__((always_inline)))
#define YARV_PROF_NEW_STACK(ec) YP_IF_ENABLED(yp_on_new_stack(ec))
#define YARV_PROF_HOLD_JIT() YP_WHEN(yp_jit_held, return NULL)
#define YARV_PROF_ISEQ_FREE(body)                                                                  \
    YP_WHEN((body)->yarv_prof.code, yp_on_code_free((body)->yarv_prof.code))

#define YARV_PROF_CALL_MISS(owner, klass, fills)                                                   \
    YP_WHEN(yp_misses_watched, yp_on_call_miss(owner, klass, fills))
#define YARV_PROF_VARIABLE_MISS(object) YP_WHEN(yp_misses_watched, yp_on_variable_miss(object))
#define YARV_PROF_CONSTANT_MISS(cache) YP_WHEN(yp_misses_watched, yp_on_constant_miss(cache))
#define YARV_PROF_CONSTANT_CLEARED(cache) YP_WHEN(yp_misses_watched, yp_on_constant_cleared(cache))

#define YARV_PROF_GVL(event, th) YP_WHEN(yp_recording, yp_on_gvl(event, th))
#define YARV_PROF_INTERRUPT(th, postponed_job)                                                     \
    YP_WHEN(yp_recording || (postponed_job), yp_on_interrupt(th, postponed_job))
#define YP_END_MARK(ec, finished)                                                                  \
    YP_WHEN((ec)->yarv_prof_marks.blockless_open && (finished), yp_on_marked_fiber_end(ec))
#define YARV_PROF_FIBER_SWITCH(th, next, finished)                                                 \
    YP_END_MARK((th)->ec, finished);                                                               \
    YP_WHEN(yp_recording, yp_on_fiber_switch(th, next, finished))
#define YARV_PROF_THREAD_END(th)                                                                   \
    YP_END_MARK((th)->ec, true);                                                                   \
    YP_WHEN(yp_recording, yp_on_thread_end(th))
#define YARV_PROF_CONTINUATION(th) YP_WHEN(yp_recording, yp_on_continuation(th, false))
#define YARV_PROF_CONTINUED(th) YP_WHEN(yp_recording, yp_on_continuation(th, true))

/* These run with no recording too, since one can begin after the code was compiled. */
#define YARV_PROF_JIT_POSITION(code, pc) YP_IF_ENABLED(yp_on_jit_position(code, pc))
#define YARV_PROF_JIT_COMPILING(begins) YP_IF_ENABLED(yp_on_jit_compiling(begins))

#define YARV_PROF_ALLOCATION(object, size)                                                         \
    YP_WHEN(yp_allocations_watched, yp_on_allocation(object, size))
#define YARV_PROF_MALLOC(size, old_size)                                                           \
    YP_WHEN(yp_allocations_watched && (size) > (old_size), yp_on_malloc((size) - (old_size)))
#define YARV_PROF_MOVE(from, to) YP_WHEN(yp_births_kept, yp_on_move(from, to))
#define YARV_PROF_PAGE_RESET(address) YP_WHEN(yp_births_kept, yp_on_page_reset(address))
#define YARV_PROF_PROGRAM_END() YP_IF_ENABLED(yp_on_program_end())
#define YARV_PROF_MARK_GLOBAL(id) YP_IF_ENABLED(yp_marked_global = (id))
#define YARV_PROF_FINALIZER_TABLE(table) YP_IF_ENABLED(yp_finalizers = (table))
#define YARV_PROF_GC_ENTER(collects, begins)                                                       \
    YP_WHEN(yp_gc_watched, yp_on_gc_enter(collects, begins))
#define YARV_PROF_GC_START(reason, major, malloc_bytes)                                            \
    YP_WHEN(yp_gc_watched, yp_on_gc_start(reason, major, malloc_bytes))
#define YARV_PROF_GC_PHASE(phase)                                                                  \
    YP_IF_ENABLED(yp_markings += (phase) == YP_PHASE_WEAK);                                        \
    YP_WHEN(yp_gc_watched, yp_on_gc_phase(phase))
#define YARV_PROF_GC_ROOTS(kind) YP_WHEN(yp_gc_watched, yp_on_gc_roots(kind))
#define YARV_PROF_GC_SWEPT() YP_WHEN(yp_gc_watched, yp_on_gc_swept())
#define YARV_PROF_GC_EXIT(live_slots, pages, pages_freed)                                          \
    YP_WHEN(yp_gc_watched, yp_on_gc_exit(live_slots, pages, pages_freed))
#define YARV_PROF_GC_FINALIZERS(begins) YP_WHEN(yp_gc_watched, yp_on_gc_finalizers(begins))
#define YARV_PROF_GC_POOL_FULL(pool) YP_WHEN(yp_gc_watched, yp_heap_now.full_pool = (pool) + 1)
/* malloc keeps a word of its own before each block. */
#define YARV_PROF_GC_FREES(in_gc, size)                                                            \
    YP_WHEN(yp_gc_watched && (in_gc), yp_heap_now.swept_bytes += (size) + sizeof(size_t))
#define YP_DEFINE_POOL_READER(space, page_count, all_pools, count, slot_count, initial)            \
    void yp_gc_read_pools(struct yp_heap *heap)                                                    \
    {                                                                                              \
        const rb_objspace_t *objspace = (space);                                                   \
        heap->pages = (page_count);                                                                \
        heap->pool_count = (count) < YP_MAX_POOLS ? (count) : YP_MAX_POOLS;                        \
        for (size_t i = 0; i < heap->pool_count; i++)                                              \
            heap->pools[i] = (struct yp_pool){                                                     \
                (all_pools)[i].slot_size, gc_params.initial[i], (all_pools)[i].slot_count,         \
                (all_pools)[i].total_allocated_objects, (all_pools)[i].total_freed_objects};       \
    }
#define YP_READ_GC_SETTING(name, member, initial) settings[YP_GC_##name] = (double)gc_params.member;
#define YP_DEFINE_SETTINGS_READER                                                                  \
    void yp_gc_read_settings(double settings[YP_GC_SETTING_COUNT])                                 \
    {                                                                                              \
        YP_GC_SETTINGS(YP_READ_GC_SETTING)                                                         \
    }
#define YARV_PROF_GC_READERS(...)                                                                  \
    YP_IF_ENABLED(YP_DEFINE_POOL_READER(__VA_ARGS__) YP_DEFINE_SETTINGS_READER)
#define YARV_PROF_FREE_BEGIN(object)                                                               \
    YP_WHEN(yp_gc_watched && !yp_sweep_countdown[BUILTIN_TYPE(object)]--, yp_on_free_begin(object))
#define YARV_PROF_FREE_END() YP_WHEN(yp_sweep_timed_since, yp_on_free_end())

#endif
