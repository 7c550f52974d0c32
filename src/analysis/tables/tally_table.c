#include "analysis/tables/tally_table.h"

#include "analysis/tree/body.h"

#include <string.h>
#include <sys/param.h>

/* One kind at one instruction, over all processes. */
struct site {
    struct yp_key key;
    int64_t count, repeats, variety, runs;
    struct entry *line; /* its row's, once it is in one */
};

/* A number for any other key: a place in an array from 1, or a count. */
struct entry {
    struct yp_key key;
    size_t number;
    int64_t most; /* of a row: the count of its `instruction` */
};

struct tally_sums {
    const struct yp_tally_query *query;
    struct yp_tally_table table;
    struct yp_index sites, varieties, rows, details;
    struct yp_arena arena;
};

/* A damaged file must not overflow a sum. */
static void
add(int64_t *sum, uint64_t more)
{
    *sum = more < (uint64_t)(INT64_MAX - *sum) ? *sum + (int64_t)more : INT64_MAX;
}

static struct entry *
entry_in(struct tally_sums *sums, struct yp_index *index, struct yp_key key)
{
    return yp_index_get(index, key, &sums->arena, sizeof(struct entry));
}

static struct site *
find_site(const struct tally_sums *sums, const struct yp_instruction *instruction, unsigned kind)
{
    return (struct site *)*yp_index_slot(&sums->sites, (struct yp_key){instruction, NULL, kind});
}

static bool
is_wanted(const struct yp_tally_query *query, const struct yp_tally *tally)
{
    return query->kinds & 1U << tally->kind &&
           !(query->filter && yp_filter_method(query->filter, tally->method) == YP_HIDDEN);
}

static void
add_to_site(struct tally_sums *sums, const struct yp_tally *tally)
{
    struct yp_key key = {tally->instruction, NULL, tally->kind};
    struct site *site = yp_index_get(&sums->sites, key, &sums->arena, sizeof *site);

    add(&site->count, tally->count);
    add(&sums->table.totals[tally->kind], tally->count);
    if (!*tally->detail) return;

    key.second = tally->process;
    int64_t variety = (int64_t)++entry_in(sums, &sums->varieties, key)->number;
    site->variety = MAX(site->variety, variety);
    add(&site->repeats, tally->count - 1);
}

static void
add_runs(const struct tally_sums *sums, const struct yp_body *body)
{
    for (uint32_t i = 0; i < body->code->instruction_count; i++) {
        for (unsigned kind = 0; kind < YP_TALLY_KINDS; kind++) {
            struct site *site = sums->query->kinds & 1U << kind && body->meters[i].instructions > 0
                                    ? find_site(sums, &body->code->instructions[i], kind)
                                    : NULL;

            if (site) add(&site->runs, (uint64_t)body->meters[i].instructions);
        }
    }
}

static struct yp_key
row_key(enum yp_tally_grouping by, const struct yp_tally *tally)
{
    const struct yp_instruction *at = tally->instruction;
    uint64_t opcode = by == YP_TALLY_BY_OPCODE ? at->opcode : 0;

    return (struct yp_key){at->code->path, by == YP_TALLY_BY_INSTRUCTION ? at : NULL,
                           (uint64_t)at->line << 32 | opcode << 8 | tally->kind};
}

static void
place_site(struct tally_sums *sums, const struct yp_tally *tally)
{
    struct yp_tally_table *table = &sums->table;
    struct site *site = find_site(sums, tally->instruction, tally->kind);
    bool warming_up =
        1U << tally->kind & YP_CACHE_MISSES && site->repeats < YP_LEAST_REPEATED_MISSES;
    if (site->line || warming_up) return;

    struct entry *line = site->line = entry_in(sums, &sums->rows, row_key(sums->query->by, tally));
    if (!line->number) {
        YP_APPEND(table->rows, table->count)->kind = tally->kind;
        line->number = table->count;
    }

    struct yp_tally_row *row = &table->rows[line->number - 1];
    add(&row->count, (uint64_t)site->count);
    add(&row->runs, (uint64_t)site->runs);
    if (row->instruction && site->count <= line->most) return;
    line->most = site->count;
    row->instruction = tally->instruction;
    row->method = tally->method;
    row->variety = site->variety;
}

static void
add_detail(struct tally_sums *sums, const struct yp_tally *tally)
{
    const struct site *site = find_site(sums, tally->instruction, tally->kind);
    struct yp_tally_row *row = site->line ? &sums->table.rows[site->line->number - 1] : NULL;
    if (!row || row->instruction != tally->instruction || !*tally->detail) return;

    struct entry *detail =
        entry_in(sums, &sums->details, (struct yp_key){site->line, tally->detail, 0});
    if (!detail->number) {
        row->details =
            yp_extend(&sums->table.arena, row->details, row->detail_count, sizeof *row->details);
        row->details[row->detail_count].text = tally->detail;
        detail->number = ++row->detail_count;
    }
    add(&row->details[detail->number - 1].count, tally->count);
}

static int
compare_details(const void *left, const void *right)
{
    const struct yp_tally_detail *a = left, *b = right;

    return a->count != b->count ? YP_COMPARE(b->count, a->count) : strcmp(a->text, b->text);
}

static int
compare_rows(const void *left, const void *right)
{
    const struct yp_tally_row *a = left, *b = right;
    int order = YP_COMPARE(b->count, a->count);

    if (!order) order = strcmp(a->instruction->code->path, b->instruction->code->path);
    if (!order) order = YP_COMPARE(a->instruction->line, b->instruction->line);
    if (!order) order = YP_COMPARE(a->instruction->index, b->instruction->index);
    return order ? order : YP_COMPARE(a->kind, b->kind);
}

struct yp_tally_table
yp_tally_table(const struct yp_info *info, const struct yp_tally_query *query)
{
    struct tally_sums sums = {query, .sites = yp_index_make(8), .varieties = yp_index_make(8),
                              .rows = yp_index_make(8), .details = yp_index_make(8)};
    const struct yp_tally **wanted = yp_alloc(info->tally_count, sizeof(void *));
    size_t count = 0;

    for (size_t i = 0; i < info->tally_count; i++)
        if (is_wanted(query, info->tallies[i])) wanted[count++] = info->tallies[i];
    for (size_t i = 0; i < count; i++) add_to_site(&sums, wanted[i]);
    for (size_t i = 0; query->profile && count && i < info->method_count; i++)
        for (const struct yp_body *body = query->profile->bodies[i]; body; body = body->next)
            add_runs(&sums, body);
    for (size_t i = 0; i < count; i++) place_site(&sums, wanted[i]);
    for (size_t i = 0; i < count; i++) add_detail(&sums, wanted[i]);

    struct yp_tally_row *rows = sums.table.rows;
    for (size_t i = 0; i < sums.table.count; i++)
        if (rows[i].details)
            qsort(rows[i].details, rows[i].detail_count, sizeof *rows->details, compare_details);
    if (rows) qsort(rows, sums.table.count, sizeof *rows, compare_rows);
    free((void *)wanted);
    free(sums.sites.slots);
    free(sums.varieties.slots);
    free(sums.rows.slots);
    free(sums.details.slots);
    yp_arena_free(&sums.arena);
    return sums.table;
}

void
yp_tally_table_free(struct yp_tally_table *table)
{
    free(table->rows);
    yp_arena_free(&table->arena);
}
