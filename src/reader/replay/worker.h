/* The state of one worker of a replay, and the steps that its files share.
 *
 * Each fiber has two stacks. `slots` has every frame that the recording has. `frames` is the
 * reporter's, without clauses, the VM's own frames, and methods that it did not take. Both are
 * kept whether or not the fiber is inside the selection: outside it, `on` has no callbacks. */
#ifndef YP_READER_REPLAY_WORKER_H
#define YP_READER_REPLAY_WORKER_H

#include <stdatomic.h>

#include "reader/records/records.h"
#include "reader/selection/selection.h"

#include <uthash.h>

#define YP_HOT static inline __attribute__((always_inline))
#define YP_RARELY(condition) __builtin_expect(!!(condition), 0)

enum {
    YP_BATCH = 1024,
    YP_COUNTED_TICKS = 16,
    YP_EARLIER_OPCODE = YP_NO_OPCODE - 1, /* what a thread began last in earlier workers' shares */
};

struct yp_slot {
    const struct yp_frame_type *type;
    const struct yp_instruction *current; /* NULL without code */
    double ns;                            /* charged to `current` so far */
    uint32_t next;                        /* an index into its instructions and tags */
    uint32_t above_owner;                 /* in bytes; see yp_owner */
    uint16_t previous, opcode; /* once begun: the thread's opcode before `current`, and its own */
    bool begun;                /* the reporter saw `current` begin */
    bool stepping; /* an instruction event gave `current`, which a position doesn't change */
    bool shown;    /* it has a frame in `frames` */
    bool hidden;   /* it is, or is a clause of, a method that was not taken */
};

struct yp_fiber {
    uint64_t id;
    struct yp_worker_thread *thread;
    struct yp_slot *slots;
    struct yp_frame *frames;
    uint32_t capacity;
    uint32_t depth, frame_depth; /* while another is selected */
    bool visible;                /* the reporter has been told of its frames */
    bool finished;
    double last_ns, visible_until_ns;
    size_t last_segment;
    /* The frames of its last stack event in that segment. Empty once another event changes them. */
    struct yp_fields given;
    struct yp_fiber *prev, *next; /* in its thread */
    UT_hash_handle hh;
};

struct yp_worker_thread {
    const struct yp_thread *thread;
    struct yp_fiber *fibers;
    uint16_t last_opcode;
    bool seen, finished;
    struct yp_worker_thread *prev, *next; /* among those not finished */
};

/* An execution that needs something from another worker's share: its start, its end, or the
 * opcode before it. */
struct yp_piece {
    struct yp_execution execution;
    uint64_t place[4]; /* process, fiber, depth and instruction */
    size_t worker, thread;
    bool unfinished;
};

/* Takes events from one that begins an interval, with nothing open or owed. Returns the first that
 * it has left. */
struct yp_worker;
typedef const uint8_t *yp_fast_path(struct yp_worker *worker, const uint8_t *at,
                                    const uint8_t *end);

/* What all workers share. */
struct yp_replay {
    struct yp_run *run;
    const struct yp_reporter *reporter;
    const struct yp_selection *selection;
    void *const *users;
    size_t worker_count;
    struct yp_scope scope; /* whose arena has the workers too */
    struct yp_idleness idleness;
    struct yp_worker *workers;
    uint64_t size;
    atomic_uint_least64_t size_done;
    atomic_bool failed;
    struct yp_error *error;
};

struct yp_worker {
    struct yp_cursor cursor;
    struct yp_reporter on; /* the reporter while the selected fiber is visible, else empty */
    struct yp_slot *slot, *slot_limit;
    struct yp_fiber *fiber;
    yp_fast_path *fast_path; /* or NULL */
    uint16_t last_opcode;

    /* The interval that the last timed event began, until it has been added to `owed_ns`. */
    bool open;
    double interval_ns, interval_wall_ns;
    double owed_ns; /* running time of the top frame that the reporter has not had yet */
    double edge_ns; /* when the selected fiber next enters or leaves the selection */

