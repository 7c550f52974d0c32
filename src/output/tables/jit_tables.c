#include "output/tables/jit_tables.h"

#include "analysis/label.h"
#include "output/tables/columns.h"

static const struct {
    const char *key, *text;
} reasons[YP_TIERS] = {
    [YP_TIER_NO_JIT] = {"jit_off", "ran before YJIT was on"},
    [YP_TIER_EXITED] = {"exits", "leaves compiled code"},
    [YP_TIER_BEGAN_EARLIER] = {"began_earlier", "began before it was compiled"},
    [YP_TIER_FEW_CALLS] = {"few_calls", "called too few times"},
    [YP_TIER_INVALIDATED] = {"invalidated", "its code was invalidated"},
    [YP_TIER_COLD] = {"cold", "passed over as cold"},
    [YP_TIER_TOO_LARGE] = {"too_large", "too large to compile"},
    [YP_TIER_NO_MEMORY] = {"memory_full", "code memory is full"},
    [YP_TIER_TRACED] = {"traced", "rewritten for a TracePoint"},
    [YP_TIER_NO_ENTRY] = {"no_entry", "has no compiled entry"},
};

static bool
is_too_small(int64_t part, int64_t whole, double min_percent)
{
    return 100 * (double)part < min_percent * (double)whole;
}

struct tier_entry {
    struct yp_tier_times times;
    const char *name, *label, *path, *location, *reason, *why;
    int64_t line, exit_line;
    double percent;
};

#define TIER_COLUMN(...) YP_COLUMN(tier_entry, __VA_ARGS__)

static struct tier_entry
tier_entry(const struct yp_tier_times *times, double percent, struct yp_arena *arena)
{
    const struct yp_method *method = times->method;

    return (struct tier_entry){
        .times = *times,
        .name = method->name,
        .label = yp_label(arena, method),
        .path = method->path,
        .location = yp_location(arena, method->path, method->line),
        .reason = times->interpreted_ns ? reasons[times->reason].key : "",
        .why = reasons[times->reason].text,
        .line = method->line,
        .exit_line = YP_BLANK,
        .percent = percent,
    };
}

static void
add_method_columns(struct yp_table *table)
{
    static const struct yp_column columns[] = {
        TIER_COLUMN("reason", NULL, TEXT, reason, 0),
        TIER_COLUMN(NULL, "Method", TEXT, label, YP_COLUMN_NAME),
        TIER_COLUMN(NULL, "", TEXT, location, YP_COLUMN_REMARK),
        TIER_COLUMN("path", NULL, TEXT, path, 0),
        TIER_COLUMN("line", NULL, ID, line, YP_COLUMN_ASCENDING),
    };

    yp_table_add(table, columns, YP_LENGTH(columns));
}

struct yp_table
yp_tier_table(const struct yp_tier_profile *profile, double min_percent, struct yp_arena *arena)
{
    static const struct yp_column columns[] = {
        TIER_COLUMN("name", NULL, TEXT, name, 0),
        TIER_COLUMN("count", NULL, COUNT, times.samples, 0),
        TIER_COLUMN("percent", "Share", PERCENT, percent, 0),
        TIER_COLUMN("compiled_ns", "Compiled", TIME, times.compiled_ns, YP_COLUMN_HIDE_ZERO),
        TIER_COLUMN("interpreted_ns", "Interpreted", TIME, times.interpreted_ns,
                    YP_COLUMN_HIDE_ZERO),
        TIER_COLUMN("compiler_ns", "Compiler", TIME, times.compiler_ns, YP_COLUMN_HIDE_ZERO),
        TIER_COLUMN("c_ns", "C", TIME, times.c_ns, YP_COLUMN_HIDE_ZERO),
        TIER_COLUMN("gc_ns", "GC", TIME, times.gc_ns, YP_COLUMN_HIDE_ZERO),
    };
    struct tier_entry *entries = yp_alloc(profile->method_count, sizeof *entries);
    struct yp_table table = YP_TABLE(entries, 0);

    for (size_t i = 0; i < profile->method_count; i++) {
        const struct yp_tier_times *times = &profile->methods[i];
        double percent = 100 * (double)times->all_ns / (double)profile->sum.all_ns;

        if (percent >= min_percent) entries[table.row_count++] = tier_entry(times, percent, arena);
    }
    yp_table_add(&table, columns, YP_LENGTH(columns));
    add_method_columns(&table);
    return table;
}

