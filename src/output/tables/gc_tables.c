#include "output/tables/tables.h"

#include "analysis/label.h"

#include <inttypes.h>
#include <math.h>

struct collection_row {
    struct yp_gc gc;
    int64_t pid, major, start_ns;
    const char *kind, *reason, *major_reason;
};

struct pause_row {
    int64_t pid, number, thread, start_ns, duration_ns;
};

/* One process needs no column on the screen. */
static void
add_pid(struct yp_table *table, size_t offset, bool several)
{
    struct yp_column column = {"pid",  several ? "Pid" : NULL, YP_COLUMN_ID,
                               offset, YP_COLUMN_ASCENDING,    0};

    yp_table_add(table, &column, 1);
}

#define SHOWN(title, ...) YP_COLUMN(collection_row, NULL, title, __VA_ARGS__)
#define WRITTEN(key, type, member) YP_COLUMN(collection_row, key, NULL, type, member, 0)
#define AT(name) offsetof(struct collection_row, gc.name)
#define IN_ORDER(name)                                                                             \
    (AT(name) == AT(number) || AT(name) == AT(start_ns) || AT(name) == AT(end_ns))
#define FIELD(name)                                                                                \
    {#name, NULL, YP_COLUMN_COUNT, AT(name), IN_ORDER(name) ? YP_COLUMN_ASCENDING : 0, 0},

enum { MINOR_DETAIL = YP_COLUMN_OPTIONAL | YP_COLUMN_HIDE_ZERO };

static const struct yp_column collection_columns[] = {
    SHOWN("#", ID, gc.number, YP_COLUMN_ASCENDING),
    SHOWN("Start", TIME, start_ns, YP_COLUMN_ASCENDING),
    SHOWN("Kind", TEXT, kind, 0),
    SHOWN("Reason", TEXT, reason, 0),
    SHOWN("Total", TIME, gc.total_ns, 0),
    SHOWN("Wait", TIME, gc.wait_ns, MINOR_DETAIL),
    SHOWN("Roots", TIME, gc.roots_ns, YP_COLUMN_OPTIONAL),
    SHOWN("Mark", TIME, gc.mark_ns, 0),
    SHOWN("Sweep", TIME, gc.sweep_ns, 0),
    SHOWN("Compact", TIME, gc.compact_ns, MINOR_DETAIL),
    SHOWN("Pauses", COUNT, gc.pauses, YP_COLUMN_OPTIONAL),
    SHOWN("Longest", TIME, gc.max_pause_ns, YP_COLUMN_OPTIONAL),
    SHOWN("Live", COUNT, gc.live_slots, YP_COLUMN_OPTIONAL),
    SHOWN("Freed", COUNT, gc.freed_slots, YP_COLUMN_OPTIONAL),
    SHOWN("Pages", COUNT, gc.heap_pages, YP_COLUMN_OPTIONAL),
    WRITTEN("major", COUNT, major),
    WRITTEN("reason", TEXT, reason),
    WRITTEN("major_reason", TEXT, major_reason),
    YP_GC_FIELDS(FIELD)};

struct yp_table
yp_collection_table(const struct yp_gc_log *log)
{
    size_t count = log->collection_count;
    struct collection_row *rows = yp_alloc(count, sizeof *rows);
    struct yp_table table = YP_TABLE(rows, count);

    for (size_t i = 0; i < count; i++) {
        const struct yp_collection *collection = &log->collections[i];
        bool major = collection->gc.flags & YP_GC_MAJOR;

        rows[i] = (struct collection_row){
            .gc = collection->gc,
            .pid = collection->process->pid,
            .major = major,
            .start_ns = llround(collection->start_ns),
            .kind = major ? "major" : "minor",
            .reason = yp_gc_reason(&collection->gc),
            .major_reason = yp_gc_major_reason(&collection->gc),
        };
    }
    add_pid(&table, offsetof(struct collection_row, pid),
            count > 0 && rows[0].pid != rows[count - 1].pid);
    yp_table_add(&table, collection_columns, YP_LENGTH(collection_columns));
    return table;
}

struct yp_table
yp_pause_table(const struct yp_gc_log *log)
{
    static const struct yp_column columns[] = {
        YP_COLUMN(pause_row, "number", "#", ID, number, YP_COLUMN_ASCENDING),
        YP_COLUMN(pause_row, "start_ns", "Start", TIME, start_ns, YP_COLUMN_ASCENDING),
        YP_COLUMN(pause_row, "duration_ns", "Duration", TIME, duration_ns, 0),
        YP_COLUMN(pause_row, "thread", "Thread", ID, thread, 0),
    };
    size_t count = log->pause_count;
    struct pause_row *rows = yp_alloc(count, sizeof *rows);
    struct yp_table table = YP_TABLE(rows, count);

    for (size_t i = 0; i < count; i++) {
        const struct yp_pause *pause = &log->pauses[i];

        rows[i] = (struct pause_row){pause->process->pid, (int64_t)pause->number,
                                     (int64_t)pause->thread_id, llround(pause->start_ns),
                                     llround(pause->duration_ns)};
    }
    add_pid(&table, offsetof(struct pause_row, pid),
            count > 0 && rows[0].pid != rows[count - 1].pid);
    yp_table_add(&table, columns, YP_LENGTH(columns));
    return table;
}

struct pool_row {
    struct yp_pool_summary pool;
    const char *name;
    int64_t bytes;
};

struct yp_table
yp_pool_table(const struct yp_heap_log *log, struct yp_arena *arena)
{
    static const struct yp_column columns[] = {
        YP_COLUMN(pool_row, "name", NULL, TEXT, name, 0),
        YP_COLUMN(pool_row, "pool", "Pool", ID, pool.number, YP_COLUMN_ASCENDING),
        YP_COLUMN(pool_row, "slot_bytes", "Slot", BYTES, pool.slot_size, 0),
        YP_COLUMN(pool_row, "count", "Times full", COUNT, pool.collections, 0),
        YP_COLUMN(pool_row, "allocations", "Allocated", COUNT, pool.allocated, 0),
        YP_COLUMN(pool_row, "live_slots", "Most live", COUNT, pool.live, 0),
        YP_COLUMN(pool_row, "slots", "Most slots", COUNT, pool.slots, 0),
        YP_COLUMN(pool_row, "bytes", "Size", BYTES, bytes, 0),
        YP_COLUMN(pool_row, "init_slots", NULL, COUNT, pool.init_slots, 0),
    };
    struct pool_row *rows = yp_alloc(log->pool_count, sizeof *rows);
    struct yp_table table = YP_TABLE(rows, log->pool_count);

    for (size_t i = 0; i < log->pool_count; i++) {
        struct yp_pool_summary pool = yp_pool_summarize(log, i);

        rows[i] = (struct pool_row){pool, yp_arena_sprintf(arena, "pool %zu", i),
                                    llround((double)pool.slots * (double)pool.slot_size)};
    }
    yp_table_add(&table, columns, YP_LENGTH(columns));
    return table;
}

struct yp_table
yp_trigger_table(const struct yp_triggers *triggers, bool lines, struct yp_arena *arena)
{
    const struct yp_column columns[] = {
        {NULL, "Share", YP_COLUMN_SHARE, offsetof(struct yp_entry, total_ns), 0, triggers->gc_ns},
        YP_ENTRY_COLUMN(NULL, "GC time", TIME, total_ns, 0),
        YP_ENTRY_COLUMN(NULL, lines ? "Triggered by line" : "Triggered by method", TEXT, label,
                        YP_COLUMN_NAME),
        YP_ENTRY_COLUMN(NULL, lines ? "In" : "Defined at", TEXT, remark, YP_COLUMN_REMARK),
        YP_ENTRY_COLUMN("path", NULL, TEXT, path, 0),
        YP_ENTRY_COLUMN("line", NULL, ID, line, 0),
    };
    size_t count = lines ? triggers->line_count : triggers->method_count;
    struct yp_entry *rows = yp_alloc(count, sizeof *rows);
    struct yp_table table = YP_TABLE(rows, count);

    for (size_t i = 0; i < count; i++) {
        const struct yp_trigger *trigger = lines ? &triggers->lines[i] : &triggers->methods[i];
        const char *name = trigger->method ? yp_label(arena, trigger->method) : YP_OUTSIDE;
        const char *place = yp_location(arena, trigger->path, trigger->line);
        bool place_first = lines && *place;

        rows[i] = (struct yp_entry){
            .label = place_first ? place : name,
            .remark = place_first ? name : place,
            .path = trigger->path,
            .line = trigger->line,
            .total_ns = trigger->gc_ns,
        };
    }
    yp_table_add(&table, columns, YP_LENGTH(columns));
    return table;
}

/* Times are in milliseconds. The gnuplot scripts know these columns by number. */
static const struct dat_column {
    const char *title;
    size_t offset;
    double unit;
} dat_columns[] = {
    {"AppTime", offsetof(struct yp_gc, app_ns), 1e6},
    {"Total", offsetof(struct yp_gc, total_ns), 1e6},
    {"Mark", offsetof(struct yp_gc, mark_ns), 1e6},
    {"Sweep", offsetof(struct yp_gc, sweep_ns), 1e6},
    {"NewPages", offsetof(struct yp_gc, pages_allocated), 1},
    {"FreedPages", offsetof(struct yp_gc, pages_freed), 1},
    {"Wait", offsetof(struct yp_gc, wait_ns), 1e6},
    {"Roots", offsetof(struct yp_gc, roots_ns), 1e6},
    {"Weak", offsetof(struct yp_gc, weak_ns), 1e6},
    {"Compact", offsetof(struct yp_gc, compact_ns), 1e6},
    {"Finalize", offsetof(struct yp_gc, finalize_ns), 1e6},
    {"FreeObj", offsetof(struct yp_gc, free_object_ns), 1e6},
    {"FreeStr", offsetof(struct yp_gc, free_string_ns), 1e6},
    {"HeapPages", offsetof(struct yp_gc, heap_pages), 1},
    {"LiveSlots", offsetof(struct yp_gc, live_slots), 1},
    {"Start", offsetof(struct yp_gc, start_ns), 1e6},
};

static void
write_dat_row(FILE *out, struct yp_collection *collections, size_t count)
{
    const struct yp_gc_log group = {.collections = collections, .collection_count = count};
    struct yp_gc_summary summary = yp_gc_summarize(&group);

    for (size_t i = 0; i < YP_LENGTH(dat_columns); i++) {
        const struct dat_column *column = &dat_columns[i];
        uint64_t sum = *(const uint64_t *)((const char *)&summary.sum + column->offset);

        fprintf(out, " %10.*f", column->unit > 1 || count > 1 ? 3 : 0,
                (double)sum / column->unit / (double)count);
    }
    fprintf(out, " %6zu %8" PRIu64 " %6zu %8" PRIu32 "\n", summary.major_count,
            collections->gc.number, count, collections->process->pid);
}

void
yp_gc_dat_write(FILE *out, const struct yp_gc_log *log, size_t group)
{
    for (size_t i = 0; i < YP_LENGTH(dat_columns); i++)
        fprintf(out, "%c%10s", i == 0 ? '#' : ' ', dat_columns[i].title);
    fputs("  Major   Number Merged      Pid\n", out);
    for (size_t i = 0; i < log->collection_count; i += group) {
        size_t left = log->collection_count - i;

        write_dat_row(out, &log->collections[i], left < group ? left : group);
    }
}
