/* libyarvprof reads yarv-prof recordings: open a run, look at what it holds, replay its events.
 *
 * Everything that a run points to lives until yp_run_close. Strings are never NULL, and are the
 * profiled program's own bytes: escape them for wherever they go. Each `index` is the item's place
 * in its array in struct yp_info. Times are nanoseconds on one axis that starts with the run's
 * first process; separate runs are laid end to end.
 *
 * A selection, a reporter and a period are the caller's, and can grow at their ends. So the inline
 * functions here pass their sizes on, and what an older caller's lacks is taken as zeros. */
#ifndef YP_READER_YARVPROF_H
#define YP_READER_YARVPROF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Installed beside this header: enum yp_mode, yp_frame_kind and yp_end_reason; struct yp_gc,
 * yp_heap and yp_error. */
#include "format/format.h"
#include "format/gc.h"
#include "format/heap.h"
#include "support/error.h"

#define YP_API __attribute__((visibility("default")))

enum { YP_MAX_WORKERS = 8, YP_NO_OPCODE = 0xffff };

/* What a run holds */

struct yp_process {
    uint32_t index;
    uint32_t pid, parent_pid;
    const char *file, *program, *ruby, *timer;
    enum yp_mode mode;
    uint32_t flags; /* enum yp_process_flag */
    double start_ns, end_ns;
    uint64_t unix_ns; /* start_ns as a date */
    double sample_interval_ns;
    double instruction_cost_ns, call_cost_ns, allocation_cost_ns; /* what the probes add */
    bool complete;                 /* nothing is cut off, lost, or found to be damaged */
    bool ended;                    /* it has its end */
    enum yp_end_reason end_reason; /* if so */
    int write_errno;
    uint64_t lost_events;
    double stall_ns; /* spent waiting for the writer, and left out of all other times */
    bool jit_suspended;
    uint64_t gc_count;
    uint64_t file_size;
};

struct yp_opcode {
    uint32_t index; /* the same for one name in every version of Ruby */
    const char *name;
};

struct yp_instruction {
    const struct yp_code *code;
    const char *operands;
    uint32_t index;    /* below yp_info.instruction_count; consecutive within its code */
    uint32_t position; /* in words, as in Ruby's disassembly */
    int32_t line;
    uint32_t opcode; /* an index into yp_info.opcodes */
};

/* The bytecode of a method, block, body, or rescue or ensure clause. Equal ones are shared.
 * Code 0 has no path, and stands in where a damaged recording doesn't say what ran. */
struct yp_code {
    uint32_t index;
    const char *path;      /* as Ruby first showed this file */
    const char *real_path; /* empty if it has no file */
    uint64_t source_size, source_mtime_ns;
    int32_t first_line, last_line;
    const struct yp_instruction *instructions;
    uint32_t instruction_count;
    bool clause;              /* it is a rescue or ensure clause */
    uint64_t source_checksum; /* of its file's bytes, or 0 */
};

/* What a frame runs. There is one for each kind, name, path and line in the whole run. A rescue or
 * ensure clause is no method: its instructions run in the frame that it belongs to. */
struct yp_method {
    uint32_t index;
    enum yp_frame_kind kind;
    const char *name;           /* "block in Foo#bar" */
    const char *owner;          /* "Foo", or empty */
    const char *path;           /* empty for C */
    int32_t line;               /* 0 for C */
    const struct yp_code *code; /* NULL for C */
    bool is_template;           /* its name has lost the numbers that differ between processes */
    bool is_native;             /* a function of machine code, whose owner is its library */
};

/* There is one for each name and slot size. */
struct yp_class {
    uint32_t index;
    const char *name;
    uint64_t slot_size;
};

struct yp_thread {
    uint32_t index;
    const struct yp_process *process;
    uint64_t id; /* unique in its process */
    uint32_t ractor;
    bool main;
    const char *name;  /* Thread#name, or empty */
    const char *label; /* its name, or "main", or "thread ID" */
    bool unfinished;   /* it was killed, or outlived its recording */
};

