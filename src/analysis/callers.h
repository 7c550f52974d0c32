/* Back traces: a call tree turned upside down. */
#ifndef YP_ANALYSIS_CALLERS_H
#define YP_ANALYSIS_CALLERS_H

#include "analysis/profile.h"

/* Returns a profile whose top level is the chosen methods, and in which a node's children are its
 * callers, up to `levels` of them (0 for all). A node has the calls and figures of the chosen
 * method along that path, and its `site` is where it makes the next call. A path goes round a
 * recursion once. The root has the whole run's total. */
struct yp_profile *yp_callers(const struct yp_profile *profile, const bool *chosen,
                              uint64_t levels);

#endif
