/* A table as aligned text, in human units, fitted to the terminal. */
#include "output/text/cell.h"
#include "output/text/escape.h"
#include "output/text/units.h"
#include "support/memory.h"

#include <inttypes.h>
#include <langinfo.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    GAP = 2,
    ROOMY_NAME = 28, /* optional columns go before a name gets less than this */
    LONG_NAME = 2 * ROOMY_NAME,
    SHORTEST_NAME = 14,
    WIDEST_PADDING = 72, /* one long name must not push the next column away in every row */
    HOT_PERCENT = 10,
    WARM_PERCENT = 2,
};

#define BOLD "\033[1m"
#define DIM "\033[2m"
#define RED "\033[31m"
#define YELLOW "\033[33m"
#define PLAIN "\033[0m"

struct slot {
    const struct yp_column *column;
    size_t width;
};

struct layout {
    const struct yp_table_style *style;
    bool (*is_minor)(const void *row);
    struct slot slots[YP_MAX_COLUMNS];
    size_t count;
};

static bool
locale_is_utf8(void)
{
    locale_t locale = newlocale(LC_CTYPE_MASK, "", NULL);
    bool utf8 = locale && strcmp(nl_langinfo_l(CODESET, locale), "UTF-8") == 0;

    if (locale) freelocale(locale);
    return utf8;
}

struct yp_table_style
yp_table_style(FILE *out, enum yp_table_format format)
{
    struct yp_table_style style = {.format = format};
    const char *no_colour = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    struct winsize size;

    if (!isatty(fileno(out))) return style;
    if (ioctl(fileno(out), TIOCGWINSZ, &size) == 0) style.width = size.ws_col;
    style.colour = !(no_colour && *no_colour) && !(terminal && strcmp(terminal, "dumb") == 0);
    style.unicode = locale_is_utf8();
    return style;
}

static struct yp_human
format_number(const struct yp_column *column, const void *row, double value)
{
    struct yp_human human = {""};

    switch (column->type) {
    case YP_COLUMN_COUNT: return yp_human_count(yp_cell_integer(column, row));
    case YP_COLUMN_TIME:
    case YP_COLUMN_REAL_TIME: return yp_human_time(value);
    case YP_COLUMN_BYTES: return yp_human_bytes(value);
    case YP_COLUMN_SHARE:
    case YP_COLUMN_PERCENT: return yp_human_percent(value);
    case YP_COLUMN_ID:
        snprintf(human.text, sizeof human.text, "%" PRId64, yp_cell_integer(column, row));
        return human;
    default:
        snprintf(human.text, sizeof human.text, fabs(value) < 1e6 ? "%.1f" : "%.2e", value);
        return human;
    }
}

/* With no row, returns the title. */
static char *
format_cell(const struct yp_column *column, const void *row)
{
    if (!row) return yp_printable(column->title);
    if (yp_cell_is_empty(column, row)) return yp_sprintf("%s", "");
    if (column->type == YP_COLUMN_TEXT) return yp_printable(yp_cell_text(column, row));

    double value = yp_cell_number(column, row);
    return yp_sprintf("%s%s", column->flags & YP_COLUMN_SIGNED && value > 0 ? "+" : "",
                      format_number(column, row, value).text);
}

static const char *
colour_of(const struct layout *layout, const struct yp_column *column, const void *row)
{
    if (!layout->style->colour) return NULL;
    if (!row) return BOLD;
    if (column->flags & YP_COLUMN_DIM || (layout->is_minor && layout->is_minor(row))) return DIM;
    if (column->type != YP_COLUMN_SHARE && column->type != YP_COLUMN_PERCENT) return NULL;

    double percent = yp_cell_number(column, row);
    if (percent >= HOT_PERCENT) return RED;
    return percent >= WARM_PERCENT ? YELLOW : NULL;
}

static void
add_slots(struct layout *layout, const struct yp_table *table, unsigned name_flag)
{
    for (size_t i = 0; i < table->column_count; i++) {
        const struct yp_column *column = &table->columns[i];
        size_t width = 0;

        if (!column->title || (column->flags & YP_COLUMN_NAME) != name_flag) continue;
        for (size_t row = 0; row < table->row_count; row++) {
            char *text = format_cell(column, yp_table_row(table, row));

            width = MAX(width, yp_text_width(text));
            free(text);
        }
        if (width > 0 || !(column->flags & YP_COLUMN_HIDE_ZERO))
            layout->slots[layout->count++] =
                (struct slot){column, MAX(width, yp_text_width(column->title))};
    }
}

