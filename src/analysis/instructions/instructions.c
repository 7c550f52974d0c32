#include "analysis/instructions/instructions.h"

struct share {
    const struct yp_instruction_query *query;
    struct yp_opcode_sums *sums;
};

static bool
take(void *user, const struct yp_method *method)
{
    const struct yp_instruction_query *query = ((const struct share *)user)->query;
    return !query->take || query->take(query->user, method);
}

static void
add_executions(void *user, const struct yp_execution *executions, size_t count)
{
    yp_opcode_sums_add(((struct share *)user)->sums, executions, count);
}

static void
add_pairs(void *user, const struct yp_execution *executions, size_t count)
{
    struct yp_opcode_sums *sums = ((struct share *)user)->sums;
    for (const struct yp_execution *at = executions; at < executions + count; at++) {
        if (at->previous == YP_NO_OPCODE) {
            sums->outside_ns += at->ns;
            continue;
        }
        struct yp_opcode_total *total = &sums->totals[at->previous * sums->opcodes + at->opcode];
        total->count++;
        total->ns += at->ns;
    }
}

static void
add_sample(const struct yp_cursor *cursor, enum yp_time_kind kind, double ns)
{
    struct yp_opcode_sums *sums = ((struct share *)cursor->user)->sums;
    if (kind != YP_TIME_SAMPLE && kind != YP_TIME_RUNNING) return;
    if (!cursor->top->instruction) {
        sums->outside_ns += ns;
        return;
    }
    struct yp_opcode_total *total = &sums->totals[cursor->top->instruction->opcode];
    total->count += kind == YP_TIME_SAMPLE;
    total->ns += ns;
}

static void
add_counts(void *user, const struct yp_method *method, uint64_t calls, const struct yp_code *code,
           const uint64_t *executions)
{
    struct yp_opcode_sums *sums = ((struct share *)user)->sums;
    (void)method, (void)calls;
    for (uint32_t i = 0; code && i < code->instruction_count; i++)
        sums->totals[code->instructions[i].opcode].count += executions[i];
}

static void
count_executions(void *user, const struct yp_execution *executions, size_t count)
{
    struct yp_opcode_sums *sums = ((struct share *)user)->sums;
    for (const struct yp_execution *one = executions; one < executions + count; one++)
        if (one->opcode != YP_NO_OPCODE) sums->totals[one->opcode].count += one->count;
}

static bool
choose_reporter(enum yp_mode mode, bool pairs, struct yp_reporter *reporter, struct yp_error *error)
{
    *reporter = (struct yp_reporter){.take = take, .pairs = pairs};
    if (yp_mode_has(mode, YP_TIMES_INSTRUCTIONS)) {
        reporter->executions = pairs ? add_pairs : add_executions;
    } else if (pairs) {
        return yp_error_set(error,
                            "a %s recording has no order of instructions; record in trace mode",
                            yp_mode_name(mode));
    } else if (yp_mode_has(mode, YP_TAKES_SAMPLES)) {
        reporter->time = add_sample;
    } else if (yp_mode_has(mode, YP_SEES_INSTRUCTIONS)) {
        reporter->counts = add_counts;
        reporter->executions = count_executions; /* of a count with stacks */
    } else {
        return yp_error_set(
            error, "a %s recording has no instructions; record in trace, count or sample mode",
            yp_mode_name(mode));
    }
    return true;
}

static void
describe(struct yp_instruction_row *row, const struct yp_distribution *times)
{
    row->count = yp_distribution_count(times);
    row->total_ns += times->sum;
    if (row->count == 0) return;
    row->mean_ns = fmax(times->sum / (double)row->count, 0);
    row->variance = yp_distribution_variance(times);
    row->stdev_ns = sqrt(row->variance);
    row->median_ns = yp_distribution_quantile(times, 0.5);
    row->p99_ns = yp_distribution_quantile(times, 0.99);
    row->max_ns = times->max;
    for (size_t i = 0; row->histogram && i < YP_BUCKETS; i++)
        if (times->buckets[i])
            yp_histogram_add(row->histogram, yp_bucket_start(i), times->buckets[i]);
}

struct yp_instruction_table
yp_instruction_rows(const struct yp_opcode_sums *sums, const struct yp_info *info,
                    const struct yp_instruction_query *query)
{
    struct yp_instruction_table table = {
        .rows = yp_alloc(sums->cells, sizeof *table.rows),
        .timed = yp_mode_has(info->overall.mode, YP_HAS_CLOCK),
        .distribution = sums->distributions != NULL,
        .outside_ns = sums->outside_ns,
    };
    for (size_t i = 0; i < sums->cells; i++) {
        struct yp_instruction_row row = {.count = sums->totals[i].count,
                                         .total_ns = sums->totals[i].ns};
        if (query->pairs) {
            row.name = info->opcodes[i / sums->opcodes]->name;
            row.second = info->opcodes[i % sums->opcodes]->name;
        } else {
            row.name = info->opcodes[i]->name;
            if (query->histograms) row.histogram = &query->histograms[i];
        }
        if (table.distribution) describe(&row, &sums->distributions[i]);
        if (row.count) {
            table.rows[table.count++] = row;
        } else {
            table.outside_ns += row.total_ns;
        }
    }
    return table;
}

bool
yp_instruction_table(struct yp_run *run, const struct yp_instruction_query *query,
                     struct yp_instruction_table *table, struct yp_error *error)
{
    const struct yp_info *info = yp_run_info(run);
    enum yp_mode mode = info->overall.mode;
    struct yp_reporter reporter;
    *table = (struct yp_instruction_table){0};
    if (!choose_reporter(mode, query->pairs, &reporter, error)) return false;

    enum yp_opcode_shape shape = query->pairs                               ? YP_BY_PAIR
                                 : yp_mode_has(mode, YP_TIMES_INSTRUCTIONS) ? YP_WITH_DISTRIBUTIONS
                                                                            : YP_BY_OPCODE;
    struct yp_arena arena = {0};
    size_t workers = yp_replay_workers(run);
    struct share *shares = yp_arena_alloc(&arena, workers * sizeof *shares);
    void *users[YP_MAX_WORKERS];
    for (size_t i = 0; i < workers; i++) {
        shares[i] = (struct share){query, yp_opcode_sums_make(info, shape, &arena)};
        users[i] = &shares[i];
    }
    bool ok = yp_replay_parallel(run, query->selection, &reporter, users, workers, error);
    for (size_t i = 1; i < workers; i++) yp_opcode_sums_merge(shares->sums, shares[i].sums);
    if (ok) *table = yp_instruction_rows(shares->sums, info, query);
    yp_arena_free(&arena);
    return ok;
}
