/* The source lines of some methods, each followed by its instructions. */
#ifndef YP_ANALYSIS_TABLES_ANNOTATION_H
#define YP_ANALYSIS_TABLES_ANNOTATION_H

#include "analysis/source.h"
#include "analysis/tables/flat.h"
#include "analysis/tables/tally_table.h"

/* Of an instruction, or the sums of a line's. */
struct yp_annotation_tallies {
    int64_t misses, exits, invalidations;
    const struct yp_tally_row *most_missed; /* or NULL */
};

struct yp_annotation_row {
    /* Its `method` is NULL in a line with no code. An instruction's self figures include the C
     * functions that it calls, as a line's do, and it has no total. */
    struct yp_row row;
    const struct yp_instruction *instruction; /* NULL in a line */
    const char *text;                         /* a line's source, or an instruction's operands */
    enum yp_source_state state;
    struct yp_annotation_tallies tallies;
};

struct yp_annotation {
    struct yp_annotation_row *rows; /* by path and line */
    size_t count;
    struct yp_flat lines;
    struct yp_tally_table tallies;
};

/* The profile needs its positions. `chosen` has a flag for each method's index.
 * `source_root` is as for yp_source_read. */
struct yp_annotation yp_annotate(const struct yp_profile *profile, const bool *chosen,
                                 const char *source_root, bool with_tallies);
void yp_annotation_free(struct yp_annotation *annotation);

#endif
