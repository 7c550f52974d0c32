/* yarv-prof diff */
#include "cli/reading/request.h"
#include "output/page/page.h"
#include "output/summaries/summaries.h"
#include "output/tables/tables.h"

#include <stdlib.h>
#include <string.h>

static const char *by, *given_measure;
static double fail_over = -1;
static bool html;

/* What is kept of a run once its rows are read. */
struct side {
    char *summary; /* for --html, its side of the page */
    enum yp_mode mode;
    bool cpu_clock, whole;
};

static const struct yp_option *
make_options(void)
{
    static struct yp_choices views, measures;
    static const struct yp_option options[] = {
        {"by", 0, views.text, "what a row is; method by default", yp_set_choice, &by},
        {"measure", 0, measures.text, "what to compare", yp_set_choice, &given_measure},
        {"fail-over", 0, "PERCENT", "exit with 1 if the total grew by more than this",
         yp_set_percent, &fail_over},
        {"html", 0, NULL, "write a page with a differential flame graph", yp_set_flag, &html},
        {0},
    };

    measures = yp_measure_choices();
    for (size_t i = 0; yp_views[i]; i++) {
        if (yp_views[i]->compare) yp_add_choice(&views, yp_views[i]->name);
        if (yp_views[i]->measure) yp_add_choice(&measures, yp_views[i]->measure->name);
    }
    return options;
}

/* A view of tallies has a measure of its own, so either one implies the other. */
static const struct yp_view *
choose_view(void)
{
    const struct yp_view *implied = NULL;

    for (size_t i = 0; given_measure && yp_views[i]; i++)
        if (yp_views[i]->measure && strcmp(yp_views[i]->measure->name, given_measure) == 0)
            implied = yp_views[i];
    if (!by) return implied ? implied : yp_view_named("method");

    const struct yp_view *view = yp_view_named(by);
    if (implied && (view == implied || view == yp_view_named("line"))) return implied;
    if (implied || (view->measure && given_measure))
        yp_fail_usage("--by %s cannot compare %s", by, given_measure);
    return view;
}

static const struct yp_measure *
choose_measure(const struct yp_run *run)
{
    const struct yp_measure *own = choose_view()->measure;

    return own ? own
               : yp_choose_measure(
                     run, given_measure ? given_measure : choose_view()->usual_measure, "running");
}

static char *
summary_of(struct yp_request *request, const struct yp_run *run)
{
    char *text = NULL;
    size_t size = 0;
    FILE *memory = yp_allocated(open_memstream(&text, &size));

    yp_summary_write(memory, "", yp_run_info(run), &request->query);
    if (fclose(memory) != 0) yp_out_of_memory();
    return text;
}

/* What holds for both runs is said once. */
static void
write_summaries(FILE *out, const struct side *sides)
{
    char *rest[YP_SIDES] = {sides[YP_BEFORE].summary, sides[YP_AFTER].summary};

    for (;;) {
        const char *before = strtok_r(NULL, "\n", &rest[YP_BEFORE]);
        const char *after = strtok_r(NULL, "\n", &rest[YP_AFTER]);

        if (!before && !after) break;
        if (before && after && strcmp(before, after) == 0) {
            fprintf(out, "# %s\n", before);
            continue;
        }
        if (before) fprintf(out, "# Before: %s\n", before);
        if (after) fprintf(out, "# After:  %s\n", after);
    }
}

static void
write_header(struct yp_request *request, const struct side *sides, const struct yp_change *total,
             const struct yp_measure *measure)
{
    FILE *out = yp_results(request);

    write_summaries(out, sides);
    fprintf(out, "# In all, %s went from %s to %s", measure->title,
            yp_human_amount(measure->unit, total->value[YP_BEFORE]).text,
            yp_human_amount(measure->unit, total->value[YP_AFTER]).text);
    if (total->value[YP_BEFORE]) fprintf(out, " (%+.2f%%)", total->percent);
    fputs("\n\n", out);
}

static void
write_page(struct yp_request *request, const struct side *sides, const struct yp_change *total,
           const struct yp_measure *measure, struct yp_table *table)
{
    char *const trees[] = {sides[YP_BEFORE].summary, sides[YP_AFTER].summary};

    yp_sort_table(request, table);
    if (!request->output) request->output = "yarv-prof-diff.html";
    yp_page_write_diff(yp_results(request), trees, measure, total, *table);
    yp_note_written(request);
}

/* A recording that ends early would look like a gain. */
static bool
is_whole(const struct yp_run *run)
{
    const struct yp_process *all = &yp_run_info(run)->overall;

    if (!all->complete)
        yp_note("%s is incomplete, so --fail-over cannot judge it; record it again", all->file);
    return all->complete;
}

static bool
passes(const struct side *sides, const struct yp_change *total, const struct yp_measure *measure)
{
    if (!sides[YP_BEFORE].whole || !sides[YP_AFTER].whole) return false;
    if (total->value[YP_BEFORE] ? total->percent <= fail_over : total->change == 0) return true;
    yp_note("%s grew from %s to %s, by more than %g%%", measure->title,
            yp_human_amount(measure->unit, total->value[YP_BEFORE]).text,
            yp_human_amount(measure->unit, total->value[YP_AFTER]).text, fail_over);
    return false;
}

