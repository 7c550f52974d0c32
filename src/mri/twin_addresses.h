/* Part of vm_exec_core, the only place where its labels can be named: MRI's own table of them, once
 * more for each twin. */
#if OPT_YARV_PROF
#pragma push_macro("LABEL_PTR")
{
#undef LABEL_PTR
#define LABEL_PTR(insn) RB_GNUC_EXTENSION(&&yp_probe_##insn)
#include "vmtc.inc"
    yp_twins[YP_TWIN_PROBE] = insns_address_table;
}
{
#undef LABEL_PTR
#define LABEL_PTR(insn) RB_GNUC_EXTENSION(&&yp_count_##insn)
#include "vmtc.inc"
    yp_twins[YP_TWIN_COUNT] = insns_address_table;
}
#pragma pop_macro("LABEL_PTR")
#endif
