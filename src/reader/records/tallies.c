/* Tallies by instruction, and the texts of their details. */
#include "reader/records/records.h"

struct file_tally {
    struct yp_tally tally;
    const struct yp_frame_type *type;
};

void
yp_read_detail(struct yp_run *run, struct yp_file *file, struct yp_fields *in)
{
    uint32_t id = yp_field_small(in, YP_MAX_ID);
    const char *text = yp_field_string(in, &run->store);
    if (!in->bad) *yp_scratch_place(&run->store, &file->details, &id, sizeof id) = (void *)text;
}

static void
read_tally(struct yp_run *run, struct yp_file *file, struct yp_fields *in)
{
    const struct yp_frame_type *type = yp_by_id(&file->frame_types, yp_field_small(in, YP_MAX_ID));
    uint32_t word = yp_field_small(in, UINT32_MAX);
    uint32_t kind = yp_field_small(in, UINT32_MAX);
    uint32_t detail = yp_field_small(in, YP_MAX_ID);
    uint64_t count = yp_field_uint(in, YP_MAX_TIME);
    const char *text = detail ? yp_map_get(file->details, &detail, sizeof detail) : "";
    if (!type || !type->bytecode || !text) {
        /* What it refers to may have been in a chunk that was lost. */
        if (!file->damaged) yp_field_reject(in);
        return;
    }
    if (in->bad || kind >= YP_TALLY_KINDS || !count) return;

    if (word >= type->bytecode->size) word = 0;
    const struct yp_instruction *instruction =
        type->first + yp_bytecode_following(type->bytecode, word + 1) - 1;
    const uint32_t key[] = {instruction->index, kind, detail};
    void **place = yp_scratch_place(&run->store, &file->tally_keys, key, sizeof key);
    if (!*place) {
        struct file_tally new = {{&file->process, NULL, instruction, text, .kind = kind}, type};
        yp_list_add(&run->store, &file->tallies,
                    *place = yp_store_copy(&run->store, &new, sizeof new));
    }
    ((struct yp_tally *)*place)->count += count;
}

void
yp_read_tallies(struct yp_run *run, struct yp_file *file, struct yp_fields *in)
{
    while (in->at < in->end) read_tally(run, file, in);
}

void
yp_tallies_finish(struct yp_run *run, struct yp_file *file)
{
    /* An excerpt stands for one mark, and tallies for the whole recording. */
    if (file->excerpt_mark) {
        file->process.flags &= ~(uint32_t)YP_PROCESS_TALLIES;
        return;
    }
    for (size_t i = 0; i < file->tallies.count; i++) {
        struct file_tally *own = file->tallies.items[i];
        own->tally.method = own->type->method;
        if (!own->tally.method) own->tally.method = yp_method_of_clause(run, own->type);
        yp_list_add(&run->store, &run->tallies, own);
    }
}
