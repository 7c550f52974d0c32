#include "mri/session/code.h"

#include <search.h>
#include <sys/stat.h>

#include "mri/session/counts.h"
#include "mri/vm/bytecode.h"
#include "recorder/os/clock.h"
#include "recorder/ring/project.h"

enum {
    /* Generated code can be huge, and must still fit a record. */
    MAX_WORDS_WITH_OPERANDS = 100000,
    MAX_WORDS = 4000000,
    MAX_OPERANDS = 100,
};

struct yp_adopted_code {
    struct ccan_list_node node;
    struct rb_iseq_constant_body *body;
    uint32_t id, instructions;
    struct yp_counts *counts; /* when counting, until the code turns out to be shared */
    void *counts_by_name;     /* from then on: a tsearch tree */
};

uint32_t yp_address_epoch = 1;

/* The session that has adopted code, for the hook that frees an iseq. */
static struct yp_session *owner;

void
yp_code_write_opcodes(const struct yp_session *session)
{
    struct yp_records *record = yp_record_begin(session->channel, YP_RECORD_OPCODES);
    yp_record_uint(record, YP_OPCODES + session->sampler);
    for (VALUE opcode = 0; opcode < YP_OPCODES; opcode++) {
        yp_record_cstr(record, insn_name(opcode));
        yp_record_uint(record, yp_widths[opcode]);
    }
    if (session->sampler) {
        yp_record_cstr(record, YP_COMPILER_NAME);
        yp_record_uint(record, 1);
    }
    yp_record_end(record);
}

/* Returns the file's checksum. If there is no such file, that and `file` are zeros. */
static uint64_t
examine_source(const char *path, struct stat *file)
{
    static struct yp_checksum_cache checksums;
    if (*path != '/' || stat(path, file) != 0) *file = (struct stat){0};
    return yp_cached_checksum(&checksums, path, file);
}

uint32_t
yp_code_stand_in(struct yp_session *session, const char *path, int32_t line, uint8_t opcode)
{
    struct stat file;
    uint64_t checksum = examine_source(path, &file);
    struct yp_records *record = yp_record_begin(session->channel, YP_RECORD_CODE);
    yp_record_uint(record, ++session->codes);
    yp_record_cstr(record, path);
    yp_record_cstr(record, file.st_mode ? path : "");
    yp_record_uint(record, (uint64_t)file.st_size);
    yp_record_uint(record, yp_timespec_ns(file.st_mtim));
    yp_record_int(record, line);
    yp_record_int(record, line);
    yp_record_uint(record, 1);
    yp_record_u8(record, opcode);
    yp_record_int(record, 0);
    yp_record_cstr(record, "");
    yp_record_uint(record, checksum);
    yp_record_end(record);
    return session->codes;
}

static void
redirect(const struct yp_adopted_code *code, const void *const *addresses)
{
    const struct rb_iseq_constant_body *body = code->body;
    for (unsigned i = 0, at = 0; at < body->iseq_size; i++) {
        int opcode = rb_vm_insn_addr2opcode((const void *)body->iseq_encoded[at]);
        if (!code->counts || code->counts->instructions[i].counter == at)
            body->iseq_encoded[at] = (VALUE)addresses[opcode];
        at += yp_widths[YP_WITHOUT_ZJIT(opcode) % YP_OPCODES];
    }
}

static void
describe(struct yp_channel *channel, const rb_iseq_t *iseq, const struct yp_adopted_code *code)
{
    const struct rb_iseq_constant_body *body = code->body;
    VALUE real_path = rb_iseq_realpath(iseq);
    /* Templates and class_eval have none, but name the file that their lines are in. */
    if (!RTEST(real_path)) real_path = rb_iseq_path(iseq);
    static struct yp_text name; /* the slow path has little stack */
    name.size = 0;
    yp_text_string(&name, real_path);
    yp_text_bytes(&name, "", 1);
    struct stat file;
    uint64_t checksum = examine_source(name.size < sizeof name.bytes ? name.bytes : "", &file);
    if (!file.st_mode) real_path = Qnil;

    int line = body->location.first_lineno;
    struct yp_records *record = yp_record_begin(channel, YP_RECORD_CODE);
    yp_record_uint(record, code->id);
    yp_record_string(record, rb_iseq_path(iseq));
    yp_record_string(record, real_path);
    yp_record_uint(record, (uint64_t)file.st_size);
    yp_record_uint(record, yp_timespec_ns(file.st_mtim));
    yp_record_int(record, line);
    yp_record_int(record, body->location.code_location.end_pos.lineno);
    yp_record_uint(record, code->instructions);
    for (unsigned i = 0, at = 0; i < code->instructions; i++) {
        int opcode = yp_opcode_at(body, at) % YP_OPCODES;
        int previous = line;
        line = (int)rb_iseq_line_no(iseq, at);
        name.size = 0;
        if (body->iseq_size <= MAX_WORDS_WITH_OPERANDS)
            yp_operands_describe(&name, iseq, at, opcode);
        yp_record_u8(record, (uint8_t)opcode);
        yp_record_int(record, (int64_t)line - previous);
        yp_record_str(record, name.bytes, name.size < MAX_OPERANDS ? name.size : MAX_OPERANDS);
        at += yp_widths[opcode];
    }
    yp_record_uint(record, checksum);
    yp_record_end(record);
}

