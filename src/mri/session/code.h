/* An iseq's part in a recording. On first use it is described, and pointed at the twins if the mode
 * needs them; so starting walks no heap, and stopping touches only what ran. All of this needs the
 * VM lock. */
#ifndef YP_MRI_SESSION_CODE_H
#define YP_MRI_SESSION_CODE_H

#include "mri/session/session.h"

/* Goes up whenever a class or recorded code is freed or moved, which leaves its address to another.
 */
extern uint32_t yp_address_epoch;

void yp_code_write_opcodes(const struct yp_session *session);

/* Describes code of one instruction that stands for something else, and returns its id. As a C
 * function, YJIT's compiler would give its time to the line and instruction that called it. */
uint32_t yp_code_stand_in(struct yp_session *session, const char *path, int32_t line,
                          uint8_t opcode);

/* Returns the iseq's id, or 0 on failure. Its counts are written under `frame`. */
uint32_t yp_code_adopt(struct yp_session *session, const rb_iseq_t *iseq, uint32_t frame);
/* What to add to a pc of shared code to find its counter, for frames whose name has this hash. 0 on
 * failure. */
uintptr_t yp_code_shared_counters(struct yp_session *session, const rb_iseq_t *iseq, uint32_t frame,
                                  uint64_t name);

void yp_code_forget_all(void);

#endif
