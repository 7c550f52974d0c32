/* What people are shown in place of a method's name. */
#ifndef YP_ANALYSIS_LABEL_H
#define YP_ANALYSIS_LABEL_H

#include "analysis/memory.h"
#include "reader/yarvprof.h"

/* The name, unless that says too little or changes with each run: a file's top level gets the
 * file, and a Rails template is called by its file. */
const char *yp_label(struct yp_arena *arena, const struct yp_method *method);

#endif