struct yp_mark {
    const struct yp_process *process;
    uint64_t thread_id;
    const char *name;
    double start_ns, end_ns;
    uint64_t fiber;   /* 0 in a recording that has only the thread */
    uint64_t number;  /* among that fiber's marks, in the order begun */
    const char *kind; /* such as "request", "job" or "test"; or empty */
    uint32_t index;
};

/* An SQL statement that ran. */
struct yp_query {
    const struct yp_process *process;
    uint64_t thread_id, fiber;
    double start_ns, end_ns;
    const char *statement; /* with its values removed */
    const char *path;      /* of the application's nearest line, as Ruby shows it; or empty */
    int32_t line;
    bool housekeeping; /* it reads the schema, or begins or ends a transaction */
};

struct yp_collection {
    const struct yp_process *process;
    double start_ns; /* on the run's axis; the times in `gc` count from its process's origin */
    struct yp_gc gc;
    const char *reason, *major_reason; /* as in GC.latest_gc_info, or empty */
    uint64_t thread_id, fiber;         /* those of its first pause */
};

struct yp_pause {
    const struct yp_process *process;
    uint64_t thread_id;
    uint64_t number; /* its collection's gc.number */
    double start_ns, duration_ns;
    uint64_t fiber; /* 0 in a recording that has only the thread */
};

/* How often something happened at an instruction, in the whole recording of one process. */
struct yp_tally {
    const struct yp_process *process;
    const struct yp_method *method; /* the first, if several share the code */
    const struct yp_instruction *instruction;
    const char *detail; /* or empty. Two can read the same, as anonymous classes do. */
    uint64_t count;
    enum yp_tally_kind kind;
};

/* YJIT's machine code, and the rest of its memory. Ruby 3.3 gives 0 for the second pair. */
struct yp_jit_memory {
    uint64_t code_bytes, code_limit;
    uint64_t other_bytes, total_limit; /* the limit is on the sum of both kinds */
    bool full;                         /* it could compile no more */
};

/* Objects of one class that a census found alive, and that one instruction had made. */
struct yp_survivors {
    const char *class_name;
    /* What holds most of that instruction's objects of the class; and what holds the one whose
     * stack was sampled. Either can be empty. */
    const char *holder, *own_holder;
    uint64_t objects, bytes;
    uint32_t mean_age, oldest_age; /* in collections, over all of those objects */
    uint32_t flags;                /* enum yp_survivors_flag */
    bool sampled; /* they are a whole stack's share; otherwise callers, thread and time are unknown
                   */
};

/* A process's heap as a collection begins, and where its recording begins and ends. */
struct yp_heap_state {
    const struct yp_process *process;
    double ns;              /* on the run's axis */
    const double *settings; /* by enum yp_gc_setting */
    struct yp_heap heap;
};

struct yp_warning {
    bool damage; /* the recording is not whole */
    const char *message;
};

/* Processes are in order of their start. Marks, collections and pauses are in order of their
 * process, then of time. A replay checks the events, so it can add warnings and clear `complete`:
 * show those after it. */
struct yp_info {
    /* The first process's fields, but with times, counts and flags that cover all processes. */
    struct yp_process overall;
    const struct yp_process *const *processes;
    const struct yp_opcode *const *opcodes;
    const struct yp_code *const *codes;
    const struct yp_method *const *methods;
    const struct yp_class *const *classes;
    const struct yp_thread *const *threads;
    const struct yp_mark *const *marks;
    const struct yp_collection *const *collections;
    const struct yp_pause *const *pauses;
    const struct yp_warning *const *warnings;
    size_t process_count, opcode_count, code_count, method_count, class_count, thread_count;
    size_t mark_count, collection_count, pause_count, warning_count, instruction_count;
    size_t missing_process_count; /* those that could not record, or whose files are gone */
    const char *root;             /* the directory of the first process's project, or empty */

