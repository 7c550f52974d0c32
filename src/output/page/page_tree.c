/* The page's call tree, and the sums of calls from which it lists callers and callees. */
#include "output/page/writer.h"

#include "analysis/tree/dropped.h"
#include "output/text/units.h"

#include <sys/param.h>

/* Few enough for a browser to answer at once. */
enum { MOST_NODES = 50000, MOST_CALLS = 60000 };

void
yp_pack_cell(const struct yp_page_writer *writer, size_t node, int32_t line, int64_t calls,
             const struct yp_figures *self)
{
    if (!calls && !yp_figures_any(self)) return;
    yp_pack(writer->out, (int64_t)node);
    yp_pack(writer->out, line == YP_MERGED ? -1 : MAX(line, 0));
    yp_pack(writer->out, calls);
    yp_pack_figures(writer, self);
}

struct yp_outline
yp_page_write_tree(struct yp_page_writer *writer)
{
    const struct yp_profile *profile = writer->profile;
    struct yp_outline outline =
        yp_outline_make(profile, writer->page->input.min_percent, MOST_NODES);
    size_t merged = profile->node_count - outline.count + profile->dropped_count;
    FILE *out = writer->out;

    fputs("\"tree\":{\"nodes\":\"", out);
    for (size_t i = 0; i < outline.count; i++) {
        yp_pack(out, outline.nodes[i].parent);
        yp_pack(out, yp_page_method(writer, outline.nodes[i].node->method));
        yp_pack(out, yp_line_of(outline.nodes[i].node->site));
    }
    fputs("\",\n\"cells\":\"", out);
    for (size_t i = 0; i < outline.count; i++) {
        const struct yp_node *node = outline.nodes[i].node;

        yp_pack_cell(writer, i, 0, node->calls, &node->self);
        yp_pack_cell(writer, i, YP_MERGED, 0, &outline.nodes[i].merged);
    }
    fputs("\"},\n", out);
    if (merged && yp_has_stacks(profile->info))
        YP_PAGE_NOTE(writer->page, "The %s lightest nodes of the call tree are shown as (merged).",
                     yp_human_count((int64_t)merged).text);
    return outline;
}

/* The calls from one line of one method to another, as the second level of `callers` has them. */
struct call_sum {
    struct yp_key key; /* the caller, the callee and the line */
    int64_t count;
    struct yp_cost cost; /* only its total */
    double share;
    size_t order;
    uint32_t open; /* how many are on the walk's stack, since recursion counts once */
};

struct call_sums {
    struct call_sum **sums;
    size_t count;
    struct yp_index index;
    struct yp_arena arena;
};

static struct call_sum *
sum_of(struct call_sums *calls, const struct yp_method *caller, const struct yp_node *node)
{
    struct yp_key key = {caller, node->method, (uint32_t)yp_line_of(node->site)};
    struct call_sum *sum = yp_index_get(&calls->index, key, &calls->arena, sizeof *sum);

    if (calls->index.count > calls->count) {
        sum->order = calls->count;
        *YP_APPEND(calls->sums, calls->count) = sum;
    }
    return sum;
}

static void
add_call(struct call_sums *calls, struct call_sum *sum, const struct yp_node *node, bool outermost)
{
    sum->count += node->calls;
    if (outermost) yp_cost_add(&sum->cost, YP_TOTAL, node->total, &calls->arena);
}

static void
add_calls(struct call_sums *calls, const struct yp_profile *profile)
{
    for (struct yp_walk walk = {.top = profile->root}; yp_walk(&walk);) {
        if (!walk.node->parent) continue;

        struct call_sum *sum = sum_of(calls, walk.node->parent->method, walk.node);
        if (walk.leaving)
            sum->open--;
        else
            add_call(calls, sum, walk.node, sum->open++ == 0);
    }
    for (struct yp_dropped one = {.next = profile->dropped}; yp_next_dropped(profile, &one);)
        add_call(calls, sum_of(calls, one.caller, &one.node), &one.node,
                 one.nesting & (YP_FIRST_OF_METHOD | YP_FIRST_OF_SITE));
}

static int
heaviest_first(const void *left, const void *right)
{
    const struct call_sum *a = *(struct call_sum *const *)left;
    const struct call_sum *b = *(struct call_sum *const *)right;

    return a->share != b->share ? YP_COMPARE(b->share, a->share) : YP_COMPARE(a->order, b->order);
}

void
yp_page_write_calls(struct yp_page_writer *writer)
{
    struct call_sums calls = {.index = yp_index_make(8)};
    FILE *out = writer->out;

    add_calls(&calls, writer->profile);
    for (size_t i = 0; i < calls.count; i++) {
        struct yp_figures total = yp_cost_get(&calls.sums[i]->cost, YP_TOTAL);

        calls.sums[i]->share = yp_greatest_share(writer->profile, &total);
    }
    if (calls.count > MOST_CALLS) {
        qsort(calls.sums, calls.count, sizeof(void *), heaviest_first);
        YP_PAGE_NOTE(writer->page, "Lists of callers and callees leave out the %s lightest lines.",
                     yp_human_count((int64_t)(calls.count - MOST_CALLS)).text);
    }
    fprintf(out, "\"lacksCalls\":%d,\"calls\":\"", calls.count > MOST_CALLS);
    for (size_t i = 0; i < MIN(calls.count, MOST_CALLS); i++) {
        const struct call_sum *sum = calls.sums[i];
        struct yp_figures total = yp_cost_get(&sum->cost, YP_TOTAL);

        yp_pack(out, yp_page_method(writer, sum->key.first));
        yp_pack(out, yp_page_method(writer, sum->key.second));
        yp_pack(out, (int32_t)sum->key.third);
        yp_pack(out, sum->count);
        yp_pack_figures(writer, &total);
    }
    fputs("\",\n", out);
    free(calls.sums);
    free(calls.index.slots);
    yp_arena_free(&calls.arena);
}
