#include "analysis/jit/invalidation_table.h"

#include "analysis/figures.h"
#include "support/index.h"

#include <string.h>

/* A row's place in the table from 1, or how often one of its subjects changed. */
struct invalidation_entry {
    struct yp_key key;
    int64_t number, most;
};

/* NULL for a tally of something else. */
static int64_t *
figure_for(struct yp_invalidation_row *row, enum yp_tally_kind kind)
{
    if (kind == YP_TALLY_INVALIDATION) return &row->count;
    if (kind == YP_TALLY_DISCARDED_BLOCK) return &row->blocks;
    return kind == YP_TALLY_RECOMPILE_NS ? &row->compile_ns : NULL;
}

static void
add_to_row(struct yp_invalidation_table *table, struct yp_index *index,
           const struct yp_tally *tally)
{
    const struct yp_instruction *at = tally->instruction;
    size_t length = strcspn(tally->detail, " ");
    uint64_t cause = 0; /* its first letters, which tell it from the others */

    memcpy(&cause, tally->detail, length < sizeof(uint32_t) ? length : sizeof(uint32_t));
    struct yp_key key = {at->code->path, NULL, (uint64_t)at->line << 32 ^ cause};
    struct invalidation_entry *line = yp_index_get(index, key, &table->arena, sizeof *line);
    if (!line->number) {
        *YP_APPEND(table->rows, table->count) = (struct yp_invalidation_row){
            yp_arena_sprintf(&table->arena, "%.*s", (int)length, tally->detail), at, tally->method,
            .subject = ""};
        line->number = (int64_t)table->count;
    }

    struct yp_invalidation_row *row = &table->rows[line->number - 1];
    yp_add_count(figure_for(row, tally->kind), tally->count);
    if (tally->kind != YP_TALLY_INVALIDATION) return;

    struct invalidation_entry *subject = yp_index_get(
        index, (struct yp_key){line, tally->detail, 0}, &table->arena, sizeof *subject);
    row->subject_count += subject->number == 0;
    yp_add_count(&subject->number, tally->count);
    if (subject->number <= line->most) return;
    line->most = subject->number;
    row->subject = tally->detail + length + (tally->detail[length] == ' ');
}

static int
costliest_first(const void *left, const void *right)
{
    const struct yp_invalidation_row *a = left, *b = right;
    int order = YP_COMPARE(b->compile_ns, a->compile_ns);

    if (!order) order = YP_COMPARE(b->blocks, a->blocks);
    if (!order) order = YP_COMPARE(a->instruction->index, b->instruction->index);
    return order ? order : strcmp(a->cause, b->cause);
}

struct yp_invalidation_table
yp_invalidation_table(const struct yp_info *info, const struct yp_filter *filter)
{
    struct yp_invalidation_table table = {0};
    struct yp_index index = yp_index_make(8);

    for (size_t i = 0; i < info->tally_count; i++) {
        const struct yp_tally *tally = info->tallies[i];
        int64_t *sum = figure_for(&table.sum, tally->kind);

        if (!sum || yp_filter_method(filter, tally->method) == YP_HIDDEN) continue;
        yp_add_count(sum, tally->count);
        if (*tally->detail)
            add_to_row(&table, &index, tally);
        else
            yp_add_count(&table.first_lookups, tally->count);
    }
    if (table.rows) qsort(table.rows, table.count, sizeof *table.rows, costliest_first);
    free(index.slots);
    return table;
}

void
yp_invalidation_table_free(struct yp_invalidation_table *table)
{
    free(table->rows);
    yp_arena_free(&table->arena);
}
