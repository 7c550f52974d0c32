/* Says in a few words what a row of tallies met. */
#ifndef YP_OUTPUT_TABLES_MISS_TEXT_H
#define YP_OUTPUT_TABLES_MISS_TEXT_H

#include "analysis/tables/tally_table.h"

/* "call", "ivar", "constant" or "dynamic", for a kind in YP_MISSES. */
const char *yp_miss_kind_name(enum yp_tally_kind kind);

/* In percent of the row's runs, or NAN if it has none. */
double yp_miss_rate(const struct yp_tally_row *row);

/* For people, such as "20 classes: Circle, Square, Star, ...". */
const char *yp_miss_summary(struct yp_arena *arena, const struct yp_tally_row *row);

/* For programs: the leading details in full, such as "Circle=500; Square=300". */
const char *yp_miss_details(struct yp_arena *arena, const struct yp_tally_row *row);

/* The length of the class's name, if the detail is of an object that is too complex; otherwise 0.
 */
size_t yp_too_complex_class(const char *detail);

#endif
