#include "analysis/changes.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static void
add(struct yp_change *sum, const struct yp_change *more)
{
    for (int side = 0; side < YP_SIDES; side++) {
        sum->value[side] += more->value[side];
        sum->count[side] += more->count[side];
    }

    int64_t before = sum->value[YP_BEFORE];
    sum->change = sum->value[YP_AFTER] - before;
    sum->percent = before ? 100 * (double)sum->change / (double)before : NAN;
}

void
yp_changes_add(struct yp_changes *changes, enum yp_side side, const char *name, int64_t value,
               int64_t count)
{
    struct yp_change *row = YP_APPEND(changes->rows, changes->count);

    row->name = yp_arena_sprintf(&changes->arena, "%s", name);
    row->value[side] = value;
    row->count[side] = count;
    add(&changes->total, row);
}

static int
by_name(const void *left, const void *right)
{
    return strcmp(((const struct yp_change *)left)->name, ((const struct yp_change *)right)->name);
}

static int
by_change(const void *left, const void *right)
{
    int64_t a = llabs(((const struct yp_change *)left)->change);
    int64_t b = llabs(((const struct yp_change *)right)->change);

    return a == b ? by_name(left, right) : (a < b) - (a > b);
}

void
yp_changes_match(struct yp_changes *changes, double min_percent)
{
    struct yp_change *rows = changes->rows;
    const int64_t *totals = changes->total.value;
    double least = fmax((double)totals[YP_BEFORE], (double)totals[YP_AFTER]) * min_percent / 100;
    size_t kept = 0;

    if (!rows) return;
    qsort(rows, changes->count, sizeof *rows, by_name);
    for (size_t i = 0; i < changes->count;) {
        struct yp_change sum = {.name = rows[i].name};

        while (i < changes->count && by_name(&sum, &rows[i]) == 0) add(&sum, &rows[i++]);

        bool differs = sum.change || sum.count[YP_BEFORE] != sum.count[YP_AFTER];
        if (differs && fabs((double)sum.change) >= least) rows[kept++] = sum;
    }
    changes->count = kept;
    qsort(rows, kept, sizeof *rows, by_change);
}

void
yp_changes_free(struct yp_changes *changes)
{
    free(changes->rows);
    yp_arena_free(&changes->arena);
}
