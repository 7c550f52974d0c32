/* pprof's gzipped protocol buffer. Messages that follow each other read as one, so each string,
 * function, location and sample is written as it comes, as a Profile that holds nothing else. */
#include "analysis/label.h"
#include "output/export/export.h"
#include "output/export/pprof.pb-c.h"
#include "output/text/escape.h"
#include "support/index.h"

#include <unistd.h>
#include <zlib.h>

enum { MAPPING_ID = 1 };

static const char *const units[] = {
    [YP_UNIT_NANOSECONDS] = "nanoseconds", [YP_UNIT_BYTES] = "bytes", [YP_UNIT_COUNT] = "count"};

struct location {
    struct yp_key key;
    uint64_t id;
};

struct pprof_writer {
    ProtobufCBuffer buffer; /* first, so that append can find the rest */
    gzFile file;
    const struct yp_stacks *stacks;
    int64_t string_count;
    bool *has_function; /* by method index */
    struct yp_index locations;
    Pprof__Label **labels; /* of the samples that come next */
    size_t label_count;
};

static void
append(ProtobufCBuffer *buffer, size_t size, const uint8_t *bytes)
{
    gzfwrite(bytes, 1, size, ((struct pprof_writer *)buffer)->file);
}

#define WRITE_ONE(writer, field, item)                                                             \
    do {                                                                                           \
        Pprof__Profile part = PPROF__PROFILE__INIT;                                                \
        __typeof__(item) items[] = {item};                                                         \
        part.n_##field = 1;                                                                        \
        part.field = items;                                                                        \
        pprof__profile__pack_to_buffer(&part, &(writer)->buffer);                                  \
    } while (0)

static int64_t
write_string(struct pprof_writer *writer, const char *text)
{
    char *printable = yp_printable(text);

    WRITE_ONE(writer, string_table, printable);
    free(printable);
    return writer->string_count++;
}

static uint64_t
function_id(struct pprof_writer *writer, const struct yp_method *method)
{
    Pprof__Function function = PPROF__FUNCTION__INIT;

    function.id = method->index + 1;
    if (!writer->has_function[method->index]) {
        writer->has_function[method->index] = true;
        function.name = write_string(writer, yp_label(&writer->stacks->profile->arena, method));
        function.filename = write_string(writer, method->path);
        function.start_line = method->line;
        WRITE_ONE(writer, function, &function);
    }
    return function.id;
}

static uint64_t
location_id(struct pprof_writer *writer, const struct yp_method *method, int32_t line_number)
{
    struct yp_key key = {method, NULL, (uint64_t)line_number};
    struct location *known =
        yp_index_get(&writer->locations, key, &writer->stacks->profile->arena, sizeof *known);

    if (known->id) return known->id;
    known->id = writer->locations.count;

    Pprof__Line line = PPROF__LINE__INIT;
    line.function_id = function_id(writer, method);
    line.line = line_number;

    Pprof__Location location = PPROF__LOCATION__INIT;
    location.id = known->id;
    location.mapping_id = MAPPING_ID;
    location.n_line = 1;
    location.line = (Pprof__Line *[]){&line};
    WRITE_ONE(writer, location, &location);
    return known->id;
}

static void
add_label(struct pprof_writer *writer, const char *key, int64_t value)
{
    Pprof__Label *label = yp_arena_alloc(&writer->stacks->profile->arena, sizeof *label);

    pprof__label__init(label);
    label->key = write_string(writer, key);
    label->str = value;
    *YP_APPEND(writer->labels, writer->label_count) = label;
}

/* Each open mark is a value of `mark`, and of its kind. */
static void
choose_labels(struct pprof_writer *writer, const struct yp_mark *mark)
{
    free((void *)writer->labels);
    writer->labels = NULL;
    writer->label_count = 0;
    if (!mark) return;

    struct yp_open_marks open = yp_marks_open_at(writer->stacks->marks, mark->process,
                                                 mark->thread_id, mark->fiber, mark->start_ns);
    while ((mark = yp_open_marks_next(&open))) {
        int64_t name = write_string(writer, mark->name);

        add_label(writer, "mark", name);
        if (*mark->kind) add_label(writer, mark->kind, name);
    }
}