/* Closes the run, since two large ones may not fit in memory together. */
static void
check_callers(const struct yp_request *request, const struct yp_process *run)
{
    if (yp_filter_has_patterns(&request->query.filter) && !yp_mode_has(run->mode, YP_HAS_CLOCK) &&
        !(run->flags & YP_PROCESS_NO_TICKS))
        yp_warn("%s has no callers to charge hidden code to; record with --mode count --stacks",
                run->file);
}

static struct side
read_side(struct yp_request *request, struct yp_changes *changes, enum yp_side side,
          struct yp_run *run, const struct yp_measure *measure)
{
    const struct yp_info *info = yp_run_info(run);
    const struct yp_view *view = choose_view();

    if (!view->tallies) check_callers(request, &info->overall);
    yp_require_measure(run, measure);
    request->query.no_instructions = measure != yp_measure_named("instructions");

    struct yp_view_input input = yp_prepare_view(request, run, view, measure);
    yp_check(request, view->compare(&input, &(struct yp_comparison){changes, side, measure}));

    struct side kept = {
        .summary = html ? yp_page_side(&input, measure) : summary_of(request, run),
        .mode = info->overall.mode,
        .cpu_clock = yp_uses_cpu_clock(info, &request->query.selection),
        .whole = fail_over < 0 || is_whole(run),
    };
    yp_check(request, kept.summary);
    yp_close_run(run);
    return kept;
}

/* Returns the measure. That is what the poorer of the two has, so a trace compares with counts. */
static const struct yp_measure *
read_sides(struct yp_request *request, struct yp_changes *changes, struct side *sides, char **paths)
{
    struct yp_run *before = yp_open_run(request, 1, &paths[YP_BEFORE]);
    const struct yp_measure *first = choose_measure(before);
    sides[YP_BEFORE] = read_side(request, changes, YP_BEFORE, before, first);

    struct yp_run *after = yp_open_run(request, 1, &paths[YP_AFTER]);
    const struct yp_measure *measure = choose_measure(after);
    if (first != yp_measure_named("running")) measure = first;
    if (measure != first) {
        free(sides[YP_BEFORE].summary);
        yp_changes_free(changes);
    }
    sides[YP_AFTER] = read_side(request, changes, YP_AFTER, after, measure);
    if (measure != first)
        sides[YP_BEFORE] = read_side(request, changes, YP_BEFORE,
                                     yp_open_run(request, 1, &paths[YP_BEFORE]), measure);
    return measure;
}

static void
check_times(const struct side *before, const struct side *after)
{
    if (before->cpu_clock != after->cpu_clock)
        yp_fail("the recordings default to different clocks; choose one with --clock");
    if (before->mode != after->mode)
        yp_warn("times from %s and %s mode differ even for the same program",
                yp_mode_name(before->mode), yp_mode_name(after->mode));
}

static int
diff(struct yp_request *request, int count, char **operands)
{
    if (count != YP_SIDES) yp_fail_usage("diff takes two recordings: before and after");
    if (html && request->format != YP_TABLE_TEXT) yp_fail_usage("--html takes no --csv or --json");
    if (html && choose_view()->compare != yp_compare_flat)
        yp_fail_usage("--html compares call trees, which --by %s is not made from",
                      choose_view()->name);

    struct yp_changes changes = {0};
    struct side sides[YP_SIDES];
    const struct yp_measure *measure = read_sides(request, &changes, sides, operands);

    if (measure->unit == YP_UNIT_NANOSECONDS) check_times(&sides[YP_BEFORE], &sides[YP_AFTER]);
    if (choose_view()->tallies && sides[YP_BEFORE].mode != sides[YP_AFTER].mode)
        yp_fail("%s and %s mode count different things; record both in one mode",
                yp_mode_name(sides[YP_BEFORE].mode), yp_mode_name(sides[YP_AFTER].mode));
    yp_changes_match(&changes, request->min_percent);
    if (request->format == YP_TABLE_TEXT && !html)
        write_header(request, sides, &changes.total, measure);

    struct yp_table table = yp_change_table(&changes, measure);
    if (html)
        write_page(request, sides, &changes.total, measure, &table);
    else if (changes.count == 0 && request->format == YP_TABLE_TEXT)
        fputs("Nothing changed.\n", yp_results(request));
    else
        yp_write_table(request, &table);

    bool failed = fail_over >= 0 && !passes(sides, &changes.total, measure);
    yp_changes_free(&changes);
    for (int side = 0; side < YP_SIDES; side++) free(sides[side].summary);
    return failed ? YP_EXIT_FAILURE : YP_EXIT_OK;
}

const struct yp_command yp_diff_command = {
    .name = "diff",
    .summary = "show what changed between two recordings",
    .usage = "[OPTIONS] BEFORE AFTER",
    .description = "Compares self time, or instructions if either recording is in count mode.\n",
    .examples = "yarv-prof diff yarv-prof.dat.old yarv-prof.dat\n"
                "yarv-prof diff --by line --measure allocations before.dat after.dat\n"
                "yarv-prof diff --html before.dat after.dat\n"
                "yarv-prof diff --fail-over 2 main.dat branch.dat\n"
                "yarv-prof diff --by miss --fail-over 5 main.dat branch.dat\n",
    .make_options = make_options,
    .groups = YP_OPTIONS_TABLE | YP_OPTIONS_SPAN | YP_OPTIONS_FRAMES | YP_OPTIONS_OUTPUT,
    .run = diff,
};
