/* Opens a run: reads its files, then puts their processes in order on one axis of time. */
#include "reader/open/open.h"

#include <math.h>
#include <stdlib.h>

#include "reader/replay/worker.h"

enum { LEAST_TABLE_LIMIT = 64 << 20 };

static double
monotonic_start(const struct yp_file *file)
{
    return (double)file->origin + file->process.start_ns;
}

static int
compare_files(const void *left, const void *right)
{
    const struct yp_file *a = YP_ITEM(struct yp_file, left), *b = YP_ITEM(struct yp_file, right);
    int order = YP_COMPARE(a->group, b->group);
    if (!order) order = YP_COMPARE(monotonic_start(a), monotonic_start(b));
    return order ? order : strcmp(a->process.file, b->process.file);
}

static void
summarise_costs(struct yp_file *file)
{
    struct yp_process *process = &file->process;
    const double *cost = file->cost_ns;
    file->even_costs = true;
    for (size_t i = 0; i < file->opcodes->count; i++) {
        process->instruction_cost_ns += cost[i] / (double)file->opcodes->count;
        file->even_costs &= cost[i] == cost[0];
    }
    process->call_cost_ns = yp_times_calls_alone(process->mode)
                                ? cost[YP_TAG_TIMED_ENTER_RUBY] + cost[YP_TAG_TIMED_LEAVE]
                                : cost[YP_TAG_ENTER_RUBY] + cost[YP_TAG_LEAVE];
    struct yp_call_cost call = file->call_costs[YP_ROLE_METHOD][YP_ROLE_METHOD];
    process->call_cost_ns += call.caller_ns + call.callee_ns;
    if (!yp_mode_has(process->mode, YP_TIMES_INSTRUCTIONS)) process->instruction_cost_ns = 0;
    if (process->flags & YP_PROCESS_ALLOCATIONS)
        process->allocation_cost_ns = cost[YP_TAG_ALLOCATION];
}

/* Events of a damaged file can refer to records that were lost. */
static void
add_stand_ins(struct yp_run *run, struct yp_file *file)
{
    struct yp_store *store = &run->store;
    struct yp_thread *thread = yp_store_alloc(store, 1, sizeof *thread);
    *thread = (struct yp_thread){yp_list_add(store, &run->threads, thread), &file->process,
                                 .name = "", .label = "(unknown)"};
    file->unknown_thread = thread;
    if (run->unknown_class) return;
    struct yp_class *type = yp_store_alloc(store, 1, sizeof *type);
    *type = (struct yp_class){yp_list_add(store, &run->classes, type), "(unknown)", 0};
    run->unknown_class = type;
}

static void
finish_file(struct yp_run *run, struct yp_file *file)
{
    struct yp_process *process = &file->process;
    if (file->damaged) add_stand_ins(run, file);
    if (!file->opcodes) {
        static const uint8_t none[] = {0};
        file->opcodes = yp_opcodes_read(run, &(struct yp_fields){none, none + 1, false});
    }
    summarise_costs(file);
    yp_tallies_finish(run, file);
    for (size_t i = 0; i < file->frame_counts.count; i++) {
        struct yp_frame_counts *counts = file->frame_counts.items[i];
        const struct yp_frame_type *type = counts->type;
        counts->method = type->method ? type->method : yp_method_of_clause(run, type);
        if (!type->method) counts->calls = 0;
    }
    for (size_t i = 0; i < file->segments.count; i++)
        yp_list_add(&run->store, &run->segments, file->segments.items[i]);
    if (!file->process.ended && file->segments.count)
        process->end_ns = fmax(process->end_ns, yp_last_segment_end(run));
    yp_run_warn_about_end(run, file);
    process->complete = !file->damaged;
}

static void
place_files(struct yp_run *run)
{
    struct yp_process *all = &run->info.overall;
    const struct yp_file *first = run->files.items[0]; /* of its run */
    bool complete = all->complete;
    *all = first->process;
    all->complete = complete;
    all->unix_ns += (uint64_t)all->start_ns;
    all->start_ns = all->end_ns = all->stall_ns = 0;
    all->lost_events = all->gc_count = all->file_size = 0;

    for (size_t i = 0; i < run->files.count; i++) {
        struct yp_file *file = run->files.items[i];
        struct yp_process *process = &file->process;
        if (file->group != first->group) first = file;
        file->offset_ns = file == first
                              ? all->end_ns - process->start_ns
                              : first->offset_ns + (double)(int64_t)(file->origin - first->origin);
        process->index = (uint32_t)i;
        process->unix_ns += (uint64_t)process->start_ns;
        process->start_ns += file->offset_ns;
        process->end_ns += file->offset_ns;

        all->end_ns = fmax(all->end_ns, process->end_ns);
        all->flags |= process->flags;
        all->lost_events += process->lost_events;
        all->stall_ns += process->stall_ns;
        all->jit_suspended |= process->jit_suspended;
        all->gc_count += process->gc_count;
        all->file_size += process->file_size;
        if (process->mode != all->mode) {
            yp_run_warn(run, file, YP_HARMLESS,
                        "was recorded in %s mode, and the first file in %s mode",
                        yp_mode_name(process->mode), yp_mode_name(all->mode));
        }
    }
    if (all->flags & YP_PROCESS_NO_TICKS) all->mode = YP_MODE_COUNT;
}

