#include "analysis/tables/flat.h"

#include "analysis/tables/rows.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

void
yp_flat_prepare(struct yp_profile_query *query, enum yp_grouping by)
{
    if (by == YP_BY_LINE || by == YP_BY_ALLOC) query->positions = true;
    if (by == YP_BY_THREAD) query->selection.without_idle = false;
    if (by == YP_BY_THREAD && query->split == YP_SPLIT_NONE) query->split = YP_SPLIT_THREADS;
}

struct group {
    struct yp_key key;
    uint32_t row;
    uint32_t open; /* for yp_flat_visit */
};

/* Rows, as they are found by their keys. The reader's strings are interned, so they can be keys. */
struct rows {
    struct yp_flat flat;
    struct yp_index index;
    struct yp_arena groups;
};

/* Adds `row` if the key is new. */
static struct group *
find_group(struct rows *rows, struct yp_key key, const struct yp_row *row)
{
    struct group *group = yp_index_get(&rows->index, key, &rows->groups, sizeof *group);

    if (rows->index.count == rows->flat.count) return group;
    group->row = (uint32_t)rows->flat.count;
    *YP_APPEND(rows->flat.rows, rows->flat.count) = *row;
    return group;
}

static struct group *
method_group(struct rows *rows, const struct yp_method *method, enum yp_grouping by)
{
    struct yp_row row = {.name = method->path, .path = method->path};

    if (by == YP_BY_FILE) return find_group(rows, (struct yp_key){.first = row.name}, &row);
    if (by == YP_BY_CLASS) {
        row = (struct yp_row){.name = *method->owner ? method->owner : "(no class)", .path = ""};
        return find_group(rows, (struct yp_key){.first = row.name}, &row);
    }
    row.name = method->name;
    row.line = method->line;
    row.method = method;
    return find_group(rows, (struct yp_key){.first = method}, &row);
}

/* Returns the node's group, or NULL. `groups` has those found so far, by method. */
static struct group *
add_node(struct rows *rows, struct group **groups, enum yp_grouping by, const struct yp_node *node,
         bool counted)
{
    const struct yp_method *method = by == YP_BY_FILE ? yp_filed_under(node) : node->method;

    if (!method) return NULL;
    if (!groups[method->index]) groups[method->index] = method_group(rows, method, by);

    struct group *group = groups[method->index];
    if (counted) return group;
    yp_flat_add(&rows->flat, group->row, YP_SELF, node->self);
    if (method == node->method) rows->flat.rows[group->row].count += node->calls;
    return group;
}

static void
add_methods(struct rows *rows, const struct yp_profile *profile, enum yp_grouping by)
{
    static const enum yp_nesting firsts[] = {[YP_BY_METHOD] = YP_FIRST_OF_METHOD,
                                             [YP_BY_CLASS] = YP_FIRST_OF_CLASS,
                                             [YP_BY_FILE] = YP_FIRST_OF_FILE};
    struct group **groups = yp_alloc(profile->info->method_count, sizeof(void *));

    for (struct yp_walk walk = {.top = profile->root}; yp_walk(&walk);) {
        struct group *group = add_node(rows, groups, by, walk.node, walk.leaving);

        if (group) yp_flat_visit(&rows->flat, group->row, &group->open, &walk);
    }
    for (struct yp_dropped dropped = {.next = profile->dropped};
         yp_next_dropped(profile, &dropped);) {
        const struct group *group = add_node(rows, groups, by, &dropped.node, false);

        if (group && dropped.nesting & firsts[by])
            yp_flat_add(&rows->flat, group->row, YP_TOTAL, dropped.node.total);
    }
    free(groups);
}

/* For a row that has no callees. */
static void
add_to_both(struct yp_flat *flat, size_t row, struct yp_figures more)
{
    yp_flat_add(flat, row, YP_SELF, more);
    yp_flat_add(flat, row, YP_TOTAL, more);
}

static void
add_threads(struct yp_flat *flat, const struct yp_profile *profile)
{
    for (struct yp_node *node = profile->root->child; node; node = node->sibling) {
        struct yp_row row = {.name = node->name, .path = "", .thread = node->thread};

        for (struct yp_walk walk = {.top = node}; yp_walk(&walk);)
            if (!walk.leaving) row.count += walk.node->calls + walk.node->dropped_calls;
        *YP_APPEND(flat->rows, flat->count) = row;
        add_to_both(flat, flat->count - 1, node->total);
    }
}

static void
add_allocation(struct rows *rows, const struct yp_allocation *allocation)
{
    const struct yp_instruction *at = allocation->instruction;
    const struct yp_class *type = allocation->type;
    struct yp_row like = {
        .path = at ? at->code->path : "",
        .line = at ? at->line : 0,
        .class_name = type->name,
    };
    struct yp_key key = {like.path, like.class_name, (uint64_t)like.line};
    size_t index = find_group(rows, key, &like)->row;

    assert(rows->flat.rows);
    rows->flat.rows[index].method = allocation->method;
    rows->flat.rows[index].count += allocation->count;
    add_to_both(&rows->flat, index, yp_allocation_figures(allocation));
}