/* The count twins add without a lock, so with a second Ractor they give way to a probe. That Ractor
 * comes here for its first frame, before it has run any instruction. */
static const void *const *
choose_twins(const struct yp_session *session)
{
    const void *const *wanted =
        yp_twins[session->counting && !rb_multi_ractor_p() ? YP_TWIN_COUNT : YP_TWIN_PROBE];
    struct yp_adopted_code *code = NULL;
    if (session->twins && session->twins != wanted) {
        ccan_list_for_each (&session->adopted, code, node) redirect(code, wanted);
    }
    return wanted;
}

static uintptr_t
counters_offset(const struct yp_adopted_code *code, const struct yp_counts *counts)
{
    return (uintptr_t)counts->counters - (uintptr_t)code->body->iseq_encoded;
}

/* The count twins know only the code, so they give way to a probe that knows the frame. */
static void
share(const struct yp_adopted_code *code)
{
    if (!code->body->yarv_prof.counters) return;
    redirect(code, yp_twins[YP_TWIN_PROBE]);
    code->body->yarv_prof.counters = 0;
}

uint32_t
yp_code_adopt(struct yp_session *session, const rb_iseq_t *iseq, uint32_t frame)
{
    struct rb_iseq_constant_body *body = ISEQ_BODY(iseq);
    bool counting = session->counting;
    if (owner != session) yp_code_forget_all(); /* left by a fork in the middle of a start */
    owner = session;
    if (yp_mode_has(session->settings.mode, YP_SEES_INSTRUCTIONS))
        session->twins = choose_twins(session);
    if (body->yarv_prof.code) {
        share(body->yarv_prof.code);
        return body->yarv_prof.code->id;
    }

    struct yp_adopted_code *code = body->iseq_size <= MAX_WORDS ? calloc(1, sizeof *code) : NULL;
    if (!code) return 0;
    code->body = body;
    for (unsigned at = 0; at < body->iseq_size; at = yp_position_after(body, at))
        code->instructions++;
    if (counting) code->counts = yp_counts_new(session, iseq, frame, code->instructions);
    if (counting && !code->counts) {
        free(code);
        return 0;
    }
    ccan_list_add(&session->adopted, &code->node);

    code->id = ++session->codes;
    body->yarv_prof.code = code;
    if (counting) body->yarv_prof.counters = counters_offset(code, code->counts);
    describe(session->channel, iseq, code);
    if (session->twins) redirect(code, session->twins);
    return code->id;
}

static int
compare_names(const void *a, const void *b)
{
    uint64_t left = ((const struct yp_counts *)a)->name,
             right = ((const struct yp_counts *)b)->name;
    return (left > right) - (left < right);
}

static void
free_counts(void *counts)
{
    yp_counts_free(owner, counts);
}

uintptr_t
yp_code_shared_counters(struct yp_session *session, const rb_iseq_t *iseq, uint32_t frame,
                        uint64_t name)
{
    struct yp_adopted_code *code = ISEQ_BODY(iseq)->yarv_prof.code;
    struct yp_counts **found =
        tfind(&(struct yp_counts){.name = name}, &code->counts_by_name, compare_names);
    if (found) return counters_offset(code, *found);

    struct yp_counts *counts = yp_counts_new(session, iseq, frame, code->instructions);
    if (!counts) return 0;
    counts->name = name;
    if (tsearch(counts, &code->counts_by_name, compare_names)) return counters_offset(code, counts);
    free_counts(counts);
    return 0;
}

void
yp_on_code_free(struct yp_adopted_code *code)
{
    yp_address_epoch++;
    if (code->counts) free_counts(code->counts);
    tdestroy(code->counts_by_name, free_counts);
    ccan_list_del(&code->node);
    code->body->yarv_prof = (struct yp_iseq_state){0};
    free(code);
}

void
yp_code_forget_all(void)
{
    struct yp_adopted_code *code = NULL, *next = NULL;
    if (!owner) return;
    ccan_list_for_each_safe (&owner->adopted, code, next, node) {
        if (owner->twins) redirect(code, yp_instructions);
        yp_on_code_free(code);
    }
    owner = NULL;
}
