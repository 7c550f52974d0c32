/* One function for each type of record. Times count from the file's start until it is open. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "reader/records/records.h"

#define MAX_TICK_FS UINT64_C(1000000000000) /* a millisecond */

typedef void record_reader(struct yp_run *run, struct yp_file *file, struct yp_fields *in);

static uint32_t
read_id(struct yp_fields *in)
{
    uint32_t id = yp_field_small(in, YP_MAX_ID);
    return id ? id : (uint32_t)yp_field_reject(in);
}

static void
read_process(struct yp_run *run, struct yp_file *file, struct yp_fields *in)
{
    if (file->process.ruby) yp_field_reject(in);
    struct yp_process process = file->process;
    process.parent_pid = yp_field_small(in, UINT32_MAX);
    uint64_t origin = yp_field_uint(in, YP_MAX_TIME);
    process.unix_ns = yp_field_uint(in, INT64_MAX);
    process.mode = yp_field_small(in, YP_MODE_LIMIT - 1);
    process.flags = yp_field_small(in, UINT32_MAX);
    uint64_t tick_fs = yp_field_uint(in, MAX_TICK_FS);
    process.sample_interval_ns = yp_field_time(in);
    process.timer = yp_field_string(in, &run->store);
    process.ruby = yp_field_string(in, &run->store);
    process.program = yp_field_string(in, &run->store);
    if (in->bad) return;
    file->process = process;
    file->origin = origin;
    file->tick_ns = (double)tick_fs / 1e6;
    if (process.flags & YP_PROCESS_NATIVE) yp_native_begin(run, file);
}

static void
read_opcodes(struct yp_run *run, struct yp_file *file, struct yp_fields *in)
{
    struct yp_opcode_set *opcodes = yp_opcodes_read(run, in);
    if (opcodes) file->opcodes = opcodes;
}

static void
read_costs(struct yp_run *run, struct yp_file *file, struct yp_fields *in)
{
    (void)run;
    while (in->at < in->end) {
        uint8_t tag = yp_field_u8(in);
        int32_t picoseconds = yp_field_int(in);
        if (tag < YP_TAG_LIMIT) file->cost_ns[tag] = picoseconds / 1e3;
    }
}

static void
read_call_costs(struct yp_run *run, struct yp_file *file, struct yp_fields *in)
{
    (void)run;
    while (in->at < in->end) {
        uint8_t caller = yp_field_u8(in);
        uint8_t callee = yp_field_u8(in);
        struct yp_call_cost cost;
        cost.caller_ns = yp_field_int(in) / 1e3;
        cost.callee_ns = yp_field_int(in) / 1e3;
        if (caller < YP_ROLES && callee < YP_ROLES) file->call_costs[caller][callee] = cost;
    }
}

static void
read_code(struct yp_run *run, struct yp_file *file, struct yp_fields *in)
{
    uint32_t id = read_id(in);
    if (!file->opcodes) yp_field_reject(in);
    struct yp_bytecode *bytecode = in->bad ? NULL : yp_code_read(run, file->opcodes, in);
    if (bytecode) yp_list_set(&run->store, &file->codes, id, bytecode);
}

static struct yp_frame_type *
complete_frame(struct yp_run *run, uint32_t kind, struct yp_bytecode *bytecode,
               struct yp_frame_type type)
{
    if (kind != YP_FRAME_CLAUSE) type.method = yp_method_for(run, kind, &type);
    if (kind == YP_FRAME_CLAUSE && bytecode) bytecode->code.clause = true;
    if (type.method) type.method_index = type.method->index;
    if (bytecode) type.first = bytecode->code.instructions;
    if (bytecode) type.role = kind == YP_FRAME_BLOCK ? YP_ROLE_BLOCK : YP_ROLE_METHOD;
    type.tags = bytecode ? bytecode->tags : &yp_no_tag;
    return yp_store_copy(&run->store, &type, sizeof type);
}

