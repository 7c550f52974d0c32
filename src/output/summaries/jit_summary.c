#include "output/summaries/jit_summary.h"

#include "output/tables/columns.h"
#include "output/text/escape.h"
#include "output/text/units.h"

#include <stdlib.h>

#define LABEL "%-15s"

enum { PARTS = 5 };

struct jit_figure {
    const char *name, *title, *path;
    int64_t count, ns, bytes, limit_bytes, line;
};

static struct yp_tally_table
tallies_of(const struct yp_info *info, enum yp_tally_kind kind, const struct yp_filter *filter)
{
    return yp_tally_table(info,
                          &(struct yp_tally_query){1U << kind, YP_TALLY_BY_OPCODE, filter, NULL});
}

bool
yp_jit_summary_read(struct yp_run *run, const struct yp_profile_query *query,
                    const struct yp_profile *profile, struct yp_jit_summary *summary,
                    struct yp_error *error)
{
    const struct yp_info *info = yp_run_info(run);
    const char *why_not = yp_why_no_tiers(info);

    *summary =
        (struct yp_jit_summary){info, .has_tallies = info->overall.flags & YP_PROCESS_TALLIES &&
                                                     !yp_selection_narrows(&query->selection)};
    if (why_not) return yp_error_set(error, "%s", why_not);
    summary->filled = tallies_of(info, YP_TALLY_CODE_FULL, NULL);
    if (summary->has_tallies) {
        summary->exits = tallies_of(info, YP_TALLY_EXIT, &query->filter);
        summary->sends = tallies_of(info, YP_TALLY_DYNAMIC_SEND, &query->filter);
        summary->invalidations = yp_invalidation_table(info, &query->filter);
    }
    return yp_tier_profile_read(run, query, profile, &summary->tiers, error);
}

void
yp_jit_summary_free(struct yp_jit_summary *summary)
{
    free(summary->tiers.methods);
    yp_tally_table_free(&summary->exits);
    yp_tally_table_free(&summary->sends);
    yp_tally_table_free(&summary->filled);
    yp_invalidation_table_free(&summary->invalidations);
    yp_arena_free(&summary->arena);
}

static struct jit_figure
figure(const char *name, const char *title, int64_t count, int64_t ns)
{
    return (struct jit_figure){name, title, "", count, ns, YP_BLANK, YP_BLANK, YP_BLANK};
}

static void
list_parts(const struct yp_tier_times *sum, struct jit_figure parts[PARTS])
{
    parts[0] = figure("compiled", "Compiled code", YP_BLANK, sum->compiled_ns);
    parts[1] = figure("interpreter", "Interpreter", YP_BLANK, sum->interpreted_ns);
    parts[2] = figure("compiler", "Compiler", YP_BLANK, sum->compiler_ns);
    parts[3] = figure("c", "C", YP_BLANK, sum->c_ns);
    parts[4] = figure("gc", "GC", YP_BLANK, sum->gc_ns);
}

/* YJIT stops at whichever of its limits it meets first. */
static struct jit_figure
memory_figure(const struct yp_jit_summary *summary)
{
    const struct yp_jit_memory *memory = summary->info->jit_memory;
    struct jit_figure used = figure("code_memory", "Code memory", memory->full, YP_BLANK);
    uint64_t total = memory->code_bytes + memory->other_bytes;
    bool by_total = memory->total_limit &&
                    memory->total_limit + memory->code_bytes < memory->code_limit + total;

    used.bytes = (int64_t)(by_total ? total : memory->code_bytes);
    used.limit_bytes = (int64_t)(by_total ? memory->total_limit : memory->code_limit);
    used.title = by_total ? "--yjit-mem-size" : "--yjit-exec-mem-size";
    if (summary->filled.count) {
        used.path = summary->filled.rows[0].instruction->code->path;
        used.line = summary->filled.rows[0].instruction->line;
    }
    return used;
}

static void
write_memory(FILE *out, struct yp_jit_summary *summary)
{
    struct jit_figure used = memory_figure(summary);

    fprintf(out, LABEL "%s of %s (%s)%s\n", "Code memory", yp_human_bytes((double)used.bytes).text,
            yp_human_bytes((double)used.limit_bytes).text, used.title,
            summary->info->process_count > 1 ? ", in the fullest process" : "");
    if (!used.count) return;

    char *where = yp_printable(yp_location(&summary->arena, used.path, used.line));
    fprintf(out, LABEL "FULL%s%s: nothing more can be compiled\n", "", *where ? " since " : "",
            where);
    free(where);
}

void
yp_jit_summary_write(FILE *out, struct yp_jit_summary *summary)
{
    const struct yp_invalidation_table *found = &summary->invalidations;
    double whole = (double)summary->tiers.sum.all_ns;
    struct jit_figure parts[PARTS];

    list_parts(&summary->tiers.sum, parts);
    for (const struct jit_figure *part = parts; part < parts + PARTS; part++)
        fprintf(out, LABEL "%6s %9s\n", part->title,
                yp_human_percent(whole > 0 ? 100 * (double)part->ns / whole : 0).text,
                yp_human_time((double)part->ns).text);
    fputc('\n', out);
    write_memory(out, summary);
    if (!summary->has_tallies) {
        fputs("Exits and invalidations are counted only over a whole recording.\n", out);
        return;
    }
    fprintf(out, LABEL "%s\n", "Side exits",
            yp_human_count(summary->exits.totals[YP_TALLY_EXIT]).text);
    fprintf(out, LABEL "%s\n", "Dynamic sends",
            yp_human_count(summary->sends.totals[YP_TALLY_DYNAMIC_SEND]).text);
    fprintf(out, LABEL "%s", "Invalidations", yp_human_count(found->sum.count).text);
    if (found->sum.compile_ns)
        fprintf(out, ", followed by %s of compiling",
                yp_human_time((double)found->sum.compile_ns).text);
    fputc('\n', out);
}

#define FIGURE_COLUMN(key, type) YP_COLUMN(jit_figure, #key, #key, type, key, 0)

struct yp_table
yp_jit_summary_table(struct yp_jit_summary *summary)
{
    static const struct yp_column columns[] = {
        FIGURE_COLUMN(name, TEXT),   FIGURE_COLUMN(count, COUNT),       FIGURE_COLUMN(ns, TIME),
        FIGURE_COLUMN(bytes, BYTES), FIGURE_COLUMN(limit_bytes, BYTES), FIGURE_COLUMN(path, TEXT),
        FIGURE_COLUMN(line, ID),
    };
    const struct yp_invalidation_table *found = &summary->invalidations;
    const struct jit_figure tallied[] = {
        figure("exits", NULL, summary->exits.totals[YP_TALLY_EXIT], YP_BLANK),
        figure("dynamic_sends", NULL, summary->sends.totals[YP_TALLY_DYNAMIC_SEND], YP_BLANK),
        figure("invalidations", NULL, found->sum.count, found->sum.compile_ns),
        figure("invalidated_blocks", NULL, found->sum.blocks, YP_BLANK),
    };
    struct jit_figure *rows = yp_alloc(PARTS + 1 + YP_LENGTH(tallied), sizeof *rows);
    struct yp_table table = YP_TABLE(rows, PARTS);

    list_parts(&summary->tiers.sum, rows);
    rows[table.row_count++] = memory_figure(summary);
    for (size_t i = 0; summary->has_tallies && i < YP_LENGTH(tallied); i++)
        rows[table.row_count++] = tallied[i];
    yp_table_add(&table, columns, YP_LENGTH(columns));
    return table;
}
