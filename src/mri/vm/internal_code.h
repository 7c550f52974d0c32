/* Runs Ruby source of the recorder's own, which Coverage doesn't list. */
#ifndef YP_MRI_VM_INTERNAL_CODE_H
#define YP_MRI_VM_INTERNAL_CODE_H

#include "mri/mri.h"

static inline VALUE
yp_eval_internal(const char *source, const char *path)
{
    VALUE name = rb_str_new_cstr(path);
    VALUE options = rb_hash_new();
    rb_hash_aset(options, ID2SYM(rb_intern("coverage_enabled")), Qfalse);
    VALUE code = rb_funcall(rb_cISeq, rb_intern("compile"), 5, rb_utf8_str_new_cstr(source), name,
                            name, INT2FIX(1), options);
    /* Newer releases list the file whatever the options say. */
    if (RTEST(rb_get_coverages())) rb_hash_delete(rb_get_coverages(), name);
    return YP_EVAL_ISEQ(rb_iseqw_to_iseq(code));
}

#endif
