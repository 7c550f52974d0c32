/* The instruction table as views show it: filtered like a profile, settled and sorted. */
#ifndef YP_ANALYSIS_OPCODES_H
#define YP_ANALYSIS_OPCODES_H

#include "analysis/instructions.h"
#include "analysis/profile.h"

/* As yp_instruction_table, but no total is negative, and rows are heaviest first. */
bool yp_opcode_table(struct yp_run *run, const struct yp_profile_query *query, bool pairs,
                     struct yp_instruction_table *table, struct yp_error *error);

#endif
