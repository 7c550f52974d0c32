/* yarv-prof annotate */
#include "analysis/label.h"
#include "analysis/tables/annotation.h"
#include "cli/reading/request.h"
#include "output/tables/columns.h"
#include "output/tables/miss_text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool no_bytecode;

struct listed_entry {
    struct yp_entry entry; /* first, for the usual columns */
    struct yp_annotation_tallies tallies;
    double rate;
    const char *cause;
};

#define TALLY_COLUMN(...) YP_COLUMN(listed_entry, __VA_ARGS__)

static bool
is_instruction(const void *entry)
{
    return ((const struct yp_entry *)entry)->number != YP_BLANK;
}

static struct yp_entry
entry_for(const struct yp_annotation_row *item, const struct yp_annotation_row *previous,
          struct yp_profile *profile)
{
    struct yp_arena *arena = &profile->arena;
    const struct yp_row *row = &item->row;
    struct yp_entry entry = yp_row_entry(row);

    entry.detail = item->text;
    entry.line = row->line;
    entry.method = row->method ? row->method->name : "";
    if (!item->instruction) {
        entry.label = yp_arena_sprintf(arena, "%4d  %s", (int)row->line, item->text);
        return entry;
    }

    /* A line can hold the code of a method and of its blocks. */
    bool switches = previous->instruction && previous->row.method != row->method;
    entry.number = item->instruction->position;
    entry.total_ns = YP_BLANK;
    if (yp_times_calls_alone(profile->mode)) entry.count = YP_BLANK;
    entry.label =
        yp_arena_sprintf(arena, "        %04u %s%s%s%s%s", (unsigned)item->instruction->position,
                         row->name, *item->text ? " " : "", item->text, switches ? "  # " : "",
                         switches ? yp_label(arena, row->method) : "");
    return entry;
}

/* Text gives the cause once: by the instruction, if that is shown. */
static struct listed_entry
with_tallies(struct yp_entry entry, const struct yp_annotation_row *item, struct yp_arena *arena)
{
    const struct yp_tally_row *missed = item->tallies.most_missed;
    struct listed_entry listed = {entry, item->tallies, NAN, ""};

    if (!missed) return listed;
    listed.cause = yp_miss_summary(arena, missed);
    if (item->instruction) listed.rate = yp_miss_rate(missed);
    if (item->instruction || no_bytecode)
        listed.entry.label = yp_arena_sprintf(arena, "%s  # %s", entry.label, listed.cause);
    return listed;
}

/* Tallies are of the whole recording. */
static bool
shows_tallies(const struct yp_request *request, const struct yp_info *info)
{
    return info->overall.flags & YP_PROCESS_TALLIES &&
           !yp_selection_narrows(&request->query.selection);
}

static void
add_tally_columns(struct yp_table *table, enum yp_mode mode)
{
    bool sampled = yp_mode_has(mode, YP_TAKES_SAMPLES);
    const struct yp_column columns[] = {
        TALLY_COLUMN("misses", sampled ? "Dynamic" : "Misses", COUNT, tallies.misses,
                     YP_COLUMN_HIDE_ZERO),
        TALLY_COLUMN("miss_rate", "Rate", PERCENT, rate, YP_COLUMN_HIDE_ZERO),
        TALLY_COLUMN("miss_cause", NULL, TEXT, cause, 0),
        TALLY_COLUMN("exits", "Exits", COUNT, tallies.exits, YP_COLUMN_HIDE_ZERO),
        TALLY_COLUMN("invalidations", "Invalidations", COUNT, tallies.invalidations,
                     YP_COLUMN_HIDE_ZERO),
    };

    yp_table_add(table, columns, YP_LENGTH(columns));
}

static void
describe_source(const struct yp_annotation_row *item)
{
    switch (item->state) {
    case YP_SOURCE_SAME: break;
    case YP_SOURCE_CHANGED:
        yp_warn("%s has changed since it was recorded, so its lines may not match", item->row.path);
        break;
    case YP_SOURCE_GONE:
        yp_warn("%s is gone or unreadable, so only its bytecode is shown; if its checkout has "
                "moved, give --root",
                item->row.path);
        break;
    case YP_SOURCE_NONE:
        yp_note("%s has no source file, so only its bytecode is shown", item->row.path);
        break;
    }
}

