/* yarv-prof plot */
#include "cli/base/files.h"
#include "cli/reading/gnuplot.h"
#include "output/text/escape.h"
#include "recorder/run/target.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const extensions[] = {"png", "svg"};

static const char *directory = "yarv-prof-plots";
static const char *own_scripts;
static const char *instruction;
static const char *format = "both";

static char *
find_scripts(void)
{
    char *path = own_scripts ? realpath(own_scripts, NULL) : yp_data_path("gnuplot");

    if (!path) yp_fail("cannot use the scripts in %s: %s", own_scripts, strerror(errno));
    return path;
}

/* A picture of an earlier run must not pass for one of this run. */
static void
warn_if_stale(const struct yp_graph *graph, const char *extension)
{
    char *path = yp_graph_path(directory, graph->name, extension);

    if (access(path, F_OK) == 0) yp_warn("%s is left from an earlier plot", path);
    free(path);
}

static void
draw(struct yp_request *request, const struct yp_graph_data *data, const char *scripts)
{
    struct yp_graph_order *orders = NULL;
    size_t count = 0;

    for (const struct yp_graph *graph = yp_graphs; graph->name; graph++) {
        for (size_t each = 0; each < YP_LENGTH(extensions); each++) {
            bool wanted = strcmp(format, "both") == 0 || strcmp(format, extensions[each]) == 0;

            if (graph->available(data) && wanted)
                *YP_APPEND(orders, count) = (struct yp_graph_order){graph, extensions[each]};
            else
                warn_if_stale(graph, extensions[each]);
        }
    }

    size_t drawn = yp_graphs_draw(orders, count, scripts, directory, &request->error);
    for (size_t i = 0; i < count && i < drawn; i++) {
        char *path = yp_graph_path(directory, orders[i].graph->name, orders[i].format);

        yp_put_printable(yp_results(request), path);
        fputc('\n', yp_results(request));
        free(path);
    }
    free(orders);
    yp_check(request, drawn == count);
}

static int
run_plot(struct yp_request *request, int count, char **operands)
{
    struct yp_run *run = yp_open_run(request, count, operands);
    char *scripts = find_scripts();
    struct yp_drawing drawing;

    request->query.no_instructions = true;
    yp_drawing_read(request, &drawing, run, instruction);
    yp_profile_prune(drawing.profile, request->min_percent, 0);
    yp_check(request, yp_make_directories(directory, &request->error));
    for (const struct yp_graph *graph = yp_graphs; graph->name; graph++) {
        if (graph->available(&drawing.data)) yp_graph_write_table(graph, &drawing.data, directory);
    }
    draw(request, &drawing.data, scripts);
    if (drawing.note) yp_note("%s", drawing.note);
    if (drawing.log.span_ns > 0 && drawing.log.collection_count == 0)
        yp_note("no collection ran, so there are no GC graphs");
    yp_drawing_free(&drawing);
    free(scripts);
    return yp_close_run(run);
}

const struct yp_command yp_plot_command = {
    .name = "plot",
    .summary = "draw graphs with gnuplot",
    .description =
        "Draws each graph that the recording's mode allows, and leaves its table beside it.\n",
    .examples = "yarv-prof plot\n"
                "yarv-prof plot -o graphs --format svg\n"
                "yarv-prof plot --insn opt_aref\n",
    .options =
        (const struct yp_option[]){
            {"output", 'o', "DIR", "write to this directory, not yarv-prof-plots", yp_set_text,
             &directory},
            {"format", 0, "png|svg|both", "the pictures to write; both by default", yp_set_choice,
             &format},
            {"insn", 0, "NAME", "draw the distribution of this instruction's times", yp_set_text,
             &instruction},
            {"scripts", 0, "DIR", "use your copy of the gnuplot scripts", yp_set_text,
             &own_scripts},
            {0},
        },
    .groups = YP_OPTIONS_CLOCK | YP_OPTIONS_FILTERS,
    .run = run_plot,
};
