#include "analysis/flat.h"

#include "analysis/rows.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void
yp_flat_prepare(struct yp_profile_query *query, enum yp_grouping by)
{
    if (by == YP_BY_LINE || by == YP_BY_ALLOC) query->positions = true;
    if (by == YP_BY_THREAD && query->split == YP_SPLIT_NONE) query->split = YP_SPLIT_THREADS;
}

struct yp_group *
yp_rows_group(struct yp_rows *rows, const char *name)
{
    struct yp_group *group;

    HASH_FIND_STR(rows->groups, name, group);
    if (group) return group;
    group = yp_arena_alloc(&rows->flat.arena, sizeof *group);
    group->row.name = yp_arena_sprintf(&rows->flat.arena, "%s", name);
    group->row.path = "";
    HASH_ADD_KEYPTR(hh, rows->groups, group->row.name, strlen(name), group);
    return group;
}

/* For rows whose names can repeat. */
static struct yp_group *
numbered_group(struct yp_rows *rows, struct yp_row row)
{
    char number[16];

    snprintf(number, sizeof number, "%u", HASH_COUNT(rows->groups));

    struct yp_group *group = yp_rows_group(rows, number);
    group->row = row;
    return group;
}

static struct yp_group *
method_group(struct yp_rows *rows, const struct yp_method *method, enum yp_grouping by)
{
    if (by == YP_BY_CLASS)
        return yp_rows_group(rows, *method->owner ? method->owner : "(no class)");
    if (by == YP_BY_METHOD)
        return numbered_group(rows, (struct yp_row){.name = method->name,
                                                    .path = method->path,
                                                    .line = method->line,
                                                    .method = method});

    struct yp_group *group = yp_rows_group(rows, method->path);
    group->row.path = method->path;
    return group;
}

/* Returns the node's group, or NULL. `groups` has those found so far, by method. */
static struct yp_group *
add_node(struct yp_rows *rows, struct yp_group **groups, enum yp_grouping by,
         const struct yp_node *node, bool counted)
{
    const struct yp_method *method = by == YP_BY_FILE ? yp_filed_under(node) : node->method;

    if (!method) return NULL;
    if (!groups[method->index]) groups[method->index] = method_group(rows, method, by);

    struct yp_group *group = groups[method->index];
    if (counted) return group;
    yp_figures_add(&group->row.self, &node->self);
    if (method == node->method) group->row.count += node->calls;
    return group;
}

static void
add_methods(struct yp_rows *rows, enum yp_grouping by)
{
    static const enum yp_standing firsts[] = {[YP_BY_METHOD] = YP_FIRST_OF_METHOD,
                                              [YP_BY_CLASS] = YP_FIRST_OF_CLASS,
                                              [YP_BY_FILE] = YP_FIRST_OF_FILE};
    const struct yp_profile *profile = rows->profile;
    struct yp_group **groups = yp_alloc(profile->info->method_count, sizeof(void *));

    for (struct yp_walk walk = {.top = profile->root}; yp_walk(&walk);) {
        struct yp_group *group = add_node(rows, groups, by, walk.node, walk.leaving);

        if (group) yp_group_visit(group, &walk);
    }
    for (const struct yp_remnant *remnant = profile->remnants; remnant; remnant = remnant->next) {
        struct yp_group *group = add_node(rows, groups, by, &remnant->node, false);

        if (group && remnant->standing & firsts[by])
            yp_figures_add(&group->row.total, &remnant->node.total);
    }
    free(groups);
}

static void
add_threads(struct yp_rows *rows)
{
    for (struct yp_node *node = rows->profile->root->child; node; node = node->sibling) {
        struct yp_row row = {.name = yp_arena_sprintf(&rows->flat.arena, "%s", node->name),
                             .path = "",
                             .thread = node->thread,
                             .self = node->total,
                             .total = node->total};

        for (struct yp_walk walk = {.top = node}; yp_walk(&walk);)
            if (!walk.leaving) row.count += walk.node->calls + walk.node->shed_calls;
        numbered_group(rows, row);
    }
}

