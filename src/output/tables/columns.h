/* The rows and columns that the views of a profile have in common. */
#ifndef YP_OUTPUT_TABLES_COLUMNS_H
#define YP_OUTPUT_TABLES_COLUMNS_H

#include "analysis/tables/flat.h"
#include "format/modes.h"
#include "output/text/table.h"

struct yp_entry {
    const char *name, *path;
    const char *label, *remark; /* the last two columns of text */
    const char *method;         /* the one that a line is in */
    const char *detail;         /* one more text for CSV and JSON */
    int64_t line, count;
    int64_t number; /* one more number: a depth, a position or a pid */
    int64_t total_ns;
    struct yp_figures self, total;
};

#define YP_ENTRY_COLUMN(...) YP_COLUMN(yp_entry, __VA_ARGS__)

enum yp_column_type yp_column_type_of(const struct yp_measure *measure);

struct yp_entry yp_row_entry(const struct yp_row *row);

/* Which figures lead in text, and whether the minor ones are self figures or totals. */
enum yp_emphasis { YP_SELF_FIRST, YP_TOTAL_FIRST };

/* Adds name, count, self_ns, total_ns and whichever other figures the run has. */
void yp_add_entry_columns(struct yp_table *table, const struct yp_profile *profile,
                          enum yp_emphasis emphasis, const char *count_title);

/* What ends a text table of lines, to say what they mean in this mode. It can be empty. */
const char *yp_lines_footnote(enum yp_mode mode);

/* What follows the directory of gems, or of Ruby's library, in a path. NULL if it is not there. */
const char *yp_path_in_gem(const char *path);
const char *yp_path_in_ruby(const char *path);

/* Whether it is a file, and in neither. */
bool yp_is_own_path(const char *path);

/* The part of a path that tells it apart: less the working directory, or where Ruby or a gem is
 * installed. */
const char *yp_short_path(const char *path);

/* The same, without the bracket that shortening can leave unmatched. */
const char *yp_file_label(struct yp_arena *arena, const char *path);

/* "short/path.rb:3", or empty with no path. */
const char *yp_location(struct yp_arena *arena, const char *path, int64_t line);

#endif
