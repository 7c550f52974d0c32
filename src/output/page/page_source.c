/* The source and bytecode of the heaviest methods, with each line's figures. */
#include "output/page/writer.h"

#include "analysis/source.h"
#include "output/text/units.h"

#include <string.h>
#include <sys/param.h>

enum {
    MOST_INSTRUCTIONS = 100000,
    MOST_WHOLE_LINES = 20000, /* of the application's files, which are shown whole while it lasts */
    LAST_LINE = 100000,
    LONGEST_METHOD = 500, /* past this many lines, only those with instructions are shown */
    CONTEXT_LINES = 3,
    MOST_LINE_WIDTH = 400,
    CALLEES_FRACTION = 10, /* how much less a method's callees count in ranking it */
};

struct yp_page_file {
    const struct yp_code *code; /* any of its own, by which to find it */
    bool *wanted;               /* by line */
    size_t line_count;
    const struct yp_method **methods; /* those whose bytecode is shown */
    const struct yp_row **rows;
    size_t method_count, row_count;
};

static struct yp_page_file *
file_at(struct yp_page_writer *writer, struct yp_page_source *source, const char *path)
{
    uint32_t number = yp_page_path(writer, path);

    while (source->count <= number) (void)YP_APPEND(source->files, source->count);
    return &source->files[number];
}

static void
want(struct yp_page_file *file, int64_t first, int64_t last)
{
    for (int64_t line = MAX(first, 1); line <= MIN(last, LAST_LINE); line++) {
        while (file->line_count <= (size_t)line) (void)YP_APPEND(file->wanted, file->line_count);
        file->wanted[line] = true;
    }
}

static bool
is_wanted(const struct yp_page_file *file, int64_t line)
{
    return line > 0 && (size_t)line < file->line_count && file->wanted[line];
}

void
yp_page_want_line(struct yp_page_writer *writer, struct yp_page_source *source, const char *path,
                  int64_t line)
{
    if (*path && line > 0 && line <= LAST_LINE)
        want(file_at(writer, source, path), line - CONTEXT_LINES, line + CONTEXT_LINES);
}

static void
want_method(struct yp_page_file *file, const struct yp_method *method, const struct yp_body *body)
{
    *YP_APPEND(file->methods, file->method_count) = method;
    for (; body; body = body->next) {
        const struct yp_code *code = body->code;

        want(file, code->first_line, code->first_line);
        if (method->kind != YP_FRAME_BODY &&
            (int64_t)code->last_line - code->first_line < LONGEST_METHOD)
            want(file, code->first_line, code->last_line);
        for (size_t i = 0; i < code->instruction_count; i++)
            want(file, code->instructions[i].line, code->instructions[i].line);
    }
}

struct ranked_method {
    const struct yp_method *method;
    double share;
    size_t instructions;
};

static int
heaviest_first(const void *left, const void *right)
{
    const struct ranked_method *a = left, *b = right;

    if (a->share != b->share) return YP_COMPARE(b->share, a->share);
    return YP_COMPARE(a->method->index, b->method->index);
}

/* An extension's top level has code too, with no instructions. */
static struct ranked_method *
rank_methods(const struct yp_profile *profile, size_t *count)
{
    struct yp_flat methods = yp_flat_table(profile, YP_BY_METHOD);
    struct ranked_method *ranked = yp_alloc(methods.count, sizeof *ranked);

    for (const struct yp_row *row = methods.rows; row < methods.rows + methods.count; row++) {
        if (!row->method || !*row->path) continue;

        struct yp_figures self = yp_cost_get(&row->cost, YP_SELF);
        struct yp_figures total = yp_cost_get(&row->cost, YP_TOTAL);
        struct ranked_method one = {row->method,
                                    .share = yp_greatest_share(profile, &self) +
                                             yp_greatest_share(profile, &total) / CALLEES_FRACTION};

        for (struct yp_body *body = profile->bodies[row->method->index]; body; body = body->next)
            one.instructions += body->code->instruction_count;
        if (one.instructions) ranked[(*count)++] = one;
    }
    yp_flat_free(&methods);
    qsort(ranked, *count, sizeof *ranked, heaviest_first);
    return ranked;
}

