#ifndef YP_OUTPUT_GC_SUMMARY_H
#define YP_OUTPUT_GC_SUMMARY_H

#include "analysis/collections.h"

#include <stdio.h>

/* Writes what the collections come to, a labelled line for each topic. `running_ns` is the
 * program's running time without the probes' cost, or 0 if the mode has no such cost. */
void yp_gc_summary_write(FILE *out, const struct yp_gc_log *log, double running_ns);

#endif
