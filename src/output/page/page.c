#include "output/page/writer.h"

#include <malloc.h>
#include <string.h>

static const unsigned char markup[] = {
#include "output/page/html.inc"
    0};
static const unsigned char style[] = {
#include "output/page/css.inc"
    0};
static const unsigned char script[] = {
#include "output/page/js.inc"
    0};

/* Each picture is the body of a data: URL. As an image it can neither run nor fetch anything. */
static void
put_pictures(FILE *out, const struct yp_page *page)
{
    fputs("\"graphs\":[", out);
    for (size_t i = 0; i < page->picture_count; i++) {
        fprintf(out, "%s{\"description\":", i ? ",\n" : "");
        yp_put_json(out, page->pictures[i].description);
        fputs(",\"svg\":\"", out);
        for (const unsigned char *c = (const unsigned char *)page->pictures[i].svg; *c; c++) {
            if (*c < ' ' || *c > '~' || strchr("\"\\%#<", *c))
                fprintf(out, "%%%02X", *c);
            else
                fputc(*c, out);
        }
        fputs("\"}", out);
    }
    fputs("],\n", out);
}

/* Writes the markup from one placeholder, or its start, up to the next, or its end. */
static void
put_markup(FILE *out, const char *after, const char *before)
{
    const char *start = strstr((const char *)markup, after) + strlen(after);
    const char *end = *before ? strstr(start, before) : strchr(start, '\0');

    fwrite(start, 1, (size_t)(end - start), out);
}

void
yp_page_open(FILE *out)
{
    put_markup(out, "", "{{style}}");
    fputs((const char *)style, out);
    put_markup(out, "{{style}}", "{{data}}");
    fputc('{', out);
}

void
yp_page_end_object(FILE *out, const struct yp_page *page)
{
    fputs("\"notes\":[", out);
    for (size_t i = 0; i < page->note_count; i++) {
        if (i > 0) fputc(',', out);
        yp_put_json(out, page->notes[i]);
    }
    fputs("]}", out);
}

void
yp_page_close(FILE *out, const struct yp_page *page)
{
    yp_page_end_object(out, page);
    put_markup(out, "{{data}}", "{{script}}");
    fputs((const char *)script, out);
    put_markup(out, "{{script}}", "");
}

static void
put_stacks(struct yp_page_writer *writer)
{
    struct yp_outline outline = yp_page_write_tree(writer);

    if (yp_has_stacks(writer->profile->info)) {
        yp_page_write_calls(writer);
        yp_page_write_timeline(writer, &outline);
    }
    yp_outline_free(&outline);
}

void
yp_page_write(FILE *out, struct yp_page *page)
{
    struct yp_page_writer writer = yp_page_writer_make(out, page);
    struct yp_page_source source = {0};

    if (!page->source)
        YP_PAGE_NOTE(page, "Source, and the operands of instructions, are left out: --no-source.");
    if (page->input.min_percent > 0)
        YP_PAGE_NOTE(page, "Rows and nodes under %g%% of the run are left out: --min-percent.",
                     page->input.min_percent);
    yp_page_open(out);
    yp_page_write_run(&writer);
    yp_page_write_tables(&writer, &source);
    put_stacks(&writer);
    malloc_trim(0); /* the large blocks of a table would not reuse the small ones just freed */
    yp_page_write_source(&writer, &source);

    struct yp_flat methods = yp_flat_table(writer.profile, YP_BY_METHOD);
    yp_page_write_names(&writer, &methods);
    yp_flat_free(&methods);
    yp_page_write_summaries(&writer);
    put_pictures(out, page);
    yp_page_close(out, page);
    yp_page_writer_free(&writer);
}

void
yp_page_free(struct yp_page *page)
{
    free(page->pictures);
    free((void *)page->notes);
    yp_arena_free(&page->arena);
}