static void
add_allocation(struct yp_rows *rows, const struct yp_allocation *allocation)
{
    const struct yp_instruction *at = allocation->instruction;
    const struct yp_class *type = allocation->type;
    char *name = at ? yp_sprintf("%s:%d %s", at->code->path, (int)at->line, type->name)
                    : yp_sprintf("%s %s", YP_OUTSIDE, type->name);
    struct yp_row *row = &yp_rows_group(rows, name)->row;
    struct yp_figures objects = {
        .allocations = allocation->count,
        .bytes = (int64_t)((uint64_t)allocation->count * type->slot_size),
    };

    free(name);
    row->path = at ? at->code->path : "";
    row->line = at ? at->line : 0;
    row->method = allocation->method;
    row->class_name = type->name;
    row->count += allocation->count;
    yp_figures_add(&row->self, &objects);
    row->total = row->self;
}

/* Hidden frames' instructions are in no line, so they alone don't make a remainder. */
static void
add_remainder(struct yp_rows *rows, enum yp_grouping by)
{
    struct yp_figures rest = rows->profile->root->total;

    for (struct yp_group *group = rows->groups; group; group = group->hh.next)
        yp_figures_subtract(&rest, &group->row.self);
    if (by == YP_BY_LINE && rows->profile->mode != YP_MODE_COUNT) rest.instructions = 0;

    struct yp_row *row = &yp_rows_group(rows, YP_OUTSIDE)->row;
    yp_figures_add(&row->self, &rest);
    yp_figures_add(&row->total, &rest);
}

static int
compare_rows(const void *left, const void *right)
{
    const struct yp_row *a = left;
    const struct yp_row *b = right;
    const int64_t ranks[][2] = {
        {a->self.running_ns, b->self.running_ns},
        {a->self.instructions, b->self.instructions},
        {a->self.gc_ns, b->self.gc_ns},
        {a->self.allocations, b->self.allocations},
        {yp_elapsed(&a->total), yp_elapsed(&b->total)},
        {a->count, b->count},
    };

    for (size_t i = 0; i < YP_LENGTH(ranks); i++)
        if (ranks[i][0] != ranks[i][1]) return ranks[i][0] > ranks[i][1] ? -1 : 1;

    int order = strcmp(a->name, b->name);
    if (!order) order = strcmp(a->path, b->path);
    return order ? order : (a->line > b->line) - (a->line < b->line);
}

static struct yp_flat
finish(struct yp_rows *rows)
{
    struct yp_flat *flat = &rows->flat;

    flat->rows = yp_alloc(HASH_COUNT(rows->groups), sizeof *flat->rows);
    for (struct yp_group *group = rows->groups; group; group = group->hh.next) {
        struct yp_row *row = &group->row;

        if (rows->profile->mode == YP_MODE_SAMPLE) row->count = row->self.samples;
        if (row->count || yp_figures_any(&row->total)) flat->rows[flat->count++] = *row;
    }
    HASH_CLEAR(hh, rows->groups);
    qsort(flat->rows, flat->count, sizeof *flat->rows, compare_rows);
    return *flat;
}

struct yp_flat
yp_flat_table(const struct yp_profile *profile, enum yp_grouping by)
{
    struct yp_rows rows = {.profile = profile};

    if (by == YP_BY_ALLOC) {
        for (size_t i = 0; i < profile->allocation_count; i++)
            add_allocation(&rows, &profile->allocations[i]);
        return finish(&rows);
    }
    if (by == YP_BY_LINE)
        yp_rows_add_lines(&rows, NULL);
    else if (by == YP_BY_THREAD)
        add_threads(&rows);
    else
        add_methods(&rows, by);
    add_remainder(&rows, by);
    return finish(&rows);
}

struct yp_flat
yp_flat_lines(const struct yp_profile *profile, const bool *chosen)
{
    struct yp_rows rows = {.profile = profile};

    yp_rows_add_lines(&rows, chosen);
    return finish(&rows);
}

void
yp_flat_free(struct yp_flat *flat)
{
    free(flat->rows);
    yp_arena_free(&flat->arena);
}
