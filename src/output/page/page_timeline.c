/* The page's timeline: threads, marks, and the parts of the run that can be picked from it. */
#include "output/page/writer.h"

#include "output/text/units.h"

#include <inttypes.h>

static void
put_threads(FILE *out, const struct yp_info *info)
{
    fputs("\"threads\":[", out);
    for (size_t i = 0; i < info->thread_count; i++) {
        const struct yp_thread *thread = info->threads[i];

        fprintf(out, "%s{\"pid\":%" PRIu32 ",\"id\":%" PRIu64 ",\"label\":", i ? ",\n" : "",
                thread->process->pid, thread->id);
        yp_put_json(out, thread->label);
        fputc('}', out);
    }
    fputs("],\n", out);
}

static void
put_marks(FILE *out, const struct yp_partition *partition)
{
    fputs("\"names\":[", out);
    for (size_t i = 0; i < partition->name_count; i++) {
        fputs(i ? ",\n{\"name\":" : "{\"name\":", out);
        yp_put_json(out, partition->names[i]->name);
        fputs(",\"kind\":", out);
        yp_put_json(out, partition->names[i]->kind);
        fputc('}', out);
    }
    fputs("],\n\"marks\":[", out);
    for (size_t i = 0; i < partition->mark_count; i++) {
        const struct yp_mark *mark = partition->marks[i];

        fprintf(out, "%s[\"%s\",%" PRIu32 ",%" PRIu32 ",%" PRIu64 ",%" PRId64 ",%" PRId64 "]",
                i ? ",\n" : "", yp_mark_id(mark).text, partition->numbers[mark->index].name,
                mark->process->pid, mark->thread_id, yp_whole_ns(mark->start_ns),
                yp_whole_ns(mark->end_ns));
    }
    fputs("],\n\"sets\":\"", out);
    for (size_t i = 0; i < partition->set_count; i++) {
        const struct yp_mark_set *set = partition->sets[i];

        yp_pack(out, set->first.name);
        yp_pack(out, set->first.mark);
        yp_pack(out, set->rest ? set->rest->number : 0);
    }
    fputs("\",\n", out);
}

void
yp_pack_part(FILE *out, const struct yp_part *part)
{
    yp_pack(out, part->thread->index);
    yp_pack(out, part->step);
    yp_pack(out, part->marks ? part->marks->number : 0);
}

/* Each part has two lists: itself and its sum, and then its cells. */
static void
put_sheet(const struct yp_page_writer *writer, const char *key, const struct yp_sheet *sheet)
{
    struct yp_sheet_cell **cells = yp_sheet_cells(sheet);
    FILE *out = writer->out;

    fprintf(out, "\"%s\":[", key);
    for (size_t first = 0, end = 0; first < sheet->index.count; first = end) {
        const struct yp_part *part = cells[first]->part;
        struct yp_figures sum = {0};

        for (; end < sheet->index.count && cells[end]->part == part; end++)
            yp_figures_add(&sum, &cells[end]->self);
        fputs(first ? ",\n[\"" : "[\"", out);
        yp_pack_part(out, part);
        yp_pack_figures(writer, &sum);
        fputs("\",\"", out);
        for (size_t i = first; i < end; i++)
            yp_pack_cell(writer, cells[i]->node, cells[i]->line, cells[i]->calls, &cells[i]->self);
        fputs("\"]", out);
    }
    fputs("],\n", out);
    free(cells);
}

static void
put_parts(struct yp_page_writer *writer, struct yp_parts *parts)
{
    struct yp_partition *partition = &parts->partition;
    FILE *out = writer->out;

    fputs("\"timeline\":{", out);
    put_threads(out, writer->profile->info);
    yp_page_write_queries(writer, partition);
    put_marks(out, partition);
    put_sheet(writer, "overall", &parts->overall);
    put_sheet(writer, "byStep", &parts->by_step);
    fprintf(out, "\"from\":%" PRId64 ",\"to\":%" PRId64 ",\"step\":%" PRId64 "},\n",
            yp_whole_ns(partition->period.from_ns), yp_whole_ns(partition->period.to_ns),
            yp_whole_ns(partition->step_ns));
    if (partition->mark_count < partition->selected_marks)
        YP_PAGE_NOTE(writer->page, "The timeline has the %s longest of %s marks, outermost first.",
                     yp_human_count((int64_t)partition->mark_count).text,
                     yp_human_count((int64_t)partition->selected_marks).text);
}

void
yp_page_write_timeline(struct yp_page_writer *writer, const struct yp_outline *outline)
{
    const struct yp_view_input *input = &writer->page->input;
    struct yp_parts parts;

    if (yp_parts_read(&parts, input->run, input->query, outline, input->error))
        put_parts(writer, &parts);
    else
        YP_PAGE_NOTE(writer->page, "The timeline is left out: %s.", input->error->message);
    yp_parts_free(&parts);
}
