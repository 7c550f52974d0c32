/* Which tables the page has. One that cannot be made has no rows, and a note that says why. */
#include "output/page/writer.h"

#include "output/tables/tables.h"

#include <malloc.h>
#include <stdlib.h>

static const char *
why_not(struct yp_page *page, const struct yp_view *view)
{
    const struct yp_view_input *input = &page->input;
    const struct yp_process *run = &yp_run_info(input->run)->overall;

    if (!yp_mode_has(run->mode, view->abilities))
        return yp_arena_sprintf(
            &page->arena, "a %s recording does not have this; record with --mode %s",
            yp_mode_name(run->mode), yp_modes_with(view->abilities, " or ").text);
    if (view->flags & ~run->flags) return view->without_flags;
    /* Filters of frames are meant for the page's other views. */
    if (!view->accepts || view->accepts == yp_accepts_no_frames) return NULL;
    return view->accepts(input->query, NULL, input->error) ? NULL : input->error->message;
}

/* `built` is the view's table if the overview has made it already, or else NULL. It is emptied,
 * since those of a large program don't all fit in memory. */
static void
put_view(struct yp_page_writer *writer, const struct yp_view *view, struct yp_view_table *built,
         struct yp_page_source *source)
{
    struct yp_page *page = writer->page;
    struct yp_view_table own = {0}, *result = built ? built : &own;
    struct yp_grid grid = {view->name, view->page_title,
                           yp_arena_sprintf(&page->arena, "report --by %s", view->name),
                           .note = why_not(page, view)};

    page->input.view = view;
    if (built || (!grid.note && view->build(&page->input, result))) {
        grid.table = result->table;
        grid.of_rows = result->view != NULL;
        grid.note = result->footnote;
    } else if (!grid.note) {
        grid.note = page->input.error->message;
    }
    yp_page_write_grid(writer, &grid, source);
    fputs(",\n", writer->out);
    yp_view_table_free(result);
    *result = (struct yp_view_table){0};
    malloc_trim(0);
}

static void
put_gc_tables(struct yp_page_writer *writer, struct yp_page_source *source)
{
    struct yp_page *page = writer->page;
    const char *no_collections = yp_mode_has(writer->profile->mode, YP_HAS_CLOCK)
                                     ? "no collection ran"
                                     : "a count recording has no collections";
    struct yp_grid grids[] = {
        {"trigger", "GC triggers", "gc", no_collections,
         .table = yp_trigger_table(page->triggers, true, &page->arena)},
        {"pool", "Size pools", "gc --pools",
         "size pools are known for whole processes, in any mode but count",
         .table = page->heap ? yp_pool_table(page->heap, &page->arena) : (struct yp_table){0}},
        {"collection", "Collections", "gc", no_collections,
         .table = yp_collection_table(page->log)},
    };

    for (struct yp_grid *grid = grids; grid < grids + YP_LENGTH(grids); grid++) {
        if (grid->table.row_count) grid->note = NULL;
        if (grid > grids) fputs(",\n", writer->out);
        yp_page_write_grid(writer, grid, source);
        free(grid->table.rows);
    }
}

static struct yp_view_table *
section_of(struct yp_overview *overview, const struct yp_view *view)
{
    for (size_t i = 0; i < overview->section_count; i++)
        if (overview->sections[i].view == view) return &overview->sections[i].rows;
    return NULL;
}

void
yp_page_write_tables(struct yp_page_writer *writer, struct yp_page_source *source)
{
    struct yp_view_input whole = writer->page->input;
    struct yp_overview overview;

    whole.min_percent = 0;

    bool made = yp_overview_make(&whole, &overview);
    if (!made) YP_PAGE_NOTE(writer->page, "Findings are left out: %s.", whole.error->message);
    yp_page_write_overview(writer->out, &overview);
    if (!made || writer->page->input.min_percent > 0) {
        yp_overview_free(&overview);
        overview = (struct yp_overview){0};
    }
    fputs("\"tables\":[", writer->out);
    for (const struct yp_view *const *view = yp_views; *view; view++)
        if ((*view)->page_title) put_view(writer, *view, section_of(&overview, *view), source);
    yp_overview_free(&overview);
    put_gc_tables(writer, source);
    fputs("],\n", writer->out);
}
