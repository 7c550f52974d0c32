#include "analysis/instructions/instructions.h"

#include "analysis/tree/profile.h"

#include <stdlib.h>
#include <string.h>

/* A C function's time is its calling instruction's in any case. */
static bool
is_shown(void *filter, const struct yp_method *method)
{
    return yp_filter_method(filter, method) != YP_HIDDEN;
}

static int
compare_rows(const void *left, const void *right)
{
    const struct yp_instruction_row *a = left;
    const struct yp_instruction_row *b = right;

    if (a->total_ns != b->total_ns) return a->total_ns > b->total_ns ? -1 : 1;
    if (a->count != b->count) return a->count > b->count ? -1 : 1;

    int order = strcmp(a->name, b->name);
    return order || !a->second ? order : strcmp(a->second, b->second);
}

static void
remove_deficits(struct yp_instruction_table *table)
{
    double *values = yp_alloc(table->count + 1, sizeof *values);
    double total = values[table->count] = table->outside_ns;

    for (size_t i = 0; i < table->count; i++) total += values[i] = table->rows[i].total_ns;
    yp_apportion(values, table->count + 1, yp_whole_ns(total));
    for (size_t i = 0; i < table->count; i++) {
        struct yp_instruction_row *row = &table->rows[i];

        row->total_ns = values[i];
        if (table->distribution && row->count) row->mean_ns = row->total_ns / (double)row->count;
    }
    table->outside_ns = values[table->count];
    free(values);
}

static void
finish(struct yp_instruction_table *table)
{
    remove_deficits(table);
    if (table->count) qsort(table->rows, table->count, sizeof *table->rows, compare_rows);
}

bool
yp_opcode_table(struct yp_run *run, const struct yp_profile_query *query, bool pairs,
                struct yp_instruction_table *table, struct yp_histogram *histograms,
                struct yp_error *error)
{
    const struct yp_instruction_query instructions = {
        .selection = &query->selection,
        .take = yp_filter_has_patterns(&query->filter) ? is_shown : NULL,
        .user = (void *)&query->filter,
        .histograms = histograms,
        .pairs = pairs,
    };

    if (!yp_instruction_table(run, &instructions, table, error)) return false;
    finish(table);
    return true;
}

bool
yp_opcode_table_of(struct yp_run *run, const struct yp_profile_query *query,
                   const struct yp_profile *profile, struct yp_instruction_table *table,
                   struct yp_histogram *histograms, struct yp_error *error)
{
    if (!profile->opcodes) return yp_opcode_table(run, query, false, table, histograms, error);
    *table = yp_instruction_rows(profile->opcodes, profile->info,
                                 &(struct yp_instruction_query){.histograms = histograms});
    finish(table);
    return true;
}
