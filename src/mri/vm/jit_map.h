/* Which instruction each piece of YJIT's machine code is for. Compiled code saves its pc only
 * before a call, so a sample's line has to come from the machine's pc. YJIT changes the map only
 * while it compiles, with every other Ractor stopped. */
#ifndef YP_MRI_VM_JIT_MAP_H
#define YP_MRI_VM_JIT_MAP_H

#include "mri/mri.h"

/* The fiber that YJIT is compiling for, or NULL. */
extern _Atomic(const rb_execution_context_t *) yp_jit_compiling_for;

/* Whether the address is in compiled code. Async-signal-safe. */
bool yp_jit_map_covers(uintptr_t address);
/* Around that code and its stubs; empty if there is none. Async-signal-safe. */
void yp_jit_map_bounds(uint64_t *start, uint64_t *end);

/* The instruction that the code at this address is for, or NULL. Its iseq may have been freed. */
const VALUE *yp_jit_map_find(uintptr_t address);

#endif
