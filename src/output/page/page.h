/* One self-contained page: the files in page/, and the profile as JSON for their scripts. */
#ifndef YP_OUTPUT_PAGE_PAGE_H
#define YP_OUTPUT_PAGE_PAGE_H

#include "analysis/gc/heap_log.h"
#include "analysis/gc/triggers.h"
#include "output/views/views.h"

struct yp_picture {
    const char *description, *svg;
};

/* Zero the rest. */
struct yp_page {
    struct yp_view_input input; /* with a profile and instructions, for each view in turn */
    const struct yp_gc_log *log;
    const struct yp_triggers *triggers;
    const struct yp_heap_log *heap; /* NULL unless the selection has a whole heap, with points */
    bool source;
    struct yp_picture *pictures;
    size_t picture_count;
    char **notes; /* from YP_PAGE_NOTE; writing the page adds what it left out */
    size_t note_count;
    struct yp_arena arena;
};

#define YP_PAGE_NOTE(page, ...)                                                                    \
    (*YP_APPEND((page)->notes, (page)->note_count) = yp_arena_sprintf(&(page)->arena, __VA_ARGS__))

void yp_page_write(FILE *out, struct yp_page *page);
void yp_page_free(struct yp_page *page);

/* page_diff.c: a page that compares two runs. */

/* What the page needs of one run, which can then be closed. Returns NULL and fills the input's
 * error on failure. The caller frees it. */
char *yp_page_side(const struct yp_view_input *input, const struct yp_measure *measure);

void yp_page_write_diff(FILE *out, char *const sides[YP_SIDES], const struct yp_measure *measure,
                        const struct yp_change *total, struct yp_table changes);

#endif
