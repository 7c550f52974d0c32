/* A light cell moves up the tree, and gathers others, until together they are heavy enough to stay
 * as the merged cell of some caller. So the figures that are left are never too great. */
#include "analysis/parts/sheet.h"

#include "support/sort.h"

#include <math.h>
#include <sys/param.h>

enum {
    FIRST_INDEX_BITS = 16,
    /* Merging starts at this fraction of an even share, and doubles it until the cells fit. */
    FIRST_FRACTION = 32,
    AHEAD = 8,
};

struct yp_sheet
yp_sheet_make(const struct yp_outline *outline)
{
    return (struct yp_sheet){.outline = outline, .index = yp_index_make(FIRST_INDEX_BITS)};
}

void
yp_sheet_free(struct yp_sheet *sheet)
{
    free(sheet->index.slots);
    free(sheet->cells);
    yp_arena_free(&sheet->arena);
}

struct yp_sheet_cell *
yp_sheet_at(struct yp_sheet *sheet, const struct yp_part *part, uint32_t node, int32_t line)
{
    struct yp_key key = {part, NULL, (uint64_t)node << 32 | (uint32_t)line};
    struct yp_sheet_cell *cell = yp_index_get(&sheet->index, key, &sheet->arena, sizeof *cell);

    if (cell->part) return cell;
    cell->part = part;
    cell->node = node;
    cell->line = line;

    size_t before = sheet->index.count - 1;
    return *YP_APPEND(sheet->cells, before) = cell;
}

/* By part, and then with the last node first. Only `by_line` orders the cells of one node. */
static struct yp_sheet_cell **
sorted_cells(const struct yp_sheet *sheet, bool by_line)
{
    size_t count = sheet->index.count;
    struct yp_sheet_cell **cells = yp_alloc(count, sizeof(void *));
    struct yp_keyed *order = yp_alloc(count, sizeof *order);

    for (size_t i = 0; i < count; i++)
        order[i] =
            (struct yp_keyed){by_line ? ~(uint32_t)sheet->cells[i]->line : 0, sheet->cells[i]};
    yp_sort_keyed(order, count);
    for (size_t i = 0; i < count; i++) {
        const struct yp_sheet_cell *cell = order[i].item;

        order[i].key = (uint64_t)cell->part->number << 32 | ~cell->node;
    }
    yp_sort_keyed(order, count);
    for (size_t i = 0; i < count; i++) cells[i] = order[i].item;
    free(order);
    return cells;
}

struct yp_sheet_cell **
yp_sheet_cells(const struct yp_sheet *sheet)
{
    return sorted_cells(sheet, true);
}

static void
add_cell(struct yp_sheet *sheet, const struct yp_part *part, const struct yp_sheet_cell *more)
{
    struct yp_sheet_cell *sum = yp_sheet_at(sheet, part, more->node, more->line);

    sum->calls += more->calls;
    yp_figures_add(&sum->self, &more->self);
}

/* The light cells of one part that are on their way up, with the deepest last. */
struct climb {
    struct yp_sheet *into;
    struct yp_sheet_cell **cells;
    size_t count;
};

static bool
is_heavy(const struct yp_sheet *sheet, const struct yp_sheet_cell *cell)
{
    return yp_figures_reach(&cell->self, &sheet->least);
}

static void
join(struct climb *climb, struct yp_sheet_cell *cell)
{
    if (climb->count && climb->cells[climb->count - 1]->node == cell->node)
        yp_figures_add(&climb->cells[climb->count - 1]->self, &cell->self);
    else
        climb->cells[climb->count++] = cell;
}

/* Nodes are numbered in the order of a walk, so those past `node` have had all of their cells. */
static void
climb_to(struct climb *climb, uint32_t node)
{
    while (climb->count && climb->cells[climb->count - 1]->node > node) {
        struct yp_sheet_cell *cell = climb->cells[--climb->count];
        uint32_t next = MAX(node, climb->count ? climb->cells[climb->count - 1]->node : 0);

        if (is_heavy(climb->into, cell)) {
            add_cell(climb->into, cell->part, cell);
            continue;
        }
        while (cell->node > next) cell->node = climb->into->outline->nodes[cell->node].parent;
        join(climb, cell);
    }
}

