#include "analysis/tables/changes.h"

#include "analysis/label.h"
#include "analysis/source.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One run's part of a row. What it is called by is known only once the files are paired. */
struct yp_amount {
    const char *text;                    /* its name, or what goes before the file in that */
    const struct yp_recorded_file *file; /* or NULL */
    int64_t value, count;
    int32_t line;
    uint8_t side, by;
};

struct file_entry {
    struct yp_key key; /* the run's own string for its path */
    struct yp_recorded_file file;
};

static void
add(struct yp_change *sum, const struct yp_amount *amount)
{
    sum->value[amount->side] += amount->value;
    sum->count[amount->side] += amount->count;

    int64_t before = sum->value[YP_BEFORE];
    sum->change = sum->value[YP_AFTER] - before;
    sum->percent = before ? 100 * (double)sum->change / (double)before : NAN;
}

static void
add_amount(struct yp_changes *changes, struct yp_amount amount)
{
    *YP_APPEND(changes->amounts, changes->amount_count) = amount;
    add(&changes->total, &amount);
}

static const char *
copy(struct yp_changes *changes, const char *text)
{
    return yp_arena_sprintf(&changes->arena, "%s", text);
}

void
yp_changes_add(struct yp_changes *changes, enum yp_side side, const char *name, int64_t value,
               int64_t count)
{
    add_amount(changes, (struct yp_amount){copy(changes, name), NULL, value, count, .side = side});
}

/* Adds all of a run's files, even those with no row, lest another be taken for one of them. */
static struct yp_index
add_files(struct yp_changes *changes, enum yp_side side, const struct yp_info *info)
{
    struct yp_index index = yp_index_make(8);

    for (size_t i = 0; i < info->code_count; i++) {
        const struct yp_code *code = info->codes[i];
        struct file_entry *entry = yp_index_get(&index, (struct yp_key){.first = code->path},
                                                &changes->arena, sizeof *entry);

        if (entry->file.path) continue;
        const char *place = copy(changes, *code->real_path ? code->real_path : code->path);
        /* A path can also lie inside a name, as in "(eval at /app/user.rb:3)". */
        const char *in_root = yp_path_in_root(place + strcspn(place, "/"), info->root);
        entry->file = (struct yp_recorded_file){side == YP_AFTER, copy(changes, code->path), place,
                                                in_root, NULL};
        *YP_APPEND(changes->files, changes->file_count) = &entry->file;
    }
    return index;
}

void
yp_changes_add_rows(struct yp_changes *changes, enum yp_side side, const struct yp_info *info,
                    const struct yp_flat *flat, enum yp_grouping by,
                    const struct yp_measure *measure)
{
    struct yp_index files = add_files(changes, side, info);

    for (const struct yp_row *row = flat->rows; row < flat->rows + flat->count; row++) {
        struct yp_figures self = yp_cost_get(&row->cost, YP_SELF);
        struct yp_amount amount = {
            .text = "",
            .value = yp_measure_of(measure, &self),
            .count = row->count,
            .side = side,
            .by = by,
        };
        bool by_method = by == YP_BY_METHOD && row->method;
        const char *start = by_method ? yp_label_before_file(&changes->arena, row->method) : NULL;
        const struct file_entry *entry =
            (const void *)*yp_index_slot(&files, (struct yp_key){.first = row->path});

        if (entry && *row->path && (start || !by_method)) {
            amount.file = &entry->file;
            if (start) amount.text = start;
            if (by == YP_BY_LINE) amount.line = (int32_t)row->line;
        } else {
            amount.text = copy(changes, yp_row_name(&changes->arena, row));
        }
        add_amount(changes, amount);
    }
    free(files.slots);
}

void
yp_changes_add_tallies(struct yp_changes *changes, enum yp_side side, const struct yp_info *info,
                       const struct yp_tally_table *table)
{
    struct yp_index files = add_files(changes, side, info);

    for (size_t i = 0; i < table->count; i++) {
        const struct yp_instruction *at = table->rows[i].instruction;
        const struct file_entry *entry =
            (const void *)*yp_index_slot(&files, (struct yp_key){.first = at->code->path});

        add_amount(changes, (struct yp_amount){"", &entry->file, table->rows[i].count,
                                               .line = at->line, .side = side, .by = YP_BY_LINE});
    }
    free(files.slots);
}

static int
by_identity(const void *left, const void *right)
{
    const struct yp_amount *a = left, *b = right;

    if (a->file != b->file) return (uintptr_t)a->file < (uintptr_t)b->file ? -1 : 1;
    if (a->line != b->line) return a->line < b->line ? -1 : 1;
    return strcmp(a->text, b->text);
}

static int
by_change(const void *left, const void *right)
{
    const struct yp_change *a = left, *b = right;

    if (llabs(a->change) == llabs(b->change)) return strcmp(a->name, b->name);
    return llabs(a->change) < llabs(b->change) ? 1 : -1;
}

static const char *
name_of(struct yp_arena *arena, const struct yp_amount *amount)
{
    if (!amount->file) return amount->text;

    const char *path = amount->file->path;
    if (amount->by == YP_BY_LINE) return yp_arena_sprintf(arena, "%s:%d", path, (int)amount->line);
    if (amount->by == YP_BY_FILE) return path;
    return yp_arena_sprintf(arena, "%s%s", amount->text, yp_label_of_file(path));
}

void
yp_changes_match(struct yp_changes *changes, double min_percent)
{
    struct yp_amount *amounts = changes->amounts;
    const int64_t *totals = changes->total.value;
    double least = fmax((double)totals[YP_BEFORE], (double)totals[YP_AFTER]) * min_percent / 100;

    if (!amounts) return;
    yp_pair_files(changes->files, changes->file_count);
    for (size_t i = 0; i < changes->amount_count; i++) {
        const struct yp_recorded_file *file = amounts[i].file;

        if (file && !file->later && file->partner) amounts[i].file = file->partner;
    }
    qsort(amounts, changes->amount_count, sizeof *amounts, by_identity);
    for (size_t i = 0; i < changes->amount_count;) {
        const struct yp_amount *first = &amounts[i];
        struct yp_change sum = {0};

        while (i < changes->amount_count && by_identity(first, &amounts[i]) == 0)
            add(&sum, &amounts[i++]);

        bool differs = sum.change || sum.count[YP_BEFORE] != sum.count[YP_AFTER];
        if (!differs || fabs((double)sum.change) < least) continue;
        sum.name = name_of(&changes->arena, first);
        *YP_APPEND(changes->rows, changes->count) = sum;
    }
    if (changes->rows) qsort(changes->rows, changes->count, sizeof *changes->rows, by_change);
}

void
yp_changes_free(struct yp_changes *changes)
{
    free(changes->rows);
    free(changes->amounts);
    free(changes->files);
    yp_arena_free(&changes->arena);
    *changes = (struct yp_changes){0};
}
