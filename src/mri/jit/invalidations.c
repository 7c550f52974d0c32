#include "mri/jit/invalidations.h"

#include "mri/session/details.h"
#include "mri/session/identity.h"
#include "mri/session/tallies.h"
#include "mri/vm/jit_map.h"
#include "mri/vm/names.h"
#include "mri/vm/raw_stack.h"
#include "mri/vm/stack_room.h"

static const char *const cause_names[] = {
    [YP_CAUSE_METHOD] = "method",     [YP_CAUSE_OPERATOR] = "operator",
    [YP_CAUSE_CONSTANT] = "constant", [YP_CAUSE_SINGLETON] = "singleton",
    [YP_CAUSE_CLOSURE] = "closure",   [YP_CAUSE_RACTOR] = "ractor",
    [YP_CAUSE_TRACING] = "tracing",   [YP_CAUSE_CODE_GC] = "code_gc",
};

enum { SUSPECTS = 251 };

struct culprit {
    uint32_t frame, word, detail;
};

/* What the VM last told YJIT on this thread. */
static _Thread_local struct threat {
    uint64_t session;
    enum yp_jit_cause cause;
    VALUE subject;
    struct culprit culprit; /* once it has cost some code */
} threat;

/* Those of one recording, by their details' ids. An iseq's number for one is that plus `first`,
 * which puts it above all those of earlier recordings. Under the VM lock. */
static struct {
    uint64_t session;
    struct culprit *list;
    uint32_t first, capacity;

    /* A constant that changes between all its uses is never compiled in. Each use then discards
     * the code that looked it up, and the change discards none. So these remember the caches whose
     * lookups have cost code, and who last changed the names in them. */
    const struct iseq_inline_constant_cache *caches[SUSPECTS];
    struct suspect {
        ID name;
        uint64_t change; /* its place among `changes`, or 0 */
        struct culprit culprit;
    } names[SUSPECTS];
    uint64_t changes;
} culprits;

static void
name_threat(struct yp_text *text)
{
    static struct yp_frame_name method;
    text->size = 0;
    yp_text_cstr(text, cause_names[threat.cause]);
    yp_text_cstr(text, " ");
    if (threat.cause == YP_CAUSE_CONSTANT) yp_text_string(text, rb_id2str((ID)threat.subject));
    if (threat.cause == YP_CAUSE_SINGLETON) yp_name_class(text, threat.subject);
    if (threat.cause != YP_CAUSE_METHOD) return;

    const rb_callable_method_entry_t *entry = (const void *)threat.subject;
    /* Code can rely on there being no such method. */
    if (NIL_P(entry->owner) || !entry->def) {
        yp_text_string(text, rb_id2str(entry->called_id));
        return;
    }
    yp_name_frame(&method, VM_FRAME_MAGIC_CFUNC, NULL, entry);
    yp_text_bytes(text, method.name.bytes, method.name.size);
}

static bool
is_built_in(const rb_iseq_t *iseq)
{
    static const char prefix[] = "<internal:";
    VALUE path = rb_iseq_path(iseq);
    return RSTRING_LEN(path) >= (long)strlen(prefix) &&
           memcmp(RSTRING_PTR(path), prefix, strlen(prefix)) == 0;
}

/* The program's nearest instruction, or with none the compiler's. A closure's variables are moving
 * as YJIT hears of it, so that only some frames can be read. */
static struct culprit
find_place(struct yp_stream *stream, const rb_execution_context_t *ec)
{
    for (const rb_control_frame_t *cfp = ec->cfp; cfp < RUBY_VM_END_CONTROL_FRAME(ec); cfp++) {
        struct yp_raw_frame frame;
        if (!yp_raw_frame_read(cfp, &frame) || !frame.iseq || is_built_in(frame.iseq)) continue;
        uint32_t id = yp_frame_id_of(stream, frame.magic, frame.iseq, frame.method);
        uint32_t position = yp_position_in(frame.iseq, frame.pc);
        /* The compiler runs before an instruction, and all else within one. */
        bool within = position > 0 && !(cfp == ec->cfp && yp_jit_compiling_for == ec);
        if (id) return (struct culprit){id, .word = position - within};
    }
    return (struct culprit){.frame = yp_compiler_id(stream)};
}

static void
add(struct yp_stream *stream, struct culprit culprit, enum yp_tally_kind kind, uint64_t amount)
{
    if (!culprit.frame) return; /* the recording has failed */
    yp_tally_add(stream, culprit.frame, culprit.word, kind, culprit.detail, amount);
}

static void
use_session(const struct yp_session *session)
{
    if (culprits.session == session->serial) return;
    uint32_t first = culprits.first + culprits.capacity;
    free(culprits.list);
    memset(&culprits, 0, sizeof culprits);
    culprits.session = session->serial;
    culprits.first = first;
}