static size_t
capped_width(const struct slot *slot, size_t name_width)
{
    uint64_t flags = slot->column->flags;

    if (!(flags & YP_COLUMN_NAME)) return slot->width;
    return MIN(slot->width,
               flags & YP_COLUMN_DIM ? MAX(name_width / 2, SHORTEST_NAME) : name_width);
}

/* The width of a line, if no name took more than `name_width`, nor a remark more than half that. */
static size_t
line_width(const struct layout *layout, size_t name_width)
{
    size_t width = 0;

    for (size_t i = 0; i < layout->count; i++)
        width += (i ? GAP : 0) + capped_width(&layout->slots[i], name_width);
    return width;
}

/* The least that a line should have, before its optional columns go. */
static size_t
roomy_width(const struct layout *layout)
{
    size_t width = line_width(layout, ROOMY_NAME);

    for (const struct slot *slot = layout->slots; slot < layout->slots + layout->count; slot++)
        if (slot->column->flags & YP_COLUMN_LONG)
            width += capped_width(slot, LONG_NAME) - capped_width(slot, ROOMY_NAME);
    return width;
}

static void
fit(struct layout *layout, size_t width)
{
    size_t name_width = 2 * width;

    for (size_t i = layout->count; i-- > 0 && roomy_width(layout) > width;) {
        if (!(layout->slots[i].column->flags & YP_COLUMN_OPTIONAL)) continue;
        layout->count--;
        memmove(&layout->slots[i], &layout->slots[i + 1],
                (layout->count - i) * sizeof(struct slot));
    }
    while (name_width > SHORTEST_NAME && line_width(layout, name_width) > width) name_width--;
    for (size_t i = 0; i < layout->count; i++)
        layout->slots[i].width = capped_width(&layout->slots[i], name_width);
}

/* Of what a tree puts before a name, such as "[+6] │ └ ". */
static size_t
guides_width(const char *text)
{
    size_t level = *text == '[' ? strspn(text, "[+0123456789]") : 0;

    return yp_text_width(text) - yp_text_width(text + level + strspn(text + level, " │├└"));
}

static void
shorten(char *text, const struct slot *slot)
{
    if (slot->column->flags & YP_COLUMN_NESTED)
        yp_elide(text, slot->width, guides_width(text));
    else if (slot->column->flags & YP_COLUMN_INDENTED)
        yp_elide(text, slot->width, slot->width);
    else if (slot->column->flags & YP_COLUMN_DIM)
        yp_elide(text, slot->width, 0);
    else
        yp_shorten(text, slot->width);
}

static void
write_line(FILE *out, const struct layout *layout, const void *row)
{
    size_t spaces = 0; /* held back, so that no line ends in them */

    for (size_t i = 0; i < layout->count; i++) {
        const struct slot *slot = &layout->slots[i];
        const char *colour = colour_of(layout, slot->column, row);
        char *text = format_cell(slot->column, row);
        bool left = slot->column->type == YP_COLUMN_TEXT;

        if (layout->style->width) shorten(text, slot);

        size_t room = layout->style->width ? slot->width : MIN(slot->width, WIDEST_PADDING);
        size_t padding = room - MIN(room, yp_text_width(text));
        spaces += left ? 0 : padding;
        if (*text) {
            fprintf(out, "%*s%s%s%s", (int)spaces, "", colour ? colour : "", text,
                    colour ? PLAIN : "");
            spaces = 0;
        }
        spaces += GAP + (left ? padding : 0);
        free(text);
    }
    fputc('\n', out);
}

void
yp_table_write_text(FILE *out, const struct yp_table *table, const struct yp_table_style *style)
{
    struct layout layout = {.style = style, .is_minor = table->is_minor};

    add_slots(&layout, table, 0);
    add_slots(&layout, table, YP_COLUMN_NAME);
    if (style->width) fit(&layout, style->width);
    write_line(out, &layout, NULL);
    for (size_t i = 0; i < table->row_count; i++) write_line(out, &layout, yp_table_row(table, i));
}

struct yp_list_line
yp_list_line_begin(FILE *out, const char *label, int label_width)
{
    fprintf(out, "%-*s", label_width, label);
    return (struct yp_list_line){out, yp_table_style(out, YP_TABLE_TEXT).width, (size_t)label_width,
                                 (size_t)label_width};
}

void
yp_list_line_add(struct yp_list_line *line, const char *name, const char *value)
{
    size_t length = strlen(name) + strlen(" ") + strlen(value);

    if (line->column > line->indent && line->width &&
        line->column + length + strlen(", ,") > line->width) {
        fprintf(line->out, ",\n%*s", (int)line->indent, "");
        line->column = line->indent;
    } else if (line->column > line->indent) {
        line->column += (size_t)fprintf(line->out, ", ");
    }
    line->column += (size_t)fprintf(line->out, "%s %s", name, value);
}
