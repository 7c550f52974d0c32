/* A light cell moves up the tree, and gathers others, until together they are heavy enough to stay
 * as the merged cell of some caller. So the figures that are left are never too great. */
#include "analysis/parts/sheet.h"

#include <math.h>
#include <sys/param.h>

enum {
    FIRST_INDEX_BITS = 16,
    /* Merging starts at this fraction of an even share, and doubles it until the cells fit. */
    FIRST_FRACTION = 32,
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
    yp_arena_free(&sheet->arena);
}

struct yp_sheet_cell *
yp_sheet_at(struct yp_sheet *sheet, const struct yp_part *part, uint32_t node, int32_t line)
{
    struct yp_key key = {part, NULL, (uint64_t)node << 32 | (uint32_t)line};
    struct yp_sheet_cell *cell = yp_index_get(&sheet->index, key, &sheet->arena, sizeof *cell);

    cell->part = part;
    cell->node = node;
    cell->line = line;
    return cell;
}

/* Has what a cell is sorted by, since the cells themselves don't fit in the cache. */
struct cell_order {
    uint64_t part, place;
    struct yp_sheet_cell *cell;
};

static int
compare_keys(const void *left, const void *right)
{
    const struct cell_order *a = left, *b = right;

    return a->part != b->part ? YP_COMPARE(a->part, b->part) : YP_COMPARE(b->place, a->place);
}

/* Goes through the cells in no order:
 *     for (size_t slot = 0; (cell = next_cell(sheet, &slot));) ... */
static struct yp_sheet_cell *
next_cell(const struct yp_sheet *sheet, size_t *slot)
{
    while (*slot < (size_t)1 << sheet->index.bits)
        if (sheet->index.slots[(*slot)++]) return (void *)sheet->index.slots[*slot - 1];
    return NULL;
}

struct yp_sheet_cell **
yp_sheet_cells(const struct yp_sheet *sheet)
{
    size_t count = sheet->index.count;
    struct yp_sheet_cell **cells = yp_alloc(count, sizeof(void *));
    struct cell_order *keys = yp_alloc(count, sizeof *keys);

    for (size_t i = 0, slot = 0; i < count; i++) keys[i].cell = next_cell(sheet, &slot);
    for (struct cell_order *key = keys; key < keys + count; key++)
        *key = (struct cell_order){key->cell->part->number, key->cell->key.third, key->cell};
    qsort(keys, count, sizeof *keys, compare_keys);
    for (size_t i = 0; i < count; i++) cells[i] = keys[i].cell;
    free(keys);
    return cells;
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
    return yp_greatest_share(sheet->outline->profile, &cell->self) >= sheet->least_share;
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

/* Adds the cells of `from`, which it spoils. */
static void
add_merging(struct yp_sheet *into, const struct yp_sheet *from)
{
    struct yp_sheet_cell **cells = yp_sheet_cells(from);
    struct climb climb = {into, yp_alloc(into->outline->count, sizeof(void *)), 0};

    for (size_t i = 0; i < from->index.count; i++) {
        struct yp_sheet_cell *cell = cells[i];

        climb_to(&climb, cell->node);
        if (cell->line != YP_MERGED && is_heavy(into, cell)) {
            add_cell(into, cell->part, cell);
        } else {
            cell->line = YP_MERGED;
            cell->calls = 0;
            join(&climb, cell);
        }
        if (i + 1 < from->index.count && cells[i + 1]->part == cell->part) continue;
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
        add_merging(&fitted, sheet);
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

void
yp_sheet_drain(struct yp_sheet *fresh, struct yp_sheet *by_step, struct yp_sheet *overall,
               size_t most)
{
    struct yp_sheet_cell *cell;

    for (size_t slot = 0; (cell = next_cell(fresh, &slot));) {
        cell->self.running_ns = yp_whole_ns(cell->running_ns);
        add_cell(overall, cell->part->overall, cell);
    }
    add_merging(by_step, fresh);
    keep_within(overall, 2 * most); /* its cells go on growing, so it is too soon to judge them */
    keep_within(by_step, most);
    yp_sheet_free(fresh);
    *fresh = yp_sheet_make(by_step->outline);
}
