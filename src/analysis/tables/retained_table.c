#include "analysis/tables/retained_table.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum election { PLACE, CLASS, HOLDER, ELECTIONS };

struct retained_sum {
    struct yp_key key;
    struct yp_retained_row row;
    double ages;
    int64_t most[ELECTIONS]; /* the bytes of the one that leads */
};

struct retained_candidate {
    struct yp_key key; /* a sum, a text, and the election with any line */
    int64_t bytes;
};

struct retained_sums {
    struct yp_index sums, candidates;
    struct yp_arena arena;
};

/* Adds a vote for each byte, and returns whether that puts the text ahead. */
static bool
leads(struct retained_sums *all, struct retained_sum *sum, enum election election, const char *text,
      uint32_t line, int64_t bytes)
{
    struct yp_key key = {sum, text, (uint64_t)line * ELECTIONS + election};
    struct retained_candidate *candidate =
        yp_index_get(&all->candidates, key, &all->arena, sizeof *candidate);

    candidate->bytes = yp_saturated_sum(candidate->bytes, bytes);
    if (candidate->bytes < sum->most[election]) return false;
    sum->most[election] = candidate->bytes;
    return true;
}

/* The reader's strings are interned. */
static void
add(struct retained_sums *all, const struct yp_retained *retained, enum yp_retained_by by)
{
    const struct yp_survivors *part = &retained->survivors;
    const struct yp_instruction *at = retained->instruction;
    const char *path = at ? at->code->path : "";
    int32_t line = at ? at->line : 0;
    int64_t bytes = (int64_t)part->bytes;
    bool internal = part->flags & YP_SURVIVORS_INTERNAL;
    struct yp_key key = by == YP_RETAINED_BY_LINE
                            ? (struct yp_key){path, NULL, (uint64_t)(uint32_t)line << 1 | internal}
                            : (struct yp_key){.first = part->class_name};
    struct retained_sum *sum = yp_index_get(&all->sums, key, &all->arena, sizeof *sum);
    struct yp_retained_row *row = &sum->row;

    row->internal = internal;
    row->objects = yp_saturated_sum(row->objects, (int64_t)part->objects);
    row->bytes = yp_saturated_sum(row->bytes, bytes);
    row->oldest_age = MAX(row->oldest_age, part->oldest_age);
    sum->ages += (double)part->mean_age * (double)part->objects;
    row->mean_age = llround(sum->ages / fmax((double)row->objects, 1));
    if (leads(all, sum, PLACE, path, (uint32_t)line, bytes)) {
        row->method = retained->method;
        row->path = path;
        row->line = line;
    }
    if (leads(all, sum, CLASS, part->class_name, 0, bytes)) row->class_name = part->class_name;
    if (leads(all, sum, HOLDER, part->holder, 0, *part->holder ? bytes : 0))
        row->holder = part->holder;
}

static int
largest_first(const void *left, const void *right)
{
    const struct yp_retained_row *a = left, *b = right;
    int order = YP_COMPARE(b->bytes, a->bytes);

    if (!order) order = strcmp(a->path, b->path);
    if (!order) order = YP_COMPARE(a->line, b->line);
    if (!order) order = YP_COMPARE(a->internal, b->internal);
    return order ? order : strcmp(a->class_name, b->class_name);
}

struct yp_retained_table
yp_retained_table(const struct yp_profile *profile, enum yp_retained_by by)
{
    struct retained_sums all = {yp_index_make(8), yp_index_make(8), {0}};

    for (size_t i = 0; i < profile->retained_count; i++) {
        bool earlier = profile->retained[i].survivors.flags & YP_SURVIVORS_EARLIER;

        if (earlier == (by == YP_EARLIER_BY_CLASS)) add(&all, &profile->retained[i], by);
    }

    struct yp_retained_table table = {.rows = yp_alloc(all.sums.count, sizeof *table.rows)};
    for (size_t i = 0; i < (size_t)1 << all.sums.bits; i++) {
        const struct retained_sum *sum = (const void *)all.sums.slots[i];

        if (!sum) continue;
        table.rows[table.count++] = sum->row;
        table.objects = yp_saturated_sum(table.objects, sum->row.objects);
        table.bytes = yp_saturated_sum(table.bytes, sum->row.bytes);
    }
    qsort(table.rows, table.count, sizeof *table.rows, largest_first);
    free(all.sums.slots);
    free(all.candidates.slots);
    yp_arena_free(&all.arena);
    return table;
}
