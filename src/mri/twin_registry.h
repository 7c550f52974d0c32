/* Part of rb_vm_encoded_insn_data_table_init. Twins get entries of their own, so MRI decodes them
 * like any instruction, and a TracePoint swaps a twin for the twin of the trace_ instruction. */
#if OPT_YARV_PROF
for (int twin = 0; twin < YP_TWINS; twin++) {
    enum { PLAIN = numberof(insn_data) };
    static insn_data_t twin_data[YP_TWINS][PLAIN];
    const void *const *addresses = yp_twins[twin];
    for (int opcode = 0; opcode < PLAIN; opcode++) {
        /* Not always `opcode`: tracing splits one fused instruction. */
        int traced = rb_vm_insn_addr2insn(insn_data[opcode].notrace_encoded_insn);
        insn_data_t *data = &twin_data[twin][opcode];
        *data = insn_data[opcode];
        data->notrace_encoded_insn = (void *)addresses[traced];
        data->trace_encoded_insn = (void *)addresses[traced + PLAIN];
        st_add_direct(encoded_insn_data, (st_data_t)addresses[opcode], (st_data_t)data);
        st_add_direct(encoded_insn_data, (st_data_t)addresses[opcode + PLAIN], (st_data_t)data);
#if defined(USE_ZJIT) && USE_ZJIT
        if (!data->zjit_encoded_insn) continue;
        data->zjit_encoded_insn = (void *)addresses[data->zjit_insn];
        st_add_direct(encoded_insn_data, (st_data_t)data->zjit_encoded_insn, (st_data_t)data);
#endif
    }
}
#endif
