/* The steps that the commands which read a run have in common. Each exits on failure.
 *
 *     struct yp_run *run = yp_open_run(request, count, operands);
 *     struct yp_profile *profile = yp_read_profile(request, run);
 *     ...
 *     yp_write_header(request, yp_run_info(run), NULL);
 *     yp_write_table(request, &table);
 *     return yp_close_run(run);
 */
#ifndef YP_CLI_READING_REQUEST_H
#define YP_CLI_READING_REQUEST_H

#include "analysis/instructions/instructions.h"
#include "cli/base/command.h"
#include "cli/base/message.h"
#include "output/views/views.h"
#include "recorder/options/options.h"

/* What the shared options ask for. A command may change it before it uses it. */
struct yp_request {
    struct yp_profile_query query; /* its selection shows progress */
    uint64_t pid;
    double min_percent; /* for the command to apply, as with yp_profile_prune */
    enum yp_table_format format;
    const char *sort; /* or NULL */
    uint64_t limit;   /* 0 for every row */
    bool idle, limit_given, max_paths_given;
    bool lists_gc;         /* the run's yp_info must have its collections and pauses */
    const char *output;    /* -o, or NULL */
    FILE *results;         /* see yp_results */
    struct yp_error error; /* for the steps that can fail to fill in */
    struct yp_settings settings;
    const char *given[YP_SETTING_COUNT]; /* by row of yp_setting_table; NULL if not given */
};

/* Gives a request its defaults, and returns the options of these groups, which fill it in. The
 * caller frees the list. */
struct yp_option *yp_request_options(struct yp_request *request, unsigned groups);

/* Fails with the request's error, unless a step succeeded. */
void yp_check(const struct yp_request *request, bool succeeded);

/* Opens the files, or the default one, narrowed by --pid. */
struct yp_run *yp_open_run(struct yp_request *request, int count, char **paths);

/* Fails, saying which mode to record in, unless the run's mode has these abilities.
 * `what` is the subject of the message, such as "a call tree". */
void yp_require_mode(const struct yp_run *run, unsigned abilities, const char *what);

/* Builds the profile for the request's query. */
struct yp_profile *yp_read_profile(struct yp_request *request, struct yp_run *run);

/* Fails unless the view can be made from this run and request. Only diff has a measure. */
struct yp_view_input yp_prepare_view(struct yp_request *request, struct yp_run *run,
                                     const struct yp_view *view, const struct yp_measure *measure);

/* For a command that lists call paths: keeps all, or what 300 MB holds, unless --max-paths is
 * given. */
enum { YP_ALL_PATHS = 0, YP_MORE_PATHS = 720000 };
void yp_keep_paths(struct yp_request *request, uint64_t paths);

/* The stream for results: stdout, or the file of -o ("-" is stdout), which the first call opens.
 * It refuses to overwrite a recording. */
FILE *yp_results(struct yp_request *request);

/* Says which file the results went to, if any. */
void yp_note_written(struct yp_request *request);

/* Applies any --sort, once. Call it ahead of yp_write_table to refuse a bad one before any output.
 */
void yp_sort_table(struct yp_request *request, struct yp_table *table);

/* Applies --sort and --limit, and writes the table. Without --limit, text stops at 40 rows and says
 * how many more there are; set limit_given to have them all. */
void yp_write_table(struct yp_request *request, struct yp_table *table);

/* Prints the run's warnings, closes it, and returns YP_EXIT_OK. */
int yp_close_run(struct yp_run *run);

/* For main: flushes and closes the results, and fails if they could not be written. */
void yp_finish_results(struct yp_request *request);

/* Opens the run of a command whose operands are METHOD [FILE...], and finds the methods,
 * which no pattern then hides. */
struct yp_run *yp_open_method(struct yp_request *request, int count, char **operands,
                              bool with_blocks, bool **chosen);

/* What a value of --per, or NULL, asks for. */
enum yp_split yp_split_per(const char *per);

/* Text has no column for a trace's instructions, and is quicker for not counting them. */
bool yp_shows_instructions(struct yp_request *request);

/* Writes a text report's header, with what it adds up to unless `totals` is NULL. */
void yp_write_header(struct yp_request *request, const struct yp_info *info,
                     const struct yp_figures *totals);

/* Ends a text table with a hint, if its rows are mostly in gems. */
void yp_suggest_filters(struct yp_request *request, const struct yp_table *entries);

/* Says so if the node limit has left a trimmed tree with fewer nodes than were wanted; 0 is all. */
void yp_note_merged_paths(const struct yp_profile *profile, size_t wanted);

/* Writes a tree, trimmed by --min-percent and --limit, with siblings in the order of --sort. */
void yp_write_tree(struct yp_request *request, struct yp_profile *profile, const char *title,
                   const char *site_title);

/* The values of --measure. */
struct yp_choices yp_measure_choices(void);

/* The measure given; else the one thing that the run's mode has, or `timed` if it has times. */
const struct yp_measure *yp_choose_measure(const struct yp_run *run, const char *given,
                                           const char *timed);

/* Fails, saying how to record it, unless the run has the measure. */
void yp_require_measure(const struct yp_run *run, const struct yp_measure *measure);

/* report --service: loads the object at `path` and replays the run to its `yp_service`. */
bool yp_service_run(const char *path, struct yp_run *run, const struct yp_selection *selection,
                    struct yp_error *error);

#endif
