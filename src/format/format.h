/* The numbers of the .dat format, which docs/format.md specifies. */
#ifndef YP_FORMAT_FORMAT_H
#define YP_FORMAT_FORMAT_H

#define YP_FILE_MAGIC "YARVPROF"
#define YP_CHUNK_MAGIC "YPCK"
#define YP_DEFAULT_FILE "yarv-prof.dat"

enum {
    YP_FORMAT_VERSION = 1,
    YP_FILE_HEADER_SIZE = 32,
    YP_CHUNK_HEADER_SIZE = 40,
    YP_TICK_ESCAPE = 255,
    YP_PACE_ONE = 4096,

    YP_MAX_UINT_SIZE = 10,
    YP_MAX_STRING = 4096,
    YP_MAX_ID = (1 << 24) - 1,
    YP_MAX_DEPTH = 1 << 20,
    YP_MAX_NATIVE_DEPTH = 256,
    YP_MAX_AGE = 3000, /* in collections: an older object is given as this old */
    YP_MAX_PART = 16 << 20,
    YP_MAX_SEGMENT = 64 << 20,
};

enum yp_chunk_kind {
    YP_CHUNK_RECORDS = 1,
    YP_CHUNK_SEGMENT,
    YP_CHUNK_CONTINUATION,
    YP_CHUNK_END,
    YP_CHUNK_ROSTER,
    YP_CHUNK_FLIGHT,
};

enum yp_record_type {
    YP_RECORD_PROCESS = 1,
    YP_RECORD_OPCODES,
    YP_RECORD_COSTS,
    YP_RECORD_CODE,
    YP_RECORD_FRAME,
    YP_RECORD_CLASS,
    YP_RECORD_THREAD,
    YP_RECORD_MARK,
    YP_RECORD_COLLECTION,
    YP_RECORD_PAUSE,
    YP_RECORD_COUNTS,
    YP_RECORD_JIT,
    YP_RECORD_END,
    YP_RECORD_JIT_NAME = 14,
    YP_RECORD_SAMPLING = 15,
    YP_RECORD_CALL_COSTS = 16,
    YP_RECORD_MARK_BEGUN = 20,
    YP_RECORD_FIBER = 21,
    YP_RECORD_ROOT = 22,
    YP_RECORD_QUERY = 23,
    YP_RECORD_HEAP = 24,
    YP_RECORD_GC_SETTINGS = 25,
    YP_RECORD_SURVIVORS = 28,
    YP_RECORD_CENSUS = 29,
    YP_RECORD_DETAIL = 36,
    YP_RECORD_TALLIES = 37,
    YP_RECORD_JIT_MEMORY = 42,
    YP_RECORD_NATIVE_FUNCTION = 50,
    YP_RECORD_NATIVE_STACKS = 51,
};

enum yp_mode {
    YP_MODE_TRACE,
    YP_MODE_CALLS,
    YP_MODE_COUNT,
    YP_MODE_SAMPLE,
    YP_MODE_GC,
    YP_MODE_LIMIT,
};

enum yp_process_flag {
    YP_PROCESS_CPU_CLOCK = 1,
    YP_PROCESS_ALLOCATIONS = 2,
    YP_PROCESS_FLIGHT = 4,
    YP_PROCESS_NO_TICKS = 8, /* a trace that only counts: `count` mode with stacks */
    YP_PROCESS_MEMORY = 16,
    YP_PROCESS_MALLOC = 32,
    YP_PROCESS_NATIVE = 64,
    YP_PROCESS_TALLIES = 256,
};

enum yp_survivors_flag {
    YP_SURVIVORS_INTERNAL = 1,  /* the VM's own objects, which ObjectSpace doesn't list */
    YP_SURVIVORS_EARLIER = 2,   /* made before the recording, at no known place */
    YP_SURVIVORS_INHERITED = 4, /* made in the recording that a fork began this one from */
};

/* What a tally counts at an instruction, and what its detail is. */
enum yp_tally_kind {
    YP_TALLY_CALL_MISS,     /* the receiver's class, or none if an empty cache was filled */
    YP_TALLY_VARIABLE_MISS, /* the object's class and shape */
    YP_TALLY_CONSTANT_MISS, /* why the cache did not serve */
    YP_TALLY_DYNAMIC_SEND,  /* a call that compiled code leaves to the VM; the receiver's class */
    YP_TALLY_EXIT,          /* from compiled code to the interpreter */
    /* These three are at the line that made YJIT discard code: the cause, a space, what changed. */
    YP_TALLY_INVALIDATION,
    YP_TALLY_DISCARDED_BLOCK,
    YP_TALLY_RECOMPILE_NS,
    YP_TALLY_CODE_FULL, /* YJIT ran out of memory while compiling it */
    YP_TALLY_KINDS,     /* a later kind is skipped */
};

