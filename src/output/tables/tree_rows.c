#include "output/tables/tables.h"

#include "analysis/label.h"
#include "output/text/cell.h"

#include <string.h>
#include <sys/param.h>

/* Indentation starts again after this many levels, so that a deep stack keeps its names in view. */
enum { FEWEST_LEVELS = 5, MOST_LEVELS = 50, COLUMNS_PER_LEVEL = 12 };

/* An entry is as large as its node, so each is made only as it is read. */
struct tree_row {
    struct yp_node *node; /* with no parent, it stands for the root's self figures */
    const char *label, *remark;
};

struct tree_presenter {
    bool sampled;
    struct yp_entry entry;
};

static const void *
present(void *state, const void *shown)
{
    struct tree_presenter *presenter = state;
    const struct tree_row *row = shown;
    const struct yp_node *node = row->node;

    presenter->entry = (struct yp_entry){
        .name = node->name,
        .path = node->site ? node->site->code->path : "",
        .label = row->label,
        .remark = row->remark,
        .line = node->site ? node->site->line : YP_BLANK,
        .count = presenter->sampled ? node->total.samples : node->calls,
        .number = node->depth,
        .total_ns = yp_elapsed(&node->total),
        .self = node->self,
        .total = node->total,
    };
    return &presenter->entry;
}

void
yp_tree_rows(struct yp_profile *profile, struct yp_table *table)
{
    struct tree_row *rows = yp_alloc(profile->node_count, sizeof *rows);
    struct tree_presenter *presenter = yp_arena_alloc(&profile->arena, sizeof *presenter);
    struct yp_figures rest = profile->root->self;
    size_t count = 0;

    for (struct yp_walk walk = {.top = profile->root}; yp_walk(&walk);)
        if (!walk.leaving && walk.node->parent) rows[count++].node = walk.node;
    if (yp_figures_any(&rest)) {
        struct yp_node *outside = yp_arena_alloc(&profile->arena, sizeof *outside);

        *outside = (struct yp_node){.name = YP_OUTSIDE, .depth = 1, .self = rest, .total = rest};
        rows[count++].node = outside;
    }
    presenter->sampled = yp_mode_has(profile->mode, YP_TAKES_SAMPLES);
    table->rows = rows;
    table->row_size = sizeof *rows;
    table->row_count = count;
    table->present = present;
    table->presenter = presenter;
}

void
yp_tree_reorder(struct yp_profile *profile, const struct yp_table *table)
{
    const struct tree_row *rows = table->rows;

    profile->root->child = NULL;
    for (size_t i = 0; i < table->row_count; i++) rows[i].node->child = NULL;
    for (size_t i = table->row_count; i-- > 0;) {
        struct yp_node *node = rows[i].node;

        if (!node->parent) continue;
        node->sibling = node->parent->child;
        node->parent->child = node;
    }
}

/* `continues` says, for each level, whether its last node has a sibling still to come. */
static void
draw_guides(char *out, const bool *continues, size_t level, bool lines)
{
    *out = '\0';
    for (size_t i = 1; i <= level; i++) {
        const char *guide = continues[i] ? "│ " : "  ";

        if (i == level) guide = continues[i] ? "├ " : "└ ";
        out = stpcpy(out, lines ? guide : "  ");
    }
}

void
yp_tree_label(struct yp_table *table, const struct yp_table_style *style, struct yp_arena *arena)
{
    size_t levels = style->width ? style->width / COLUMNS_PER_LEVEL : MOST_LEVELS;
    bool continues[MOST_LEVELS] = {false};
    char guides[MOST_LEVELS * sizeof "│ "];

    levels = MIN(MAX(levels, FEWEST_LEVELS), MOST_LEVELS);
    for (size_t i = 0; i < table->row_count; i++) {
        struct tree_row *row = (struct tree_row *)table->rows + i;
        const struct yp_entry *entry = yp_table_row(table, i);
        const struct yp_method *method = row->node->method;
        size_t above = (size_t)entry->number - 1;
        size_t level = above % levels;
        char skipped[32] = "";

        continues[level] = row->node->sibling;
        draw_guides(guides, continues, level, style->unicode);
        if (above >= levels) snprintf(skipped, sizeof skipped, "[+%zu] ", above - level);
        row->label = yp_arena_sprintf(arena, "%s%s%s", skipped, guides,
                                      method ? yp_label(arena, method) : entry->name);
        row->remark = yp_location(arena, entry->path, entry->line);
    }
}