/* A few exits ahead of a long loop are far down the table of exits. */
static void
name_commonest_exit(struct tier_entry *entry, const struct yp_tally_table *exits,
                    struct yp_arena *arena)
{
    for (const struct yp_tally_row *row = exits->rows; row < exits->rows + exits->count; row++) {
        if (row->method != entry->times.method) continue;
        entry->exit_line = row->instruction->line;
        entry->why = yp_arena_sprintf(arena, "%s at line %d", entry->why, (int)entry->exit_line);
        return;
    }
}

struct yp_table
yp_interpreted_table(const struct yp_info *info, const struct yp_tier_profile *profile,
                     double min_percent, struct yp_arena *arena)
{
    static const struct yp_column columns[] = {
        TIER_COLUMN("name", NULL, TEXT, name, 0),
        TIER_COLUMN("count", NULL, COUNT, times.interpreted_samples, 0),
        TIER_COLUMN("percent", "Share", PERCENT, percent, 0),
        TIER_COLUMN("interpreted_ns", "Interpreted", TIME, times.interpreted_ns, 0),
        TIER_COLUMN("compiled_ns", NULL, TIME, times.compiled_ns, 0),
        TIER_COLUMN(NULL, "Why", TEXT, why, 0),
    };
    static const struct yp_column exit_line = TIER_COLUMN("exit_line", NULL, ID, exit_line, 0);
    struct yp_tally_table exits =
        yp_tally_table(info, &(struct yp_tally_query){.kinds = YP_EXITS, .by = YP_TALLY_BY_LINE});
    struct tier_entry *entries = yp_alloc(profile->method_count, sizeof *entries);
    struct yp_table table = YP_TABLE(entries, 0);

    for (size_t i = 0; i < profile->method_count; i++) {
        const struct yp_tier_times *times = &profile->methods[i];
        double percent = 100 * (double)times->interpreted_ns / (double)profile->sum.all_ns;

        if (percent <= 0 || percent < min_percent) continue;

        struct tier_entry *entry = &entries[table.row_count++];
        *entry = tier_entry(times, percent, arena);
        if (times->reason == YP_TIER_EXITED) name_commonest_exit(entry, &exits, arena);
    }
    yp_tally_table_free(&exits);
    yp_table_add(&table, columns, YP_LENGTH(columns));
    add_method_columns(&table);
    yp_table_add(&table, &exit_line, 1);
    yp_table_sort(&table, yp_table_column(&table, "percent"));
    return table;
}

/* A row for a line, with what happened there. */
struct jit_line {
    const char *name, *location, *method, *path;
    const char *what, *operand, *text;
    int64_t line, count, blocks, compile_ns, subject_count;
    double percent;
};

#define LINE_COLUMN(...) YP_COLUMN(jit_line, __VA_ARGS__)

static struct jit_line *
add_line(struct yp_table *table, const struct yp_instruction *at, const struct yp_method *method,
         struct yp_arena *arena)
{
    struct jit_line *entry = (struct jit_line *)table->rows + table->row_count++;

    *entry = (struct jit_line){
        .name = yp_arena_sprintf(arena, "%s:%d", at->code->path, (int)at->line),
        .location = yp_location(arena, at->code->path, at->line),
        .method = method->name,
        .path = at->code->path,
        .line = at->line,
    };
    return entry;
}

static void
add_line_columns(struct yp_table *table)
{
    static const struct yp_column columns[] = {
        LINE_COLUMN("method", NULL, TEXT, method, 0),
        LINE_COLUMN("path", NULL, TEXT, path, 0),
        LINE_COLUMN("line", NULL, ID, line, YP_COLUMN_ASCENDING),
    };

    yp_table_add(table, columns, YP_LENGTH(columns));
}

