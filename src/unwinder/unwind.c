#include "unwinder/unwind.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "unwinder/names.h"

/* libdw unwinds a thread of a process, so each capture in turn stands for this one. */
enum { THREAD = 1 };

static struct walk {
    struct yp_libraries *libraries;
    const struct yp_capture *capture;
    uint32_t depth;
    struct yp_native_frame frames[YP_MAX_NATIVE_DEPTH - 1]; /* the last is for unknown code */
    bool whole;
    bool lost; /* at an address where no library is known to be */
} walk;

static pid_t
next_thread(Dwfl *dwfl, void *unused, void **thread)
{
    (void)dwfl, (void)unused;
    if (*thread) return 0;
    *thread = &walk;
    return THREAD;
}

static bool
read_word(Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *word, void *unused)
{
    (void)dwfl, (void)unused;
    struct yp_address_range stack = walk.capture->stack;
    if (!yp_range_holds(stack, address) || stack.end - address < sizeof *word) return false;
    memcpy(word, walk.capture->bytes + (address - stack.start), sizeof *word);
    return true;
}

static bool
set_registers(Dwfl_Thread *thread, void *unused)
{
    (void)unused;
    dwfl_thread_state_register_pc(thread, walk.capture->pc);
    return dwfl_thread_state_registers(thread, 0, YP_REGISTERS, walk.capture->registers);
}

struct yp_libraries *
yp_unwind_begin(struct yp_exchange *exchange)
{
    static const Dwfl_Thread_Callbacks callbacks = {.next_thread = next_thread,
                                                    .memory_read = read_word,
                                                    .set_initial_registers = set_registers};
    struct yp_libraries *libraries = yp_libraries_new(exchange);
    /* It only tells which processor this is. */
    Elf *sample = elf_begin(open("/proc/self/exe", O_RDONLY), ELF_C_READ_MMAP, NULL);
    if (!dwfl_attach_state(libraries->dwfl, sample, THREAD, &callbacks, NULL)) exit(1);
    return libraries;
}

/* Compiled code has no unwind tables, and needs none: Ruby's own stack goes on from there. */
static int
visit(Dwfl_Frame *state, void *unused)
{
    (void)unused;
    Dwarf_Addr pc = 0;
    if (!dwfl_frame_pc(state, &pc, NULL)) return DWARF_CB_ABORT;
    if (yp_range_holds(walk.capture->compiled, pc)) {
        walk.whole = true;
        return DWARF_CB_ABORT;
    }
    /* A call can be a function's last instruction, so its return address is no guide. */
    bool interrupted = walk.depth == 0;
    pc -= !interrupted;
    struct yp_library *library = yp_library_at(walk.libraries, pc);
    walk.lost = !library;
    if (!library || !yp_library_ran(library, walk.capture, walk.libraries->exchange->process))
        return DWARF_CB_ABORT;

    struct yp_native_function *function = yp_function_at(&library->functions, pc);
    enum yp_edge edge = function ? function->edge : YP_NO_EDGE;
    if (edge == YP_NO_EDGE || (edge == YP_EDGE && interrupted))
        walk.frames[walk.depth++] = (struct yp_native_frame){library, function, pc};
    walk.whole = edge != YP_NO_EDGE;
    bool full = walk.depth == sizeof walk.frames / sizeof *walk.frames;
    return walk.whole || full ? DWARF_CB_ABORT : DWARF_CB_OK;
}

static void
take_walk(void)
{
    walk.depth = 0;
    walk.whole = walk.lost = false;
    dwfl_getthread_frames(walk.libraries->dwfl, THREAD, visit, NULL);
}

void
yp_unwind(struct yp_libraries *libraries, struct yp_capture *capture)
{
    walk.libraries = libraries;
    walk.capture = capture;
    take_walk();
    if (walk.lost && yp_libraries_update(libraries)) {
        take_walk();
        if (walk.lost) yp_libraries_rest(libraries);
    }
    uint32_t named = yp_name_frames(libraries->exchange, capture, walk.frames, walk.depth);
    capture->depth = named;
    if (!walk.whole || named < walk.depth) capture->functions[capture->depth++] = 0;
}