/* `stack` has a slot for the node's own location, and those of its callers after it. */
static void
write_sample(struct pprof_writer *writer, const struct yp_node *node, uint64_t *stack)
{
    int64_t values[YP_MAX_MEASURES], any = 0;
    Pprof__Sample sample = PPROF__SAMPLE__INIT;

    for (size_t i = 0; i < writer->stacks->measure_count; i++)
        any |= values[i] = yp_measure_of(writer->stacks->measures[i], &node->self);
    if (!any) return;
    stack[0] = location_id(writer, node->method, node->method->line);
    /* A set of marks is no frame of those under it. */
    sample.n_location_id = node->depth - (writer->stacks->marks && node->depth > 1);
    sample.n_label = writer->label_count;
    sample.label = writer->labels;
    sample.location_id = stack;
    sample.n_value = writer->stacks->measure_count;
    sample.value = values;
    WRITE_ONE(writer, sample, &sample);
}

static void
write_samples(struct pprof_writer *writer)
{
    const struct yp_profile *profile = writer->stacks->profile;
    uint64_t *slots = yp_alloc(profile->node_count, sizeof *slots);

    for (struct yp_walk walk = {.top = profile->root}; yp_walk(&walk);) {
        const struct yp_node *node = walk.node;
        if (walk.leaving || !node->parent) continue;

        if (writer->stacks->marks && node->depth == 1) choose_labels(writer, node->mark);

        /* The stack grows down from the end, which puts the leaf first. */
        uint64_t *stack = slots + profile->node_count - node->depth;
        const struct yp_method *caller = node->parent->method;
        if (node->depth > 1)
            stack[1] =
                location_id(writer, caller, caller->code && node->site ? node->site->line : 0);
        write_sample(writer, node, stack);
    }
    free(slots);
    choose_labels(writer, NULL);
}

static void
write_header(struct pprof_writer *writer)
{
    const struct yp_process *run = &writer->stacks->profile->info->overall;
    Pprof__Profile profile = PPROF__PROFILE__INIT;
    Pprof__Mapping mapping = PPROF__MAPPING__INIT;

    write_string(writer, "");
    for (size_t i = 0; i < writer->stacks->measure_count; i++) {
        const struct yp_measure *measure = writer->stacks->measures[i];
        Pprof__ValueType type = PPROF__VALUE_TYPE__INIT;

        type.type = write_string(writer, measure->pprof_name ? measure->pprof_name : measure->name);
        type.unit = write_string(writer, units[measure->unit]);
        WRITE_ONE(writer, sample_type, &type);
        if (i == 0) profile.default_sample_type = type.type;
    }

    /* These flags keep pprof from looking for a binary to take symbols from. */
    mapping.id = MAPPING_ID;
    mapping.filename = write_string(writer, "ruby");
    mapping.has_functions = mapping.has_filenames = mapping.has_line_numbers = true;
    WRITE_ONE(writer, mapping, &mapping);

    profile.time_nanos = (int64_t)run->unix_ns;
    profile.duration_nanos = (int64_t)(run->end_ns - run->start_ns);
    pprof__profile__pack_to_buffer(&profile, &writer->buffer);
}

static bool
write_pprof(FILE *out, const struct yp_stacks *stacks)
{
    struct pprof_writer writer = {{append}, gzdopen(dup(fileno(out)), "wb"), .stacks = stacks};

    if (!writer.file) return false;
    writer.has_function = yp_alloc(stacks->method_count, sizeof *writer.has_function);
    writer.locations = yp_index_make(8);
    write_header(&writer);
    write_samples(&writer);
    free(writer.locations.slots);
    free(writer.has_function);

    bool written = gzflush(writer.file, Z_FINISH) == Z_OK;
    return gzclose(writer.file) == Z_OK && written;
}

const struct yp_exporter yp_pprof_exporter = {
    .name = "pprof",
    .limits = {.frames = 5000000, .depth = 1000},
    .measure = "running",
    .whole_stacks = true,
    .lines = true,
    .labels = true,
    .binary = true,
    .write_tree = write_pprof,
};
