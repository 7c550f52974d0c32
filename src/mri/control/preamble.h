/* The records that open a file: the process, its opcodes and what its probes cost. */
#ifndef YP_MRI_CONTROL_PREAMBLE_H
#define YP_MRI_CONTROL_PREAMBLE_H

#include "mri/control/calibrate.h"
#include "mri/session/session.h"

void yp_preamble_write(struct yp_session *session, const struct yp_costs *costs);
/* Says which JIT is on, unless that has been said. A program can turn one on at any time. */
void yp_preamble_name_jit(struct yp_session *session);

#endif
