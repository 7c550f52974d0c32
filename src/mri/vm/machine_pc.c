#include "mri/vm/machine_pc.h"

#include <ucontext.h>
#include <unwind.h>

#include "mri/vm/bytecode.h"
#include "mri/vm/jit_map.h"

enum {
    /* Two labels that are this close have nothing but the VM loop between them. */
    LONGEST_HANDLER = 4096,
    /* The helpers that compiled code calls without saving its pc use little stack. */
    HELPER_WORDS = 32,
    SAVED_REGISTERS = 8,
    DEEP_HELPER_WORDS = 2048,
};

/* The VM loop's labels, by address. */
static struct label {
    uintptr_t address;
    int opcode;
} labels[VM_INSTRUCTION_SIZE];

/* All of its function, since the compiler puts much of that before and after the labels. */
static struct {
    uintptr_t start, size;
} loop;

struct registers {
    uintptr_t pc, link;
    const uintptr_t *sp;
};

static struct registers
registers_of(const ucontext_t *context)
{
    const mcontext_t *machine = &context->uc_mcontext;
#if defined(__x86_64__)
    return (struct registers){(uintptr_t)machine->gregs[REG_RIP], 0,
                              (const uintptr_t *)machine->gregs[REG_RSP]};
#elif defined(__aarch64__)
    return (struct registers){machine->pc, machine->regs[30], (const uintptr_t *)machine->sp};
#else
    (void)machine;
    return (struct registers){0, 0, NULL};
#endif
}

static int
by_address(const void *a, const void *b)
{
    const struct label *left = a, *right = b;
    return (left->address > right->address) - (left->address < right->address);
}

/* Only YJIT makes this matter, and it links the unwinder already. */
static void
measure_loop(void)
{
#if USE_YJIT
    enum { STEP = 16 };
    char *end = (char *)labels[VM_INSTRUCTION_SIZE / 2].address;
    const char *start = _Unwind_FindEnclosingFunction(end);
    while (start && _Unwind_FindEnclosingFunction(end + STEP) == start) end += STEP;
    loop.start = (uintptr_t)start;
    loop.size = start ? (uintptr_t)(end - start) : 0;
#endif
}

void
yp_machine_pc_init(void)
{
    if (labels->address) return;
    for (int opcode = 0; opcode < VM_INSTRUCTION_SIZE; opcode++)
        labels[opcode] = (struct label){(uintptr_t)yp_instructions[opcode],
                                        YP_WITHOUT_ZJIT(opcode) % YP_OPCODES};
    qsort(labels, VM_INSTRUCTION_SIZE, sizeof *labels, by_address);
    if (!loop.start) measure_loop();
}

/* NULL if the address is not in the VM loop. */
static const struct label *
label_before(uintptr_t address)
{
    const struct label *low = labels, *high = &labels[VM_INSTRUCTION_SIZE - 1];
    if (address < low->address || address >= high->address) return NULL;
    while (high - low > 1) {
        const struct label *middle = low + (high - low) / 2;
        *(middle->address <= address ? &low : &high) = middle;
    }
    return high->address - low->address <= LONGEST_HANDLER ? low : NULL;
}

static bool
is_in_loop(uintptr_t address)
{
    return address - loop.start < loop.size;
}

bool
yp_interrupted_bytecode(const ucontext_t *context)
{
    uintptr_t pc = registers_of(context).pc;
    return yp_jit_map_covers(pc) || label_before(pc);
}

/* An earlier call that saved more registers can have left its return address just below the true
 * one, but none can have left one just above. ZJIT's methods call each other, and so do. */
static __attribute__((no_sanitize_address)) uintptr_t
return_into_compiled_code(const uintptr_t *sp)
{
    uintptr_t found = 0;
    for (const uintptr_t *end = sp + HELPER_WORDS; sp < end && !is_in_loop(*sp); sp++) {
        if (!yp_jit_map_covers(*sp)) continue;
        if (rb_zjit_enabled_p) return *sp;
        if (!found) end = sp + SAVED_REGISTERS;
        found = *sp;
    }
    return found;
}

uintptr_t
yp_machine_pc(const ucontext_t *context, const rb_control_frame_t *top)
{
    struct registers at = registers_of(context);
    if (yp_interrupted_bytecode(context)) return at.pc;
    if (!at.sp || !yp_may_be_compiled(top) || is_in_loop(at.pc)) return 0;
    uintptr_t after_call = yp_jit_map_covers(at.link) ? at.link : return_into_compiled_code(at.sp);
    return after_call ? after_call - 1 : 0;
}

/* Within a helper, the nearest return address tells which kind of code called it. That lies short
 * of the tag that vm_exec keeps on the machine stack. */
__attribute__((no_sanitize_address)) bool
yp_still_compiled(const ucontext_t *context, uintptr_t machine_pc, const rb_execution_context_t *ec)
{
    if (machine_pc) return yp_jit_map_covers(machine_pc);
    if (is_in_loop(registers_of(context).pc)) return false;
    const uintptr_t *sp = registers_of(context).sp;
    uintptr_t words = ((uintptr_t)ec->tag - (uintptr_t)sp) / sizeof *sp;
    for (size_t i = 0; words < DEEP_HELPER_WORDS && i < words; i++) {
        if (yp_jit_map_covers(sp[i])) return true;
        if (is_in_loop(sp[i])) return false;
    }
    return true;
}

static bool
contains(const rb_iseq_t *iseq, const VALUE *pc)
{
    const struct rb_iseq_constant_body *body = ISEQ_BODY(iseq);
    return ((uintptr_t)pc - (uintptr_t)body->iseq_encoded) / sizeof *pc < body->iseq_size;
}

static bool
jumps(int opcode)
{
    return strchr(insn_op_types((VALUE)opcode), TS_OFFSET) != NULL;
}

/* The interpreter moves the pc on only once an instruction has begun. Until then it names the one
 * that stands before, which after a jump is on a line that may never run. */
static uint32_t
interpreted_position(const struct label *running, const rb_iseq_t *iseq, uint32_t position)
{
    const VALUE *code = ISEQ_BODY(iseq)->iseq_encoded;
    uint32_t width = yp_widths[running->opcode];
    if (position >= ISEQ_BODY(iseq)->iseq_size ||
        (position >= width && code[position - width] == running->address))
        return position;
    return position + (code[position] == running->address || jumps(running->opcode));
}

uint32_t
yp_machine_position(uintptr_t machine_pc, const rb_iseq_t *iseq, uint32_t position,
                    const rb_iseq_t *caller)
{
    const struct label *running = label_before(machine_pc);
    if (running) return interpreted_position(running, iseq, position);
    const VALUE *pc = yp_jit_map_find(machine_pc);
    if (contains(iseq, pc)) return (uint32_t)(pc - ISEQ_BODY(iseq)->iseq_encoded) + 1;
    /* The caller's code has just pushed the frame, and left its pc as it found it. */
    return caller && contains(caller, pc) ? 0 : position;
}
