/* Rust cannot expand a macro, so its hooks call these. One of MRI's files includes this. */

void
rb_yjit_note_position(const uint8_t *code, const VALUE *pc)
{
    YARV_PROF_JIT_POSITION(code, pc);
}

void
rb_yjit_note_compiling(bool begins)
{
    YARV_PROF_JIT_COMPILING(begins);
}

bool
rb_yjit_wants_exit_pads(void)
{
    YARV_PROF_JIT_WANTS_PADS();
    return false;
}

void
rb_yjit_note_exit_pad(uint8_t *end, size_t size)
{
    YARV_PROF_JIT_PAD(end, size);
}

void
rb_yjit_note_invalidation(const rb_iseq_t *iseq)
{
    YARV_PROF_JIT_INVALIDATION(iseq);
}