static void
write_listing(struct yp_request *request, struct yp_profile *profile,
              const struct yp_annotation_row *items, size_t count)
{
    const struct yp_column columns[] = {
        YP_ENTRY_COLUMN("method", NULL, TEXT, method, 0),
        YP_ENTRY_COLUMN("path", NULL, TEXT, path, 0),
        YP_ENTRY_COLUMN("line", NULL, ID, line, YP_COLUMN_ASCENDING),
        YP_ENTRY_COLUMN("position", NULL, ID, number, YP_COLUMN_ASCENDING),
        YP_ENTRY_COLUMN("text", NULL, TEXT, detail, 0),
        YP_ENTRY_COLUMN(NULL, yp_short_path(items->row.path), TEXT, label,
                        YP_COLUMN_NAME | YP_COLUMN_INDENTED),
    };
    struct listed_entry *entries = yp_alloc(count, sizeof *entries);
    struct yp_table table = YP_TABLE(entries, 0);

    for (size_t i = 0; i < count; i++) {
        if (items[i].instruction && no_bytecode) continue;

        struct yp_figures figures =
            yp_cost_get(&items[i].row.cost, items[i].instruction ? YP_SELF : YP_TOTAL);
        if (!yp_reaches(profile, &figures, request->min_percent)) continue;
        entries[table.row_count++] = with_tallies(
            entry_for(&items[i], &items[i - (i > 0)], profile), &items[i], &profile->arena);
    }
    yp_add_entry_columns(&table, profile, YP_SELF_FIRST, "Count");
    for (size_t i = 0; i < table.column_count; i++) table.columns[i].flags |= YP_COLUMN_HIDE_ZERO;
    yp_table_add(&table, columns, YP_LENGTH(columns));
    if (shows_tallies(request, profile->info)) add_tally_columns(&table, profile->mode);
    table.is_minor = is_instruction;
    yp_write_table(request, &table);
    free(entries);
}

/* Text has a table for each file. */
static void
write_annotation(struct yp_request *request, struct yp_profile *profile,
                 const struct yp_annotation *annotation)
{
    const struct yp_annotation_row *items = annotation->rows;
    bool text = request->format == YP_TABLE_TEXT;

    yp_write_header(request, profile->info, &profile->root->total);
    for (size_t start = 0, end = 0; start < annotation->count; start = end) {
        while (end < annotation->count && strcmp(items[end].row.path, items[start].row.path) == 0)
            end++;
        if (text && start) fputc('\n', yp_results(request));
        describe_source(&items[start]);
        if (text) write_listing(request, profile, items + start, end - start);
    }
    if (!text) write_listing(request, profile, items, annotation->count);
}

static _Noreturn void
fail_empty(const struct yp_info *info, const bool *chosen, const char *name)
{
    for (size_t i = 0; i < info->method_count; i++)
        if (chosen[i] && info->methods[i]->code)
            yp_fail("nothing of '%s' was recorded, or these filters hide it", name);
    yp_fail("'%s' is written in C and has no bytecode; 'callers' shows the lines that call it",
            name);
}

static int
annotate(struct yp_request *request, int count, char **operands)
{
    bool *chosen;
    struct yp_run *run = yp_open_method(request, count, operands, true, &chosen);

    request->query.positions = true;
    request->limit_given = true;

    struct yp_profile *profile = yp_read_profile(request, run);
    struct yp_annotation annotation = yp_annotate(profile, chosen, request->query.source_root,
                                                  shows_tallies(request, profile->info));
    if (!annotation.count) fail_empty(profile->info, chosen, operands[0]);
    write_annotation(request, profile, &annotation);
    if (request->format == YP_TABLE_TEXT)
        fputs(yp_lines_footnote(profile->mode), yp_results(request));
    yp_annotation_free(&annotation);
    yp_profile_free(profile);
    free(chosen);
    return yp_close_run(run);
}

const struct yp_command yp_annotate_command = {
    .name = "annotate",
    .summary = "show a method's source and bytecode, with counts and times",
    .usage = "[OPTIONS] METHOD [FILE...]",
    .description =
        "A method's blocks are shown with it. Self time includes the C functions that a line or\n"
        "an instruction calls. In place of METHOD, the name of a file shows all that ran of it.\n"
        "A count recording adds cache misses, and a sample recording YJIT's exits and dynamic "
        "calls.\n",
    .examples = "yarv-prof annotate 'Parser#next_token'\n"
                "yarv-prof annotate --no-bytecode next_token\n"
                "yarv-prof annotate --no-bytecode orders/index.html.erb\n",
    .options =
        (const struct yp_option[]){
            {"no-bytecode", 0, NULL, "show only the source lines", yp_set_flag, &no_bytecode},
            {0},
        },
    .groups = YP_OPTIONS_TABLE | YP_OPTIONS_FILTERS | YP_OPTIONS_SOURCE | YP_OPTIONS_OUTPUT,
    .run = annotate,
};
