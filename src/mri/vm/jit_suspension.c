#include "mri/vm/jit_suspension.h"

#include <sys/mman.h>
#include <unistd.h>

#include "mri/mri.h"

#if defined(__x86_64__)
static const uint8_t no_op[] = {0x0f, 0x1f, 0x44, 0x00, 0x00};
#else
static const uint8_t no_op[] = {0x1f, 0x20, 0x03, 0xd5}; /* the JITs' other CPU is arm64 */
#endif

enum { FIRST_CAPACITY = 1024 };

struct pad {
    uint8_t *code;
    uint8_t jump[sizeof no_op];
};

bool yp_jit_held, yp_jit_padded;

/* Under the VM lock. */
static struct {
    struct pad *list;
    size_t count, capacity;
    bool complete; /* no code lacks its pads */
    bool jumping;
} pads;

static bool
make_room(void)
{
    if (pads.count < pads.capacity) return true;
    size_t capacity = pads.capacity ? 2 * pads.capacity : FIRST_CAPACITY;
    struct pad *list = reallocarray(pads.list, capacity, sizeof *list);
    if (!list) return false;
    pads.list = list;
    pads.capacity = capacity;
    return true;
}

/* The jump has just been written. Where YJIT allows for a longer one, the rest is no-ops already,
 * unless the exit is out of a short jump's reach. */
void
yp_on_jit_pad(uint8_t *end, size_t size)
{
    uint8_t *code = end - size;
    bool is_short = size == sizeof no_op || memcmp(code + sizeof no_op, no_op, sizeof no_op) == 0;
    if (is_short && make_room()) {
        pads.list[pads.count].code = code;
        memcpy(pads.list[pads.count++].jump, code, sizeof no_op);
        if (pads.jumping) return;
    } else {
        pads.complete = false;
    }
    for (; code < end; code += sizeof no_op) memcpy(code, no_op, sizeof no_op);
}

/* All code so far now exits for good, and its pages may be used again. */
void
yp_on_jit_reset(void)
{
    pads.count = 0;
    pads.complete = yp_jit_padded;
}

static bool
rewrite_pads(bool jumping)
{
    if (pads.count == 0) return true;
    uint8_t *start = pads.list[0].code, *end = start;
    for (const struct pad *pad = pads.list; pad < pads.list + pads.count; pad++) {
        if (pad->code < start) start = pad->code;
        if (pad->code >= end) end = pad->code + sizeof no_op;
    }
    start -= (uintptr_t)start % (uintptr_t)getpagesize();

    size_t size = (size_t)(end - start);
    bool writable = mprotect(start, size, PROT_READ | PROT_WRITE) == 0;
    for (const struct pad *pad = pads.list; writable && pad < pads.list + pads.count; pad++)
        memcpy(pad->code, jumping ? pad->jump : no_op, sizeof no_op);
    /* YJIT does the same, as it has no way to go on either. */
    if (mprotect(start, size, PROT_READ | PROT_EXEC) != 0) rb_bug_errno("mprotect", errno);
    __builtin___clear_cache((char *)start, (char *)end);
    return writable;
}

static void
discard_code(void)
{
    rb_zjit_tracing_invalidate_all();
    pads.complete = !rb_yjit_enabled_p;
#if USE_YJIT
    /* This also frees the pages that no stack needs, but it gives up if the last one freed none. */
    rb_yjit_code_gc(GET_EC(), Qnil);
#endif
    if (!pads.complete) rb_yjit_tracing_invalidate_all();
}

void
yp_jit_suspend(void)
{
    yp_jit_held = yp_jit_padded = true;
    if (!pads.complete || !(pads.jumping || rewrite_pads(true))) discard_code();
    pads.jumping = true;
}

void
yp_jit_resume(void)
{
    yp_jit_held = false;
    if (pads.jumping && rewrite_pads(false)) pads.jumping = false;
}