    const char *jit; /* "YJIT" if it was on in any process, "none", or empty if no file says */
    /* Samples taken on the CPU, and the time that they stand for. Both are 0 if no file says. */
    uint64_t cpu_samples;
    double cpu_sample_ns;
    bool perf_refused; /* so that samples came no faster than the kernel's tick */

    const struct yp_tally *const *tallies; /* in no order */
    size_t tally_count;
    const struct yp_jit_memory *jit_memory; /* of the fullest process; NULL if no file says */

    /* How many processes have a census, when the latest was, and the longest that one took. */
    size_t census_count;
    double census_ns, census_pause_ns;

    double idle_ns; /* what was left out by the last replay of times that was `without_idle` */
};

struct yp_run;

/* Opens these files, and those of the same run that lie beside them; with no paths, the default
 * file. A nonzero `pid` keeps only that process. Returns NULL and fills `error` on failure. */
YP_API struct yp_run *yp_run_open(const char *const *paths, size_t count, uint32_t pid,
                                  struct yp_error *error);
/* The same, but yp_info lists no collections or pauses, so that a longer run takes no more memory.
 * A replay still gives them. */
YP_API struct yp_run *yp_run_open_light(const char *const *paths, size_t count, uint32_t pid,
                                        struct yp_error *error);
YP_API void yp_run_close(struct yp_run *run);
YP_API const struct yp_info *yp_run_info(const struct yp_run *run);
YP_API const char *yp_mode_name(enum yp_mode mode);

/* What selects this mark alone, in any file that has it. */
struct yp_mark_id {
    char text[64];
};
YP_API struct yp_mark_id yp_mark_id(const struct yp_mark *mark);

/* A fiber is inside the marks of the one that started it, up to the number `marks`. */
struct yp_fiber_origin {
    uint64_t fiber, marks; /* both 0 if it was started inside none */
};
YP_API struct yp_fiber_origin yp_fiber_origin(const struct yp_run *run,
                                              const struct yp_process *process, uint64_t fiber);

/* The instruction that starts at `position`, or NULL. Takes constant time. */
YP_API const struct yp_instruction *yp_code_at(const struct yp_code *code, uint32_t position);

/* Replaying a run */

enum yp_clock_choice { YP_CLOCK_RECORDED, YP_CLOCK_WALL, YP_CLOCK_CPU };

/* All zeros selects everything, corrected for the probes, on the recording's own clock. */
struct yp_selection {
    enum yp_clock_choice clock; /* CPU leaves out time off the CPU, and all waiting */
    bool uncorrected;
    double from_ns, to_ns; /* a time window; a to_ns of 0 is the end */
    /* Only the work of the fibers that made marks which match this, and of threads and fibers
     * started inside those, while they are open; or NULL. `*` is the only wildcard.
     * KIND:PATTERN takes only that kind, and id:PID.FIBER.NUMBER one mark. */
    const char *mark;
    const char *thread;            /* only threads with this label or id, or NULL */
    void (*progress)(double done); /* from 0 to 1, called on the thread that replays; or NULL */
    /* Only the times when a mark that matches this is open, in all threads and processes; or NULL.
     */
    const char *during;
    /* Nonzero leaves out the time that threads spend waiting for work. It is as wide as a pointer,
     * so that a later member lies in no padding. */
    uintptr_t without_idle;
};

/* Whether a selection leaves out any time, thread or fiber. */
static inline bool
yp_selection_narrows(const struct yp_selection *selection)
{
    return selection->from_ns > 0 || selection->to_ns > 0 || selection->mark || selection->thread ||
           selection->during;
}

/* Whether it leaves out time off the CPU. */
static inline bool
yp_uses_cpu_clock(const struct yp_info *info, const struct yp_selection *selection)
{
    if (selection->clock == YP_CLOCK_RECORDED) return info->overall.flags & YP_PROCESS_CPU_CLOCK;
    return selection->clock == YP_CLOCK_CPU;
}

