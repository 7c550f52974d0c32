/* The fast paths: what runs for each instruction, call and return. */
#ifndef YP_MRI_PROBES_PROBES_H
#define YP_MRI_PROBES_PROBES_H

#include "mri/session/session.h"

/* Sets the probes for the session's mode and clock. */
void yp_probes_choose(struct yp_session *session);

/* Counts an instruction where the count twin cannot: with a second Ractor, or in shared code. */
yp_instruction_probe yp_count_instruction;
yp_frame_probe yp_count_enter, yp_count_leave;

#endif
