#include "analysis/tables/annotation.h"
#include "analysis/tables/rows.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Writes out one file. */
struct listing {
    struct yp_annotation *annotation;
    const char *path;
    struct yp_source source;
    int64_t last_listed;
    int64_t code_end; /* the last line of any code met so far */
};

static int
compare_lines(const void *left, const void *right)
{
    const struct yp_row *a = left;
    const struct yp_row *b = right;
    int order = strcmp(a->path, b->path);

    return order ? order : YP_COMPARE(a->line, b->line);
}

static int
compare_instructions(const void *left, const void *right)
{
    const struct yp_annotation_row *a = left;
    const struct yp_annotation_row *b = right;
    int order = compare_lines(&a->row, &b->row);
    uint32_t first = a->row.method->index;
    uint32_t second = b->row.method->index;

    if (first == second) {
        first = a->instruction->index;
        second = b->instruction->index;
    }
    return order ? order : YP_COMPARE(first, second);
}

static struct yp_annotation_row
instruction_row(const struct yp_profile *profile, const struct yp_method *method,
                const struct yp_spot *spot, struct yp_arena *arena)
{
    const struct yp_instruction *instruction = spot->instruction;
    struct yp_row row = {
        .name = profile->info->opcodes[instruction->opcode]->name,
        .path = instruction->code->path,
        .line = instruction->line,
        .method = method,
    };
    struct yp_figures self = spot->self;

    yp_figures_add(&self, &spot->native);
    yp_cost_add(&row.cost, YP_SELF, self, arena);
    row.count =
        yp_mode_has(profile->mode, YP_TAKES_SAMPLES) ? self.samples : spot->self.instructions;
    return (struct yp_annotation_row){row, instruction, instruction->operands,
                                      .state = YP_SOURCE_SAME};
}

static struct yp_annotation_row *
sorted_instructions(const struct yp_profile *profile, const bool *chosen, size_t *count,
                    struct yp_annotation *annotation)
{
    const struct yp_tally_table *tallies = &annotation->tallies;
    struct yp_arena *arena = &annotation->lines.arena;
    struct yp_annotation_row *rows = NULL;
    bool *listed = yp_alloc(profile->info->code_count, sizeof *listed);

    for (size_t m = 0; m < profile->info->method_count; m++)
        for (const struct yp_body *body = profile->bodies[m]; body && chosen[m]; body = body->next)
            for (struct yp_spots spots = yp_spots_of(body); yp_next_spot(&spots);)
                *YP_APPEND(rows, *count) =
                    instruction_row(profile, profile->info->methods[m], &spots.spot, arena);
    for (size_t i = 0; i < *count; i++) listed[rows[i].instruction->code->index] = true;

    /* Code can have exits and yet no sample. */
    for (const struct yp_tally_row *at = tallies->rows; at < tallies->rows + tallies->count; at++) {
        const struct yp_code *code = at->instruction->code;

        if (!chosen[at->method->index] || listed[code->index]) continue;
        listed[code->index] = true;
        for (uint32_t i = 0; i < code->instruction_count; i++)
            *YP_APPEND(rows, *count) =
                instruction_row(profile, at->method,
                                &(struct yp_spot){.instruction = &code->instructions[i]}, arena);
    }
    free(listed);
    if (rows) qsort(rows, *count, sizeof *rows, compare_instructions);
    return rows;
}

static const struct yp_row *
find_line(const struct listing *listing, int64_t line)
{
    const struct yp_flat *lines = &listing->annotation->lines;
    struct yp_row key = {.path = listing->path, .line = line};

    return lines->count ? bsearch(&key, lines->rows, lines->count, sizeof key, compare_lines)
                        : NULL;
}

static void
list_line(struct listing *listing, int64_t line, const struct yp_method *method)
{
    struct yp_annotation *annotation = listing->annotation;
    const struct yp_row *ran = find_line(listing, line);
    struct yp_row row =
        ran ? *ran : (struct yp_row){.path = listing->path, .line = line, .method = method};
    bool in_file = line >= 1 && (size_t)line <= listing->source.count;

    row.name = yp_row_name(&annotation->lines.arena, &row);
    *YP_APPEND(annotation->rows, annotation->count) = (struct yp_annotation_row){
        row, NULL, in_file ? listing->source.lines[line - 1] : "", .state = listing->source.state};
    listing->last_listed = line;
}

