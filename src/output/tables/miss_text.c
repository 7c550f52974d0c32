#include "output/tables/miss_text.h"

#include "output/tables/columns.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { MOST_IN_SUMMARY = 3, MOST_IN_FULL = 32, MOST_WORDS_OF_SHAPE = 3, WARM_UP_PERCENT = 5 };

const char *
yp_miss_kind_name(enum yp_tally_kind kind)
{
    static const char *const names[YP_TALLY_KINDS] = {
        [YP_TALLY_CALL_MISS] = "call",
        [YP_TALLY_VARIABLE_MISS] = "ivar",
        [YP_TALLY_CONSTANT_MISS] = "constant",
        [YP_TALLY_DYNAMIC_SEND] = "dynamic",
    };

    return names[kind];
}

double
yp_miss_rate(const struct yp_tally_row *row)
{
    return row->runs ? 100 * (double)row->count / (double)row->runs : NAN;
}

size_t
yp_too_complex_class(const char *detail)
{
    size_t length = strlen(detail), ending = strlen(YP_TOO_COMPLEX);

    return length > ending && strcmp(detail + length - ending, YP_TOO_COMPLEX) == 0
               ? length - ending
               : 0;
}

static size_t
common_length(const char *a, const char *b)
{
    size_t length = 0;

    while (a[length] && a[length] == b[length]) length++;
    return length;
}

/* The name that a detail begins with, without its namespace. */
static const char *
short_class(struct yp_arena *arena, const char *detail)
{
    const char *end = detail + strcspn(detail, " "), *start = detail, *last = NULL;

    for (const char *at = detail; at < end; at++) {
        if (strncmp(at, "::", 2) == 0)
            last = ++at + 1;
        else if (!last && strchr("<:", *at))
            start = at + 1; /* within #<Class:...> */
    }
    if (!last || memchr(detail, '>', (size_t)(last - detail))) start = last = detail;
    return yp_arena_sprintf(arena, "%.*s%.*s", (int)(start - detail), detail, (int)(end - last),
                            last);
}

/* With its namespace, if another leading class would read the same without. */
static const char *
distinct_class(struct yp_arena *arena, const struct yp_tally_row *row, size_t index)
{
    const char *detail = row->details[index].text, *name = short_class(arena, detail);
    size_t length = strcspn(detail, " ");

    for (size_t i = 0; i < MIN(row->detail_count, MOST_IN_SUMMARY); i++) {
        const char *other = row->details[i].text;
        bool same_class = strcspn(other, " ") == length && common_length(detail, other) >= length;

        if (!same_class && strcmp(short_class(arena, other), name) == 0)
            return yp_arena_sprintf(arena, "%.*s", (int)length, detail);
    }
    return name;
}

/* What follows the class in a shape, cut down to what tells it from the other leading ones: nothing
 * if the class does, or else the first variables that differ, or else the size. */
static const char *
shape_difference(struct yp_arena *arena, const struct yp_tally_row *row, size_t index)
{
    const char *shape = row->details[index].text, *alike = shape;
    const char *names = shape + strcspn(shape, " "), *size = strrchr(shape, '(');

    if (!size || size <= names || yp_too_complex_class(shape)) return names;
    for (size_t i = 0; i < MIN(row->detail_count, MOST_IN_SUMMARY); i++)
        if (i != index) alike = MAX(alike, shape + common_length(shape, row->details[i].text));
    if (alike <= names) return "";
    if (alike > size) return size - 1;

    const char *from = memrchr(shape, ' ', (size_t)(alike - shape)), *to = from;
    for (int words = 0; words < MOST_WORDS_OF_SHAPE && to < size - 1; words++)
        to += 1 + strcspn(to + 1, " ");
    return yp_arena_sprintf(arena, "%s%.*s%s", from > names ? " .." : "", (int)(to - from), from,
                            to < size - 1 ? " .." : "");
}

static const char *
short_detail(struct yp_arena *arena, const struct yp_tally_row *row, size_t index)
{
    const char *text = row->details[index].text;

    if (row->kind == YP_TALLY_VARIABLE_MISS)
        return yp_arena_sprintf(arena, "%s%s", distinct_class(arena, row, index),
                                shape_difference(arena, row, index));
    if (row->kind != YP_TALLY_CONSTANT_MISS) return distinct_class(arena, row, index);
    if (strncmp(text, YP_CLEARED_BY, strlen(YP_CLEARED_BY)) != 0) return text;
    return yp_arena_sprintf(arena, YP_CLEARED_BY "%s", yp_short_path(text + strlen(YP_CLEARED_BY)));
}

const char *
yp_miss_summary(struct yp_arena *arena, const struct yp_tally_row *row)
{
    struct yp_tally_row told = *row;
    const char *text = "";
    double others = 0;

    /* Beside one that nearly always missed, the others are only how the cache warmed up. */
    for (size_t i = 1; i < row->detail_count; i++) others += (double)row->details[i].count;
    if (others > 0 && 100 * others <= WARM_UP_PERCENT * (double)row->details[0].count) {
        told.detail_count = 1;
        told.variety -= (int64_t)row->detail_count - 1;
    }

    int64_t variety = MAX(told.variety, (int64_t)told.detail_count);
    if (variety > 1 && row->kind != YP_TALLY_CONSTANT_MISS)
        text = yp_arena_sprintf(arena, "%" PRId64 " %s: ", variety,
                                row->kind == YP_TALLY_VARIABLE_MISS ? "shapes" : "classes");
    for (size_t i = 0; i < MIN(told.detail_count, MOST_IN_SUMMARY); i++)
        text =
            yp_arena_sprintf(arena, "%s%s%s", text, i ? ", " : "", short_detail(arena, &told, i));
    return told.detail_count > MOST_IN_SUMMARY ? yp_arena_sprintf(arena, "%s, ...", text) : text;
}

const char *
yp_miss_details(struct yp_arena *arena, const struct yp_tally_row *row)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = yp_allocated(open_memstream(&text, &size));

    for (size_t i = 0; i < MIN(row->detail_count, MOST_IN_FULL); i++)
        fprintf(out, "%s%s=%" PRId64, i ? "; " : "", row->details[i].text, row->details[i].count);
    if (fclose(out) != 0) yp_out_of_memory();

    const char *kept = yp_arena_sprintf(arena, "%s", text);
    free(text);
    return kept;
}
