/* An array of structs, described by its columns and written as text, CSV or JSON. */
#ifndef YP_OUTPUT_TEXT_TABLE_H
#define YP_OUTPUT_TEXT_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum yp_column_type {
    YP_COLUMN_TEXT,  /* const char *, not yet escaped; NULL is empty */
    YP_COLUMN_COUNT, /* int64_t, as are the next four; YP_BLANK is empty */
    YP_COLUMN_ID,    /* a number without separators, such as a line or a pid */
    YP_COLUMN_TIME,  /* nanoseconds */
    YP_COLUMN_BYTES,
    YP_COLUMN_SHARE,     /* shown as a percentage of the column's `whole` */
    YP_COLUMN_REAL,      /* double, as are the next two; NAN is empty */
    YP_COLUMN_REAL_TIME, /* nanoseconds */
    YP_COLUMN_PERCENT,
};

#define YP_BLANK INT64_MIN

enum yp_column_flag {
    YP_COLUMN_NAME = 1,      /* in text, goes after the others and is shortened to fit */
    YP_COLUMN_OPTIONAL = 2,  /* in text, is dropped from a narrow terminal, last first */
    YP_COLUMN_HIDE_ZERO = 4, /* in text, zero is empty, and an empty column is dropped */
    YP_COLUMN_SIGNED = 8,    /* in text, has a + when positive; sorts by magnitude */
    YP_COLUMN_DIM = 16,
    YP_COLUMN_ASCENDING = 32, /* sorts smallest first, as text does anyway */
    YP_COLUMN_INDENTED = 64,  /* a name that is shortened at its end, not in its middle */
    YP_COLUMN_NESTED = 128,   /* one that is shortened at its start, after the guides of a tree */
    YP_COLUMN_LONG = 256,     /* a name that needs twice the usual room, such as a sentence */
    /* After a name, where it is or what it is in. */
    YP_COLUMN_REMARK = YP_COLUMN_NAME | YP_COLUMN_DIM | YP_COLUMN_HIDE_ZERO,
};

struct yp_column {
    const char *key;   /* its name in CSV, JSON and --sort; NULL for a column only in text */
    const char *title; /* its heading in text; NULL for a column only in CSV and JSON */
    enum yp_column_type type;
    size_t offset; /* of its value in a row */
    uint64_t flags;
    int64_t whole;
};

/* A column for a field of `struct row`. */
#define YP_COLUMN(row, key, title, type, field, flags)                                             \
    {                                                                                              \
        key, title, YP_COLUMN_##type, offsetof(struct row, field), flags, 0                        \
    }

enum { YP_MAX_COLUMNS = 80 };

struct yp_table {
    void *rows;
    size_t row_size;
    size_t row_count;
    /* If the columns describe another struct than the rows are, this makes it from one, when it is
     * needed. What it returns lasts until its next call. */
    const void *(*present)(void *presenter, const void *row);
    void *presenter;
    bool (*is_minor)(const void *row); /* for rows that text shows dimmed, or NULL */
    size_t column_count;
    struct yp_column columns[YP_MAX_COLUMNS];
};

/* Starts a table, with no columns, on an array that stays the caller's. */
#define YP_TABLE(array, count)                                                                     \
    {                                                                                              \
        .rows = (array), .row_size = sizeof *(array), .row_count = (count)                         \
    }

enum yp_table_format { YP_TABLE_TEXT, YP_TABLE_CSV, YP_TABLE_JSON };

struct yp_table_style {
    enum yp_table_format format;
    size_t width; /* of the terminal, or 0 to shorten nothing */
    bool colour;
    bool unicode; /* the terminal can draw lines */
};

/* Returns the style for a stream: fitted and coloured only on a terminal, and never coloured under
 * NO_COLOR. */
struct yp_table_style yp_table_style(FILE *out, enum yp_table_format format);

void yp_table_add(struct yp_table *table, const struct yp_column *columns, size_t count);

/* Finds a column by its key, with or without its _ns, or by its title. Returns NULL if none. */
const struct yp_column *yp_table_column(const struct yp_table *table, const char *name);

/* Finds a column of numbers by its title or the title's first word. In text, that can be another
 * figure than the key of the same name. Returns NULL if none. */
const struct yp_column *yp_table_shown_figure(const struct yp_table *table, const char *name);

/* Reorders the rows: numbers largest first, text in byte order. Equal rows keep their order. */
void yp_table_sort(struct yp_table *table, const struct yp_column *column);

/* JSON is an array with an object for each row. */
void yp_table_write(FILE *out, const struct yp_table *table, const struct yp_table_style *style);

/* A labelled list of names and values, which wraps under its first item. The caller ends the line.
 */
struct yp_list_line {
    FILE *out;
    size_t width, indent, column;
};

struct yp_list_line yp_list_line_begin(FILE *out, const char *label, int label_width);
void yp_list_line_add(struct yp_list_line *line, const char *name, const char *value);

#endif