/* Gems can outweigh all of an application, so that has the first turn at half of the room. */
static void
choose_methods(struct yp_page_writer *writer, struct yp_page_source *source)
{
    size_t count = 0, chosen = 0, taken = 0;
    struct ranked_method *ranked = rank_methods(writer->profile, &count);

    for (size_t turn = 1; turn <= 2; turn++) {
        for (struct ranked_method *one = ranked; one < ranked + count; one++) {
            const struct yp_method *method = one->method;

            if (!method || (turn == 1 && !yp_is_own_path(method->path)) ||
                taken + one->instructions > turn * MOST_INSTRUCTIONS / 2)
                continue;
            want_method(file_at(writer, source, method->path), method,
                        writer->profile->bodies[method->index]);
            taken += one->instructions;
            chosen++;
            one->method = NULL;
        }
    }
    if (chosen < count)
        YP_PAGE_NOTE(writer->page,
                     "Source and bytecode are shown for the %s heaviest of %s methods, with the "
                     "application's first.",
                     yp_human_count((int64_t)chosen).text, yp_human_count((int64_t)count).text);
    free(ranked);
}

static const char *
why_no_text(const struct yp_page *page, const struct yp_source *text)
{
    if (!page->source) return "The page was written with --no-source.";
    if (text->state == YP_SOURCE_CHANGED) return "The file has changed since the recording.";
    if (text->state == YP_SOURCE_GONE)
        return "The file cannot be read; if its checkout has moved, give --root.";
    return text->state == YP_SOURCE_NONE ? "This code has no source file." : "";
}

/* An object with the text of each wanted line, by its number. */
static void
put_text(FILE *out, const struct yp_page_file *file, const struct yp_source *text)
{
    size_t written = 0;

    fputs("\"text\":{", out);
    for (size_t i = 0; text->state == YP_SOURCE_SAME && i < text->count; i++) {
        if (!is_wanted(file, (int64_t)i + 1)) continue;

        char *line = yp_printable(text->lines[i]);
        yp_shorten(line, MOST_LINE_WIDTH);
        fprintf(out, "%s\"%zu\":", written++ ? ",\n" : "", i + 1);
        yp_put_json(out, line);
        free(line);
    }
    fputs("},", out);
}

static void
put_lines(struct yp_page_writer *writer, const struct yp_page_file *file)
{
    fputs("\"lines\":\"", writer->out);
    for (size_t i = 0; i < file->row_count; i++) {
        if (file->rows[i]->line > 0 && !is_wanted(file, file->rows[i]->line)) continue;
        yp_pack(writer->out, file->rows[i]->line);
        yp_pack(writer->out, yp_page_method(writer, file->rows[i]->method));
        yp_pack_row(writer, file->rows[i]);
    }
    fputs("\",", writer->out);
}

/* As in `annotate`, an instruction's figures include the C functions that it calls. */
static void
put_spot(struct yp_page_writer *writer, const struct yp_method *method, struct yp_spot spot)
{
    int64_t executions = spot.self.instructions;

    yp_figures_add(&spot.self, &spot.native);
    yp_pack(writer->out, spot.instruction->line);
    yp_pack(writer->out, yp_page_method(writer, method));
    yp_pack(writer->out, spot.instruction->position);
    yp_pack(writer->out, spot.instruction->opcode);
    yp_pack(writer->out,
            yp_mode_has(writer->profile->mode, YP_TAKES_SAMPLES) ? spot.self.samples : executions);
    yp_pack_figures(writer, &spot.self);
}

