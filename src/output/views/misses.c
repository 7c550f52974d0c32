/* --by miss */
#include "analysis/jit/tier_times.h"
#include "analysis/label.h"
#include "output/tables/miss_text.h"
#include "output/text/escape.h"
#include "output/text/units.h"
#include "output/views/views.h"

#include <string.h>

struct miss_entry {
    const char *name, *kind, *operand, *details, *method, *path;
    const char *location, *cause;
    int64_t count, runs, variety, line;
    double rate;
};

#define MISS_COLUMN(...) YP_COLUMN(miss_entry, __VA_ARGS__)

static struct miss_entry
entry_for(struct yp_arena *arena, const struct yp_tally_row *row)
{
    const struct yp_instruction *at = row->instruction;

    return (struct miss_entry){
        .name = yp_arena_sprintf(arena, "%s:%d", at->code->path, (int)at->line),
        .kind = yp_miss_kind_name(row->kind),
        .operand = at->operands,
        .details = yp_miss_details(arena, row),
        .method = row->method->name,
        .path = at->code->path,
        .location = yp_location(arena, at->code->path, at->line),
        .cause = yp_arena_sprintf(arena, "%s%s%s", at->operands, *at->operands ? ": " : "",
                                  yp_miss_summary(arena, row)),
        .count = row->count,
        .runs = row->runs ? row->runs : YP_BLANK,
        .variety = row->variety,
        .line = at->line,
        .rate = yp_miss_rate(row),
    };
}

/* Names the first few, in the order of their rows. */
static void
write_complex_classes(FILE *out, const struct yp_tally_table *misses)
{
    const char *found[8];
    size_t count = 0;

    for (const struct yp_tally_row *row = misses->rows; row < misses->rows + misses->count; row++) {
        for (size_t i = 0; i < row->detail_count && count < YP_LENGTH(found); i++) {
            const char *detail = row->details[i].text;
            size_t known = 0;

            while (known < count && found[known] != detail) known++;
            if (known == count && yp_too_complex_class(detail)) found[count++] = detail;
        }
    }
    for (size_t i = 0; i < count; i++) {
        char *name = yp_printable(found[i]);

        fprintf(out, "%s%.*s%s",
                i ? ", " : "# Too complex for any cache: ", (int)yp_too_complex_class(name), name,
                i + 1 == count ? "\n" : "");
        free(name);
    }
}

static void
write_cache_totals(FILE *out, const struct yp_tally_table *misses)
{
    const int64_t *totals = misses->totals;

    if (!misses->count) fputs("# No cache keeps missing\n", out);
    write_complex_classes(out, misses);
    fprintf(out, "# All misses, with those of warming up: %s call, %s ivar, %s constant\n",
            yp_human_count(totals[YP_TALLY_CALL_MISS]).text,
            yp_human_count(totals[YP_TALLY_VARIABLE_MISS]).text,
            yp_human_count(totals[YP_TALLY_CONSTANT_MISS]).text);
}

static const char *
footnote(struct yp_arena *arena, const struct yp_tally_table *misses, bool sampled)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = yp_allocated(open_memstream(&text, &size));

    if (sampled)
        fprintf(out,
                "# YJIT left %s calls to dynamic dispatch. For the interpreter's caches, record "
                "with --mode count\n",
                yp_human_count(misses->totals[YP_TALLY_DYNAMIC_SEND]).text);
    else
        write_cache_totals(out, misses);
    if (fclose(out) != 0) yp_out_of_memory();

    const char *kept = yp_arena_sprintf(arena, "\n%s", text);
    free(text);
    return kept;
}

static bool
build(const struct yp_view_input *input, struct yp_view_table *out)
{
    const struct yp_info *info = yp_run_info(input->run);
    bool sampled = yp_mode_has(info->overall.mode, YP_TAKES_SAMPLES);
    const struct yp_column columns[] = {
        MISS_COLUMN("name", NULL, TEXT, name, 0),
        MISS_COLUMN("count", sampled ? "Calls" : "Misses", COUNT, count, 0),
        MISS_COLUMN("runs", NULL, COUNT, runs, 0),
        MISS_COLUMN("rate", sampled ? NULL : "Rate", PERCENT, rate, 0),
        MISS_COLUMN("kind", "Kind", TEXT, kind, 0),
        MISS_COLUMN(NULL, "Line", TEXT, location, YP_COLUMN_NAME),
        MISS_COLUMN(NULL, "Cause", TEXT, cause, YP_COLUMN_NAME | YP_COLUMN_INDENTED),
        MISS_COLUMN("operand", NULL, TEXT, operand, 0),
        MISS_COLUMN("variety", NULL, COUNT, variety, 0),
        MISS_COLUMN("details", NULL, TEXT, details, 0),
        MISS_COLUMN("method", NULL, TEXT, method, 0),
        MISS_COLUMN("path", NULL, TEXT, path, 0),
        MISS_COLUMN("line", NULL, ID, line, YP_COLUMN_ASCENDING),
    };
    struct yp_tally_query query = {YP_MISSES, YP_TALLY_BY_LINE, &input->query->filter, NULL};

    /* The page builds a view without asking it first. */
    if (!yp_accepts_tallies(input->query, NULL, input->error)) return false;
    if (sampled && yp_why_no_tiers(info))
        return yp_error_set(input->error, "%s. For cache misses, record with --mode count",
                            yp_why_no_tiers(info));
    if (!sampled) {
        struct yp_profile_query runs = *input->query;

        runs.positions = true;
        runs.no_instructions = false;
        out->profile = input->profile ? NULL : yp_profile_build(input->run, &runs, input->error);
        query.profile = input->profile ? input->profile : out->profile;
        if (!query.profile) return false;
    }

    struct yp_tally_table misses = yp_tally_table(info, &query);
    struct miss_entry *entries = yp_alloc(misses.count, sizeof *entries);
    double whole = 0;

    out->table = (struct yp_table)YP_TABLE(entries, 0);
    for (size_t i = 0; i < misses.count; i++) whole += (double)misses.rows[i].count;
    for (size_t i = 0; i < misses.count; i++)
        if (100 * (double)misses.rows[i].count >= input->min_percent * whole)
            entries[out->table.row_count++] = entry_for(&out->arena, &misses.rows[i]);
    yp_table_add(&out->table, columns, YP_LENGTH(columns));
    out->no_totals = true;
    out->footnote = footnote(&out->arena, &misses, sampled);
    yp_tally_table_free(&misses);
    return true;
}

const struct yp_view yp_miss_view = {
    .name = "miss",
    .page_title = "Cache misses",
    .flags = YP_PROCESS_TALLIES,
    .without_flags = "this recording has no cache misses; record with --mode count, or with "
                     "--mode sample for the calls that YJIT leaves to dynamic dispatch",
    .accepts = yp_accepts_tallies,
    .build = build,
    .compare = yp_compare_tallies,
    .tallies = YP_MISSES,
    .measure = &(const struct yp_measure){"misses", "cache misses", .unit = YP_UNIT_COUNT},
};