static void
keep_collection(void *user, const struct yp_collection *collection)
{
    struct yp_run *run = user;
    yp_list_add(&run->store, &run->collections,
                yp_store_copy(&run->store, collection, sizeof *collection));
}

static void
keep_pause(void *user, const struct yp_pause *pause)
{
    struct yp_run *run = user;
    yp_list_add(&run->store, &run->pauses, yp_store_copy(&run->store, pause, sizeof *pause));
}

static void
publish(struct yp_run *run)
{
    struct yp_info *info = &run->info;
#define PUBLISH(array, size, list)                                                                 \
    (info->array = (const void *)run->list.items, info->size = run->list.count)
    PUBLISH(processes, process_count, files);
    PUBLISH(opcodes, opcode_count, opcodes);
    PUBLISH(codes, code_count, codes);
    PUBLISH(methods, method_count, methods);
    PUBLISH(classes, class_count, classes);
    PUBLISH(threads, thread_count, threads);
    PUBLISH(marks, mark_count, marks);
    PUBLISH(collections, collection_count, collections);
    PUBLISH(pauses, pause_count, pauses);
    PUBLISH(tallies, tally_count, tallies);
#undef PUBLISH
    info->warnings = run->warning_list;
    const struct yp_file *first = run->files.items[0];
    info->root = first->root ? first->root : "";
}

struct opening {
    const char *const *paths;
    size_t count;
    uint32_t pid;
    bool light;
    struct yp_run *run;
};

static void
load(void *state)
{
    struct opening *opening = state;
    struct yp_run *run = opening->run = yp_alloc(1, sizeof *run);
    uint32_t pid = opening->pid;
    run->fd = -1;
    run->store.limit = LEAST_TABLE_LIMIT;
    run->info.overall.complete = true;
    run->info.jit = "";
    yp_code_begin(run);
    if (opening->count == 0) yp_files_add(run, YP_DEFAULT_FILE, pid);
    for (size_t i = 0; i < opening->count; i++) yp_files_add(run, opening->paths[i], pid);
    if (run->files.count == 0)
        yp_give_up("the run has no process %u; `yarv-prof info` lists them", pid);
    if (!pid) yp_check_processes(run);
    yp_list_sort(&run->files, compare_files);
    for (size_t i = 0; i < run->files.count; i++) finish_file(run, run->files.items[i]);
    run->unknown_code->code.instruction_count = (uint32_t)run->opcodes.count;
    place_files(run);
    yp_marks_place(run);
    yp_censuses_place(run);
    if (!opening->light)
        yp_visit_gc_records(
            run, &(struct yp_reporter){.collection = keep_collection, .pause = keep_pause}, run);
    publish(run);
    yp_store_free_scratch(&run->store);
}

static struct yp_run *
open_run(struct opening opening, struct yp_error *error)
{
    if (yp_attempt(load, &opening, error)) return opening.run;
    yp_run_close(opening.run);
    return NULL;
}

struct yp_run *
yp_run_open(const char *const *paths, size_t count, uint32_t pid, struct yp_error *error)
{
    return open_run((struct opening){paths, count, pid, .light = false}, error);
}

struct yp_run *
yp_run_open_light(const char *const *paths, size_t count, uint32_t pid, struct yp_error *error)
{
    return open_run((struct opening){paths, count, pid, .light = true}, error);
}

void
yp_run_close(struct yp_run *run)
{
    if (!run) return;
    yp_files_release(run);
    yp_store_free_scratch(&run->store);
    yp_arena_free(&run->store.kept);
    free(run);
}

const struct yp_info *
yp_run_info(const struct yp_run *run)
{
    return &run->info;
}

const char *
yp_mode_name(enum yp_mode mode)
{
    return mode < YP_MODE_LIMIT ? yp_modes[mode].name : "unknown";
}
