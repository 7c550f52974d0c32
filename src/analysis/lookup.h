/* Finds the methods that a user means by a name. */
#ifndef YP_ANALYSIS_LOOKUP_H
#define YP_ANALYSIS_LOOKUP_H

#include "reader/yarvprof.h"

/* Returns a flag for each method's index, for the caller to free, or NULL if none matches. Whole
 * names win over their ends: bar and Foo#bar also find App::Foo#bar. Failing those, a file's name
 * finds all its methods. */
bool *yp_lookup(const struct yp_info *info, const char *name, bool with_blocks);

/* Fills `near` with the names most like this one, and returns how many. */
size_t yp_near_names(const struct yp_info *info, const char *name, const char **near, size_t room);

#endif
