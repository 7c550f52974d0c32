/* An open run, as the library's own files see it. Opening reads every record and notes where the
 * segments lie; their events stay on disk until a replay. */
#ifndef YP_READER_RUN_RUN_H
#define YP_READER_RUN_RUN_H

#include <unistd.h>

#include "format/counters.h"
#include "format/modes.h"
#include "reader/run/chunk.h"
#include "reader/run/fields.h"

enum {
    YP_MAX_OPCODES = 512, /* distinct names in a run */
    YP_MAX_WIDTH = 16,
    YP_MAX_WARNINGS = 20,
};

/* One Ruby's numbering of the opcodes. */
struct yp_opcode_set {
    uint16_t index[YP_OPCODE_LIMIT]; /* YP_NO_OPCODE past `count` */
    uint8_t width[YP_OPCODE_LIMIT];
    size_t count;
    struct yp_map *codes, *layouts; /* scratch maps, by a code's record and by its tags */
};

struct yp_bytecode {
    struct yp_code code;       /* after its instructions is one with no code */
    uint32_t size;             /* in words */
    const uint32_t *following; /* for each position up to `size` */
    const uint16_t *tags;      /* of its instructions, and then yp_no_tag */
};

/* What a frame id stands for. */
struct yp_frame_type {
    const struct yp_method *method; /* NULL if it is part of the frame below */
    const struct yp_bytecode *bytecode;
    /* Copied from those two, which saves each call two cache misses. */
    const struct yp_instruction *first;
    const uint16_t *tags;
    uint32_t method_index;
    enum yp_role role;
    const char *name, *owner;
};

struct yp_frame_counts {
    const struct yp_frame_type *type;
    const struct yp_method *method;
    uint64_t calls;
    uint64_t *executions; /* or NULL */
};

/* A fiber that made a mark, or was started inside one. */
struct yp_marked_fiber {
    const struct yp_process *process;
    uint64_t id;
    size_t index;                         /* in the run's list, where its origin comes before it */
    const struct yp_marked_fiber *origin; /* the one inside whose marks it was started, or NULL */
    uint64_t origin_marks;                /* how many that one had begun */
    struct yp_mark *block, *blockless;    /* while reading: the innermost that are open */
};

struct yp_segment {
    struct yp_file *file;
    struct yp_chunk first, *last;
    uint64_t size;         /* as stored */
    const char *fault;     /* what a replay found wrong */
    uint64_t fault_offset; /* and in which chunk */
};

struct yp_file {
    struct yp_process process;
    struct yp_file_header header;
    size_t group;     /* files of one run share it; runs are numbered as they were named */
    uint64_t origin;  /* CLOCK_MONOTONIC at its time 0 */
    double offset_ns; /* its time 0 on the run's axis */
    double tick_ns, cost_ns[YP_TAG_LIMIT];
    struct yp_call_cost call_costs[YP_ROLES][YP_ROLES]; /* by caller and callee */
    bool damaged;
    const struct yp_file *beside; /* the one that it was found beside; NULL if the user named it */
    const struct yp_file *same_process; /* an earlier snapshot of it, or NULL */
    uint64_t cut_off_beside;            /* files of its run that end before their first records */
    bool has_roster;
    uint64_t roster[YP_COUNTERS];
    bool even_costs; /* every opcode has the same */
    struct yp_opcode_set *opcodes;
    struct yp_list codes, frame_types, classes; /* by id */
    struct yp_map *threads, *counts, *marked_fibers;
    struct yp_list native_types; /* by id; 0 is unknown code */
    struct yp_map *captures;
    bool marks_have_fibers;
    uint64_t excerpt_fiber, excerpt_mark;   /* of the one mark that it stands for, or 0 */
    const char *root;                       /* or NULL */
    const struct yp_thread *unknown_thread; /* only if it is damaged */
    struct yp_list segments, frame_counts;
    struct yp_list tallies;
    struct yp_map *details, *tally_keys; /* scratch maps */
    struct yp_list gc_chunks;            /* those with collections, pauses or heaps */
    double gc_settings[YP_GC_SETTING_COUNT];
    uint64_t gc_records, gc_number; /* so far: how many of those, and the last collection's */
    uint64_t census;                /* the number of its last whole one, or 0 */
    uint64_t open_census, open_census_records; /* of the one being read */
    double census_ns, census_pause_ns;
    bool shares_inherited; /* an earlier process of the run has a census, which counts those */
};

struct yp_run {
    struct yp_info info;
    struct yp_store store;
    struct yp_list files, opcodes, codes, methods, classes, threads, marks, collections, pauses;
    struct yp_list segments, marked_fibers, queries, tallies;
    struct yp_map *originals; /* files, by what a copy has in common with them */
    struct yp_list left_out;  /* files that are named as a run's, and were left out */
    struct yp_map *opcode_names, *opcode_sets, *class_keys, *inodes;
    struct yp_map *method_keys, *frame_keys, *namesakes, *paths; /* scratch maps */
    struct yp_map *native_stacks;                                /* likewise */
    struct yp_bytecode *unknown_code; /* has instruction i for opcode i */
    const struct yp_class *unknown_class;

    /* Held while reading records, and here so that closing a half-built run releases them. */
    int fd;
    struct yp_unpacker unpacker;
    struct dirent **neighbours;
    int neighbour_count;

    struct yp_warning warnings[YP_MAX_WARNINGS + 1];
    const struct yp_warning *warning_list[YP_MAX_WARNINGS + 1];
    struct yp_error warning_texts[YP_MAX_WARNINGS];
};

static inline const struct yp_file *
yp_file_of(const struct yp_process *process)
{
    return (const struct yp_file *)process;
}

static inline void *
yp_by_id(const struct yp_list *list, uint32_t id)
{
    return id < list->count ? list->items[id] : NULL;
}

/* The index of the first instruction that starts at `position` or later. */
static inline uint32_t
yp_bytecode_following(const struct yp_bytecode *bytecode, uint32_t position)
{
    return bytecode->following[position < bytecode->size ? position : bytecode->size];
}

/* A file that lacks its end lasts until the last time that it mentions. */
static inline void
yp_lasts_until(struct yp_file *file, double ns)
{
    if (ns > file->process.end_ns) file->process.end_ns = ns;
}

static inline void
yp_run_close_file(struct yp_run *run)
{
    if (run->fd >= 0) close(run->fd);
    run->fd = -1;
    yp_unpacker_free(&run->unpacker);
}

enum yp_severity {
    YP_HARMLESS,
    YP_RUN_INCOMPLETE, /* though the file itself is sound */
    YP_FILE_DAMAGED,
};

/* warnings.c: the message follows the file's name. A repeated one is dropped. */
void yp_run_warn(struct yp_run *run, struct yp_file *file, enum yp_severity severity,
                 const char *format, ...) __attribute__((format(printf, 4, 5)));
void yp_run_warn_chunk(struct yp_run *run, struct yp_file *file, uint64_t offset,
                       const char *fault);
void yp_run_warn_about_end(struct yp_run *run, struct yp_file *file);

#endif
