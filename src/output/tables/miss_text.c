#include "output/tables/miss_text.h"

#include "output/tables/columns.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { MOST_IN_SUMMARY = 3, MOST_IN_FULL = 32, MOST_WORDS_OF_SHAPE = 3 };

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

/* Leaves out the variables that a shape begins with as `other` does, and those past the next few.
 * The size and frozenness stay only if nothing else differs. */
static const char *
short_shape(struct yp_arena *arena, const char *shape, const char *other)
{
    const char *names = shape + strcspn(shape, " "), *size = strrchr(shape, '(');
    if (!size || size <= names || yp_too_complex_class(shape)) return shape;

    const char *from = names, *other_size = strrchr(other, '(');
    size_t alike = 0;
    for (; shape[alike] && shape[alike] == other[alike]; alike++)
        if (shape[alike] == ' ' && shape + alike < size) from = shape + alike;
    if (other == shape || shape + alike <= names) from = size - 1; /* the class tells it apart */

    const char *to = from;
    for (int words = 0; words < MOST_WORDS_OF_SHAPE && to < size - 1; words++)
        to += 1 + strcspn(to + 1, " ");
    bool same_names =
        other != shape && other_size && shape + alike >= size && other_size - other == size - shape;
    bool goes_on = from > names && shape + alike > names && other != shape;
    return yp_arena_sprintf(arena, "%.*s%s%.*s%s%s", (int)(names - shape), shape,
                            goes_on ? " .." : "", (int)(to - from), from,
                            to < size - 1 ? " .." : "", same_names ? size - 1 : "");
}

/* The other leading detail that begins most like this one; or itself, if it is alone. */
static const char *
most_alike(const struct yp_tally_row *row, size_t index)
{
    const char *own = row->details[index].text, *best = own;
    size_t longest = 0;

    for (size_t i = 0; i < MIN(row->detail_count, MOST_IN_SUMMARY); i++) {
        const char *other = row->details[i].text;
        size_t alike = 0;

        while (own[alike] && own[alike] == other[alike]) alike++;
        if (i == index || alike < longest) continue;
        longest = alike;
        best = other;
    }
    return best;
}

static const char *
short_detail(struct yp_arena *arena, const struct yp_tally_row *row, size_t index)
{
    const char *text = row->details[index].text;

    if (row->kind == YP_TALLY_VARIABLE_MISS)
        return short_shape(arena, text, most_alike(row, index));
    if (strncmp(text, YP_CLEARED_BY, strlen(YP_CLEARED_BY)) != 0) return text;
    return yp_arena_sprintf(arena, YP_CLEARED_BY "%s", yp_short_path(text + strlen(YP_CLEARED_BY)));
}

const char *
yp_miss_summary(struct yp_arena *arena, const struct yp_tally_row *row)
{
    const char *text = "";
    size_t count = row->detail_count;

    if (row->kind == YP_TALLY_CONSTANT_MISS) {
        /* Each cache was empty once, which is no news. */
        while (count > 1 && row->details[count - 1].count * 100 <= row->count) count--;
    } else if (row->variety > 1) {
        text = yp_arena_sprintf(arena, "%" PRId64 " %s: ", row->variety,
                                row->kind == YP_TALLY_VARIABLE_MISS ? "shapes" : "classes");
    }
    for (size_t i = 0; i < MIN(count, MOST_IN_SUMMARY); i++)
        text = yp_arena_sprintf(arena, "%s%s%s", text, i ? ", " : "", short_detail(arena, row, i));
    return count > MOST_IN_SUMMARY ? yp_arena_sprintf(arena, "%s, ...", text) : text;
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
