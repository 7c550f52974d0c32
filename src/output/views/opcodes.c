/* --by insn and pair */
#include "analysis/instructions/instructions.h"
#include "output/views/views.h"

extern const struct yp_view yp_pair_view;

struct opcode_entry {
    struct yp_instruction_row row;
    const char *name;
    int64_t ns;
    double percent;
};

#define OPCODE_COLUMN(...) YP_COLUMN(opcode_entry, __VA_ARGS__)

static void
add_opcode_columns(struct yp_table *table, const struct yp_instruction_table *opcodes, bool sampled,
                   bool pairs)
{
    const struct yp_column always[] = {
        OPCODE_COLUMN("name", pairs ? "Pair" : "Instruction", TEXT, name, YP_COLUMN_NAME),
        OPCODE_COLUMN("count", NULL, COUNT, row.count, 0),
        OPCODE_COLUMN("self_ns", NULL, TIME, ns, 0),
        OPCODE_COLUMN("total_ns", NULL, TIME, ns, 0),
        OPCODE_COLUMN("percent", "Share", PERCENT, percent, 0),
        OPCODE_COLUMN(NULL, opcodes->timed ? "Time" : NULL, TIME, ns, 0),
        OPCODE_COLUMN(NULL, sampled ? "Samples" : "Count", COUNT, row.count, 0),
        OPCODE_COLUMN(pairs ? "first" : NULL, NULL, TEXT, row.name, 0),
        OPCODE_COLUMN(pairs ? "second" : NULL, NULL, TEXT, row.second, 0),
    };
    static const struct yp_column distribution[] = {
        OPCODE_COLUMN("mean_ns", "Mean", REAL_TIME, row.mean_ns, 0),
        OPCODE_COLUMN("median_ns", "Median", REAL_TIME, row.median_ns, YP_COLUMN_OPTIONAL),
        OPCODE_COLUMN("p99_ns", "p99", REAL_TIME, row.p99_ns, YP_COLUMN_OPTIONAL),
        OPCODE_COLUMN("max_ns", "Max", REAL_TIME, row.max_ns, YP_COLUMN_OPTIONAL),
        OPCODE_COLUMN("stdev_ns", "Stdev", REAL_TIME, row.stdev_ns, YP_COLUMN_OPTIONAL),
        OPCODE_COLUMN("variance", "Variance", REAL, row.variance, YP_COLUMN_OPTIONAL),
    };

    yp_table_add(table, always, YP_LENGTH(always));
    if (opcodes->distribution) yp_table_add(table, distribution, YP_LENGTH(distribution));
}

static void
fill(struct yp_view_table *out, const struct yp_view_input *input,
     const struct yp_instruction_table *opcodes, bool pairs)
{
    bool sampled = yp_mode_has(yp_run_info(input->run)->overall.mode, YP_TAKES_SAMPLES);
    int64_t *counted = sampled ? &out->totals.samples : &out->totals.instructions;
    struct opcode_entry *entries = yp_alloc(opcodes->count, sizeof *entries);
    double whole = opcodes->outside_ns;

    out->table = (struct yp_table)YP_TABLE(entries, 0);
    out->totals.running_ns = (int64_t)opcodes->outside_ns;
    for (size_t i = 0; i < opcodes->count; i++)
        whole += opcodes->timed ? opcodes->rows[i].total_ns : (double)opcodes->rows[i].count;
    for (size_t i = 0; i < opcodes->count; i++) {
        const struct yp_instruction_row *row = &opcodes->rows[i];
        double percent =
            whole > 0 ? 100 * (opcodes->timed ? row->total_ns : (double)row->count) / whole : 0;

        out->totals.running_ns += (int64_t)row->total_ns;
        if (!pairs) *counted = (int64_t)((uint64_t)*counted + row->count);
        if (percent < input->min_percent) continue;
        entries[out->table.row_count++] = (struct opcode_entry){
            .row = *row,
            .name = pairs ? yp_arena_sprintf(&out->arena, "%s -> %s", row->name, row->second)
                          : row->name,
            .ns = (int64_t)row->total_ns,
            .percent = percent,
        };
    }
    add_opcode_columns(&out->table, opcodes, sampled, pairs);
}

static bool
read_opcodes(const struct yp_view_input *input, bool pairs, struct yp_instruction_table *table)
{
    if (input->profile && !pairs)
        return yp_opcode_table_of(input->run, input->query, input->profile, table, NULL,
                                  input->error);
    return yp_opcode_table(input->run, input->query, pairs, table, NULL, input->error);
}

static bool
build_opcodes(const struct yp_view_input *input, struct yp_view_table *out)
{
    bool pairs = input->view == &yp_pair_view, shared = input->instructions && !pairs;
    struct yp_instruction_table own = {0};

    if (!shared && !read_opcodes(input, pairs, &own)) return false;
    fill(out, input, shared ? input->instructions : &own, pairs);
    free(own.rows);
    return true;
}

static bool
compare_opcodes(const struct yp_view_input *input, const struct yp_comparison *to)
{
    struct yp_view_table read = {0};
    bool built = build_opcodes(input, &read);
    const struct opcode_entry *entries = read.table.rows;

    for (size_t i = 0; i < read.table.row_count; i++) {
        int64_t count = (int64_t)entries[i].row.count;

        yp_changes_add(to->changes, to->side, entries[i].name,
                       to->measure->unit == YP_UNIT_COUNT ? count : entries[i].ns, count);
    }
    yp_view_table_free(&read);
    return built;
}

static bool
accepts(const struct yp_profile_query *query, const struct yp_measure *measure,
        struct yp_error *error)
{
    if (measure && measure != yp_measure_named("running") &&
        measure != yp_measure_named("instructions"))
        return yp_error_set(error, "--by insn compares running or instructions, not %s",
                            measure->name);
    return !query->filter.depth ||
           yp_error_set(error, "--depth applies to frames, not instructions; use --by method");
}

const struct yp_view yp_insn_view = {
    .name = "insn",
    .page_title = "Instructions",
    .accepts = accepts,
    .build = build_opcodes,
    .compare = compare_opcodes,
};

const struct yp_view yp_pair_view = {.name = "pair", .accepts = accepts, .build = build_opcodes};
