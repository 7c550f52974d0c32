/* Each instruction gets two twins in the VM loop: labels that record it and then go on to it.
 * A recording points bytecode at the twins, so with none running the loop does no extra work. */
#ifndef YP_MRI_TWINS_H
#define YP_MRI_TWINS_H

#if OPT_YARV_PROF

#if !OPT_DIRECT_THREADED_CODE
#error "yarv-prof needs direct threaded code: build with -DOPT_YARV_PROF=0"
#endif

/* How many instructions a program can have. The trace_ ones follow, and then any zjit_ ones, which
 * note their operands' types for ZJIT. These need insns.inc and insns_info.inc. */
#define YP_OPCODES ((int)BIN(trace_nop))
#if defined(USE_ZJIT) && USE_ZJIT
#define YP_WITHOUT_ZJIT(op) ((int)(op) < 2 * YP_OPCODES ? (int)(op) : vm_zjit_insn_to_bare_insn(op))
#else
#define YP_WITHOUT_ZJIT(op) ((int)(op))
#endif

typedef void yp_instruction_probe(rb_execution_context_t *ec, const VALUE *pc, unsigned opcode);
extern yp_instruction_probe *yp_on_instruction;

/* MRI's own address for each opcode. */
extern const void *yp_instructions[];

static inline __attribute__((always_inline)) uint64_t *
yp_counter_of(const rb_control_frame_t *cfp, const VALUE *pc)
{
    return (uint64_t *)(ISEQ_BODY(cfp->iseq)->yarv_prof.counters + (uintptr_t)pc);
}

/* A trace_ instruction is recorded as the plain one, which is as far from nop as it is from
 * trace_nop. A zjit_ one is run as the plain one too, since it would overwrite its twin.
 * Twins go on through a table that the compiler can't see into. Given a direct jump, it reshapes
 * the instructions themselves, which slows a program that isn't being recorded. */
/* clang-format off */
#define YARV_PROF_TWINS(insn)                                                                      \
    yp_probe_##insn: __attribute__((cold));                                                        \
        yp_on_instruction(ec, GET_PC(), YP_WITHOUT_ZJIT(BIN(insn)) % YP_OPCODES);                  \
        RB_GNUC_EXTENSION_BLOCK(goto *yp_instructions[YP_WITHOUT_ZJIT(BIN(insn))]);                \
    yp_count_##insn: __attribute__((cold));                                                        \
        ++*yp_counter_of(GET_CFP(), GET_PC());                                                     \
        RB_GNUC_EXTENSION_BLOCK(goto *yp_instructions[YP_WITHOUT_ZJIT(BIN(insn))]);
/* clang-format on */

#else
#define YARV_PROF_TWINS(insn)
#endif

#endif
