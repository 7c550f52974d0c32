/* yarv-prof tree */
#include "cli/reading/request.h"

#include <math.h>
#include <stdlib.h>

static bool yourkit;
static const char *per, *given_measure;

struct yourkit_row {
    const char *name;
    double time, average, own;
    int64_t count, level;
};

#define YOURKIT_COLUMN(key, type, field) YP_COLUMN(yourkit_row, key, NULL, type, field, 0)

static void
write_yourkit(struct yp_request *request, struct yp_profile *profile)
{
    static const struct yp_column columns[] = {
        YOURKIT_COLUMN("Name", TEXT, name),
        YOURKIT_COLUMN("Time (ms)", REAL, time),
        YOURKIT_COLUMN("Avg. Time (ms)", REAL, average),
        YOURKIT_COLUMN("Own Time (ms)", REAL, own),
        YOURKIT_COLUMN("Invocation Count", COUNT, count),
        YOURKIT_COLUMN("Level", ID, level),
    };
    struct yourkit_row *rows = yp_alloc(profile->node_count, sizeof *rows);
    struct yp_table table = YP_TABLE(rows, 0);
    bool counted = !yp_mode_has(profile->mode, YP_TAKES_SAMPLES);

    yp_profile_trim(profile, request->min_percent, request->limit);
    for (struct yp_walk walk = {.top = profile->root}; yp_walk(&walk);) {
        const struct yp_node *node = walk.node;
        double ms = (double)yp_elapsed(&node->total) / 1e6;

        if (walk.leaving || !node->parent) continue;
        rows[table.row_count++] = (struct yourkit_row){
            .name = node->name,
            .time = ms,
            .average = counted ? ms / fmax((double)node->calls, 1) : NAN,
            .own = (double)yp_elapsed(&node->self) / 1e6,
            .count = counted ? node->calls : YP_BLANK,
            .level = node->depth,
        };
    }
    yp_table_add(&table, columns, YP_LENGTH(columns));
    yp_table_write(yp_results(request), &table, &(struct yp_table_style){.format = YP_TABLE_CSV});
    yp_note_merged_paths(profile, request->limit);
    free(rows);
}

static int
tree(struct yp_request *request, int count, char **paths)
{
    if (yourkit && (request->format == YP_TABLE_JSON || request->sort))
        yp_fail_usage("--yourkit is CSV in call order, so it takes neither --json nor --sort");

    struct yp_run *run = yp_open_run(request, count, paths);
    if (yourkit) yp_require_mode(run, YP_TIMES_CODE, "a YourKit tree");
    yp_require_mode(run, YP_HAS_CLOCK, "a call tree");
    if (given_measure) {
        request->query.weight = yp_measure_named(given_measure);
        yp_require_measure(run, request->query.weight);
    }
    request->query.split = yp_split_per(per);
    request->query.no_blocks = yourkit;
    request->query.no_instructions = yourkit || !(given_measure || yp_shows_instructions(request));
    request->query.exact_paths = true;
    if (yourkit || request->format != YP_TABLE_TEXT) yp_keep_paths(request, YP_MORE_PATHS);
    if (request->limit_given && !request->limit) yp_keep_paths(request, YP_ALL_PATHS);

    struct yp_profile *profile = yp_read_profile(request, run);
    if (yourkit)
        write_yourkit(request, profile);
    else
        yp_write_tree(request, profile, "Method", "Called from");
    yp_profile_free(profile);
    return yp_close_run(run);
}

static const struct yp_option *
make_options(void)
{
    static struct yp_choices measures;
    static const struct yp_option options[] = {
        {"per", 0, "thread|fiber", "a tree for each, instead of one for all", yp_set_choice, &per},
        {"measure", 0, measures.text, "what makes a node heavy; time by default", yp_set_choice,
         &given_measure},
        {"yourkit", 0, NULL, "write CSV in YourKit's layout, without blocks", yp_set_flag,
         &yourkit},
        {0},
    };

    measures = yp_measure_choices();
    return options;
}

const struct yp_command yp_tree_command = {
    .name = "tree",
    .summary = "show the call tree, in the order of the calls",
    .description =
        "A method has a node for each line that calls it. Text shows the heaviest nodes;\n"
        "--limit changes that, and --sort orders each node's children.\n",
    .examples = "yarv-prof tree --min-percent 1\n"
                "yarv-prof tree --exclude gems --sort total\n"
                "yarv-prof tree --per thread --clock cpu\n"
                "yarv-prof tree --measure retained --min-percent 5\n"
                "yarv-prof tree --yourkit -o tree.csv\n",
    .make_options = make_options,
    .groups = YP_OPTIONS_TABLE | YP_OPTIONS_FILTERS | YP_OPTIONS_OUTPUT,
    .run = tree,
};
