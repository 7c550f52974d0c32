/* An overview as text. */
#include "output/overview/overview.h"

#include "output/text/cell.h"
#include "output/text/escape.h"
#include "output/text/units.h"

#include <stdlib.h>
#include <string.h>

enum { TOP_ROWS = 5, FEWER_ROWS = 3, FIGURES_SHOWN = 2, KINDS = 3 };

#define SHOWN_AS_ZERO 0.05

static void
write_parts(FILE *out, const struct yp_overview *overview)
{
    struct yp_list_line line = yp_list_line_begin(out, "Time", sizeof "Time ");

    for (size_t i = 0; i < overview->part_count; i++) {
        const struct yp_time_part *part = &overview->parts[i];
        double percent = 100 * (double)part->ns / (double)overview->whole_ns;

        if (percent >= SHOWN_AS_ZERO)
            yp_list_line_add(&line, part->name, yp_human_percent(percent).text);
    }
    fputs("\n\n", out);
}

/* Keeps the leading figures, and the names. */
static void
keep_main_columns(struct yp_table *table, size_t figures)
{
    size_t kept = 0;

    for (size_t i = 0; i < table->column_count; i++) {
        const struct yp_column *column = &table->columns[i];
        bool name = column->flags & YP_COLUMN_NAME;

        if (!column->title || (!name && !figures)) continue;
        figures -= !name;
        table->columns[kept++] = *column;
    }
    table->column_count = kept;
}

/* In `gc` mode, most code has none. */
static bool
has_no_figure(const struct yp_table *table, size_t row)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].type != YP_COLUMN_TEXT &&
            yp_cell_number(&table->columns[i], yp_table_row(table, row)) != 0)
            return false;
    return true;
}

static void
write_rows(FILE *out, const struct yp_table *whole, size_t rows, size_t figures)
{
    if (!whole) return;

    struct yp_table_style style = yp_table_style(out, YP_TABLE_TEXT);
    struct yp_table table = *whole;
    if (table.row_count > rows) table.row_count = rows;
    keep_main_columns(&table, figures);
    while (table.row_count > 0 && has_no_figure(&table, table.row_count - 1)) table.row_count--;
    if (table.row_count == 0) return;
    yp_table_write(out, &table, &style);
    fputc('\n', out);
}

static bool
is_of_kind(const struct yp_table *marks, size_t row, const char *const kinds[KINDS])
{
    const char *kind = yp_cell_text(yp_table_column(marks, "kind"), yp_table_row(marks, row));

    for (size_t i = 0; i < KINDS; i++)
        if (strcmp(kind, kinds[i]) == 0) return true;
    return false;
}

/* One request's layout and view would otherwise keep every other endpoint off the screen. */
static void
write_marks(FILE *out, const struct yp_overview *overview, size_t rows)
{
    static const char *const units[KINDS] = {"request", "job", "test"};
    static const char *const parts[KINDS] = {"view", "factory", "initializer"};
    const struct yp_table *all = yp_overview_table(overview, "mark");
    if (!all) return;

    bool without_parts = false;
    for (size_t i = 0; i < all->row_count && !overview->under_mark; i++)
        without_parts |= is_of_kind(all, i, units);

    struct yp_table table = *all;
    table.rows = yp_alloc(rows, table.row_size);
    table.row_count = 0;
    for (size_t i = 0; i < all->row_count && table.row_count < rows; i++)
        if (!without_parts || !is_of_kind(all, i, parts))
            memcpy((char *)table.rows + table.row_count++ * table.row_size, yp_table_row(all, i),
                   table.row_size);
    write_rows(out, &table, rows, FIGURES_SHOWN + 2);
    free(table.rows);
}

static void
write_top(FILE *out, const struct yp_overview *overview, const char *view, size_t rows,
          size_t figures)
{
    write_rows(out, yp_overview_table(overview, view), rows, figures);
}

static void
write_command(FILE *out, const char *before, const char *command, const char *arguments)
{
    fprintf(out, "%syarv-prof ", before);
    yp_put_printable(out, command);
    yp_put_printable(out, arguments);
    fputc('\n', out);
}

static void
write_findings(FILE *out, const struct yp_overview *overview, const char *arguments)
{
    for (size_t i = 0; i < overview->finding_count; i++) {
        fputs("* ", out);
        yp_put_printable(out, overview->findings[i].text);
        write_command(out, "\n    ", overview->findings[i].command, arguments);
    }
    if (overview->finding_count) fputc('\n', out);
}

void
yp_overview_write(FILE *out, const struct yp_overview *overview, const char *arguments)
{
    /* These leave the other tables less room. */
    size_t rows = yp_overview_table(overview, "mark") || yp_overview_table(overview, "retained")
                      ? FEWER_ROWS
                      : TOP_ROWS;

    if (overview->part_count) write_parts(out, overview);
    write_top(out, overview, "retained", rows, FIGURES_SHOWN + 1);
    write_marks(out, overview, rows);
    write_top(out, overview, "method", overview->info->census_count ? rows : TOP_ROWS,
              FIGURES_SHOWN);
    write_top(out, overview, "line", rows, FIGURES_SHOWN);
    write_top(out, overview, "insn", FEWER_ROWS, FIGURES_SHOWN);
    write_findings(out, overview, arguments);
    write_command(out, "# Any table in full: ", "report --by method", arguments);
    write_command(out, "# All of it, in a browser: ", "html", arguments);
}
