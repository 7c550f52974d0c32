/* yarv-prof report */
#include "cli/reading/request.h"
#include "output/overview/overview.h"
#include "output/text/escape.h"

#include <inttypes.h>

static const char *by, *service;

static const struct yp_option *
make_options(void)
{
    static struct yp_choices views;
    static const struct yp_option options[] = {
        {"by", 0, views.text, "one table, in place of the overview", yp_set_choice, &by},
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

static const char *
with_option(struct yp_arena *arena, const char *text, const char *option, const char *value)
{
    return value ? yp_arena_sprintf(arena, "%s --%s %s", text, option, yp_shell_word(arena, value))
                 : text;
}

static const char *
seconds(struct yp_arena *arena, double ns)
{
    return ns > 0 ? yp_arena_sprintf(arena, "%.12gs", ns / 1e9) : NULL;
}

/* What another command must be given, to read the same part of the same run. */
static const char *
same_arguments(const struct yp_request *request, int count, char **paths, struct yp_arena *arena)
{
    const struct yp_selection *selection = &request->query.selection;
    const struct yp_filter *filter = &request->query.filter;
    const char *text = request->pid ? yp_arena_sprintf(arena, " --pid %" PRIu64, request->pid) : "";

    text = with_option(arena, text, "mark", selection->mark);
    text = with_option(arena, text, "during", selection->during);
    text = with_option(arena, text, "thread", selection->thread);
    text = with_option(arena, text, "from", seconds(arena, selection->from_ns));
    text = with_option(arena, text, "to", seconds(arena, selection->to_ns));
    text = with_option(arena, text, "clock", selection->clock == YP_CLOCK_CPU ? "cpu" : NULL);
    for (size_t i = 0; i < filter->include.count; i++)
        text = with_option(arena, text, "include", filter->include.items[i]);
    for (size_t i = 0; i < filter->exclude.count; i++)
        text = with_option(arena, text, "exclude", filter->exclude.items[i]);
    for (int i = 0; i < count; i++)
        text = yp_arena_sprintf(arena, "%s %s", text, yp_shell_word(arena, paths[i]));
    return text;
}

static void
write_overview(struct yp_request *request, struct yp_run *run, int count, char **paths)
{
    struct yp_overview overview;

    request->query.positions = request->query.extras = true;

    struct yp_profile *profile = yp_read_profile(request, run);
    struct yp_view_input input = {
        .error = &request->error, .run = run, .query = &request->query, .profile = profile};

    yp_check(request, yp_overview_make(&input, &overview));
    yp_write_header(request, yp_run_info(run), &profile->root->total);
    yp_overview_write(yp_results(request), &overview,
                      same_arguments(request, count, paths, &overview.arena));
    yp_overview_free(&overview);
    yp_profile_free(profile);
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
    } else if (by) {
        write_view(request, run, yp_view_named(by));
    } else if (request->format == YP_TABLE_TEXT && !request->sort && !request->limit_given &&
               request->min_percent == 0) {
        write_overview(request, run, count, paths);
    } else {
        write_view(request, run,
                   yp_view_named(yp_mode_has(mode, YP_SEES_INSTRUCTIONS) ? "insn" : "method"));
    }
    return yp_close_run(run);
}

const struct yp_command yp_report_command = {
    .name = "report",
    .summary = "show where the time went: an overview, or a sorted table",
    .description =
        "Without --by, the options for tables give that of insn in trace and count modes, and\n"
        "otherwise that of method.\n\n"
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
