/* Steps through an iseq's bytecode, whether it points at MRI's instructions or at their twins. */
#ifndef YP_MRI_VM_BYTECODE_H
#define YP_MRI_VM_BYTECODE_H

#include "mri/vm/text.h"

#include "insns.inc"
#include "insns_info.inc"

_Static_assert(YP_OPCODES < (int)YP_OPCODE_LIMIT, "each opcode and the compiler needs a tag");

/* Each opcode's width in words. */
extern uint8_t yp_widths[YP_OPCODE_LIMIT];

void yp_bytecode_init(void);

/* The plain or the trace_ opcode. */
static inline int
yp_opcode_at(const struct rb_iseq_constant_body *body, unsigned position)
{
    int opcode = rb_vm_insn_addr2opcode((const void *)body->iseq_encoded[position]);
    return YP_WITHOUT_ZJIT(opcode);
}

static inline unsigned
yp_position_after(const struct rb_iseq_constant_body *body, unsigned position)
{
    return position + yp_widths[yp_opcode_at(body, position) % YP_OPCODES];
}

/* Adds the names that an instruction refers to. Literals are left out: they can be secrets. */
void yp_operands_describe(struct yp_text *text, const rb_iseq_t *iseq, unsigned position,
                          int opcode);

#endif