/* Hidden frames' instructions are in no line, so they alone don't make a remainder. */
static void
add_remainder(struct yp_flat *flat, const struct yp_profile *profile, enum yp_grouping by)
{
    struct yp_figures rest = profile->root->total;

    for (size_t i = 0; i < flat->count; i++) {
        struct yp_figures self = yp_cost_get(&flat->rows[i].cost, YP_SELF);

        yp_figures_subtract(&rest, &self);
    }
    if (by == YP_BY_LINE && yp_mode_has(profile->mode, YP_HAS_CLOCK)) rest.instructions = 0;
    *YP_APPEND(flat->rows, flat->count) = (struct yp_row){.name = YP_OUTSIDE, .path = ""};
    add_to_both(flat, flat->count - 1, rest);
}

static int
compare_texts(const char *a, const char *b)
{
    return a == b ? 0 : strcmp(a ? a : "", b ? b : "");
}

static int
compare_costs(const struct yp_cost *a, const struct yp_cost *b)
{
    const struct yp_figures self[] = {yp_cost_get(a, YP_SELF), yp_cost_get(b, YP_SELF)};
    const struct yp_figures total[] = {yp_cost_get(a, YP_TOTAL), yp_cost_get(b, YP_TOTAL)};
    const int64_t ranks[][2] = {
        {self[0].running_ns, self[1].running_ns},
        {self[0].instructions, self[1].instructions},
        {self[0].gc_ns, self[1].gc_ns},
        {self[0].allocations, self[1].allocations},
        {self[0].malloc_bytes, self[1].malloc_bytes},
        {yp_elapsed(&total[0]), yp_elapsed(&total[1])},
    };

    for (size_t i = 0; i < YP_LENGTH(ranks); i++)
        if (ranks[i][0] != ranks[i][1]) return ranks[i][0] > ranks[i][1] ? -1 : 1;
    return 0;
}

static int
compare_rows(const void *left, const void *right)
{
    const struct yp_row *a = left;
    const struct yp_row *b = right;
    int order = compare_costs(&a->cost, &b->cost);

    if (!order) order = YP_COMPARE(b->count, a->count);
    if (!order) order = compare_texts(a->name, b->name);
    if (!order) order = compare_texts(a->path, b->path);
    if (!order) order = YP_COMPARE(a->line, b->line);
    return order ? order : compare_texts(a->class_name, b->class_name);
}

struct yp_flat
yp_flat_finish(struct yp_flat flat, const struct yp_profile *profile)
{
    size_t kept = 0;

    for (size_t i = 0; i < flat.count; i++) {
        struct yp_row *row = &flat.rows[i];
        struct yp_figures total = yp_cost_get(&row->cost, YP_TOTAL);

        if (yp_mode_has(profile->mode, YP_TAKES_SAMPLES) && !row->class_name)
            row->count = yp_cost_get(&row->cost, YP_SELF).samples;
        if (row->count || yp_figures_any(&total)) flat.rows[kept++] = *row;
    }
    flat.count = kept;
    if (!flat.rows) flat.rows = yp_alloc(0, sizeof *flat.rows);
    qsort(flat.rows, flat.count, sizeof *flat.rows, compare_rows);
    return flat;
}

struct yp_flat
yp_flat_table(const struct yp_profile *profile, enum yp_grouping by)
{
    struct rows rows = {.index = yp_index_make(8)};

    if (by == YP_BY_ALLOC)
        for (size_t i = 0; i < profile->allocation_count; i++)
            add_allocation(&rows, &profile->allocations[i]);
    else if (by == YP_BY_LINE)
        rows.flat = yp_line_rows(profile, NULL);
    else if (by == YP_BY_THREAD)
        add_threads(&rows.flat, profile);
    else
        add_methods(&rows, profile, by);
    if (by != YP_BY_ALLOC) add_remainder(&rows.flat, profile, by);
    free(rows.index.slots);
    yp_arena_free(&rows.groups);
    return yp_flat_finish(rows.flat, profile);
}

const char *
yp_row_name(struct yp_arena *arena, const struct yp_row *row)
{
    if (row->name) return row->name;
    if (!row->class_name) return yp_arena_sprintf(arena, "%s:%d", row->path, (int)row->line);
    if (!row->method) return yp_arena_sprintf(arena, "%s %s", YP_OUTSIDE, row->class_name);
    return yp_arena_sprintf(arena, "%s:%d %s", row->path, (int)row->line, row->class_name);
}

void
yp_flat_free(struct yp_flat *flat)
{
    free(flat->rows);
    yp_arena_free(&flat->arena);
}
