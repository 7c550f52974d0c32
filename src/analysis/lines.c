/* Sums a profile by line.
 *
 * A line's total is that of its outermost calls, plus the self figures that lie under none of those
 * calls. Spots don't say which node they ran in, so each node is taken to divide its self figures
 * between lines as its method does overall. That is exact unless the method is recursive. */
#include "analysis/rows.h"

#include <stdlib.h>
#include <sys/param.h>

/* A stretch of a method's instructions on one line. */
struct stretch {
    struct yp_group *group;
    struct yp_figures self;
    double weight; /* with the C functions that it calls */
    double nested; /* the weight of the method's nodes that lie under a call from this line */
};

struct method_lines {
    struct stretch *stretches;
    size_t count;
    double weight;
};

struct lines {
    struct yp_rows *rows;
    struct method_lines *methods;
    struct yp_group **group_at; /* by instruction */
    int64_t *executions;        /* by instruction, since methods can share code */
};

static struct yp_group *
line_group(struct yp_rows *rows, const struct yp_method *method, const struct yp_code *code,
           int32_t line)
{
    char *name = yp_sprintf("%s:%d", code->path, (int)line);
    struct yp_group *group = yp_rows_group(rows, name);

    free(name);
    group->row.path = code->path;
    group->row.line = line;
    if (!group->row.method) group->row.method = method;
    return group;
}

/* Adds to the method's last stretch, if that is on the same line. */
static struct yp_group *
add_spot(struct lines *lines, const struct yp_method *method, const struct yp_code *code,
         int32_t line, const struct yp_spot *spot)
{
    struct method_lines *own = &lines->methods[method->index];
    struct stretch *stretch = own->count ? &own->stretches[own->count - 1] : NULL;

    if (!stretch || stretch->group->row.line != line || stretch->group->row.path != code->path) {
        stretch = YP_APPEND(own->stretches, own->count);
        stretch->group = line_group(lines->rows, method, code, line);
    }

    struct yp_group *group = stretch->group;
    yp_figures_add(&group->row.self, &spot->self);
    yp_figures_add(&group->row.self, &spot->native);
    yp_figures_add(&stretch->self, &spot->self);
    stretch->weight += (double)yp_weight(lines->rows->profile, &spot->self) +
                       (double)yp_weight(lines->rows->profile, &spot->native);
    if (stretch->weight > group->heaviest) {
        group->heaviest = stretch->weight;
        group->row.method = method;
    }
    return group;
}

static void
add_body(struct lines *lines, const struct yp_method *method, const struct yp_body *body)
{
    const struct yp_code *code = body->code;

    if (body->unplaced_ns)
        add_spot(lines, method, code, code->first_line,
                 &(struct yp_spot){.self.running_ns = body->unplaced_ns});
    for (size_t i = 0; i < code->instruction_count; i++) {
        const struct yp_instruction *instruction = &code->instructions[i];
        struct yp_group *group = add_spot(lines, method, code, instruction->line, &body->spots[i]);

        lines->group_at[instruction->index] = group;
        lines->executions[instruction->index] += body->spots[i].self.instructions;
        group->row.count = MAX(group->row.count, lines->executions[instruction->index]);
    }
}

/* The group of the line that called a node, or NULL. With no executions, a line counts calls. */
static struct yp_group *
add_call(struct lines *lines, const struct yp_node *node, const bool *chosen, bool counted)
{
    if (!node->site || (chosen && !chosen[node->site_method->index])) return NULL;

    struct yp_group *group = lines->group_at[node->site->index];
    if (!counted && lines->rows->profile->mode == YP_MODE_CALLS) group->row.count += node->calls;
    return group;
}

static void
add_calls(struct lines *lines, const bool *chosen)
{
    const struct yp_profile *profile = lines->rows->profile;

    for (struct yp_walk walk = {.top = profile->root}; yp_walk(&walk);) {
        const struct yp_node *node = walk.node;
        struct yp_group *caller = add_call(lines, node, chosen, walk.leaving);

        if (caller) yp_group_visit(caller, &walk);
        if (walk.leaving || !node->method) continue;

        struct method_lines *own = &lines->methods[node->method->index];
        double weight = (double)yp_weight(profile, &node->self);
        own->weight += weight;
        for (size_t i = 0; i < own->count; i++)
            if (own->stretches[i].group->open) own->stretches[i].nested += weight;
    }
}

/* Of a remnant's own lines, only the first is known to have had a call on its stack. */
static void
add_remnant(struct lines *lines, const struct yp_remnant *remnant, const bool *chosen)
{
    const struct yp_node *node = &remnant->node;
    struct method_lines *own = &lines->methods[node->method->index];
    double weight = (double)yp_weight(lines->rows->profile, &node->self);
    struct yp_group *caller = add_call(lines, node, chosen, false);

    if (caller && remnant->standing & YP_FIRST_OF_SITE)
        yp_figures_add(&caller->row.total, &node->total);
    own->weight += weight;
    for (size_t i = 0; remnant->standing & YP_UNDER_OWN_LINE && i < own->count; i++)
        if (own->stretches[i].group->row.line == node->method->line)
            own->stretches[i].nested += weight;
}

static void
add_unnested(const struct method_lines *own)
{
    for (size_t i = 0; i < own->count; i++) {
        struct stretch *stretch = &own->stretches[i];

        if (stretch->nested > 0)
            yp_figures_scale(&stretch->self, 1 - stretch->nested / own->weight);
        yp_figures_add(&stretch->group->row.total, &stretch->self);
    }
}

void
yp_rows_add_lines(struct yp_rows *rows, const bool *chosen)
{
    const struct yp_info *info = rows->profile->info;
    struct lines lines = {
        .rows = rows,
        .methods = yp_alloc(info->method_count, sizeof *lines.methods),
        .group_at = yp_alloc(info->instruction_count, sizeof(void *)),
        .executions = yp_alloc(info->instruction_count, sizeof *lines.executions),
    };

    for (size_t i = 0; i < info->method_count; i++) {
        if (chosen && !chosen[i]) continue;
        for (const struct yp_body *body = rows->profile->bodies[i]; body; body = body->next)
            add_body(&lines, info->methods[i], body);
    }
    add_calls(&lines, chosen);
    for (const struct yp_remnant *remnant = rows->profile->remnants; remnant;
         remnant = remnant->next)
        add_remnant(&lines, remnant, chosen);
    for (size_t i = 0; i < info->method_count; i++) {
        add_unnested(&lines.methods[i]);
        free(lines.methods[i].stretches);
    }
    for (struct yp_group *group = rows->groups; group; group = group->hh.next)
        if (yp_elapsed(&group->row.total) < yp_elapsed(&group->row.self))
            group->row.total = group->row.self;
    free(lines.methods);
    free(lines.group_at);
    free(lines.executions);
}