/* The wall time that a selection covers, in the processes that have any of its threads. */
struct yp_period {
    double from_ns, to_ns; /* its first and last moment */
    double total_ns;       /* without gaps, and added over the processes */
};

YP_API bool yp_selected_period_sized(const struct yp_run *run, const struct yp_selection *selection,
                                     size_t selection_size, struct yp_period *period,
                                     size_t period_size, struct yp_error *error);

static inline bool
yp_selected_period(const struct yp_run *run, const struct yp_selection *selection,
                   struct yp_period *period, struct yp_error *error)
{
    return yp_selected_period_sized(run, selection, sizeof *selection, period, sizeof *period,
                                    error);
}

struct yp_frame {
    const struct yp_method *method; /* NULL in the root */
    /* The one that it is in. A C frame has its caller's, which is NULL if no Ruby frame is below.
     * So top[-1].instruction is where the top frame was called from. */
    const struct yp_instruction *instruction;
    void *user; /* the reporter's, such as a tree node; NULL at first */
};

/* Where the replay stands. A stack can move between callbacks. */
struct yp_cursor {
    void *user; /* this worker's */
    const struct yp_info *info;
    const struct yp_process *process;
    const struct yp_thread *thread;
    uint64_t fiber; /* unique in its process */
    double now_ns;  /* wall time, never corrected */
    /* stack[0] is a root below the fiber's frames, so `top` is valid even when there are none. */
    struct yp_frame *stack, *top;
    enum yp_tier tier; /* only for `time`, with YP_TIME_SAMPLE */
};

enum yp_time_kind {
    YP_TIME_RUNNING,
    YP_TIME_SAMPLE, /* running time too, as one sample estimates it */
    YP_TIME_WAITING,
    YP_TIME_GVL,
    YP_TIME_GC,
};

/* An instruction ran to its end `count` times, and `ns` of running time was charged to each. */
struct yp_execution {
    double ns;
    uint32_t count;    /* 0 for the rest of one that began before the recording or the selection */
    uint16_t opcode;   /* YP_NO_OPCODE for time with no Ruby frame on the stack */
    uint16_t previous; /* only with `pairs`: what its thread began before it, or YP_NO_OPCODE */
};

/* Any callback can be NULL, and a replay is quicker for each that is. */
struct yp_reporter {
    /* First, once, with the first worker's state. */
    void (*begin)(void *user, const struct yp_info *info);
    /* Then once for each method, likewise. A method that isn't taken never appears on a stack and
     * its instructions aren't reported: its time and allocations go to the nearest taken caller. */
    bool (*take)(void *user, const struct yp_method *method);

    /* The cursor has moved to another fiber. If stack[0].user is NULL, its stack is still empty. */
    void (*context)(const struct yp_cursor *cursor);
    /* `top` was pushed. Unless `called`, it was found on the stack, where the recording, the
     * selection or this worker's share begins. Every enter gets its exit, in the same fiber. Among
     * a thousand fibers or more, an idle one's frames can be exited, and found again later. */
    void (*enter)(const struct yp_cursor *cursor, bool called);
    /* `top` is about to be popped. */
    void (*exit)(const struct yp_cursor *cursor);
    /* top->instruction begins. Only `trace` recordings have these. */
    void (*instruction)(const struct yp_cursor *cursor);
    /* Time that belongs to `top` and top->instruction. It begins at now_ns if it is GC, and ends
     * there otherwise. A corrected amount can be negative: only sums have meaning. Without an
     * `instruction` callback, consecutive instructions of a frame come as one amount. */
    void (*time)(const struct yp_cursor *cursor, enum yp_time_kind kind, double ns);
    /* A quicker form of those two, used where it can be if `instruction` is set: `count`
     * consecutive instructions of `top`, from `first`, have run for ns[i] each. */
    void (*stretch)(const struct yp_cursor *cursor, const struct yp_instruction *first,
                    size_t count, const double *ns);
    /* top->instruction allocated an object. */
    void (*allocation)(const struct yp_cursor *cursor, const struct yp_class *type);
    /* Batches of a `trace` recording's executions, in no promised order. With no callback that
     * takes a cursor, this is the quickest way to see them all. */
    void (*executions)(void *user, const struct yp_execution *executions, size_t count);
    /* Once for each thread that was seen, after its frames' exits: when it ends, or when the
     * worker's share does. */
    void (*thread_end)(const struct yp_cursor *cursor);

