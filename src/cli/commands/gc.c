/* yarv-prof gc */
#include "cli/reading/request.h"
#include "output/summaries/summaries.h"
#include "output/tables/tables.h"
#include "recorder/options/quantity.h"

#include <stdlib.h>

enum { TOP_TRIGGERS = 5 };

static bool dat, pauses, pools, advise;
static uint64_t budget_bytes;

static void
write_part(struct yp_request *request, struct yp_table table)
{
    struct yp_table_style style = yp_table_style(yp_results(request), YP_TABLE_TEXT);

    fputc('\n', yp_results(request));
    yp_table_write(yp_results(request), &table, &style);
    free(table.rows);
}

static void
write_triggers(struct yp_request *request, const struct yp_triggers *triggers, bool lines,
               struct yp_arena *arena)
{
    struct yp_table table = yp_trigger_table(triggers, lines, arena);

    if (table.row_count > TOP_TRIGGERS) table.row_count = TOP_TRIGGERS;
    write_part(request, table);
}

static void
name_process(struct yp_request *request, const struct yp_run *run, const struct yp_heap_log *heap)
{
    if (yp_run_info(run)->process_count > 1 && request->format == YP_TABLE_TEXT)
        fprintf(
            yp_results(request),
            "# The heap is that of process %u, which has the most GC time; --pid picks another\n",
            heap->points->state.process->pid);
}

static void
write_summary(struct yp_request *request, struct yp_run *run, const struct yp_gc_log *log,
              const struct yp_heap_log *heap)
{
    struct yp_triggers triggers;
    struct yp_arena arena = {0};

    yp_check(request, yp_triggers_find(run, &request->query, &triggers, &request->error));
    yp_write_header(request, yp_run_info(run), NULL);
    yp_gc_summary_write(yp_results(request), log, &triggers);
    if (heap->count > 0 && log->collection_count > 0) {
        yp_gc_settings_write(yp_results(request), heap);
        write_part(request, yp_pool_table(heap, &arena));
        name_process(request, run, heap);
        fputs("# For settings that would collect less often: --advise\n", yp_results(request));
    }
    if (triggers.gc_ns > 0) {
        write_triggers(request, &triggers, false, &arena);
        write_triggers(request, &triggers, true, &arena);
    }
    yp_triggers_free(&triggers);
    yp_arena_free(&arena);
}

static void
write_report(struct yp_request *request, struct yp_run *run, const struct yp_gc_log *log,
             const struct yp_heap_log *heap)
{
    bool text = request->format == YP_TABLE_TEXT;
    struct yp_table table = pauses ? yp_pause_table(log) : yp_collection_table(log);

    yp_sort_table(request, &table);
    if (text) write_summary(request, run, log, heap);
    if (text && log->collection_count > 0) fputc('\n', yp_results(request));
    if (!text || log->collection_count > 0) yp_write_table(request, &table);
    free(table.rows);
}

/* --pools and --advise */
static void
write_heap(struct yp_request *request, struct yp_run *run, const struct yp_heap_log *heap)
{
    if (heap->count == 0)
        yp_fail("%s has no size pools%s", yp_run_info(run)->overall.file,
                yp_selection_narrows(&request->query.selection)
                    ? " in that time"
                    : "; build Ruby again with `yarv-prof build-ruby`, and record with that");

    struct yp_arena arena = {0};
    struct yp_gc_advice advice =
        advise ? yp_gc_advise(heap, (double)budget_bytes) : (struct yp_gc_advice){0};
    struct yp_table table =
        advise ? yp_gc_advice_table(&advice, &arena) : yp_pool_table(heap, &arena);

    yp_sort_table(request, &table);
    name_process(request, run, heap);
    yp_write_header(request, yp_run_info(run), NULL);
    if (advise && request->format == YP_TABLE_TEXT)
        yp_gc_advice_write(yp_results(request), &advice);
    else
        yp_write_table(request, &table);
    free(table.rows);
    yp_arena_free(&arena);
}

static void
check_options(const struct yp_request *request)
{
    if (dat &&
        (pauses || request->format != YP_TABLE_TEXT || request->sort || request->limit_given))
        yp_fail_usage(
            "--dat has one layout, and takes no --csv, --json, --pauses, --sort or --limit");
    if (dat + pauses + pools + advise > 1)
        yp_fail_usage("choose one of --dat, --pauses, --pools and --advise");
    if (budget_bytes && !advise) yp_fail_usage("--budget is for --advise");
    if ((pools || advise) && !yp_selects_a_whole_heap(&request->query.selection))
        yp_fail_usage(
            "a heap is shared by all threads and marks; narrow it with --pid, --from and --to");
}

static int
run_gc(struct yp_request *request, int count, char **operands)
{
    struct yp_selection *selection = &request->query.selection;
    struct yp_gc_log log;
    struct yp_heap_log heap = {0};

    check_options(request);
    /* What a busy machine took from one run says nothing of the next. */
    if (advise && selection->clock == YP_CLOCK_RECORDED) selection->clock = YP_CLOCK_CPU;

    struct yp_run *run = yp_open_run(request, count, operands);
    yp_require_mode(run, YP_HAS_CLOCK, "a GC report");
    yp_check(request, yp_gc_log_read(run, selection, pauses, &log, &request->error));

    struct yp_gc_log busiest = yp_gc_log_busiest(&log);
    if (yp_selects_a_whole_heap(selection) &&
        (pools || advise || (request->format == YP_TABLE_TEXT && !dat)))
        yp_check(request, yp_heap_log_read(run, selection, &busiest, &heap, &request->error));
    if (dat)
        yp_gc_dat_write(yp_results(request), &log, 1);
    else if (pools || advise)
        write_heap(request, run, &heap);
    else
        write_report(request, run, &log, &heap);
    free(heap.points);
    yp_gc_log_free(&log);
    return yp_close_run(run);
}

static const char *
set_budget(const struct yp_option *option, const char *text)
{
    return yp_quantity_parse(text, YP_SIZE, 1, UINT64_C(1) << 50, option->target)
               ? NULL
               : "a size, such as 200MB";
}

const struct yp_command yp_gc_command = {
    .name = "gc",
    .summary = "show why each garbage collection ran and where its time went",
    .examples = "yarv-prof gc\n"
                "yarv-prof gc --sort total --limit 10\n"
                "yarv-prof gc --advise --budget 200MB\n"
                "yarv-prof gc --pauses --csv\n"
                "yarv-prof gc --dat > gc.txt\n",
    .options =
        (const struct yp_option[]){
            {"pauses", 0, NULL, "a row for each pause, not each collection", yp_set_flag, &pauses},
            {"pools", 0, NULL, "a row for each size pool", yp_set_flag, &pools},
            {"advise", 0, NULL, "print RUBY_GC_* settings, and what they would gain", yp_set_flag,
             &advise},
            {"budget", 0, "SIZE", "the most memory that they may add", set_budget, &budget_bytes},
            {"dat", 0, NULL, "write the table that gnuplot reads", yp_set_flag, &dat},
            {0},
        },
    .groups = YP_OPTIONS_TABLE | YP_OPTIONS_PID | YP_OPTIONS_SPAN | YP_OPTIONS_PATTERNS |
              YP_OPTIONS_OUTPUT,
    .run = run_gc,
};
