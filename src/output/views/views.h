/* A view is a table that `report --by`, `diff --by` and the page can show. To add one, define a
 * `const struct yp_view yp_NAME_view` in a file of this folder, and give it a row in views.c. */
#ifndef YP_OUTPUT_VIEWS_VIEWS_H
#define YP_OUTPUT_VIEWS_VIEWS_H

#include "analysis/instructions/instructions.h"
#include "analysis/tables/changes.h"
#include "output/tables/columns.h"

/* What a view is made from. It may replay the run, with a query or a reporter of its own. */
struct yp_view_input {
    const struct yp_view *view;
    struct yp_error *error; /* to fill in if it fails */
    struct yp_run *run;
    const struct yp_profile_query *query;
    double min_percent; /* rows under this share of the whole are left out */
    /* What the page has read already, to share among its views; otherwise NULL. */
    const struct yp_profile *profile; /* with positions */
    const struct yp_instruction_table *instructions;
};

/* A view fills in a zeroed one, which must then stay where it is. */
struct yp_view_table {
    struct yp_table table;      /* its rows are freed with it, as are the profile and the arenas */
    struct yp_figures totals;   /* for the header */
    bool no_totals;             /* its rows overlap, or are not the whole */
    const char *footnote;       /* or NULL */
    struct yp_profile *profile; /* or NULL */
    struct yp_arena arena;
    /* Only after yp_show_rows, which makes each row into an entry as it is read. */
    const struct yp_view *view;
    struct yp_entry entry;
    struct yp_arena entry_text;
};

/* Where diff wants a run's rows, and what it compares. */
struct yp_comparison {
    struct yp_changes *changes;
    enum yp_side side;
    const struct yp_measure *measure;
};

struct yp_view {
    const char *name;
    const char *page_title; /* NULL keeps it off the page */
    /* What the mode must have, and what the view is called in the error if it hasn't. */
    unsigned abilities;
    const char *subject;
    /* Likewise what the process must have been recorded with, and the whole error. */
    uint32_t flags;
    const char *without_flags;
    /* Refuses what makes no sense for it; or NULL. Only diff has a measure. */
    bool (*accepts)(const struct yp_profile_query *query, const struct yp_measure *measure,
                    struct yp_error *error);
    bool (*build)(const struct yp_view_input *input, struct yp_view_table *out);
    /* Adds one run's rows to a diff. NULL keeps it out of diff. */
    bool (*compare)(const struct yp_view_input *input, const struct yp_comparison *to);
    const char *usual_measure; /* what diff compares unless told, if not time; or NULL */

    /* For a view of tallies: their kinds, as bits, and what diff calls their sum. */
    unsigned tallies;
    const struct yp_measure *measure;

    /* The rest is only for the functions of flat.c. */
    enum yp_grouping grouping;
    const char *count_title;         /* NULL for a view without the usual figures */
    const struct yp_column *columns; /* of an entry, after its figures; ends with {0} */
    /* Completes the entry of a row; or NULL. */
    void (*describe)(struct yp_entry *entry, const struct yp_row *row, struct yp_arena *arena);
};

/* Ends in NULL. Help and the page list them in this order. */
extern const struct yp_view *const yp_views[];

/* Returns NULL if there is none. */
const struct yp_view *yp_view_named(const char *name);
void yp_view_table_free(struct yp_view_table *table);

/* `accepts` for a view whose rows are not frames. */
bool yp_accepts_no_frames(const struct yp_profile_query *query, const struct yp_measure *measure,
                          struct yp_error *error);

/* tallies.c: `accepts` and `compare` for a view of tallies. */
bool yp_accepts_tallies(const struct yp_profile_query *query, const struct yp_measure *measure,
                        struct yp_error *error);
bool yp_compare_tallies(const struct yp_view_input *input, const struct yp_comparison *to);

/* flat.c: `build` and `compare` for a view whose rows are a grouping of the call tree. */
bool yp_build_flat(const struct yp_view_input *input, struct yp_view_table *out);
/* This also serves any `build` that ends in yp_show_rows. */
bool yp_compare_flat(const struct yp_view_input *input, const struct yp_comparison *to);

/* Their steps. The first returns the input's profile or reads one for `out`, or fails with NULL.
 * The second takes the rows over, and gives them the view's columns after any that `out` has. */
const struct yp_profile *yp_view_profile(const struct yp_view_input *input,
                                         struct yp_view_table *out);
void yp_show_rows(const struct yp_view *view, const struct yp_profile *profile, struct yp_flat rows,
                  double min_percent, struct yp_view_table *out);

#endif
