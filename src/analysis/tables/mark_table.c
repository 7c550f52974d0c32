#include "analysis/tables/mark_table.h"

#include "analysis/marks/mark_costs.h"
#include "format/modes.h"

#include <math.h>
#include <stdlib.h>

struct length {
    double ns;
    uint32_t row; /* 1 + its place, or 0 if it has none */
    uint32_t mark;
};

struct named_row {
    struct yp_key key;
    uint32_t row;
};

struct mark_sums {
    struct yp_mark_table *table;
    const struct yp_mark_costs *costs;
    struct length *lengths; /* by mark, until they are sorted */
    struct yp_index names;
    struct yp_arena arena;
};

static uint32_t
add_row(struct mark_sums *builder)
{
    (void)YP_APPEND(builder->table->rows, builder->table->count);
    return (uint32_t)builder->table->count;
}

static struct yp_mark_row *
row_of(const struct mark_sums *builder, const struct yp_mark *mark)
{
    uint32_t row = builder->lengths[mark->index].row;

    return row ? &builder->table->rows[row - 1] : NULL;
}

static void
select_mark(void *user, const struct yp_mark *mark)
{
    struct mark_sums *builder = user;

    builder->lengths[mark->index] = (struct length){mark->end_ns - mark->start_ns, 1, mark->index};
    builder->table->marks++;
}

static void
give_rows_by_name(struct mark_sums *builder, const struct yp_info *info)
{
    for (size_t i = 0; i < info->mark_count; i++) {
        if (!builder->lengths[i].row) continue;

        struct yp_key key = {info->marks[i]->name, info->marks[i]->kind, 0};
        struct named_row *named = (struct named_row *)*yp_index_slot(&builder->names, key);
        if (!named) {
            named = yp_arena_alloc(&builder->arena, sizeof *named);
            *named = (struct named_row){key, add_row(builder)};
            yp_index_add(&builder->names, &named->key);
        }
        builder->lengths[i].row = named->row;
    }
}

/* By row, and longest first within each. Those with no row come last. */
static int
compare_lengths(const void *left, const void *right)
{
    const struct length *a = left, *b = right;

    if (a->row != b->row) return a->row - 1 < b->row - 1 ? -1 : 1;
    if (a->ns != b->ns) return a->ns > b->ns ? -1 : 1;
    return (a->mark > b->mark) - (a->mark < b->mark);
}

static void
give_rows_to_longest(struct mark_sums *builder, const struct yp_info *info)
{
    struct length *sorted = builder->lengths;

    qsort(sorted, info->mark_count, sizeof *sorted, compare_lengths);
    builder->lengths = yp_alloc(info->mark_count, sizeof *sorted);
    for (size_t i = 0; i < builder->table->marks && i < YP_MOST_INSTANCES; i++) {
        sorted[i].row = add_row(builder);
        builder->lengths[sorted[i].mark] = sorted[i];
    }
    free(sorted);
}

static void
on_query(void *user, const struct yp_query *query)
{
    const struct mark_sums *builder = user;
    struct yp_open_marks open = yp_marks_open_at(&builder->costs->index, query->process,
                                                 query->thread_id, query->fiber, query->start_ns);

    for (const struct yp_mark *mark; (mark = yp_open_marks_next(&open));) {
        struct yp_mark_row *row = row_of(builder, mark);

        if (!row) continue;
        row->queries++;
        row->query_ns += yp_whole_ns(query->end_ns - query->start_ns);
    }
}

/* A selected mark is shown whole, with all of its queries. */
static bool
add_figures(struct mark_sums *builder, struct yp_run *run, const struct yp_selection *selection,
            struct yp_error *error)
{
    const struct yp_info *info = yp_run_info(run);
    enum yp_mode mode = info->overall.mode;
    bool summed = yp_uses_cpu_clock(info, selection)
                      ? yp_mode_has(mode, YP_TIMES_CODE)
                      : yp_mode_has(mode, YP_TIMES_EVENTS) && !selection->uncorrected;

    for (size_t i = 0; i < info->mark_count; i++) {
        struct yp_mark_row *row = row_of(builder, info->marks[i]);
        struct yp_figures spent = yp_mark_cost(builder->costs, info->marks[i]);

        if (row) yp_figures_add(&row->figures, &spent);
        if (summed)
            builder->lengths[i].ns = (double)spent.running_ns + (double)spent.waiting_ns +
                                     (double)spent.gvl_ns + (double)spent.gc_ns;
    }
    return yp_replay(run, NULL, &(struct yp_reporter){.query = on_query}, builder, error);
}

/* The shortest that this share of them are no longer than. */
static int64_t
percentile(const struct length *longest_first, size_t count, size_t percent)
{
    return yp_whole_ns(fmax(longest_first[count - (count * percent + 99) / 100].ns, 0));
}

static void
add_lengths(const struct mark_sums *builder, const struct yp_info *info)
{
    const struct length *first = builder->lengths, *end = first + info->mark_count;

    qsort(builder->lengths, info->mark_count, sizeof *first, compare_lengths);
    for (size_t count = 0; first < end && first->row; first += count) {
        struct yp_mark_row *row = &builder->table->rows[first->row - 1];
        double total_ns = 0;

        for (count = 0; first + count < end && first[count].row == first->row; count++)
            total_ns += first[count].ns;
        row->slowest = info->marks[first->mark];
        row->count = (int64_t)count;
        row->total_ns = yp_whole_ns(fmax(total_ns, 0));
        row->p50_ns = percentile(first, count, 50);
        row->p99_ns = percentile(first, count, 99);
        row->max_ns = percentile(first, count, 100);
        if (row->figures.running_ns < 0) row->figures.running_ns = 0;
    }
}

static int
compare_rows(const void *left, const void *right)
{
    const struct yp_mark_row *a = left, *b = right;

    if (a->figures.instructions != b->figures.instructions)
        return a->figures.instructions > b->figures.instructions ? -1 : 1;
    if (a->total_ns != b->total_ns) return a->total_ns > b->total_ns ? -1 : 1;
    return a->slowest->index < b->slowest->index ? -1 : 1;
}

bool
yp_mark_table(struct yp_run *run, const struct yp_selection *selection, bool instances,
              const struct yp_mark_costs *costs, struct yp_mark_table *table,
              struct yp_error *error)
{
    const struct yp_info *info = yp_run_info(run);
    struct yp_mark_costs *own = NULL;
    struct mark_sums builder = {.table = table,
                                .costs = costs,
                                .lengths = yp_alloc(info->mark_count, sizeof *builder.lengths),
                                .names = yp_index_make(8)};

    *table = (struct yp_mark_table){0};
    bool done =
        yp_replay(run, selection, &(struct yp_reporter){.mark = select_mark}, &builder, error);
    if (done && table->marks && !costs) {
        builder.costs = own = yp_mark_costs_read(run, selection, error);
        done = own != NULL;
    }
    if (done && table->marks) {
        (instances ? give_rows_to_longest : give_rows_by_name)(&builder, info);
        done = add_figures(&builder, run, selection, error);
        add_lengths(&builder, info);
        qsort(table->rows, table->count, sizeof *table->rows, compare_rows);
    }
    yp_mark_costs_free(own);
    free(builder.lengths);
    free(builder.names.slots);
    yp_arena_free(&builder.arena);
    return done;
}