static void
read_frame(struct yp_run *run, struct yp_file *file, struct yp_fields *in)
{
    uint32_t id = read_id(in);
    uint32_t kind = yp_field_small(in, UINT32_MAX);
    uint32_t code = yp_field_small(in, YP_MAX_ID);
    if (kind >= YP_FRAME_KINDS) kind = code ? YP_FRAME_METHOD : YP_FRAME_C_FUNCTION;
    struct yp_bytecode *bytecode = yp_by_id(&file->codes, code);
    struct yp_frame_type type = {.bytecode = bytecode};
    type.name = yp_field_string(in, &run->store);
    type.owner = yp_field_string(in, &run->store);
    if (code && !type.bytecode && !file->damaged) yp_field_reject(in);
    if (in->bad) return;

    /* Each eval has an id of its own, though many are alike. */
    const uint64_t key[] = {(uintptr_t)bytecode, (uintptr_t)type.name, (uintptr_t)type.owner, kind};
    void **place = yp_scratch_place(&run->store, &run->frame_keys, key, sizeof key);
    if (!*place) *place = complete_frame(run, kind, bytecode, type);
    yp_list_set(&run->store, &file->frame_types, id, *place);
}

static void
read_class(struct yp_run *run, struct yp_file *file, struct yp_fields *in)
{
    uint32_t id = read_id(in);
    struct yp_class type = {(uint32_t)run->classes.count, .slot_size = yp_field_small(in, 1 << 30)};
    type.name = yp_field_string(in, &run->store);
    if (in->bad) return;
    const uint64_t key[] = {(uintptr_t)type.name, type.slot_size};
    void **place = yp_map_place(&run->store, &run->class_keys, key, sizeof key);
    if (!*place)
        yp_list_add(&run->store, &run->classes,
                    *place = yp_store_copy(&run->store, &type, sizeof type));
    yp_list_set(&run->store, &file->classes, id, *place);
}

static void
read_thread(struct yp_run *run, struct yp_file *file, struct yp_fields *in)
{
    struct yp_thread thread = {.process = &file->process, .id = yp_field_uint(in, UINT64_MAX)};
    thread.ractor = yp_field_small(in, YP_MAX_ID);
    thread.main = yp_field_uint(in, UINT64_MAX) == 1;
    thread.label = thread.name = yp_field_string(in, &run->store);
    thread.unfinished = in->at < in->end && yp_field_uint(in, UINT64_MAX) == 1;
    if (in->bad) return;
    if (!*thread.name) {
        char label[32];
        int size = snprintf(label, sizeof label, "thread %" PRIu64, thread.id);
        thread.label = thread.main ? "main" : yp_store_string(&run->store, label, size);
    }
    void **place = yp_map_place(&run->store, &file->threads, &thread.id, sizeof thread.id);
    struct yp_thread *known = *place;
    if (!known) {
        *place = known = yp_store_alloc(&run->store, 1, sizeof thread);
        known->index = yp_list_add(&run->store, &run->threads, known);
    }
    thread.index = known->index;
    *known = thread;
}

static void
read_counts(struct yp_run *run, struct yp_file *file, struct yp_fields *in)
{
    const struct yp_frame_type *type = yp_by_id(&file->frame_types, read_id(in));
    uint64_t calls = yp_field_uint(in, UINT64_MAX);
    size_t count = yp_field_count(in, YP_MAX_ID);
    if (!type || (count && (!type->bytecode || count != type->bytecode->code.instruction_count)))
        yp_field_reject(in);
    if (in->bad || !type) return;

    const uintptr_t key = (uintptr_t)type;
    void **place = yp_map_place(&run->store, &file->counts, &key, sizeof key);
    if (!*place) {
        *place = yp_store_copy(&run->store, &(struct yp_frame_counts){.type = type},
                               sizeof(struct yp_frame_counts));
        yp_list_add(&run->store, &file->frame_counts, *place);
    }
    struct yp_frame_counts *counts = *place;
    counts->calls += calls;
    if (count && !counts->executions)
        counts->executions = yp_store_alloc(&run->store, count, sizeof *counts->executions);
    for (size_t i = 0; i < count; i++) counts->executions[i] += yp_field_uint(in, UINT64_MAX);
}

static void
read_jit(struct yp_run *run, struct yp_file *file, struct yp_fields *in)
{
    (void)run, (void)in;
    file->process.jit_suspended = true;
}

static void
read_jit_name(struct yp_run *run, struct yp_file *file, struct yp_fields *in)
{
    (void)file;
    const char *name = yp_field_string(in, &run->store);
    if (in->bad) return;
    if (*name || !*run->info.jit) run->info.jit = *name ? name : "none";
}

