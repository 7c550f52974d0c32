#include "cli/reading/request.h"

#include "cli/base/files.h"
#include "output/summaries/summaries.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>

enum { DEFAULT_TEXT_ROWS = 40 };

static void
check_patterns(const struct yp_info *info, const struct yp_patterns *patterns, const char *option)
{
    for (size_t i = 0; i < patterns->count; i++) {
        size_t method = 0;

        while (method < info->method_count &&
               !yp_pattern_matches(patterns->items[i], info->methods[method]))
            method++;
        if (method == info->method_count)
            yp_warn("--%s '%s' matches no class, method or path", option, patterns->items[i]);
    }
}

void
yp_check(const struct yp_request *request, bool succeeded)
{
    if (!succeeded) yp_fail("%s", request->error.message);
}

struct yp_run *
yp_open_run(struct yp_request *request, int count, char **paths)
{
    struct yp_selection *selection = &request->query.selection;

    selection->without_idle = !request->idle && !selection->thread;
    if (selection->to_ns > 0 && selection->to_ns <= selection->from_ns)
        yp_fail_usage("--to must be later than --from");

    struct yp_run *run = (request->lists_gc ? yp_run_open : yp_run_open_light)(
        (const char *const *)paths, (size_t)count, (uint32_t)request->pid, &request->error);
    yp_check(request, run);
    check_patterns(yp_run_info(run), &request->query.filter.include, "include");
    check_patterns(yp_run_info(run), &request->query.filter.exclude, "exclude");
    return run;
}

void
yp_require_mode(const struct yp_run *run, unsigned abilities, const char *what)
{
    enum yp_mode mode = yp_run_info(run)->overall.mode;

    if (!yp_mode_has(mode, abilities))
        yp_fail("%s cannot be made from a recording in %s mode; record with --mode %s", what,
                yp_mode_name(mode), yp_modes_with(abilities, " or ").text);
}

void
yp_require_measure(const struct yp_run *run, const struct yp_measure *measure)
{
    const struct yp_info *info = yp_run_info(run);
    char what[64];

    snprintf(what, sizeof what, "a profile of %s", measure->title);
    if (measure->flags && !(measure->flags & ~info->overall.flags)) return;
    yp_require_mode(run, measure->abilities, what);
    if (measure->flags & YP_PROCESS_MEMORY)
        yp_fail("%s has no census of live objects; record with --memory", info->overall.file);
    if (measure->flags)
        yp_fail("%s has no %s; record with --allocations", info->overall.file,
                measure->flags & YP_PROCESS_MALLOC ? "bytes from malloc" : "allocations");
}

/* Counts are shown as instructions, so a trace that is merged with them must give its own. */
static void
keep_counts(struct yp_request *request, const struct yp_run *run)
{
    request->query.no_instructions &= yp_mode_has(yp_run_info(run)->overall.mode, YP_HAS_CLOCK);
}

struct yp_view_input
yp_prepare_view(struct yp_request *request, struct yp_run *run, const struct yp_view *view,
                const struct yp_measure *measure)
{
    yp_require_mode(run, view->abilities, view->subject);
    if (view->flags & ~yp_run_info(run)->overall.flags) yp_fail("%s", view->without_flags);
    if (view->accepts && !view->accepts(&request->query, measure, &request->error))
        yp_fail_usage("%s", request->error.message);
    keep_counts(request, run);
    return (struct yp_view_input){view, &request->error, .run = run, .query = &request->query};
}

struct yp_profile *
yp_read_profile(struct yp_request *request, struct yp_run *run)
{
    keep_counts(request, run);

    struct yp_profile *profile = yp_profile_build(run, &request->query, &request->error);

    yp_check(request, profile);
    return profile;
}

void
yp_keep_paths(struct yp_request *request, uint64_t paths)
{
    if (!request->max_paths_given) request->query.max_nodes = paths;
}

static bool
is_recording(const char *path)
{
    char magic[sizeof YP_FILE_MAGIC] = "";
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;

    if (!file) return false;
    bool found = fgets(magic, sizeof magic, file) && strcmp(magic, YP_FILE_MAGIC) == 0;
    fclose(file);
    return found;
}

FILE *
yp_results(struct yp_request *request)
{
    const char *path = request->output;

    if (request->results) return request->results;
    /* A closed pipe ends the tool quietly, even if the caller ignores the signal. */
    signal(SIGPIPE, SIG_DFL);
    if (!path || strcmp(path, "-") == 0) return request->results = stdout;
    if (is_recording(path)) yp_fail("%s is a recording; give -o another name", path);
    return request->results = yp_private_file_open(path);
}

void
yp_note_written(struct yp_request *request)
{
    if (yp_results(request) != stdout && fflush(yp_results(request)) == 0)
        yp_note("wrote %s", request->output);
}

void
yp_sort_table(struct yp_request *request, struct yp_table *table)
{
    const char *name = request->sort;
    if (!name) return;

    const struct yp_column *column =
        request->format == YP_TABLE_TEXT ? yp_table_shown_figure(table, name) : NULL;
    char keys[1024] = "";

    if (!column) column = yp_table_column(table, name);
    if (column) {
        yp_table_sort(table, column);
        request->sort = NULL;
        return;
    }
    for (size_t i = 0; i < table->column_count; i++) {
        size_t used = strlen(keys);

        if (table->columns[i].key)
            snprintf(keys + used, sizeof keys - used, "%s%s", used ? ", " : "",
                     table->columns[i].key);
    }
    yp_fail_usage("cannot sort by '%s'; the columns are %s", name, keys);
}

void
yp_write_table(struct yp_request *request, struct yp_table *table)
{
    bool text = request->format == YP_TABLE_TEXT;
    size_t limit = text && !request->limit_given ? DEFAULT_TEXT_ROWS : request->limit;
    size_t omitted = limit && table->row_count > limit ? table->row_count - limit : 0;

    yp_sort_table(request, table);

    struct yp_table_style style = yp_table_style(yp_results(request), request->format);
    table->row_count -= omitted;
    yp_table_write(yp_results(request), table, &style);
    table->row_count += omitted;
    if (text && omitted)
        fprintf(yp_results(request), "\n# %s more; --limit 0 shows all\n",
                yp_human_count((int64_t)omitted).text);
}

int
yp_close_run(struct yp_run *run)
{
    const struct yp_info *info = yp_run_info(run);

    for (size_t i = 0; i < info->warning_count; i++) yp_warn("%s", info->warnings[i]->message);
    yp_run_close(run);
    return YP_EXIT_OK;
}

void
yp_finish_results(struct yp_request *request)
{
    FILE *out = request->results ? request->results : stdout;
    const char *name = out == stdout ? "the output" : request->output;

    if (fflush(out) == 0 && !ferror(out) && (out == stdout || fclose(out) == 0)) return;
    if (errno != EPIPE) yp_fail("cannot write %s: %s", name, strerror(errno));
}
