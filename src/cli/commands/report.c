/* yarv-prof report */
#include "cli/reading/request.h"

static const char *by, *service;

static const struct yp_option *
make_options(void)
{
    static struct yp_choices views;
    static const struct yp_option options[] = {
        {"by", 0, views.text, "default: insn in trace and count modes, else method", yp_set_choice,
         &by},
        {"service", 0, "FILE.so", "run a custom reporter instead", yp_set_text, &service},
        {0},
    };

    for (size_t i = 0; yp_views[i]; i++) yp_add_choice(&views, yp_views[i]->name);
    return options;
}

static void
write_view(struct yp_request *request, struct yp_run *run, const struct yp_view *view)
{
    struct yp_view_table result = {0};

    request->query.no_instructions = !yp_shows_instructions(request);

    struct yp_view_input input = yp_prepare_view(request, run, view, NULL);
    input.min_percent = request->min_percent;
    yp_check(request, view->build(&input, &result));
    yp_sort_table(request, &result.table);
    yp_write_header(request, yp_run_info(run), result.no_totals ? NULL : &result.totals);
    yp_write_table(request, &result.table);
    if (result.footnote && request->format == YP_TABLE_TEXT)
        fputs(result.footnote, yp_results(request));
    if (result.view) yp_suggest_filters(request, &result.table);
    yp_view_table_free(&result);
}

static void
check_service_options(struct yp_request *request)
{
    const struct yp_filter *filter = &request->query.filter;

    if (by) yp_fail_usage("choose one of --by and --service");
    if (request->output || request->format != YP_TABLE_TEXT || request->sort ||
        request->limit_given || yp_filter_has_patterns(filter) || filter->depth ||
        request->min_percent > 0 || request->max_paths_given)
        yp_fail_usage("a reporter writes its own output, so --service takes only --pid, --thread, "
                      "--from, --to, --mark, --during, --clock and --uncorrected");
}

static int
report(struct yp_request *request, int count, char **paths)
{
    if (service) check_service_options(request);
    request->lists_gc = service != NULL;

    struct yp_run *run = yp_open_run(request, count, paths);
    enum yp_mode mode = yp_run_info(run)->overall.mode;

    if (service) {
        request->query.selection.without_idle = false;
        yp_check(request, yp_service_run(service, run, &request->query.selection, &request->error));
    } else if (by || !yp_mode_has(mode, YP_SEES_INSTRUCTIONS)) {
        write_view(request, run, yp_view_named(by ? by : "method"));
    } else {
        write_view(request, run, yp_view_named("insn"));
        if (request->format == YP_TABLE_TEXT)
            fputs("\n# For the program's own code, try --by method or --by line\n",
                  yp_results(request));
    }
    return yp_close_run(run);
}

const struct yp_command yp_report_command = {
    .name = "report",
    .summary = "show where the time went, as a sorted table",
    .description =
        "Self time is running time in the row's own code. Total time adds its callees and its\n"
        "waiting. GC time is in neither.\n",
    .examples = "yarv-prof report\n"
                "yarv-prof report --by method --include 'MyApp::*' --sort total\n"
                "yarv-prof report --by line --exclude gems --clock cpu\n"
                "yarv-prof report --by query --mark 'GET /orders'\n"
                "yarv-prof report --by alloc --csv -o objects.csv\n",
    .make_options = make_options,
    .groups = YP_OPTIONS_TABLE | YP_OPTIONS_FILTERS | YP_OPTIONS_OUTPUT,
    .run = report,
};