/* Lists the lines in a range that the file has and the listing hasn't. */
static void
list_plain(struct listing *listing, int64_t first, int64_t last)
{
    first = MAX(MAX(first, 1), listing->last_listed + 1);
    for (int64_t line = first; line <= MIN(last, (int64_t)listing->source.count); line++)
        list_line(listing, line, NULL);
}

/* Takes the instructions of one path, and returns how many that was. */
static size_t
list_file(struct yp_annotation *annotation, struct yp_source source,
          const struct yp_annotation_row *rows, size_t count)
{
    struct listing listing = {
        .annotation = annotation,
        .path = rows->row.path,
        .source = source,
        .last_listed = INT64_MIN,
    };
    size_t i = 0;

    for (; i < count && strcmp(rows[i].row.path, listing.path) == 0; i++) {
        const struct yp_row *row = &rows[i].row;
        const struct yp_code *code = rows[i].instruction->code;

        if (row->line != listing.last_listed) {
            list_plain(&listing, 1, MIN(listing.code_end, row->line - 1));
            /* Even with no source, since it can have a `calls` recording's time. */
            if (code->first_line > listing.last_listed && code->first_line < row->line &&
                find_line(&listing, code->first_line))
                list_line(&listing, code->first_line, row->method);
            list_plain(&listing, code->first_line, row->line - 1);
            list_line(&listing, row->line, row->method);
        }
        listing.code_end = MAX(listing.code_end, code->last_line);
        *YP_APPEND(annotation->rows, annotation->count) = rows[i];
    }
    list_plain(&listing, 1, listing.code_end);
    free(listing.source.lines);
    return i;
}

static void
add_tally(struct yp_annotation_tallies *sum, const struct yp_tally_row *row)
{
    if (row->kind == YP_TALLY_EXIT) {
        sum->exits += row->count;
    } else if (row->kind == YP_TALLY_INVALIDATION) {
        sum->invalidations += row->count;
    } else {
        sum->misses += row->count;
        if (!sum->most_missed || row->count > sum->most_missed->count) sum->most_missed = row;
    }
}

/* Methods that share an instruction share its caches, so the first of them shows its tallies. */
static void
place_tallies(struct yp_annotation *annotation)
{
    struct place {
        struct yp_key instruction;
        struct yp_annotation_row *row, *line;
    };
    const struct yp_tally_table *tallies = &annotation->tallies;
    struct yp_index places = yp_index_make(8);
    struct yp_arena arena = {0};
    struct yp_annotation_row *line = annotation->rows;

    for (size_t i = 0; tallies->count && i < annotation->count; i++) {
        struct yp_annotation_row *row = &annotation->rows[i];
        struct yp_key key = {.first = row->instruction};
        struct place *place = yp_index_get(&places, key, &arena, sizeof *place);

        if (!row->instruction)
            line = row;
        else if (!place->row)
            *place = (struct place){key, row, line};
    }
    for (const struct yp_tally_row *at = tallies->rows; at < tallies->rows + tallies->count; at++) {
        const struct place *place =
            (const void *)*yp_index_slot(&places, (struct yp_key){.first = at->instruction});

        if (!place) continue;
        add_tally(&place->row->tallies, at);
        add_tally(&place->line->tallies, at);
    }
    free(places.slots);
    yp_arena_free(&arena);
}

struct yp_annotation
yp_annotate(const struct yp_profile *profile, const bool *chosen, const char *source_root,
            bool with_tallies)
{
    const struct yp_tally_query tallies = {YP_MISSES | YP_EXITS | 1 << YP_TALLY_INVALIDATION,
                                           YP_TALLY_BY_INSTRUCTION, .profile = profile};
    struct yp_annotation annotation = {
        .lines = yp_flat_finish(yp_line_rows(profile, chosen), profile),
        .tallies =
            with_tallies ? yp_tally_table(profile->info, &tallies) : (struct yp_tally_table){0},
    };
    size_t count = 0;
    struct yp_annotation_row *instructions =
        sorted_instructions(profile, chosen, &count, &annotation);

    if (annotation.lines.count)
        qsort(annotation.lines.rows, annotation.lines.count, sizeof(struct yp_row), compare_lines);
    for (size_t i = 0; i < count;) {
        struct yp_source source = yp_source_read(profile->info, instructions[i].instruction->code,
                                                 source_root, &annotation.lines.arena);

        i += list_file(&annotation, source, instructions + i, count - i);
    }
    free(instructions);
    place_tallies(&annotation);
    return annotation;
}

void
yp_annotation_free(struct yp_annotation *annotation)
{
    free(annotation->rows);
    yp_flat_free(&annotation->lines);
    yp_tally_table_free(&annotation->tallies);
}
