/* The tables of `report`. Each one's rows are the caller's to free. */
#ifndef YP_OUTPUT_FLAT_TABLE_H
#define YP_OUTPUT_FLAT_TABLE_H

#include "analysis/flat.h"
#include "analysis/instructions.h"
#include "output/table.h"

/* These leave out rows under `min_percent` of the whole. A row of frames or lines is judged by its
 * total. Text that the rows point to is put in the arena. */
struct yp_table yp_table_of_flat(const struct yp_profile *profile, struct yp_flat *flat,
                                 enum yp_grouping by, double min_percent);
struct yp_table yp_table_of_opcodes(const struct yp_instruction_table *opcodes, enum yp_mode mode,
                                    bool pairs, double min_percent, struct yp_arena *arena);

#endif
