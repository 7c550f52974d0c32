/* Call trees, changes and collections as the rows of a table. */
#ifndef YP_OUTPUT_TABLES_TABLES_H
#define YP_OUTPUT_TABLES_TABLES_H

#include "analysis/gc/heap_log.h"
#include "analysis/gc/triggers.h"
#include "analysis/instructions/instructions.h"
#include "analysis/tables/changes.h"
#include "output/tables/columns.h"

/* Gives the table a row for each node below the root, parents first; and last, one for the root's
 * self figures if it has any. Each is presented as an entry, with its depth as `number` and its
 * site as `path` and `line`. The caller frees the rows. */
void yp_tree_rows(struct yp_profile *profile, struct yp_table *table);

/* Puts each node's children in the order that their rows are now in. */
void yp_tree_reorder(struct yp_profile *profile, const struct yp_table *table);

/* Gives those rows their indented labels and their remarks, for text. */
void yp_tree_label(struct yp_table *table, const struct yp_table_style *style,
                   struct yp_arena *arena);

/* For diff. Its rows are those of the changes, which must have been matched. */
struct yp_table yp_change_table(struct yp_changes *changes, const struct yp_measure *measure);

/* For gc. The caller frees the `rows` of each. */
struct yp_table yp_collection_table(const struct yp_gc_log *log);
struct yp_table yp_pause_table(const struct yp_gc_log *log);
struct yp_table yp_pool_table(const struct yp_heap_log *log, struct yp_arena *arena);

/* Of their lines, or else their methods. Text that the rows point to is put in the arena. */
struct yp_table yp_trigger_table(const struct yp_triggers *triggers, bool lines,
                                 struct yp_arena *arena);

/* Writes the table that gnuplot reads, with the means of each `group` collections in a row. */
void yp_gc_dat_write(FILE *out, const struct yp_gc_log *log, size_t group);

/* legacy.c: the layouts of the 2016 yarv-prof gem, to the column. */

struct yp_legacy_style {
    FILE *out;
    bool csv, cpu;
};

/* CSV keeps the rows' order. Text has the longest total first. */
void yp_legacy_write_table(const struct yp_legacy_style *style,
                           const struct yp_instruction_table *table);

void yp_legacy_write_raw_header(const struct yp_legacy_style *style);
void yp_legacy_write_raw(const struct yp_legacy_style *style, const char *name, double ns);

#endif