/* How the detail of a constant's miss can begin, and that of a variable's can end. */
#define YP_CLEARED_BY "cleared by "
#define YP_TOO_COMPLEX " (too complex)"

/* The kind of code that a sample found running. */
enum yp_tier {
    YP_TIER_C, /* or the recording doesn't say */
    YP_TIER_COMPILER,
    YP_TIER_COMPILED,
    /* The rest are the interpreter, each for its own reason: see docs/jit.md. */
    YP_TIER_NO_JIT,
    YP_TIER_EXITED,
    YP_TIER_BEGAN_EARLIER,
    YP_TIER_FEW_CALLS,
    YP_TIER_INVALIDATED,
    YP_TIER_COLD,
    YP_TIER_TOO_LARGE,
    YP_TIER_NO_MEMORY,
    YP_TIER_TRACED,
    YP_TIER_NO_ENTRY, /* which a later tier is read as */
    YP_TIERS,
};

/* The frame that stands for what could not be unwound. */
#define YP_UNKNOWN_NATIVE "(unknown native code)"

enum yp_frame_kind {
    YP_FRAME_METHOD,
    YP_FRAME_BLOCK,
    YP_FRAME_C_FUNCTION,
    YP_FRAME_C_BLOCK,
    YP_FRAME_BODY,
    YP_FRAME_EVAL,
    YP_FRAME_CLAUSE,
    YP_FRAME_KINDS, /* a later kind is read as a method, or as a C function if it has no code */
};

/* The frames that a JIT's compiling is charged to. */
#define YP_YJIT_COMPILER "(YJIT compiler)"
#define YP_ZJIT_COMPILER "(ZJIT compiler)"
#define YP_IS_COMPILER(name) (!strcmp(name, YP_YJIT_COMPILER) || !strcmp(name, YP_ZJIT_COMPILER))

/* The kinds of frame whose calls differ in cost. */
enum yp_role { YP_ROLE_C, YP_ROLE_METHOD, YP_ROLE_BLOCK, YP_ROLES };

/* What the probes add to one call, on each side of it. */
struct yp_call_cost {
    double caller_ns, callee_ns;
};

enum yp_end_reason {
    YP_END_STOPPED,
    YP_END_SNAPSHOT,
    YP_END_SIZE_LIMIT,
    YP_END_WRITE_ERROR,
    YP_END_EXHAUSTED,
};

/* Tags below YP_OPCODE_LIMIT are opcodes. */
enum yp_tag {
    YP_OPCODE_LIMIT = 192,
    YP_TAG_AT = YP_OPCODE_LIMIT,
    YP_TAG_ENTER_RUBY,
    YP_TAG_ENTER_C,
    YP_TAG_LEAVE,
    YP_TAG_TIMED_ENTER_RUBY,
    YP_TAG_TIMED_ENTER_C,
    YP_TAG_TIMED_LEAVE,
    YP_TAG_TIMED_LEAVE_C,
    YP_TAG_ALLOCATION,
    YP_TAG_RESUME,
    YP_TAG_TIME,
    YP_TAG_CONTEXT,
    YP_TAG_STACK,
    YP_TAG_SPENT,
    YP_TAG_FIBER_END,
    YP_TAG_THREAD_END,
    YP_TAG_PACE,
    YP_TAG_LIMIT,
    /* From here up, a tag is followed by a uint size and that many bytes, and has no tick entry.
     * A reader skips those that it doesn't know, so new events go here. */
    YP_TAG_FIRST_SIZED = 224,
    YP_TAG_MALLOC = 224,
    YP_TAG_TIER = 232,
    YP_TAG_NATIVE = 236,
};

enum yp_spent {
    YP_SPENT_RUNNING,
    YP_SPENT_SAMPLE,
    YP_SPENT_OFF_CPU,
    YP_SPENT_WAITING,
    YP_SPENT_GVL,
    YP_SPENT_GC,
    YP_SPENT_GC_OFF_CPU,
    YP_SPENT_LIMIT,
};

#endif
