/* The options that commands share. */
#include "cli/reading/request.h"

#include <string.h>
#include <sys/stat.h>

/* About 200 MB. */
enum { DEFAULT_MAX_PATHS = 500000 };

static void
show_progress(double done)
{
    yp_progress("Reading", (uint64_t)(done * 1000), 1000);
}

static const char *
set_format(const struct yp_option *option, const char *text)
{
    enum yp_table_format format = strcmp(option->name, "csv") == 0 ? YP_TABLE_CSV : YP_TABLE_JSON;
    enum yp_table_format *chosen = option->target;

    (void)text;
    if (*chosen != YP_TABLE_TEXT && *chosen != format)
        yp_fail_usage("choose one of --csv and --json");
    *chosen = format;
    return NULL;
}

static const char *
set_limit(const struct yp_option *option, const char *text)
{
    struct yp_request *request = option->target;

    request->limit_given = true;
    return yp_set_count(&(struct yp_option){.target = &request->limit}, text);
}

static const char *
set_max_paths(const struct yp_option *option, const char *text)
{
    struct yp_request *request = option->target;

    request->max_paths_given = true;
    return yp_set_count(&(struct yp_option){.target = &request->query.max_nodes}, text);
}

static const char *
set_clock(const struct yp_option *option, const char *text)
{
    struct yp_selection *selection = option->target;

    selection->clock = strcmp(text, "cpu") == 0 ? YP_CLOCK_CPU : YP_CLOCK_WALL;
    return yp_set_choice(&(struct yp_option){.value = option->value, .target = &text}, text);
}

static const char *
set_time(const struct yp_option *option, const char *text)
{
    uint64_t ns = 0;
    const char *expected = yp_set_duration(&(struct yp_option){.target = &ns}, text);

    *(double *)option->target = (double)ns;
    return !expected && ns == 0 && strcmp(option->name, "to") == 0 ? "a time after the start"
                                                                   : expected;
}

static const char *
set_root(const struct yp_option *option, const char *text)
{
    struct stat status;

    if (stat(text, &status) != 0 || !S_ISDIR(status.st_mode)) return "a directory";
    return yp_set_text(option, text);
}

static const char *
add_pattern(const struct yp_option *option, const char *text)
{
    struct yp_patterns *patterns = option->target;

    *YP_APPEND(patterns->items, patterns->count) = text;
    return *text ? NULL : "a class, a method or a path";
}

static const char *
set_setting(const struct yp_option *option, const char *text)
{
    struct yp_request *request = option->target;
    const struct yp_setting *setting = yp_setting_table;

    while (setting->flag != option->name) setting++;
    const char *value = request->given[setting - yp_setting_table] = text ? text : "1";
    return setting->parse(&request->settings, value) ? NULL : setting->expected;
}

