/* What the files that write a page's JSON share. script/data.js reads it.
 *
 * A function named for members of an object ends each with a comma. Long lists of numbers are
 * *packed*: a string with a comma after each number, and no digit for 0. They cost the browser
 * nothing until a view needs them. */
#ifndef YP_OUTPUT_PAGE_WRITER_H
#define YP_OUTPUT_PAGE_WRITER_H

#include "analysis/parts/sheet.h"
#include "output/overview/overview.h"
#include "output/page/page.h"
#include "output/text/escape.h"

struct yp_page_writer {
    FILE *out;
    struct yp_page *page;
    const struct yp_profile *profile;
    /* The fields of struct yp_figures that the run has. Packed figures are a number for each. */
    const struct yp_measure *fields[YP_MAX_MEASURES];
    size_t field_count;
    /* Methods and paths are numbered as they are first mentioned. */
    const struct yp_method **methods;
    size_t method_count;
    uint32_t *method_numbers; /* by index */
    struct yp_page_path *paths;
};

/* A `count` recording has them only if it was asked to. */
static inline bool
yp_has_stacks(const struct yp_info *info)
{
    return yp_mode_has(info->overall.mode, YP_HAS_CLOCK) ||
           info->overall.flags & YP_PROCESS_NO_TICKS;
}

/* names.c */

struct yp_page_writer yp_page_writer_make(FILE *out, struct yp_page *page);
void yp_page_writer_free(struct yp_page_writer *writer);

/* These are 0 for none. */
uint32_t yp_page_method(struct yp_page_writer *writer, const struct yp_method *method);
uint32_t yp_page_path(struct yp_page_writer *writer, const char *path);
uint32_t yp_page_known_path(const struct yp_page_writer *writer, const char *path);

const char *yp_page_type(enum yp_column_type type);

void yp_pack(FILE *out, int64_t number);
void yp_pack_figures(const struct yp_page_writer *writer, const struct yp_figures *figures);
/* A count, self figures and total figures. */
void yp_pack_row(const struct yp_page_writer *writer, const struct yp_row *row);

/* "fields", "measures", "methods" and "paths". It comes after all that mentions a method or path.
 * `rows` has the methods' figures, or is NULL. */
void yp_page_write_names(struct yp_page_writer *writer, const struct yp_flat *rows);

/* page.c */

/* What comes before and after the members of the page's JSON. */
void yp_page_open(FILE *out);
void yp_page_close(FILE *out, const struct yp_page *page);
/* The last member, "notes", and the brace after it. */
void yp_page_end_object(FILE *out, const struct yp_page *page);

/* page_texts.c */

/* An array of those that are not empty. */
void yp_page_put_lines(FILE *out, const char *text);
/* "mode" and "header". It must follow the profile's replay, which finds how much was idle. */
void yp_page_write_run(struct yp_page_writer *writer);
/* "gc", "advice" and "jit" */
void yp_page_write_summaries(struct yp_page_writer *writer);
/* "breakdown" and "findings" */
void yp_page_write_overview(FILE *out, const struct yp_overview *overview);

/* page_tree.c */

/* A node, a line or -1 for YP_MERGED, calls and self figures; or nothing if those are all 0. */
void yp_pack_cell(const struct yp_page_writer *writer, size_t node, int32_t line, int64_t calls,
                  const struct yp_figures *self);
/* "tree". Returns its outline, which the caller frees. */
struct yp_outline yp_page_write_tree(struct yp_page_writer *writer);
/* "calls" */
void yp_page_write_calls(struct yp_page_writer *writer);

/* page_timeline.c and page_queries.c */

/* Its thread, step and set of marks. */
void yp_pack_part(FILE *out, const struct yp_part *part);
/* "timeline" */
void yp_page_write_timeline(struct yp_page_writer *writer, const struct yp_outline *outline);
/* "queries" and "statements", inside that. It can add sets of marks. */
void yp_page_write_queries(struct yp_page_writer *writer, struct yp_partition *partition);

/* page_source.c */

/* The lines of source that the page is to have. All zeros is none. */
struct yp_page_source {
    struct yp_page_file *files; /* by the number of their path */
    size_t count;
};

void yp_page_want_line(struct yp_page_writer *writer, struct yp_page_source *source,
                       const char *path, int64_t line);
/* "opcodes" and "files". It adds the heaviest of the methods, and frees `source`. */
void yp_page_write_source(struct yp_page_writer *writer, struct yp_page_source *source);

/* page_tables.c */

/* "tables", and the overview that draws on them. The first rows of each add their lines to
 * `source`. */
void yp_page_write_tables(struct yp_page_writer *writer, struct yp_page_source *source);

/* grid.c: a table as an object. */

struct yp_grid {
    const char *key, *title;
    const char *command; /* the one that prints it */
    const char *note;    /* or NULL */
    struct yp_table table;
    bool of_rows; /* its rows are struct yp_row, and its columns those of struct yp_entry */
};

/* `source` can be NULL. */
void yp_page_write_grid(struct yp_page_writer *writer, const struct yp_grid *grid,
                        struct yp_page_source *source);

#endif
