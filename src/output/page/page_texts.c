/* What the page has of the terminal's headers, summaries and overview. */
#include "output/page/writer.h"

#include "output/summaries/jit_summary.h"
#include "output/summaries/summaries.h"

#include <string.h>

static void
write_header(FILE *out, const struct yp_page *page)
{
    yp_summary_write(out, "", yp_run_info(page->input.run), page->input.query);
}

static void
write_gc(FILE *out, const struct yp_page *page)
{
    if (!yp_mode_has(page->input.profile->mode, YP_HAS_CLOCK)) return;
    yp_gc_summary_write(out, page->log, page->triggers);
    if (page->heap) yp_gc_settings_write(out, page->heap);
}

/* As in `gc --advise`, which leaves out what a busy machine took from the run. */
static void
write_advice(FILE *out, const struct yp_page *page)
{
    const struct yp_view_input *input = &page->input;
    struct yp_selection selection = input->query->selection;
    struct yp_heap_log heap = {0};
    struct yp_gc_log log;

    if (selection.clock == YP_CLOCK_RECORDED) selection.clock = YP_CLOCK_CPU;
    if (!page->heap || !yp_gc_log_read(input->run, &selection, false, &log, input->error)) return;

    struct yp_gc_log busiest = yp_gc_log_busiest(&log);
    if (yp_heap_log_read(input->run, &selection, &busiest, &heap, input->error) && heap.count) {
        struct yp_gc_advice advice = yp_gc_advise(&heap, 0);

        yp_gc_advice_write(out, &advice);
    }
    free(heap.points);
    yp_gc_log_free(&log);
}

static void
write_jit(FILE *out, const struct yp_page *page)
{
    struct yp_jit_summary summary;

    if (yp_jit_summary_read(page->input.run, page->input.query, page->input.profile, &summary,
                            page->input.error))
        yp_jit_summary_write(out, &summary);
    yp_jit_summary_free(&summary);
}

void
yp_page_put_lines(FILE *out, const char *text)
{
    char *copy = yp_sprintf("%s", text), *rest = copy;

    fputc('[', out);
    for (size_t count = 0; (text = strtok_r(NULL, "\n", &rest)); count++) {
        if (count) fputc(',', out);
        yp_put_json(out, text);
    }
    fputc(']', out);
    free(copy);
}

/* Writes a member whose value is an array of the lines that `write` makes. */
static void
put_lines(FILE *out, const char *key, const struct yp_page *page,
          void (*write)(FILE *out, const struct yp_page *page))
{
    char *text = NULL;
    size_t size = 0;
    FILE *memory = yp_allocated(open_memstream(&text, &size));

    write(memory, page);
    if (fclose(memory) != 0) yp_out_of_memory();
    fprintf(out, "\"%s\":", key);
    yp_page_put_lines(out, text);
    fputs(",\n", out);
    free(text);
}

void
yp_page_write_run(struct yp_page_writer *writer)
{
    const struct yp_info *info = writer->profile->info;
    enum yp_mode mode = info->overall.mode;

    fprintf(writer->out,
            "\"mode\":{\"name\":\"%s\",\"stacks\":%d,\"timed\":%d,\"sampled\":%d,\"calls\":%d,"
            "\"executions\":%d},\n",
            yp_mode_name(mode), yp_has_stacks(info), yp_mode_has(mode, YP_TIMES_CODE),
            yp_mode_has(mode, YP_TAKES_SAMPLES), yp_mode_has(mode, YP_SEES_CALLS),
            yp_mode_has(mode, YP_SEES_INSTRUCTIONS));
    put_lines(writer->out, "header", writer->page, write_header);
}

void
yp_page_write_summaries(struct yp_page_writer *writer)
{
    put_lines(writer->out, "gc", writer->page, write_gc);
    put_lines(writer->out, "advice", writer->page, write_advice);
    put_lines(writer->out, "jit", writer->page, write_jit);
}

void
yp_page_write_overview(FILE *out, const struct yp_overview *overview)
{
    fputs("\"breakdown\":[", out);
    for (size_t i = 0; i < overview->part_count; i++)
        fprintf(out, "%s[\"%s\",%lld]", i ? "," : "", overview->parts[i].name,
                (long long)overview->parts[i].ns);
    fputs("],\n\"findings\":[", out);
    for (size_t i = 0; i < overview->finding_count; i++) {
        fputs(i ? ",[" : "[", out);
        yp_put_json(out, overview->findings[i].text);
        fputc(',', out);
        yp_put_json(out, overview->findings[i].command);
        fputc(']', out);
    }
    fputs("],\n", out);
}