    /* These come after all events, with the first worker's state. */
    /* All that a `count` recording has; they add up. `code` is the method's or one of its clauses',
     * with a number in `executions` for each instruction; or both are NULL. */
    void (*counts)(void *user, const struct yp_method *method, uint64_t calls,
                   const struct yp_code *code, const uint64_t *executions);
    /* Each collection, and then each pause, that a selected fiber began in the selected times. */
    void (*collection)(void *user, const struct yp_collection *collection);
    void (*pause)(void *user, const struct yp_pause *pause);
    void (*end)(void *user, const struct yp_info *info);

    bool pairs; /* executions need their `previous` */

    /* After `counts`: each mark, and then each query, that a selected fiber began in the selected
     * times. */
    void (*mark)(void *user, const struct yp_mark *mark);
    void (*query)(void *user, const struct yp_query *query);

    /* top->instruction took this much more memory with malloc or realloc. */
    void (*malloc_bytes)(const struct yp_cursor *cursor, uint64_t bytes);
    /* After `counts`: each part of each process's last census, with the stack that made it. That is
     * neither entered nor exited. A selection that narrows takes only the sampled ones. */
    void (*survivors)(const struct yp_cursor *cursor, const struct yp_survivors *survivors);
    /* After `pause`: each state of a heap in the selected times, whatever the fiber. */
    void (*heap)(void *user, const struct yp_heap_state *state);
    /* A new member goes here, and is as wide as a pointer, so that it lies in no older padding. */
};

/* What the next two call. It fails if a newer caller has set a member that this library lacks. */
YP_API bool yp_replay_sized(struct yp_run *run, const struct yp_selection *selection,
                            size_t selection_size, const struct yp_reporter *reporter,
                            size_t reporter_size, void *const *users, size_t workers,
                            struct yp_error *error);

/* Replays in the order recorded, on this thread: process by process, and in order of time within
 * each Ractor. `selection` can be NULL. Damage is skipped and becomes a warning, not a failure. */
static inline bool
yp_replay(struct yp_run *run, const struct yp_selection *selection,
          const struct yp_reporter *reporter, void *user, struct yp_error *error)
{
    return yp_replay_sized(run, selection, sizeof *selection, reporter, sizeof *reporter, &user, 1,
                           error);
}

/* How many workers suit this run and this machine: 1 to YP_MAX_WORKERS. */
YP_API size_t yp_replay_workers(const struct yp_run *run);

/* Cuts the order of yp_replay into consecutive shares, and replays share i with users[i], all at
 * once. So merging the states from first to last keeps the order in which things first happened. */
static inline bool
yp_replay_parallel(struct yp_run *run, const struct yp_selection *selection,
                   const struct yp_reporter *reporter, void *const *users, size_t workers,
                   struct yp_error *error)
{
    return yp_replay_sized(run, selection, sizeof *selection, reporter, sizeof *reporter, users,
                           workers, error);
}

/* From a callback: makes the replay fail soon, with this message. */
YP_API void yp_replay_fail(const struct yp_cursor *cursor, const char *message);

/* What `yarv-prof report --service FILE.so` looks for in FILE.so. Its size is its symbol's. */
YP_API extern const struct yp_reporter yp_service;

#endif
