#include "recorder/native/capture.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <ucontext.h>

#include "format/header.h"
#include "recorder/os/clock.h"

enum {
    /* Unwind tables can point below the stack pointer, at what a function has already popped. */
    RED_ZONE = 128,
    /* A stack's last page can be its guard. */
    MARGIN = 4096,
};

/* Returns the stack pointer. */
static uint64_t
copy_registers(struct yp_capture *capture, const mcontext_t *machine)
{
#if defined(__x86_64__)
    static const int order[YP_REGISTERS] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                            REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                            REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    for (int i = 0; i < YP_REGISTERS; i++)
        capture->registers[i] = (uint64_t)machine->gregs[order[i]];
    capture->pc = (uint64_t)machine->gregs[REG_RIP];
    return (uint64_t)machine->gregs[REG_RSP];
#elif defined(__aarch64__)
    memcpy(capture->registers, machine->regs, sizeof machine->regs);
    capture->pc = machine->pc;
    return capture->registers[YP_REGISTERS - 1] = machine->sp;
#else
    (void)machine;
    return capture->pc = 0;
#endif
}

/* A library stays mapped while this thread runs it, and glibc's search for it takes no lock. */
static void
identify_library(struct yp_capture *capture)
{
    capture->fingerprint = 0;
    capture->loaded_as[0] = '\0';
#ifdef DLFO_STRUCT_HAS_EH_DBASE /* from glibc 2.35 */
    struct dl_find_object found;
    if (_dl_find_object((void *)capture->pc, &found) != 0 ||
        memcmp(found.dlfo_map_start, ELFMAG, SELFMAG) != 0)
        return;
    capture->fingerprint = yp_checksum(found.dlfo_map_start, YP_FINGERPRINTED, 0);
    if (!memccpy(capture->loaded_as, found.dlfo_link_map->l_name, '\0', sizeof capture->loaded_as))
        capture->loaded_as[0] = '\0';
#endif
}

/* Binding a function at its first call takes more stack than a handler may have. */
void
yp_capture_prepare(struct yp_exchange *exchange)
{
    exchange->slots->pc = (uintptr_t)identify_library;
    identify_library(exchange->slots);
}

/* Not memcpy: a sanitizer would object to the gaps between variables. */
static __attribute__((no_sanitize_address)) void
copy_stack(struct yp_capture *capture, uint64_t sp, struct yp_address_range stack)
{
    typedef uint64_t piece __attribute__((vector_size(16), aligned(8), may_alias));
    uint64_t start = (sp - RED_ZONE) / sizeof(piece) * sizeof(piece);
    /* Between two fibers, or on a stack of an extension's own, nothing is known to be readable. */
    uint64_t size = yp_range_holds(stack, sp) && sp - stack.start >= MARGIN ? stack.end - start : 0;
    size_t count = (size < YP_CAPTURED_STACK ? size : YP_CAPTURED_STACK) / sizeof(piece);

    const volatile piece *from = (const piece *)start;
    for (size_t i = 0; i < count; i++) ((piece *)capture->bytes)[i] = from[i];
    capture->stack = (struct yp_address_range){start, start + count * sizeof(piece)};
}

uint64_t
yp_capture(struct yp_exchange *exchange, const ucontext_t *context, struct yp_address_range stack,
           struct yp_address_range compiled)
{
    uint64_t last = exchange->claimed;
    do {
        if (last >= exchange->collected + YP_SLOTS) return YP_NO_CAPTURE;
    } while (!atomic_compare_exchange_weak(&exchange->claimed, &last, last + 1));

    struct yp_capture *capture = yp_capture_numbered(exchange, last + 1);
    copy_stack(capture, copy_registers(capture, &context->uc_mcontext), stack);
    identify_library(capture);
    capture->unix_ns = yp_clock_read(CLOCK_REALTIME);
    capture->compiled = compiled;
    capture->number = last + 1;
    return last + 1;
}
