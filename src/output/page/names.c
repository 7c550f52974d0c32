/* The page's numbering of measures, methods and paths. */
#include "output/page/writer.h"

#include "analysis/label.h"

#include <inttypes.h>
#include <uthash.h>

struct yp_page_path {
    const char *path;
    uint32_t number;
    UT_hash_handle hh;
};

struct yp_page_writer
yp_page_writer_make(FILE *out, struct yp_page *page)
{
    const struct yp_profile *profile = page->input.profile;
    struct yp_page_writer writer = {.out = out, .page = page, .profile = profile};

    if (!profile) return writer;
    writer.method_numbers = yp_alloc(profile->info->method_count, sizeof *writer.method_numbers);
    for (const struct yp_measure *measure = yp_measures; measure->name; measure++)
        if (!measure->sum && yp_measure_of(measure, &profile->root->total))
            writer.fields[writer.field_count++] = measure;
    return writer;
}

void
yp_page_writer_free(struct yp_page_writer *writer)
{
    HASH_CLEAR(hh, writer->paths);
    free((void *)writer->methods);
    free(writer->method_numbers);
}

uint32_t
yp_page_method(struct yp_page_writer *writer, const struct yp_method *method)
{
    if (!method) return 0;
    if (!writer->method_numbers[method->index]) {
        *YP_APPEND(writer->methods, writer->method_count) = method;
        writer->method_numbers[method->index] = (uint32_t)writer->method_count;
    }
    return writer->method_numbers[method->index];
}

uint32_t
yp_page_known_path(const struct yp_page_writer *writer, const char *path)
{
    struct yp_page_path *entry = NULL;

    HASH_FIND_STR(writer->paths, path, entry);
    return entry ? entry->number : 0;
}

uint32_t
yp_page_path(struct yp_page_writer *writer, const char *path)
{
    uint32_t known = yp_page_known_path(writer, path);
    if (known || !*path) return known;

    struct yp_page_path *entry = yp_arena_alloc(&writer->page->arena, sizeof *entry);
    entry->path = yp_arena_sprintf(&writer->page->arena, "%s", path);
    entry->number = HASH_COUNT(writer->paths) + 1;
    HASH_ADD_KEYPTR(hh, writer->paths, entry->path, strlen(entry->path), entry);
    return entry->number;
}

/* The names of the script's `formats`. */
const char *
yp_page_type(enum yp_column_type type)
{
    static const char *const names[] = {
        [YP_COLUMN_TEXT] = "text",  [YP_COLUMN_COUNT] = "count",    [YP_COLUMN_ID] = "id",
        [YP_COLUMN_TIME] = "time",  [YP_COLUMN_BYTES] = "bytes",    [YP_COLUMN_SHARE] = "percent",
        [YP_COLUMN_REAL] = "count", [YP_COLUMN_REAL_TIME] = "time", [YP_COLUMN_PERCENT] = "percent",
    };

    return names[type];
}

/* A page has millions of these, and fprintf is slow. */
void
yp_pack(FILE *out, int64_t number)
{
    char digits[sizeof "9223372036854775808"];
    size_t count = 0;

    if (number < 0) putc_unlocked('-', out);
    for (; number; number /= 10) digits[count++] = (char)('0' + llabs(number % 10));
    while (count) putc_unlocked(digits[--count], out);
    putc_unlocked(',', out);
}

void
yp_pack_figures(const struct yp_page_writer *writer, const struct yp_figures *figures)
{
    for (size_t i = 0; i < writer->field_count; i++)
        yp_pack(writer->out, yp_measure_of(writer->fields[i], figures));
}

void
yp_pack_row(const struct yp_page_writer *writer, const struct yp_row *row)
{
    yp_pack(writer->out, row->count);
    for (enum yp_extent extent = YP_SELF; extent < YP_EXTENTS; extent++) {
        struct yp_figures figures = yp_cost_get(&row->cost, extent);

        yp_pack_figures(writer, &figures);
    }
}

/* A measure is a sum of fields, which trying it on each of them finds. */
static void
put_measure(const struct yp_page_writer *writer, const struct yp_measure *measure)
{
    const char *separator = "";

    fprintf(writer->out, "{\"key\":\"%s\",\"title\":\"%s\",\"type\":\"%s\",\"fields\":[",
            measure->name, measure->page_title ? measure->page_title : "",
            yp_page_type(yp_column_type_of(measure)));
    for (size_t i = 0; i < writer->field_count; i++) {
        struct yp_figures one = {0};

        *(int64_t *)((char *)&one + writer->fields[i]->offset) = 1;
        if (!yp_measure_of(measure, &one)) continue;
        fprintf(writer->out, "%s%zu", separator, i);
        separator = ",";
    }
    fputs("]}", writer->out);
}

static void
put_measures(const struct yp_page_writer *writer)
{
    FILE *out = writer->out;

    fputs("\"fields\":[", out);
    for (size_t i = 0; i < writer->field_count; i++)
        fprintf(out, "%s\"%s\"", i ? "," : "", writer->fields[i]->name);
    fputs("],\n\"measures\":[", out);
    for (const struct yp_measure *measure = yp_measures; measure->name; measure++) {
        if (measure != yp_measures) fputs(",\n", out);
        put_measure(writer, measure);
    }
    fputs("],\n", out);
}

static const char *
kind_of(const struct yp_method *method)
{
    if (!method->code) return method->is_native ? "native" : "c";
    return yp_is_own_path(method->path) ? "own" : "library";
}

static void
put_methods(struct yp_page_writer *writer)
{
    FILE *out = writer->out;

    fputs("\"methods\":[", out);
    for (size_t i = 0; i < writer->method_count; i++) {
        const struct yp_method *method = writer->methods[i];

        fputs(i ? ",\n[" : "[", out);
        yp_put_json(out, yp_label(&writer->page->arena, method));
        fputc(',', out);
        yp_put_json(out, method->owner);
        fprintf(out, ",\"%s\",%" PRIu32 ",%" PRId32 "]", kind_of(method),
                yp_page_path(writer, method->path), method->line);
    }
    fputs("],\n", out);
}

static void
put_method_rows(const struct yp_page_writer *writer, const struct yp_flat *rows)
{
    fputs("\"methodRows\":\"", writer->out);
    for (const struct yp_row *row = rows->rows; row < rows->rows + rows->count; row++) {
        if (!row->method || !writer->method_numbers[row->method->index]) continue;
        yp_pack(writer->out, writer->method_numbers[row->method->index]);
        yp_pack_row(writer, row);
    }
    fputs("\",\n", writer->out);
}

void
yp_page_write_names(struct yp_page_writer *writer, const struct yp_flat *rows)
{
    FILE *out = writer->out;

    put_measures(writer);
    put_methods(writer);
    if (rows) put_method_rows(writer, rows);
    fputs("\"paths\":[", out);
    for (const struct yp_page_path *entry = writer->paths; entry; entry = entry->hh.next) {
        fputs(entry->number > 1 ? ",\n[" : "[", out);
        yp_put_json(out, entry->path);
        fputc(',', out);
        yp_put_json(out, yp_file_label(&writer->page->arena, entry->path));
        fprintf(out, ",%d]", yp_is_own_path(entry->path));
    }
    fputs("],\n", out);
}