static void
read_jit_memory(struct yp_run *run, struct yp_file *file, struct yp_fields *in)
{
    (void)file;
    struct yp_jit_memory memory;
    memory.code_bytes = yp_field_uint(in, YP_MAX_TIME);
    memory.code_limit = yp_field_uint(in, YP_MAX_TIME);
    memory.other_bytes = yp_field_uint(in, YP_MAX_TIME);
    memory.total_limit = yp_field_uint(in, YP_MAX_TIME);
    memory.full = yp_field_uint(in, 1);

    const struct yp_jit_memory *fullest = run->info.jit_memory;
    bool fuller =
        !fullest ||
        (memory.full == fullest->full ? memory.code_bytes >= fullest->code_bytes : memory.full);
    if (fuller && !in->bad)
        run->info.jit_memory = yp_store_copy(&run->store, &memory, sizeof memory);
}

static void
read_sampling(struct yp_run *run, struct yp_file *file, struct yp_fields *in)
{
    (void)file;
    uint64_t count = yp_field_uint(in, YP_MAX_TIME);
    double ns = yp_field_time(in);
    bool refused = yp_field_uint(in, UINT64_MAX) & 1;
    if (in->bad) return;
    run->info.cpu_samples += count;
    run->info.cpu_sample_ns += ns;
    run->info.perf_refused |= refused;
}

static void
read_root(struct yp_run *run, struct yp_file *file, struct yp_fields *in)
{
    file->root = yp_field_string(in, &run->store);
}

static void
read_end(struct yp_run *run, struct yp_file *file, struct yp_fields *in)
{
    (void)run;
    struct yp_process process = file->process;
    process.end_ns = yp_field_time(in);
    process.end_reason = yp_field_small(in, YP_END_EXHAUSTED);
    process.lost_events = yp_field_uint(in, UINT64_MAX);
    process.stall_ns = yp_field_time(in);
    process.write_errno = (int)yp_field_uint(in, INT32_MAX);
    process.start_ns = fmin(yp_field_time(in), process.end_ns);
    if (in->bad) return;
    if (in->at < in->end) {
        file->excerpt_fiber = yp_field_uint(in, UINT64_MAX);
        file->excerpt_mark = yp_field_uint(in, UINT64_MAX);
    }
    file->process = process;
    file->process.ended = true;
}

bool
yp_records_read(struct yp_run *run, struct yp_file *file, struct yp_fields *in)
{
    static record_reader *const readers[] = {
        [YP_RECORD_PROCESS] = read_process,
        [YP_RECORD_OPCODES] = read_opcodes,
        [YP_RECORD_COSTS] = read_costs,
        [YP_RECORD_CALL_COSTS] = read_call_costs,
        [YP_RECORD_CODE] = read_code,
        [YP_RECORD_FRAME] = read_frame,
        [YP_RECORD_CLASS] = read_class,
        [YP_RECORD_THREAD] = read_thread,
        [YP_RECORD_MARK] = yp_read_mark,
        [YP_RECORD_COLLECTION] = yp_check_collection,
        [YP_RECORD_PAUSE] = yp_check_pause,
        [YP_RECORD_COUNTS] = read_counts,
        [YP_RECORD_JIT] = read_jit,
        [YP_RECORD_END] = read_end,
        [YP_RECORD_JIT_NAME] = read_jit_name,
        [YP_RECORD_JIT_MEMORY] = read_jit_memory,
        [YP_RECORD_SAMPLING] = read_sampling,
        [YP_RECORD_MARK_BEGUN] = yp_read_mark_begun,
        [YP_RECORD_FIBER] = yp_read_fiber,
        [YP_RECORD_QUERY] = yp_read_query,
        [YP_RECORD_ROOT] = read_root,
        [YP_RECORD_HEAP] = yp_check_heap,
        [YP_RECORD_GC_SETTINGS] = yp_read_gc_settings,
        [YP_RECORD_SURVIVORS] = yp_check_survivors,
        [YP_RECORD_CENSUS] = yp_read_census,
        [YP_RECORD_DETAIL] = yp_read_detail,
        [YP_RECORD_TALLIES] = yp_read_tallies,
        [YP_RECORD_NATIVE_FUNCTION] = yp_read_native_function,
        [YP_RECORD_NATIVE_STACKS] = yp_read_native_stacks,
    };
    bool sound = true;
    while (in->at < in->end) {
        struct yp_fields record;
        uint8_t type = yp_field_record(in, &record);
        if (in->bad || type >= sizeof readers / sizeof *readers || !readers[type]) continue;
        /* Nothing can be placed without the process, which comes first. */
        if (type != YP_RECORD_PROCESS && !file->process.ruby) return false;
        readers[type](run, file, &record);
        sound &= !record.bad;
    }
    return sound && !in->bad;
}
