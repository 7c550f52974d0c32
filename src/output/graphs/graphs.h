/* The tables that the scripts in gnuplot/ draw. */
#ifndef YP_OUTPUT_GRAPHS_GRAPHS_H
#define YP_OUTPUT_GRAPHS_GRAPHS_H

#include "analysis/gc/heap_log.h"
#include "analysis/instructions/instructions.h"
#include "analysis/tree/profile.h"

#include <stdio.h>

/* What a recording's mode does not have stays zero. */
struct yp_graph_data {
    struct yp_instruction_table instructions;
    const struct yp_instruction_row *timed; /* the one whose histogram is drawn, or NULL */
    const struct yp_profile *profile;
    struct yp_gc_log gc; /* of one process */
    struct yp_heap_log heap;
};

/* The script NAME.gp reads TABLE.txt, and writes NAME.png or NAME.svg. */
struct yp_graph {
    const char *name;
    const char *table;
    const char *description;
    bool (*available)(const struct yp_graph_data *data);
    void (*write)(FILE *out, const struct yp_graph_data *data);
};

/* Ends with one that has no name. */
extern const struct yp_graph yp_graphs[];

#endif