    const uint8_t *tick, *ticks_end, *events_end;
    const struct yp_file *file;
    const uint16_t *opcodes;
    struct yp_list frame_types; /* the file's */
    const bool *methods_hidden;
    double tick_ns, pace, cost_ns[YP_TAG_LIMIT];
    struct yp_call_cost call_costs[YP_ROLES][YP_ROLES];
    double instruction_ns[YP_TICK_ESCAPE]; /* corrected, by ticks, if the file has even costs */
    uint64_t misfits;                      /* events that don't fit their frame */
    uint64_t missing_ticks;                /* in this segment */
    bool placed; /* a context event of this segment has selected a fiber */

    struct yp_execution *batch_end, batch[YP_BATCH];
    /* Whole executions that were only counted, by tag and by ticks below this limit. */
    size_t counted_ticks;
    uint32_t counted[YP_OPCODE_LIMIT][YP_COUNTED_TICKS];

    struct yp_replay *replay;
    size_t index, segment, last_segment;
    double idle_ns;
    struct yp_fiber *fibers, *announced;
    struct yp_worker_thread *threads, *live_threads;
    size_t frame_capacity; /* of all its fibers */
    bool cutting;          /* its share has ended, so the open executions are unfinished */
    struct yp_piece *pieces;
    size_t piece_count;
    int fd;
    struct yp_unpacker unpacker;
};

/* Whether any callback looks at the cursor. */
static inline bool
yp_reporter_has_cursor(const struct yp_reporter *on)
{
    return on->context || on->enter || on->exit || on->instruction || on->time || on->allocation ||
           on->thread_end || on->malloc_bytes;
}

/* Frame id 0, and any that has no record. */
extern const struct yp_frame_type yp_anonymous_frame;

/* Each of these files calls only those that come after it. */

/* replay.c: the last time in the last of the run's segments so far. */
double yp_last_segment_end(struct yp_run *run);

/* decode.c: replays the segment in the unpacker. Returns NULL or a fault, as in chunk.h. */
const char *yp_decode(struct yp_worker *worker);

/* context.c: an event from YP_TAG_RESUME on. False if it is malformed. */
bool yp_context_event(struct yp_worker *worker, uint8_t tag, struct yp_fields *in);
void yp_set_pace(struct yp_worker *worker, double pace);

/* fibers.c */
bool yp_fiber_select(struct yp_worker *worker, uint64_t thread_id, uint64_t fiber_id);
void yp_fibers_drop_idle(struct yp_worker *worker);
void yp_fibers_end(struct yp_worker *worker);

/* window.c */
void yp_window_check(struct yp_worker *worker);
void yp_window_attach(struct yp_worker *worker);
void yp_window_hide(struct yp_worker *worker);
double yp_window_overlap(const struct yp_worker *worker, struct yp_range when);
void yp_window_charge(struct yp_worker *worker, enum yp_time_kind kind, struct yp_range when,
                      double ns);

/* fast_path.c: the loop that suits the worker's callbacks and file, or NULL. */
yp_fast_path *yp_fast_path_choose(const struct yp_worker *worker);

/* executions.c */
void yp_executions_flush(struct yp_worker *worker);
void yp_executions_add_counted(struct yp_worker *worker);
void yp_execution_end_part(struct yp_worker *worker, const struct yp_slot *slot);
void yp_executions_join(struct yp_worker *workers, size_t count);

YP_HOT void
yp_add_execution(struct yp_worker *worker, struct yp_execution execution)
{
    *worker->batch_end++ = execution;
    if (YP_RARELY(worker->batch_end == worker->batch + YP_BATCH)) yp_executions_flush(worker);
}

/* worker.c. The worker has the tops of the selected fiber's stacks; other fibers keep their own. */
void yp_stack_load(struct yp_worker *worker, struct yp_fiber *fiber);
void yp_stack_save(const struct yp_worker *worker);
void yp_stack_resize(struct yp_worker *worker, struct yp_fiber *fiber, uint32_t capacity);
bool yp_stack_grow(struct yp_worker *worker);

#endif
