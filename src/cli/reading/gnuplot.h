/* Draws a run's graphs, for the plot and html commands. */
#ifndef YP_CLI_READING_GNUPLOT_H
#define YP_CLI_READING_GNUPLOT_H

#include "cli/reading/request.h"
#include "output/graphs/graphs.h"

/* Everything that graphs are made from, narrowed by the shared options. */
struct yp_drawing {
    struct yp_graph_data data;
    struct yp_profile *profile;
    struct yp_histogram *histograms;
    struct yp_gc_log log; /* of every process */
    char *note;           /* which process the GC graphs show, or NULL if there is only one */
};

/* `instruction` picks the one whose distribution is drawn; NULL is the slowest in total.
 * Exits on failure. */
void yp_drawing_read(struct yp_request *request, struct yp_drawing *drawing, struct yp_run *run,
                     const char *instruction);
void yp_drawing_free(struct yp_drawing *drawing);

/* Returns the path of a graph's file or table. The caller frees it. */
char *yp_graph_path(const char *directory, const char *name, const char *extension);

/* Writes the table that the graph's script reads. Exits on failure. */
void yp_graph_write_table(const struct yp_graph *graph, const struct yp_graph_data *data,
                          const char *directory);

struct yp_graph_order {
    const struct yp_graph *graph;
    const char *format; /* png or svg */
};

/* Runs the graphs' scripts in `directory`, one on each core at a time. `scripts` is an absolute
 * path. Returns how many came before the first that failed, which fills `error`. */
size_t yp_graphs_draw(const struct yp_graph_order *orders, size_t count, const char *scripts,
                      const char *directory, struct yp_error *error);

#endif