struct yp_option *
yp_request_options(struct yp_request *request, unsigned groups)
{
    const struct {
        enum yp_option_group group;
        struct yp_option option;
    } shared[] = {
        {YP_OPTIONS_RECORDER,
         {"output", 'o', "FILE", "where to write (default " YP_DEFAULT_FILE ")", yp_set_text,
          &request->output}},
        {YP_OPTIONS_OUTPUT,
         {"output", 'o', "FILE", "write to this file", yp_set_text, &request->output}},
        {YP_OPTIONS_FORMAT,
         {"csv", 0, NULL, "write CSV, with every row", set_format, &request->format}},
        {YP_OPTIONS_FORMAT,
         {"json", 0, NULL, "write JSON, with every row", set_format, &request->format}},
        {YP_OPTIONS_ROWS,
         {"sort", 0, "COLUMN", "sort by this column", yp_set_text, &request->sort}},
        {YP_OPTIONS_ROWS,
         {"limit", 'n', "N", "show at most N rows; 0 for all", set_limit, request}},
        {YP_OPTIONS_CLOCK,
         {"clock", 0, "wall|cpu", "cpu leaves out waiting and time off the CPU", set_clock,
          &request->query.selection}},
        {YP_OPTIONS_CLOCK,
         {"uncorrected", 0, NULL, "leave the probes' cost in the times", yp_set_flag,
          &request->query.selection.uncorrected}},
        {YP_OPTIONS_PRUNING,
         {"idle", 0, NULL, "count the time that threads spend waiting for work", yp_set_flag,
          &request->idle}},
        {YP_OPTIONS_PATTERNS,
         {"include", 0, "PATTERN", "show only this class, method or path; repeatable", add_pattern,
          &request->query.filter.include}},
        {YP_OPTIONS_PATTERNS,
         {"exclude", 0, "PATTERN", "charge this class, method or path to its caller", add_pattern,
          &request->query.filter.exclude}},
        {YP_OPTIONS_PRUNING,
         {"depth", 0, "N", "show at most N levels of calls", yp_set_count,
          &request->query.filter.depth}},
        {YP_OPTIONS_PRUNING,
         {"min-percent", 0, "P", "leave out what is under P% of the total", yp_set_percent,
          &request->min_percent}},
        {YP_OPTIONS_PRUNING,
         {"max-paths", 0, "N", "bound memory by merging light call paths; 0 never does",
          set_max_paths, request}},
        {YP_OPTIONS_SOURCE,
         {"root", 0, "DIR", "where the program's checkout is now", set_root,
          &request->query.source_root}},
        {YP_OPTIONS_PID,
         {"pid", 0, "PID", "only this process of the run", yp_set_pid, &request->pid}},
        {YP_OPTIONS_SPAN,
         {"thread", 0, "NAME", "only threads with this name or id, or main", yp_set_text,
          &request->query.selection.thread}},
        {YP_OPTIONS_SPAN,
         {"from", 0, "TIME", "only from this time in the run, such as 1.5s", set_time,
          &request->query.selection.from_ns}},
        {YP_OPTIONS_SPAN,
         {"to", 0, "TIME", "only up to this time", set_time, &request->query.selection.to_ns}},
        {YP_OPTIONS_SPAN,
         {"mark", 0, "PATTERN", "only the work done inside these marks", yp_set_text,
          &request->query.selection.mark}},
        {YP_OPTIONS_SPAN,
         {"during", 0, "PATTERN", "all that ran while these marks were open", yp_set_text,
          &request->query.selection.during}},
    };
    struct yp_option *options = yp_alloc(YP_LENGTH(shared) + YP_SETTING_COUNT + 1, sizeof *options);
    struct yp_option *end = options;

    *request = (struct yp_request){
        .query = {.selection.progress = show_progress, .max_nodes = DEFAULT_MAX_PATHS},
        .settings = yp_default_settings};
    for (size_t i = 0; i < YP_LENGTH(shared); i++)
        if (groups & shared[i].group) *end++ = shared[i].option;
    for (size_t i = 0; groups & YP_OPTIONS_RECORDER && i < YP_SETTING_COUNT; i++) {
        const struct yp_setting *row = &yp_setting_table[i];
        *end++ = (struct yp_option){row->flag, 0, row->value, row->help, set_setting, request};
    }
    return options;
}

enum yp_split
yp_split_per(const char *per)
{
    if (!per) return YP_SPLIT_NONE;
    return strcmp(per, "fiber") == 0 ? YP_SPLIT_FIBERS : YP_SPLIT_THREADS;
}

bool
yp_shows_instructions(struct yp_request *request)
{
    return request->format != YP_TABLE_TEXT ||
           (request->sort && strcasestr(request->sort, "instructions"));
}

struct yp_choices
yp_measure_choices(void)
{
    struct yp_choices names = {""};

    for (const struct yp_measure *measure = yp_measures; measure->name; measure++)
        if (measure->title) yp_add_choice(&names, measure->name);
    return names;
}

const struct yp_measure *
yp_choose_measure(const struct yp_run *run, const char *given, const char *timed)
{
    return given ? yp_measure_named(given)
                 : yp_leading_measure(yp_run_info(run)->overall.mode, timed);
}
