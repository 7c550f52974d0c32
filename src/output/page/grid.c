/* A table for the page, with the columns that it has in text. */
#include "output/page/writer.h"

#include "output/text/cell.h"

#include <string.h>
#include <sys/param.h>

enum {
    MOST_ROWS = 1000,  /* by each column, so that a sort by any has the true first rows */
    SOURCE_ROWS = 100, /* the first, whose lines of source are sure to be on the page */
};

static const struct yp_column *
column_keyed(const struct yp_table *table, const char *key)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].key && strcmp(table->columns[i].key, key) == 0)
            return &table->columns[i];
    return NULL;
}

/* The rows that are greatest so far in one column. */
struct leaders {
    struct leader {
        double value;
        size_t row;
    } rows[2 * MOST_ROWS];
    size_t count;
    double floor;
    bool filled; /* some cell of the column is not empty */
};

static int
compare_leaders(const void *left, const void *right)
{
    const struct leader *a = left, *b = right;

    return a->value != b->value ? YP_COMPARE(b->value, a->value) : YP_COMPARE(a->row, b->row);
}

static void
thin(struct leaders *leaders)
{
    if (leaders->count <= MOST_ROWS) return;
    qsort(leaders->rows, leaders->count, sizeof *leaders->rows, compare_leaders);
    leaders->count = MOST_ROWS;
    leaders->floor = leaders->rows[MOST_ROWS - 1].value;
}

/* What of a table goes on the page. */
struct choice {
    const struct yp_column *columns[YP_MAX_COLUMNS];
    size_t column_count;
    bool *rows; /* a flag for each */
};

static void
consider(struct leaders *leaders, const struct yp_column *column, const void *cells, size_t row)
{
    double value = column->type == YP_COLUMN_TEXT ? 0 : fabs(yp_cell_number(column, cells));

    if (!leaders->filled) leaders->filled = !yp_cell_is_empty(column, cells);
    if (!(value > leaders->floor)) return;
    leaders->rows[leaders->count++] = (struct leader){value, row};
    if (leaders->count == YP_LENGTH(leaders->rows)) thin(leaders);
}

/* It reads each row once, since that can mean making its text. */
static struct choice
choose(const struct yp_table *table)
{
    struct choice choice = {.rows = yp_alloc(table->row_count, sizeof *choice.rows)};
    struct leaders *leaders = yp_alloc(table->column_count, sizeof *leaders);

    for (size_t row = 0; row < table->row_count; row++) {
        const void *cells = yp_table_row(table, row);

        choice.rows[row] = row < MOST_ROWS;
        for (size_t i = 0; i < table->column_count; i++)
            if (table->columns[i].title) consider(&leaders[i], &table->columns[i], cells, row);
    }
    for (size_t i = 0; i < table->column_count; i++) {
        const struct yp_column *column = &table->columns[i];
        struct leaders *one = &leaders[i];

        if (!column->title || (column->flags & YP_COLUMN_HIDE_ZERO && !one->filled)) continue;
        choice.columns[choice.column_count++] = column;
        thin(one);
        for (size_t each = 0; each < one->count; each++) choice.rows[one->rows[each].row] = true;
    }
    free(leaders);
    return choice;
}

/* Says which of an entry's figures a column has, so that the script can fill it for a selection. */
static void
put_figure(const struct yp_page_writer *writer, const struct yp_column *column)
{
    const struct yp_measure *total = yp_measure_named("total");
    const struct yp_measure *measure =
        column->offset == offsetof(struct yp_entry, total_ns) ? total : NULL;
    const char *extent = "total";

    for (const struct yp_measure *field = yp_measures; field->name; field++) {
        if (field->sum) continue;
        if (column->offset == offsetof(struct yp_entry, total) + field->offset) measure = field;
        if (column->offset != offsetof(struct yp_entry, self) + field->offset) continue;
        measure = field;
        extent = "self";
    }
    if (column->offset == offsetof(struct yp_entry, count)) fputs(",\"counts\":1", writer->out);
    if (!measure) return;
    fprintf(writer->out, ",\"extent\":\"%s\",\"measure\":\"%s\"", extent, measure->name);
    if (column->type != YP_COLUMN_SHARE) return;
    if (column->whole != yp_measure_of(measure, &writer->profile->root->total)) measure = total;
    fprintf(writer->out, ",\"base\":\"%s\"", measure->name);
}