/* Adds sorted cells, which it spoils, and frees the array. */
static void
add_merging(struct yp_sheet *into, struct yp_sheet_cell **cells, size_t count)
{
    struct climb climb = {into, yp_alloc(into->outline->count, sizeof(void *)), 0};

    for (size_t i = 0; i < count; i++) {
        struct yp_sheet_cell *cell = cells[i];

        climb_to(&climb, cell->node);
        if (cell->line != YP_MERGED && is_heavy(into, cell)) {
            add_cell(into, cell->part, cell);
        } else {
            cell->line = YP_MERGED;
            cell->calls = 0;
            join(&climb, cell);
        }
        if (i + 1 < count && cells[i + 1]->part == cell->part) continue;
        climb_to(&climb, 0);
        if (climb.count) add_cell(into, cell->part, climb.cells[--climb.count]);
    }
    free(climb.cells);
    free(cells);
}

void
yp_sheet_fit(struct yp_sheet *sheet, size_t most)
{
    while (sheet->index.count > most && sheet->least_share < 1) {
        struct yp_sheet fitted = yp_sheet_make(sheet->outline);

        fitted.least_share = fmax(2 * sheet->least_share, 1 / (FIRST_FRACTION * (double)most));
        fitted.least = yp_figures_share(&sheet->outline->profile->root->total, fitted.least_share);
        add_merging(&fitted, sorted_cells(sheet, false), sheet->index.count);
        yp_sheet_free(sheet);
        *sheet = fitted;
    }
    sheet->next_fit = 2 * sheet->index.count;
}

static void
keep_within(struct yp_sheet *sheet, size_t most)
{
    if (sheet->index.count > MAX(most + most / 2, sheet->next_fit)) yp_sheet_fit(sheet, most);
}

static struct yp_key **
overall_home(const struct yp_sheet *overall, const struct yp_sheet_cell *cell)
{
    struct yp_key key = {cell->part->overall, NULL, cell->key.third};

    return &overall->index.slots[yp_index_home(&overall->index, key)];
}

/* That sheet doesn't fit in the cache, so this fetches each slot ahead, and then its cell. */
static void
add_overall(struct yp_sheet *overall, const struct yp_sheet *fresh)
{
    struct yp_sheet_cell *const *end = fresh->cells + fresh->index.count;

    for (struct yp_sheet_cell *const *cell = fresh->cells; cell < end; cell++) {
        if (end - cell > 2 * AHEAD) {
            uintptr_t sum = (uintptr_t)*overall_home(overall, cell[AHEAD]);

            __builtin_prefetch(overall_home(overall, cell[2 * AHEAD]));
            for (size_t at = 0; at < sizeof **cell; at += YP_CACHE_LINE)
                __builtin_prefetch((const void *)(sum + at));
        }
        add_cell(overall, (*cell)->part->overall, *cell);
    }
}

void
yp_sheet_drain(struct yp_sheet *fresh, struct yp_sheet *by_step, struct yp_sheet *overall,
               pthread_mutex_t *lock, size_t most)
{
    size_t count = fresh->index.count;

    for (size_t i = 0; i < count; i++)
        fresh->cells[i]->self.running_ns = yp_whole_ns(fresh->cells[i]->running_ns);

    struct yp_sheet_cell **sorted = sorted_cells(fresh, false);
    pthread_mutex_lock(lock);
    add_overall(overall, fresh);
    add_merging(by_step, sorted, count);
    keep_within(overall, 2 * most); /* its cells go on growing, so it is too soon to judge them */
    keep_within(by_step, most);
    pthread_mutex_unlock(lock);
    yp_sheet_free(fresh);
    *fresh = yp_sheet_make(fresh->outline);
}