/* Operands name what the source does, so they go with it. */
static void
put_bytecode(struct yp_page_writer *writer, const struct yp_page_file *file)
{
    const char **operands = NULL;
    size_t count = 0;

    fputs("\"instructions\":\"", writer->out);
    for (size_t i = 0; i < file->method_count; i++) {
        const struct yp_method *method = file->methods[i];

        for (struct yp_body *body = writer->profile->bodies[method->index]; body; body = body->next)
            for (struct yp_spots spots = yp_spots_of(body); yp_next_spot(&spots);) {
                put_spot(writer, method, spots.spot);
                *YP_APPEND(operands, count) = spots.spot.instruction->operands;
            }
    }
    fputs("\",\"operands\":[", writer->out);
    for (size_t i = 0; writer->page->source && i < count; i++) {
        if (i > 0) fputc(',', writer->out);
        yp_put_json(writer->out, operands[i]);
    }
    fputc(']', writer->out);
    free((void *)operands);
}

static void
put_file(struct yp_page_writer *writer, struct yp_page_file *file, size_t *whole_lines)
{
    struct yp_arena arena = {0};
    struct yp_source text = {.state = YP_SOURCE_NONE};

    if (writer->page->source)
        text = yp_source_read(writer->profile->info, file->code,
                              writer->page->input.query->source_root, &arena);
    if (yp_is_own_path(file->code->path) && *whole_lines + text.count <= MOST_WHOLE_LINES) {
        *whole_lines += text.count;
        want(file, 1, (int64_t)text.count);
    }
    fprintf(writer->out, "{\"path\":%u,\"why\":\"%s\",",
            (unsigned)yp_page_path(writer, file->code->path), why_no_text(writer->page, &text));
    put_text(writer->out, file, &text);
    put_lines(writer, file);
    put_bytecode(writer, file);
    fputc('}', writer->out);
    free(text.lines);
    yp_arena_free(&arena);
}

/* NULL unless some of its lines are wanted. */
static struct yp_page_file *
wanted_file(struct yp_page_writer *writer, const struct yp_page_source *source, const char *path)
{
    uint32_t number = yp_page_known_path(writer, path);

    return number < source->count && source->files[number].wanted ? &source->files[number] : NULL;
}

static void
put_files(struct yp_page_writer *writer, struct yp_page_source *source)
{
    const struct yp_info *info = writer->profile->info;
    struct yp_flat lines = yp_flat_table(writer->profile, YP_BY_LINE);
    struct yp_page_file *file;
    size_t written = 0, whole_lines = 0;

    for (size_t i = 0; i < info->code_count; i++) {
        const struct yp_code *code = info->codes[i];

        file = code->instruction_count ? wanted_file(writer, source, code->path) : NULL;
        /* An eval can give itself a file's name, but cannot say where that is. */
        if (file && (!file->code || *code->real_path)) file->code = code;
    }
    for (size_t i = 0; i < lines.count; i++)
        if ((file = wanted_file(writer, source, lines.rows[i].path)))
            *YP_APPEND(file->rows, file->row_count) = &lines.rows[i];
    fputs("\"files\":[", writer->out);
    for (size_t i = 0; i < source->count; i++) {
        if (!source->files[i].code) continue;
        if (written++) fputs(",\n", writer->out);
        put_file(writer, &source->files[i], &whole_lines);
    }
    fputs("],\n", writer->out);
    yp_flat_free(&lines);
}

void
yp_page_write_source(struct yp_page_writer *writer, struct yp_page_source *source)
{
    const struct yp_info *info = writer->profile->info;

    fputs("\"opcodes\":[", writer->out);
    for (size_t i = 0; i < info->opcode_count; i++) {
        if (i > 0) fputc(',', writer->out);
        yp_put_json(writer->out, info->opcodes[i]->name);
    }
    fputs("],\n", writer->out);
    choose_methods(writer, source);
    put_files(writer, source);
    for (size_t i = 0; i < source->count; i++) {
        free(source->files[i].wanted);
        free((void *)source->files[i].methods);
        free((void *)source->files[i].rows);
    }
    free(source->files);
}