struct yp_table
yp_exit_table(const struct yp_info *info, const struct yp_tally_table *exits, double min_percent,
              struct yp_arena *arena)
{
    static const struct yp_column columns[] = {
        LINE_COLUMN("name", NULL, TEXT, name, 0),
        LINE_COLUMN("count", "Exits", COUNT, count, 0),
        LINE_COLUMN("percent", "Share", PERCENT, percent, 0),
        LINE_COLUMN("instruction", NULL, TEXT, what, 0),
        LINE_COLUMN("operand", NULL, TEXT, operand, 0),
        LINE_COLUMN(NULL, "Line", TEXT, location, YP_COLUMN_NAME),
        LINE_COLUMN(NULL, "Instruction", TEXT, text, YP_COLUMN_NAME | YP_COLUMN_INDENTED),
    };
    struct yp_table table = YP_TABLE((struct jit_line *)NULL, 0);
    int64_t whole = exits->totals[YP_TALLY_EXIT];

    table.rows = yp_alloc(exits->count, table.row_size);
    for (const struct yp_tally_row *row = exits->rows; row < exits->rows + exits->count; row++) {
        if (is_too_small(row->count, whole, min_percent)) continue;
        struct jit_line *entry = add_line(&table, row->instruction, row->method, arena);

        entry->count = row->count;
        entry->percent = 100 * (double)row->count / (double)whole;
        entry->what = info->opcodes[row->instruction->opcode]->name;
        entry->operand = row->instruction->operands;
        entry->text = yp_arena_sprintf(arena, "%s%s%s", entry->what, *entry->operand ? " " : "",
                                       entry->operand);
    }
    yp_table_add(&table, columns, YP_LENGTH(columns));
    add_line_columns(&table);
    return table;
}

/* Such as "method Cart#total and 2 more". */
static const char *
cause_text(struct yp_arena *arena, const struct yp_invalidation_row *row)
{
    const char *text =
        *row->subject ? yp_arena_sprintf(arena, "%s %s", row->cause, row->subject) : row->cause;

    return row->subject_count > 1 ? yp_arena_sprintf(arena, "%s and %lld more", text,
                                                     (long long)row->subject_count - 1)
                                  : text;
}

struct yp_table
yp_invalidation_rows(const struct yp_invalidation_table *invalidations, double min_percent,
                     struct yp_arena *arena)
{
    static const struct yp_column columns[] = {
        LINE_COLUMN("name", NULL, TEXT, name, 0),
        LINE_COLUMN("count", "Invalidations", COUNT, count, 0),
        LINE_COLUMN("blocks", "Blocks", COUNT, blocks, YP_COLUMN_OPTIONAL | YP_COLUMN_HIDE_ZERO),
        LINE_COLUMN("compile_ns", "Compiling", TIME, compile_ns, 0),
        LINE_COLUMN("cause", NULL, TEXT, what, 0),
        LINE_COLUMN("subject", NULL, TEXT, operand, 0),
        LINE_COLUMN("subjects", NULL, COUNT, subject_count, 0),
        LINE_COLUMN(NULL, "Line", TEXT, location, YP_COLUMN_NAME),
        LINE_COLUMN(NULL, "Cause", TEXT, text, YP_COLUMN_NAME | YP_COLUMN_INDENTED),
    };
    struct yp_table table = YP_TABLE((struct jit_line *)NULL, 0);

    table.rows = yp_alloc(invalidations->count, table.row_size);
    for (size_t i = 0; i < invalidations->count; i++) {
        const struct yp_invalidation_row *row = &invalidations->rows[i];

        if (is_too_small(row->compile_ns, invalidations->sum.compile_ns, min_percent)) continue;
        struct jit_line *entry = add_line(&table, row->instruction, row->method, arena);

        entry->count = row->count;
        entry->blocks = row->blocks;
        entry->compile_ns = row->compile_ns;
        entry->what = row->cause;
        entry->operand = row->subject;
        entry->subject_count = *row->subject ? row->subject_count : 0;
        entry->text = cause_text(arena, row);
    }
    yp_table_add(&table, columns, YP_LENGTH(columns));
    add_line_columns(&table);
    return table;
}