static void
put_column(const struct yp_page_writer *writer, const struct yp_grid *grid,
           const struct yp_column *column)
{
    bool variance = column->key && strcmp(column->key, "variance") == 0;

    fputs("{\"title\":", writer->out);
    yp_put_json(writer->out, column->title);
    fprintf(writer->out, ",\"type\":\"%s\",\"name\":%d,\"dim\":%d,\"signed\":%d",
            variance ? "variance" : yp_page_type(column->type), !!(column->flags & YP_COLUMN_NAME),
            !!(column->flags & YP_COLUMN_DIM), !!(column->flags & YP_COLUMN_SIGNED));
    if (grid->of_rows) put_figure(writer, column);
    fputc('}', writer->out);
}

static void
put_cell(FILE *out, const struct yp_column *column, const void *row)
{
    fputc(',', out);
    if (column->type == YP_COLUMN_TEXT)
        yp_put_json(out, yp_cell_text(column, row));
    else if (isfinite(yp_cell_number(column, row)))
        fprintf(out, "%.15g", round(yp_cell_number(column, row) * 1000) / 1000);
    else
        fputs("null", out);
}

/* Begins a row with what it leads to: a method, a path and a line. */
static void
put_link(struct yp_page_writer *writer, const struct yp_grid *grid, size_t index,
         struct yp_page_source *source)
{
    const struct yp_column *path = column_keyed(&grid->table, "path");
    const struct yp_column *line = column_keyed(&grid->table, "line");
    struct yp_row row = {.path = ""};

    if (grid->of_rows) {
        row = ((const struct yp_row *)grid->table.rows)[index];
    } else if (path && line) {
        const void *cells = yp_table_row(&grid->table, index);

        row.path = yp_cell_text(path, cells);
        row.line = MAX(yp_cell_integer(line, cells), 0);
    }
    fprintf(writer->out, "[%u,%u,%lld", (unsigned)yp_page_method(writer, row.method),
            (unsigned)yp_page_path(writer, row.path), (long long)row.line);
    if (source && index < SOURCE_ROWS) yp_page_want_line(writer, source, row.path, row.line);
}

/* Returns how many it wrote. */
static size_t
put_rows(struct yp_page_writer *writer, const struct yp_grid *grid, const struct choice *choice,
         struct yp_page_source *source)
{
    size_t written = 0;

    for (size_t row = 0; row < grid->table.row_count; row++) {
        if (!choice->rows[row]) continue;
        fputs(written++ ? ",\n" : "\n", writer->out);
        put_link(writer, grid, row, source);

        const void *cells = yp_table_row(&grid->table, row);
        for (size_t i = 0; i < choice->column_count; i++)
            put_cell(writer->out, choice->columns[i], cells);
        fputc(']', writer->out);
    }
    return written;
}

void
yp_page_write_grid(struct yp_page_writer *writer, const struct yp_grid *grid,
                   struct yp_page_source *source)
{
    const struct yp_table *table = &grid->table;
    struct choice choice = choose(table);
    FILE *out = writer->out;

    fprintf(out, "{\"key\":\"%s\",\"title\":\"%s\",\"command\":\"%s\",\"note\":", grid->key,
            grid->title, grid->command);
    yp_page_put_lines(out, grid->note ? grid->note : "");
    fputs(",\"columns\":[", out);
    for (size_t i = 0; i < choice.column_count; i++) {
        if (i > 0) fputc(',', out);
        put_column(writer, grid, choice.columns[i]);
    }
    fputs("],\"rows\":[", out);

    size_t written = put_rows(writer, grid, &choice, source);
    free(choice.rows);
    fprintf(out, "],\"omitted\":%zu,\"sure\":%d}", table->row_count - written, MOST_ROWS);
}
