/* yarv-prof html */
#include "cli/base/files.h"
#include "cli/reading/gnuplot.h"
#include "output/page/page.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool no_source;

/* Returns the text of a file, or NULL, and deletes it. */
static char *
take_file(char *path)
{
    FILE *file = fopen(path, "re");
    char *text = NULL;
    size_t room = 0;

    if (file && getdelim(&text, &room, '\0', file) < 0) {
        free(text);
        text = NULL;
    }
    if (file) fclose(file);
    unlink(path);
    free(path);
    return text;
}

/* Leaves none of the graph's files. */
static void
take_picture(struct yp_page *page, const struct yp_graph *graph, const char *directory, bool drawn)
{
    char *svg = take_file(yp_graph_path(directory, graph->name, "svg"));

    if (drawn && svg)
        *YP_APPEND(page->pictures, page->picture_count) =
            (struct yp_picture){graph->description, yp_arena_sprintf(&page->arena, "%s", svg)};
    free(svg);
    free(take_file(yp_graph_path(directory, graph->table, "txt")));
}

/* The page is worth having without them, so a failure of gnuplot is only a note. */
static void
add_pictures(struct yp_page *page, const struct yp_graph_data *data)
{
    const char *temporary = getenv("TMPDIR");
    char *directory =
        yp_sprintf("%s/yarv-prof.XXXXXX", temporary && *temporary ? temporary : "/tmp");
    char *scripts = yp_data_path("gnuplot");
    struct yp_graph_order *orders = NULL;
    size_t count = 0;
    struct yp_error error;

    if (!mkdtemp(directory)) yp_fail("cannot make %s: %s; set TMPDIR", directory, strerror(errno));
    for (const struct yp_graph *graph = yp_graphs; graph->name; graph++) {
        /* The page draws a flame graph of its own. */
        if (!graph->available(data) || strcmp(graph->name, "flame") == 0) continue;
        yp_graph_write_table(graph, data, directory);
        *YP_APPEND(orders, count) = (struct yp_graph_order){graph, "svg"};
    }

    size_t drawn = yp_graphs_draw(orders, count, scripts, directory, &error);
    for (size_t i = 0; i < count; i++) take_picture(page, orders[i].graph, directory, i < drawn);
    if (drawn < count) {
        yp_warn("the page lacks graphs: %s", error.message);
        YP_PAGE_NOTE(page, "Graphs are missing: %s.", error.message);
    }
    rmdir(directory);
    free(orders);
    free(scripts);
    free(directory);
}

static int
run_html(struct yp_request *request, int count, char **operands)
{
    struct yp_run *run = yp_open_run(request, count, operands);
    struct yp_drawing drawing;

    request->query.positions = request->query.extras = true;
    request->query.triggers = yp_triggers_begin(yp_run_info(run), &request->query.filter);
    yp_drawing_read(request, &drawing, run, NULL);

    struct yp_triggers triggers =
        yp_triggers_end(request->query.triggers, yp_run_info(run), &request->query.selection,
                        (double)drawing.profile->root->total.running_ns);
    struct yp_page page = {
        .input = {NULL, &request->error, run, &request->query, request->min_percent,
                  drawing.profile,
                  drawing.data.instructions.rows ? &drawing.data.instructions : NULL},
        .log = &drawing.log,
        .triggers = &triggers,
        .heap = drawing.data.heap.count && yp_selects_a_whole_heap(&request->query.selection)
                    ? &drawing.data.heap
                    : NULL,
        .source = !no_source,
    };

    request->query.triggers = NULL; /* a view may read the run again */
    if (drawing.note) YP_PAGE_NOTE(&page, "%s.", drawing.note);
    add_pictures(&page, &drawing.data);
    if (!request->output) request->output = "yarv-prof.html";
    yp_page_write(yp_results(request), &page);
    yp_note_written(request);
    yp_page_free(&page);
    yp_triggers_free(&triggers);
    yp_drawing_free(&drawing);
    return yp_close_run(run);
}

const struct yp_command yp_html_command = {
    .name = "html",
    .summary = "write one page with a timeline, a flame graph, tables and source",
    .description =
        "Writes yarv-prof.html, which works offline. It holds the source of the heaviest\n"
        "methods: use --no-source for a page that others will see.\n",
    .examples = "yarv-prof html\n"
                "yarv-prof html --no-source --exclude gems -o request.html\n",
    .options =
        (const struct yp_option[]){
            {"no-source", 0, NULL, "leave the program's source out", yp_set_flag, &no_source},
            {0},
        },
    .groups = YP_OPTIONS_CLOCK | YP_OPTIONS_FILTERS | YP_OPTIONS_SOURCE | YP_OPTIONS_OUTPUT,
    .run = run_html,
};
