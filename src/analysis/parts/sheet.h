/* What each line of each node of an outline cost, in each part of a run. */
#ifndef YP_ANALYSIS_PARTS_SHEET_H
#define YP_ANALYSIS_PARTS_SHEET_H

#include "analysis/parts/outline.h"
#include "analysis/parts/part.h"

#include <pthread.h>

/* In place of a line: what the node and its callees spent that was too light to keep apart. */
enum { YP_MERGED = INT32_MIN };

struct yp_sheet_cell {
    struct yp_key key;
    const struct yp_part *part;
    uint32_t node;
    int32_t line; /* 0 in a C function */
    int64_t calls;
    double running_ns;      /* corrected, so it can be negative; it is not yet in `self` */
    struct yp_figures self; /* likewise */
};

/* A part's sum is always whole, however much of it is merged. */
struct yp_sheet {
    const struct yp_outline *outline;
    struct yp_index index;
    struct yp_sheet_cell **cells; /* index.count of them, as they lie in memory */
    struct yp_arena arena;
    double least_share;      /* of the run, for a cell to stay apart */
    struct yp_figures least; /* that share of each figure */
    size_t next_fit;         /* the number of cells at which it is worth merging again */
};

struct yp_sheet yp_sheet_make(const struct yp_outline *outline);
void yp_sheet_free(struct yp_sheet *sheet);

/* Adds the cell if it is new. It stays where it is until the sheet is merged. */
struct yp_sheet_cell *yp_sheet_at(struct yp_sheet *sheet, const struct yp_part *part, uint32_t node,
                                  int32_t line);

/* Returns all index.count cells, by part and then with the last node first. free() the array. */
struct yp_sheet_cell **yp_sheet_cells(const struct yp_sheet *sheet);

/* Merges light cells until `most` are left, or one for each part. */
void yp_sheet_fit(struct yp_sheet *sheet, size_t most);

/* Adds `fresh` to the sheets of single steps and of all steps, which `lock` guards, and empties it.
 * Neither grows past a few times `most` cells. */
void yp_sheet_drain(struct yp_sheet *fresh, struct yp_sheet *by_step, struct yp_sheet *overall,
                    pthread_mutex_t *lock, size_t most);

/* sheet_events.c */

struct yp_parts {
    struct yp_partition partition;
    struct yp_sheet by_step;
    struct yp_sheet overall; /* it has fewer parts, and so merges less */
};

/* Replays the run with the query that made the outline. Free the parts even if this fails. */
bool yp_parts_read(struct yp_parts *parts, struct yp_run *run, const struct yp_profile_query *query,
                   const struct yp_outline *outline, struct yp_error *error);
void yp_parts_free(struct yp_parts *parts);

#endif
