/* The rows of two runs, matched by name and file. They outlive the runs, so that only one of those
 * need be open at a time. */
#ifndef YP_ANALYSIS_TABLES_CHANGES_H
#define YP_ANALYSIS_TABLES_CHANGES_H

#include "analysis/measure.h"
#include "analysis/tables/file_pairs.h"
#include "analysis/tables/flat.h"
#include "analysis/tables/tally_table.h"

enum yp_side { YP_BEFORE, YP_AFTER, YP_SIDES };

struct yp_change {
    const char *name; /* a file in it has the later run's path */
    int64_t value[YP_SIDES], count[YP_SIDES];
    int64_t change;
    const char *label, *counts; /* for whoever shows the row as text */
    double percent;             /* NAN if there was nothing before */
};

/* All zeros is empty. */
struct yp_changes {
    struct yp_change *rows; /* once matched */
    size_t count;
    struct yp_change total;
    struct yp_arena arena;

    struct yp_amount *amounts; /* until then */
    struct yp_recorded_file **files;
    size_t amount_count, file_count;
};

void yp_changes_add(struct yp_changes *changes, enum yp_side side, const char *name, int64_t value,
                    int64_t count);
/* Adds the self figures of a run's rows. `by` says how those with a path are named. */
void yp_changes_add_rows(struct yp_changes *changes, enum yp_side side, const struct yp_info *info,
                         const struct yp_flat *flat, enum yp_grouping by,
                         const struct yp_measure *measure);
/* Adds a run's tallies, by line. */
void yp_changes_add_tallies(struct yp_changes *changes, enum yp_side side,
                            const struct yp_info *info, const struct yp_tally_table *table);

/* Sums the rows of each name, and puts the largest changes first. Drops those that are the same on
 * both sides, or that changed by under `min_percent` of the larger total. */
void yp_changes_match(struct yp_changes *changes, double min_percent);
void yp_changes_free(struct yp_changes *changes);

#endif
