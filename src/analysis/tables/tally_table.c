#include "analysis/tables/tally_table.h"

#include "analysis/tree/body.h"

#include <string.h>
#include <sys/param.h>

struct growing_row {
    struct yp_key key;
    struct yp_tally_row row;
    int64_t most; /* the count of its `instruction` */
};

/* One kind at one instruction, over all processes. */
struct site {
    struct yp_key key;
    int64_t count, repeats, variety, runs;
    struct growing_row *owner; /* or NULL */
};

/* A number for any other key: a count, or a place in an array from 1. */
struct tally_entry {
    struct yp_key key;
    size_t number;
};

struct tally_sums {
    const struct yp_tally_query *query;
    struct yp_tally_table table;
    struct yp_index sites, varieties, rows, details;
    struct yp_arena arena;
};

static struct tally_entry *
entry_in(struct tally_sums *sums, struct yp_index *index, struct yp_key key)
{
    return yp_index_get(index, key, &sums->arena, sizeof(struct tally_entry));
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

    yp_add_count(&site->count, tally->count);
    yp_add_count(&sums->table.totals[tally->kind], tally->count);
    if (!*tally->detail) return;

    key.second = tally->process;
    int64_t variety = (int64_t)++entry_in(sums, &sums->varieties, key)->number;
    site->variety = MAX(site->variety, variety);
    yp_add_count(&site->repeats, tally->count - 1);
}

static void
add_runs(const struct tally_sums *sums, const struct yp_body *body)
{
    for (uint32_t i = 0; i < body->code->instruction_count; i++) {
        for (unsigned kind = 0; kind < YP_TALLY_KINDS; kind++) {
            struct site *site = sums->query->kinds & 1U << kind && body->meters[i].instructions > 0
                                    ? find_site(sums, &body->code->instructions[i], kind)
                                    : NULL;

            if (site) yp_add_count(&site->runs, (uint64_t)body->meters[i].instructions);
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
    struct site *site = find_site(sums, tally->instruction, tally->kind);
    bool is_miss = 1U << tally->kind & YP_CACHE_MISSES;
    if (site->owner || (is_miss && site->repeats < YP_LEAST_REPEATED_MISSES)) return;

    site->owner = yp_index_get(&sums->rows, row_key(sums->query->by, tally), &sums->arena,
                               sizeof *site->owner);

    struct yp_tally_row *row = &site->owner->row;
    yp_add_count(&row->count, (uint64_t)site->count);
    yp_add_count(&row->runs, (uint64_t)site->runs);
    if (row->instruction && site->count <= site->owner->most) return;
    site->owner->most = site->count;
    row->kind = tally->kind;
    row->instruction = tally->instruction;
    row->method = tally->method;
    row->variety = site->variety;
}

static void
add_detail(struct tally_sums *sums, const struct yp_tally *tally)
{
    struct growing_row *owner = find_site(sums, tally->instruction, tally->kind)->owner;
    if (!owner || owner->row.instruction != tally->instruction || !*tally->detail) return;

    struct yp_tally_row *row = &owner->row;
    struct tally_entry *detail =
        entry_in(sums, &sums->details, (struct yp_key){row, tally->detail, 0});
    if (!detail->number) {
        row->details =
            yp_extend(&sums->table.arena, row->details, row->detail_count, sizeof *row->details);
        row->details[row->detail_count].text = tally->detail;
        detail->number = ++row->detail_count;
    }
    yp_add_count(&row->details[detail->number - 1].count, tally->count);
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

static void
list_rows(const struct yp_index *rows, struct yp_tally_table *table)
{
    for (size_t i = 0; i < (size_t)1 << rows->bits; i++) {
        if (!rows->slots[i]) continue;

        const struct yp_tally_row *row = &((const struct growing_row *)rows->slots[i])->row;
        if (row->details)
            qsort(row->details, row->detail_count, sizeof *row->details, compare_details);
        *YP_APPEND(table->rows, table->count) = *row;
    }
    if (table->rows) qsort(table->rows, table->count, sizeof *table->rows, compare_rows);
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
    list_rows(&sums.rows, &sums.table);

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