static struct culprit
find_culprit(struct yp_stream *stream)
{
    static struct yp_text text;
    struct culprit culprit = find_place(stream, GET_EC());
    name_threat(&text);
    culprit.detail =
        yp_detail_id(stream->session, &text, (uint64_t)culprit.frame << 32 | culprit.word);
    if (culprit.detail >= culprits.capacity) {
        uint32_t capacity = 2 * culprit.detail + 1;
        struct culprit *list = reallocarray(culprits.list, capacity, sizeof *list);
        if (!list) {
            yp_channel_fail(stream->session->channel, YP_END_EXHAUSTED);
            return (struct culprit){0};
        }
        culprits.list = list;
        culprits.capacity = capacity;
    }
    return culprits.list[culprit.detail] = culprit;
}

static void
note_change(struct yp_stream *stream, ID name)
{
    int saved_errno = errno;
    unsigned level = 0;
    RB_VM_LOCK_ENTER_LEV_NB(&level);
    use_session(stream->session);
    struct suspect *suspect = &culprits.names[name % SUSPECTS];
    if (suspect->name == name)
        *suspect = (struct suspect){name, ++culprits.changes, find_culprit(stream)};
    RB_VM_LOCK_LEAVE_LEV(&level);
    errno = saved_errno;
}

/* The change that made this lookup necessary, or NULL if it is the cache's first. */
static const struct suspect *
change_behind(const struct iseq_inline_constant_cache *cache)
{
    const struct suspect *latest = NULL;
    for (const ID *name = cache->segments; *name; name++) {
        struct suspect *suspect = &culprits.names[*name % SUSPECTS];
        if (suspect->name != *name) *suspect = (struct suspect){.name = *name};
        if (suspect->change > (latest ? latest->change : 0)) latest = suspect;
    }
    size_t slot = (uintptr_t)cache % SUSPECTS;
    if (culprits.caches[slot] == cache) return latest;
    culprits.caches[slot] = cache;
    return NULL;
}

void
yp_on_jit_threat(enum yp_jit_cause cause, VALUE subject)
{
    struct yp_stream *stream = rb_yjit_enabled_p ? GET_EC()->yarv_prof.stream : NULL;
    if (!stream || !stream->samples) return;
    yp_touch_stack();
    threat = (struct threat){stream->session->serial, cause, .subject = subject};
    if (cause == YP_CAUSE_CONSTANT) note_change(stream, (ID)subject);
}

static void
begin_invalidation(struct yp_stream *stream)
{
    use_session(stream->session);
    const struct suspect *change =
        threat.cause == YP_CAUSE_LOOKUP ? change_behind((const void *)threat.subject) : NULL;
    if (change) threat.cause = YP_CAUSE_CONSTANT;
    /* A first lookup is a part of compiling the code at all, and is no line's fault. */
    if (threat.cause == YP_CAUSE_LOOKUP) {
        threat.culprit.frame = yp_compiler_id(stream);
        return;
    }
    threat.culprit = change ? change->culprit : find_culprit(stream);
    add(stream, threat.culprit, YP_TALLY_INVALIDATION, 1);
}

static void
blame(const rb_iseq_t *iseq, void *unused)
{
    (void)unused;
    struct rb_iseq_constant_body *body = ISEQ_BODY(iseq);
    if (body && yp_jit_progress(body).has_code)
        body->yarv_prof.invalidated_by = culprits.first + threat.culprit.detail;
}

/* YJIT holds the VM lock. A NULL iseq stands for all code. */
void
yp_on_jit_invalidation(const rb_iseq_t *iseq)
{
    struct yp_stream *stream = GET_EC()->yarv_prof.stream;
    if (!stream || !stream->samples) return;
    if (!iseq && (threat.cause != YP_CAUSE_TRACING || threat.culprit.frame))
        threat = (struct threat){stream->session->serial, .cause = YP_CAUSE_CODE_GC};
    /* Another Ractor can have begun the recording while this one waited for the lock. */
    if (threat.session != stream->session->serial) return;

    int saved_errno = errno;
    if (!threat.culprit.frame) begin_invalidation(stream);
    if (iseq)
        add(stream, threat.culprit, YP_TALLY_DISCARDED_BLOCK, 1);
    else
        yp_yjit_each_iseq(blame, NULL);
    if (iseq && threat.cause != YP_CAUSE_LOOKUP) blame(iseq, NULL);
    errno = saved_errno;
}

void
yp_invalidation_charge(struct yp_stream *stream, uint32_t number, uint64_t compile_ns)
{
    uint32_t detail = number - culprits.first;
    if (culprits.session == stream->session->serial && detail && detail < culprits.capacity)
        add(stream, culprits.list[detail], YP_TALLY_RECOMPILE_NS, compile_ns);
}
